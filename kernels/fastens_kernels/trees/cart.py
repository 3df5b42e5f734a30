"""CART with Gini's index (thesis A.3.7), grown breadth first on presorted features.

For each feature a tree keeps its rows in order, and every node owns the same span of each list. A
split partitions the spans stably, so nothing is sorted again: a level costs O(rows x features).
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill, unsigned
from fastens_kernels.batch.protocol import TrainingSet, fit, has_room, overflowed, predict
from fastens_kernels.jit import implements, inline
from fastens_kernels.rng import Key, draw, uniform
from fastens_kernels.trees.categories import Categories, set_subset, tabulate
from fastens_kernels.trees.features import FeatureOrder, deal_feature, list_features, node_key
from fastens_kernels.trees.forest import (
    ROUNDING,
    Forest,
    can_hold,
    heaviest,
    outweighs_rest,
    predict_tree,
    set_class_weights,
    set_leaf,
    set_split,
)
from fastens_kernels.trees.gini import best_cut, score_cut
from fastens_kernels.trees.order import ROW, list_rows
from fastens_kernels.trees.subsets import gini_subset, halve_classes


class Trees(NamedTuple):
    """A bank of trees, the limits on their growth, and scratch."""

    forest: Forest
    max_depth: int
    min_split: int
    repeats: bool  # weights are bootstrap counts, so `min_split` counts weight and not rows
    order: FeatureOrder
    random_cuts: bool  # a feature offers one random threshold, as in extremely randomized trees
    lists: Ints  # (features + 1, rows) of rank << 32 | row; the last list is a buffer
    spans: Ints  # start, stop and depth of each node of the growing tree
    goes_left: Array
    sums: Floats  # each class's weight at a node
    left: Floats
    categories: Categories | None  # None compiles a search for complete numbers alone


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
    order: FeatureOrder,
    n_classes: int = 2,
    categories: Categories | None = None,
    random_cuts: bool = False,
) -> Trees:
    """Return a bank that fits trees into ``forest``. Random cuts need complete numbers."""
    return Trees(
        forest,
        max_depth,
        min_split,
        repeats,
        order,
        random_cuts,
        np.zeros((n_features + 1, n_rows), np.int64),
        np.zeros((most_nodes(n_rows, max_depth), 3), np.int64),
        np.zeros(n_rows, np.uint8),
        np.zeros(n_classes),
        np.zeros(n_classes),
        categories,
    )


@inline
def _set_span(spans: Ints, index: int, start: int, stop: int, depth: int) -> None:
    """Queue a node."""
    spans[index, 0], spans[index, 1], spans[index, 2] = start, stop, depth


@inline
def _count_present(X: Floats, feature: int, rows: Ints) -> int:
    """Return how many of a list's rows have a value. The others end it, and share a rank."""
    size = rows.size
    if np.isnan(X[rows[-1] & ROW, feature]):
        while size > 0 and rows[size - 1] >> 32 == rows[-1] >> 32:
            size -= 1
    return size


@inline
def _missing_first(rows: Ints, n_present: int, turned: Ints) -> None:
    """Copy a list with the missing rows in front, where they tie with the lowest value."""
    n_missing = rows.size - n_present
    for i in range(n_missing):
        turned[i] = rows[0] & ~ROW | rows[n_present + i] & ROW
    for i in range(n_present):
        turned[n_missing + i] = rows[i]


@inline
def _random_threshold(X: Floats, feature: int, rows: Ints, key: Key) -> float:
    """Draw uniformly from a node's lowest value up to its highest."""
    low, high = X[rows[0] & ROW, feature], X[rows[-1] & ROW, feature]
    share = uniform(draw(key, -1), feature)
    threshold = (1 - share) * low + share * high
    return threshold if low <= threshold < high else low


@inline
def _search(
    table: Categories | None,
    bank: Trees,
    X: Floats,
    y: Codes,
    weights: Floats,
    feature: int,
    rows: Ints,
    mass: float,
    best: float,
    key: Key,
) -> tuple[int, bool, float]:
    """Search a feature for a split that beats ``best``.

    Returns how many rows at the front of its list go left (0 for no split, and 1 for any on
    categories), whether the missing ones join them, and the best score.
    """
    if table is not None and table.columns[feature]:
        size = tabulate(table, X, feature, rows, y, weights)
        score = gini_subset(table, size, bank.sums, bank.left)
        return (1, False, score) if score > best + ROUNDING * mass else (0, False, best)
    if bank.random_cuts:
        threshold, cut = _random_threshold(X, feature, rows, key), 0
        for value in rows:
            cut += X[value & ROW, feature] <= threshold
        score = score_cut(rows[:cut], y, weights, bank.sums, bank.left) if cut < rows.size else best
        return (cut, False, score) if score > best + ROUNDING * mass else (0, False, best)
    cut, best = best_cut(rows, y, weights, bank.sums, bank.left, best)
    if table is not None:
        n_present, turned = _count_present(X, feature, rows), table.rows[: rows.size]
        if 0 < n_present < rows.size:
            _missing_first(rows, n_present, turned)
            other, best = best_cut(turned, y, weights, bank.sums, bank.left, best)
            if other:
                return other - (rows.size - n_present), True, best
    return cut, False, best


