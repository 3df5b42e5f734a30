"""Files of predictions as the arrays that `fastens.blend` takes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fastens._core.checks import suggestion
from fastens._core.wording import listed, printable
from fastens.datasets._load import Columns, Markers
from fastens.datasets._reading.source import File, Reading, file_name
from fastens.measures._reading.blendable.joining import file_labels, in_order_of, joined
from fastens.measures._reading.blendable.new_rows import NewPredictions, read_new
from fastens.measures._reading.blendable.notes import check_direction, check_shift, recipe_notes
from fastens.measures._reading.blendable.recipe import Recipe, make_recipe
from fastens.measures._reading.blendable.sheets import (
    Sheet,
    asked,
    holder_of,
    is_position,
    read_sheet,
)
from fastens.measures._reading.blendable.target import check_whole, find_target
from fastens.measures._reading.columns import find_column

Files = File | Iterable[File]


@dataclass(frozen=True, eq=False)
class Predictions:
    """What `read_predictions` found.

    Attributes
    ----------
    members : dict of str to ndarray
        Each model's numbers, or its probability of the last of two `classes`, of shape (n,); with
        more classes, the probability of each, of shape (n, K).
    y : Series
        The true numbers, or each row's place in `classes`. It has the column's name.
    classes : list of str
        As the file spells them. There are none if the target is a number.
    ids : Series or None
        The rows' IDs as they are written, if the files have any.
    groups : Series or None
        The rows' groups, if a column was named for them.
    sample_weight : Series or None
        The rows' weights, likewise.
    notes : list of str
        Sentences on all that was chosen, assumed or left out, and on what looks doubtful.
    """

    members: dict[str, NDArray[np.float64]] = field(repr=False)
    y: pd.Series[Any] = field(repr=False)
    classes: list[str]
    ids: pd.Series[Any] | None = field(repr=False)
    groups: pd.Series[Any] | None = field(repr=False)
    sample_weight: pd.Series[Any] | None = field(repr=False)
    notes: list[str]
    _recipe: Recipe = field(repr=False)
    _reading: Reading = field(repr=False)

    def read_new(self, paths: Files, members: Iterable[str] | None = None) -> NewPredictions:
        """Read the same models' predictions for other rows, which need no truth.

        Parameters
        ----------
        paths : str, path, open file, or several of them
            The files. Columns are found by name, in any order. With a file for each model,
            ``test_rf.csv`` is found for ``oof_rf.csv``.
        members : iterable of str, optional
            The models that are needed; by default all.

        Returns
        -------
        NewPredictions
            A named tuple of ``members``, which a blend's ``predict`` takes, the rows' ``ids``, and
            ``notes``.
        """
        names = list(self.members if members is None else members)
        if unknown := [name for name in names if name not in self.members]:
            raise ValueError(f"{unknown[0]!r} is not among the members {listed([*self.members])}")
        new = read_new(_as_list(paths), self._recipe, self._reading, names)
        return new._replace(notes=new.notes + check_shift(self.members, new.members))


def read_predictions(
    paths: Files,
    *,
    label: str | int | None = None,
    members: Iterable[str | int] | None = None,
    pos_label: object = None,
    regression: bool | None = None,
    ids: str | int | None = None,
    groups: str | int | None = None,
    sample_weight: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    na_values: Markers = None,
    categorical: Columns = None,
    drop: Columns = None,
) -> Predictions:
    r"""Read models' probabilities or numbers, as ``fastens blend`` does.

    A model has one column or, for classes, one for each, as in ``rf_0, rf_1, rf_2``. Labels count
    as certain. A gap, or a number that is no probability, is an error: no row is left out.

    Parameters
    ----------
    paths : str, path, open file, or several of them
        Files in any format that `fastens.datasets.load` reads. Several are joined on their IDs,
        and a file of one model gives it its name. The truth may be in any of them.
    label : str or int, optional
        The column of true values, by name or by position counted from 1, as for `read_votes`.
    members : iterable of str or int, optional
        The models, by their names or columns. By default they are all that can be.
    pos_label : label, optional
        Of two classes, the one that single columns are the probability of, as for `read_votes`.
    regression : bool, optional
        Whether the target is a number. By default it is if it has fractions, or if the predictions
        are neither probabilities nor labels.
    ids : str or int, optional
        The IDs. By default they are found by a name such as ``id``, or as distinct in each row.
    groups, sample_weight : str or int, optional
        The columns of the rows' groups and weights.
    header, delimiter, encoding, na_values, categorical, drop : optional
        How to read the files, as for `fastens.datasets.load`.

    Returns
    -------
    Predictions
        Its `members`, `y`, `groups` and `sample_weight` are arguments of `fastens.blend`.

    Examples
    --------
    >>> from io import StringIO
    >>> from fastens.measures import read_predictions
    >>> file = StringIO("id,svm,rf_no,rf_yes,label\n007,0.9,0.25,0.75,yes\n008,0.2,0.5,0.5,no\n")
    >>> table = read_predictions(file)
    >>> table.members
    {'svm': array([0.9, 0.2]), 'rf': array([0.75, 0.5 ])}
    >>> table.classes, table.y.tolist(), table.ids.tolist()
    (['no', 'yes'], [1, 0], ['007', '008'])
    """
    files = _as_list(paths)
    file_labels(list(map(file_name, files)))  # refuses a repeat before anything is read
    reading = Reading(header, delimiter, encoding, na_values, categorical, drop)
    members = [members] if isinstance(members, str) else members
    wanted = None if members is None else list(members)
    reserved = [label, groups, sample_weight, *(wanted or ())]
    sheets = [read_sheet(f, reading, ids, reserved, is_strict=len(files) == 1) for f in files]
    _check_named(sheets, [*reading.drop, *reading.categorical, *[ids] * bool(ids)])
    sheets, on_joining = joined(sheets)
    aside = [
        find_column(holder_of(sheets, c).table, c) for c in (groups, sample_weight) if c is not None
    ]
    sheets = [replace(s, frame=s.frame.drop(columns=aside, errors="ignore")) for s in sheets]
    target = find_target(sheets, label)
    sheets = in_order_of(target.file, sheets)  # so that no model's file decides the folds
    by_group, by_weight = _column(sheets, groups), _column(sheets, sample_weight)
    if by_weight is not None and (by_weight.dtype.kind not in "biuf" or (by_weight < 0).any()):
        raise ValueError(f"the weights in {by_weight.name!r} must be numbers, and not negative")

    recipe, left_out = make_recipe(sheets, target, wanted, pos_label, regression)
    values = {name: recipe.values(name, sheets[m.file]) for name, m in recipe.members.items()}
    y, doubts = recipe.coded(target.values(sheets)), list[str]()
    if len(recipe.classes) == 2:
        doubts = check_direction(recipe, values, y, is_told=pos_label is not None)
    notes = recipe_notes(recipe, values, y, [*on_joining, *target.notes], left_out) + doubts
    notes = list(map(printable, dict.fromkeys(notes)))
    return Predictions(
        values, y, recipe.classes, sheets[0].ids, by_group, by_weight, notes, recipe, reading
    )


def _as_list(paths: Any) -> list[File]:
    files = [paths] if isinstance(paths, str | os.PathLike) or hasattr(paths, "read") else [*paths]
    if not files:
        raise ValueError("no file is given")
    return files


def _check_named(sheets: list[Sheet], columns: list[Any]) -> None:
    """Refuse a column that no file has: each one need not have them all."""
    names = list(dict.fromkeys(name for sheet in sheets for name in sheet.table.names))
    for column in asked(columns, names):
        if column not in names and not is_position(column):
            raise ValueError(f"{column!r} is not a column of any file{suggestion(column, names)}")


def _column(sheets: list[Sheet], column: str | int | None) -> pd.Series[Any] | None:
    if column is None:
        return None
    holder = holder_of(sheets, column)
    values: pd.Series[Any] = holder.table.frame[find_column(holder.table, column)].reindex(
        holder.frame.index
    )
    check_whole(values, holder.source)
    return values.reset_index(drop=True)
