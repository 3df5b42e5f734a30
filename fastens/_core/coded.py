"""A whole table with each category as its code from 0, as `datasets.load` gives a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.schema import Schema
from fastens._core.tables import Factor, Table, factorize

if TYPE_CHECKING:
    from pandas import DataFrame


class Coded(NamedTuple):
    """Features in which a missing value is NaN, and a category is its place in `categories`."""

    X: NDArray[np.float64]
    names: Sequence[Any]  # distinct
    categories: Mapping[Any, Sequence[Any]]  # by name

    def frame(self) -> DataFrame:
        """Return a copy with named columns, and categories as pandas categoricals."""
        import pandas as pd

        frame = pd.DataFrame(self.X, columns=list(self.names), copy=True)
        for name, levels in self.categories.items():
            codes = frame[name].fillna(-1).to_numpy(np.int64)
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(levels))
        return frame


def code_table(table: Table, later: Table | None = None) -> Coded:
    """Code a table as the reader of files does: declared categories in order, and others sorted.

    The rows of `later` follow its own, and decide nothing. A category new in them is -1.
    """
    schema, width = Schema().learn(table), table.numbers.shape[1]
    levels = {j: _levels(table.factors[j]) for j in sorted(schema.books)}
    X = _matrix(table, levels, schema)
    if later is not None:
        X = np.concatenate([X, _matrix(_aligned(later, table), levels, schema)])
    names = table.names if len(set(table.names or ())) == width else None
    names = names or tuple(range(width))
    return Coded(X, names, {names[j]: values for j, values in levels.items()})


def _levels(factor: Factor) -> list[Any]:
    return factor.values if factor.is_declared else sorted(factor.values, key=str)


def _matrix(table: Table, levels: dict[int, list[Any]], schema: Schema) -> NDArray[np.float64]:
    X = table.numbers.copy()
    for j, values in levels.items():
        factor = table.factors.get(j) or factorize(X[:, j], table.name(j))
        codes = {value: code for code, value in enumerate(values)}
        X[:, j] = factor.spread([codes.get(value, -1) for value in factor.values])
    for j in sorted(table.factors.keys() - levels.keys() - schema.empty):
        # One at a time, as a schema limits the size of numbers, and a study does not.
        column = Table(X[:, [j]], {0: table.factors[j]}, (table.name(j),))
        X[:, [j]] = Schema(n_columns=1).encode(column)
    if (infinite := np.isinf(X)).any():
        row, place = divmod(int(infinite.argmax()), X.shape[1])
        raise ValueError(f"X has infinity at row {row}, column {table.name(place)!r}")
    return X


def _aligned(later: Table, first: Table) -> Table:
    """Return a table with the columns of an earlier one. Only dicts may lack some."""
    if first.names is not None and later.names is not None:
        present = set(later.names)
        if not later.is_keyed and (lacking := [n for n in first.names if n not in present]):
            raise ValueError(f"the test rows lack the column {lacking[0]!r}")
        return later.arranged(first.names)
    found, expected = later.numbers.shape[1], first.numbers.shape[1]
    if found != expected:
        raise ValueError(f"the test rows have {found:,} features, not {expected:,}")
    return later
