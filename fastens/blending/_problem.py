"""The predictions and the truth, checked against each other and against the metric."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np

from fastens._core.labels import MAX_CLASSES, Codebook, as_array, show_labels
from fastens._core.wording import counted, listed
from fastens.blending._metrics import Metric, Truth
from fastens.blending._predictions import LARGEST, PredictionArray, check_probabilities, collect
from fastens.measures._row_weights import check_row_weights
from fastens_kernels.arrays import Array, Floats, Ints

MAX_MEMBERS = 10_000  # every pair of them is compared

_BEYOND_CHANCE = 5  # standard errors of a correlation
_FOR_NUMBERS = "to blend regressors, pass metric='rmse' or 'mae'"


class Problem(NamedTuple):
    """What a blend is chosen on. Rows of no weight are left out."""

    values: Floats  # (n_members, n_samples, n_columns)
    truth: Truth
    names: list[Any]
    classes: list[Any]  # sorted; none for numbers
    strata: Ints | None  # each row's class
    groups: Ints | None


def pose(predictions: Any, y: Any, metric: Metric, sample_weight: Any, groups: Any) -> Problem:
    """Check the arguments of `blend`."""
    given = {"y": y, "sample_weight": sample_weight, "groups": groups}
    y = _column(y, "y")
    classes, codes = ([], None) if metric.needs == "numbers" else _classes(y, metric)
    found = collect(predictions, classes, **given)
    values, (n_members, n_rows, width) = found.values, found.values.shape
    if n_rows != len(y):
        hint = "; put the members in columns, or in a dict" if n_members == len(y) else ""
        raise ValueError(f"predictions has {counted(n_rows, 'row')}, but y has {len(y):,}{hint}")
    if n_members > MAX_MEMBERS:
        raise ValueError(f"at most {MAX_MEMBERS:,} members can be blended, got {n_members:,}")

    if metric.needs == "numbers":
        y = _numbers(y, width, metric)
    elif metric.needs == "classes":
        y = _columns_of(classes, found)[codes]
        check_probabilities(found)
        values = np.ascontiguousarray(values[..., 1:]) if width == 2 else values
    elif width == 1 and len(classes) > 2:
        classes, codes = [], None  # whole numbers, such as counts

    if groups is not None:
        groups = _number_groups(groups, n_rows)
    weights = check_row_weights(sample_weight, n_rows)
    truth = Truth(y, None if weights is None else weights.given)
    if weights is not None and not weights.given.all():
        rows = np.flatnonzero(weights.given)
        values, truth = values.take(rows, axis=1), truth.take(rows)
        codes, groups = (None if each is None else each[rows] for each in (codes, groups))
    if metric.needs == "classes" and np.ptp(truth.y) == 0:
        raise ValueError("y has one class in the rows that have weight; a blend needs two or more")
    return Problem(values, truth, found.names, classes, codes, groups)


def warn_if_reversed(problem: Problem, best_member: int) -> None:
    """Warn if even the best member's probabilities are clearly lower for the true classes."""
    given = problem.values[best_member]
    given, ideal = (a - a.mean(axis=0) for a in (given, problem.truth.targets(given.shape[1])))
    by_chance = np.linalg.norm(given) * np.linalg.norm(ideal) / np.sqrt(len(given))
    if np.vdot(given, ideal) < -_BEYOND_CHANCE * by_chance:
        warnings.warn(
            f"even the best member, {problem.names[best_member]!r}, is worse than chance: columns "
            f"of probabilities must follow the sorted classes, {listed(problem.classes)}, and a "
            "single column must be that of the last",
            stacklevel=3,
        )


def _column(values: Any, name: str) -> Array:
    cells = as_array(values, name)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1 or not cells.size:
        raise ValueError(f"{name} must have one value for each row, got the shape {cells.shape}")
    return cells


def _classes(y: Array, metric: Metric) -> tuple[list[Any], Ints | None]:
    """Return the sorted classes and each row's, or none if a user's function judges numbers."""
    if y.dtype.kind in "iuf" and np.isfinite(y).all():
        many = y.max() - float(y.min()) >= MAX_CLASSES and len(np.unique(y)) > MAX_CLASSES
        if many or (y != np.floor(y)).any():
            if metric.needs:
                raise ValueError(
                    f"y holds numbers, but {metric.name} needs classes; {_FOR_NUMBERS}"
                )
            return [], None
    book = Codebook("y")
    codes = book.encode(y)
    if len(book) == 1 and metric.needs:
        raise ValueError(f"y has one class, {show_labels(book)}; a blend needs two or more")
    return book.sorted(), book.ranks()[codes].astype(np.int64)


def _columns_of(classes: list[Any], found: PredictionArray) -> Ints:
    """Return the column of each class."""
    width = found.values.shape[2]
    if len(classes) == max(width, 2):
        return np.arange(len(classes))
    if width > 2 and set(classes) <= set(range(width)):
        return np.array(classes, np.int64)
    has = f"y has {len(classes):,} classes, {show_labels(classes)}"
    if width > 1:
        raise ValueError(f"{has}, but the members give {width:,} probabilities for each row")
    raise ValueError(
        f"{has}, but each member gives one number for each row: pass a probability for each "
        f"class, in the shape (n_samples, n_members, n_classes) or in a dict; {_FOR_NUMBERS}"
    )


def _numbers(y: Array, width: int, metric: Metric) -> Floats:
    if width > 1:
        raise ValueError(
            f"{metric.name} needs one number from each member for each row, got {width:,}; "
            "for probabilities, pass metric='brier' or 'log_loss'"
        )
    try:
        numbers = y.astype(np.float64, casting="unsafe" if y.dtype == object else "same_kind")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{metric.name} needs numbers in y ({error})") from error
    if (wrong := ~(np.abs(numbers) <= LARGEST)).any():
        raise ValueError(
            f"row {wrong.argmax():,} of y is {numbers[wrong.argmax()]}; every row needs a finite "
            f"number, not NaN, of at most {LARGEST:g} in size"
        )
    return numbers


def _number_groups(groups: Any, n_rows: int) -> Ints:
    import pandas as pd

    groups = _column(groups, "groups")
    if len(groups) != n_rows:
        raise ValueError(f"groups has {counted(len(groups), 'row')}, but y has {n_rows:,}")
    codes: Ints = pd.factorize(groups)[0]
    if codes.min() < 0:
        raise ValueError(f"row {codes.argmin():,} of groups is missing")
    return codes
