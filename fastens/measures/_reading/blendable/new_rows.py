"""The members' predictions for rows that have no truth, such as a test set's."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastens._core.checks import suggestion
from fastens._core.wording import listed, printable
from fastens.datasets._reading.source import File, Reading, file_name
from fastens.measures._reading.blendable.joining import file_labels, joined
from fastens.measures._reading.blendable.members import MemberColumns, from_class_columns
from fastens.measures._reading.blendable.recipe import Recipe
from fastens.measures._reading.blendable.sheets import Sheet, asked, is_position, read_sheet
from fastens.measures._reading.blendable.target import check_whole
from fastens.measures._reading.class_columns import find_class_columns
from fastens.measures._reading.columns import is_like_a_note
from fastens.measures._reading.names import tokens

# These say which rows a file or a column is of, and not which model.
_ROWS = {"oof", "cv", "train", "val", "valid", "validation", "holdout", "test", "new"}
_ROWS |= {"sub", "submission", "pred", "preds", "prediction", "predictions"}


class NewPredictions(NamedTuple):
    """Members and IDs as in `Predictions`, and sentences on how they were found."""

    members: dict[str, NDArray[np.float64]]
    ids: pd.Series[Any] | None
    notes: list[str]


def read_new(
    files: list[File], recipe: Recipe, reading: Reading, names: list[str]
) -> NewPredictions:
    """Read some members from files like those that the recipe was made on."""
    labels = file_labels(list(map(file_name, files)))
    sheets, notes = joined([_read_like(file, recipe, reading) for file in files])
    if sheets[0].ids is not None:
        check_whole(sheets[0].ids, sheets[0].source)
    notes = notes if len(sheets) > 1 else []  # one file has nothing to match
    homes, values, pairs = _homes(recipe, sheets, labels), {}, []
    for name in names:
        sheet, member = _find(name, recipe, sheets, homes)
        values[name] = recipe.values(name, sheet, member)
        if len(sheets) > 1:
            pairs.append(f"{name} from {sheet.source}")
        elif member.columns != recipe.members[name].columns:
            pairs.append(f"{name} from {', '.join(member.columns)}")
    if pairs:
        notes.append(f"Took {', '.join(pairs)}.")
    notes += dict.fromkeys(f"{s.source}: {note}" for s in sheets for note in s.table.notes)
    return NewPredictions(values, sheets[0].ids, list(map(printable, notes)))


def _read_like(file: File, recipe: Recipe, reading: Reading) -> Sheet:
    """Read a file with the same options, but no positions: without the truth, those shift."""
    first = recipe.sheets[0]
    drop, text = (
        [c for c in asked(o) if not is_position(c)] for o in (reading.drop, reading.categorical)
    )
    name = None if first.ids is None else str(first.ids.name)
    own = {column for member in recipe.members.values() for column in member.columns}
    is_bare = len(recipe.sheets) == 1 and _has_no_names(first)
    reading = replace(reading, drop=drop, categorical=text)
    if not is_bare:
        return read_sheet(
            file, reading, name if name and not is_position(name) else None, own, is_strict=False
        )
    rest = [column for column in first.table.names if column != recipe.label]
    place = rest.index(name) + 1 if name in rest else None
    sheet = read_sheet(file, reading, place, first.table.names, is_strict=False)
    if not _has_no_names(sheet) or len(sheet.table.names) != len(rest):
        raise ValueError(
            f"{first.source} has no header, so {sheet.source} must have none, and the same "
            f"{len(rest)} columns besides the truth, in the same order"
        )
    names = dict(zip(sheet.table.names, rest, strict=True))
    ids = None if sheet.ids is None else sheet.ids.rename("id")
    return replace(sheet, frame=sheet.frame.rename(columns=names), ids=ids)


def _has_no_names(sheet: Sheet) -> bool:
    return sheet.table.names == [str(j + 1) for j in range(len(sheet.table.names))]


def _bare(name: str) -> tuple[str, ...]:
    return tuple(part for part in tokens(name) if part not in _ROWS)


def _homes(recipe: Recipe, sheets: list[Sheet], labels: list[str]) -> dict[int, Sheet]:
    """Pair the recipe's files of members with the new ones, by their names."""
    used = sorted({member.file for member in recipe.members.values()})
    if len(used) == len(sheets) == 1:
        return {used[0]: sheets[0]}
    old_labels = file_labels([sheet.source for sheet in recipe.sheets])
    old, new = [_bare(old_labels[i]) for i in used], list(map(_bare, labels))
    homes: dict[int, Sheet] = {}
    for olds, news in (old, new), (_distinctive(old), _distinctive(new)):
        for i, key in zip(used, olds, strict=True):
            if olds.count(key) == news.count(key) == 1:
                homes.setdefault(i, sheets[news.index(key)])
    return homes


def _distinctive(names: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Leave out the words that all names have."""
    common = set.intersection(*map(set, names)) if len(names) > 1 else set()
    return [tuple(part for part in name if part not in common) for name in names]


def _find(
    name: str, recipe: Recipe, sheets: list[Sheet], homes: dict[int, Sheet]
) -> tuple[Sheet, MemberColumns]:
    member = recipe.members[name]
    is_alone = sum(other.file == member.file for other in recipe.members.values()) == 1
    if (home := homes.get(member.file)) is not None:
        found = _renamed(member, home) or (is_alone and _only_one(member, home, recipe))
        if found:
            return home, found
        missing = [column for column in member.columns if column not in home.frame]
        hint = suggestion(missing[0], home.table.names)
        raise ValueError(f"{home.source} has no column {listed(missing)}{hint}, which is needed")
    # The files are cut differently. A lone model's own column may have any file's name for it.
    wanted = member._replace(columns=[name]) if is_alone and len(member.columns) == 1 else member
    holders = [(sheet, own) for sheet in sheets if (own := _renamed(wanted, sheet))]
    if len(holders) == 1 and (not is_alone or wanted is not member):
        return holders[0]
    # One table may have had the models that now have a file each.
    keys = _distinctive([_bare(label) for label in file_labels([s.source for s in sheets])])
    if keys.count(key := _bare(name)) == 1:
        home = sheets[keys.index(key)]
        if found := _only_one(member, home, recipe):
            return home, found
    raise ValueError(
        f"none of {listed([sheet.source for sheet in sheets])} is plainly {name!r} of "
        f"{recipe.sheets[member.file].source}: name the files alike, as oof_rf.csv and test_rf.csv"
    )


def _renamed(member: MemberColumns, sheet: Sheet) -> MemberColumns | None:
    """Find a member's columns by their names, or else by those without words such as "oof"."""
    columns: list[str] = []
    for name in member.columns:
        alike = (
            [name]
            if name in sheet.frame
            else [n for n in sheet.frame.columns if _bare(n) == _bare(name)]
        )
        if len(alike) != 1:
            return None
        columns += alike
    return member._replace(columns=columns)


def _only_one(member: MemberColumns, sheet: Sheet, recipe: Recipe) -> MemberColumns | None:
    """Take what a model's own file has, whatever the columns are called."""
    names = [str(name) for name, column in sheet.frame.items() if not is_like_a_note(column)]
    if len(names) == len(member.columns) == 1:
        return member._replace(columns=names)
    models = find_class_columns(sheet.frame[names], recipe.truth.classes) if recipe.truth else []
    if len(models) == 1 and set(models[0].columns) <= set(recipe.classes):
        return from_class_columns(models[0], sheet.frame, sheet.source)
    return None
