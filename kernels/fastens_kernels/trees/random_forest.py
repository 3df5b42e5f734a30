"""The trees of Breiman's "Random forests", and Geurts and others' "Extremely randomized trees".

A tree grows depth first, so that a subtree's rows stay in the cache. Each node owns a span of one
list of rows, which its split partitions. Only the features that a node draws are read at all.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill, padded, unsigned
from fastens_kernels.batch.bagging import Bags, draw_bag
from fastens_kernels.jit import inline, kernel
from fastens_kernels.rng import Key, draw
from fastens_kernels.trees.features import deal_feature, node_key
from fastens_kernels.trees.forest import LEAF, NODE, ROUNDING, Forest, midpoint, outweighs_rest
from fastens_kernels.trees.histograms import (
    MISSING,
    Node,
    Split,
    bin_at_random,
    bin_by_lot,
    bin_by_rank,
    bin_by_share,
    make_node,
    search,
)
from fastens_kernels.trees.ranks import Ranked, gather
from fastens_kernels.vector import select

ENTRY = np.dtype([("node", "i4"), ("code", "i4"), ("weight", "f8")])
"""An entry of a `forest.Forest`, before the entries are put in the order of their nodes."""


class Rule(NamedTuple):
    """How trees grow."""

    n_tried: int  # features that a node draws; more only until it can be split
    max_depth: int
    min_leaf: float  # in weight
    random_cuts: bool


class Grower(NamedTuple):
    """Room for some trees, and scratch for one."""

    nodes: Array
    roots: Ints
    entries: Array
    gains: Floats  # each tree's fall in impurity at each feature's splits
    node: Node
    rows: Codes
    bins: Codes  # two lines: the best feature's so far, and the one that is being searched
    stack: Ints  # index, start, stop and depth of the nodes that wait
    features: Ints
    constant_until: Ints  # a feature is constant in each node to come that starts before this
    classes: Codes  # that the node meets
    numbers: Codes  # each class's position among those, or -1


def make_grower(data: Ranked, n_classes: int, n_trees: int, n_entries: int) -> Grower:
    """Return room for the largest trees that the rows allow, and for so many entries."""
    n_features, n_rows = len(data.packed), data.n_rows
    n_levels = int(np.diff(data.starts)[data.is_categorical].max(initial=0))
    return Grower(
        np.zeros(2 * n_rows * n_trees, NODE),
        np.zeros(n_trees + 1, np.int64),
        np.empty(n_entries, ENTRY),
        np.zeros((n_trees, n_features)),
        make_node(n_rows, n_classes, n_levels),
        np.empty(n_rows, np.int32),
        np.empty((2, n_rows), np.int32),
        np.empty((n_rows + 1, 4), np.int64),
        np.empty(n_features, np.int64),
        np.empty(n_features, np.int64),
        np.empty(n_classes, np.int32),
        np.full(n_classes, -1, np.int32),
    )


def as_forest(grower: Grower, n_entries: int) -> Forest:
    """Return a pool of the grown trees, with no room to spare."""
    nodes, entries = grower.nodes[: grower.roots[-1]].copy(), grower.entries[:n_entries]
    order = np.argsort(entries["node"].astype(np.int64) << 32 | entries["code"])
    starts = np.append(0, np.bincount(entries["node"], minlength=len(nodes)).cumsum())
    return Forest(nodes, grower.roots, starts, entries["code"][order], entries["weight"][order])


@inline
def _weigh_classes(
    grower: Grower, rows: Codes, y: Codes, weights: Floats
) -> tuple[int, int, float]:
    """Load a node's rows. Returns the number of its classes, the heaviest, and its weight."""
    node, n_classes = grower.node, 0
    for i in range(rows.size):
        node.labels[i], node.weights[i] = y[unsigned(rows[i])], weights[unsigned(rows[i])]
    for i in range(rows.size):
        label = unsigned(node.labels[i])
        if grower.numbers[label] < 0:
            grower.numbers[label], grower.classes[n_classes] = n_classes, label
            node.sums[n_classes], n_classes = 0.0, n_classes + 1
        node.labels[i] = grower.numbers[label]
        node.sums[unsigned(node.labels[i])] += node.weights[i]
    for k in range(n_classes, padded(n_classes, 4)):
        node.sums[k] = 0.0
    heaviest, mass = 0, 0.0
    for k in range(n_classes):
        grower.numbers[grower.classes[k]], mass = -1, mass + node.sums[k]
        if (node.sums[k], grower.classes[heaviest]) > (node.sums[heaviest], grower.classes[k]):
            heaviest = k
    return n_classes, grower.classes[heaviest], mass


