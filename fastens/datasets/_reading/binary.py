"""Read what has types of its own: DataFrames, NumPy's files, Parquet and Excel."""

import importlib
import warnings
from typing import IO, Any

import numpy as np
import pandas as pd

from fastens._core.wording import listed, shown
from fastens.datasets._reading import limits
from fastens.datasets._reading.cells import Source, written
from fastens.datasets._reading.delimited import read_sheet
from fastens.datasets._reading.source import Column, Reading
from fastens.datasets._reading.spelling import is_date
from fastens.datasets._reading.streams import damage

_XY_NAMES = [("x", "y"), ("data", "target"), ("features", "labels"), ("arr_0", "arr_1")]
_NUMERIC = {"floating", "integer", "mixed-integer-float", "decimal"}


def read_frame(frame: Any, reading: Reading) -> Source:
    """Take a DataFrame's columns, as one batch."""
    columns, cells = [], []
    for name, values in frame.items():
        columns.append(column := _column(str(name).strip(), values))
        if values.dtype == object and column.kind == "text":  # such as lists, which have no hash
            values = values.map(written, na_action="ignore")
        cells.append(values.array if values.dtype.kind in "mM" else values.values)
    parts = [(cells, range(1, len(frame) + 1))] if frame.size else []
    return Source(columns, reading, parts, markers=frozenset())


def _column(name: str, cells: Any) -> Column:
    values = getattr(cells.dtype, "categories", cells)
    if (kind := pd.api.types.infer_dtype(values)) == "complex":
        raise ValueError(f"column {shown(name)} holds complex numbers")
    if kind in _NUMERIC or kind == "boolean":
        return Column(name, "flag" if kind == "boolean" else "number")
    some = [is_date(written(value)) for value in values.dropna()[:100]]
    levels = tuple(map(written, values)) if getattr(cells.dtype, "ordered", False) else ()
    return Column(name, "date" if some and all(some) else "text", levels)


def read_numpy(stream: IO[bytes], reading: Reading) -> Source:
    """Read one table, or X and y. Pickled objects are refused, as loading them runs code."""
    with damage("NumPy"):
        loaded = np.load(stream, allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    arrays = {name: a.astype(a.dtype.newbyteorder("="), copy=False) for name, a in arrays.items()}
    named = {name.lower(): array for name, array in arrays.items()}
    pairs = [[named[x], named[y]] for x, y in _XY_NAMES if x in named and y in named]
    if not pairs and len(arrays) != 1:
        raise ValueError(f"it holds {listed(list(arrays))}: save one table, or X and y")
    table, y = pairs[0] if pairs else list[Any]([*arrays.values(), None])
    if table.ndim != (1 if table.dtype.names else 2):
        raise ValueError(f"its array has shape {table.shape}: a table needs rows and columns")
    limits.check(table.shape[-1] * (table.ndim == 2), limits.MAX_COLUMNS, "columns")
    if y is None and table.dtype.kind == "U":  # NumPy makes text of numbers that stand beside text
        return read_sheet(table.tolist(), reading)
    names = table.dtype.names or [f"{'x' * len(pairs[:1])}{j + 1}" for j in range(table.shape[1])]
    frame = pd.DataFrame(table, columns=list(names))
    if y is not None and y.shape not in {(len(frame),), (len(frame), 1)}:
        raise ValueError(f"X has shape {table.shape}, but y has shape {y.shape}")
    source = read_frame(frame if y is None else frame.assign(y=y.ravel()), reading)
    source.columns[-1].role = "feature" if y is None else "label"
    return source


def read_parquet(stream: IO[bytes], reading: Reading) -> Source:
    """Read a Parquet file whole."""
    parquet = _extra("pyarrow.parquet", "Parquet")
    with damage("Parquet"):
        file = parquet.ParquetFile(stream)
    limits.check_cells(file.metadata.num_rows * file.metadata.num_columns)
    with damage("Parquet"):
        frame = file.read(use_threads=False).to_pandas(use_threads=False)
    is_indexed = any(frame.index.names)
    return read_frame(frame.reset_index(allow_duplicates=True) if is_indexed else frame, reading)


def read_excel(stream: IO[bytes], reading: Reading) -> Source:
    """Read the visible sheet with most cells. Formulas give the values that were saved."""
    openpyxl, sheets = _extra("openpyxl", "Excel"), dict[str, list[Any]]()
    with damage("workbook"), warnings.catch_warnings(action="ignore"):  # on styles and extensions
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            rows = [row * (row.count(None) < len(row)) for row in sheet.iter_rows(values_only=True)]
            sheets |= {sheet.title: rows} if sheet.sheet_state == "visible" and any(rows) else {}
    if not sheets:
        raise ValueError("it is empty")
    rows = sheets[title := max(sheets, key=lambda title: sum(len(row) for row in sheets[title]))]
    if len(sheets) > 1:
        reading.tell(f"Read sheet {shown(title)}, the largest of {listed(list(sheets))}")
    limits.check_cells((width := max(map(len, rows))) * len(rows))
    cells = ([c if type(c) is float else "" if c is None else str(c) for c in row] for row in rows)
    return read_sheet([row and row + [""] * (width - len(row)) for row in cells], reading)


def _extra(module: str, what: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError(f"{what} files need an extra: pip install 'fastens[formats]'") from None
