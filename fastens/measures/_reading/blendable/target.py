"""The truth that a blend is judged by: where it is, and whether it is classes or a number."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastens._core.wording import listed, shown
from fastens.measures._reading.blendable.joining import file_labels
from fastens.measures._reading.blendable.sheets import Sheet, holder_of
from fastens.measures._reading.class_columns import ClassColumns, find_class_columns
from fastens.measures._reading.columns import (
    find_column,
    guess_label,
    is_like_a_label,
    is_like_a_model,
    is_like_a_note,
    named_label,
)
from fastens.measures._reading.names import words
from fastens.measures._reading.probabilities import has_fractions, is_in_range
from fastens.measures._reading.truth import NAME_THE_LABEL, TrueLabels

_MOST_CLASSES = 20  # of whole numbers, unless models have a column for each
_TRUTH_FILES = {"train", "answers", "solution", "targets"}


class Target(NamedTuple):
    """The truth's column in each file that has it, the surest file first, and notes."""

    columns: dict[int, str]
    notes: list[str]

    @property
    def file(self) -> int:
        """The place of the file that the truth is taken from."""
        return next(iter(self.columns))

    def values(self, sheets: list[Sheet]) -> pd.Series[Any]:
        """Return the truth of each row."""
        return sheets[self.file].frame[self.columns[self.file]].reset_index(drop=True)


def find_target(sheets: list[Sheet], label: str | int | None) -> Target:
    """Find the truth in one file or in several, where it must be the same."""
    notes: list[str] = []
    if label is not None:
        names: list[str | None] = [find_column(holder_of(sheets, label).table, label)] * len(sheets)
    elif not any(names := [named_label(list(sheet.frame.columns)) for sheet in sheets]):
        name, notes = _guess(sheets)
        names = [name] * len(sheets)
    held = {
        i: s.frame[n]
        for i, (s, n) in enumerate(zip(sheets, names, strict=True))
        if n and n in s.frame
    }
    if not held:
        raise ValueError(f"{names[0]!r} is the true label, so it cannot be an ID, group or weight")

    ranks = {i: _rank(sheets[i], values) for i, values in held.items()}
    best = max(ranks, key=ranks.__getitem__)
    columns = {best: str(held[best].name)}
    check_whole(held[best], sheets[best].source)
    for i, values in held.items():
        if not (differs := _differs(values, held[best])).any():
            columns[i] = str(values.name)
        # A file of one column may have predictions under the truth's name, as competitions ask.
        elif ranks[i] == ranks[best] or ranks[i].has_others:
            row, ids = differs.argmax(), sheets[i].ids
            place = f"row {row + 1:,}" if ids is None else f"the ID {shown(ids.iloc[row])}"
            raise ValueError(
                f"the truth {values.name!r} of {place} is {shown(held[best].iloc[row])} in "
                f"{sheets[best].source}, but {shown(values.iloc[row])} in {sheets[i].source}. If "
                "those are predictions, add a file of true values, such as truth.csv"
            )
    if len(sheets) > 1:
        notes.append(f"The truth is from {sheets[best].source}.")
    return Target(columns, notes)


def check_whole(column: pd.Series[Any], source: str) -> None:
    """Refuse a column that has a gap, or an infinite number."""
    cells = column.to_numpy()
    is_infinite = np.isinf(cells) if cells.dtype.kind == "f" else np.False_
    for what, is_bad in ("blank or NaN", pd.isna(cells)), ("infinite", is_infinite):
        if is_bad.any():
            rows = column.index[np.flatnonzero(is_bad)]
            more = f" and {len(rows) - 1:,} more" * (len(rows) > 1)
            raise ValueError(f"{source}: {column.name!r} is {what} in row {rows.min() + 1:,}{more}")


def is_number(y: pd.Series[Any], frames: list[pd.DataFrame]) -> bool:
    """Whether the truth is a quantity. Whole numbers can be either, so the predictions decide."""
    if has_fractions(y):
        return True
    if y.dtype.kind not in "iuf" or (n_values := y.nunique()) <= 2 or _class_models(y, frames):
        return False
    soft = [
        column.dropna()
        for frame in frames
        for _, column in frame.items()
        if has_fractions(column) and not is_like_a_note(column)
    ]
    return not all(is_in_range(c).all() for c in soft) if soft else n_values > _MOST_CLASSES


