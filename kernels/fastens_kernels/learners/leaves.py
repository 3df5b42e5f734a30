"""The leaves of every kind of Hoeffding tree: how one predicts, learns and becomes a split.

A leaf's slot holds Gaussians and counts, which serve both its naive Bayes vote and the search for a
split. A slot can also record which categories a split sends down its lighter branch.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, unsigned
from fastens_kernels.jit import inline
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
    Feature,
    Leaf,
    Workspace,
    best_splits,
    weigh_sides,
)
from fastens_kernels.levels import Levels
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import Row, add_softmax, argmax
from fastens_kernels.subspaces import Subspace
from fastens_kernels.vector import assign, clear, load, maximum, minimum, select, store, to_bits

LEAF = -1
"""The ``feature`` of a node that is a leaf."""

NODE = {"feature": "i4", "child": "i4", "missing": "b1", "is_subset": "b1", "threshold": "f8"}
"""The fields of a node. A split's children are ``child`` and the next."""

VOTES = {"guess": "b1", "majority": "i8?", "bayes": "i8?"}
"""The fields of a tree's state that its leaves use: its first guess, and a leaf's two votes."""


class Growth(NamedTuple):
    """When a leaf is split."""

    grace_period: float
    delta: float
    tie_threshold: float
    max_leaves: int


class Leaves(NamedTuple):
    """One leaf for each slot of an arena."""

    records: Array
    model: Gaussians
    counts: Counts
    extremes: Floats  # (slots, classes, 2, lanes): each class's lowest and highest values
    lighter: Array  # (slots, levels)
    growth: Growth


def make_leaves(pool: Layout, growth: Growth, n_lanes: int) -> Leaves:
    """Allocate leaves that each observe this many features."""
    return Leaves(
        pool.records((), weight="f8", until_attempt="f8", bayes_lead="f8"),
        make_gaussians(pool, 1e-9, n_lanes),
        make_counts(pool, 1.0),
        pool.array("extremes", (pool.n_classes, 2, n_lanes), np.float64, 4, finite=False),
        pool.array("lighter", (pool.n_levels,), np.bool_),
        growth,
    )


@inline
def start_leaf(leaves: Leaves, slot: int, inherited: Floats) -> None:
    """Make a leaf that has observed nothing, but has these class weights."""
    own, weight = leaves.records[slot], 0.0
    clear_slot(leaves.model, slot)
    clear_counts(leaves.counts, slot)
    clear(leaves.extremes[slot])
    for k in range(inherited.size):
        set_prior(leaves.model, slot, k, inherited[k])
        weight += inherited[k]
    own.weight, own.until_attempt, own.bayes_lead = weight, leaves.growth.grace_period, 0.0


@inline
def copy_leaf(leaves: Leaves, slot: int, source: int) -> None:
    """Give a slot all that another holds."""
    copy_slot(leaves.model, slot, source)
    copy_counts(leaves.counts, slot, source)
    assign(leaves.extremes[slot], leaves.extremes[source])
    assign(leaves.lighter[slot], leaves.lighter[source])
    leaves.records[slot] = leaves.records[source]


@inline
def score_leaf(leaves: Leaves, slot: int, row: Row, scores: Floats, votes: Any) -> int:
    """Set naive Bayes's scores and both ``votes``. Returns the one that has done better."""
    own = leaves.records[unsigned(slot)]
    log_joint(leaves.model, unsigned(slot), row, scores)
    add_log_likelihoods(leaves.counts, slot, row, scores)
    votes.bayes = argmax(scores, row.n_classes)
    votes.majority = argmax(leaves.model.classes[unsigned(slot), :, WEIGHT], row.n_classes)
    if own.weight == 0:
        return int(votes.guess != 0)
    return votes.majority if own.bayes_lead < 0 else votes.bayes


