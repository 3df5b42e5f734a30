"""The model that is left after pruning."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils import RegressorTags
from sklearn.utils.metaestimators import available_if

from fastens._core.checks import check_choice
from fastens._core.labels import is_pandas
from fastens.ensembles._base import BatchEnsemble
from fastens.measures._members import member_predictions
from fastens.measures._outputs import (
    class_positions,
    classes_of,
    list_any_members,
    member_outputs,
    regresses,
)
from fastens.pruning._taking import Holder, positions, take
from fastens_kernels.arrays import Floats
from fastens_kernels.batch.voting import add_votes


class PrunedEnsemble(Holder, ClassifierMixin, BaseEstimator):
    """Some members of a fitted ensemble, and their weighted vote or mean.

    It is ready to predict when made, and keeps no reference to the other members. Like
    scikit-learn's ``FrozenEstimator`` it stays fitted when cloned, and `fit` changes nothing.
    With regressors for members, it is a regressor.

    Parameters
    ----------
    estimator : fitted ensemble
        One of `fastens.ensembles`; a scikit-learn forest, bagging or voting model, or AdaBoost
        classifier; mlxtend's ``EnsembleVoteClassifier``; a list or dict of models; or a pipeline or
        fitted search around one of these. The attribute of this name is a copy that holds only the
        chosen members.
    members : sequence of int, optional
        Their positions in `estimator`, as `prune` returns them. All by default.
    voting : {"hard", "soft"}, default="hard"
        Whether classifiers vote with their labels or with their probabilities. A few hard votes
        give many classes a probability of 0, so choose ``"soft"`` if you use `predict_proba`.
    weights : array-like, Series or dict, optional
        One for each of `members`, in place of the ensemble's own. A Series or dict, such as a
        blend's ``weights``, is by member. Without `members`, it chooses those of any weight.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of columns that the model has learned.
    estimator_weights_ : ndarray of shape (n_members,)
        The kept members' voting weights.

    References
    ----------
    Margineantu and Dietterich, "Pruning adaptive boosting".

    Examples
    --------
    >>> from fastens.ensembles import Bagging
    >>> from fastens.pruning import PrunedEnsemble
    >>> bagging = Bagging(n_estimators=50, random_state=0).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> PrunedEnsemble(bagging, [4, 0, 9]).predict_members([[3]]).shape
    (1, 3)
    """

    voting: str = "hard"  # for pickles that lack them
    weights: list[float] | None = None

    def __init__(
        self,
        estimator: Any = None,
        members: ArrayLike | None = None,
        *,
        voting: str = "hard",
        weights: Any = None,
    ) -> None:
        self.voting = check_choice("voting", voting, ("hard", "soft"))
        if isinstance(weights, Mapping) or is_pandas(weights):
            members, weights = _by_member(members, dict(weights.items()))
        if weights is None and isinstance(estimator, PrunedEnsemble) and estimator.weights:
            names = list(core) if isinstance(core := estimator._core(), dict) else None
            weights = np.take(estimator.weights, positions(members, len(estimator.weights), names))
        self.estimator = None if estimator is None else take(estimator, members)
        self.members = members
        self.weights = None
        if weights is not None:
            self.weights = _check_weights(weights, len(self.estimator_weights_))

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self.estimator is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if not self._classifies():
            tags.estimator_type = "regressor"
            tags.classifier_tags, tags.regressor_tags = None, RegressorTags()
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return arguments that make this ensemble again: all members of what is left.

        Parameters
        ----------
        deep : bool
            It is ignored, since the members are fitted and have nothing left to tune.

        Returns
        -------
        dict
            The arguments by name.
        """
        vote = {"voting": self.voting, "weights": self.weights}
        return {"estimator": self.estimator, "members": None, **vote}

    def set_params(self, **params: Any) -> Self:
        """Refuse any change: the other members are gone, so make a new `PrunedEnsemble`.

        Parameters
        ----------
        **params
            Parameters by name, as in scikit-learn.

        Returns
        -------
        self
            The model itself.
        """
        if params:
            raise ValueError("a PrunedEnsemble cannot be changed; make one from the whole ensemble")
        return self

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Do nothing, as the members are fitted already.

        Parameters
        ----------
        X : array-like, optional
            It is ignored.
        y : array-like, optional
            It is ignored.

        Returns
        -------
        self
            The model itself.
        """
        self._core()
        return self

    def _core(self) -> Any:
        """Return the ensemble, from inside any pipelines."""
        if self.estimator is None:
            raise NotFittedError("PrunedEnsemble needs a fitted ensemble as its first argument")
        core = self.estimator
        while isinstance(core, Pipeline):
            core = core[-1]
        return core

    def _classifies(self) -> bool:
        return self.estimator is None or not regresses(self._core())

    def _front(self) -> Any:
        """Return a model that takes the same input."""
        core = self._core()
        is_bare = isinstance(core, dict) and core is self.estimator
        return next(iter(core.values())) if is_bare else self.estimator

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels."""
        return classes_of(self._core())

    @property
    def n_features_in_(self) -> int:
        """The number of features that the ensemble was fitted on."""
        return int(self._front().n_features_in_)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The names of the features, if the ensemble was fitted on any."""
        return np.asarray(self._front().feature_names_in_)

    @property
    def estimator_weights_(self) -> Floats:
        """The members' voting weights."""
        core = self._core()
        if self.weights is not None:
            return np.array(self.weights)
        if isinstance(core, BatchEnsemble):
            weights = np.array(core.estimator_weights_, np.float64)
        else:
            members, given, _ = list_any_members(core)
            weights = np.ones(len(members)) if given is None else np.array(given, np.float64)
        return weights if weights.any() else np.ones(len(weights))

    def _member_outputs(self, X: Any) -> dict[Any, Floats]:
        self._core()
        return member_outputs(self.estimator, X)

    def predict_members(self, X: Any) -> NDArray[Any]:
        """Return each member's class or number for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
            A column for each member that was kept.
        """
        if not self._classifies():
            return np.column_stack(list(self._member_outputs(X).values()))
        self._core()
        return np.asarray(member_predictions(self.estimator, X).predictions)

    def _mean(self, X: Any) -> Floats:
        if (weights := self.estimator_weights_).min() < 0:
            raise ValueError("a member of negative weight has no part in a mean: vote hard")
        return np.asarray(np.average(list(self._member_outputs(X).values()), 0, weights))

    @available_if(_classifies)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Return each class's share of the weighted vote.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of `classes_`, in that order. Each row sums to 1.
        """
        if self.voting == "soft":
            return self._mean(X)
        predictions, classes = self.predict_members(X), self.classes_
        codes = np.ascontiguousarray(class_positions(predictions, classes).T, np.int32)
        weights = self.estimator_weights_
        if len(weights) != len(codes) or (len(classes) > 2 and weights.min() < 0):
            raise ValueError("each member needs a weight, negative only if there are two classes")
        tallies = np.zeros((len(predictions), max(len(classes), 2)))
        add_votes(codes, weights, tallies)
        tallies /= tallies.sum(axis=1, keepdims=True)
        return tallies[:, : len(classes)]

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the regressors' mean, or the class with the most weight; of equals, the first.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label or a number for each row.
        """
        if not self._classifies():
            return self._mean(X)
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy, or for regressors the coefficient of determination.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with the columns that the model has learned.
        y : array-like of shape (n_samples,)
            The true labels or numbers.
        sample_weight : array-like of shape (n_samples,), optional
            The rows' weights. They are equal by default.

        Returns
        -------
        float
            The score. Higher is better.
        """
        kind = ClassifierMixin if self._classifies() else RegressorMixin
        return float(kind.score(self, X, y, sample_weight))


def _by_member(members: Any, weights: dict[Any, Any]) -> tuple[Any, list[Any]]:
    """Return the members, by default those that have weight, and their weights."""
    if members is None:
        members = [name for name, weight in weights.items() if weight != 0]
    keys = np.atleast_1d(members).tolist()
    if missing := [key for key in keys if isinstance(key, bool) or key not in weights]:
        raise ValueError(f"weights is by member, but has nothing for {missing[0]!r} of members")
    return members, [weights[key] for key in keys]


def _check_weights(weights: Any, n_members: int) -> list[float]:
    given = np.asarray(weights)
    if given.shape != (n_members,) or given.dtype.kind not in "iuf":
        raise ValueError(f"weights must be {n_members:,} numbers, one for each chosen member")
    if not (np.isfinite(given).all() and given.min() >= 0 and given.any()):
        raise ValueError("weights must be finite and not negative, and not all 0")
    return list(map(float, given))
