"""A node's best split on one feature, from a histogram of its rows.

The range of the feature's ranks that the node meets is cut into at most 256 bins, so bins get finer
as a tree deepens, and soon hold one value each. Only the bins and the classes that the node meets
are visited: a node of five rows costs five bins, and needs no sorting.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, padded, signed, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.rng import Key, below, draw, uniform
from fastens_kernels.vector import (
    fma,
    highest_bit,
    load,
    lowest_bit,
    maximum,
    minimum,
    select,
    splat,
    store,
    to_bits,
    total,
)

MISSING = 256  # the bin after the last
_LANES = 4


class Node(NamedTuple):
    """Scratch for the node that is being split, whose classes are numbered as it meets them."""

    # For each of its rows.
    labels: Codes
    weights: Floats
    ranks: Codes
    # For each of its classes, in whole vectors.
    sums: Floats
    left: Floats
    # For each bin. Both are zero between searches.
    histogram: Floats
    is_met: Array
    met: Ints
    by_level: Floats  # each category's weight, and one class's share of it; the last is for missing


class Split(NamedTuple):
    """Bins up to ``cut`` go left. A greater score is a lower Gini impurity."""

    score: float
    cut: int
    missing_left: bool
    mass_left: float


def make_node(n_rows: int, n_classes: int, n_levels: int) -> Node:
    """Return scratch for nodes of up to so many rows, classes and categories in one column."""
    width = padded(n_classes, _LANES)
    return Node(
        np.empty(n_rows, np.int32),
        np.empty(n_rows),
        np.empty(n_rows, np.int32),
        np.zeros(width),
        np.zeros(width),
        np.zeros((MISSING + 1) * width),
        np.zeros(MISSING + 64, np.uint8),
        np.zeros(MISSING + 1, np.int64),
        np.zeros((n_levels + 1, 2)),
    )


@inline
def bin_by_rank(ranks: Codes, low: int, high: int, bins: Codes) -> None:
    """Cut the range of the ranks into bins whose width is a power of two."""
    shift = max(highest_bit(high - low) - 7, 0)
    for i in range(bins.size):
        bins[i] = select(ranks[i] < 0, MISSING, np.uint32(ranks[i] - low) >> (shift & 31))


@inline
def bin_at_random(
    ranks: Codes, values: Floats, low: int, high: int, key: Key, bins: Codes
) -> float:
    """Make two bins at a threshold that is uniform between the extreme values, and return it."""
    share = uniform(key, 0)
    threshold = (1 - share) * values[low] + share * values[high]
    threshold = threshold if values[low] <= threshold < values[high] else values[low]
    for i in range(bins.size):
        bins[i] = select(ranks[i] < 0, MISSING, signed(values[ranks[i]] > threshold))
    return threshold


@inline
def bin_by_share(node: Node, key: Key, bins: Codes) -> bool:
    """Bin categories by their share of a random row's class. Returns False if all shares tie."""
    ranks, table, label = (
        node.ranks[: bins.size],
        node.by_level,
        node.labels[below(key, 0, bins.size)],
    )
    for rank in ranks:
        table[rank, 0] = table[rank, 1] = 0.0
    for i in range(bins.size):
        table[ranks[i], 0] += node.weights[i]
        table[ranks[i], 1] += node.weights[i] * (node.labels[i] == label)
    low, high = 1.0, 0.0
    for rank in ranks:
        share = table[rank, 1] / table[rank, 0]
        if rank >= 0:
            low, high = minimum(low, share), maximum(high, share)
    if low >= high:
        return False
    for i in range(bins.size):
        place = (table[ranks[i], 1] / table[ranks[i], 0] - low) / (high - low)
        bins[i] = MISSING if ranks[i] < 0 else int(place * (MISSING - 1))
    return True


@inline
def bin_by_lot(ranks: Codes, key: Key, bins: Codes) -> bool:
    """Toss a coin for each category. Returns False if all fall alike."""
    sides = 0
    for i in range(bins.size):
        side = signed(draw(key, ranks[i] + 1) >> np.uint64(63))
        bins[i] = select(ranks[i] < 0, MISSING, side)
        sides |= signed(ranks[i] >= 0) << side
    return sides == 3


@inline
def _scan(
    node: Node, width: int, n_cuts: int, missing_left: bool, least: float, mass: float, best: Split
) -> Split:
    """Move the first bins left one at a time, and return the best split if it beats ``best``.

    The least impurity is the greatest sum, over both sides, of (squared class weights) / (weight).
    """
    for k in range(0, width, _LANES):
        store(node.left, k, load(node.histogram, MISSING * width + k) * missing_left)
    score, cut, side, mass_of_best = best
    for place in node.met[:n_cuts]:
        masses = squares_left = squares_right = splat(0.0)
        for k in range(0, width, _LANES):
            left = load(node.left, k) + load(node.histogram, place * width + k)
            store(node.left, k, left)
            right = load(node.sums, k) - left
            masses += left
            squares_left, squares_right = (
                fma(left, left, squares_left),
                fma(right, right, squares_right),
            )
        mass_left = total(masses)
        mass_right = mass - mass_left
        found = total(squares_left * mass_right + squares_right * mass_left) / (
            mass_left * mass_right
        )
        wins = (found > score) & (minimum(mass_left, mass_right) >= least)
        score, cut = select(wins, found, score), select(wins, place, cut)
        mass_of_best = select(wins, mass_left, mass_of_best)
    return Split(score, cut, missing_left if score > best.score else side, mass_of_best)


@inline
def _fill_first_of_two(node: Node, bins: Codes, n_classes: int) -> int:
    """Weigh the classes in the first of two bins, as far as whole vectors reach. Returns how far.

    Row by row, each addition would wait for the last, as most go to the same cell.
    """
    n_whole = bins.size & -8
    for k in range(n_classes):
        sums = splat(0.0, 8)
        for i in range(0, n_whole, 8):
            is_counted = (load(bins, i) == 0) & (load(node.labels, i) == k)
            sums += select(is_counted, load(node.weights, i, 8), 0.0)
        node.histogram[k] = total(sums)
    node.is_met[0] = node.is_met[1] = 255
    return n_whole


@inline
def search(
    node: Node, bins: Codes, has_two: bool, n_classes: int, least: float, mass: float, best: Split
) -> Split:
    """Return the best split that leaves each side ``least`` weight, if it beats ``best``.

    `has_two` promises that the bins are 0 and 1.
    """
    width, n_met = padded(n_classes, _LANES), 0
    n_done = _fill_first_of_two(node, bins, n_classes) if has_two and n_classes <= 8 else 0
    for i in range(unsigned(n_done), unsigned(bins.size)):
        place = unsigned(bins[i])
        node.histogram[place * unsigned(width) + unsigned(node.labels[i])] += node.weights[i]
        node.is_met[place] = 255
    for first in range(0, MISSING + 1, 64):
        marks = to_bits(load(node.is_met, first, 64) != 0)
        store(node.is_met, first, splat(np.uint8(0), 64))
        while marks:
            node.met[unsigned(n_met)], n_met = first + lowest_bit(marks), n_met + 1
            marks &= marks - np.uint64(1)

    for missing_left in range(1 + (node.met[n_met - 1] == MISSING)):
        best = _scan(
            node, width, max(n_met - 1 - missing_left, 0), missing_left > 0, least, mass, best
        )
    for k in range(0, width, _LANES):
        for place in node.met[:n_met]:
            store(node.histogram, place * width + k, splat(0.0))
    return best
