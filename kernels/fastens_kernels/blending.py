"""What a blend's loss would be if one more member joined it, for many candidates at once.

``table`` has a row for each member, and ``sums`` is the sum of the rows chosen so far. Each kernel
writes one figure to ``out`` for each of ``members``.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, signed, unsigned
from fastens_kernels.jit import inline, kernel
from fastens_kernels.vector import (
    clear,
    convert,
    fma,
    load,
    log,
    maximum,
    minimum,
    popcount,
    prefetch,
    running_totals,
    scratch,
    select,
    splat,
    store,
    to_bits,
    total,
)

TILE = 128
"""Tables that are read in vectors are padded to a multiple of this many columns."""


@kernel
def bound_log_gains(
    tiles: Array, blend: Array, scales: Array, weights: Array, members: Ints, out: Floats
) -> None:
    """Bound from above the weighted sums of ``log(1 + d)``, ``d = (table - blend) * scales``.

    The bound is Topsøe's, ``d (6 + d) / (6 + 4 d)``, which errs by about ``d ** 4 / 36``. The table
    comes as (tiles, members, `TILE`), so that it streams from memory while the rest stays at hand.
    """
    clear(out)
    for tile in range(len(tiles)):
        following = min(tile + 1, len(tiles) - 1)
        for i in range(members.size):
            gains = splat(np.float32(0), 16)
            for at in range(0, TILE, 16):
                row = tile * TILE + at
                prefetch(tiles, (following, members[i], at))  # memory is slow to stream unasked
                gap = load(tiles, (tile, members[i], at), 16) - load(blend, row, 16)
                d = gap * load(scales, row, 16)
                gains = fma(d * load(weights, row, 16), (d + 6) / fma(d, 4, 6), gains)
            out[i] += total(gains)


@kernel
def sum_logs(
    table: Floats,
    sums: Floats,
    size: float,
    floor: float,
    weights: Floats,
    members: Ints,
    out: Floats,
) -> None:
    """Add up the weighted logs of ``(sums + table) / size``, each at least that of `floor`."""
    logs, share = scratch(TILE, np.float64), 1 / size
    for i in range(members.size):
        own, found = table[members[i]], splat(0.0, 16)
        for first in range(0, sums.size, TILE):
            for at in range(TILE):  # apart, so that it is vectorized
                row = unsigned(first + at)
                logs[at] = log(maximum((sums[row] + own[row]) * share, floor))
            for at in range(0, TILE, 16):
                found = fma(load(logs, at, 16), load(weights, first + at, 16), found)
        out[i] = total(found)


@kernel
def sum_distances(table: Floats, sums: Floats, members: Ints, out: Floats) -> None:
    """Add up ``abs(sums + table)``."""
    for i in range(members.size):
        member, distances = members[i], splat(0.0, 8)
        for row in range(0, sums.size, 8):
            distances += abs(load(sums, row, 8) + load(table, (member, row), 8))
        out[i] = total(distances)


@inline
def _lead(sums: Floats, row: int, rival: float) -> float:
    """Return how far a row's first class is ahead of its second."""
    first, second = rival, -np.inf
    for k in range(sums.shape[1]):
        second = maximum(second, minimum(first, sums[row, k]))
        first = maximum(first, sums[row, k])
    return first - second


@inline
def _winner(table: Floats, member: int, sums: Floats, row: int, rival: float) -> int:
    """Return the first column with the most votes, or -1 if none has more than the rival."""
    winner, most = -1, rival
    for k in range(sums.shape[1]):
        votes = sums[row, k] + table[member, row, k]
        winner, most = select(votes > most, k, winner), maximum(votes, most)
    return winner


@kernel
def weigh_errors(
    table: Floats,
    sums: Floats,
    rival: float,
    truth: Ints,
    weights: Floats,
    members: Ints,
    out: Floats,
) -> None:
    """Add up the weights of the rows whose likeliest column is not the truth.

    ``rival`` is the vote of a class that has no column, whose truth is -1.
    """
    clear(out)
    settled = 0.0
    for row in range(truth.size):
        if _lead(sums, row, rival) > 1.5:  # no one member can turn this row, so any speaks for all
            settled += weights[row] * (_winner(table, members[0], sums, row, rival) != truth[row])
            continue
        for i in range(members.size):
            out[i] += weights[row] * (_winner(table, members[i], sums, row, rival) != truth[row])
    for i in range(members.size):
        out[i] += settled


