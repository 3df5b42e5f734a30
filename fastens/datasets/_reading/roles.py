"""Decide which column is the label, and which are no use as features."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from fastens.datasets._reading.source import Batch, Column, Source, listed, shown
from fastens.datasets._reading.spelling import ID_NAME
from fastens.datasets._reading.table import find_position

_LABEL_NAMES = ("class", "label", "target", "true_label", "y_true")
_LABEL_WORD = re.compile(r"class|label|target|outcome|^y$", re.I)
_NOTE_NAME = re.compile(r"year|month|day|fold|split|sex|gender|age|comments?|notes?", re.I)
_ADVICE = "choose the label with --label (label= in Python)"


def values_of(batch: Batch, j: int) -> list[Any]:
    """Return the values of a column that are not missing."""
    values = batch.column(j)
    present = np.not_equal(values, np.array(None)) if j in batch.texts else ~np.isnan(values)
    return list(values[present].tolist())


def has_fractions(column: Column, values: list[Any]) -> bool:
    """Whether a column holds numbers, and not all of these are whole."""
    return column.kind == "number" and any(value % 1 for value in values)


def choose_label(source: Source, label: str | int | None) -> int:
    """Take the given column, else the declared one, else one named as a label, else the last."""
    names = [column.name for column in source.columns]
    if len(names) < 2:
        raise ValueError("it has one column: it needs features and a label, split by a delimiter")
    if label is not None:
        return find_position(names, label)
    if source.label is not None:
        return names.index(source.label)
    named = [j for j, name in enumerate(names) if name.lower() in _LABEL_NAMES]
    if named and named[-1] < len(names) - 1:
        source.notes.append(f"The label is {shown(names[named[-1]])} because of its name.")
    return named[-1] if named else len(names) - 1


def check_label(source: Source, head: Batch, label: int) -> None:
    """Refuse a label that cannot be a class, and suggest columns that can."""
    column, values = source.columns[label], values_of(head, label)
    n_distinct = len(set(values))
    is_varied = n_distinct > len(values) / 2
    if column.kind == "date":
        what = "a date"
    elif has_fractions(column, values):
        what = "a measurement" if n_distinct > (5 if is_varied else 20) else ""
    elif column.name.lower() in {"class", "label"} and n_distinct < len(values):
        what = ""  # the first rows of a wide file may hold few of each of many classes
    elif n_distinct > 20 and (is_varied or (n_distinct > 100 and n_distinct > len(values) / 5)):
        is_id = column.is_text or ID_NAME.fullmatch(column.name)
        what = "an ID" if is_id else "an ID or a measurement"
    else:
        what = ""
    if what:
        others = _possible_labels(source, head, label)
        hint = f"; columns with few values are {listed(others)}" if others else ""
        raise ValueError(
            f"the label {shown(column.name)} looks like {what}, not a class ({n_distinct:,} "
            f"values in {len(values):,} rows): {_ADVICE}{hint}"
        )
    if n_distinct > 20 and column.kind == "number":
        source.notes.append("The label has many numbers for classes: it may be a measurement.")


def doubt_label(source: Source, head: Batch, label: int) -> None:
    """Name other columns if the label was taken only for being last, and is an unlikely one."""
    name, values = source.columns[label].name, values_of(head, label)
    if source.label is not None or _LABEL_WORD.search(name):
        return
    has_gaps, is_varied = len(values) < len(head.lines), len(set(values)) > 20
    if not (has_gaps or is_varied or _NOTE_NAME.fullmatch(name)):
        return
    if others := _possible_labels(source, head, label):
        source.notes.append(
            f"The label is {shown(name)} only because it is last; columns with few values are "
            f"{listed(others)}: {_ADVICE}."
        )


def _possible_labels(source: Source, head: Batch, label: int) -> list[str]:
    found = []
    for j, column in enumerate(source.columns):
        values = [] if j == label or column.kind == "date" else values_of(head, j)
        if 2 <= len(set(values)) <= min(10, len(values) - 1):
            found.append(column.name)
    return found


def choose_features(source: Source, head: Batch, label: int) -> list[int]:
    """Return the positions of the features, and note why each other column is left out."""
    features, reasons = [], defaultdict(list)
    for j, column in enumerate(source.columns):
        if j == label:
            continue
        may_count = j == 0 and not source.is_named and len(source.columns) > 2
        if reason := _reason_to_drop(column, head, j, may_count):
            reasons[reason].append(column.name)
        else:
            features.append(j)
    notes = [f"Left out {reason}: {listed(names)}." for reason, names in reasons.items()]
    if not features:
        raise ValueError(f"it has no features. {' '.join(notes)}")
    source.notes.extend(notes)
    return features


def _reason_to_drop(column: Column, head: Batch, j: int, may_count: bool) -> str | None:
    if not column.is_input:
        return "as not among the declared inputs"
    if column.kind == "date":
        return "as dates or times"
    has_id_name = ID_NAME.fullmatch(column.name)
    if not (column.is_text or has_id_name or may_count):
        return None
    values = values_of(head, j)
    n_distinct = len(set(values))
    is_varied = n_distinct > max(2, len(values) / 2)
    if column.is_text:
        is_unique = n_distinct == len(values) >= 10
        is_id = n_distinct > 1000 or is_unique or (is_varied and (n_distinct > 20 or has_id_name))
        return "as IDs or free text" if is_id else None
    if has_id_name:
        return "as IDs" if is_varied and not any(value % 1 for value in values) else None
    is_count = len(values) >= 20 and values[0] in {0, 1} and (np.diff(values) == 1).all()
    return "as row numbers" if is_count else None
