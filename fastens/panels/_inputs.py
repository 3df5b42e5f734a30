"""Tables of verdicts, wide or long, and gold labels, as codes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastens._core.checks import suggestion
from fastens._core.wording import counted, listed, shown
from fastens.panels._classes import option
from fastens_kernels.arrays import Codes
from fastens_kernels.panels import extremes, factorize, recode


class Cells(NamedTuple):
    """Cells as positions among their distinct `values`, or -1 where they are missing."""

    codes: Codes
    values: list[Any]

    def recoded(self, classes: Codes) -> Codes:
        """Return the class of each cell, given that of each value. The codes are used up."""
        recode(self.codes.reshape(-1), classes)
        return self.codes


class VerdictTable(NamedTuple):
    """A table's names and cells. A long one has the item and the member of each cell in `rows`."""

    items: Any
    members: Any
    verdicts: Cells
    rows: tuple[Codes, Codes] | None
    order: list[Any] | None  # that of ordered categoricals


def as_frame(verdicts: Any) -> pd.DataFrame:
    """Return any table as a DataFrame, with each verdict of the type that it had."""
    if hasattr(verdicts, "toarray"):
        raise TypeError(
            "verdicts is a sparse matrix, whose zeros may be verdicts or abstentions: pass a row "
            "for each verdict, and name its columns with item=, judge= and verdict="
        )
    if type(verdicts).__module__.startswith("polars") and hasattr(verdicts, "columns"):
        verdicts = verdicts.to_dict(as_series=False)
    if isinstance(verdicts, list | tuple) and verdicts and isinstance(verdicts[0], Mapping):
        verdicts = pd.DataFrame(verdicts)
    if isinstance(verdicts, pd.DataFrame | Mapping):
        frame = pd.DataFrame(verdicts)
    else:
        cells = verdicts if isinstance(verdicts, np.ndarray) else np.array(verdicts, dtype=object)
        if cells.ndim != 2:
            raise ValueError(
                "verdicts must be a table of items by members, whose rows have the same length "
                f"(None is an abstention); got shape {cells.shape}"
            )
        if not cells.dtype.isnative:  # pandas cannot hash those
            cells = cells.astype(cells.dtype.newbyteorder("="))
        if np.ma.is_masked(cells):
            cells = np.where(np.ma.getmaskarray(cells), np.array(None), cells.astype(object))
        frame = pd.DataFrame(
            cells, dtype=object if cells.dtype.kind in "OSTU" else None, copy=False
        )
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].unique().tolist()
        raise ValueError(f"several columns are called {listed(repeated)}: give each its own name")
    return frame


def lay_out(frame: pd.DataFrame, item: Any, judge: Any, verdict: Any, gold: Any) -> VerdictTable:
    """Read the columns in their roles. `gold` is a column that is no member, or None."""
    roles = {"item": item, "judge": judge, "verdict": verdict, "gold": gold}
    named = {role: name for role, name in roles.items() if name is not None}
    for role, name in named.items():
        if name not in frame.columns:
            hint = suggestion(name, map(str, frame.columns))
            raise ValueError(
                f"{role}={name!r} is not a column{hint}; the columns are "
                f"{listed(frame.columns.tolist(), 12)}"
            )
    if len(set(named.values())) < len(named):
        raise ValueError(f"each of {', '.join(named)} needs a column of its own, got {named}")
    if judge is None and verdict is None:
        items = frame.index if item is None else pd.Index(frame[item])
        table = frame.drop(columns=list(named.values())) if named else frame
        return VerdictTable(items, table.columns, _table_cells(table), None, _order(table))
    if item is None or judge is None or verdict is None:
        raise ValueError("a table with a row for each verdict needs item=, judge= and verdict=")
    (item_codes, items), (member_codes, members) = _names(frame[item]), _names(frame[judge])
    rows = item_codes, member_codes
    return VerdictTable(items, members, cells_of(frame[verdict]), rows, _order(frame[[verdict]]))


def cells_of(column: Any) -> Cells:
    """Code a Series or a flat array."""
    codes, values = _factorize(column)
    return Cells(codes, values.tolist())


