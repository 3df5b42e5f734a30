"""The generalization study of a user's estimator."""

from typing import Any

import numpy as np

from fastens._core.cloning import seeded_clone
from fastens.measures import Votes
from fastens.studies._own_measures import apply_measure
from fastens.studies._replicates import MEMBERS, Replicate, Replicates
from fastens.studies._running.identity import identity
from fastens.studies._running.summary import Records


class EstimatorReplicates(Replicates):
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
        votes = replicate.votes
        values = votes._statistics(self.statistics.values(), self.undefined)
        record = {column: values[name] for column, name in self.statistics.items()}
        for name, function in self.functions.items():
            record[name] = apply_measure(name, function, votes.correct[None].copy())[0]
        record["test_error"] = replicate.test_votes.error
        return {name: record[name] for name in self.columns}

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

        codes, first, rest = np.asarray(predictions), slice(len(train)), slice(len(train), None)
        votes, inverted = Votes._from_codes(codes, y[rows], weights, classes), False
        if len(classes) == 2:
            opposite = Votes._from_codes(1 - codes, y[rows], weights, classes)
            inverted = opposite.subset(first).error < votes.subset(first).error
            votes = opposite if inverted else votes
        return Replicate(train, test, votes.subset(first), votes.subset(rest), inverted, model)
