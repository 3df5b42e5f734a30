"""What a model's columns mean, and its rows as the one matrix that every kernel takes.

In that matrix a missing value is NaN, and a category is its *level*: a number from 0 that is unique
across all columns, so that one array with a row for each level serves a whole table. Levels are
given out as categories are learned, and never change. A schema itself never changes either:
`learn` returns another, so rows that are refused leave no trace.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastens._core.tables import Factor, Table, factorize
from fastens._core.values import (
    LARGEST_VALUE,
    as_text,
    check_values,
    in_other_type,
    is_time,
    locate,
    parse_numbers,
    text_columns,
)

MAX_KEYS = 100_000

Book = dict[Any, int]
"""One column's categories, each with its level."""


class Bucket(NamedTuple):
    """The category of all values with one hash, in a column that has no room for more."""

    hashed: int
    mark: None = None  # sets it apart from a user's tuple of one number


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns that a model has learned. A column's first value decides what it holds."""

    allow_nan: bool = True
    categorical: bool = False  # numbers are categories too
    max_categories: int = 10_000  # in a column; later ones share as many buckets
    is_streamed: bool = False  # what a column holds must not depend on any later row

    names: tuple[Any, ...] | None = None
    n_columns: int = 0
    n_first: int | None = None  # the columns of the first row; later keys follow them
    books: dict[int, Book] = field(default_factory=dict)  # by column
    empty: frozenset[int] = frozenset()  # columns that have had no value
    owners: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))  # by level
    _blank: dict[Any, float] = field(init=False, repr=False)  # a row in which all is missing

    def __post_init__(self) -> None:
        object.__setattr__(self, "_blank", dict.fromkeys(self.names or (), math.nan))

    @property
    def n_levels(self) -> int:
        """The number of categories in all columns together."""
        return len(self.owners)

    def categories(self) -> dict[Any, list[Any]]:
        """Return each categorical column's values, by its name or else its position."""
        return {
            j if self.names is None else self.names[j]: [v for v in book if type(v) is not Bucket]
            for j, book in sorted(self.books.items())
        }

    def goes_by_name(self, labels: Iterable[Any]) -> bool:
        """Tell whether pandas' labels name columns, unlike its default of 0, 1, 2 and so on."""
        return self.names is not None and any(
            isinstance(label, str) or label in self._blank for label in labels
        )

    def learn(self, table: Table) -> Schema:
        """Return the schema that also knows a table's columns and categories; or this one."""
        table = self._by_position(table)
        schema = self._widened(table)
        table = schema._arranged(table)
        schema = schema._typed(table)
        # Row by row, so that no level depends on how a stream is cut into tables.
        new = sorted(
            (row, j, value)
            for j, book in schema.books.items()
            for value, row in schema._factor(table, j).firsts().items()
            if value not in book
        )
        return schema._with_categories([(j, value) for _, j, value in new])

    def learn_texts(self, x: Any) -> Schema:
        """Do as `learn` for the text in one row's known columns of categories, with no table."""
        if isinstance(x, dict):
            x = [x.get(name) for name in self.names] if self.names else None
        if not isinstance(x, list | tuple) or len(x) != self.n_columns:
            return self
        texts = [(j, x[j]) for j in sorted(self.books) if type(x[j]) is str]
        return self._with_categories([(j, text) for j, text in texts if text not in self.books[j]])

    def _with_categories(self, new: list[tuple[int, Any]]) -> Schema:
        """Return the schema with a level for each of these columns' values, in this order."""
        books, owners = {j: dict(self.books[j]) for j in {j for j, _ in new}}, list[int]()
        for j, value in new:
            if (key := self._key(books[j], value)) not in books[j]:
                books[j][key] = self.n_levels + len(owners)
                owners.append(j)
        if not owners:
            return self
        levels = np.concatenate([self.owners, owners], dtype=np.int32)
        return replace(self, books=self.books | books, owners=levels)

    def encode(self, table: Table) -> NDArray[np.float64]:
        """Return a table's matrix. A key or a category that was not learned counts as missing."""
        table = self._arranged(self._by_position(table))
        X = table.numbers.copy() if self.books or table.factors else table.numbers
        for j, book in self.books.items():
            factor = self._factor(table, j)
            X[:, j] = factor.spread([self._level(book, value) for value in factor.values])
        for j, factor in table.factors.items():
            if j not in self.books and j not in self.empty:
                X[:, j] = parse_numbers(factor, table.name(j))
        check_values(X, table, self.allow_nan)
        return X

    def encode_row(self, x: Any, learning: bool) -> Any:
        """Return one row's values, or None if it is new or odd enough to need `encode`.

        This is the path of `learn_one` and `predict_one`, where a microsecond counts.
        """
        if type(x) is dict:
            if tuple(x) != self.names:
                x = self._blank | x
                if self.names is None or (learning and len(x) > self.n_columns):
                    return None
            values = list(x.values())[: self.n_columns]
        else:
            values = x.tolist() if isinstance(x, np.ndarray) else x
            if type(values) not in (list, tuple) or len(values) != self.n_columns:
                return None
        try:
            if self.books:
                values = list(values)
                for j, book in self.books.items():
                    level = book.get(value := values[j])
                    values[j] = self._unlisted(book, value, learning) if level is None else level
            try:
                size = math.hypot(*values)
            except TypeError:
                values, size = [math.nan if v is None or v != v else v for v in values], math.nan
            if size != size:
                size = math.hypot(*[value for value in values if value == value])
        except (TypeError, ValueError, OverflowError, KeyError):
            return None
        if learning and self.empty and any(values[j] == values[j] for j in self.empty):
            return None
        return values if size < LARGEST_VALUE else None

    def _unlisted(self, book: Book, value: Any, learning: bool) -> float:
        """Return the level of a value that is not in its book. KeyError if there is more to do."""
        if value is None or (type(value) is float and value != value):
            return math.nan
        level = self._level(book, value)
        if type(value) is not str or (learning and level != level):
            raise KeyError(value)
        return level

    def _key(self, book: Book, value: Any) -> Any:
        if value in book:
            return value
        if (type(value) is str) != (type(next(iter(book), value)) is str):  # "7" is the category 7
            other = in_other_type(value)
            if other in book:
                return other
        if len(book) < self.max_categories:
            return value
        value = int(value) if type(value) is bool else value  # as in a dict, True is 1
        return Bucket(zlib.crc32(as_text(value).encode()) % self.max_categories)

    def _level(self, book: Book, value: Any) -> float:
        return book.get(self._key(book, value), math.nan)

    def _by_position(self, table: Table) -> Table:
        """Drop a frame's labels if they name no columns, lest every value count as missing."""
        if self.names is None or table.names is None or table.is_keyed:
            return table
        return table if self.goes_by_name(table.names) else replace(table, names=None)

    def _widened(self, table: Table) -> Schema:
        """Return the schema with the columns that are new in a table."""
        names, width = table.names, table.numbers.shape[1]
        if self.n_first is None:
            is_named = (
                table.is_keyed or len({n for n in names or () if isinstance(n, str)}) == width
            )
            first = width if table.n_first_keys is None else table.n_first_keys
            schema = replace(self, names=names if is_named else None, n_first=first)
        elif self.names is None or names is None or self._blank.keys() >= set(names):
            return self
        else:
            late = [name for name in names if name not in self._blank]
            schema, width = replace(self, names=(*self.names, *late)), self.n_columns + len(late)
        if table.is_keyed and width > MAX_KEYS:
            raise ValueError(f"the rows have more than {MAX_KEYS:,} different keys")
        empty = self.empty.union(range(self.n_columns, width))
        return replace(schema, n_columns=width, empty=empty)

    def _arranged(self, table: Table) -> Table:
        if self.names is not None and table.names is not None:
            return table.arranged(self.names)
        if table.is_keyed:
            raise ValueError("x is a dict, but the model began with rows that had no names")
        if table.numbers.shape[1] != self.n_columns:
            raise ValueError(f"X has {table.numbers.shape[1]} features, not {self.n_columns}")
        return table if self.names is None else replace(table, names=self.names)

    def _typed(self, table: Table) -> Schema:
        """Return the schema in which the columns that get their first value here have a type."""
        if not self.empty:
            return self
        values = {j: table.factors[j].present() for j in self.empty & table.factors.keys()}
        values = {j: found for j, found in values.items() if found}
        lacking = [j for j in np.flatnonzero(np.isnan(table.numbers[:1]).all(0)) if j in self.empty]
        empty = {int(j) for j in lacking if j not in values and np.isnan(table.numbers[:, j]).all()}
        if empty == self.empty:
            return self
        if self.categorical:
            coded = set(self.empty - empty)
        else:
            declared = {j for j in values if table.factors[j].is_declared}
            together: dict[int, dict[int, list[Any]]] = {}  # in a stream, by their first rows
            for j in values.keys() - declared:
                row = int((table.factors[j].positions >= 0).argmax()) if self.is_streamed else 0
                together.setdefault(row, {})[j] = values[j][:1] if self.is_streamed else values[j]
            coded = declared.union(*map(text_columns, together.values()))
        books: dict[int, Book] = self.books | {j: {} for j in sorted(coded)}
        return replace(self, books=books, empty=frozenset(empty))

    def _factor(self, table: Table, j: int) -> Factor:
        """Return a column of categories, checked."""
        factor = table.factors.get(j) or factorize(table.numbers[:, j], j)
        first = next(iter(self.books[j] or factor.values), None)
        takes_numbers = self.categorical or factor.is_declared or isinstance(first, Number)
        takes_times = takes_numbers or is_time(next(iter(self.books[j]), None))
        for value in factor.values:
            if type(value) is not str and not takes_times and is_time(value):
                raise ValueError(
                    f"X has the time {value} at {locate(factor, value, table.name(j))}: convert it "
                    "to numbers, or make the column a pandas categorical"
                )
            if type(value) is str or not isinstance(value, Number):
                continue
            if isinstance(value, float) and math.isinf(value):
                raise ValueError(f"X has infinity at {locate(factor, value, table.name(j))}")
            if not takes_numbers and value not in self.books[j]:
                raise ValueError(
                    f"X has the number {value!r} at {locate(factor, value, table.name(j))}, which "
                    "holds text: give a column numbers or text, or make it a pandas categorical"
                )
        return factor
