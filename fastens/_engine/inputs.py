"""What users give an estimator, as the arrays that kernels take. Nothing here changes a model."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, column_or_1d

from fastens._core.labels import FEW_LABELS, Codebook, as_array
from fastens._core.schema import Schema
from fastens._core.values import LARGEST_VALUE
from fastens_kernels.arrays import Array, Codes, Floats

MAX_CLASSES = 10_000
LIGHTEST, HEAVIEST = 1e-50, 1e12  # of a stream's rows, so that no product of weights leaves float64


class Training(NamedTuple):
    """The rows of positive weight, with each one's position in the sorted `classes`."""

    X: Floats
    y: Codes
    weights: Floats
    classes: NDArray[Any]
    schema: Schema
    seed: int
    is_kept: Array  # for each row that was given, whether it has weight


def _one_for_each_row(y: Any, n_rows: int, what: str) -> Array:
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    values = as_array(y, "y")
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows:,} rows, but y has {len(values):,} {what}")
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: y must hold {what}")
    return values


def read_targets(y: Any, n_rows: int) -> Floats:
    """Return the numbers that a regressor learns."""
    values = _one_for_each_row(y, n_rows, "real numbers")
    targets: Floats = check_array(values, ensure_2d=False, dtype=np.float64, input_name="y")
    if not np.abs(targets).max() <= LARGEST_VALUE:
        raise ValueError(f"y must hold finite numbers, of at most {LARGEST_VALUE:g} in size")
    return targets


def read_labels(
    y: Any, n_rows: int, known: Codebook | None = None, rows: Any = slice(None)
) -> tuple[Codes, Codebook]:
    """Code the labels of some `rows` in order of first sight, after the `known` ones.

    Returns their codes, and a new codebook.
    """
    labels = _one_for_each_row(y, n_rows, "labels")
    n_known, book = len(known or ()), Codebook("y", known or ())
    n_rows = len(labels := labels[rows])
    codes = book.encode(labels).astype(np.int32) if n_rows else np.zeros(0, np.int32)
    if len(book) > n_known:
        check_classes(book)
        if len(book) > max(
            n_known + 1, FEW_LABELS
        ):  # among many labels, a codebook does not keep their order
            firsts = np.full(len(book), n_rows)
            np.minimum.at(firsts, codes, np.arange(n_rows))
            order = np.r_[:n_known, n_known + np.argsort(firsts[n_known:])]
            found = list(book)
            book = Codebook("y", [found[code] for code in order])
            codes = np.argsort(order).astype(np.int32)[codes]
    return codes, book


def check_classes(book: Codebook) -> None:
    """Refuse labels that are no classes."""
    if book.has_fractions():
        raise ValueError("Unknown label type: y is continuous, and a classifier needs classes")
    if len(book) > MAX_CLASSES:
        raise ValueError(f"y has more than {MAX_CLASSES:,} classes; is it an ID or a measurement?")


def _as_weights(sample_weight: Any, n_rows: int) -> Floats:
    try:
        weights = np.array(sample_weight, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"sample_weight must hold numbers ({error})") from None
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},), got {weights.shape}")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise ValueError("sample_weight must be finite and not negative")
    return weights


def read_stream_weights(sample_weight: Any, n_rows: int) -> Floats:
    """Return weights as they are: scaling them would make a row depend on those beside it."""
    weights = _as_weights(sample_weight, n_rows)
    if weights.max() > HEAVIEST:
        raise ValueError(f"sample_weight must be at most {HEAVIEST:g}, got {weights.max():g}")
    weights[weights < LIGHTEST] = 0
    return weights


def read_weights(sample_weight: Any, n_rows: int) -> Floats:
    """Return weights as counts of rows, scaled to mean 1 if their mean is less, or absurd."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = _as_weights(sample_weight, n_rows)
    if weights.max() == 0:
        raise ValueError("every sample_weight is zero")
    if weights.max() > 1e15 or weights[weights > 0].mean() < 1:
        weights /= weights.max()
        weights /= weights[weights > 0].mean()
    return weights
