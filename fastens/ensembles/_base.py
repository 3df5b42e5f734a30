"""The vote of a fitted batch ensemble, and access to its members."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from fastens._core.checks import check_int
from fastens._core.schema import Schema
from fastens._core.tables import Table
from fastens._core.threads import map_chunks, split
from fastens._engine.base import BatchLearner, Classifier
from fastens._engine.inputs import Training
from fastens.ensembles._foreign import ForeignMembers, allows_nan, check_complete
from fastens_kernels.arrays import Codes, Floats
from fastens_kernels.batch.voting import add_votes

MAX_MEMBERS = 10_000_000
_VOTES_AT_A_TIME = 1 << 21
_CELLS_AT_A_TIME = 1 << 20  # of X: few enough for the cache, and enough to repay loading a member


def is_compiled(estimator: Any) -> bool:
    """Tell one of our learners from any other classifier, a subclass with its own fit included."""
    return isinstance(estimator, BatchLearner) and type(estimator).fit is BatchLearner.fit


def voting_weights(given: ArrayLike, n_members: int, *, can_flip: bool = False) -> Floats:
    """Return a copy of ``estimator_weights_``, which a user may have set."""
    weights = np.array(given, np.float64)
    if weights.shape != (n_members,) or not np.isfinite(weights).all():
        raise ValueError(f"estimator_weights_ must hold {n_members:,} finite weights")
    if weights.min() < 0 and not can_flip:
        raise ValueError("estimator_weights_ can be negative only in a hard vote of two classes")
    if not weights.any():  # no member beat chance
        weights += 1
    return weights


class BatchEnsemble(Classifier):
    """Members of one kind, and their weighted hard vote."""

    _default: ClassVar[type[BatchLearner]]
    _is_soft: ClassVar[bool] = False
    estimator: Any
    n_estimators: int
    estimator_weights_: Floats

    def _fit(self, members: Any, data: Training, n_members: int) -> dict[str, Any]:
        """Fit the members, and return the fitted attributes, which may replace ``_members``."""
        raise NotImplementedError

    def _template(self) -> Any:
        return self._default() if self.estimator is None else self.estimator

    def _new_schema(self) -> Schema:
        template = self._template()
        if is_compiled(template):
            schema: Schema = template._new_schema()
            return schema
        return Schema()

    def _n_threads(self) -> int:
        return 1

    def _allows_nan(self) -> bool:
        return allows_nan(self._template())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_nan()
        return tags

    def _read_training(self, X: Any, y: ArrayLike, sample_weight: Any) -> tuple[Table, Training]:
        table, data = super()._read_training(X, y, sample_weight)
        if not self._allows_nan():  # in all rows, so that the error numbers them right
            check_complete(data.schema.encode(table), data.schema, self._template())
        return table, data

    def _read_rows(self, X: Any) -> Floats:
        rows = super()._read_rows(X)
        if isinstance(self._members, ForeignMembers) and not allows_nan(self.estimator_):
            check_complete(rows, self._schema, self.estimator_)
        return rows

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the ensemble afresh.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows: an array, a table or a list of dicts. Text is a category, and NaN is missing.
        y : array-like of shape (n_samples,)
            Labels of any type.
        sample_weight : array-like of shape (n_samples,), optional
            How many rows each one counts as. Weights with a mean under 1 are scaled to mean 1.

        Returns
        -------
        self
            The model itself.
        """
        n_members = check_int("n_estimators", self.n_estimators, 1, MAX_MEMBERS)
        template = self._template()
        members = template._new_members() if is_compiled(template) else ForeignMembers(template)
        table, data = self._read_training(X, y, sample_weight)
        attributes = self._fit(members, data, n_members)
        self._record_columns(table)
        self._members, self._schema, self.estimator_ = members, data.schema, clone(template)
        self.classes_, self.seed_ = data.classes, data.seed
        for name, value in attributes.items():
            setattr(self, name, value)
        return self

    @property
    def estimators_(self) -> list[Any]:
        """A copy of each member as a fitted classifier, which takes all features of X."""
        check_is_fitted(self)
        if isinstance(self._members, ForeignMembers):
            return copy.deepcopy(self._members.members)
        learners = [clone(self.estimator_) for _ in range(self._members.n_members)]
        for i, learner in enumerate(learners):
            learner.n_features_in_ = self.n_features_in_
            if hasattr(self, "feature_names_in_"):
                learner.feature_names_in_ = self.feature_names_in_
            learner._adopt(self._members.take([i]), self.classes_, self._schema)
        return learners

    def predict_members(self, X: ArrayLike) -> NDArray[Any]:
        """Return each member's class for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
            The labels, as `Votes` takes them.
        """
        rows = self._read_rows(X)
        labels = np.empty((self._members.n_members, len(rows)), self.classes_.dtype)

        def name(span: slice, votes: Codes) -> None:
            labels[:, span] = self.classes_[votes]

        self._poll(rows, name)
        return labels.T

    def _poll(self, rows: Floats, take: Callable[[slice, Codes], None]) -> None:
        """Give `take` the members' votes on each chunk of rows. No chunk depends on the threads."""

        def vote(bounds: tuple[int, int]) -> None:
            take(slice(*bounds), self._members.predict(rows[slice(*bounds)]))

        size = max(_VOTES_AT_A_TIME // self._members.n_members, 256)
        list(map_chunks(vote, split(len(rows), size), self._n_threads()))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the weighted vote.

        After a hard vote that is no calibrated probability. In an ensemble that votes softly, it is
        the mean of the members' probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of `classes_`, in that order. Each row sums to 1.
        """
        rows, weights, n_classes = self._read_rows(X), self._weights(), len(self.classes_)
        tallies = np.zeros((len(rows), max(n_classes, 2)))
        self._tally(rows, weights, tallies)
        if n_classes == 1:
            return np.ones((len(rows), 1))
        tallies /= tallies.sum(axis=1, keepdims=True)
        return tallies

    def _tally(self, rows: Floats, weights: Floats, tallies: Floats) -> None:
        self._poll(rows, lambda span, votes: add_votes(votes, weights, tallies[span]))

    def _weights(self) -> Floats:
        can_flip = len(self.classes_) <= 2 and not self._is_soft
        return voting_weights(self.estimator_weights_, self._members.n_members, can_flip=can_flip)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the most weight. Of tied classes, the first wins.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label for each row.
        """
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


class SoftEnsemble(BatchEnsemble):
    """Members that vote with their probabilities, through ``add_probabilities``."""

    _is_soft = True
    _members: Any

    def _tally(self, rows: Floats, weights: Floats, tallies: Floats) -> None:
        def add(bounds: tuple[int, int]) -> None:
            self._members.add_probabilities(rows[slice(*bounds)], weights, tallies[slice(*bounds)])

        a_thread = -(-len(rows) // self._n_threads())  # no row's sum depends on its chunk
        size = max(min(_CELLS_AT_A_TIME // rows.shape[1], a_thread), 256)
        list(map_chunks(add, split(len(rows), size), self._n_threads()))