class Binned(NamedTuple):
    """One class against the rest, with the negative rows first, and scratch for one candidate."""

    table: Array  # float32
    knee: float  # scores are binned finely below this share of the highest
    counts: Codes  # the negative rows' weights
    weights: Floats  # the positive rows'
    bins: Codes  # of each row
    below: Codes  # for each bin


@inline
def _bin_scores(own: Binned, sums: Array, size: float, member: int) -> None:
    """Bin a candidate's scores, which lie between 0 and `size`."""
    top, bend = np.float32((own.below.size - 2) * (1 + own.knee)), np.float32(own.knee * size)
    scores, bins = own.table[member], own.bins
    for row in range(sums.size):  # each operation keeps the order of the scores, or reverses it
        bins[row] = np.int32(top - top * (bend / (sums[row] + scores[row] + bend)))


@inline
def _accumulate(values: Codes) -> None:
    running, n_whole = 0, values.size & -16
    for at in range(0, n_whole, 16):
        own = load(values, at, 16)
        store(values, at, running_totals(own) + running)
        running += total(own)
    for at in range(unsigned(n_whole), unsigned(values.size)):
        running += values[at]
        values[at] = running


@kernel
def bound_wins(own: Binned, sums: Array, size: float, members: Ints, out: Floats) -> None:
    """Bound from above the weight of the pairs in which the positive row has the higher score.

    A pair that shares a bin counts as won.
    """
    _, _, counts, weights, bins, below = own
    for i in range(members.size):
        _bin_scores(own, sums, size, members[i])
        clear(below)
        for row in range(counts.size):
            below[unsigned(bins[row])] += counts[row]
        _accumulate(below)
        beaten = bins[counts.size :]
        for row in range(beaten.size):
            beaten[row] = below[unsigned(beaten[row])]
        wins, n_whole = splat(0.0, 16), beaten.size & -16
        for row in range(0, n_whole, 16):
            wins = fma(convert(load(beaten, row, 16), np.float64), load(weights, row, 16), wins)
        out[i] = total(wins)
        for row in range(n_whole, beaten.size):
            out[i] += beaten[row] * weights[row]


@kernel
def weigh_near_losses(
    own: Binned, sums: Array, size: float, placed: tuple[Array, Codes], members: Ints, out: Floats
) -> None:
    """Weigh pairs that `bound_wins` counts but that are lost, among the last eight of each bin.

    `placed` is scratch for the negative rows' scores and counts by bin, after eight zeros.
    """
    (_, _, counts, weights, bins, ends), (placed_scores, placed_counts) = own, placed
    for i in range(members.size):
        _bin_scores(own, sums, size, members[i])
        scores, lost = own.table[members[i]], 0.0
        clear(ends)
        for row in range(counts.size):
            ends[unsigned(bins[row] + 1)] += 1
        _accumulate(ends)
        for row in range(counts.size):
            at = unsigned(ends[unsigned(bins[row])] + 8)
            ends[unsigned(bins[row])] += 1
            placed_scores[at], placed_counts[at] = sums[row] + scores[row], counts[row]
        for positive in range(weights.size):
            row = unsigned(counts.size + positive)
            end = ends[unsigned(bins[row])]
            is_higher = load(placed_scores, end) > sums[row] + scores[row]
            lost += weights[positive] * total(select(is_higher, load(placed_counts, end), 0))
        out[i] = lost


@inline
def _count_below(scores: Floats, start: int, limit: float, or_equal: bool) -> int:
    """Return how many rising scores are below ``limit``, given that ``start`` of them are."""
    while True:
        some = load(scores, start, 8)
        more = signed(popcount(to_bits(some <= limit if or_equal else some < limit)))
        start += more
        if more < 8:
            return start


@kernel
def weigh_wins(
    negative: Floats, weights_below: Floats, positive: Floats, weights: Floats, out: Floats
) -> None:
    """Weigh the pairs in which the positive row has the higher score, and half of the ties.

    Each line of ``negative`` and ``positive`` holds one candidate's scores in rising order, and the
    first ends in eight infinities. The weights have as many lines, or one for all.
    """
    for i in range(out.size):
        line, n_less, n_at_most, wins = min(i, len(weights) - 1), 0, 0, 0.0
        for row in range(positive.shape[1]):
            n_less = _count_below(negative[i], n_less, positive[i, row], False)
            n_at_most = _count_below(negative[i], n_at_most, positive[i, row], True)
            beaten = (
                weights_below[line, unsigned(n_less)] + weights_below[line, unsigned(n_at_most)]
            )
            wins += weights[line, row] * beaten
        out[i] = wins / 2
