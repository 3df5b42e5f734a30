"""The rows of a sample in the order of each feature: sorted once, scanned by every member.

``order[block, position, lane]`` belongs to feature ``4 * block + lane``, so that one pass scans
four features side by side. An entry is a row number, with the sign bit set where the next row has
the same value and no threshold can follow. Spare lanes are never chosen. Missing values come last,
and tie with each other.
"""

import numpy as np

from fastens_kernels.arrays import Codes, Floats, Ints, aligned_zeros, padded, signed, unsigned
from fastens_kernels.jit import inline, kernel
from fastens_kernels.vector import view

TIED = -(2**31)
ROW = 2**31 - 1

_MAGNITUDE = 2**63 - 1


def empty_order(n_rows: int, n_features: int) -> Codes:
    """Return an unfilled order."""
    return aligned_zeros((padded(n_features, 4) // 4, n_rows, 4), np.int32)


def sort_features(X: Floats) -> Codes:
    """Return the order of a sample. NumPy's vectorized sort is faster than any kernel's."""
    order = empty_order(*X.shape)
    keys, row_bits = np.empty(len(X), np.int64), (1 << len(X).bit_length()) - 1
    for feature in range(X.shape[1]):
        column = X[:, feature].copy()
        # Sorting keys takes a fraction of an argsort. Values that differ only in the bits given up
        # to the row may be left out of order, which a sort that merges runs mends quickly.
        _make_keys(column, row_bits, keys)
        keys.sort()
        rows = keys & row_bits
        if not _enter(column, rows, feature, order):
            _enter(column, rows[np.argsort(column[rows], kind="stable")], feature, order)
    return order


def has_missing(X: Floats, order: Codes) -> bool:
    """Tell whether a sample lacks any value, from the last row in each feature's order."""
    features = np.arange(X.shape[1])
    return bool(np.isnan(X[order[:, -1].ravel()[features] & ROW, features]).any())


@kernel
def _make_keys(column: Floats, row_bits: int, keys: Ints) -> None:
    """Make integers that sort as the values do, with the row in their lowest bits."""
    for row in range(keys.size):
        bits = view(column[row] + 0.0, np.int64)  # adding zero turns -0 into 0
        bits = _MAGNITUDE if np.isnan(column[row]) else bits  # a NaN can have either sign
        keys[row] = (bits ^ (bits >> 63 & _MAGNITUDE)) & ~row_bits | row


@kernel
def _enter(column: Floats, rows: Ints, feature: int, order: Codes) -> bool:
    """Write one feature's entries, and tell whether the rows are in its order."""
    rising, after = True, np.inf
    for i in range(rows.size - 1, -1, -1):
        value = column[unsigned(rows[i])]
        value = np.inf if np.isnan(value) else value
        order[feature >> 2, i, feature & 3] = rows[i] | TIED * (
            value == after and i < rows.size - 1
        )
        rising, after = rising and not value > after, value
    return rising


@inline
def entry(order: Codes, feature: int, position: int) -> tuple[int, bool]:
    """Return the row at a position of a feature's order, and whether it ties with the next."""
    value = order[unsigned(feature >> 2), unsigned(position), unsigned(feature & 3)]
    return unsigned(value & ROW), value < 0


@inline
def list_rows(order: Codes, feature: int, weights: Floats, rows: Ints) -> int:
    """List the rows with weight in a feature's order, as rank << 32 | row. Returns how many."""
    size = rank = 0
    for position in range(weights.size):
        row, tied = entry(order, feature, position)
        rows[unsigned(size)] = rank << 32 | signed(row)
        size += weights[row] > 0
        rank += not tied
    return size
