"""The two ways to run the generalization study: fused kernels, or a user's estimator."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.cloning import seeded_clone
from fastens.measures import Votes
from fastens.studies._data import Labeled
from fastens.studies._running.identity import identity
from fastens.studies._running.summary import Records
from fastens_kernels.measures.statistics import ERROR, STATISTICS, make_request
from fastens_kernels.studies.ensembles import Linear, make_ensemble
from fastens_kernels.studies.generalization import generalization, make_ballot
from fastens_kernels.studies.panel import make_panel
from fastens_kernels.studies.sampling import draw_rows, make_draw, make_population
from fastens_kernels.trees.pools import public_nodes

MEMBERS = {"linear": 25, "bagged-stumps": 25, "bagged-trees": 25, "adaboost": 15}

_LARGEST_FLOAT32_INPUT = 1e30
_MOMENTS = ("margin_mean", "margin_variance")  # the summary needs them, whatever the measures


@dataclass(frozen=True)
class Replicate:
    """One ensemble of the generalization study.

    Attributes
    ----------
    train_rows, test_rows : ndarray of int
        Positions in the data.
    votes, test_votes : Votes
        The members' votes on those rows, after any inversion.
    inverted : bool
        Whether every member was inverted, because that lowered the error on the sample.
    members : object
        The members before any inversion. Linear ones are rows of float32 weights, the bias last.
        A stump or tree is an array of nodes, the root first: a row with ``X[feature] <=
        threshold`` goes to node ``left``, any other to ``left + 1``; a leaf has ``feature`` -1,
        and its ``label`` is a position in ``votes.classes``. An estimator is given fitted.
    """

    train_rows: NDArray[np.int64]
    test_rows: NDArray[np.int64]
    votes: Votes
    test_votes: Votes
    inverted: bool
    members: Any


@dataclass
class _Replicates(ABC):
    data: Labeled
    ensemble: Any
    seed: int
    n_members: Any
    n_train: int
    n_test: int | None
    measures: list[str]
    undefined: float | None
    standardize: bool
    table: Any = None  # what an estimator is fitted to, if not the data's matrix

    @abstractmethod
    def run(self, start: int, stop: int) -> Records:
        """Return the errors and measures of some replicates."""

    @abstractmethod
    def rebuild(self, i: int) -> Replicate:
        """Return one replicate in full."""

    def _rows(self, i: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        deck = np.arange(len(self.data.y), dtype=np.int64)
        rows = np.zeros(self.n_train + (self.n_test or 0), np.int64)
        draw_rows(self.seed, i, deck, rows)
        train, test = np.split(rows, [self.n_train])
        return train, test if self.n_test else np.delete(deck, train)


class FusedReplicates(_Replicates):
    """The four built-in ensembles. A block of replicates is one call of a kernel."""

    def __init__(self, *args: Any, **parameters: Any) -> None:
        super().__init__(*args, **parameters)
        self.name, linear = self.ensemble, self.ensemble == "linear"
        X, y, _ = self.data.standardized() if linear and self.standardize else self.data
        if linear and np.abs(X).max() > _LARGEST_FLOAT32_INPUT:
            raise ValueError("linear members score in float32, which X overflows: standardize it")
        self._population = make_population(X, y, ranked=not linear)
        if linear:
            table = (np.column_stack([X, np.ones(len(y))]) * (2 * y[:, None] - 1)).astype("f4")
        else:
            table = self._population.ranks[:, : X.shape[1]]
        self._everything = make_panel(table, y)
        self.block_size = max(1, min(int(1e8 / self._nanoseconds()), 25_000))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle may give read-only arrays, as joblib's memory maps are; kernels refuse those.
        vars(self).update(state)
        self._population, self._everything = map(_writable, (self._population, self._everything))

    def _nanoseconds(self) -> float:
        """Estimate a replicate's cost, within a factor of two or so."""
        L, n, (N, d) = self.n_members, self.n_train, self.data.X.shape
        drawn = n + self.n_test if self.n_test else 0
        fit = {"linear": 0, "bagged-stumps": 0.1 if n < 128 else 1, "adaboost": 1}.get(
            self.ensemble, (0.2 if n < 128 else 3) * math.log2(n)
        )
        vote = {"linear": 0.03 * d, "bagged-trees": 0.003 * n}.get(self.ensemble, 0.1)
        return float(2000 + drawn * d + L * (fit * n * d + vote * (drawn or N) + L * (1 + n / 200)))

    def _call(self, start: int, stop: int) -> tuple[NDArray[np.float64], Any, Any, Any]:
        drawn = make_draw(self._population, self.n_train, self.n_train + (self.n_test or 0))
        panel = everything = self._everything
        if self.n_test:
            shape = (len(drawn.rows), everything.columns.shape[1])
            panel = make_panel(np.zeros(shape, everything.columns.dtype), np.zeros(shape[0], "i4"))
        ballot = make_ballot(self.n_members, self.n_train, panel.n_rows)
        ensemble = make_ensemble(self.ensemble, drawn, ballot.bits)
        request = make_request(self.measures, self.n_members, self.undefined)
        records = np.empty((stop - start, len(STATISTICS) + 1))
        state = (ensemble, self._population, everything, panel, drawn, ballot, request)
        return records, ensemble, ballot, generalization(*state, self.seed, start, records)

    def run(self, start: int, stop: int) -> Records:
        records = self._call(start, stop)[0]
        columns = {"train_error": ERROR, "test_error": -1}
        columns |= {name: STATISTICS.index(name) for name in self.measures}
        columns |= {f"_{name}": STATISTICS.index(name) for name in _MOMENTS}
        return {name: records[:, column].copy() for name, column in columns.items()}

    def rebuild(self, i: int) -> Replicate:
        _, ensemble, ballot, (n_members, n_weights, inverted) = self._call(i, i + 1)
        (train, test), (X, y, classes) = self._rows(i), self.data
        truth = y[np.concatenate([train, test])] if self.n_test else y
        weights = ballot.weights[:n_weights] if n_weights else None
        votes = Votes._from_bits(ballot.bits[:n_members], len(truth), weights, truth, classes)
        places = np.split(np.arange(len(truth)), [len(train)]) if self.n_test else (train, test)
        members: Any
        if isinstance(ensemble, Linear):
            members = ensemble.coefficients[:, : X.shape[1] + 1]
        else:
            nodes, roots = public_nodes(ensemble.grower.forest), ensemble.grower.forest.roots
            members = np.split(nodes[: roots[n_members]], roots[1:n_members])
            for tree, root in zip(members, roots, strict=False):
                tree["left"][tree["feature"] >= 0] -= root
        on_train, on_test = (votes.subset(rows=rows) for rows in places)
        return Replicate(train, test, on_train, on_test, inverted, members)


