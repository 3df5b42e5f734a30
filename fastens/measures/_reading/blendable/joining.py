"""Several files as one table: their rows in one order, and a name for each file."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from fastens._core.wording import counted, listed, shown
from fastens.measures._reading.blendable.sheets import Sheet
from fastens.measures._reading.probabilities import has_fractions

_ID_OPTION = "--id (ids= in Python)"
_ENDING = re.compile(r"(\.[a-z]{2,7})?(\.(gz|bz2|xz|zip|zst))?$", re.IGNORECASE)


def joined(sheets: list[Sheet]) -> tuple[list[Sheet], list[str]]:
    """Put every file's rows in the order of the first's, and say how they were matched."""
    first, files = sheets[0], counted(len(sheets), "file")
    if len(sheets) == 1:
        name = None if first.ids is None else first.ids.name
        return sheets, [f"The IDs are in {shown(name)} (see --id)."] if name else []
    if not all(sheet.ids is not None and sheet.ids.name == "" for sheet in sheets):
        sheets = [replace(sheet, ids=None) if _only_counts(sheet) else sheet for sheet in sheets]
    if all(sheet.ids is None for sheet in sheets):
        for sheet in sheets[1:]:
            _check_order(sheet, first)
        return sheets, [f"The {files} have no IDs, so their rows are matched in order (see --id)."]
    keys = [_keys(sheet) for sheet in sheets]
    orders = [_order(own, sheet, keys[0], first) for own, sheet in zip(keys, sheets, strict=True)]
    on = shown(keys[0].name) if keys[0].name else "their first column, which has no name"
    return [
        replace(sheet, frame=sheet.frame.iloc[order], ids=first.ids)
        for sheet, order in zip(sheets, orders, strict=True)
    ], [f"Joined {files} on {on}."]


def in_order_of(file: int, sheets: list[Sheet]) -> list[Sheet]:
    """Put joined files in the order in which one of them was written."""
    order = np.argsort(sheets[file].frame.index)
    return [
        replace(
            s,
            frame=s.frame.iloc[order],
            ids=None if s.ids is None else s.ids.iloc[order].reset_index(drop=True),
        )
        for s in sheets
    ]


def file_labels(sources: list[str]) -> list[str]:
    """Call files by their names without endings and, where those repeat, by their folders."""
    paths = [PurePath(source) for source in sources]
    stems = [_ENDING.sub("", path.name, count=1) or path.name for path in paths]
    folders = [path.parent.name for path in paths]
    short = [
        folder if stems.count(stem) > 1 and folder else stem
        for folder, stem in zip(folders, stems, strict=True)
    ]
    labels = [own if short.count(own) == 1 else s for own, s in zip(short, sources, strict=True)]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(f"{repeated[0]} is given twice")
    return labels


def _only_counts(sheet: Sheet) -> bool:
    """Whether the IDs are an index with no name that numbers the rows, and so say nothing."""
    if sheet.ids is None or sheet.ids.name != "":
        return False
    return bool((np.diff(pd.to_numeric(sheet.ids, errors="coerce")) == 1).all())


def _keys(sheet: Sheet) -> pd.Index[Any]:
    if sheet.ids is None:
        raise ValueError(
            f"{sheet.source} has no column of IDs, though another file has: name it with "
            f"{_ID_OPTION} or, to match the rows in order, leave the IDs out with --drop"
        )
    keys: pd.Index[Any] = pd.Index(sheet.ids)
    name = f"the ID {shown(keys.name)}"
    if keys.hasnans:
        raise ValueError(f"{sheet.source}: {name} is blank in row {keys.isna().argmax() + 1:,}")
    if keys.has_duplicates:
        repeats = listed(keys[keys.duplicated()].unique().tolist(), 3)
        raise ValueError(
            f"{sheet.source}: {name} repeats {repeats}, so rows cannot be matched; "
            f"if another column tells them apart, give {_ID_OPTION}"
        )
    return keys


def _order(own: pd.Index[Any], sheet: Sheet, keys: pd.Index[Any], first: Sheet) -> Any:
    order = own.get_indexer(keys)
    if len(own) == len(keys) and (order >= 0).all():
        return order
    unmatched = [(first, keys[order < 0]), (sheet, own[~own.isin(keys)])]
    faults = [
        f"only {holder.source} has {listed(ids.tolist(), 3)}"
        for holder, ids in unmatched
        if ids.size
    ]
    raise ValueError(f"the IDs in {shown(own.name)} do not match: {', and '.join(faults)}")


def _check_order(sheet: Sheet, first: Sheet) -> None:
    """Refuse to match rows by their places if the files show that they differ."""
    advice = f"and there is no ID to join them on: see {_ID_OPTION}"
    if len(sheet.frame) != len(first.frame):
        sizes = f"{counted(len(first.frame), 'row')}, but {sheet.source} has {len(sheet.frame):,}"
        raise ValueError(f"{first.source} has {sizes}, {advice}")
    for name in first.frame.columns.intersection(sheet.frame.columns):
        a, b = first.frame[name], sheet.frame[name]
        is_key = not has_fractions(a) and a.nunique() > 2  # two models' votes can tally by chance
        if is_key and not a.equals(b) and a.value_counts().to_dict() == b.value_counts().to_dict():
            both = f"{first.source} and {sheet.source}"
            raise ValueError(f"{both} have {shown(name)} in different orders, {advice}")
