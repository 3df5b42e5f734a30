"""The members of a batch ensemble, held in one bank that kernels fit and query."""

from __future__ import annotations

import copy
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from fastens._engine.inputs import Training
from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.batch.bagging import Bags, bagging
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.batch.voting import predict_members

NO_ORDER = np.zeros((0, 0, 4), np.int32)
_SECONDS_A_CALL = 0.1


class Members(ABC):
    """Members of one kind. They predict positions in the sorted classes."""

    n_members: int
    n_classes: int
    random_ties = False  # a tree prefers a random feature among equals, and not the lowest

    def run(
        self,
        data: Training,
        n_members: int,
        fit: Callable[[Any, TrainingSet, int, int], tuple[int, int]],
        *,
        repeats: bool = False,
    ) -> int:
        """Fit up to `n_members`, and return the reason why `fit` stopped, or 0.

        ``fit(bank, sample, first, last)`` returns the number of members so far, and that reason.
        It is called about ten times a second, so that Ctrl-C is prompt. `repeats` says that the
        members' weights are counts of repeated rows.
        """
        self.n_classes = len(data.classes)
        sample = self._allocate(data, n_members, repeats)
        done, reason, step = 0, 0, 1
        bank = self._training_bank(sample)
        while done < n_members and not reason:
            last, start = min(done + step, n_members), time.perf_counter()
            done, reason = fit(bank, sample, done, last)
            if done < last and not reason:
                self._grow()
                bank = self._training_bank(sample)
            elif time.perf_counter() - start < _SECONDS_A_CALL / 2:
                step *= 2
        self._keep(range(done))
        return reason

    def bag(
        self, data: Training, n_members: int, n_draws: int = 0, n_features: int | None = None
    ) -> Array:
        """Fit each member to `n_draws` drawn rows, or to all. Returns the features of each."""
        bags = make_bags(data, n_members, n_draws, n_features)

        def fit(bank: Any, sample: TrainingSet, first: int, last: int) -> tuple[int, int]:
            return bagging(bank, sample, data.y, bags, data.seed, first, last), 0

        self.run(data, n_members, fit, repeats=n_draws > 0)
        return bags.features

    def predict(self, X: Floats) -> Codes:
        """Return each member's class for each row, (n_members, n_rows)."""
        classes = np.zeros((self.n_members, len(X)), np.int32)
        predict_members(self._bank(), self._prepare(X), classes)
        return np.minimum(classes, self.n_classes - 1, out=classes)  # a bank has at least two

    def take(self, indices: Sequence[int]) -> Self:
        """Return a copy that holds only these members."""
        chosen = copy.copy(self)
        chosen._keep(indices)
        return chosen

    @abstractmethod
    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        """Make room for the members, and return the sample as they read it."""

    @abstractmethod
    def _bank(self) -> Any:
        """Return a bank to predict with, whose scratch no other thread shares."""

    @abstractmethod
    def _keep(self, indices: Sequence[int]) -> None:
        """Replace the arrays with copies that hold these members, and set `n_members`."""

    def _training_bank(self, sample: TrainingSet) -> Any:
        return self._bank()

    def _prepare(self, X: Floats) -> Floats:
        return X

    def _grow(self) -> None:
        raise NotImplementedError


def make_bags(data: Training, n_members: int, n_draws: int, n_features: int | None) -> Bags:
    """Describe how rows and features are drawn. Heavier rows are drawn more often."""
    weights, width = data.weights, data.X.shape[1]
    cumulative = np.zeros(0) if (weights == weights[0]).all() else np.cumsum(weights)
    features = np.zeros((n_members, width), np.bool_)
    return Bags(n_draws, n_features or width, cumulative, weights.copy(), features)
