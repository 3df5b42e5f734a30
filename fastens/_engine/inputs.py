"""What users give an estimator, as the arrays that kernels take. Nothing here changes a model."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, column_or_1d

from fastens._core.checks import check_features
from fastens._core.labels import FEW_LABELS, Codebook, as_array
from fastens_kernels.arrays import Codes, Floats

MAX_CLASSES = 10_000
MAX_CATEGORIES = 100_000
LARGEST_VALUE = 1e100  # so that no sum of squares overflows


@dataclass(frozen=True)
class Features:
    """How a model reads X: as numbers, or as categories coded in order of first sight."""

    allow_nan: bool = False
    categorical: bool = False
    categories: list[dict[Any, int]] = field(default_factory=list)

    def read(self, X: Any, *, learn: bool) -> tuple[Floats, Features]:
        """Return X as float64, and the reader that also knows its categories if it may `learn`."""
        cells = _check_table(X)
        names = list(getattr(X, "columns", range(cells.shape[1])))
        if not self.categorical:
            numbers = check_features(X if hasattr(X, "iloc") else cells, allow_nan=self.allow_nan)
            if np.fmax.reduce(numbers, None) > LARGEST_VALUE or (
                np.fmin.reduce(numbers, None) < -LARGEST_VALUE
            ):
                row, column = np.argwhere(np.abs(numbers) > LARGEST_VALUE)[0]
                raise ValueError(
                    f"X has {numbers[row, column]:g} at row {row}, column {names[column]!r}; "
                    f"the limit is {LARGEST_VALUE:g} in size"
                )
            return numbers, self
        books = self.categories or [{} for _ in names]
        if len(books) != len(names):  # the estimator reports this, in scikit-learn's words
            return np.zeros(cells.shape), self
        codes, books = np.empty(cells.shape), list(books)
        for j, name in enumerate(names):
            codes[:, j], books[j] = _code_column(cells[:, j], books[j], name, learn)
        return codes, replace(self, categories=books)

    @property
    def n_categories(self) -> int:
        """The most categories of any feature."""
        return max(map(len, self.categories), default=0)


def _check_table(X: Any) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        raise TypeError("X is a sparse matrix, which is not supported: pass X.toarray()")
    cells = np.where(X.mask, np.nan, X) if np.ma.is_masked(X) else as_array(X, "X")
    if cells.ndim != 2 or cells.size == 0 or cells.dtype.kind == "c":
        check_array(cells, dtype=None, ensure_all_finite=False)  # raises the familiar error
    return cells


def _code_column(
    column: NDArray[Any], book: dict[Any, int], name: Any, learn: bool
) -> tuple[Floats, dict[Any, int]]:
    """Code one feature. Missing and, unless they are learned, unknown values become NaN."""
    import pandas as pd

    try:
        positions, distinct = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"column {name!r} of X: a category argument must be a string or a number ({error})"
        ) from None
    values = [value.item() if isinstance(value, np.generic) else value for value in distinct]
    for position, value in enumerate(values):
        if isinstance(value, float) and np.isinf(value):
            row = np.argmax(positions == position)
            raise ValueError(f"X has infinity at row {row}, column {name!r}")
    if learn and (new := [value for value in values if value not in book]):
        if len(book) + len(new) > MAX_CATEGORIES:
            raise ValueError(f"column {name!r} of X has more than {MAX_CATEGORIES:,} categories")
        book = book | {value: code for code, value in enumerate(new, len(book))}
    return np.array([book.get(value, np.nan) for value in values] + [np.nan])[positions], book


def read_labels(y: Any, n_rows: int, known: Codebook | None = None) -> tuple[Codes, Codebook]:
    """Code labels in order of first sight, after the `known` ones. Returns a new codebook."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    labels = as_array(y, "y")
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"X has {n_rows:,} rows, but y has {len(labels):,} labels")
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold class labels")
    n_known, book = len(known or ()), Codebook("y", known or ())
    codes = book.encode(labels).astype(np.int32)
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


def read_weights(sample_weight: Any, n_rows: int) -> Floats:
    """Return weights as counts of rows, scaled to mean 1 if their mean is less, or absurd."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(sample_weight, np.float64)
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},), got {weights.shape}")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise ValueError("sample_weight must be finite and not negative")
    if weights.max() == 0:
        raise ValueError("every sample_weight is zero")
    if weights.max() > 1e15 or weights[weights > 0].mean() < 1:
        weights /= weights.max()
        weights /= weights[weights > 0].mean()
    return weights
