"""The probabilities or numbers that fitted members predict. Importing this imports scikit-learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble as sk
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils.validation import check_is_fitted

from fastens._core.labels import Codebook, class_array
from fastens.measures._members import (
    Member,
    as_members_saw,
    list_members,
    named_models,
    unwrap,
)
from fastens_kernels.arrays import Floats


def member_outputs(ensemble: Any, X: Any) -> dict[Any, Floats]:
    """Return what each member of a fitted ensemble predicts, in the form that `blend` takes.

    Parameters
    ----------
    ensemble : fitted ensemble
        Whatever `fastens.pruning.PrunedEnsemble` takes: a forest, bagging, AdaBoost or voting
        model, a list or dict of models, or a pipeline or fitted search around one of these.
    X : array-like of shape (n_samples, n_features)
        To choose a blend, rows that the members were not trained on.

    Returns
    -------
    dict
        By each member's name, or else its position: a regressor's numbers, or a classifier's
        probabilities with a column for each sorted class. A member that has no probabilities
        gives 1 to the class that it predicts.

    Examples
    --------
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from fastens.blending import member_outputs
    >>> forest = RandomForestClassifier(3, bootstrap=False).fit([[0], [1]], ["no", "yes"])
    >>> member_outputs(forest, [[1]])[2].tolist()
    [[0.0, 1.0]]
    """
    ensemble, X = unwrap(ensemble, X)
    if hasattr(ensemble, "_member_outputs"):
        return dict(ensemble._member_outputs(X))
    if gives_only_labels(ensemble):
        votes = np.asarray(ensemble.predict_members(X)).T
        return dict(enumerate(_one_hot(votes, classes_of(ensemble))))
    members, _, names = list_any_members(ensemble)
    X, classes = as_members_saw(ensemble, X), None if regresses(ensemble) else classes_of(ensemble)
    outputs = [output_of(member, X, classes) for member in members]
    return dict(enumerate(outputs) if names is None else zip(names, outputs, strict=True))


def output_of(member: Member, X: Any, classes: NDArray[Any] | None) -> Floats:
    """Return a member's probabilities of these classes, or without any its numbers."""
    if classes is None:
        return member.predict(X).astype(np.float64)
    if not hasattr(member.model, "predict_proba"):
        return _one_hot(member.predict(X), classes)
    own = np.asarray(member.model.predict_proba(member.columns(X)))
    labels = np.asarray(member.model.classes_)
    probabilities = np.zeros((len(own), len(classes)))
    probabilities[:, class_positions(member.decode(labels), classes)] = own
    return probabilities


def _one_hot(labels: NDArray[Any], classes: NDArray[Any]) -> Floats:
    return np.asarray(class_positions(labels, classes)[..., None] == np.arange(len(classes)), float)


def class_positions(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """Return the position of each of the members' labels among the classes."""
    book = Codebook("the members' predictions", classes.tolist())
    positions = book.encode(labels)
    if len(book) > len(classes):
        raise ValueError(f"a member predicts {list(book)[-1]!r}, which is not in classes_")
    return positions


def classes_of(ensemble: Any) -> NDArray[Any]:
    """Return an ensemble's classes, or in order those that any of some listed models knows."""
    if not isinstance(ensemble, list | tuple | Mapping):
        return np.asarray(ensemble.classes_)
    known = (np.asarray(model.classes_).tolist() for model in named_models(ensemble)[0])
    return class_array(Codebook("y", dict.fromkeys(k for each in known for k in each)).sorted())


def regresses(ensemble: Any) -> bool:
    """Tell whether a model, or every one of some listed models, is a regressor."""
    listed = isinstance(ensemble, list | tuple | Mapping)
    models = named_models(ensemble)[0] if listed else [ensemble]
    return all(isinstance(model, BaseEstimator) and is_regressor(model) for model in models)


def gives_only_labels(ensemble: Any) -> bool:
    """Tell an ensemble that has ``predict_members`` but no members to ask, as online ones do."""
    return hasattr(ensemble, "predict_members") and not hasattr(type(ensemble), "estimators_")


def list_any_members(ensemble: Any) -> tuple[list[Member], Any, list[str] | None]:
    """Return the members, weights and names of an ensemble of classifiers or of regressors."""
    if hasattr(ensemble, "predict_members"):
        return [Member(model) for model in ensemble.estimators_], ensemble.estimator_weights_, None
    if not regresses(ensemble):
        return list_members(ensemble)
    if isinstance(ensemble, list | tuple | Mapping):
        models, names = named_models(ensemble)
        for model in models:
            check_is_fitted(model)
        return [Member(model) for model in models], None, names
    check_is_fitted(ensemble)
    if isinstance(ensemble, sk.RandomForestRegressor | sk.ExtraTreesRegressor):
        return [Member(tree) for tree in ensemble.estimators_], None, None
    if isinstance(ensemble, sk.BaggingRegressor):
        return list(map(Member, ensemble.estimators_, ensemble.estimators_features_)), None, None
    if isinstance(ensemble, sk.VotingRegressor):
        names = [name for name, model in ensemble.estimators if model != "drop"]
        kept = [model != "drop" for _, model in ensemble.estimators]
        weights = None if ensemble.weights is None else np.asarray(ensemble.weights)[kept]
        return [Member(model) for model in ensemble.estimators_], weights, names
    raise TypeError(
        f"{type(ensemble).__name__} is not a mean of regressors; pass a forest, a bagging or "
        "voting regressor, or a list of fitted regressors"
    )
