"""Random linear classifiers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_bool
from fastens._core.schema import Schema
from fastens._engine.base import BatchLearner
from fastens._engine.categories import look_up, places_of_levels
from fastens._engine.inputs import Training
from fastens._engine.members import NO_ORDER, Members
from fastens_kernels.arrays import Array, Floats, padded
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.levels import make_levels
from fastens_kernels.random_linear import RandomLinears, list_category_weights


class RandomMembers(Members):
    """Random hyperplanes."""

    def __init__(self, standardize: bool) -> None:
        self.standardize = standardize

    def _allocate(self, data: Training, n_members: int, repeats: bool) -> TrainingSet:
        self.describe(data.schema)
        shape = (n_members, max(self.n_classes, 2), padded(self.n_features + 1, 4))
        self.coefficients, self.keys = np.zeros(shape, np.float32), np.zeros(n_members, np.uint64)
        X = data.X  # the mean and scale of a categorical column are never used
        self.mean = _average(X, data.weights)
        if self.standardize:  # not by the running scaler, which is not linear in the row
            variance = _average((X - self.mean) ** 2, data.weights)
            varies = (np.fmax.reduce(X) > np.fmin.reduce(X)) & (variance > 0)
            self.scale = np.where(varies, np.sqrt(variance), np.inf)
        return TrainingSet(self._prepare(data.X), NO_ORDER, shape[1])

    def describe(self, schema: Schema) -> None:
        """Take note of the columns."""
        self.n_features, self._places = schema.n_columns, places_of_levels(schema)
        self.columns = make_levels(schema.owners).columns

    def _bank(self) -> Any:
        arrays: list[Array] = [self.coefficients, self.keys, self.columns]
        coefficients, keys, columns = (np.require(array, None, ["C", "A", "W"]) for array in arrays)
        return RandomLinears(coefficients, self.n_features, keys, columns)

    def _prepare(self, X: Floats) -> Floats:
        numbers = np.where(np.isnan(X), self.mean, X) if np.isnan(X.min()) else X
        if self.standardize:
            numbers = (numbers - self.mean) / self.scale
        if not self.columns.size:
            return numbers
        places = look_up(self._places, X[:, self.columns])
        rows = np.ascontiguousarray(np.hstack([numbers, np.where(places < 0, np.nan, places)]))
        rows[:, self.columns] = 0
        return rows

    def _keep(self, indices: Sequence[int]) -> None:
        self.coefficients, self.keys = self.coefficients[list(indices)], self.keys[list(indices)]
        self.n_members = len(indices)

    def _join(self, parts: Sequence[Self]) -> None:
        self.coefficients = np.concatenate([part.coefficients for part in parts])
        self.keys = np.concatenate([part.keys for part in parts])
        self.n_members = len(self.keys)


def _average(X: Floats, weights: Floats) -> Floats:
    """Return the weighted mean of the values that each column has, or 0 if it has none."""
    means: Floats = np.average(X, axis=0, weights=weights)
    gappy = np.isnan(means)
    known = weights[:, None] * ~np.isnan(X[:, gappy])
    totals = known.sum(axis=0)
    means[gappy] = np.nansum(known * X[:, gappy], axis=0) / np.where(totals > 0, totals, 1)
    return means


class RandomLinear(BatchLearner):
    """A linear classifier that learns nothing: weights and bias are uniform on [-1, 1].

    With more than two classes each has its own hyperplane, and the highest wins. Each category
    has a weight of its own. A missing number counts as the mean, and a missing category as none.

    Parameters
    ----------
    standardize : bool
        Whether to scale the features by the training rows' means and variances. A constant one is
        then ignored.
    random_state : int, Generator or None
        The seed of all random draws. By default a fresh one is drawn.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights of the scaled features. With two classes there is one row.
    category_coef_ : dict
        By column and category, the category's weight in each row of `coef_`.
    intercept_ : ndarray
        The bias of each row of `coef_`.

    Notes
    -----
    It has no ``predict_proba``. The thesis does not say how it drew its classifiers: of the
    readings that we tried, this one gives its Table 3.1.

    References
    ----------
    Stapenhurst, "Diversity, margins and non-stationary learning", PhD thesis, section 3.4.1.

    Examples
    --------
    >>> from fastens.learners import RandomLinear
    >>> model = RandomLinear(random_state=0).fit([[1.5, "a"], [None, "b"]], [0, 1])
    >>> model.coef_.shape, list(model.category_coef_[1])
    ((1, 2), ['a', 'b'])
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
        """The weights of the scaled features: a row for each class, or one for two classes.

        A categorical feature has 0 here, and its weights in `category_coef_`.
        """
        weights = self._planes()[:, :-1]
        weights[:, self._member.columns] = 0
        return weights

    @property
    def category_coef_(self) -> dict[Any, dict[Any, Floats]]:
        """By column and category, the category's weight in each row of `coef_`."""
        n_planes, found = len(self._planes()), {}
        for j, book in sorted(self._schema.books.items()):
            weights = np.zeros((len(book), max(n_planes, 2)))
            list_category_weights(self._member._bank(), 0, j, weights)
            name = j if self._schema.names is None else self._schema.names[j]
            found[name] = dict(zip(book, weights[:, -n_planes:], strict=True))
        return found

    @property
    def intercept_(self) -> Floats:
        """The bias of each row of `coef_`."""
        return self._planes()[:, -1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
