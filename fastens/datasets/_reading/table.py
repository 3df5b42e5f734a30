"""A whole file as a DataFrame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_int, suggestion
from fastens.datasets._reading.formats import File, open_source
from fastens.datasets._reading.limits import check_cells
from fastens.datasets._reading.source import Batch, Column, listed, shown

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Table:
    """A file's cleaned, typed and named columns, and sentences on how they were read."""

    frame: pd.DataFrame
    notes: list[str]


def read_table(path: File) -> Table:
    """Read a file whole. Nothing is encoded or left out, but for an index column."""
    import pandas as pd

    batches, n_cells = list[Batch](), 0
    with open_source(path) as source:
        for batch in source.batches:
            batches.append(batch)
            check_cells(n_cells := n_cells + batch.numbers.size)
        if not batches:
            raise ValueError("it has a header but no rows")
    columns = {
        column.name: narrowest(np.concatenate([batch.column(j) for batch in batches]), column)
        for j, column in enumerate(source.columns)
    }
    return Table(pd.DataFrame(columns), source.notes)


def narrowest(values: NDArray[Any], column: Column) -> NDArray[Any]:
    """Return numbers as booleans or integers if that is what they all are."""
    if column.is_text or not np.all((values == np.round(values)) & (abs(values) <= 2**53)):
        return values
    return values.astype(bool if column.kind == "flag" else np.int64)


def find_column(frame: pd.DataFrame, column: str | int) -> str:
    """Return the name of a column given by name, or by position from 1. A name wins."""
    names = list(frame.columns)
    return names[find_position(names, column)]


def find_position(names: Sequence[str], column: str | int) -> int:
    """Return the index among `names` of a column given by name, or by position from 1."""
    if isinstance(column, str):
        if column in names:
            return names.index(column)
        if not column.removeprefix("-").isdecimal():
            raise ValueError(
                f"{shown(column)} is not a column{suggestion(column, names)}; "
                f"the columns are {listed(names, 12)}"
            )
        column = int(column)
    return check_int("a column's position (counted from 1)", column, 1, len(names)) - 1
