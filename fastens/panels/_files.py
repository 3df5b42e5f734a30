"""A file of verdicts as the arguments of `agreement`, with notes on how it was read."""

from __future__ import annotations

import io
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastens._core.wording import counted, listed, shown
from fastens.datasets._reading.formats import Table, read_table
from fastens.datasets._reading.source import Reading, find_position
from fastens.datasets._reading.spelling import FLAGS, to_number
from fastens.panels._classes import loosely
from fastens.panels._roles import Roles, find_roles

_MARKERS = ("?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N")


def read_verdicts(
    path: str, given: Roles, is_long: bool | None, abstain: list[str], reading: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Return the table and the roles of its columns. `reading` is as for `datasets.load`."""
    read = _reader(path, reading)
    table = _read_text(read, [*reading.get("na_values", _MARKERS)], abstain)
    text, on_units = table.frame, []
    if _starts_with_units(text):
        on_units = [
            f"Skipped the first row, which holds units: {listed(text.iloc[0].dropna(), 3)}."
        ]
        text = text.iloc[1:].reset_index(drop=True)

    def find(column: str) -> str:
        if (name := table.names[find_position(table.names, column)]) not in text:
            raise ValueError(f"{shown(name)} is among the columns to drop")
        return name

    item, judge, verdict, gold = (None if name is None else find(name) for name in given[:4])
    members = None if given.members is None else list(map(find, given.members))
    markers, silent = set(reading.get("na_values", _MARKERS)), set(map(loosely, abstain))

    def is_gap(word: str) -> bool:
        return word in markers or loosely(word) in silent

    # Only a column of few words can be mistaken for a judge by its abstentions.
    few = {name: words for name in text if len(words := text[name].dropna().unique()) <= 2000}
    gaps = {name: found for name, words in few.items() if (found := [*filter(is_gap, words)])}
    spoken = text.mask(text.isin(gaps)) if gaps else text
    roles, notes = find_roles(spoken, Roles(item, judge, verdict, gold, members), is_long)

    labelled = [n for n in (*(roles.members or ()), roles.verdict, roles.gold) if n is not None]
    as_text = [part for one in reading.get("categorical", ()) for part in _parts(one, table)]
    columns = _typed(spoken[labelled], are_words=not set(labelled).isdisjoint(map(find, as_text)))
    columns |= {name: text[name] for name in (roles.item, roles.judge) if name is not None}
    frame = pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(text) + 1))
    if roles.item is None:
        names = _row_names(read, table)
        frame.index = frame.index if names is None else names[-len(frame) :]
        naming = (
            "numbered from 1, blank rows aside"
            if names is None
            else "named by the column with no name"
        )
        notes.append(f"The items are {naming}; see --item.")
    counts: Counter[str] = Counter()
    for name in gaps.keys() & set(labelled):
        counts.update(text[name].value_counts()[gaps[name]].to_dict())
    arguments = {"verdicts": frame, "abstain": abstain, **roles._asdict()}
    del arguments["members"]
    return arguments, [*table.notes, *on_units, *notes, *_on_abstentions(counts, abstain)]


def _starts_with_units(text: pd.DataFrame) -> bool:
    """Whether the first row explains the columns, as "(yes/no)" does, and is no item.

    Its words never recur. They are in brackets, or else it alone lacks an item's name.
    """
    if len(text) < 3:
        return False
    words, below = text.iloc[0, 1:].dropna().astype(str), text.iloc[1:]
    if len(words) < 2 or below.isin(set(words)).to_numpy().any():
        return False
    names = below.iloc[:, 0]
    is_nameless = pd.isna(text.iloc[0, 0]) and names.is_unique and not names.hasnans
    return bool(words.str.fullmatch(r"\(.*\)|\[.*\]").all() or (is_nameless and len(names) > 9))


def _parts(option: str, table: Table) -> list[str]:
    return [option] if option in table.names else [part.strip() for part in option.split(",")]


def _reader(path: str, reading: dict[str, Any]) -> Callable[..., Table]:
    """Return a function that reads the file with some options changed, even if it is a pipe."""
    content = None
    if path == "-" and sys.stdin is not None and not sys.stdin.isatty():
        content = sys.stdin.buffer.read()
    elif Path(path).is_fifo():
        content = Path(path).read_bytes()

    def read(**changes: Any) -> Table:
        file = path if content is None else io.BytesIO(content)
        return read_table(file, Reading(**reading | changes))

    return read


def _read_text(read: Callable[..., Table], markers: list[str], abstain: list[str]) -> Table:
    """Read every cell as it is written, so that neither the ID 007 nor the verdict None is lost."""
    # The first pass finds the columns. A word among numbers stops it, unless it is an abstention.
    spellings = [form(word) for word in abstain for form in (str, str.lower, str.upper, str.title)]
    try:
        typed = read(na_values=markers + spellings)
    except ValueError as error:
        if "--categorical" not in str(error):
            raise
        raise ValueError(f"{error}. For a word that means no answer, see --abstain") from None
    names = list(typed.frame.columns)
    text = read(na_values=[], categorical=names).frame
    if len(text) != len(typed.frame):  # a row of totals is told by its word in a column of numbers
        text = read(na_values=[], categorical=names[1:]).frame
        text[names[0]] = text[names[0]].astype(str).astype(object).where(text[names[0]].notna())
    return Table(text, typed.notes, typed.names)


def _row_names(read: Callable[..., Table], table: Table) -> Any:
    """Return the nameless first column that pandas writes, which the reader leaves out."""
    if not any("index column" in note for note in table.notes):
        return None
    positions = list(range(1, len(table.names) + 2))
    try:
        first = read(header=False, na_values=[], categorical=positions, drop=None).frame.iloc[:, 0]
    except ValueError:  # as R writes it, the header is a cell short
        return None
    return pd.Index(first[1:]) if len(first) == len(table.frame) + 1 else None


def _typed(table: pd.DataFrame, *, are_words: bool) -> dict[str, Any]:
    """Read the verdicts that spell numbers or truth values as such, alike in all columns."""
    codes, words = pd.factorize(table.to_numpy(object).ravel())
    values = np.array([*(words if are_words else map(_value, words)), None], object)
    cells = values[codes].reshape(table.shape)
    return {name: pd.Series(cells[:, j], dtype=object) for j, name in enumerate(table.columns)}


def _value(word: str) -> Any:
    if word.lower() in FLAGS:
        return bool(FLAGS[word.lower()])
    numbers = (to_number(word, mark) for mark in ".,")
    return next((n for n in numbers if n is not None and abs(n) < 2**53), word)


def _on_abstentions(counts: Counter[str], abstain: list[str]) -> list[str]:
    asked, notes = set(map(loosely, abstain)), []
    for word, count in sorted(counts.items()):
        advice = "" if loosely(word) in asked else "; to count it as a verdict, give --na ''"
        notes.append(f"Took {shown(word)} for no answer, in {counted(count, 'cell')}{advice}.")
    if unused := [word for word in abstain if loosely(word) not in map(loosely, counts)]:
        notes.append(f"No verdict is {listed(unused)}, which --abstain names.")
    return notes