def check_kind(
    y: pd.Series[Any], frames: list[pd.DataFrame], positive: object, *, regression: bool
) -> None:
    """Refuse to take classes for a number, or a number for classes."""
    option = "see --metric and --label (regression= and label= in Python)"
    if not regression and has_fractions(y):
        raise ValueError(
            f"{y.name!r} holds fractions, not classes, so it needs rmse or mae: {option}"
        )
    if regression and (y.dtype.kind not in "biuf" or _class_models(y, frames)):
        raise ValueError(f"{y.name!r} holds classes, but rmse and mae are for numbers: {option}")
    if regression and positive is not None:
        raise ValueError(f"a target that is a number has no positive class: {option}")


def _class_models(y: pd.Series[Any], frames: list[pd.DataFrame]) -> list[ClassColumns]:
    """Return the models that have a column for each value of a truth of whole numbers."""
    n_values, found = y.nunique(), []
    if not has_fractions(y) and 2 <= n_values <= max(_MOST_CLASSES, len(y) / 2):
        for frame in (frame for frame in frames if frame.shape[1] >= n_values):
            truth = TrueLabels(y, frame.iloc[:, :0], None)
            found += find_class_columns(frame, truth.classes, truth.labels)
    return found


def _guess(sheets: list[Sheet]) -> tuple[str, list[str]]:
    """Find a truth whose name does not tell: in every file, or in one that seems meant for it."""
    frames = [
        sheet.frame[[name for name, column in sheet.frame.items() if not is_like_a_note(column)]]
        for sheet in sheets
    ]
    if len(sheets) == 1:
        return _guess_in(frames[0], sheets[0])
    common = [name for name in frames[0].columns if all(name in frame for frame in frames)]
    same = [n for n in common if not any(_differs(f[n], frames[0][n]).any() for f in frames)]
    if len(shared := same or common) == 1:
        return shared[0], []
    for found in (
        [i for i, sheet in enumerate(sheets) if _is_named_for_truth(sheet)],
        [i for i, frame in enumerate(frames) if frame.shape[1] == 1 and not _is_model(sheets[i])],
    ):
        if len(found) == 1:
            return _guess_in(frames[found[0]], sheets[found[0]])
    raise ValueError(f"no file has a column that is named as the truth: {NAME_THE_LABEL}")


def _guess_in(frame: pd.DataFrame, sheet: Sheet) -> tuple[str, list[str]]:
    """Unlike `guess_label`, never settle for what may be a model."""
    if frame.shape[1] == 1:
        return frame.columns[0], []
    numbers = frame.select_dtypes(["number", "bool"]).columns
    plain = [name for name in numbers if not is_like_a_model(name)]
    if len(plain) == 1 and len(numbers) == frame.shape[1]:
        return plain[0], [f"Only {plain[0]!r} does not look like a member (see --label)."]
    measured = [
        n for n in plain if has_fractions(frame[n]) and not is_in_range(frame[n].dropna()).all()
    ]
    if frame.shape[1] and not measured:
        name, notes = guess_label(frame)
        if not has_fractions(frame[name]) and not is_like_a_model(name):
            return name, notes
    names = listed(sheet.table.names, 12)
    raise ValueError(f"{sheet.source} has the columns {names}: {NAME_THE_LABEL}")


def _is_model(sheet: Sheet) -> bool:
    """Whether a file's name, or its columns' names or fractions, say that it is a model's."""
    columns = [column for _, column in sheet.frame.items() if not is_like_a_note(column)]
    names = [*file_labels([sheet.source]), *(str(column.name) for column in columns)]
    return any(map(is_like_a_model, names)) or any(map(has_fractions, columns))


class _Rank(NamedTuple):
    """How sure it is that a column named as the truth is the truth, and no prediction of it."""

    has_others: bool
    is_named: bool
    is_no_model: bool


def _rank(sheet: Sheet, values: pd.Series[Any]) -> _Rank:
    others = (column for name, column in sheet.frame.items() if name != values.name)
    has_others = not all(map(is_like_a_note, others))
    return _Rank(has_others, _is_named_for_truth(sheet), not has_others and not _is_model(sheet))


def _is_named_for_truth(sheet: Sheet) -> bool:
    [name] = file_labels([sheet.source])
    return is_like_a_label(name) or (bool(words(name)) and words(name) <= _TRUTH_FILES)


def _differs(a: pd.Series[Any], b: pd.Series[Any]) -> Any:
    if a.dtype.kind in "biuf" and b.dtype.kind in "biuf":
        slack = 1e-6 * (has_fractions(a) or has_fractions(b))  # one may have been a float32
        return ~np.isclose(a.to_numpy(float), b.to_numpy(float), rtol=slack, atol=0)
    return a.astype(str).to_numpy() != b.astype(str).to_numpy()
