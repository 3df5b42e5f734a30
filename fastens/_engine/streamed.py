"""Incremental learners as the members of a batch ensemble."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastens._engine.inputs import Training
from fastens._engine.members import NO_ORDER, Members
from fastens_kernels.arrays import Array, Floats, padded
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.batch.streamed import make_streamed
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.scaler import standardize


class Scaler:
    """The online models' z-score, with the statistics of a whole sample; or no scaling."""

    moments: Floats

    def __init__(self, active: bool) -> None:
        self.active = active

    def fit(self, X: Floats, weights: Floats) -> Floats:
        """Take the statistics of these rows, and return them scaled."""
        self.moments = np.zeros((3, padded(X.shape[1], 4)))
        return self._scale(X, weights, self.moments)

    def transform(self, X: Floats) -> Floats:
        """Return the rows scaled."""
        return self._scale(X, np.zeros(0), np.array(self.moments))

    def _scale(self, X: Floats, weights: Floats, moments: Floats) -> Floats:
        if not self.active:
            return X
        Z = np.empty_like(X)
        standardize(moments, X, weights, np.zeros(moments.shape[1]), Z)
        return Z


class StreamedMembers(Members):
    """Members in the bank that ``learner._build(layout)`` makes. Their state is `arrays`."""

    arrays: dict[str, Array]

    def __init__(self, learner: Any, n_epochs: int, standardize: bool) -> None:
        self.learner, self.n_epochs, self.scaler = learner, n_epochs, Scaler(standardize)

    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        self.n_members, self.seed = n_members, data.seed
        self.n_rows, self.n_features = data.X.shape
        self.capacities = {
            "classes": max(self.n_classes, 2),
            "categories": max(data.features.n_categories, 2),
        }
        self.arrays = {}
        return TrainingSet(
            self.scaler.fit(data.X, data.weights), NO_ORDER, self.capacities["classes"]
        )

    def build(self) -> tuple[Any, Layout]:
        """Return a new bank that holds a copy of the members, and its layout."""
        layout = Layout(self.n_members, self.n_features, self.capacities)
        bank = make_streamed(layout, self.learner._build(layout), self.n_epochs)
        layout.restore(self.arrays)
        return bank, layout

    def _bank(self) -> Any:
        return self.build()[0]

    def _training_bank(self, sample: TrainingSet) -> Any:
        bank, layout = self.build()
        self.arrays = layout.arrays
        return bank

    def _prepare(self, X: Floats) -> Floats:
        return self.scaler.transform(X)

    def _keep(self, indices: Sequence[int]) -> None:
        self.arrays = {name: array[list(indices)] for name, array in self.arrays.items()}
        self.n_members = len(indices)
