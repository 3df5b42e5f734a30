"""One column of votes in place of a model's columns for the classes."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from fastens.datasets._reading.formats import Table
from fastens.measures._reading.class_columns import ClassColumns, most_likely
from fastens.measures._reading.columns import find_column, labels_of
from fastens.measures._reading.notes import ENOUGH_ROWS, listed
from fastens.measures._reading.probabilities import has_fractions
from fastens.measures._reading.truth import TrueLabels


def one_column_each(
    frame: pd.DataFrame, models: list[ClassColumns], truth: TrueLabels
) -> tuple[pd.DataFrame, list[ClassColumns], dict[str, str]]:
    """Return the table with the models' votes, those models, and the columns to leave out."""
    voting, left_out = [], dict[str, str]()
    own = {name for model in models for name in model.columns.values()} | {truth.column.name}
    rest = frame[[name for name in frame.columns if name not in own]]
    for model in models:
        columns = list(model.columns.values())
        if len(truth.classes) == len(columns) == 2:
            left_out |= _complement(frame, model, truth)
        elif model.fault:
            left_out |= dict.fromkeys(columns, f"one model's, but {model.fault}")
        elif twins := labels_of(model, frame, rest, truth):
            left_out |= dict.fromkeys(columns, f"the probabilities behind {twins[0]}")
        else:
            voting.append(model)
    return _collapsed(frame, voting), voting, left_out


def asked_for(
    table: Table,
    frame: pd.DataFrame,
    models: list[ClassColumns],
    truth: TrueLabels,
    members: Iterable[str | int],
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table with the votes of the models that were asked for, and the members' names.

    A model goes by its name or, with more than two classes, by any of its columns.
    """
    by_name = {model.name: model for model in models}
    many = [model for model in models if len(model.columns) > 2]
    by_name |= {name: model for model in many for name in model.columns.values()}
    names, chosen = [], list[ClassColumns]()
    for one in [members] if isinstance(members, str) else members:
        name = str(one) if one in by_name else find_column(table, one)
        if (model := by_name.get(name)) is None:
            names.append(name)
        elif model.fault:
            columns = listed(list(model.columns.values()))
            raise ValueError(f"{columns} cannot be a member: {model.fault}")
        elif len(model.columns) == 2:
            names.append(_positive_column(model, truth))
        elif model not in chosen:
            chosen.append(model)
            names.append(model.name)
    return _collapsed(frame, chosen), names


def _complement(frame: pd.DataFrame, pair: ClassColumns, truth: TrueLabels) -> dict[str, str]:
    """Keep the positive class's column of a pair, where `derived_columns` would keep both."""
    if pair.fault:
        return {}
    other = pair.columns[truth.other(truth.positive)]
    if pair.is_by_position:  # so the 1 of rf_1 is no class, even if the classes are 1 and 2
        for name in truth.named.keys() & pair.columns.values():
            truth.class_of[name] = truth.positive
            del truth.named[name]
    if len(frame) >= ENOUGH_ROWS and has_fractions(frame[other]):
        return {}
    return {other: f"the other class's probability, 1 - {_positive_column(pair, truth)}"}


def _positive_column(pair: ClassColumns, truth: TrueLabels) -> str:
    """Return the positive class's column, and tell `truth`, as a tree's looks like labels."""
    truth.class_of[name := pair.columns[truth.positive]] = truth.positive
    return name


def _collapsed(frame: pd.DataFrame, models: list[ClassColumns]) -> pd.DataFrame:
    owner = {name: model for model in models for name in model.columns.values()}
    columns = {}
    for name, column in frame.items():
        if (model := owner.get(str(name))) is None:
            columns[name] = column
        elif model.name not in columns:
            columns[model.name] = most_likely(frame, model)
    return pd.DataFrame(columns) if models else frame