@inline
def _bin(
    data: Ranked, rule: Rule, node: Node, feature: int, low: int, high: int, key: Key, bins: Codes
) -> float:
    """Bin the gathered ranks. Returns the threshold, if it is drawn at random."""
    if data.is_categorical[feature] and (
        bin_by_lot(node.ranks, key, bins) if rule.random_cuts else bin_by_share(node, key, bins)
    ):
        return np.nan
    if rule.random_cuts:
        return bin_at_random(node.ranks, data.values[data.starts[feature] :], low, high, key, bins)
    bin_by_rank(node.ranks, low, high, bins)
    return np.nan


@inline
def _partition(rows: Codes, bins: Codes, split: Split, swaps: bool, spare: Codes) -> int:
    """Move the rows that go left to the front, stably and without a branch. Returns how many."""
    n_left = 0
    for i in range(rows.size):
        row = rows[i]
        rows[unsigned(n_left)] = spare[unsigned(i - n_left)] = row
        n_left += select(bins[i] == MISSING, split.missing_left, bins[i] <= split.cut) != swaps
    for i in range(rows.size - n_left):
        rows[unsigned(n_left + i)] = spare[i]
    return n_left


@inline
def _add_entry(entries: Array, at: int, node: int, code: int, weight: float) -> int:
    """Set an entry if there is room, and return the next position in any case."""
    if at < entries.size:
        entry = entries[at]
        entry.node, entry.code, entry.weight = node, code, weight
    return at + 1


@inline
def _list_levels(
    grower: Grower, ranks: Codes, levels: Floats, rows: Codes, weights: Floats, index: int, at: int
) -> int:
    """Add an entry for each category of some rows, from ``at`` on. Returns the next position."""
    masses = grower.node.by_level
    for rank in ranks:
        masses[rank, 0] = 0.0
    for i in range(rows.size):
        masses[ranks[i], 0] += weights[rows[i]]
    for rank in ranks:
        if rank >= 0 and masses[rank, 0] > 0:
            at = _add_entry(grower.entries, at, index, int(levels[rank]), masses[rank, 0])
            masses[rank, 0] = 0.0
    return at


@inline
def _choose(
    grower: Grower,
    data: Ranked,
    rule: Rule,
    start: int,
    stop: int,
    n_classes: int,
    mass: float,
    key: Key,
) -> tuple[int, Split, Codes, float]:
    """Return a node's best feature or `LEAF`, and its split, its bins and its drawn threshold."""
    rows, node, line = grower.rows[start:stop], grower.node, 0
    chosen, best, threshold = LEAF, Split(0.0, 0, False, 0.0), np.nan
    least = max(rule.min_leaf, ROUNDING * mass)
    for place in range(grower.features.size):
        if place >= rule.n_tried and chosen != LEAF:
            break
        deal_feature(grower.features, key, place)
        feature = grower.features[place]
        if start < grower.constant_until[feature]:
            continue
        low, high, has_missing = gather(data, feature, rows, node.ranks)
        if low == high and (high < 0 or not has_missing):
            grower.constant_until[feature] = stop
            continue
        bins = grower.bins[line][: rows.size]
        drawn = _bin(data, rule, node, feature, low, high, draw(key, -1 - feature), bins)
        is_number = not data.is_categorical[feature]
        has_two = is_number and not has_missing and (high - low == 1 or rule.random_cuts)
        found = search(node, bins, has_two, n_classes, least, mass, best)
        if found.score > best.score:
            chosen, best, threshold, line = feature, found, drawn, 1 - line
    return chosen, best, grower.bins[1 - line], threshold


