"""Members' predictions in the layouts that people have, brought to one array and checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastens._core.labels import as_array, is_pandas
from fastens._core.threads import split
from fastens._core.wording import counted
from fastens_kernels.arrays import Array, Floats

LARGEST = 1e100  # of a prediction or a target, so that sums of squares stay finite
_SLACK = 1e-6  # how far rounding may take a probability out of [0, 1]
_TILE = 1 << 15  # cells at a time, in the cache
_LAYOUTS = (
    "an array of shape (n_samples, n_members) or (n_samples, n_members, n_classes), a DataFrame "
    "with a column for each member, or a dict of each member's predictions"
)


class PredictionArray(NamedTuple):
    """A private copy of what the members predict."""

    values: Floats  # (n_members, n_samples, n_columns); a member of one number has one column
    names: list[Any]
    low: float
    high: float

    def locate(self, wrong: Array) -> tuple[str, tuple[Any, ...]]:
        """Return words for the first cell that is marked wrong, and its index."""
        index = np.unravel_index(wrong.argmax(), wrong.shape)
        return f"row {index[1]:,} of member {self.names[index[0]]!r}", index


def by_name(predictions: Any) -> dict[Any, Any] | None:
    """Return each member's predictions under its name, or None if the members have no names."""
    if isinstance(predictions, Mapping):
        return dict(predictions)
    if hasattr(predictions, "get_columns"):  # a polars DataFrame
        return {column.name: column.to_numpy() for column in predictions.get_columns()}
    if not is_pandas(predictions) or predictions.ndim != 2:
        return None
    if repeated := [name for name, n in Counter(predictions.columns).items() if n > 1]:
        raise ValueError(f"predictions has several columns named {repeated[0]!r}")
    return {name: predictions[name] for name in predictions.columns.unique(0)}


def collect(predictions: Any, classes: Sequence[Any] = (), **beside: Any) -> PredictionArray:
    """Return finite predictions. Columns that are named after `classes` are put in their order.

    `beside` holds other arguments that have a value for each row.
    """
    named = by_name(predictions)
    _check_row_order({f"member {name!r}": each for name, each in (named or {}).items()} | beside)
    if named is None:
        values = _transpose(_numbers(predictions, "predictions"))
        names = list(range(len(values)))
    else:
        values, names = _stack(named, classes), list(named)
    if not values.size:
        raise ValueError("predictions is empty: it needs at least one row and one member")
    found = PredictionArray(values, names, *_extremes(values))
    if not -LARGEST <= found.low <= found.high <= LARGEST:
        where, index = found.locate(~(np.abs(values) <= LARGEST))
        raise ValueError(
            f"{where} is {'NaN' if np.isnan(values[index]) else values[index]}; every member "
            f"needs a finite prediction for every row, of at most {LARGEST:g} in size"
        )
    return found


def check_probabilities(found: PredictionArray) -> None:
    """Refuse what are not probabilities, and mend in place what rounding did to those that are."""
    values = found.values
    if found.low < -_SLACK or found.high > 1 + _SLACK:
        where, index = found.locate((values < -_SLACK) | (values > 1 + _SLACK))
        raise ValueError(
            f"{where} is {values[index]:g}, which is not a probability between 0 and 1: turn "
            "logits or scores into probabilities with a sigmoid or a softmax, and divide "
            "percentages by 100"
        )
    if found.low < 0 or found.high > 1:
        values.clip(0, 1, out=values)
    if (width := values.shape[2]) > 1:
        totals = values @ np.ones(width)
        # Two decimals are the fewest that people save.
        if (wrong := np.abs(totals - 1) > min(0.005 * width, 0.05) + _SLACK).any():
            where, index = found.locate(wrong)
            raise ValueError(
                f"the probabilities in {where} sum to {totals[index]:g}, not to 1: give a "
                "column for every class, and normalize scores"
            )
        np.divide(values, totals[..., None], out=values, where=abs(totals - 1)[..., None] > 1e-12)


