"""The replicates of the generalization study, and how the built-in ensembles run."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastens.measures import Votes
from fastens.studies._data import Labeled
from fastens.studies._own_measures import Function, apply_measure
from fastens.studies._running.summary import Records
from fastens_kernels.measures.statistics import STATISTICS, make_request
from fastens_kernels.studies.ballots import make_ballot
from fastens_kernels.studies.ensembles import Grown, make_ensemble
from fastens_kernels.studies.generalization import Outcomes, generalization
from fastens_kernels.studies.panel import make_panel
from fastens_kernels.studies.sampling import draw_rows, make_draw, make_population
from fastens_kernels.trees.pools import public_nodes

MEMBERS = {"linear": 25, "bagged-stumps": 25, "bagged-trees": 25, "adaboost": 15}
FORESTS = {"forest": "sqrt", "extra-trees": "sqrt", "subspaces": 0.5}  # and their max_features
MEMBERS |= dict.fromkeys(FORESTS, 25)
UNBAGGED = ("extra-trees", "subspaces")  # by default, each of their trees has the whole sample

_LARGEST_FLOAT32_INPUT = 1e30
_MOST_BOOLEANS = 1 << 22  # that a user's measure gets at once, so that its temporaries stay small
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
        With more than two classes, none ever is.
    members : object
        The members before any inversion. Linear ones are rows of float32 weights, the bias last;
        with more than two classes, a row for each member and class.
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
class Replicates(ABC):
    """What decides the replicates. `measures` names the `functions` too."""

    data: Labeled
    ensemble: Any
    seed: int
    n_members: Any
    n_train: int
    n_test: int | None
    measures: list[str]
    undefined: float | None
    standardize: bool
    functions: dict[str, Function]
    max_features: int = 0
    random_ties: bool = False
    bootstrap: bool | None = None
    table: Any = None  # what an estimator is fitted to, if not the data's matrix

    @property
    def columns(self) -> list[str]:
        """The columns of a block, in order."""
        return ["train_error", "test_error", *self.measures, *(f"_{name}" for name in _MOMENTS)]

    @property
    def statistics(self) -> dict[str, str]:
        """The columns that kernels measure on the training rows, and their names there."""
        ours = {name: name for name in self.measures if name not in self.functions}
        return {"train_error": "error"} | ours | {f"_{name}": name for name in _MOMENTS}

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


class FusedReplicates(Replicates):
    """The built-in ensembles. A block of replicates is one call of a kernel."""

    def __init__(self, *args: Any, **parameters: Any) -> None:
        super().__init__(*args, **parameters)
        self.name, linear = self.ensemble, self.ensemble == "linear"
        X, y, classes = self.data.standardized() if linear and self.standardize else self.data
        if linear and np.abs(X).max() > _LARGEST_FLOAT32_INPUT:
            raise ValueError("linear members score in float32, which X overflows: standardize it")
        self._population = make_population(X, y, ranked=not linear)
        if linear:
            signs = 2 * y[:, None] - 1 if len(classes) == 2 else 1
            table = (np.column_stack([X, np.ones(len(y))]) * signs).astype("f4")
        else:
            table = self._population.ranks[:, : X.shape[1]]
        self._everything = make_panel(table, y)
        self.block_size = max(1, min(int(1e8 / self._nanoseconds()), 25_000))
        if self.functions:
            most = _MOST_BOOLEANS // (self.n_train * self.n_members)
            self.block_size = max(1, min(self.block_size, most))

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
        if (K := len(self.data.classes)) > 2:
            fit, vote = max(fit, self.ensemble != "linear"), vote * K + 0.02 * min(K, L)
        if self.ensemble in FORESTS:
            is_small = n < 128 and self.ensemble != "extra-trees"
            fit = math.log2(n) * (self.max_features / d if is_small else 3)
        return float(2000 + drawn * d + L * (fit * n * d + vote * (drawn or N) + L * (1 + n / 200)))

    def _call(self, start: int, stop: int) -> tuple[Outcomes, Any, Any, Any]:
        n, n_train, n_members = stop - start, self.n_train, self.n_members
        drawn = make_draw(self._population, n_train, n_train + (self.n_test or 0))
        everything = self._everything
        panel, places = everything, drawn.rows
        if self.n_test:
            shape = (len(drawn.rows), everything.columns.shape[1])
            panel = make_panel(np.zeros(shape, everything.columns.dtype), np.zeros(shape[0], "i4"))
            places = np.arange(n_train, dtype=np.int64)
        ballot = make_ballot(n_members, n_train, panel.n_rows, len(self.data.classes))
        bootstrap = self.ensemble not in UNBAGGED if self.bootstrap is None else self.bootstrap
        ensemble = make_ensemble(
            self.ensemble, drawn, ballot, self.max_features, self.random_ties, bootstrap
        )
        request = make_request(self.statistics.values(), n_members, self.undefined)
        correct = np.zeros((n if self.functions else 0, n_train, n_members), np.bool_)
        outcomes = Outcomes(np.empty((n, len(STATISTICS) + 1)), np.zeros(n, np.int64), correct)
        state = (ensemble, self._population, everything, panel, places, drawn, ballot, request)
        return outcomes, ensemble, ballot, generalization(*state, self.seed, start, outcomes)

    def run(self, start: int, stop: int) -> Records:
        values, sizes, correct = self._call(start, stop)[0]
        records = {"test_error": values[:, -1].copy()}
        for column, name in self.statistics.items():
            records[column] = values[:, STATISTICS.index(name)].copy()
        records |= {name: np.empty(stop - start) for name in self.functions}
        for size in np.unique(sizes) if self.functions else ():  # boosting may stop early
            alike = sizes == size
            votes = (correct if alike.all() else correct[alike])[:, :, :size]
            for name, function in self.functions.items():
                records[name][alike] = apply_measure(name, function, votes)
        return {name: records[name] for name in self.columns}

    def rebuild(self, i: int) -> Replicate:
        outcomes, ensemble, ballot, (n_weights, inverted) = self._call(i, i + 1)
        (train, test), (X, y, classes), size = self._rows(i), self.data, outcomes.sizes[0]
        truth = y[np.concatenate([train, test])] if self.n_test else y
        weights = ballot.weights[:n_weights] if n_weights else None
        if len(classes) == 2:
            votes = Votes._from_bits(ballot.bits[:size], len(truth), weights, truth, classes)
        else:
            votes = Votes._from_codes(ballot.labels[:size, : len(truth)].T, truth, weights, classes)
        places = np.split(np.arange(len(truth)), [len(train)]) if self.n_test else (train, test)
        members: Any
        if isinstance(ensemble, Grown):
            nodes, roots = public_nodes(ensemble.grower.forest), ensemble.grower.forest.roots
            members = np.split(nodes[: roots[size]], roots[1:size])
            for tree, root in zip(members, roots, strict=False):
                tree["left"][tree["feature"] >= 0] -= root
        else:
            members = np.moveaxis(ensemble.coefficients[..., : X.shape[1] + 1], -2, 0)
        on_train, on_test = (votes.subset(rows=rows) for rows in places)
        return Replicate(train, test, on_train, on_test, inverted, members)


def _writable(arrays: Any) -> Any:
    return arrays._make(
        np.require(part, requirements=["A", "W", "E"]) if isinstance(part, np.ndarray) else part
        for part in arrays
    )
