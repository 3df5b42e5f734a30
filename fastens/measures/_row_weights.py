"""Row weights, checked and turned into the whole counts that the kernels take."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastens._core.labels import as_array
from fastens_kernels.arrays import Floats, Ints, Words
from fastens_kernels.measures.counts import COUNT_LIMIT, Counts, weigh_members


class RowWeights(NamedTuple):
    """The rows' weights as they were given, and as whole numbers in the same proportions."""

    given: Floats
    counts: Ints
    total: int  # of the counts
    are_whole: bool  # so that they stand for repeated rows, and the counts are the weights

    def take(self, rows: Any) -> "RowWeights":
        """Return the weights of some rows. Fractions do not become counts by being left out."""
        return _counted(self.given[rows], self.are_whole)


def check_row_weights(sample_weight: Any, n_samples: int) -> RowWeights | None:
    """Return a copy of the rows' weights, or None if there are none."""
    if sample_weight is None:
        return None
    cells = as_array(sample_weight, "sample_weight")
    if cells.shape != (n_samples,):
        raise ValueError(
            f"sample_weight must have shape ({n_samples},), one for each row, got {cells.shape}"
        )
    if cells.dtype.kind in "SUT" or (
        cells.dtype == object and any(issubclass(t, str | bytes) for t in set(map(type, cells)))
    ):
        raise ValueError("sample_weight must be numbers, not text")
    try:
        with np.errstate(over="ignore"):  # reported below, as infinity
            given = cells.astype(
                np.float64, "C", "unsafe" if cells.dtype == object else "same_kind"
            )
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"sample_weight must be numbers ({error})") from error
    if (bad := ~np.isfinite(given) | (given < 0)).any():
        row = int(bad.argmax())
        raise ValueError(
            f"sample_weight must be finite and not negative, but row {row} has {given[row]}"
        )
    return _counted(given, bool((given == np.floor(given)).all()))


def _counted(given: Floats, are_whole: bool) -> RowWeights:
    with np.errstate(over="ignore"):
        total = float(given.sum())
    if total == 0:
        raise ValueError("sample_weight is zero for every row, so there is nothing to measure")
    if total == math.inf:
        raise ValueError("the sum of sample_weight overflows: scale it down")
    are_whole &= total < COUNT_LIMIT
    counts = given.astype(np.int64) if are_whole else as_counts(given, total)
    return RowWeights(given, counts, int(counts.sum()), are_whole)


def as_counts(weights: Floats, largest_sum: float) -> Ints:
    """Scale weights to whole numbers, as finely as any sum up to `largest_sum` stays exact.

    A positive weight stays positive.
    """
    shift = math.frexp(COUNT_LIMIT / 4)[1] - math.frexp(largest_sum)[1]
    counts: Ints = np.maximum(np.rint(np.ldexp(weights, shift)), weights > 0).astype(np.int64)
    counts //= np.gcd.reduce(counts)  # so that equal weights are all 1
    return counts


def count_right(bits: Words, counts: Counts) -> Ints:
    """Return the count of the rows that each member gets right."""
    right = np.zeros(len(bits), np.int64)
    if counts is None:
        np.bitwise_count(bits).sum(axis=1, dtype=np.int64, out=right)
    else:
        weigh_members(bits, counts, right)
    return right