@inline
def add_leaf_probabilities(
    leaves: Leaves, slot: int, scores: Floats, vote: int, row: Row, weight: float, sums: Floats
) -> None:
    """Add the weighted class probabilities of a leaf that gave these scores and this vote."""
    own = leaves.records[unsigned(slot)]
    if own.bayes_lead < 0:
        for k in range(row.n_classes):
            sums[k] += weight * leaves.model.classes[unsigned(slot), k, WEIGHT] / own.weight
    else:
        add_softmax(scores, vote, row.n_classes, weight, sums)


@inline
def teach_leaf(leaves: Leaves, slot: int, row: Row, label: int, weight: float, votes: Any) -> bool:
    """Teach a leaf the row on which it gave these ``votes``. Tells whether to attempt a split."""
    own, extremes = leaves.records[unsigned(slot)], leaves.extremes
    own.bayes_lead += weight * (int(votes.bayes == label) - int(votes.majority == label))
    own.weight += weight
    own.until_attempt -= weight  # apart from the inherited weight, whose fraction would round
    for at in range(0, extremes.shape[3], 4):
        # Before a class has a value for a feature, its extremes there mean nothing.
        value = load(row.x, at)
        seen = load(leaves.model.moments, (slot, label, COUNT, at)) > 0
        low = select(seen, load(extremes, (slot, label, 0, at)), np.inf)
        high = select(seen, load(extremes, (slot, label, 1, at)), -np.inf)
        store(extremes, (slot, label, 0, at), minimum(value, low))
        store(extremes, (slot, label, 1, at), maximum(value, high))
    observe(leaves.model, slot, row, label, weight)
    count(leaves.counts, slot, row, label, weight)
    # The arena grows only between rows, so a replayed row splits nothing.
    return bool(own.until_attempt <= 0 and row.time >= 0)


@inline
def leaf_at(leaves: Leaves, slot: int, subspace: Subspace, n_classes: int, work: Workspace) -> Leaf:
    """Return what a leaf has observed, for the search for a split."""
    extremes = leaves.extremes[slot][:n_classes]
    return Leaf(leaves.model, leaves.counts, slot, subspace, extremes, work)


@inline
def choose_split(leaves: Leaves, leaf: Leaf, levels: Levels) -> tuple[int, int]:
    """Return the best lane and step if it beats the second by the Hoeffding bound, or -1."""
    own, rule, n_classes = leaves.records[leaf.slot], leaves.growth, leaf.extremes.shape[0]
    own.until_attempt = rule.grace_period
    lane, step, best, second = best_splits(leaf, levels)
    bound = math.log2(n_classes) * math.sqrt(math.log(1 / rule.delta) / (2 * own.weight))
    return lane if best - second > bound or bound < rule.tie_threshold else -1, step


@inline
def set_test(node: Any, leaf: Leaf, feature: Feature, step: int, lighter: Array) -> None:
    """Give a node its test, and leave the class weights in ``leaf.work.sides[:, :, step]``."""
    left, right = weigh_sides(leaf, feature)
    threshold = leaf.work.thresholds[step]
    right_is_heavier = (to_bits(right > left) >> unsigned(step)) & 1 != 0
    clear(lighter)
    for i in range(feature.levels.size):
        lighter[feature.levels[i]] = (feature.shares[i] > threshold) != right_is_heavier
    node.feature, node.threshold = feature.column, threshold
    node.missing, node.is_subset = right_is_heavier, feature.levels.size > 0


@inline
def goes_right(leaves: Leaves, node: Any, row: Row, slots: Codes, place: int) -> bool:
    """Tell a row's branch. A missing value, or a category new to the split, takes the heavier.

    The split's categories are in the slot ``slots[place]``.
    """
    heavier, feature = node.missing != 0, unsigned(node.feature)
    if node.is_subset:
        level = row.codes[feature]
        return heavier != (level >= 0 and leaves.lighter[slots[place], level])
    return row.x[feature] > node.threshold if row.x[feature] == row.x[feature] else heavier
