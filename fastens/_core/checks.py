"""Checks of user input. Each returns the value in the one form that the kernels take."""

import math
import os
import secrets
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

_INT64_MAX = 2**63 - 1


def check_int(name: str, value: object, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an int within the bounds, and always within 64 bits."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    number = int(value)
    maximum = _INT64_MAX if maximum is None else maximum
    if number < minimum:
        raise ValueError(f"{name} must be at least {minimum:,}, got {number:,}")
    if number > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, got {number:,}")
    return number


def check_float(
    name: str,
    value: object,
    minimum: float | None = None,
    maximum: float | None = None,
    *,
    exclusive: bool = False,
) -> float:
    """Return `value` as a finite float within the bounds; `exclusive` leaves both bounds out."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, got {number}")
    if minimum is not None and (number <= minimum if exclusive else number < minimum):
        relation = "greater than" if exclusive else "at least"
        raise ValueError(f"{name} must be {relation} {minimum}, got {number}")
    if maximum is not None and (number >= maximum if exclusive else number > maximum):
        relation = "less than" if exclusive else "at most"
        raise ValueError(f"{name} must be {relation} {maximum}, got {number}")
    return number


def check_count(name: str, value: object, total: int, limit: int) -> int:
    """Return a count up to `limit` that is given as an integer, or as a share of `total`."""
    if isinstance(value, Integral):
        return check_int(name, value, 1, limit)
    check_float(name, value, 0, exclusive=True)
    return max(1, int(check_float(name, value, 0, 1) * total))


def check_bool(name: str, value: object) -> bool:
    """Return `value` as a bool, refusing what is merely truthy, such as ``"no"``."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def check_choice(name: str, value: object, choices: Iterable[T]) -> T:
    """Return the choice that equals `value`; the error lists them and suggests the nearest."""
    options = list(choices)
    for option in options:
        if isinstance(value, type(option)) and value == option:
            return option
    names = [str(option) for option in options]
    raise ValueError(
        f"{name} must be one of {', '.join(names)}; got {value!r}{suggestion(value, names)}"
    )


def refuse_class(name: str, value: object) -> None:
    """Say so if a class was given in place of its instance."""
    if isinstance(value, type):
        kind = value.__name__
        raise TypeError(f"{name} must be an instance, not the class {kind}: write {kind}()")


def suggestion(value: object, names: Iterable[str]) -> str:
    """Return `` (did you mean 'x'?)`` for the name nearest to `value`, or "" if none is near."""
    by_folded = {name.casefold(): name for name in names}
    close = get_close_matches(value.casefold(), by_folded, n=1) if isinstance(value, str) else []
    return f" (did you mean {by_folded[close[0]]!r}?)" if close else ""


def resolve_seed(random_state: object) -> int:
    """Turn a `random_state` into a seed in [0, 2**63). A generator is advanced by one draw."""
    if random_state is None:
        return secrets.randbits(63)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**63, dtype=np.int64))
    if not isinstance(random_state, Integral):
        raise TypeError(
            "random_state must be None, an integer, or a NumPy Generator or RandomState, "
            f"got {random_state!r}"
        )
    return check_int("random_state", random_state, 0)


def resolve_jobs(n_jobs: object) -> int:
    """Turn `n_jobs` into a thread count: None is 1, -1 every usable core, -2 all but one."""
    if n_jobs is None:
        return 1
    count = check_int("n_jobs", n_jobs, -_INT64_MAX)
    if count == 0:
        raise ValueError("n_jobs must not be 0: give a number of threads, or -1 for every core")
    return count if count > 0 else max(1, _usable_cores() + 1 + count)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_features(X: Any, *, allow_nan: bool = False) -> NDArray[np.float64]:
    """Return `X` as a C-contiguous, aligned, writable float64 matrix, copying only if needed.

    Errors give the first bad cell: its row from 0, and its column by name if it has one.
    """
    if hasattr(X, "toarray"):
        raise TypeError("X is a sparse matrix, which is not supported: pass X.toarray()")
    try:
        cells = np.asarray(X)
    except ValueError as error:
        raise ValueError("X must be a table whose rows all have the same length") from error
    if cells.ndim != 2:
        hint = "; for a single feature, use X.reshape(-1, 1)" if cells.ndim == 1 else ""
        raise ValueError(f"X must be 2-D (n_samples, n_features), got shape {cells.shape}{hint}")
    if cells.size == 0:
        raise ValueError(f"X needs at least one row and one column, got shape {cells.shape}")
    if cells.dtype.kind in "cmMV":
        raise ValueError(f"X must hold real numbers, got dtype {cells.dtype}")

    columns = getattr(X, "columns", range(cells.shape[1]))
    try:
        with np.errstate(over="ignore"):  # reported below, as infinity
            features = np.require(cells, np.float64, ["C", "A", "W", "E"])
    except (TypeError, ValueError, OverflowError):
        features = _convert_by_column(cells, columns)
    if np.ma.is_masked(X):
        features = np.where(X.mask, np.nan, features).copy(order="C")

    bad = np.isinf(features) if allow_nan else ~np.isfinite(features)
    if bad.any():
        row, column = divmod(int(bad.argmax()), bad.shape[1])
        what = "NaN (a missing value)" if np.isnan(features[row, column]) else "infinity"
        raise ValueError(f"X has {what} at row {row}, column {list(columns)[column]!r}")
    return features


def _convert_by_column(cells: NDArray[Any], columns: Iterable[object]) -> NDArray[np.float64]:
    """Convert what NumPy refused: pandas' NA becomes NaN, and anything else is located."""
    features = np.empty(cells.shape)
    for j, name in enumerate(columns):
        try:
            features[:, j] = cells[:, j]
        except (TypeError, ValueError, OverflowError):
            features[:, j] = [_number(cell, i, name) for i, cell in enumerate(cells[:, j].tolist())]
    return features


def _number(cell: Any, row: int, column: object) -> float:
    if cell is None or type(cell).__name__ == "NAType":  # by name, to spare importing pandas
        return math.nan
    try:
        return float(cell)
    except OverflowError:
        return math.inf
    except TypeError as error:
        raise TypeError(f"X has {cell!r} at row {row}, column {column!r}: {error}") from None
    except ValueError:
        raise ValueError(
            f"X has text {cell!r} at row {row}, column {column!r}: features must be numbers"
        ) from None
