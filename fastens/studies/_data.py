"""The data set of a study, checked and coded."""

import warnings
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.coded import Coded, code_table
from fastens._core.estimators import selects_columns, takes_tables
from fastens._core.indicators import as_numbers
from fastens._core.labels import class_array, code_labels, is_pandas
from fastens._core.tables import Table, read_table
from fastens.datasets._swap import z_scores


class Labeled(NamedTuple):
    """Features, each row's position in `classes`, and the sorted labels."""

    X: NDArray[np.float64]
    y: NDArray[np.int32]
    classes: NDArray[Any]

    def standardized(self) -> "Labeled":
        """Scale each feature to mean 0 and variance 1. A constant becomes 0."""
        return self._replace(X=z_scores(self.X))


def check_data(X: Any, y: ArrayLike, *, two_classes: bool) -> Labeled:
    """Return a copy of the data as finite numbers, with two classes or at least two."""
    return _labeled(as_numbers(X), y, two_classes)


def check_data_for(estimator: Any, X: Any, y: ArrayLike, standardize: bool) -> tuple[Labeled, Any]:
    """Return the data, and the table to fit an estimator to if not that data's matrix.

    An estimator that takes tables is left to deal with categories and missing values itself.
    """
    table = read_table(X)
    if takes_tables(estimator):
        coded = code_table(table)
        needs_names = table.names is not None and selects_columns(estimator)
        if coded.categories or np.isnan(coded.X).any() or needs_names:
            return _labeled(coded.X, y, False), _own_table(table, coded, standardize)
    return check_data(table, y, two_classes=False), None


def check_classes(classes: NDArray[Any], n_rows: int, limit: int) -> None:
    """Refuse more than two labels that are no classes, and point out any that look mistyped."""
    if len(classes) == 2:
        return
    labels, many = classes.tolist(), f"y has {len(classes):,} distinct values in {n_rows:,} rows"
    if len(labels) > n_rows / 2 or any(isinstance(c, float) and c % 1 for c in labels):
        raise ValueError(f"{many}, such as {labels[1]!r}: it looks like a measurement, not classes")
    if len(labels) > limit:
        raise ValueError(f"{many}, and this study takes at most {limit:,} classes")
    folded = Counter(str(label).strip().casefold() for label in labels)
    if alike := [label for label in labels if folded[str(label).strip().casefold()] > 1]:
        shown = ", ".join(map(repr, alike[:5]))
        warnings.warn(f"classes of y differ only in case or spaces: {shown}", stacklevel=3)


def check_split(n_train: int, n_test: int, n_rows: int) -> None:
    """Refuse to split off more rows than the data has."""
    if n_train + n_test > n_rows:
        raise ValueError(
            f"too few rows: {n_train:,} to train on and {n_test:,} to test on are more than "
            f"the data's {n_rows:,}"
        )


def _own_table(table: Table, coded: Coded, standardize: bool) -> Any:
    """Return a copy of a table, with its numbers as z-scores if it is to be standardized."""
    X, numeric = coded.X.copy(), [j for j, n in enumerate(coded.names) if n not in coded.categories]
    for j in numeric if standardize else ():
        if (known := ~np.isnan(X[:, j])).any():
            X[known, j] = z_scores(X[known, j])
    if table.names is None and not coded.categories:
        return X
    # A pipeline may choose its columns by their types, so those of a DataFrame stay as they are.
    frame = table.source.copy() if is_pandas(table.source) else coded.frame()
    for j in numeric if standardize else ():
        frame.isetitem(j, X[:, j])
    return frame


def _labeled(features: NDArray[np.float64], y: ArrayLike, two_classes: bool) -> Labeled:
    codes, book = code_labels(y, len(features))
    classes = book.sorted()
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes[0]!r}; a study needs two")
    if two_classes and len(classes) > 2:
        shown = ", ".join(map(repr, classes[:5])) + (", ..." if len(classes) > 5 else "")
        raise ValueError(f"this study needs two classes, but y has {len(classes):,}: {shown}")
    return Labeled(features, book.ranks()[codes], class_array(classes))
