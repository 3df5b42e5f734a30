"""The members of a blend: which columns each one has, and the numbers that those give."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastens._core.wording import shown
from fastens.measures._reading.blendable.target import check_whole
from fastens.measures._reading.class_columns import ClassColumns, improper
from fastens.measures._reading.notes import listed
from fastens.measures._reading.probabilities import ROUNDING, has_fractions, is_in_range
from fastens.measures._reading.truth import TrueLabels

_NOT_A_MODEL = "if it is no model's, leave it out with --drop (drop= in Python)"


class MemberColumns(NamedTuple):
    """Where a model's predictions are. `classes` says whose probability each column holds."""

    kind: Literal["number", "labels", "probability", "columns"]
    columns: list[str]
    classes: list[str]
    file: int = 0  # its place among the files


def from_class_columns(model: ClassColumns, frame: pd.DataFrame, source: str) -> MemberColumns:
    """Make a member of a model with a column for each class."""
    member = MemberColumns("columns", list(model.columns.values()), list(model.columns))
    if model.fault:
        _check_columns(member, frame, source)  # a gap or a wrong sum is told with its row
        raise ValueError(f"{source}: {listed(member.columns)} sum to 1, but {model.fault}")
    return member


def from_column(column: pd.Series[Any], truth: TrueLabels | None) -> MemberColumns:
    """Make a member of one column. There is no `truth` for a target that is a number."""
    name = str(column.name)
    if truth is None:
        return MemberColumns("number", [name], [])
    if name in truth.class_of or has_fractions(column) or is_certain(column, truth):
        return MemberColumns("probability", [name], [truth.class_of.get(name, truth.positive)])
    return MemberColumns("labels", [name], [])


def is_certain(column: pd.Series[Any], truth: TrueLabels) -> bool:
    """Whether a column has a tree's probabilities, all 0 or 1, where those are not the classes."""
    if len(truth.classes) != 2 or column.dtype.kind not in "iuf":
        return False
    values = column.dropna()
    return bool(values.isin([0, 1]).all() and not truth.as_text(values).isin(truth.classes).all())


def values_of(
    member: MemberColumns,
    frame: pd.DataFrame,
    source: str,
    classes: list[str],
    truth: TrueLabels | None,
) -> NDArray[np.float64]:
    """Return a member's numbers, the last of two classes' probability, or those of all classes."""
    _check_columns(member, frame, source)
    column = frame[member.columns[0]]
    if truth is None:
        return column.to_numpy(np.float64)
    if member.kind == "labels" and sorted(classes) == ["0", "1"] and has_fractions(column):
        member = MemberColumns(
            "probability", member.columns, ["1"]
        )  # new rows may average over folds
    if member.kind == "probability":
        p = _probability(column, source, classes)
        return p if member.classes == classes[-1:] else 1 - p
    P = np.zeros((len(frame), len(classes)))
    if member.kind == "labels":
        at = truth.places(column, classes)
        if (at < 0).any():
            raise ValueError(
                f"{source}: {column.name!r} holds {_first(column[at < 0])}, which is not among the "
                f"classes {listed(classes)}: {_NOT_A_MODEL}"
            )
        P[np.arange(len(P)), at] = 1
    else:
        P[:, list(map(classes.index, member.classes))] = (
            frame[member.columns].to_numpy(float).clip(0, 1)
        )
        P /= P.sum(axis=1, keepdims=True)  # rounding leaves a sum a little off
    return P[:, 1].copy() if len(classes) == 2 else P


def _check_columns(member: MemberColumns, frame: pd.DataFrame, source: str) -> None:
    for name in member.columns:
        check_whole(column := frame[name], source)
        if member.kind != "labels" and column.dtype.kind not in "biuf":
            words = column[pd.to_numeric(column, errors="coerce").isna()]
            what = _first(words) if len(words) else "text"
            raise ValueError(f"{source}: {name!r} must hold numbers, but has {what}")
    if member.kind == "columns":
        in_order = frame[member.columns].sort_index().to_numpy(np.float64)
        if fault := improper(in_order):
            raise ValueError(f"{source}: {listed(member.columns)} are no probabilities: {fault}")


def _probability(column: pd.Series[Any], source: str, classes: list[str]) -> NDArray[np.float64]:
    if len(classes) > 2:
        raise ValueError(
            f"{source}: {column.name!r} holds fractions, but with {len(classes):,} classes "
            f"({listed(classes)}) a model needs a column for each, named like rf_{classes[0]}, "
            "that sum to 1. For a target that is a number, give --metric rmse (regression=True in "
            f"Python); or, {_NOT_A_MODEL}"
        )
    numbers = column.to_numpy(np.float64)
    if numbers.min() < -ROUNDING or numbers.max() > 1 + ROUNDING:
        outside = column[~is_in_range(column)]
        raise ValueError(
            f"{source}: {column.name!r} holds {_first(outside)}, which is no probability. Turn "
            f"logits, scores or percentages into probabilities first; or, {_NOT_A_MODEL}"
        )
    return numbers.clip(0, 1)


def _first(cells: pd.Series[Any]) -> str:
    value = cells[row := cells.index.min()]
    return f"{f'{value:g}' if isinstance(value, float) else shown(value)} in row {row + 1:,}"
