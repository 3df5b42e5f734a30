"""Which column holds the true labels, and which are members."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from fastens.datasets._reading.formats import Table
from fastens.datasets._reading.source import find_position
from fastens.measures._reading.class_columns import ClassColumns, find_class_columns, improper
from fastens.measures._reading.derived import derived_columns
from fastens.measures._reading.names import tokens, words
from fastens.measures._reading.notes import ENOUGH_ROWS, listed
from fastens.measures._reading.probabilities import has_fractions
from fastens.measures._reading.truth import NAME_THE_LABEL, TrueLabels

_TRUTH = {"true", "truth", "actual", "gold", "observed", "groundtruth", "ytrue"}
_LABEL = {"label", "labels", "class", "y", "target", "outcome", "gt", "obs", "reference"}
_PART = {"test", "val", "valid", "validation", "holdout", "real"}  # as in y_test
MODELS = (
    {"model", "clf", "classifier", "member", "tree", "forest", "boost", "bayes", "logistic", "net"}
    | {"rf", "dt", "et", "nb", "gnb", "lr", "logreg", "lda", "qda", "knn", "svm", "svc"}
    | {"nn", "mlp", "cnn", "ada", "adaboost", "gb", "gbm", "xgb", "xgboost", "lgb", "lgbm"}
    | {"lightgbm", "catboost"}
)
PREDICTED = {"pred", "preds", "predicted", "prediction", "prob", "proba", "probability"}
BOOKKEEPING = {"id", "idx", "index", "fold", "split", "weight", "correct", "confidence"}
COMBINED = {"ensemble", "final", "average", "avg", "mean", "majority", "vote", "blend", "stacked"}
_OTHER_MODELS = {"ridge", "lasso", "enet", "elasticnet", "linear", "ols", "svr", "hgb", "oof"}
_NOTES = {"id", "idx", "index", "fold", "kfold", "split", "group", "groups", "seed", "repeat"}
_WEIGHTS = {"w", "wt", "weight", "weights"}
_GRAIN = {"fine", "coarse", "super", "sub", "binary", "original", "orig", "raw", "clean", "name"}
TO_KEEP = "(to keep it, give --members, or members= in Python)"
_LABEL_OPTION = "--label, or label= in Python"


def find_column(table: Table, column: str | int) -> str:
    """Return the name of a column that is given by name, or by position from 1."""
    if (name := table.names[find_position(table.names, column)]) not in table.frame:
        raise ValueError(f"{name!r} is among the columns to drop")
    return name


def is_like_a_label(name: str) -> bool:
    """Whether a name is one that the truth may have, such as y_true or label."""
    return (
        bool(own := words(name))
        and own <= _TRUTH | _LABEL | _PART | {"ground", "train"}
        and not own <= _PART | {"train"}
    )


def is_like_a_model(name: str, *, by_number: bool = True) -> bool:
    """Whether a name is a model's or a prediction's, or one of a series such as m1."""
    is_numbered = by_number and re.fullmatch(r"\D+\d+", name) is not None
    return is_numbered or bool(words(name) & (MODELS | _OTHER_MODELS | PREDICTED))


def is_like_a_note(column: pd.Series[Any]) -> bool:
    """Whether a column is a fold, a weight or the like. rf_fold_2 may hold predictions."""
    own = words(str(column.name))
    if own & {"correct", "confidence"}:
        return True
    is_note = own & _WEIGHTS or (own & _NOTES and not has_fractions(column))
    return bool(is_note) and not is_like_a_model(str(column.name), by_number=False)


def named_label(names: list[str]) -> str | None:
    """Return the column whose name says that it holds the true labels, if there is one."""
    plain = [name for name in names if not words(name) & PREDICTED]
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
            return found[0]
        if found and names[-1] not in found:
            raise ValueError(f"any of {listed(found)} may be the true label: give {_LABEL_OPTION}")
    return None


def guess_label(frame: pd.DataFrame) -> tuple[str, list[str]]:
    """Return the column of true labels, and a note unless its name says what it is."""
    names = list(frame.columns)
    if (label := named_label(names)) is not None:
        return label, []
    plain = [name for name in names if not words(name) & PREDICTED]
    stems = Counter(map(_stem, names))
    others = [
        name
        for name in plain
        if not words(name) & (MODELS | BOOKKEEPING | COMBINED)
        and stems[_stem(name)] == 1
        and _may_be_classes(frame[name])
    ]
    if by_class := [name for name in others if _has_class_columns(frame, name)]:
        others = by_class
    if len(others) == 1 and others != names[-1:]:
        return others[0], [f"Only {others[0]!r} does not look like a member (see {_LABEL_OPTION})."]
    is_model = others and words(names[-1]) & MODELS
    if names[-1] not in plain or is_model or _ends_in_class_columns(frame):
        raise ValueError(
            f"the last column, {names[-1]!r}, is named like a prediction: {NAME_THE_LABEL}"
        )
    return names[-1], [
        f"{names[-1]!r} is the true label only because it is last (see {_LABEL_OPTION})."
    ]


def _is_setting(name: str, wordings: set[frozenset[str]]) -> bool:
    """Whether the "true" in a name is the value of a model's parameter, as in a grid search."""
    own = words(name)
    return "=" in name or bool(own & MODELS) or own ^ {"true", "false"} in wordings


