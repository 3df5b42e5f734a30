"""The classifier that is left after pruning."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import ensemble as sk
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from fastens._core.labels import Codebook, class_array
from fastens.ensembles._base import BatchEnsemble
from fastens.measures._inputs import select
from fastens.measures._members import is_mlxtend_vote, list_members, member_predictions
from fastens_kernels.arrays import Floats
from fastens_kernels.batch.voting import add_votes

# Fitted attributes with an entry for each member, and those that describe the training rows.
_FOR_EACH_MEMBER = (
    "estimators_features_",
    "estimator_weights_",
    "estimator_errors_",
    "subspaces_",
    "step_iterations_",
    "converged_",
    "_seeds",
)
_OF_THE_WHOLE = ("oob_score_", "oob_decision_function_", "_sample_weight")


class PrunedEnsemble(ClassifierMixin, BaseEstimator):
    """Some members of a fitted ensemble, and their weighted hard vote.

    It is ready to predict when made, and keeps no reference to the other members. Like
    scikit-learn's ``FrozenEstimator`` it stays fitted when cloned, and `fit` changes nothing.

    Parameters
    ----------
    estimator : fitted ensemble
        One of `fastens.ensembles`; a scikit-learn forest, bagging, AdaBoost or voting classifier;
        mlxtend's ``EnsembleVoteClassifier``; a list or dict of classifiers; or a pipeline or fitted
        search around one of these. The attribute of this name is a copy that holds only the chosen
        members.
    members : sequence of int, optional
        Their positions in `estimator`, as `prune` returns them. All by default.

    Examples
    --------
    >>> from fastens.ensembles import Bagging
    >>> bagging = Bagging(n_estimators=50, random_state=0).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> PrunedEnsemble(bagging, [4, 0, 9]).predict_members([[3]]).shape
    (1, 3)
    """

    def __init__(self, estimator: Any = None, members: ArrayLike | None = None) -> None:
        self.estimator = None if estimator is None else _take(estimator, members)
        self.members = members

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self.estimator is not None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return arguments that make this ensemble again: all members of what is left."""
        return {"estimator": self.estimator, "members": None}

    def set_params(self, **params: Any) -> Self:
        """Refuse any change: the other members are gone, so make a new `PrunedEnsemble`."""
        if params:
            raise ValueError("a PrunedEnsemble cannot be changed; make one from the whole ensemble")
        return self

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Do nothing, as the members are fitted already."""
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

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels."""
        core = self._core()
        if not isinstance(core, dict):
            return np.asarray(core.classes_)
        labels = (label for model in core.values() for label in np.asarray(model.classes_).tolist())
        return class_array(Codebook("y", dict.fromkeys(labels)).sorted())

    @property
    def n_features_in_(self) -> int:
        """The number of features that the ensemble was fitted on."""
        core = self._core()
        first: Any = next(iter(core.values())) if isinstance(core, dict) else self.estimator
        return int(first.n_features_in_)

    @property
    def estimator_weights_(self) -> Floats:
        """The members' voting weights."""
        core = self._core()
        if isinstance(core, BatchEnsemble):
            weights = np.array(core.estimator_weights_, np.float64)
        else:
            members, given, _ = list_members(core)
            weights = np.ones(len(members)) if given is None else np.array(given, np.float64)
        return weights if weights.any() else np.ones(len(weights))

    def predict_members(self, X: Any) -> NDArray[Any]:
        """Return each member's class for each row, (n_samples, n_members)."""
        self._core()
        return np.asarray(member_predictions(self.estimator, X).predictions)

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's share of the weighted hard vote."""
        predictions, classes, weights = (
            self.predict_members(X),
            self.classes_,
            self.estimator_weights_,
        )
        book = Codebook("the members' predictions", classes.tolist())
        codes = np.ascontiguousarray(book.encode(predictions).T, np.int32)
        if len(book) > len(classes):
            raise ValueError(f"a member predicts {list(book)[-1]!r}, which is not in classes_")
        if len(weights) != len(codes) or (len(classes) > 2 and weights.min() < 0):
            raise ValueError("each member needs a weight, negative only if there are two classes")
        tallies = np.zeros((len(predictions), max(len(classes), 2)))
        add_votes(codes, weights, tallies)
        tallies /= tallies.sum(axis=1, keepdims=True)
        return tallies[:, : len(classes)]

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class with the most weight. Of tied classes, the first wins."""
        labels: NDArray[Any] = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return labels


def _take(ensemble: Any, members: Any) -> Any:
    """Return a shallow copy of a fitted ensemble that holds only these members."""
    if isinstance(ensemble, FrozenEstimator | PrunedEnsemble):
        return _take(ensemble.estimator, members)
    if hasattr(ensemble, "best_estimator_"):
        return _take(ensemble.best_estimator_, members)
    if isinstance(ensemble, Pipeline):
        name, last = ensemble.steps[-1]
        return Pipeline([*ensemble.steps[:-1], (name, _take(last, members))])

    if isinstance(ensemble, BatchEnsemble):
        check_is_fitted(ensemble)
        chosen = _positions(members, len(ensemble.estimator_weights_), None)
        smaller = copy.copy(ensemble)
        smaller._members = ensemble._members.take(chosen)
    elif hasattr(ensemble, "predict_members") or isinstance(ensemble, sk.StackingClassifier):
        raise TypeError(f"the members of a {type(ensemble).__name__} cannot be taken out of it")
    else:
        listed, weights, names = list_members(ensemble)
        chosen = _positions(members, len(listed), names)
        models = {names[i] if names else str(i): listed[i].model for i in chosen}
        if isinstance(ensemble, list | tuple | Mapping):
            return models
        smaller = copy.copy(ensemble)
        if is_mlxtend_vote(ensemble):
            smaller.clfs = smaller.clfs_ = list(models.values())
            smaller.named_clfs = models
            smaller.weights = None if weights is None else weights[chosen].tolist()
            return smaller
        smaller.estimators_ = list(models.values())
        if isinstance(ensemble, sk.VotingClassifier):
            smaller.estimators, smaller.named_estimators_ = list(models.items()), Bunch(**models)
            smaller.weights = None if weights is None else weights[chosen]

    for name, values in vars(ensemble).items():
        if name in _FOR_EACH_MEMBER:
            kept = [values[i] for i in chosen]
            setattr(smaller, name, kept if isinstance(values, list) else np.array(kept))
        elif name in _OF_THE_WHOLE:
            delattr(smaller, name)
    if hasattr(smaller, "n_estimators"):
        smaller.n_estimators = len(chosen)
    return smaller


def _positions(members: Any, size: int, names: list[str] | None) -> list[int]:
    chosen: list[int] = select(
        slice(None) if members is None else members, size, "members", names
    ).tolist()
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError("members must name at least one member, and none twice")
    return chosen
