"""The Hoeffding tree (Domingos and Hulten, "Mining high-speed data streams"), as MOA defines it.

Each tree has a table of nodes, and all trees of a bank draw their leaves from one arena. A leaf's
slot holds Gaussians and counts, which serve both its naive Bayes vote and the search for a split. A
split's children are adjacent and come after it: the left one takes over its leaf, and the right
one's new slot also records which categories the split sends down its lighter branch. Nothing is
recursive, and at ``max_leaves`` a tree stops splitting but its leaves go on learning.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.jit import implements, inline, subroutine
from fastens_kernels.learners.counts import (
    Counts,
    add_log_likelihoods,
    clear_counts,
    copy_counts,
    count,
    make_counts,
)
from fastens_kernels.learners.gaussians import (
    COUNT,
    WEIGHT,
    Gaussians,
    clear_slot,
    copy_slot,
    log_joint,
    make_gaussians,
    observe,
    set_prior,
)
from fastens_kernels.learners.splitting import (
    Leaf,
    best_splits,
    find_feature,
    heaviest_class,
    level_score,
    weigh_sides,
)
from fastens_kernels.levels import Levels
from fastens_kernels.online.arena import Arena, resize
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_probabilities,
    add_softmax,
    argmax,
    copy,
    first_guess,
    forget,
    learn,
    reset,
    score,
    vote,
)
from fastens_kernels.rng import Key
from fastens_kernels.vector import assign, clear, load, maximum, minimum, select, store

LEAF = -1


class Growth(NamedTuple):
    """When a leaf is split."""

    grace_period: float
    delta: float
    tie_threshold: float
    max_leaves: int


class HoeffdingTrees(NamedTuple):
    """A bank of trees. One that was never reset has no leaf."""

    state: Array
    scores: Floats
    nodes: Array  # (trees, nodes); a leaf's `child` is its number within the tree
    arena: Arena
    leaves: Array
    model: Gaussians
    counts: Counts
    extremes: Floats  # (slots, classes, 2, features): each class's lowest and highest values
    lighter: Array  # (slots, levels)
    sides: Floats  # (trees, 2, classes): scratch
    growth: Growth


def make_hoeffding_trees(layout: Layout, growth: Growth) -> HoeffdingTrees:
    """Allocate a bank."""
    d, K = layout.n_features, layout.n_classes
    width = layout.capacity("leaves", min(16, growth.max_leaves))
    state = layout.state(guess="b1", node="i8?", slot="i8?", majority="i8?", bayes="i8?")
    fields = {"feature": "i4", "child": "i4", "missing": "b1", "is_subset": "b1", "threshold": "f8"}
    nodes, n_leaves = layout.records((2 * width - 1,), "nodes.", **fields), layout.scratch((), "i8")
    layout.keep("n_leaves", n_leaves)
    pool, arena = layout.arena("leaves", n_leaves, width)
    nodes["feature"][:, 0] = LEAF
    layout.growth["leaves"] = lambda: max(
        width, min(width * (1 + bool((n_leaves == width).any())), growth.max_leaves)
    )
    layout.require("nodes", lambda: _are_trees(nodes, np.maximum(n_leaves, 1), d))
    return HoeffdingTrees(
        state,
        layout.scratch((K,), np.float64),
        nodes,
        arena,
        pool.records((), weight="f8", until_attempt="f8", bayes_lead="f8"),
        make_gaussians(pool, 1e-9),
        make_counts(pool, 1.0),
        pool.array("extremes", (K, 2, d), np.float64, 4, finite=False),
        pool.array("lighter", (layout.n_levels,), np.bool_),
        layout.scratch((2, K), np.float64),
        growth,
    )


def _are_trees(nodes: Array, n_leaves: Array, n_features: int) -> bool:
    """Tell whether every walk from a root stays in bounds, and ends."""
    index, size = np.arange(nodes.shape[1]), n_leaves[:, None]
    feature, child = nodes["feature"], nodes["child"]
    leaf = (feature == LEAF) & (child >= 0) & (child < size)
    split = (feature >= 0) & (feature < n_features) & (child > index) & (child < 2 * size - 2)
    return bool((leaf | split | (index >= 2 * size - 1)).all())


@inline
def _new_leaf(bank: HoeffdingTrees, m: int, node: int, leaf: int, inherited: Floats) -> None:
    """Make a node a leaf that has observed nothing, but has these class weights."""
    slot = bank.arena.slots[m, leaf] + 0
    own, weight = bank.leaves[slot], 0.0
    bank.nodes[m, node].feature, bank.nodes[m, node].child = LEAF, leaf
    clear_slot(bank.model, slot)
    clear_counts(bank.counts, slot)
    clear(bank.extremes[slot])
    for k in range(inherited.size):
        set_prior(bank.model, slot, k, inherited[k])
        weight += inherited[k]
    own.weight, own.until_attempt, own.bayes_lead = weight, bank.growth.grace_period, 0.0


@inline
def _goes_right(bank: HoeffdingTrees, m: int, node: Any, row: Row) -> bool:
    """Tell a row's branch. A missing value, or a category new to the split, takes the heavier."""
    heavier, feature = node.missing != 0, unsigned(node.feature)
    if node.is_subset:
        slot, level = bank.arena.slots[m, (node.child + 1) >> 1], row.codes[feature]
        return heavier != (level >= 0 and bank.lighter[slot, level])
    return row.x[feature] > node.threshold if row.x[feature] == row.x[feature] else heavier


