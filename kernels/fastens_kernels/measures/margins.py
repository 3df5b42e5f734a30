"""Voting margins, and the row averages from which the vote-based measures follow.

``weights`` are normalized by the sum of their absolute values. An empty array means equal
weights. With two classes a negative weight flips its member's vote.
"""

import math

import numpy as np

from fastens_kernels.arrays import Array, Floats, Words, fill, unsigned
from fastens_kernels.bits import count_right, weigh_votes
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.counts import Counts, count_of
from fastens_kernels.vector import Lanes, fma, scratch, select, store

# Sums over rows. `Share` is the weighted share of right members, c in the thesis. It is summed as
# a difference from that of the first row, `SHARE_ORIGIN`, so that its variance does not cancel.
ERRORS, ABS_MARGIN, SHARE_ORIGIN, SHARE, SHARE_SQUARED, SPREAD, ENTROPY, GINI, DISSENT = range(9)
MARGIN, MARGIN_SQUARED = 9, 10
N_SUMS = 11

_EPSILON = float(np.finfo(np.float64).eps)


@inline
def snap(margin: Lanes, n_members: int) -> Lanes:
    """Make a tie exact: weights such as 0.1, 0.2 and 0.3 cancel only to within rounding."""
    return select(abs(margin) <= 2 * n_members * _EPSILON, 0.0, margin)


@inline
def weighted_margins(bits: Words, weights: Floats, first_row: int) -> Lanes:
    """Return the two-class margins of 32 rows."""
    weight = 0.0
    for member in range(bits.shape[0]):
        weight += weights[member]
    right = weigh_votes(bits, weights, first_row >> 6, first_row & 63)
    margins = snap(fma(right, 2.0, -weight), bits.shape[0])
    return select(snap(abs(margins) - 1.0, bits.shape[0]) >= 0.0, margins / abs(margins), margins)


@kernel
def two_class_margins(bits: Words, weights: Floats, margins: Floats) -> None:
    """Fill ``margins``, one for each row."""
    n_members, n_rows = bits.shape[0], margins.size
    if weights.size:
        part = scratch(32, np.float64)
        for first in range(0, n_rows, 32):
            store(part, 0, weighted_margins(bits, weights, first))
            for i in range(min(32, n_rows - first)):
                margins[unsigned(first + i)] = part[i]
    else:
        counts = scratch(256, np.int32)
        for first in range(0, n_rows, 256):
            count_right(bits, first >> 6, min(256, n_rows - first), counts)
            for i in range(min(256, n_rows - first)):
                margins[unsigned(first + i)] = (2.0 * counts[i] - n_members) / n_members


@inline
def _entropy(share: float) -> float:
    return -share * math.log(share) if share > 0 else 0.0


@inline
def _add_share(sums: Floats, share: float, margin: float, rows: int) -> None:
    sums[ERRORS] += rows * (margin <= 0)
    sums[ABS_MARGIN] += rows * abs(margin)
    sums[MARGIN] += rows * margin
    sums[MARGIN_SQUARED] += rows * margin * margin
    sums[SHARE] += rows * (share - sums[SHARE_ORIGIN])
    sums[SHARE_SQUARED] += rows * (share - sums[SHARE_ORIGIN]) ** 2
    sums[SPREAD] += rows * share * (1 - share)


@inline
def add_two_class_rows(sums: Floats, margin: float, rows: int, first: bool, logs: bool) -> None:
    """Add rows of one margin to the sums; the entropy only if ``logs`` are wanted."""
    right, wrong = (1 + margin) / 2, (1 - margin) / 2
    if first:
        sums[SHARE_ORIGIN] = right
    _add_share(sums, right, margin, rows)
    sums[GINI] += rows * 2 * right * wrong
    sums[DISSENT] += rows * min(right, wrong)
    if logs:
        sums[ENTROPY] += rows * (_entropy(right) + _entropy(wrong))


@kernel
def multiclass_margins(
    codes: Array,
    truth: Array,
    weights: Floats,
    counts: Counts,
    logs: bool,
    tally: Floats,
    margins: Floats,
    sums: Floats,
) -> None:
    """Fill ``margins`` (eq. C.4) and ``sums`` from class codes of shape (rows, members).

    ``tally`` is zeroed scratch with an element for each class, and ``sums`` has ``N_SUMS``.
    A row costs O(members), however many classes there are. The entropy needs ``logs``.
    """
    n_rows, n_members = codes.shape
    fill(sums, 0.0)
    everyone, is_first = 0.0, True
    for member in range(n_members):
        everyone += weights[member] if weights.size else 1.0
    for i in range(n_rows):
        for member in range(n_members):
            tally[unsigned(codes[i, member])] += weights[member] if weights.size else 1.0
        right, rival, rows = tally[truth[i]], 0.0, count_of(counts, i)
        sums[GINI] += rows
        for place in range(min(tally.size, n_members)):  # the classes, or the votes if fewer
            code = place if tally.size <= n_members else codes[i, place]
            if tally[code] > 0:  # each class once: its tally is cleared at its first voter
                share = tally[code] / everyone
                sums[ENTROPY] += rows * _entropy(share) if logs else 0.0
                sums[GINI] -= rows * share * share
                rival = rival if code == truth[i] else max(rival, tally[code])
                tally[code] = 0.0
        margins[i] = snap((right - rival) / everyone, n_members)
        if is_first and rows:
            sums[SHARE_ORIGIN], is_first = right / everyone, False
        _add_share(sums, right / everyone, margins[i], rows)
        sums[DISSENT] += rows * (1 - max(right, rival) / everyone)