def other_truths(names: list[str], soft: Collection[str]) -> list[str]:
    """Return the columns that are named as a truth is, such as true_coarse or coarse_label."""
    wordings = {frozenset(words(name)) for name in names}
    stems = Counter(map(_stem, names))

    def is_truth(name: str) -> bool:
        own = words(name)
        if own & PREDICTED or name in soft:
            return False
        if own & _TRUTH:
            return not _is_setting(name, wordings)
        # Several, such as y1 and y2, are how members are named.
        return bool(own & _LABEL) and own <= _LABEL | _PART | _GRAIN and stems[_stem(name)] == 1

    return list(filter(is_truth, names))


def _stem(name: str) -> str:
    """Return what the names of a numbered series, such as m1 and m2, have in common."""
    return re.sub(r"\d+", "0", name)


def _may_be_classes(column: pd.Series[Any]) -> bool:
    values = column.dropna()
    return not has_fractions(values) and 2 <= values.nunique() < len(values)


def _has_class_columns(frame: pd.DataFrame, name: str) -> bool:
    """Whether a column holds words, and a model has a column that is named for each of them."""
    classes = frame[name].dropna().unique().tolist()
    if not all(isinstance(label, str) for label in classes) or len(classes) > frame.shape[1]:
        return False
    return any(not (m.fault or m.is_by_position) for m in find_class_columns(frame, classes))


def _ends_in_class_columns(frame: pd.DataFrame) -> bool:
    """Whether the last columns are named alike and sum to 1, as when a table has no truth."""
    start = re.sub(r"[^\W_]*$", "", frame.columns[-1])
    own = frame.select_dtypes("number").filter(regex=f"^{re.escape(start)}")
    is_last = bool(start) and own.shape[1] > 1 and own.columns[-1] == frame.columns[-1]
    return is_last and len(frame) >= ENOUGH_ROWS and not improper(own.to_numpy(np.float64))


def labels_of(
    model: ClassColumns, frame: pd.DataFrame, others: pd.DataFrame, truth: TrueLabels
) -> list[str]:
    """Return those of `others` that hold a model's own predicted labels, by name or by value."""

    def bare(name: str) -> list[str]:
        return [part for part in tokens(name) if part not in PREDICTED | _LABEL]

    P, found = frame[list(model.columns.values())].to_numpy(np.float64), []
    for name in map(str, others.columns):
        if name not in truth.class_of and not truth.objection(others[name]):
            at = truth.places(others[name], list(model.columns))
            is_beaten = (at >= 0) & (P[np.arange(len(P)), at] < P.max(axis=1))
            if bare(name) == bare(model.name) or (len(P) >= ENOUGH_ROWS and not is_beaten.any()):
                found.append(name)
    return found


def check_members(frame: pd.DataFrame, names: list[str], truth: TrueLabels) -> list[str]:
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


def guess_members(frame: pd.DataFrame, truth: TrueLabels) -> tuple[list[str], dict[str, str]]:
    """Return the columns that are members, and why each other one is not."""
    left_out = {name: why for name in frame.columns if (why := truth.objection(frame[name]))}
    second = f"named like another true label, not like a model {TO_KEEP}"
    left_out |= dict.fromkeys(other_truths(list(frame.columns), truth.class_of), second)

    def remaining() -> list[str]:
        return [name for name in frame.columns if name not in left_out]

    def by_name(telling: set[str], reason: str) -> None:
        named = [name for name in remaining() if words(name) & telling]
        if len(remaining()) - len(named) >= 2:  # or else the word is how members are named
            left_out.update(dict.fromkeys(named, f"{reason} {TO_KEEP}"))

    by_name(BOOKKEEPING, "named like a note on each row, not like a model")
    whole = frame[remaining()].dropna()
    if len(whole) >= ENOUGH_ROWS:
        left_out |= derived_columns(whole, truth)
    by_name(COMBINED, "named like a combination of members")
    return remaining(), left_out