@implements(score, HoeffdingTrees)
def _score(bank: HoeffdingTrees, m: int, row: Row) -> int:
    state, nodes, index = bank.state[unsigned(m)], bank.nodes[unsigned(m)], 0
    while nodes[unsigned(index)].feature != LEAF:
        node = nodes[unsigned(index)]
        index = node.child + _goes_right(bank, m, node, row)
    slot = unsigned(bank.arena.slots[unsigned(m), unsigned(nodes[unsigned(index)].child)])
    state.node, state.slot, scores = index, slot, bank.scores[unsigned(m)]
    log_joint(bank.model, slot, row, scores)
    add_log_likelihoods(bank.counts, state.slot, row, scores)
    state.bayes = argmax(scores, row.n_classes)
    state.majority = argmax(bank.model.classes[slot, :, WEIGHT], row.n_classes)
    if bank.leaves[slot].weight == 0:
        return int(state.guess != 0)
    return state.majority if bank.leaves[slot].bayes_lead < 0 else state.bayes


@implements(add_probabilities, HoeffdingTrees)
def _add_probabilities(bank: HoeffdingTrees, m: int, row: Row, weight: float, sums: Floats) -> None:
    slot = unsigned(bank.state[unsigned(m)].slot)
    if bank.leaves[slot].bayes_lead < 0:
        for k in range(row.n_classes):
            sums[k] += weight * bank.model.classes[slot, k, WEIGHT] / bank.leaves[slot].weight
    else:
        add_softmax(bank.scores[unsigned(m)], bank.state[m].vote, row.n_classes, weight, sums)


@inline
def _add_leaf(bank: HoeffdingTrees, m: int) -> int:
    """Take a slot for a tree's next leaf, and return it."""
    size = bank.arena.sizes[m] + 1
    resize(bank.arena, m, size)
    if size == bank.arena.slots.shape[1] < bank.growth.max_leaves:
        bank.arena.full[0] = True
    clear(bank.lighter[bank.arena.slots[m, size - 1]])
    return bank.arena.slots[m, size - 1]