@inline
def _split_numbers(
    bank: Trees,
    node: int,
    child: int,
    X: Floats,
    weights: Floats,
    feature: int,
    rows: Ints,
    mass: float,
    cut: int,
    missing_left: bool,
) -> int:
    """Make a node split at a cut, and mark the rows that go left. Returns how many."""
    forest, n_present = bank.forest, _count_present(X, feature, rows)
    low, high = X[rows[cut - 1] & ROW, feature], X[rows[cut] & ROW, feature]
    set_split(forest, node, feature, low, high, child)
    forest.starts[node + 1], mass_left = forest.starts[node], 0.0
    for value in rows[:cut]:
        bank.goes_left[value & ROW] = True
        mass_left += weights[value & ROW]
    for value in rows[cut:n_present]:
        bank.goes_left[value & ROW] = False
    for value in rows[n_present:]:
        bank.goes_left[value & ROW] = missing_left
    met_none = n_present == rows.size
    forest.nodes[node].missing_left = outweighs_rest(mass_left, mass) if met_none else missing_left
    return cut + missing_left * (rows.size - n_present)


@inline
def _split_categories(
    table: Categories | None,
    bank: Trees,
    node: int,
    child: int,
    X: Floats,
    y: Codes,
    weights: Floats,
    feature: int,
    rows: Ints,
    depth: int,
) -> int:
    """Do the same if the feature holds categories, or else return 0. -1 says: no room."""
    if table is not None and table.columns[feature]:
        size = tabulate(table, X, feature, rows, y, weights)
        if not can_hold(bank.forest, node, 1, size + _most_entries(bank, y.size)):
            return -1
        gini_subset(table, size, bank.sums, bank.left)
        halve_classes(table, size, bank.max_depth - depth)
        set_subset(bank.forest, node, feature, table, size, child)
        category = n_left = 0
        for i in range(rows.size):
            category += i > 0 and rows[i] >> 32 != rows[i - 1] >> 32
            bank.goes_left[rows[i] & ROW] = table.goes_left[category]
            n_left += table.goes_left[category]
        return n_left
    return 0


@inline
def _most_entries(bank: Trees, n_rows: int) -> int:
    """Return the most entries that a tree's leaves can need."""
    return min(n_rows, (bank.spans.shape[0] + 1) // 2 * bank.sums.size)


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
    X, table = sample.X, bank.categories
    searched = bank.order.searched[: list_features(bank.order, features, key)]
    size = any_feature = 0
    for feature in searched:
        size, any_feature = list_rows(sample.order, feature, weights, lists[feature]), feature
    _set_span(bank.spans, 0, 0, size, 0)
    index, n_nodes = 0, 1
    while index < n_nodes:
        node = root + index
        start, stop, depth = bank.spans[index, 0], bank.spans[index, 1], bank.spans[index, 2]
        own, index = node_key(key, index), index + 1
        sums, mass, n_present = bank.sums, 0.0, 0
        fill(sums, 0.0)
        for i in range(start, stop):
            row = lists[any_feature, i] & ROW
            n_present += sums[y[row]] == 0
            sums[y[row]] += weights[row]
            mass += weights[row]
        set_leaf(forest, node, heaviest(sums, ROUNDING * mass))
        n_rows = mass if bank.repeats else stop - start

        chosen, cut, missing_left, best = -1, 0, False, -mass
        if n_present > 1 and depth < bank.max_depth and n_rows >= bank.min_split:
            for place in range(searched.size):
                if bank.order.n_tried:
                    if place >= bank.order.n_tried and chosen >= 0:
                        break
                    deal_feature(searched, own, place)
                feature = searched[place]
                rows = lists[feature][start:stop]
                found, joins, best = _search(
                    table, bank, X, y, weights, feature, rows, mass, best, own
                )
                if found:
                    chosen, cut, missing_left = feature, found, joins
        if chosen < 0:
            set_class_weights(forest, node, sums)
            continue

        rows, child = lists[chosen][start:stop], root + n_nodes
        n_left = _split_categories(table, bank, node, child, X, y, weights, chosen, rows, depth)
        if n_left < 0:
            forest.roots[member + 1] = root
            return
        is_parted = n_left == 0 and not missing_left  # the chosen list has its left side in front
        if n_left == 0:
            n_left = _split_numbers(
                bank, node, child, X, weights, chosen, rows, mass, cut, missing_left
            )
        if bank.random_cuts:
            forest.nodes[node].threshold = _random_threshold(X, chosen, rows, own)
        _set_span(bank.spans, n_nodes, start, start + n_left, depth + 1)
        _set_span(bank.spans, n_nodes + 1, start + n_left, stop, depth + 1)
        n_nodes += 2
        for feature in searched:
            if feature != chosen or not is_parted:
                _partition(lists[feature][start:stop], bank.goes_left, lists[-1])
    forest.roots[member + 1] = root + n_nodes


@implements(predict, Trees)
def _predict(bank: Trees, member: int, X: Floats, classes: Codes) -> None:
    predict_tree(bank.forest, member, X, classes)


@implements(has_room, Trees)
def _has_room(bank: Trees, member: int, n_rows: int) -> bool:
    root = bank.forest.roots[member]
    return can_hold(bank.forest, root, bank.spans.shape[0], _most_entries(bank, n_rows))


@implements(overflowed, Trees)
def _overflowed(bank: Trees, member: int) -> bool:
    # Subsets can need rows x levels entries, which is too rare and too much to reserve.
    return bank.forest.roots[member + 1] == bank.forest.roots[member]