def _check_row_order(columns: dict[str, Any]) -> None:
    """Refuse pandas objects whose indexes hold the same IDs in different orders."""
    first = None
    for name, column in columns.items():
        # An index that only counts the rows is what any array gets, so it names nothing.
        if not is_pandas(column) or _only_counts(column.index):
            continue
        first = first or name
        ids, own = columns[first].index, column.index
        if len(own) == len(ids) and not own.equals(ids) and own.isin(ids).all():
            raise ValueError(
                f"{first} and {name} have the same index in different orders, but rows are matched "
                "by position: reindex one by the other"
            )


def _only_counts(index: Any) -> bool:
    import pandas as pd

    return bool(index.equals(pd.RangeIndex(len(index))))


def _extremes(values: Floats) -> tuple[float, float]:
    """Return the least and the greatest value, or NaN, for one pass through memory."""
    cells = values.ravel()
    found = np.array(
        [(some.min(), some.max()) for some in np.split(cells, range(_TILE, cells.size, _TILE))]
    )
    return float(found.min()), float(found.max())


def _numbers(values: Any, name: str) -> Array:
    cells = as_array(values, name)
    if cells.dtype.kind in "biuf":
        return cells
    if is_pandas(values):
        cells = values.to_numpy(object, na_value=np.nan)
    try:
        if cells.dtype == object:
            return cells.astype(np.float64)
        cause = f"it has the type {cells.dtype}"
    except (TypeError, ValueError, OverflowError) as error:
        cause = str(error)
    raise ValueError(f"{name} must hold probabilities or numbers, not labels or text ({cause})")


def _transpose(cells: Array) -> Floats:
    if cells.ndim not in (2, 3):
        raise ValueError(f"predictions must be {_LAYOUTS}; got the shape {cells.shape}")
    cells = np.atleast_3d(cells)
    n_rows, n_members, width = cells.shape
    values = np.empty((n_members, n_rows, width))
    for start, stop in split(n_rows, max(64, _TILE // max(1, n_members * width))):
        values[:, start:stop] = cells[start:stop].swapaxes(0, 1)
    return values


def _stack(named: dict[Any, Any], classes: Sequence[Any]) -> Floats:
    members = {name: _member(name, given, classes) for name, given in named.items()}
    if not members:
        return np.empty((0, 0, 0))
    widest = max(members, key=lambda name: members[name].shape[1])
    n_rows, width = members[widest].shape
    values = np.empty((len(members), n_rows, width))
    for into, (name, cells) in zip(values, members.items(), strict=True):
        if cells.shape == (n_rows, 1) and width == 2:
            into[:] = np.hstack([1.0 - cells, cells])
        elif cells.shape == into.shape:
            into[:] = cells
        else:
            raise ValueError(
                f"member {name!r} has {_size(cells)}, but {widest!r} has {_size(into)}"
            )
    return values


def _member(name: Any, given: Any, classes: Sequence[Any]) -> Array:
    if is_pandas(given) and given.ndim == 2:
        columns, labels = list(map(str, given.columns)), list(map(str, classes))
        if sorted(columns) == sorted(labels):
            given = given.iloc[:, [columns.index(label) for label in labels]]
    cells = _numbers(given, f"member {name!r}")
    if cells.ndim not in (1, 2):
        raise ValueError(
            f"member {name!r} must have the shape (n_samples,) or (n_samples, n_classes), "
            f"got {cells.shape}"
        )
    return cells[:, None] if cells.ndim == 1 else cells


def _size(cells: Array) -> str:
    return f"{counted(len(cells), 'row')} of {counted(cells.shape[1], 'column')}"


def weighted_sum(values: Floats, parts: Floats) -> Floats:
    """Return the sum of each member's values times its part."""
    sums = np.zeros(values.shape[1:])
    for member in np.flatnonzero(parts):  # in a fixed order, so that equal rows stay equal
        sums += parts[member] * values[member]
    return sums


def average(values: Floats, parts: Floats) -> Floats:
    """Return the members' mean, weighted by `parts`. Whole parts keep a tied vote exactly tied."""
    return np.asarray(weighted_sum(values, parts) / parts[parts > 0].sum())
