"""All the measures of one ensemble, or of many, as a row of ``STATISTICS``.

The measures that count members follow from the histogram of right votes, in O(members). So do the
vote-based ones when weights are equal. Only ``q``, ``phi`` and ``pairwise_kappa`` need pairs.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, Words, fill, padded
from fastens_kernels.bits import count_right, empty_pairs, pack
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures import margins as summed
from fastens_kernels.measures.counts import Counts, count_of, weigh_pairs
from fastens_kernels.measures.margins import N_SUMS, add_two_class_rows, weighted_margins
from fastens_kernels.measures.pairs import (
    KAPPA,
    PHI,
    STRIP,
    Q,
    add_coefficients,
    copy_diagonal,
    mean_coefficient,
)
from fastens_kernels.vector import clear, scratch, store

STATISTICS = (
    "q",
    "phi",
    "disagreement",
    "hamann",
    "double_fault",
    "pairwise_kappa",
    "kohavi_wolpert",
    "interrater_kappa",
    "difficulty",
    "entropy_kuncheva",
    "entropy_cunningham",
    "generalized_diversity",
    "coincident_failure",
    "ambiguity_chen",
    "ambiguity_brown",
    "ambiguity_tsymbal",
    "ambiguity_zenobi",
    "diversity_melville",
    "error",
    "abs_margin",
    "margin_mean",
    "margin_variance",
)
(
    _Q,
    _PHI,
    _DISAGREEMENT,
    _HAMANN,
    _DOUBLE_FAULT,
    _PAIRWISE_KAPPA,
    _KOHAVI_WOLPERT,
    _INTERRATER_KAPPA,
    _DIFFICULTY,
    _ENTROPY_KUNCHEVA,
    _ENTROPY_CUNNINGHAM,
    _GENERALIZED_DIVERSITY,
    _COINCIDENT_FAILURE,
    _CHEN,
    _BROWN,
    _TSYMBAL,
    _ZENOBI,
    _MELVILLE,
    ERROR,
    _ABS_MARGIN,
    _MARGIN_MEAN,
    _MARGIN_VARIANCE,
) = range(len(STATISTICS))

PAIRWISE = {"q": Q, "phi": PHI, "pairwise_kappa": KAPPA}


class Request(NamedTuple):
    """What to measure, and the scratch to do it in. Each thread needs its own."""

    wanted: int  # a bit for each of STATISTICS; costly ones that are not wanted are left unset
    undefined: float  # the value of an undefined pair; NaN leaves the pair out
    histogram: Ints  # rows by their number of right members
    both: Ints  # a strip of the table of pairs
    right: Floats
    pair_sums: Floats  # those of ``add_coefficients``, for each of PAIRWISE


def make_request(names: Collection[str], n_members: int, undefined: float | None) -> Request:
    """Return a request for these statistics, on ensembles of up to ``n_members``."""
    return Request(
        sum(1 << STATISTICS.index(name) for name in set(names)),
        np.nan if undefined is None else float(undefined),
        np.zeros(n_members + 1, np.int64),
        empty_pairs(n_members if PAIRWISE.keys() & set(names) else 0, STRIP),
        np.zeros(padded(n_members, 4)),
        np.zeros((len(PAIRWISE), 2, 4)),
    )


@inline
def needs_logs(request: Request) -> bool:
    """Tell whether the entropy of the votes is wanted."""
    return request.wanted >> _ENTROPY_CUNNINGHAM & 1 != 0


@inline
def _count_measures(histogram: Ints, n_rows: int, out: Floats) -> None:
    """Set the measures that count members, from the number of rows by their right members."""
    L = histogram.size - 1
    hits = faults = split_pairs = wrong_pairs = minority = rescuers = 0.0
    for right in range(L + 1):
        rows, wrong = float(histogram[right]), L - right
        hits += rows * right
        faults += rows * wrong
        split_pairs += rows * right * wrong
        wrong_pairs += rows * wrong * (wrong - 1)
        minority += rows * min(right, wrong)
        rescuers += rows * right * (wrong > 0)
    votes, failed_rows = float(n_rows) * L, float(n_rows - histogram[L])
    out[_DISAGREEMENT] = 2 * split_pairs / (votes * (L - 1))
    out[_HAMANN] = 1 - 2 * out[_DISAGREEMENT]
    out[_DOUBLE_FAULT] = wrong_pairs / (votes * (L - 1))
    out[_INTERRATER_KAPPA] = 1 - split_pairs * votes / ((L - 1) * faults * hits)
    out[_ENTROPY_KUNCHEVA] = minority / (float(n_rows) * (L // 2))
    out[_GENERALIZED_DIVERSITY] = 1 - wrong_pairs / ((L - 1) * faults)
    out[_COINCIDENT_FAILURE] = rescuers / ((L - 1) * max(failed_rows, 1.0))


@inline
def _vote_measures(sums: Floats, n_rows: int, out: Floats) -> None:
    """Set the measures of the weighted vote, from sums over the rows."""
    shift = sums[summed.SHARE] / n_rows
    out[ERROR] = sums[summed.ERRORS] / n_rows
    out[_ABS_MARGIN] = sums[summed.ABS_MARGIN] / n_rows
    out[_MARGIN_MEAN] = sums[summed.MARGIN] / n_rows
    out[_MARGIN_VARIANCE] = max(sums[summed.MARGIN_SQUARED] / n_rows - out[_MARGIN_MEAN] ** 2, 0.0)
    out[_KOHAVI_WOLPERT] = sums[summed.SPREAD] / n_rows
    out[_DIFFICULTY] = max(sums[summed.SHARE_SQUARED] / n_rows - shift**2, 0.0)
    out[_ENTROPY_CUNNINGHAM] = sums[summed.ENTROPY] / n_rows
    out[_CHEN] = 1 - (sums[summed.SHARE_ORIGIN] + shift) - out[ERROR]
    out[_BROWN] = 0.0 - out[_CHEN]
    out[_TSYMBAL] = sums[summed.GINI] / n_rows
    out[_ZENOBI] = out[_MELVILLE] = sums[summed.DISSENT] / n_rows


@kernel
def multiclass_measures(sums: Floats, n_rows: int, out: Floats) -> None:
    """Replace the vote-based entries of ``out`` with those of ``multiclass_margins``'s sums."""
    _vote_measures(sums, n_rows, out)


