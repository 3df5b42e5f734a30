"""Pruning by the kappa-error diagram (Margineantu and Dietterich; thesis 2.3.4).

``pairs`` is (pairs, 2), with the more accurate member first. A search adds members to ``chosen``
until it is full, and returns how many there are; ``taken`` marks them.
"""

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, Words, signed
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.counts import Counts, count_of, tabulate, weigh
from fastens_kernels.vector import load, popcount, scratch, splat, total


@kernel
def count_differences(planes: Words, pairs: Ints, differences: Ints) -> None:
    """Count the rows on which each pair's classes differ; ``planes[member, p]`` is their bit p."""
    for pair in range(differences.size):
        a, b, sums = planes[pairs[pair, 0]], planes[pairs[pair, 1]], splat(np.uint64(0))
        for word in range(0, a.shape[1], 4):
            differ = splat(np.uint64(0))
            for plane in range(a.shape[0]):
                differ |= load(a, (plane, word)) ^ load(b, (plane, word))
            sums += popcount(differ)
        differences[pair] = signed(total(sums))


@kernel
def weigh_differences(planes: Words, pairs: Ints, counts: Ints, differences: Ints) -> None:
    """Add to ``differences`` what ``count_differences`` finds, with each row at its count."""
    table = scratch((8, 256), np.int64)
    for word in range((counts.size + 63) // 64):
        tabulate(counts, word, table)
        for pair in range(differences.size):
            a, b, differ = planes[pairs[pair, 0]], planes[pairs[pair, 1]], np.uint64(0)
            for plane in range(a.shape[0]):
                differ |= a[plane, word] ^ b[plane, word]
            differences[pair] += weigh(table, differ)


@inline
def _add_pair(pair: Ints, taken: Array, chosen: Ints, count: int) -> int:
    for member in pair:
        if count < chosen.size and not taken[member]:
            chosen[count], taken[member] = member, True
            count += 1
    return count


@kernel
def walk_pairs(pairs: Ints, taken: Array, chosen: Ints) -> int:
    """Add the members of each pair in turn."""
    count = 0
    for pair in range(pairs.shape[0]):
        count = _add_pair(pairs[pair], taken, chosen, count)
    return count


@inline
def _is_above(kappa: Floats, error: Floats, a: int, b: int, c: int) -> bool:
    """Tell whether point b lies above the line from a to c, by more than rounding."""
    rise = (error[b] - error[a]) * (kappa[c] - kappa[a])
    return rise - (error[c] - error[a]) * (kappa[b] - kappa[a]) > 1e-14


@kernel
def peel_fronts(
    pairs: Ints,
    kappa: Floats,
    error: Floats,
    convex: bool,
    once: bool,
    front: Ints,
    taken: Array,
    chosen: Ints,
) -> int:
    """Add the members on the Pareto front, or on its convex hull; then on that of what is left.

    Pairs are sorted by kappa, then error. A front is taken from its most accurate end, and of pairs
    at one point only the first counts. ``front`` is scratch for each pair.
    """
    count = 0
    while count < chosen.size:
        size = 0
        for pair in range(kappa.size):
            used = taken[pairs[pair, 0]] and taken[pairs[pair, 1]]
            if not used and (size == 0 or error[pair] < error[front[size - 1]]):
                while (
                    convex
                    and size > 1
                    and _is_above(kappa, error, front[size - 2], front[size - 1], pair)
                ):
                    size -= 1
                front[size] = pair
                size += 1
        for place in range(size - 1, -1, -1):
            count = _add_pair(pairs[front[place]], taken, chosen, count)
        if once or size == 0:
            break
    return count


@kernel
def count_classes(codes: Array, counts: Counts, tallies: Floats) -> None:
    """Add to ``tallies``, (members, classes), how often each member predicts each class."""
    for row in range(codes.shape[0]):
        for member in range(codes.shape[1]):
            tallies[member, codes[row, member]] += count_of(counts, row)