@inline
def _grow(
    grower: Grower,
    data: Ranked,
    rule: Rule,
    y: Codes,
    weights: Floats,
    key: Key,
    tree: int,
    n_entries: int,
) -> int:
    """Grow a tree on the rows that have weight. Returns the number of entries so far."""
    root, size = grower.roots[tree], 0
    for row in range(y.size):
        grower.rows[unsigned(size)] = row
        size += weights[row] > 0
    for feature in range(grower.features.size):
        grower.features[feature] = feature
    fill(grower.constant_until, 0)
    stack, n_nodes = grower.stack, root + 1
    height = _push(stack, 0, root, 0, size, 0)
    while height:
        height -= 1
        index, start, stop, depth = (
            stack[height, 0],
            stack[height, 1],
            stack[height, 2],
            stack[height, 3],
        )
        rows, record, spare = grower.rows[start:stop], grower.nodes[index], grower.node.ranks
        n_classes, record.label, mass = _weigh_classes(grower, rows, y, weights)
        record.feature = LEAF
        if n_classes > 1 and depth < rule.max_depth and mass >= 2 * rule.min_leaf:
            own = node_key(key, index - root)
            record.feature, split, bins, drawn = _choose(
                grower, data, rule, start, stop, n_classes, mass, own
            )
        if record.feature == LEAF:
            for k in range(n_classes):
                n_entries = _add_entry(
                    grower.entries, n_entries, index, grower.classes[k], grower.node.sums[k]
                )
            continue

        # What the node did not meet goes to its heavier side, which for categories is the right.
        values = data.values[data.starts[record.feature] :]
        is_categorical = data.is_categorical[record.feature]
        left_is_heavier = outweighs_rest(split.mass_left, mass)
        n_left = _partition(rows, bins, split, is_categorical and left_is_heavier, spare)
        first, _, missing_right = gather(data, record.feature, rows[n_left:], spare)
        _, last, record.missing_left = gather(data, record.feature, rows[:n_left], spare)
        if is_categorical:
            record.threshold = np.nan
            n_entries = _list_levels(
                grower, spare[:n_left], values, rows[:n_left], weights, index, n_entries
            )
        else:
            record.missing_left |= left_is_heavier and not missing_right
            between = drawn if rule.random_cuts else midpoint(values[last], values[first])
            record.threshold = np.inf if first < 0 else between
        purity = 0.0
        for k in range(n_classes):
            purity += grower.node.sums[k] ** 2 / mass
        grower.gains[tree, record.feature] += max(split.score - purity, 0.0)
        record.left, n_nodes = n_nodes, n_nodes + 2
        height = _push(stack, height, n_nodes - 1, start + n_left, stop, depth + 1)
        height = _push(stack, height, n_nodes - 2, start, start + n_left, depth + 1)
    grower.roots[tree + 1] = n_nodes
    return n_entries


@inline
def _push(stack: Ints, height: int, index: int, start: int, stop: int, depth: int) -> int:
    stack[height, 0], stack[height, 1], stack[height, 2], stack[height, 3] = (
        index,
        start,
        stop,
        depth,
    )
    return height + 1


@kernel
def grow_trees(grower: Grower, data: Ranked, rule: Rule, y: Codes, bags: Bags, key: Key) -> int:
    """Grow a tree on each bag. Returns the entries that they need, which may not have fitted."""
    n_entries = 0
    for tree in range(grower.roots.size - 1):
        draw_bag(bags, key, tree)
        own = draw(key, bags.offset + tree)
        n_entries = _grow(grower, data, rule, y, bags.counts, own, tree, n_entries)
    return n_entries