@subroutine
def _attempt_split(bank: HoeffdingTrees, m: int, n_classes: int, levels: Levels) -> None:
    """Split the latest row's leaf, if its best feature beats the second by the Hoeffding bound."""
    slot, rule, sides = bank.state[m].slot, bank.growth, bank.sides[m]
    bank.leaves[slot].until_attempt, n = rule.grace_period, bank.leaves[slot].weight
    leaf = Leaf(bank.model, bank.counts, slot, bank.extremes[slot][:n_classes], sides)
    feature, threshold, best, second = best_splits(leaf, levels)
    bound = math.log2(n_classes) * math.sqrt(math.log(1 / rule.delta) / (2 * n))
    if feature < 0 or not (best - second > bound or bound < rule.tie_threshold):
        return

    chosen, n_leaves = find_feature(levels, feature), bank.arena.sizes[m]
    left, right = weigh_sides(leaf, chosen, threshold)
    lighter, heaviest = bank.lighter[_add_leaf(bank, m)], heaviest_class(leaf)
    for level in chosen.levels:
        share = level_score(leaf, level, heaviest)
        lighter[level] = share <= threshold if right > left else share > threshold
    node, first = bank.nodes[m, bank.state[m].node], 2 * n_leaves - 1
    for side in range(2):
        _new_leaf(bank, m, first + side, n_leaves if side else node.child, sides[side][:n_classes])
    node.feature, node.threshold, node.child = feature, threshold, first
    node.missing, node.is_subset = right > left, chosen.levels.size > 0


@implements(learn, HoeffdingTrees)
def _learn(bank: HoeffdingTrees, m: int, row: Row, label: int, weight: float) -> int:
    vote(bank, m, row)
    state, extremes = bank.state[unsigned(m)], bank.extremes
    slot, leaf = state.slot, bank.leaves[unsigned(state.slot)]
    leaf.bayes_lead += weight * (int(state.bayes == label) - int(state.majority == label))
    leaf.weight += weight
    leaf.until_attempt -= weight  # apart from the inherited weight, whose fraction would round
    for at in range(0, extremes.shape[3], 4):
        # Before a class has a value for a feature, its extremes there mean nothing.
        value = load(row.x, at)
        seen = load(bank.model.moments, (slot, label, COUNT, at)) > 0
        low = select(seen, load(extremes, (slot, label, 0, at)), np.inf)
        high = select(seen, load(extremes, (slot, label, 1, at)), -np.inf)
        store(extremes, (slot, label, 0, at), minimum(value, low))
        store(extremes, (slot, label, 1, at), maximum(value, high))
    observe(bank.model, slot, row, label, weight)
    count(bank.counts, slot, row, label, weight)
    # The arena grows only between rows, so a replayed row splits nothing.
    may_split = leaf.until_attempt <= 0 and row.time >= 0
    if may_split and 0 < bank.arena.sizes[m] < bank.arena.slots.shape[1]:
        _attempt_split(bank, m, row.n_classes, row.levels)
    return UNKNOWN


@implements(reset, HoeffdingTrees)
def _reset(bank: HoeffdingTrees, m: int, key: Key) -> None:
    bank.state[m].guess = first_guess(key)
    resize(bank.arena, m, 1)
    clear(bank.lighter[bank.arena.slots[m, 0]])
    _new_leaf(bank, m, 0, 0, bank.sides[m, 0][:0])
    forget(bank, m)


@implements(copy, HoeffdingTrees)
def _copy(bank: HoeffdingTrees, m: int, source: int) -> None:
    resize(bank.arena, m, bank.arena.sizes[source])
    for leaf in range(bank.arena.sizes[m]):
        slot, other = bank.arena.slots[m, leaf] + 0, bank.arena.slots[source, leaf] + 0
        copy_slot(bank.model, slot, other)
        copy_counts(bank.counts, slot, other)
        assign(bank.extremes[slot], bank.extremes[other])
        assign(bank.lighter[slot], bank.lighter[other])
        bank.leaves[slot] = bank.leaves[other]
    assign(bank.nodes[m], bank.nodes[source])
    bank.state[m] = bank.state[source]
    forget(bank, m)
