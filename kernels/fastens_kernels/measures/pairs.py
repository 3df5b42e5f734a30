"""The three measures that need every pair's contingency table."""

import numpy as np

from fastens_kernels.arrays import Floats, Ints
from fastens_kernels.jit import inline, kernel
from fastens_kernels.vector import (
    Lanes,
    load,
    pack_lanes,
    select,
    sqrt,
    store,
    total,
    view,
)

Q, PHI, KAPPA = range(3)

STRIP = 128
"""The rows of the table of pairs that are held at a time, for a mean. They stay in the cache."""

_TWO_TO_52 = 2.0**52


@inline
def _coefficients(which: int, n11: Lanes, mine: float, theirs: Lanes, n_rows: int) -> Lanes:
    """Return eq. 2.41, 2.45 or 2.52 for four pairs; 0/0 is NaN. Floats cannot overflow."""
    n10, n01 = mine - n11, theirs - n11
    n00 = n_rows - mine - n01
    excess = n11 * n00 - n01 * n10
    if which == Q:
        return excess / (n11 * n00 + n01 * n10)
    if which == PHI:
        return excess / sqrt(mine * (n_rows - mine) * (theirs * (n_rows - theirs)))
    return 2.0 * excess / (mine * (n_rows - mine) + theirs * (n_rows - theirs))


@inline
def _counts(both: Ints, j: int, k: int) -> Lanes:
    """Return four counts as floats, by way of the mantissa: AVX2 cannot convert 64-bit lanes."""
    return view(load(both, (j, k)) | view(_TWO_TO_52, np.int64), np.float64) - _TWO_TO_52


@inline
def copy_diagonal(both: Ints, first: int, right: Floats) -> None:
    """Note the own counts of the members from ``first`` on, whose rows ``both`` holds."""
    for j in range(both.shape[0]):
        right[first + j] = both[j, first + j]


@inline
def add_coefficients(
    which: int, both: Ints, first: int, n_rows: int, undefined: float, right: Floats, sums: Floats
) -> None:
    """Add a strip's coefficients to the four lanes of ``sums[0]``, and count them in ``sums[1]``.

    An undefined pair counts as ``undefined``, unless that is NaN.
    """
    values_sum, n_values = load(sums, (0, 0)), load(sums, (1, 0))
    for j in range(first, first + both.shape[0]):
        mine = right[j]
        for k in range(0, j, 4):
            values = _coefficients(which, _counts(both, j - first, k), mine, load(right, k), n_rows)
            values = select(values == values, values, undefined)
            counted = (values == values) & (pack_lanes((0.0, 1.0, 2.0, 3.0)) < j - k)
            values_sum += select(counted, values, 0.0)
            n_values += select(counted, 1.0, 0.0)
    store(sums, (0, 0), values_sum)
    store(sums, (1, 0), n_values)


@inline
def mean_coefficient(sums: Floats) -> Lanes:
    """Return the mean of all that ``add_coefficients`` has added."""
    return total(load(sums, (0, 0))) / total(load(sums, (1, 0)))


@kernel
def coefficient_table(which: int, both: Ints, n_rows: int, right: Floats, table: Floats) -> None:
    """Fill a symmetric table of ``Q``, ``PHI`` or ``KAPPA`` from ``bits.count_pairs``'s counts.

    ``table`` has the padded shape of ``both``, and ``right`` is scratch as long as one row of it.
    """
    copy_diagonal(both, 0, right)
    for j in range(both.shape[0]):
        for k in range(0, j + 1, 4):
            values = _coefficients(which, _counts(both, j, k), right[j], load(right, k), n_rows)
            store(table, (j, k), values)
    for j in range(both.shape[0]):
        for k in range(j):
            table[k, j] = table[j, k]
