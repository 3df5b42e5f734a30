"""What all of fastens's estimators share, and all that are fitted to a whole sample."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fastens._core.checks import resolve_seed
from fastens._core.labels import class_array
from fastens._engine.inputs import Features, read_labels, read_weights
from fastens._engine.members import Members
from fastens_kernels.arrays import Array, Codes, Floats


class Training(NamedTuple):
    """The rows of positive weight, with each one's position in the sorted `classes`."""

    X: Floats
    y: Codes
    weights: Floats
    classes: NDArray[Any]
    features: Features
    seed: int


def lead_with(probabilities: Floats, winners: tuple[Array, Array]) -> Floats:
    """Raise each row's winner by a rounding error where a tie would give argmax another class."""
    passed_over = probabilities.argmax(axis=1) != winners[1]
    rows, columns = winners[0][passed_over], winners[1][passed_over]
    probabilities[rows, columns] = np.nextafter(probabilities[rows].max(axis=1), 2)
    return probabilities


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier that checks all of its input before it changes."""

    _features: Features

    def _new_features(self) -> Features:
        """Return the reader of X for a model that has learned nothing."""
        return Features()

    def __sklearn_tags__(self) -> Any:
        tags, features = super().__sklearn_tags__(), self._new_features()
        tags.input_tags.allow_nan = features.allow_nan
        tags.input_tags.categorical = tags.input_tags.string = features.categorical
        return tags

    def _read_training(self, X: ArrayLike, y: ArrayLike, sample_weight: Any) -> Training:
        numbers, features = self._new_features().read(X, learn=True)
        codes, book = read_labels(y, len(numbers))
        codes, weights = book.ranks()[codes], read_weights(sample_weight, len(numbers))
        if not weights.all():
            kept = weights > 0
            numbers, codes, weights = numbers[kept], codes[kept], weights[kept]
        seed = resolve_seed(getattr(self, "random_state", 0))
        return Training(numbers, codes, weights, class_array(book.sorted()), features, seed)

    def _read_rows(self, X: ArrayLike) -> Floats:
        """Return rows to predict."""
        check_is_fitted(self)
        numbers = self._features.read(X, learn=False)[0]
        self._check_columns(X)
        return numbers

    def _check_columns(self, X: Any, *, reset: bool = False) -> None:
        """Compare the number and names of X's columns with those of the fit, or record them."""
        validate_data(self, X, reset=reset, skip_check_array=True)


class BatchLearner(Classifier):
    """A single classifier that can be a compiled member of a batch ensemble."""

    def _new_members(self) -> Members:
        """Check the parameters, and return an empty set of members like this one."""
        raise NotImplementedError

    def _adopt(self, member: Members, classes: NDArray[Any], features: Features) -> None:
        """Become the only one of these fitted members."""
        self._member, self._classes, self._features = member, classes, features

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels."""
        check_is_fitted(self)
        return self._classes

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the classifier afresh.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,)
            Labels of any type.
        sample_weight : array-like of shape (n_samples,), optional
            How many rows each one counts as. Weights with a mean under 1 are scaled to mean 1.

        Returns
        -------
        self
        """
        member, data = self._new_members(), self._read_training(X, y, sample_weight)
        member.bag(data, 1)
        self._check_columns(X, reset=True)
        self._adopt(member, data.classes, data.features)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row."""
        rows = self._read_rows(X)
        winners: Codes = self._member.predict(rows)[0]
        return self.classes_[winners]
