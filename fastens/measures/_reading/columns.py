"""Which column holds the true labels, and which are members."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import pandas as pd

from fastens.measures._reading.derived import derived_columns
from fastens.measures._reading.names import words
from fastens.measures._reading.notes import ENOUGH_ROWS, listed
from fastens.measures._reading.truth import NAME_THE_LABEL, Truth

_TRUTH = {"true", "truth", "actual", "gold", "observed", "groundtruth", "ytrue"}
_LABEL = {"label", "labels", "class", "y", "target", "outcome", "gt", "obs", "reference"}
_PART = {"test", "val", "valid", "validation", "holdout", "real"}  # as in y_test
_MODELS = (
    {"model", "clf", "classifier", "member", "tree", "forest", "boost", "bayes", "logistic", "net"}
    | {"rf", "dt", "et", "nb", "gnb", "lr", "logreg", "lda", "qda", "knn", "svm", "svc"}
    | {"nn", "mlp", "cnn", "ada", "adaboost", "gb", "gbm", "xgb", "xgboost", "lgb", "lgbm"}
    | {"lightgbm", "catboost"}
)
_PREDICTED = {"pred", "preds", "predicted", "prediction", "prob", "proba", "probability"}
_BOOKKEEPING = {"id", "idx", "index", "fold", "split", "weight", "correct", "confidence"}
_COMBINED = {"ensemble", "final", "average", "avg", "mean", "majority", "vote", "blend", "stacked"}
_GRAIN = {"fine", "coarse", "super", "sub", "binary", "original", "orig", "raw", "clean", "name"}
_TO_KEEP = "(to keep it, give --members, or members= in Python)"
_LABEL_OPTION = "--label, or label= in Python"


def guess_label(frame: pd.DataFrame) -> tuple[str, list[str]]:
    """Return the column of true labels, and a note unless its name says what it is."""
    names = list(frame.columns)
    plain = [name for name in names if not words(name) & _PREDICTED]
    wordings = {frozenset(words(name)) for name in names}
    true = [name for name in plain if words(name) & _TRUTH and not _is_setting(name, wordings)]
    labels = [name for name in plain if name.lower() in _LABEL]
    if labels and any(words(name) - _TRUTH - _LABEL - _PART - {"ground"} for name in true):
        raise ValueError(
            f"any of {listed(true + labels)} may be the true label: give {_LABEL_OPTION}"
        )
    for found in (
        true,
        labels,
        [name for name in plain if words(name) and words(name) <= _LABEL | _PART],
    ):
        if len(found) == 1:
            return found[0], []
        if found and names[-1] not in found:
            raise ValueError(f"any of {listed(found)} may be the true label: give {_LABEL_OPTION}")

    stems = Counter(map(_stem, names))
    others = [
        name
        for name in plain
        if not words(name) & (_MODELS | _BOOKKEEPING | _COMBINED)
        and stems[_stem(name)] == 1
        and _may_be_classes(frame[name])
    ]
    if len(others) == 1 and others != names[-1:]:
        return others[0], [f"Only {others[0]!r} does not look like a member (see {_LABEL_OPTION})."]
    if names[-1] not in plain or (others and words(names[-1]) & _MODELS):
        raise ValueError(
            f"the last column, {names[-1]!r}, is named like a prediction: {NAME_THE_LABEL}"
        )
    return names[-1], [
        f"{names[-1]!r} is the true label only because it is last (see {_LABEL_OPTION})."
    ]


def _is_setting(name: str, wordings: set[frozenset[str]]) -> bool:
    """Whether the "true" in a name is the value of a model's parameter, as in a grid search."""
    own = words(name)
    return "=" in name or bool(own & _MODELS) or own ^ {"true", "false"} in wordings


def _other_truths(frame: pd.DataFrame, truth: Truth) -> list[str]:
    """Return the columns that are named as a truth is, such as true_coarse or coarse_label."""
    wordings = {frozenset(words(name)) for name in frame.columns}
    stems = Counter(map(_stem, frame.columns))

    def is_truth(name: str) -> bool:
        own = words(name)
        if own & _PREDICTED or name in truth.class_of:
            return False
        if own & _TRUTH:
            return not _is_setting(name, wordings)
        # Several, such as y1 and y2, are how members are named.
        return bool(own & _LABEL) and own <= _LABEL | _PART | _GRAIN and stems[_stem(name)] == 1

    return list(filter(is_truth, frame.columns))


def _stem(name: str) -> str:
    """Return what the names of a numbered series, such as m1 and m2, have in common."""
    return re.sub(r"\d+", "0", name)


def _may_be_classes(column: pd.Series[Any]) -> bool:
    values = column.dropna()
    has_fractions = values.dtype.kind == "f" and (values % 1 != 0).any()
    return not has_fractions and 2 <= values.nunique() < len(values)


def check_members(frame: pd.DataFrame, names: list[str], truth: Truth) -> list[str]:
    """Return the names of the columns that were asked for, if they can be members."""
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{name!r} is named twice as a member")
        if name == truth.column.name:
            raise ValueError(
                f"{name!r} cannot be both a member and the true label: {NAME_THE_LABEL}"
            )
        objection = truth.objection(frame[name])
        if objection and not truth.as_text(frame[name].dropna()).isin(truth.classes).mean() >= 0.5:
            raise ValueError(f"{name!r} cannot be a member for {truth.column.name!r}: {objection}")
    return names


def guess_members(frame: pd.DataFrame, truth: Truth) -> tuple[list[str], dict[str, str]]:
    """Return the columns that are members, and why each other one is not."""
    left_out = {name: why for name in frame.columns if (why := truth.objection(frame[name]))}
    second = f"named like another true label, not like a model {_TO_KEEP}"
    left_out |= dict.fromkeys(_other_truths(frame, truth), second)

    def remaining() -> list[str]:
        return [name for name in frame.columns if name not in left_out]

    def by_name(telling: set[str], reason: str) -> None:
        named = [name for name in remaining() if words(name) & telling]
        if len(remaining()) - len(named) >= 2:  # or else the word is how members are named
            left_out.update(dict.fromkeys(named, f"{reason} {_TO_KEEP}"))

    by_name(_BOOKKEEPING, "named like a note on each row, not like a model")
    whole = frame[remaining()].dropna()
    if len(whole) >= ENOUGH_ROWS:
        left_out |= derived_columns(whole, truth)
    by_name(_COMBINED, "named like a combination of members")
    return remaining(), left_out
