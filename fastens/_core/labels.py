"""Labels of any type to small integer codes, with the checks that catch a mix-up."""

import math
import warnings
from collections.abc import Collection, Iterable, Iterator
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastens._core.wording import natural_key

MAX_CLASSES = 65_536
TILE = 1 << 17  # labels coded at a time: the temporaries stay in the cache
FEW_LABELS = 16  # up to this many labels, one comparison for each beats a search

Codes = NDArray[np.unsignedinteger[Any]]


def is_pandas(values: object) -> bool:
    """Tell a DataFrame or Series without importing pandas."""
    return hasattr(values, "iloc")


def is_by_column(array: NDArray[Any]) -> bool:
    """Tell whether neighbors in memory share a column, as in Fortran order."""
    return abs(array.strides[0]) < abs(array.strides[-1])


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Convert to an array without turning numbers into strings or dropping a mask."""
    if isinstance(values, np.ndarray):
        if hasattr(values, "mask") and np.ma.is_masked(values):
            raise ValueError(f"{name} has missing (masked) values")
        return np.asarray(values)
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"the rows of {name} must all have the same length") from error
    return np.asarray(values, dtype=object) if array.dtype.kind in "SU" else array


def as_table(values: Any, name: str) -> Any:
    """Return an array, or the DataFrame itself if its columns share no NumPy dtype."""
    if is_pandas(values) and values.ndim == 2:
        dtypes = set(values.dtypes)
        if len(dtypes) > 1 or not all(isinstance(dtype, np.dtype) for dtype in dtypes):
            return values
    return as_array(values, name)


def tiles(table: Any) -> Iterator[tuple[slice, slice]]:
    """Cover a table with (rows, columns) that follow its layout and start at a multiple of 64."""
    n_rows, n_columns = table.shape
    if is_pandas(table):
        height, width = 8 * TILE, 1
    else:
        height = max(
            64, TILE // (min(8, n_columns) if is_by_column(table) else n_columns) // 64 * 64
        )
        width = TILE // min(height, n_rows)
    for left in range(0, n_columns, width):
        for top in range(0, n_rows, height):
            yield slice(top, min(top + height, n_rows)), slice(left, min(left + width, n_columns))


class Codebook(dict[Any, int]):
    """Label -> code, in order of first sight. A label is checked once, when it is new."""

    def __init__(self, source: str, labels: Iterable[Any] = ()) -> None:
        super().__init__((label, code) for code, label in enumerate(labels))
        self.source = source

    def __missing__(self, label: Any) -> int:
        if isinstance(label, np.generic) and label.dtype.kind not in "mM":
            label = label.item()
        if _is_missing(label):
            raise ValueError(
                f"{self.source} has a missing label ({label}); drop or fill those rows"
            )
        if isinstance(label, float) and math.isinf(label):
            raise ValueError(f"{self.source} has an infinite label")
        first = next(iter(self), label)
        if _kind(label) != _kind(first):
            raise ValueError(
                f"labels mix {_kind(first)}, such as {first!r}, with {_kind(label)}, such as "
                f"{label!r} in {self.source}; convert them all to one type"
            )
        if self.source != "y" and _is_fractional(label):
            raise ValueError(
                f"{self.source} has the value {label!r}, which is no label of y: pass class "
                "labels, not probabilities or scores"
            )
        if len(self) == MAX_CLASSES:
            raise ValueError(f"{self.source} has more than {MAX_CLASSES:,} different labels")
        self[label] = len(self)
        return self[label]

    def encode(self, block: Any) -> Codes:
        """Code an array, keeping its shape and layout, or a pandas Series."""
        try:
            if is_pandas(block) and not isinstance(block.dtype, np.dtype):
                positions, labels = block.array.factorize(use_na_sentinel=False)
                return self._look_up(np.asarray(labels))[np.asarray(positions, np.intp)]
            block = np.asarray(block)
            order: Any = "F" if is_by_column(block) else "C"
            return self._encode_flat(block.ravel(order)).reshape(block.shape, order=order)
        except TypeError as error:
            raise TypeError(f"{self.source} must hold one label in each cell ({error})") from error

    def _encode_flat(self, labels: NDArray[Any]) -> Codes:
        if labels.dtype == object:
            return self._look_up(labels)
        keys = labels
        if labels.dtype.kind in "SU" and labels.itemsize in (1, 2, 4, 8):
            keys = labels.view(f"u{labels.itemsize}")  # short strings compare as integers

        # Peel off one label at a time: the first that is still uncoded.
        codes = np.zeros(len(labels), np.uint8)
        done = np.zeros(len(labels), bool)
        while len(self) <= FEW_LABELS:
            first = done.argmin()
            if done[first]:
                return codes
            code = self[labels[first]]
            same = keys == keys[first]
            done |= same
            if code:
                codes += same.view(np.uint8) * np.uint8(code)
        if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < MAX_CLASSES:
            positions = labels.astype(np.intp, copy=False)  # small integers index a table
            distinct = np.flatnonzero(np.bincount(positions))
            table = np.empty(distinct[-1] + 1, np.uint16)
            table[distinct] = self._look_up(distinct)
            return table.take(positions)
        distinct = np.unique(labels)
        return self._look_up(distinct)[np.searchsorted(distinct, labels)]

    def _look_up(self, labels: NDArray[Any]) -> Codes:
        return np.fromiter(map(self.__getitem__, labels), np.uint16, len(labels))

    def has_fractions(self) -> bool:
        """Tell whether any label looks like a probability or a score."""
        return any(map(_is_fractional, self))

    def sorted(self) -> list[Any]:
        """Return the labels in order, or as first seen if they have no order."""
        try:
            return sorted(self)
        except TypeError:
            return list(self)

    def ranks(self) -> NDArray[np.int32]:
        """Return, for each code, its label's position in `sorted`."""
        return np.argsort([self[label] for label in self.sorted()]).astype(np.int32)