def _writable(arrays: Any) -> Any:
    return arrays._make(
        np.require(part, requirements=["A", "W", "E"]) if isinstance(part, np.ndarray) else part
        for part in arrays
    )


class EstimatorReplicates(_Replicates):
    """Any scikit-learn ensemble, cloned and fitted for each replicate."""

    block_size = 4

    def __init__(self, *args: Any, **parameters: Any) -> None:
        from sklearn.base import clone

        super().__init__(*args, **parameters)
        if isinstance(self.ensemble, type) or not hasattr(self.ensemble, "get_params"):
            raise TypeError(
                f"ensemble must be one of {', '.join(MEMBERS)}, or a scikit-learn ensemble; "
                f"got {self.ensemble!r}"
            )
        self.ensemble = clone(self.ensemble)
        if self.n_members is not None:
            if "n_estimators" not in self.ensemble.get_params():
                raise ValueError("n_members needs an ensemble that has n_estimators")
            self.ensemble.set_params(n_estimators=self.n_members)
        self.name = identity(self.ensemble)
        if self.table is None:
            self.table = (self.data.standardized() if self.standardize else self.data).X

    def run(self, start: int, stop: int) -> Records:
        rows = [self._record(self.rebuild(i)) for i in range(start, stop)]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _record(self, replicate: Replicate) -> dict[str, float]:
        measures = replicate.votes._statistics(self.measures, self.undefined)
        errors = {"train_error": replicate.votes.error, "test_error": replicate.test_votes.error}
        moments = replicate.votes._statistics(_MOMENTS, None)
        return errors | measures | {f"_{name}": value for name, value in moments.items()}

    def rebuild(self, i: int) -> Replicate:
        from fastens.measures._members import member_predictions

        (train, test), (_, y, classes) = self._rows(i), self.data
        rows, model = np.concatenate([train, test]), None
        if (y[train] == y[train[0]]).all():  # many learners refuse a sample of one class
            predictions, weights = np.full((len(rows), 1), y[train[0]]), None
        else:
            model = seeded_clone(self.ensemble, np.random.default_rng([self.seed, i]))
            model.fit(self.table.take(train, axis=0), y[train])
            predictions, weights, _ = member_predictions(model, self.table.take(rows, axis=0))

        def collect(codes: NDArray[Any]) -> Votes:
            bits = Votes.from_oracle(codes == y[rows, None])._bits
            return Votes._from_bits(bits, len(rows), weights, y[rows], classes)

        first, rest = slice(len(train)), slice(len(train), None)
        votes, opposite = collect(np.asarray(predictions)), collect(1 - np.asarray(predictions))
        inverted = opposite.subset(first).error < votes.subset(first).error
        votes = opposite if inverted else votes
        return Replicate(train, test, votes.subset(first), votes.subset(rest), inverted, model)