def _factorize(column: Any) -> tuple[Codes, Any]:
    """Do as `pandas.factorize`, but without hashing where integers can index a table."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind == "i" and len(column):
        cells = np.ascontiguousarray(column, np.int64).view()
        cells.flags.writeable = False  # as pandas' are, so that one kernel serves both
        lowest, highest = extremes(cells)
        if (span := highest - lowest + 1) <= len(cells):
            codes, firsts = np.empty(len(cells), np.int32), np.empty(span, np.int64)
            size = factorize(cells, lowest, np.full(span, -1, np.int32), codes, firsts)
            return codes, firsts[:size]
    try:
        positions, values = pd.factorize(column)
    except TypeError as error:
        raise TypeError(f"each cell must hold one verdict ({error})") from None
    return positions.astype(np.int32), values


def _table_cells(table: pd.DataFrame) -> Cells:
    dtypes = set(table.dtypes)
    if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
        codes, values = cells_of(table.to_numpy().ravel())
        return Cells(codes.reshape(table.shape), values)
    codes, values = np.empty(table.shape, np.int32), []
    for j, (_, column) in enumerate(table.items()):
        own = cells_of(column)
        codes[:, j] = np.where(own.codes < 0, -1, own.codes + len(values))
        values += own.values
    return Cells(codes, values)


def _names(column: pd.Series[Any]) -> tuple[Codes, Any]:
    codes, names = _factorize(column)
    if codes.min(initial=0) < 0:
        n_blank = np.count_nonzero(codes < 0)
        raise ValueError(
            f"{shown(column.name)} is blank in {counted(int(n_blank), 'row')}, first in row "
            f"{column.index[int(codes.argmin())]}: each verdict needs its item and its judge"
        )
    return codes, pd.Index(np.asarray(names), name=column.name)


def _order(table: pd.DataFrame) -> list[Any] | None:
    dtype, *others = set(table.dtypes) or [None]
    is_ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered and not others
    return dtype.categories.tolist() if is_ordered else None  # type: ignore[union-attr]


def gold_cells(gold: Any, layout: VerdictTable, *, is_column: bool) -> tuple[Any, Cells]:
    """Return gold labels, and the item of each: -1 if it is not in the table."""
    if isinstance(gold, Mapping):
        gold = pd.Series(list(gold.values()), list(gold), dtype=object)
    if is_column and layout.rows is not None:
        return layout.rows[0], cells_of(gold)
    if isinstance(gold, pd.Series) and not is_column and not gold.index.equals(layout.items):
        if not layout.items.is_unique:
            raise ValueError("gold is matched by item, but some items have the same name")
        return layout.items.get_indexer(gold.index), cells_of(gold)
    if not isinstance(gold, pd.Series):
        if layout.rows is not None:
            raise TypeError("with a row for each verdict, gold is a column's name, dict or Series")
        gold = np.array(gold, dtype=object)
    if gold.shape != (len(layout.items),):
        raise ValueError(
            f"gold must have a label or None for each of {counted(len(layout.items), 'item')}, "
            f"got shape {gold.shape}; a dict of item to label may have fewer"
        )
    return np.arange(len(gold)), cells_of(gold)


def gold_by_item(places: Any, labels: Codes, items: Any) -> tuple[Codes, list[str]]:
    """Return each item's gold class or -1, and a caution if some labels found no item."""
    n_lost = int(np.count_nonzero((places < 0) & (labels >= 0)))
    kept, gold = (places >= 0) & (labels >= 0), np.full(len(items), -1, np.int32)
    places, labels = places[kept], labels[kept]
    if n_lost and not len(places):
        raise ValueError(
            f"no gold label belongs to an item: the items are {listed(items[:7].tolist(), 3)}"
        )
    gold[places] = labels
    if len(clashes := places[gold[places] != labels]):
        raise ValueError(
            f"item {shown(items[clashes[0]])} has different gold labels; see {option('gold')}"
        )
    return gold, [f"Left out {counted(n_lost, 'gold label')} of unknown items."] * bool(n_lost)
