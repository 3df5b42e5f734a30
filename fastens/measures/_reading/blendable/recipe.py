"""How files become members. It is worked out on rows that have a truth, and kept for others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastens._core.checks import suggestion
from fastens.measures._reading.blendable import choosing
from fastens.measures._reading.blendable.choosing import Candidates
from fastens.measures._reading.blendable.joining import file_labels
from fastens.measures._reading.blendable.members import (
    MemberColumns,
    from_class_columns,
    from_column,
    values_of,
)
from fastens.measures._reading.blendable.sheets import Sheet, is_position
from fastens.measures._reading.blendable.target import Target, check_kind, is_number
from fastens.measures._reading.class_columns import ClassColumns
from fastens.measures._reading.columns import TO_KEEP, find_column
from fastens.measures._reading.notes import listed, reasons
from fastens.measures._reading.truth import TrueLabels


@dataclass
class Recipe:
    """The members and the classes. There is no `truth` for a target that is a number."""

    members: dict[str, MemberColumns]
    classes: list[str]  # of two, the positive one is last
    truth: TrueLabels | None
    models: list[ClassColumns]
    sheets: list[Sheet]
    label: str

    def values(
        self, name: str, sheet: Sheet, member: MemberColumns | None = None
    ) -> NDArray[np.float64]:
        """Return a member's predictions in a file, where `member` may give it other columns."""
        member = member or self.members[name]
        return values_of(member, sheet.frame, sheet.source, self.classes, self.truth)

    def coded(self, y: pd.Series[Any]) -> pd.Series[Any]:
        """Return true numbers as floats, and true labels as their places among the classes."""
        if self.truth is None:
            return y.astype(np.float64)
        return pd.Series(self.truth.places(y, self.classes), name=y.name)


def make_recipe(
    sheets: list[Sheet],
    target: Target,
    wanted: list[str | int] | None,
    positive: object,
    regression: bool | None,
) -> tuple[Recipe, dict[str, str]]:
    """Find the members of all files, and say why each other column is not one."""
    y, labels = target.values(sheets), file_labels([sheet.source for sheet in sheets])
    frames = [
        sheet.frame.drop(columns=target.columns.get(i, [])).reset_index(drop=True)
        for i, sheet in enumerate(sheets)
    ]
    if regression is None:
        regression = positive is None and is_number(y, frames)
    else:
        check_kind(y, frames, positive, regression=regression)
    found = [
        choosing.candidates(f, y, None if regression else TrueLabels(y, f, positive))
        for f in frames
    ]
    if wanted is None:
        picks, left_out = _by_default(found, target, [sheet.source for sheet in sheets])
    else:
        picks, left_out = _by_name(found, sheets, labels, wanted), {}

    members, models = dict[str, MemberColumns](), list[ClassColumns]()
    for (i, own), name in zip(picks, _names(picks, labels), strict=True):
        if model := found[i].models.get(own):
            member = from_class_columns(model, sheets[i].frame, sheets[i].source)
            models.append(model._replace(name=name))
        else:
            member = from_column(frames[i][own], found[i].truth)
        members[name] = member._replace(file=i)
    if len(members) < 2:
        raise ValueError(
            f"two or more members are needed, but {listed([s.source for s in sheets])} "
            f"give{'s' * (len(sheets) == 1)} {len(members)} with {y.name!r} as the truth. "
            f"{' '.join([*reasons(left_out)[:3], 'See'])} --label and --members (label= and "
            "members= in Python)."
        )
    truth = found[0].truth
    classes = [] if truth is None else _classes(truth, list(members.values()))
    return Recipe(members, classes, truth, models, sheets, str(y.name)), left_out


def _by_default(
    found: list[Candidates], target: Target, files: list[str]
) -> tuple[list[tuple[int, str]], dict[str, str]]:
    if len(found) == 1:
        names, left_out = choosing.choose(found[0], 2)
        return [(0, name) for name in names], left_out
    picks, left_out = [], {}
    for i, own in enumerate(found):
        if list(target.columns) == [i] and choosing.are_features(own):
            left_out |= dict.fromkeys(own.names, f"the features of {files[i]}, it seems {TO_KEEP}")
            continue
        names, others = choosing.choose(own, 1)
        if not names and i not in target.columns:
            raise ValueError(
                f"no column of {files[i]} is a member. {' '.join(reasons(others)[:3])}"
            )
        picks += [(i, name) for name in names]
        left_out |= others
    return picks, left_out


def _by_name(
    found: list[Candidates], sheets: list[Sheet], labels: list[str], wanted: list[str | int]
) -> list[tuple[int, str]]:
    """Take each name for a file, or else for a model or a column of every file that has it."""
    picks, known = [], [*labels, *(name for own in found for name in own.names)]
    for one in wanted:
        name = str(one)
        if is_position(one) and len(sheets) == 1 and one not in known:
            name = find_column(sheets[0].table, one)
        if name in labels and len(sheets) > 1:
            i = labels.index(name)
            own = [(i, member) for member in choosing.choose(found[i], 1)[0]]
        else:
            own = [(i, member) for i, c in enumerate(found) if (member := choosing.named(c, name))]
        if not own:
            is_column = any(name in sheet.table.names for sheet in sheets)
            why = "it is the truth, the ID, a group, a weight or dropped"
            why = why if is_column else f"no model or column has that name{suggestion(name, known)}"
            raise ValueError(f"{name!r} cannot be a member: {why}")
        picks += own
    return list(dict.fromkeys(picks))


def _names(picks: list[tuple[int, str]], labels: list[str]) -> list[str]:
    """Call a file's only member by the file's name, and add that to other names that repeat."""
    files = [i for i, _ in picks]
    names = [labels[i] if len(labels) > 1 and files.count(i) == 1 else own for i, own in picks]
    return [
        name if names.count(name) == 1 else f"{labels[i]}:{own}"
        for (i, own), name in zip(picks, names, strict=True)
    ]


def _classes(truth: TrueLabels, members: list[MemberColumns]) -> list[str]:
    """Order the classes of the truth, and any others that the models know."""
    classes = list(dict.fromkeys([*truth.classes, *(c for m in members for c in m.classes)]))
    if len(classes) > 2:
        return classes
    meant = {member.classes[0] for member in members if member.kind == "probability"}
    positive = meant.pop() if len(meant) == 1 else truth.positive
    return [truth.other(positive), positive]
