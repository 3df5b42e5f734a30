"""Checks of the shapes, weights, selections and requests that reach the measure kernels."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.checks import check_float, suggestion
from fastens._core.labels import as_array, as_table
from fastens._core.wording import counted
from fastens_kernels.measures.statistics import PAIRWISE

MAX_PAIRED_MEMBERS = 10_000  # 800 MB of counts


def check_table(values: Any, name: str) -> tuple[Any, list[str] | None]:
    """Return a table with a row for each sample, and its columns' names if it has any."""
    table = as_table(values, name)
    if table.ndim != 2:
        raise ValueError(f"{name} must be 2-D (n_samples, n_members), got shape {table.shape}")
    check_not_empty(name, *table.shape)
    columns = getattr(values, "column_names", getattr(values, "columns", None))
    return table, None if columns is None else [str(column) for column in columns]


def check_not_empty(name: str, n_samples: int, n_members: int) -> None:
    """Refuse votes without rows or without members."""
    if n_samples == 0 or n_members == 0:
        raise ValueError(f"{name} has no {'members' if n_samples else 'rows'}")


def check_oracle(correct: NDArray[Any]) -> NDArray[np.bool_]:
    """Return right-or-wrong outputs as booleans. Anything but 0 and 1 is refused."""
    if correct.dtype == bool:
        return correct
    if correct.dtype.kind in "iufO":
        try:
            right: NDArray[np.bool_] = correct == 1
            valid = right | (correct == 0)
        except TypeError:  # pandas.NA has no truth value
            found = "a missing value"
        else:
            if valid.all():
                return right
            found = repr(correct[~valid].item(0))
    else:
        found = f"dtype {correct.dtype}"
    raise ValueError(
        f"correct must hold only True and False, or 0 and 1, but has {found}; "
        "for predicted labels, use Votes(predictions, y)"
    )


def check_weights(weights: Any, *shapes: tuple[int, ...]) -> NDArray[np.float64]:
    """Return a copy of the members' weights, which must have one of these shapes."""
    try:
        given = as_array(weights, "weights")
        weights = given.astype(np.float64, "C", "unsafe" if given.dtype == object else "same_kind")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"weights must be numbers ({error})") from error
    if weights.shape not in shapes:
        raise ValueError(
            f"weights must have shape {' or '.join(map(str, shapes))}, one for each member, "
            f"got {weights.shape}"
        )
    if not np.isfinite(weights).all():
        raise ValueError("weights must be finite")
    if not weights.any(axis=-1).all():
        raise ValueError("an ensemble's weights are all zero, so it casts no vote")
    return np.asarray(weights)


def normalize(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scale each ensemble's weights so that their absolute values sum to 1."""
    scaled: NDArray[np.float64] = weights / abs(weights).max(axis=-1, keepdims=True)  # no overflow
    scaled /= abs(scaled).sum(axis=-1, keepdims=True)
    return scaled


def are_equal(weights: NDArray[np.float64]) -> Any:
    """Tell, for each ensemble, whether its weights amount to a plain count of members."""
    return ((weights == weights[..., :1]) & (weights > 0)).all(axis=-1)


def check_undefined(undefined: object) -> float | None:
    """Return the value of an undefined pair. NaN, like None, leaves the pair out."""
    if undefined is None or (isinstance(undefined, Real) and math.isnan(undefined)):
        return None
    return check_float("undefined", undefined)


def check_pair_limit(n_members: int, measures: Collection[str] = PAIRWISE) -> None:
    """Refuse a table of all pairs that is too large, if these measures need one."""
    if n_members > MAX_PAIRED_MEMBERS and PAIRWISE.keys() & set(measures):
        raise ValueError(
            f"the table of all pairs is limited to {MAX_PAIRED_MEMBERS:,} members, and there are "
            f"{n_members:,}; all measures except q, phi and pairwise_kappa work without it"
        )


def select(
    selection: Any, size: int, what: str, names: list[str] | None = None
) -> NDArray[np.intp]:
    """Turn indices, a mask, a slice or names into positions in ``range(size)``."""
    if isinstance(selection, slice):
        return np.arange(*selection.indices(size))
    chosen = np.atleast_1d(as_array(selection, what))
    if chosen.ndim != 1:
        raise ValueError(f"{what} must be 1-D, got shape {chosen.shape}")
    if chosen.size == 0:
        return np.empty(0, np.intp)
    if chosen.dtype == bool:
        if len(chosen) != size:
            raise IndexError(f"a mask of {what} must have length {size:,}, got {len(chosen):,}")
        return np.flatnonzero(chosen)
    if names is not None and all(isinstance(name, str) for name in chosen):
        return _select_by_name(chosen.tolist(), names)
    if chosen.dtype.kind not in "iu":
        others = "a mask or a slice" if names is None else "a mask, a slice or names"
        raise TypeError(f"{what} must be integers, {others}; got dtype {chosen.dtype}")
    for index in int(chosen.min()), int(chosen.max()):
        if not -size <= index < size:
            raise IndexError(f"index {index} is out of range for {counted(size, what[:-1])}")
    return chosen.astype(np.intp) % size


def _select_by_name(chosen: list[str], names: list[str]) -> NDArray[np.intp]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    for name in chosen:
        if name not in positions:
            raise ValueError(f"no member is named {name!r}{suggestion(name, names)}")
        if len(positions[name]) > 1:
            raise ValueError(f"{len(positions[name])} members are named {name!r}; use indices")
    return np.array([positions[name][0] for name in chosen], np.intp)
