"""CART with Gini's index (thesis A.3.7), grown breadth first on presorted features.

For each feature a tree keeps its rows in order, and every node owns the same span of each list. A
split partitions the spans stably, so nothing is sorted again: a level costs O(rows x features).
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill, signed, unsigned
from fastens_kernels.batch.protocol import TrainingSet, fit, has_room, predict
from fastens_kernels.jit import implements, inline
from fastens_kernels.rng import SHUFFLE, Key, below, draw
from fastens_kernels.trees.forest import Forest, heaviest, predict_tree, set_leaf, set_split
from fastens_kernels.trees.order import ROW, entry
from fastens_kernels.trees.stump import ROUNDING
from fastens_kernels.vector import maximum, minimum


class Trees(NamedTuple):
    """A bank of trees, the limits on their growth, and scratch."""

    forest: Forest
    max_depth: int
    min_split: int
    repeats: bool  # weights are bootstrap counts, so `min_split` counts weight and not rows
    random_ties: bool  # each tree searches the features in an order of its own
    searched: Ints  # the features in that order: of equal splits, the first wins
    lists: Ints  # (features + 1, rows) of rank << 32 | row; the last list is a buffer
    spans: Ints  # start, stop and depth of each node of the growing tree
    goes_left: Array
    left: Floats


def most_nodes(n_rows: int, max_depth: int) -> int:
    """Return the size of the largest possible tree."""
    return int(min(2 * n_rows, 2 ** min(max_depth + 1, 62))) - 1


def make_trees(
    forest: Forest,
    n_rows: int,
    n_features: int,
    max_depth: int,
    min_split: int,
    repeats: bool,
    random_ties: bool = False,
) -> Trees:
    """Return a bank that fits trees into ``forest``."""
    return Trees(
        forest,
        max_depth,
        min_split,
        repeats,
        random_ties,
        np.zeros(n_features, np.int64),
        np.zeros((n_features + 1, n_rows), np.int64),
        np.zeros((most_nodes(n_rows, max_depth), 3), np.int64),
        np.zeros(n_rows, np.uint8),
        np.zeros(forest.class_weights.shape[1]),
    )


@inline
def _set_span(spans: Ints, index: int, start: int, stop: int, depth: int) -> None:
    """Queue a node."""
    spans[index, 0], spans[index, 1], spans[index, 2] = start, stop, depth


@inline
def _list_features(bank: Trees, features: Array, key: Key) -> int:
    """List the marked features in the order in which a tree searches them. Returns how many."""
    searched, size = bank.searched, 0
    for feature in range(features.size):
        searched[size] = feature
        size += features[feature]
    if bank.random_ties:
        for i in range(size):
            other = i + below(draw(key, SHUFFLE), i, size - i)
            searched[i], searched[other] = searched[other], searched[i]
    return size


@inline
def _list_rows(order: Codes, feature: int, weights: Floats, rows: Ints) -> int:
    """List the rows that have weight in a feature's order, with their ranks. Returns how many."""
    size = rank = 0
    for position in range(weights.size):
        row, tied = entry(order, feature, position)
        rows[unsigned(size)] = rank << 32 | signed(row)
        size += weights[row] > 0
        rank += not tied
    return size


@inline
def _best_cut(
    rows: Ints, y: Codes, weights: Floats, sums: Floats, left: Floats, best: float
) -> tuple[int, float]:
    """Return how many rows go left in the best split that beats ``best``, or 0, and its score.

    The least Gini impurity is the greatest sum, over both sides, of (sum of squared class
    weights) / (weight). Moving one row changes one term of each sum.
    """
    fill(left, 0.0)
    mass = mass_left = squares_left = squares_right = 0.0
    for label in range(sums.size):
        mass += sums[label]
        squares_right += sums[label] ** 2
    cut = 0
    for i in range(rows.size - 1):
        row = rows[i] & ROW
        label, weight = unsigned(y[row]), weights[row]
        squares_left += weight * (2 * left[label] + weight)
        squares_right -= weight * (2 * (sums[label] - left[label]) - weight)
        left[label] += weight
        mass_left += weight
        if rows[i] >> 32 != rows[i + 1] >> 32:
            # The right side comes by subtraction. If it is light, keep its rounding in bounds.
            mass_right = maximum(mass - mass_left, 0.0)
            purity_right = maximum(minimum(squares_right / mass_right, mass_right), 0.0)
            score = squares_left / mass_left + purity_right
            if score > best + ROUNDING * mass:
                cut, best = i + 1, score
    return cut, best


@inline
def _partition(rows: Ints, goes_left: Array, buffer: Ints) -> None:
    """Move the rows that go left to the front, stably and without a branch."""
    n_left = 0
    for i in range(rows.size):
        value = rows[i]
        rows[unsigned(n_left)] = buffer[unsigned(i - n_left)] = value
        n_left += goes_left[value & ROW]
    for i in range(rows.size - n_left):
        rows[n_left + i] = buffer[i]


@implements(fit, Trees)
def _fit(
    bank: Trees,
    member: int,
    sample: TrainingSet,
    y: Codes,
    weights: Floats,
    features: Array,
    key: Key,
) -> None:
    forest, lists, root = bank.forest, bank.lists, bank.forest.roots[member]
    searched = bank.searched[: _list_features(bank, features, key)]
    size = any_feature = 0
    for feature in searched:
        size, any_feature = _list_rows(sample.order, feature, weights, lists[feature]), feature
    _set_span(bank.spans, 0, 0, size, 0)
    index, n_nodes = 0, 1
    while index < n_nodes:
        node = root + index
        start, stop, depth = bank.spans[index, 0], bank.spans[index, 1], bank.spans[index, 2]
        index += 1
        sums, mass, n_present = forest.class_weights[node], 0.0, 0
        fill(sums, 0.0)
        for i in range(start, stop):
            row = lists[any_feature, i] & ROW
            n_present += sums[y[row]] == 0
            sums[y[row]] += weights[row]
            mass += weights[row]
        set_leaf(forest, node, heaviest(sums, ROUNDING * mass))
        n_rows = mass if bank.repeats else stop - start
        if n_present < 2 or depth >= bank.max_depth or n_rows < bank.min_split:
            continue

        chosen, middle, best = -1, 0, -mass
        for feature in searched:
            cut, best = _best_cut(lists[feature][start:stop], y, weights, sums, bank.left, best)
            if cut:
                chosen, middle = feature, start + cut
        if chosen < 0:
            continue

        low = sample.X[lists[chosen, middle - 1] & ROW, chosen]
        high = sample.X[lists[chosen, middle] & ROW, chosen]
        set_split(forest, node, chosen, low, high, root + n_nodes)
        _set_span(bank.spans, n_nodes, start, middle, depth + 1)
        _set_span(bank.spans, n_nodes + 1, middle, stop, depth + 1)
        n_nodes += 2
        for i in range(start, stop):
            bank.goes_left[lists[chosen, i] & ROW] = i < middle
        for feature in searched:
            if feature != chosen:
                _partition(lists[feature][start:stop], bank.goes_left, lists[-1])
    forest.roots[member + 1] = root + n_nodes


@implements(predict, Trees)
def _predict(bank: Trees, member: int, X: Floats, classes: Codes) -> None:
    predict_tree(bank.forest, member, X, classes)


@implements(has_room, Trees)
def _has_room(bank: Trees, member: int, n_rows: int) -> bool:
    return bool(bank.forest.roots[member] + bank.spans.shape[0] <= bank.forest.nodes.size)
