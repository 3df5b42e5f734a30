"""Choose a table's label and features, and turn its batches into X and y, or into one frame."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from fastens._core.wording import counted, listed, natural_key, shown
from fastens.datasets._reading import limits
from fastens.datasets._reading.cells import Source
from fastens.datasets._reading.source import Column, find_position, see
from fastens.datasets._reading.spelling import ID_NAME, alike
from fastens.datasets._sample import Chunk

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_LABEL_NAMES = ("class", "label", "target", "true_label", "y_true")
_LABEL_WORD = re.compile(r"class|label|target|outcome|^y$", re.I)
_NOTE_NAME = re.compile(r"year|month|day|fold|split|sex|gender|age|comments?|notes?", re.I)


class Encoder:
    """Iterates once over a source as pairs (X, y), and keeps count of what it met."""

    def __init__(self, source: Source, label: str | int | None, is_held: bool) -> None:
        self._source, self._label = source, _choose_label(source, label)
        column = source.columns[self._label]
        column.is_label, column.is_plain = True, False  # to see how its classes are written
        head, lines = next(batches := source.batches(is_held))
        self._batches = chain([(head, lines)], batches)
        _check_label(source, head, self._label, label is None)
        self._has_fractions = _has_fractions(column, head[self._label])
        self._features = _choose_features(source, head)
        self._codes: dict[str, dict[str, int]] = {}
        self._n_missing = np.zeros(len(self._features), np.int64)
        self._n_unlabeled, self._first_unlabeled = 0, 0
        self.label, self.classes = column.name, Counter[Any]()
        self.feature_names = tuple(source.columns[j].name for j in self._features)

    @property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """The categories met so far in each feature of text, in the order of their codes."""
        return {name: tuple(codes) for name, codes in self._codes.items()}

    @property
    def notes(self) -> tuple[str, ...]:
        """What was skipped, assumed, encoded or left out so far."""
        notes, unit = list(self._source.reading.notes), self._source.reading.unit
        if self._n_unlabeled:
            rows = counted(self._n_unlabeled, "row")
            notes.append(f"Left out {rows} with no label, from {unit} {self._first_unlabeled}.")
        if self._codes:
            notes.append(f"Read as categories: {listed(list(self._codes))}.")
        if total := int(self._n_missing.sum()):
            names = [self.feature_names[k] for k in np.flatnonzero(self._n_missing)]
            notes.append(f"{counted(total, 'missing value')} in {listed(names)}.")
        for name, values in [(self.label, self.classes), *self._codes.items()]:
            if same := alike(map(str, values), str.casefold):
                notes.append(f"Values of {shown(name)} differ only in case: {listed(same)}.")
        return tuple(notes)

    def __iter__(self) -> Iterator[Chunk]:
        columns, used = self._source.columns, [*self._features, self._label]
        for cells, lines in self._batches:
            if (missing := pd.isna(cells[self._label])).any():
                self._first_unlabeled = self._first_unlabeled or lines[missing.argmax()]
                self._n_unlabeled += int(missing.sum())
                cells, lines = [own[~missing] for own in cells], np.array(lines)[~missing].tolist()
            if not lines:
                continue
            table = np.array([self._numbers(columns[j], cells[j]) for j in used]).T
            if not np.isfinite(table).all():
                for i, k in np.argwhere(np.isinf(table))[:1]:
                    fault = f"column {shown(columns[used[k]].name)} holds infinity"
                    where = f"{self._source.reading.unit} {lines[i]}"
                    raise ValueError(f"{where}: {fault}; {see('na_values')}")
                self._n_missing += np.isnan(table[:, :-1]).sum(axis=0)
            yield table[:, :-1], self._labels(cells[self._label])
        if not self.classes:
            raise ValueError(f"the label {shown(self.label)} is missing in every row")

    def _numbers(self, column: Column, cells: Any) -> Any:
        """Code declared categories in their order, the first batch's sorted, and later as met."""
        if column.kind not in {"text", "date"} or column.is_label:
            return getattr(cells, "codes", cells)
        met = cells.unique().dropna().tolist()
        if column.name not in self._codes:
            order = natural_key if column.is_categorical else None
            met = list(column.levels) or sorted(met, key=order)
        codes = self._codes.setdefault(column.name, {})
        for text in met:
            codes.setdefault(str(text), len(codes))
        what = f"categories in {shown(column.name)}"
        limits.check(len(codes), limits.MAX_CATEGORIES, what, f"it looks like an ID; {see('drop')}")
        return np.array([*map(codes.get, cells.categories.tolist()), None], float).take(cells.codes)

    def _labels(self, cells: Any) -> Any:
        column, (positions, values) = self._source.columns[self._label], pd.factorize(cells)
        if column.kind in {"text", "date"}:  # {0, 1} in ARFF are numbers, as in the table's CSV
            levels = () if column.is_categorical else column.levels
            is_whole = levels and all(map(_INTEGER.fullmatch, levels))
            classes = np.array(list(values), np.int64 if is_whole else str)
        else:  # estimators take fractions for a measurement
            classes = values.astype(str) if self._has_fractions else _narrowest(values, column)
        for name, count in zip(classes.tolist(), np.bincount(positions).tolist(), strict=True):
            self.classes[name] += count
        limits.check(len(self.classes), limits.MAX_CLASSES, f"classes in {shown(self.label)}")
        return classes.take(positions)


def join(source: Source) -> pd.DataFrame:
    """Read a table whole, with named columns. Nothing is encoded, and only `drop` left out."""
    batches, table = [cells for cells, _ in source.batches(True)], {}
    for j, column in enumerate(source.columns):
        if not column.is_dropped:
            cells = np.concatenate([batch[j] for batch in batches])
            if is_text := column.kind in {"text", "date"}:
                cells[pd.isna(cells)] = None
            table[column.name] = cells if is_text else _narrowest(cells, column)
    return pd.DataFrame(table)