@kernel
def add_strip(both: Ints, first: int, total: int, request: Request, out: Floats) -> None:
    """Bring the means over pairs up to date with the next strip, that of member ``first`` on."""
    if first == 0:
        clear(request.pair_sums)
    copy_diagonal(both, first, request.right)
    for which, column in ((Q, _Q), (PHI, _PHI), (KAPPA, _PAIRWISE_KAPPA)):
        if request.wanted >> column & 1:
            sums = request.pair_sums[which]
            add_coefficients(which, both, first, total, request.undefined, request.right, sums)
            out[column] = mean_coefficient(sums)


@kernel
def measure(
    bits: Words, n_rows: int, weights: Floats, counts: Counts, request: Request, out: Floats
) -> None:
    """Fill ``out`` with the ``STATISTICS`` of a two-class ensemble; empty weights are equal."""
    n_members, total = bits.shape[0], 0
    histogram, n_right = request.histogram[: n_members + 1], scratch(256, np.int32)
    fill(histogram, 0)
    for first in range(0, n_rows, 256):
        count_right(bits, first >> 6, min(256, n_rows - first), n_right)
        for i in range(min(256, n_rows - first)):
            rows = count_of(counts, first + i)
            histogram[np.uint32(n_right[i])] += rows
            total += rows
    _count_measures(histogram, total, out)

    sums, logs = scratch(N_SUMS, np.float64), needs_logs(request)
    fill(sums, 0.0)
    seen = 0
    if weights.size:
        margins = scratch(32, np.float64)
        for first in range(0, n_rows, 32):
            store(margins, 0, weighted_margins(bits, weights, first))
            for i in range(min(32, n_rows - first)):
                rows = count_of(counts, first + i)
                add_two_class_rows(sums, margins[i], rows, seen == 0, logs)
                seen += rows
    else:
        for right in range(n_members + 1):
            if histogram[right]:
                margin = (2 * right - n_members) / n_members
                add_two_class_rows(sums, margin, histogram[right], seen == 0, logs)
                seen += 1
    _vote_measures(sums, total, out)

    if request.both.size:
        for first in range(0, n_members, STRIP):
            both = request.both[: n_members - first]
            clear(both)
            weigh_pairs(bits, first, 0, (n_rows + 63) // 64, counts, both)
            add_strip(both, first, total, request, out)


@kernel
def measure_batch(
    votes: Array,
    n_rows: int,
    weights: Floats,
    counts: Counts,
    bits: Words,
    request: Request,
    out: Floats,
) -> None:
    """Fill a row of ``out`` for each ensemble in ``votes``, flattened as ``pack`` takes it.

    ``weights`` has a row for each ensemble, and no columns for equal weights. ``bits`` is scratch
    from ``empty_bits`` for one ensemble.
    """
    for ensemble in range(out.shape[0]):
        pack(votes, ensemble * n_rows * bits.shape[0], n_rows, bits, 0)
        measure(bits, n_rows, weights[ensemble], counts, request, out[ensemble])
