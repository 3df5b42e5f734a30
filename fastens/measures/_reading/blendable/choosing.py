"""Which columns of a file are members of a blend.

A column that seems meant as a member is taken even if it is faulty, so that it ends in an error.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastens.measures._reading.blendable.members import is_certain
from fastens.measures._reading.class_columns import ClassColumns, find_class_columns
from fastens.measures._reading.columns import (
    COMBINED,
    TO_KEEP,
    is_like_a_model,
    is_like_a_note,
    labels_of,
    other_truths,
)
from fastens.measures._reading.derived import derived_columns
from fastens.measures._reading.names import words
from fastens.measures._reading.notes import ENOUGH_ROWS
from fastens.measures._reading.probabilities import has_fractions
from fastens.measures._reading.truth import TrueLabels

_WITHIN = 0.9  # the share of a member's whole numbers that lie in the target's range


class Candidates(NamedTuple):
    """What a file offers. There is no `truth` for a target that is a number."""

    frame: pd.DataFrame
    y: pd.Series[Any]
    truth: TrueLabels | None
    models: dict[str, ClassColumns]  # those with a column for each class
    names: list[str]  # of those models and of all other columns, in the file's order


def candidates(frame: pd.DataFrame, y: pd.Series[Any], truth: TrueLabels | None) -> Candidates:
    """Take together the columns that are one model's."""
    models = [] if truth is None else find_class_columns(frame, truth.classes, truth.labels)
    owner = {name: model.name for model in models for name in model.columns.values()}
    names = list(dict.fromkeys(owner.get(name, name) for name in frame.columns))
    return Candidates(frame, y, truth, {model.name: model for model in models}, names)


def named(found: Candidates, name: str) -> str | None:
    """Return the member that has a name, or a column of that name."""
    owners = (model.name for model in found.models.values() if name in model.columns.values())
    return name if name in found.names else next(owners, None)


def choose(found: Candidates, fewest: int) -> tuple[list[str], dict[str, str]]:
    """Return the members, and why each other column is not one."""
    truth, left_out = found.truth, dict[str, str]()
    lone = found.frame[[name for name in found.names if name not in found.models]]
    for name, column in lone.items():
        if why := _objection(column, found.y, truth):
            left_out[str(name)] = why

    def remaining() -> list[str]:
        return [name for name in found.names if name not in left_out]

    def by_name(names: list[str], reason: str) -> None:
        names = [name for name in names if name not in left_out]
        if len(remaining()) - len(names) >= fewest:  # or else that is how members are named
            left_out.update(dict.fromkeys(names, f"{reason} {TO_KEEP}"))

    soft = truth.class_of if truth else ()
    by_name(other_truths(found.names, soft), "named like another true label, not like a model")
    if truth is not None:
        lone = lone[[name for name in lone.columns if name not in left_out]]
        for model in found.models.values():
            twins = labels_of(model, found.frame, lone, truth)
            left_out |= dict.fromkeys(twins, f"the labels that {model.name} predicts")
        whole = lone[[name for name in lone.columns if name not in left_out]].dropna()
        if len(whole) >= ENOUGH_ROWS:  # a model close to a mean of others may yet be the best
            left_out |= derived_columns(whole, truth, with_averages=False)
    combined = [name for name in found.names if words(name) & COMBINED]
    by_name(combined, "named like a combination of members")
    return remaining(), left_out


def are_features(found: Candidates) -> bool:
    """Whether the columns beside the truth are the data that models learn from."""
    columns = [column for _, column in found.frame.items() if not is_like_a_note(column)]
    if found.models or not columns:
        return False
    if found.truth is None:
        fits = [_beats_the_mean(column, found.y) for column in columns]
    else:
        fits = [column.name in found.truth.class_of for column in columns]
    told = [is_like_a_model(str(column.name), by_number=False) for column in columns]
    return not any(told) and not all(fits)


def _beats_the_mean(column: pd.Series[Any], y: pd.Series[Any]) -> bool:
    with np.errstate(over="ignore"):
        return column.dtype.kind in "iuf" and bool(((column - y) ** 2).mean() < y.var())


def _objection(column: pd.Series[Any], y: pd.Series[Any], truth: TrueLabels | None) -> str | None:
    if not column.count():
        return None if is_like_a_model(str(column.name), by_number=False) else "empty"
    if is_like_a_note(column):
        return f"named like a note on each row, not like a model {TO_KEEP}"
    if has_fractions(column):
        return None
    if truth is not None:
        return None if is_certain(column, truth) else truth.objection(column.dropna())
    if column.dtype.kind not in "iuf":
        return "not numbers"
    if is_like_a_model(str(column.name)) or column.between(y.min(), y.max()).mean() >= _WITHIN:
        return None
    return f"whole numbers outside the target's range {TO_KEEP}"
