"""The mean of many trees' probabilities, on new rows or on those out of each tree's bag.

One row's way down a tree is a chain of loads that wait for each other. So a few rows go down
abreast, in registers, and those that have reached a leaf wait there for the others.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, unsigned
from fastens_kernels.batch.bagging import Bags, draw_bag
from fastens_kernels.jit import inline, kernel
from fastens_kernels.rng import Key
from fastens_kernels.trees.forest import LEAF, Forest, descend
from fastens_kernels.vector import prefetch, scratch

_ABREAST = 6  # more would not fit in the registers
_BLOCK = 40 * _ABREAST
_MOST_FETCHED = 256  # of a wider row, a tree reads too few cache lines


class Ballots(NamedTuple):
    """For each training row, what the trees that did not draw it say."""

    sums: Floats  # of probabilities
    counts: Codes
    votes: Array  # (rows, places): the first trees' classes


@inline
def _fetch(X: Floats, rows: Codes) -> None:
    """Ask for rows ahead of time: a tree reads their cells in an order that no cache foresees."""
    if X.shape[1] <= _MOST_FETCHED:
        for row in rows:
            for column in range(0, X.shape[1], 8):
                prefetch(X, (row, column))


@inline
def _find_leaves(forest: Forest, tree: int, X: Floats, rows: Codes, leaves: Codes) -> None:
    """Set the leaf that each of up to a block of rows reaches."""
    nodes, own = scratch(_ABREAST, np.uint64), scratch(_ABREAST, np.uint64)
    for first in range(0, rows.size, _ABREAST):
        for i in range(_ABREAST):
            nodes[i], own[i] = forest.roots[tree], rows[unsigned(min(first + i, rows.size - 1))]
        _fetch(X, rows[first + _ABREAST : first + 2 * _ABREAST])
        features = 0
        while features != LEAF:
            for _ in range(2):
                for i in range(_ABREAST):
                    nodes[i] = descend(forest, nodes[i], X, own[i])
            features = LEAF  # all bits, so any split clears its sign
            for i in range(_ABREAST):
                features &= forest.nodes[nodes[i]].feature
        for i in range(_ABREAST):
            leaves[unsigned(first + i)] = nodes[i]


@inline
def _add_shares(forest: Forest, leaf: int, weight: float, sums: Floats, row: int) -> None:
    """Add a leaf's shares of the classes, times a weight."""
    start, stop = unsigned(forest.starts[leaf]), unsigned(forest.starts[leaf + unsigned(1)])
    if stop - start < 2:
        sums[row, unsigned(forest.nodes[leaf].label)] += weight
        return
    mass = 0.0
    for entry in range(start, stop):
        mass += forest.weights[entry]
    for entry in range(start, stop):
        sums[row, unsigned(forest.codes[entry])] += weight * (forest.weights[entry] / mass)


@kernel
def add_probabilities(forest: Forest, weights: Floats, X: Floats, sums: Floats) -> None:
    """Add each tree's probabilities, times its weight, to ``sums``."""
    rows, leaves = scratch(_BLOCK, np.int32), scratch(_BLOCK, np.int32)
    for tree in range(weights.size):
        for first in range(0, len(X), _BLOCK):
            size = min(_BLOCK, len(X) - first)
            for i in range(size):
                rows[i] = first + i
            _find_leaves(forest, tree, X, rows[:size], leaves)
            for i in range(size):
                _add_shares(forest, unsigned(leaves[i]), weights[tree], sums, unsigned(rows[i]))


@kernel
def vote_out_of_bag(forest: Forest, X: Floats, bags: Bags, key: Key, ballots: Ballots) -> None:
    """Add the votes of the trees of these bags, on the training rows that they did not draw."""
    rows, leaves = scratch(_BLOCK, np.int32), scratch(_BLOCK, np.int32)
    for bag in range(len(bags.features)):
        draw_bag(bags, key, bag)
        following = 0
        while following < len(X):
            size = 0
            while size < _BLOCK and following < len(X):
                rows[size] = following
                size, following = size + (bags.counts[following] == 0), following + 1
            _find_leaves(forest, bags.offset + bag, X, rows[:size], leaves)
            for i in range(size):
                row, leaf = unsigned(rows[i]), unsigned(leaves[i])
                _add_shares(forest, leaf, 1.0, ballots.sums, row)
                if ballots.counts[row] < ballots.votes.shape[1]:
                    ballots.votes[row, ballots.counts[row]] = forest.nodes[leaf].label
                ballots.counts[row] += 1
