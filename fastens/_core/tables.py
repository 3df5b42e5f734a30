"""Any table that a user gives, as a matrix of numbers and some columns of other values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.labels import as_array, is_pandas

_NUMERIC = {"floating", "integer", "mixed-integer-float", "boolean", "empty"}


class Factor(NamedTuple):
    """A column as its distinct `values`, and each row's position among them, or -1 if missing."""

    positions: NDArray[np.intp]
    values: list[Any]
    is_declared: bool = False  # as categories, whatever its values are

    def spread(self, codes: Any) -> NDArray[np.float64]:
        """Return each row's code, given each value's, with NaN for a missing one."""
        return np.append(np.asarray(codes, np.float64), np.nan)[self.positions]

    def firsts(self) -> dict[Any, int]:
        """Return the values that some row has, each with its first row, in the order of those."""
        n_rows = len(self.positions)
        rows = np.full(len(self.values) + 1, n_rows)  # the last is for missing values
        np.minimum.at(rows, self.positions, np.arange(n_rows))
        order = np.argsort(rows[:-1])[: np.count_nonzero(rows[:-1] < n_rows)]
        return dict(zip(map(self.values.__getitem__, order), rows[order].tolist(), strict=True))

    def present(self) -> list[Any]:
        """Return the values that some row has, in the order of their first rows."""
        return list(self.firsts())


@dataclass(frozen=True)
class Table:
    """Rows, before any model has said what their columns mean."""

    numbers: NDArray[np.float64]  # NaN where a value is missing, and throughout each factor
    factors: dict[int, Factor] = field(default_factory=dict)
    names: tuple[Any, ...] | None = None
    n_first_keys: int | None = None  # of rows given as dicts: how many names the first one has
    source: Any = None  # the dicts; or the array or frame, for scikit-learn's checks of its columns

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_keyed(self) -> bool:
        """Whether the rows are dicts, in which a key may be absent, or new."""
        return self.n_first_keys is not None

    def name(self, column: int) -> Any:
        """Return a column's name, or else its position."""
        return column if self.names is None else self.names[column]

    def take(self, rows: Any) -> Table:
        """Return some of the rows."""
        factors = {j: f._replace(positions=f.positions[rows]) for j, f in self.factors.items()}
        return replace(self, numbers=self.numbers[rows], factors=factors)

    def arranged(self, names: tuple[Any, ...]) -> Table:
        """Return these columns, in this order. One that the table lacks is missing throughout."""
        if names == self.names:
            return self
        position = {name: j for j, name in enumerate(self.names or ())}
        found = {k: position[name] for k, name in enumerate(names) if name in position}
        numbers = np.full((len(self), len(names)), np.nan)
        numbers[:, list(found)] = self.numbers[:, list(found.values())]
        factors = {k: self.factors[j] for k, j in found.items() if j in self.factors}
        return replace(self, numbers=numbers, factors=factors, names=names)


def read_table(X: Any, *, categorical: bool = False) -> Table:
    """Read an array, a list of rows or of dicts, or a table of pandas, Polars or Arrow.

    If `categorical`, every column becomes a factor, which keeps large integers apart.
    """
    if isinstance(X, Table):
        return X
    if hasattr(X, "toarray"):
        raise TypeError("X is a sparse matrix, which is not supported: pass X.toarray()")
    if isinstance(X, list | tuple) and X and isinstance(X[0], Mapping):
        return _read_dicts(X, categorical)
    X = as_pandas(X)
    if is_pandas(X) and X.ndim == 2 and X.size:
        return _read_frame(X, categorical)
    cells = np.where(X.mask, np.nan, X) if np.ma.is_masked(X) else as_array(X, "X")
    if cells.ndim != 2 or cells.size == 0 or cells.dtype.kind == "c":
        from sklearn.utils.validation import check_array

        check_array(cells, dtype=None, ensure_all_finite=False)  # raises the familiar error
    if cells.dtype.kind in "biuf" and not categorical:
        return Table(_as_floats(cells), source=cells)
    return replace(_read_columns(cells.T, len(cells), None, categorical), source=cells)


