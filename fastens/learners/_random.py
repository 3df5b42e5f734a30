"""Random linear classifiers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_bool
from fastens._engine.base import BatchLearner
from fastens._engine.inputs import Training
from fastens._engine.members import NO_ORDER, Members
from fastens_kernels.arrays import Floats, padded
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.random_linear import RandomLinears


class RandomMembers(Members):
    """Random hyperplanes."""

    def __init__(self, standardize: bool) -> None:
        self.standardize = standardize

    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        self.n_features, n_classes = data.X.shape[1], max(self.n_classes, 2)
        shape = (n_members, n_classes, padded(self.n_features + 1, 4))
        self.coefficients = np.zeros(shape, np.float32)
        if self.standardize:  # not by the running scaler, which is not linear in the row
            self.mean = np.average(data.X, axis=0, weights=data.weights)
            variance = np.average((data.X - self.mean) ** 2, axis=0, weights=data.weights)
            varies = (np.ptp(data.X, axis=0) > 0) & (variance > 0)
            self.scale = np.where(varies, np.sqrt(variance), np.inf)
        return TrainingSet(self._prepare(data.X), NO_ORDER, n_classes)

    def _bank(self) -> Any:
        return RandomLinears(np.require(self.coefficients, None, ["C", "A", "W"]), self.n_features)

    def _prepare(self, X: Floats) -> Floats:
        return (X - self.mean) / self.scale if self.standardize else X

    def _keep(self, indices: Sequence[int]) -> None:
        self.coefficients, self.n_members = self.coefficients[list(indices)], len(indices)


class RandomLinear(BatchLearner):
    """A linear classifier that learns nothing: weights and bias are uniform on [-1, 1].

    With more than two classes each has its own hyperplane, and the highest wins.

    Parameters
    ----------
    standardize : bool
        Scale the features by the training rows' means and variances. A constant one is ignored.
    random_state : int, Generator or None
        The seed.
    """

    _member: RandomMembers

    def __init__(self, *, standardize: bool = True, random_state: Any = None) -> None:
        self.standardize = standardize
        self.random_state = random_state

    def _new_members(self) -> Members:
        return RandomMembers(check_bool("standardize", self.standardize))

    def _planes(self) -> Floats:
        check_is_fitted(self)
        planes = self._member.coefficients[0, :, : self._member.n_features + 1]
        return planes[len(planes) == 2 :].astype(np.float64)

    @property
    def coef_(self) -> Floats:
        """The weights of the scaled features: a row for each class, or one for two classes."""
        return self._planes()[:, :-1]

    @property
    def intercept_(self) -> Floats:
        """The bias of each row of `coef_`."""
        return self._planes()[:, -1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