def _narrowest(values: Any, column: Column) -> Any:
    """Return numbers as booleans or integers if that is what they all are."""
    if not np.all((values == np.round(values)) & (abs(values) <= 2**53)):
        return values
    return values.astype(bool if column.kind == "flag" else np.int64)


def _has_fractions(column: Column, cells: Any) -> bool:
    return column.kind == "number" and bool((np.floor(cells) < cells).any())


def _counts(cells: Any) -> tuple[int, int]:
    """Count the values that are not missing, and the distinct ones."""
    positions, distinct = pd.factorize(cells)
    return int((positions >= 0).sum()), len(distinct)


def _choose_label(source: Source, label: str | int | None) -> int:
    """Take the given column, else the declared one, else one named as a label, else the last."""
    names = source.names
    if len(names) < 2:
        advice = f"if whole lines are in quotes, remove those; or {see('delimiter')}"
        raise ValueError(f"it has one column, {shown(names[0])}, but needs two: {advice}")
    kept = [j for j, column in enumerate(source.columns) if not column.is_dropped]
    if label is not None:
        if (j := find_position(names, label)) not in kept:
            raise ValueError(f"the label {shown(names[j])} is among the columns to drop")
        return j
    if len(declared := [j for j in kept if source.columns[j].role == "label"]) > 1:
        labels = listed([names[j] for j in declared])
        raise ValueError(f"it is multi-label data, of {labels}: to choose one, {see('label')}")
    named = [j for j in kept if names[j].lower().replace(" ", "_") in _LABEL_NAMES]
    if named and not declared and named[-1] < kept[-1]:
        source.reading.tell(f"The label is {shown(names[named[-1]])} because of its name", "label")
    return (declared or named or kept)[-1]


def _check_label(source: Source, head: list[Any], label: int, is_guessed: bool) -> None:
    """Refuse a label that cannot be a class, doubt an unlikely one, and suggest others."""
    column, name = source.columns[label], shown(source.columns[label].name)
    size, n_distinct = _counts(head[label])
    is_varied, what = n_distinct > size / 2, "a date" * (column.kind == "date")
    if _has_fractions(column, head[label]):
        what = "a measurement" * (n_distinct > (5 if is_varied else 20))
    elif n_distinct > 20 and (is_varied or n_distinct > max(100, size / 5)):
        # The first rows of a wide file may hold few of each of many classes.
        is_named = column.name.lower() in {"class", "label"} and n_distinct < size
        what = what or "an ID or a measurement" * (not is_named and not column.is_categorical)
    is_last = is_guessed and column.role != "label" and not _LABEL_WORD.search(column.name)
    is_odd = size < len(head[label]) or n_distinct > 20 or _NOTE_NAME.fullmatch(column.name)
    others = _possible_labels(source, head) if what or (is_last and is_odd) else []
    hint = f"; columns with few values are {listed(others)}" * bool(others)
    if what:
        fault = f"looks like {what}, not a class ({n_distinct:,} values in {size:,} rows){hint}"
        raise ValueError(f"the label {name} {fault}; {see('label', 'categorical')}")
    if n_distinct > 20 and column.kind == "number":
        source.reading.tell("The label has many numbers, and may be a measurement", "label")
    if others:
        source.reading.tell(f"The label is {name} only because it is last{hint}", "label")


def _possible_labels(source: Source, head: list[Any]) -> list[str]:
    pairs = zip(source.columns, head, strict=True)
    counts = {c.name: _counts(cells) for c, cells in pairs if not (c.is_label or c.is_dropped)}
    return [name for name, (size, n_distinct) in counts.items() if 1 < n_distinct < min(11, size)]


def _choose_features(source: Source, head: list[Any]) -> list[int]:
    """Return the positions of the features, and note why each other column is left out."""
    features, reasons = [], defaultdict(list)
    is_multi_label = sum(column.role == "label" for column in source.columns) > 1
    for j, column in enumerate(source.columns):
        if column.is_label or column.is_dropped:
            continue
        if column.role == "unused" or (column.role == "label" and is_multi_label):
            reason = "not among the declared inputs"
        else:
            may_count = column.name == "1" and j == 0 and len(source.columns) > 2
            reason = _reason_to_drop(column, head[j], may_count)
        column.is_dropped = bool(reason) and not column.is_categorical
        reasons[reason].append(column.name) if column.is_dropped else features.append(j)
    for reason, names in reasons.items():
        source.reading.tell(f"Left out as {reason}: {listed(names)}", "categorical")
    if not features:
        left_out = " ".join(source.reading.notes[-1:] if reasons else ())
        raise ValueError(f"it has no features: {see('categorical', 'drop')}. {left_out}")
    return features


def _reason_to_drop(column: Column, cells: Any, may_count: bool) -> str:
    has_id_name = ID_NAME.fullmatch(column.name) is not None
    if column.kind == "date" or not (column.kind == "text" or has_id_name or may_count):
        return "dates or times" if column.kind == "date" else ""
    size, n_distinct = _counts(cells := cells[~pd.isna(cells)])
    is_varied = n_distinct > max(2, size / 2)
    if column.kind == "text":
        is_id = n_distinct == size >= 10 or (is_varied and (n_distinct > 20 or has_id_name))
        return "IDs or free text" if is_id else ""
    if has_id_name:
        return "IDs" if is_varied and not _has_fractions(column, cells) else ""
    is_count = size >= 20 and cells[0] in {0, 1} and (np.diff(cells) == 1).all()
    return "row numbers" if is_count else ""