def class_array(labels: list[Any]) -> NDArray[Any]:
    """Hold labels in a native dtype where that keeps them as they are, else as objects."""
    if isinstance(labels[0], Number | str | bytes | np.generic):
        classes = np.array(labels)
        if classes.dtype.kind in "mM" or classes.tolist() == labels:
            return classes
    return np.fromiter(labels, object, len(labels))


def check_label_sets(true: Collection[Any], predicted: Collection[Any]) -> None:
    """Refuse, or warn of, predictions that seem to be coded differently from the truth."""
    true, predicted = set(true), set(predicted)
    both = f"y has the labels {show_labels(true)} and the predictions have {show_labels(predicted)}"
    if any(map(_is_fractional, true)) and not any(map(_is_fractional, predicted)):
        raise ValueError(f"{both}: y must hold class labels, not probabilities or scores")
    if not true & predicted:
        raise ValueError(f"{both}: they have nothing in common, so every vote would be wrong")
    if (true, predicted) in (({0, 1}, {-1, 1}), ({-1, 1}, {0, 1})):
        raise ValueError(f"{both}: code the two classes in the same way in both")
    if predicted - true and (true - predicted or len(true) == 2) and len(true | predicted) > 2:
        warnings.warn(
            f"{both}, which makes {len(true | predicted)} classes; check that all members "
            "code the classes as y does",
            stacklevel=4,
        )


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True


def _is_fractional(label: Any) -> bool:
    return isinstance(label, float) and not label.is_integer()


def _kind(label: Any) -> str:
    if isinstance(label, str):
        return "strings"
    return "numbers" if isinstance(label, Number) else f"{type(label).__name__} objects"


def show_labels(labels: Collection[Any]) -> str:
    """Return the first few labels, as a set is written."""
    shown = [repr(label) for label in sorted(labels, key=natural_key)[:6]]
    return "{" + ", ".join(shown) + (", ...}" if len(labels) > len(shown) else "}")


def code_labels(y: Any, n_rows: int) -> tuple[NDArray[np.unsignedinteger[Any]], Codebook]:
    """Return the code of each row's label, and their book. One column of a table will do."""
    labels = as_array(y, "y")
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.shape != (n_rows,):
        raise ValueError(f"X has {n_rows:,} rows, but y has shape {labels.shape}")
    book = Codebook("y")
    return book.encode(labels), book
