"""Any scikit-learn classifier as a member, through plain Python."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, is_regressor
from sklearn.utils.validation import has_fit_parameter

from fastens._core.cloning import seeded_clone
from fastens._engine.inputs import Training
from fastens._engine.members import make_bags
from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.batch.bagging import draw_bag


class Member(ClassifierMixin, BaseEstimator):
    """A fitted `model` that predicts positions in `classes` from the marked `features`.

    Where its sample had one class only, `model` is that position.
    """

    def __init__(self, model: Any, features: Array, classes: NDArray[Any]) -> None:
        self.model, self.features, self.classes = model, features, classes

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def classes_(self) -> NDArray[Any]:
        """The ensemble's sorted labels."""
        return self.classes

    def positions(self, X: Floats) -> Codes:
        """Return the position of each row's class."""
        if isinstance(self.model, int):
            return np.full(len(X), self.model, np.int32)
        positions = np.asarray(
            self.model.predict(X if self.features.all() else X[:, self.features])
        )
        if positions.shape != (len(X),) or not np.isin(positions, range(len(self.classes))).all():
            raise ValueError(f"{type(self.model).__name__} must predict the labels it was given")
        return positions.astype(np.int32)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row."""
        return self.classes[self.positions(np.asarray(X, np.float64))]


class ForeignMembers:
    """Clones of a classifier. One without ``sample_weight`` is given a weighted resample."""

    def __init__(self, template: Any) -> None:
        usable = all(hasattr(template, method) for method in ("fit", "predict", "get_params"))
        if isinstance(template, type) or not usable or _is_regressor(template):
            raise TypeError(f"estimator must be an instance of a classifier, got {template!r}")
        self._template = template
        self.members: list[Member] = []

    @property
    def n_members(self) -> int:
        """The number of fitted members."""
        return len(self.members)

    def add(
        self, data: Training, y: Codes, weights: Floats, features: Array, repeats: bool
    ) -> Member:
        """Fit one more member. `repeats` says that the weights are whole counts of rows."""
        rng = np.random.default_rng([data.seed, self.n_members])
        model = seeded_clone(self._template, rng)
        rows, options = np.flatnonzero(weights), {}
        if has_fit_parameter(model, "sample_weight"):
            options["sample_weight"] = weights[rows]
        elif repeats:
            rows = np.repeat(rows, weights[rows].astype(np.intp))
        elif np.ptp(weights):
            rows = rng.choice(len(y), len(y), p=weights / weights.sum())
        if np.ptp(y[rows]):
            model.fit(data.X[np.ix_(rows, features)], y[rows], **options)
        else:  # many classifiers refuse a single class
            model = int(y[rows[0]])
        self.members.append(Member(model, features, data.classes))
        return self.members[-1]

    def bag(self, data: Training, n_members: int, n_draws: int, n_features: int) -> Array:
        """Fit members to the same bags as compiled members get. Returns the features of each."""
        bags = make_bags(data, n_members, n_draws, n_features)
        for member in range(n_members):
            draw_bag(bags, data.seed, member)
            self.add(data, data.y, bags.counts, bags.features[member], n_draws > 0)
        return bags.features

    def predict(self, X: Floats) -> Codes:
        """Return each member's class for each row, (n_members, n_rows)."""
        return np.array([member.positions(X) for member in self.members])

    def take(self, indices: Sequence[int]) -> Self:
        """Return a copy that holds only these members."""
        chosen = copy.copy(self)
        chosen.members = [self.members[i] for i in indices]
        return chosen


def _is_regressor(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and bool(is_regressor(estimator))
