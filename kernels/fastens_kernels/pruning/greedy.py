"""Forward selection: by the error of the vote, and by the distance of its margins from a target.

``ranking`` lists the members, most accurate first, and of equally good candidates the earlier in it
wins. Each search fills ``chosen``.
"""

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, Words, fill, unsigned
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.counts import Counts, add_overlaps, count_of
from fastens_kernels.vector import convert, from_bits, load, store, to_bits

_ROUNDING = 1e-12


@inline
def _take_best(ranking: Ints, step: int, gains: Floats) -> int:
    """Move the best member from ``step`` on to that place of the ranking, and return it."""
    best = step
    for place in range(step + 1, ranking.size):
        if gains[ranking[place]] > gains[ranking[best]]:
            best = place
    member = ranking[best]
    for place in range(best, step, -1):
        ranking[place] = ranking[place - 1]
    ranking[step] = member
    return member


@kernel
def reduce_error_of_bits(
    bits: Words,
    counts: Counts,
    ranking: Ints,
    n_steps: int,
    n_right: Array,
    decisive: Words,
    gains: Floats,
) -> None:
    """Reorder the ranking's start by reduced error, for two classes and equal weights.

    One more vote decides only the rows that are one short of a majority, so a candidate's worth is
    a popcount. ``n_right`` is zeroed ``int32`` scratch with an element for each bit of a member.
    """
    for step in range(n_steps):
        for word in range(decisive.size):
            decisive[word] = to_bits(load(n_right, 64 * word, 64) == np.int32((step + 1) // 2))
        fill(gains, 0.0)
        add_overlaps(bits, ranking[step:], decisive, counts, gains)
        member = _take_best(ranking, step, gains)
        for row in range(0, n_right.size, 32):
            right = from_bits(bits[member, row >> 6] >> unsigned(row & 63), 32)
            store(n_right, row, load(n_right, row, 32) + convert(right, np.int32))


@inline
def _add_vote(code: int, true: int, weight: float, tally: Floats, rival: float) -> float:
    """Add a vote to a row's tally, and return the weight of the strongest wrong class."""
    tally[unsigned(code)] += weight
    return rival if code == true else max(rival, tally[unsigned(code)])


@kernel
def reduce_error(
    codes: Array,
    truth: Array,
    counts: Counts,
    weights: Floats,
    ranking: Ints,
    n_steps: int,
    tallies: Floats,
    rivals: Floats,
    gains: Floats,
) -> None:
    """Reorder the ranking's start by reduced error, for any classes and weights that sum to 1.

    ``tallies``, (rows, classes), and ``rivals``, for each row, are zeroed scratch.
    """
    heaviest = 0.0
    for weight in weights:
        heaviest = max(heaviest, weight)
    for step in range(n_steps):
        fill(gains, 0.0)
        for i in range(truth.size):
            tally, true, rows = tallies[i], unsigned(truth[i]), count_of(counts, i)
            lead = tally[true] - rivals[i] - _ROUNDING
            if -heaviest < lead <= heaviest:  # else every candidate leaves the row as it is
                for j in range(weights.size):
                    code = unsigned(codes[i, j])
                    still_ahead = tally[true] - tally[code] - weights[j] > _ROUNDING
                    is_won = lead + weights[j] > 0 if code == true else lead > 0 and still_ahead
                    gains[j] += rows * is_won
        member = _take_best(ranking, step, gains)
        for i in range(truth.size):
            rivals[i] = _add_vote(
                codes[i, member], truth[i], weights[member], tallies[i], rivals[i]
            )


@kernel
def count_errors(
    codes: Array,
    truth: Array,
    counts: Counts,
    weights: Floats,
    order: Ints,
    tally: Floats,
    errors: Ints,
) -> None:
    """Add to ``errors[n - 1]`` those of the first n members of an order. A tie is wrong."""
    for i in range(truth.size):
        rival, true, rows = 0.0, truth[i], count_of(counts, i)
        for n in range(order.size):
            member = unsigned(order[n])
            rival = _add_vote(codes[i, member], true, weights[member], tally, rival)
            errors[n] += rows * (tally[true] - rival <= _ROUNDING)
        for n in range(order.size):
            tally[codes[i, unsigned(order[n])]] = 0.0


@kernel
def approach_margin(
    bits: Words,
    counts: Counts,
    right: Ints,
    ranking: Ints,
    n_steps: int,
    target: float,
    overlaps: Floats,
    gains: Floats,
) -> None:
    """Reorder the ranking's start by margin distance (Martinez-Munoz and Suarez).

    With votes as +1 and -1, it minimizes the squared distance of the chosen members' sum from
    ``target`` on every row. Expanded, a candidate's share of that needs only its number of right
    rows, and the running sum, ``overlaps``, of those that it shares with each chosen member.
    """
    for step in range(n_steps):
        for place in range(step, ranking.size):
            j = ranking[place]
            gains[j] = right[j] * (target + step) - 2 * overlaps[j]
        member = _take_best(ranking, step, gains)
        add_overlaps(bits, ranking[step + 1 :], bits[member], counts, overlaps)