def coded_table(
    X: NDArray[np.float64], names: Sequence[str], categories: Mapping[str, Sequence[str]]
) -> Table:
    """Return a file's rows, whose categories are positions in these lists, to be read by name."""
    coded = {j: list(categories[name]) for j, name in enumerate(names) if name in categories}
    factors = {
        j: Factor(np.nan_to_num(X[:, j], nan=-1).astype(np.intp), values, True)
        for j, values in coded.items()
    }
    numbers = X.copy() if coded else X
    numbers[:, list(coded)] = np.nan
    return Table(numbers, factors, tuple(names), len(names))


def as_pandas(X: Any) -> Any:
    """Return a table of Polars or Arrow as one of pandas, and anything else as it is."""
    library = type(X).__module__.partition(".")[0]
    if library == "pyarrow" and hasattr(X, "column_names"):
        return X.to_pandas()
    if library == "polars" and hasattr(X, "get_columns"):  # its to_pandas would need pyarrow
        import pandas as pd

        coded = {n: "category" for n, t in X.schema.items() if str(t).startswith(("Cat", "Enum"))}
        return pd.DataFrame({c.name: c.to_numpy() for c in X.get_columns()}).astype(coded)
    return X


def _as_floats(cells: Any) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):  # the schema reports infinity
        return np.require(cells, np.float64, ["C", "A", "W", "E"])


def _read_frame(frame: Any, categorical: bool) -> Table:
    names, types = tuple(frame.columns), set(frame.dtypes)
    if all(isinstance(t, np.dtype) and t.kind in "biuf" for t in types) and not categorical:
        return Table(_as_floats(frame.to_numpy(np.float64)), names=names, source=frame)
    columns = (column.array for _, column in frame.items())
    return replace(_read_columns(columns, len(frame), names, categorical), source=frame)


def _read_dicts(rows: Any, categorical: bool) -> Table:
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        raise TypeError("the rows of X must all be dicts, or none of them")
    names = tuple(dict.fromkeys(chain.from_iterable(rows)))
    columns = (np.fromiter((row.get(name) for row in rows), object, len(rows)) for name in names)
    table = _read_columns(columns, len(rows), names, categorical)
    return replace(table, n_first_keys=len(rows[0]), source=rows)


def _read_columns(
    columns: Any, n_rows: int, names: tuple[Any, ...] | None, categorical: bool
) -> Table:
    columns = list(columns)
    table = Table(np.full((n_rows, len(columns)), np.nan), {}, names)
    for j, column in enumerate(columns):
        if column.dtype.kind in "cmM" and not categorical:
            raise ValueError(
                f"X must hold real numbers or categories, but column {table.name(j)!r} has dtype "
                f"{column.dtype}: convert it to numbers"
            )
        numbers = None if categorical else _numbers_in(column)
        if numbers is None:
            table.factors[j] = factorize(column, table.name(j))
        else:
            table.numbers[:, j] = numbers
    return table


def _numbers_in(column: Any) -> Any:
    """Return a column as floats, or None if it holds anything but numbers and missing values."""
    import pandas as pd

    if column.dtype.kind not in "biuf" and (
        _is_declared(column) or pd.api.types.infer_dtype(column) not in _NUMERIC
    ):
        return None
    try:
        if type(column) is np.ndarray and column.dtype == object:  # a Series costs a lone row much
            return np.where(pd.isna(column), np.nan, column).astype(np.float64)
        return pd.Series(column, dtype=column.dtype).to_numpy(np.float64, na_value=np.nan)
    except OverflowError:  # an integer beyond any float: the schema says where it is
        return None


def _is_declared(column: Any) -> bool:
    return str(column.dtype).startswith(("category", "dictionary"))


def factorize(column: Any, name: Any) -> Factor:
    """Return a column's distinct values: a categorical's in their order, others as they come."""
    import pandas as pd

    if isinstance(column, pd.Categorical):
        return Factor(column.codes.astype(np.intp), column.categories.tolist(), True)
    try:
        # pandas 2's function warns about its own wrapper of a NumPy array.
        is_numpy = isinstance(column, np.ndarray)
        positions, distinct = pd.factorize(column) if is_numpy else column.factorize()
    except TypeError as error:
        raise TypeError(
            f"column {name!r} of X: each argument must be a string or a number ({error})"
        ) from None
    return Factor(positions, [plain(value) for value in distinct], _is_declared(column))


def plain(value: Any) -> Any:
    """Return a NumPy scalar as Python's own, which can be saved and has one hash everywhere."""
    return value.item() if isinstance(value, np.generic) else value
