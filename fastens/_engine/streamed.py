"""Incremental learners as the members of a batch ensemble."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fastens._core.schema import Schema
from fastens._engine.inputs import Training
from fastens._engine.members import NO_ORDER, Members
from fastens_kernels.arrays import Codes, Floats, padded
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.batch.streamed import make_streamed
from fastens_kernels.levels import make_levels
from fastens_kernels.online.layout import Layout, State, joined
from fastens_kernels.online.ranks import N_RANKED, NO_RANKS, Ranks, blend_rows
from fastens_kernels.online.scaler import FENCE, SPREAD, indicator_heights, standardize
from fastens_kernels.online.stream import RANKED, STANDARDIZED

_QUANTILE_ROWS = 1024


class BatchScaler:
    """The online models' z-score, with the statistics of a whole sample; or no scaling."""

    moments: Floats
    frequencies: Floats  # of each level, in rows of the mean weight; none if not `active`

    ranks = NO_RANKS

    def __init__(self, scaling: int) -> None:
        self.active, self.is_ranked = scaling >= STANDARDIZED, scaling == RANKED

    def fit(self, data: Training) -> None:
        """Take the statistics of a sample, less the wild values that its quantiles show."""
        X, d = data.X, data.X.shape[1]
        self.moments, self.frequencies = np.zeros((4, padded(d, 4))), np.zeros(0)
        if not self.active:
            return
        some = np.sort(X[:: len(X) // _QUANTILE_ROWS + 1], axis=0)  # NaN goes last
        last = np.maximum(np.count_nonzero(some == some, axis=0) - 1, 0)
        low, high = (some[(last * q).round().astype(int), np.arange(d)] for q in (0.1, 0.9))
        spread = np.nan_to_num(high - low)
        wild = np.abs(X - (low + high) / 2) > np.where(spread > 0, FENCE * spread, np.inf)
        tame = np.where(wild, np.nan, X) if wild.any() else X
        standardize(self.moments, tame, data.weights, np.zeros(padded(d, 4)), tame)
        self.moments[SPREAD, :d] = spread
        columns = list(data.schema.books)
        self.moments[:, columns] = 0
        levels = np.nan_to_num(X[:, columns], nan=-1).astype(np.intp) + 1
        weights = np.repeat(data.weights / data.weights.mean(), len(columns))
        counts = np.bincount(levels.ravel(), weights, data.schema.n_levels + 1)
        self.frequencies = counts[1:].astype(np.float64)
        if self.is_ranked:
            n_present = np.count_nonzero(X == X, axis=0)
            sizes = np.minimum(n_present, N_RANKED)
            places = (2 * np.arange(N_RANKED)[:, None] + 1) * n_present // np.maximum(2 * sizes, 1)
            values = np.take_along_axis(np.sort(X, axis=0), np.minimum(places, len(X) - 1), axis=0)
            values[:, columns] = 0  # as a stream's categories are
            self.ranks = Ranks(np.nan_to_num(values.T).copy(), sizes.astype(np.int64))

    def heights(self, n_rows: int) -> Floats | float:
        """Return the value of each level's indicator."""
        if not self.frequencies.size:
            return 1.0
        heights = np.zeros(self.frequencies.size)
        indicator_heights(np.array(self.frequencies), n_rows, heights)
        return heights

    def transform(self, X: Floats, columns: Codes) -> Floats:
        """Return the rows with all but these columns scaled."""
        if not self.active:
            return X
        Z, moments = np.empty_like(X), np.array(self.moments)
        standardize(moments, X, np.zeros(0), np.zeros(moments.shape[1]), Z)
        if self.is_ranked:
            blend_rows(Ranks._make(map(np.array, self.ranks)), X, Z)
        Z[:, columns] = X[:, columns]
        return Z


class StreamedMembers(Members):
    """Members in the bank that ``learner._build(layout)`` makes."""

    layout: Layout

    def __init__(self, learner: Any, n_epochs: int, scaling: int) -> None:
        self.learner, self.n_epochs, self.scaler = learner, n_epochs, BatchScaler(scaling)

    def __getstate__(self) -> dict[str, Any]:
        state = {
            key: value for key, value in vars(self).items() if key not in ("_lock", "_streamed")
        }
        return state | {"layout": self.layout.snapshot()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.build(state["layout"])

    def describe(self, schema: Schema, n_rows: int, seed: int) -> None:
        """Record the sample that the members are fitted to."""
        self.n_features, self.owners = schema.n_columns, schema.owners
        self.n_rows, self.seed = n_rows, seed

    def build(self, state: State, kind: Any = Layout) -> None:
        """Make the bank anew, on a layout of this `kind`, with this state."""
        layout = kind(self.n_members, self.n_features, state.capacities)
        layout.pauses = False
        learners, levels = self.learner._build(layout), make_levels(self.owners)
        heights = self.scaler.heights(self.n_rows)
        self._streamed = make_streamed(layout, learners, self.n_epochs, levels, heights)
        layout.restore(state.arrays)
        self.layout, self._lock = layout, threading.Lock()

    def _capacities(self, data: Training) -> dict[str, int]:
        return {"classes": max(self.n_classes, 2), "levels": data.schema.n_levels}

    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        self.n_members = n_members
        self.describe(data.schema, len(data.y), data.seed)
        self.scaler.fit(data)
        self.build(State(self._capacities(data), {}))
        return TrainingSet(self._prepare(data.X), NO_ORDER, self.layout.n_classes)

    def _grow(self) -> None:
        old = self.layout
        self.build(State(old.needs(), {}))
        self.layout.take_over(old)

    def predict(self, X: Floats) -> Codes:
        """Return each member's class for each row. The bank has scratch, so threads take turns."""
        with self._lock:
            return super().predict(X)

    def take(self, indices: Sequence[int]) -> Self:
        """Return a copy that holds only these members."""
        chosen = object.__new__(type(self))  # a plain copy would first copy every member
        vars(chosen).update(vars(self))
        chosen._keep(indices)
        return chosen

    def _bank(self) -> Any:
        return self._streamed

    def _prepare(self, X: Floats) -> Floats:
        return self.scaler.transform(X, self._streamed.levels.columns)

    def _keep(self, indices: Sequence[int]) -> None:
        self.n_members = len(indices)
        self.build(self._trimmed(self.layout.snapshot(indices)))

    def _join(self, parts: Sequence[Self]) -> None:
        states = [part.layout.snapshot() for part in parts]
        self.n_members = sum(part.n_members for part in parts)
        self.build(joined(states))

    def _trimmed(self, state: State) -> State:
        return state
