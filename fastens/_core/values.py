"""The values in a table's cells: which are numbers, which are categories, and which are refused."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.tables import Factor, Table

LARGEST_VALUE = 1e100  # so that no sum of squares overflows


def text_columns(columns: Mapping[int, list[Any]]) -> set[int]:
    """Return those that hold categories, of some columns that are not plain numbers.

    Digits alone, such as a postal code, are a category. But a table with fractions written as text
    has come from a reader that converts nothing, and all its text that spells a number is one.
    Such a reader gives a missing number as an empty string.
    """
    text = {j for j, values in columns.items() if not isinstance(values[0], Number)}
    numerals = {j for j in text if _are_numerals(v for v in columns[j] if v != "")}
    is_unconverted = any("." in str(value) for j in numerals for value in columns[j])
    return text - numerals if is_unconverted else text


def _are_numerals(values: Iterable[Any]) -> bool:
    try:
        for value in values:
            float(value)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def as_text(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()  # 3.0 is the category 3
    return repr(int(value) if whole else value)


def in_other_type(value: Any) -> Any:
    """Return a number as text, or text as the number that it spells, or else None."""
    if type(value) is not str:
        return as_text(value) if isinstance(value, Number) else None
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value)
    return None


def is_time(value: Any) -> bool:
    return isinstance(value, date | time | timedelta) or type(value).__name__ == "Period"


def locate(factor: Factor, value: Any, name: Any) -> str:
    return f"row {factor.firsts().get(value)}, column {name!r}"


def parse_numbers(factor: Factor, name: Any) -> NDArray[np.float64]:
    """Return the numbers of a numeric column that were given as text or as objects."""
    numbers = dict.fromkeys(factor.values, math.nan)
    for value in factor.present():
        try:
            numbers[value] = math.nan if value == "" else float(value)
        except OverflowError:
            numbers[value] = math.inf
        except TypeError as error:
            raise TypeError(f"X has {value!r} at {locate(factor, value, name)}: {error}") from None
        except ValueError:
            raise ValueError(
                f"X has text {value!r} at {locate(factor, value, name)}, which holds numbers: "
                "give None for a missing value, or make the column a pandas categorical"
            ) from None
    return factor.spread(list(numbers.values()))


def check_values(X: NDArray[np.float64], table: Table, allow_nan: bool) -> None:
    lowest, highest = (np.fmin, np.fmax) if allow_nan else (np.minimum, np.maximum)
    low, high = lowest.reduce(X, None, initial=0.0), highest.reduce(X, None, initial=0.0)
    if low >= -LARGEST_VALUE and high <= LARGEST_VALUE:
        return
    bad = np.abs(X) > LARGEST_VALUE if allow_nan else ~(np.abs(X) <= LARGEST_VALUE)
    row, column = divmod(int(bad.argmax()), X.shape[1])
    value, place = X[row, column], f"row {row}, column {table.name(column)!r}"
    if np.isfinite(value):
        raise ValueError(f"X has {value:g} at {place}; the limit is {LARGEST_VALUE:g} in size")
    what = "NaN (a missing value)" if np.isnan(value) else "infinity"
    raise ValueError(f"X has {what} at {place}")
