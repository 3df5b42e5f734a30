"""Members' numbers, labels or probabilities. Importing this imports scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble as sk
from sklearn.utils.validation import validate_data

from fastens._core.tables import read_table
from fastens.ensembles import _foreign
from fastens.ensembles._base import BatchEnsemble
from fastens.measures._members import (
    Member,
    is_mlxtend_vote,
    list_members,
    member_predictions,
    unwrap,
)
from fastens_kernels.arrays import Floats


def member_outputs(
    model: Any, X: Any, classes: NDArray[Any] | None, *, proba: bool
) -> tuple[NDArray[Any], Floats]:
    """Return (n_samples, n_members, ...) outputs and their weights, none of them negative.

    ``classes`` are the sorted labels, of which the model may have seen only some; None for a
    regressor.
    """
    model, X = unwrap(model, X)
    if classes is None:
        members, weights = _regressors(model)
        rows = _as_members_take(model, X)
        outputs = np.column_stack([member.predict(rows) for member in members])
    elif proba:
        members, weights = _classifiers(model)
        rows = _as_members_take(model, X)
        outputs = np.stack([_probabilities(member, rows, classes) for member in members], axis=1)
    else:
        labels, weights, _ = member_predictions(model, X)
        outputs = np.array(labels)

    if weights is None or not np.any(weights):
        return outputs, np.ones(outputs.shape[1])
    weights = np.asarray(weights, np.float64)
    if (opposed := weights < 0).any():
        if classes is None or len(classes) != 2:
            raise ValueError("a negative weight flips a vote, which needs two classes")
        given = outputs[:, opposed]
        outputs[:, opposed] = given[..., ::-1] if proba else classes[(given == classes[0]) * 1]
    return outputs, abs(weights)


def _regressors(model: Any) -> tuple[list[Member], Any]:
    if isinstance(model, sk.RandomForestRegressor | sk.ExtraTreesRegressor):
        return [Member(tree) for tree in model.estimators_], None
    if isinstance(model, sk.BaggingRegressor):
        return list(map(Member, model.estimators_, model.estimators_features_)), None
    if isinstance(model, sk.VotingRegressor):
        kept = [member != "drop" for _, member in model.estimators]
        weights = None if model.weights is None else np.asarray(model.weights)[kept]
        return [Member(member) for member in model.estimators_], weights
    raise TypeError(
        f"{type(model).__name__} is not a mean of regressors; pass a forest, a BaggingRegressor "
        "or a VotingRegressor"
    )


def _classifiers(model: Any) -> tuple[list[Member], Any]:
    if isinstance(model, BatchEnsemble):
        return [Member(member) for member in model.estimators_], model.estimator_weights_
    if hasattr(model, "predict_members"):
        raise TypeError(f"{type(model).__name__} gives its members' labels, but no probabilities")
    return list_members(model)[:2]


def _as_members_take(model: Any, X: Any) -> Any:
    as_given = BatchEnsemble, sk.VotingClassifier, sk.VotingRegressor, sk.StackingClassifier
    if isinstance(model, as_given) or is_mlxtend_vote(model):
        return X
    return validate_data(
        model, X, reset=False, dtype=None, accept_sparse="csr", ensure_all_finite=False
    )


def _probabilities(member: Member, X: Any, classes: NDArray[Any]) -> Floats:
    model, features, known = member
    if isinstance(model, _foreign.Member):  # a scikit-learn classifier in one of our ensembles
        rows, known = model.schema.encode(read_table(X)), model.classes
        if isinstance(model.model, int):  # its sample had this one class
            return np.tile(classes == known[model.model], (len(rows), 1)).astype(np.float64)
        X, model = _foreign._shown(model.model, rows, model.schema, model.features), model.model
    if not hasattr(model, "predict_proba"):
        raise TypeError(f"a member, {type(model).__name__}, has no predict_proba")
    given = model.predict_proba(X if features is None else X[:, features])
    labels = model.classes_ if known is None else known[model.classes_.astype(np.intp)]
    probabilities = np.zeros((len(given), len(classes)))
    probabilities[:, np.searchsorted(classes, labels)] = given
    return probabilities
