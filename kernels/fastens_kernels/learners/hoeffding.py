"""The Hoeffding tree (Domingos and Hulten, "Mining high-speed data streams"), as MOA defines it.

Each tree has a table of nodes, and all trees of a bank draw their leaves from one arena. A split's
children are adjacent and come after it: the left one takes over its leaf, and the right one's new
slot also records which categories the split sends down its lighter branch. Nothing is recursive,
and at ``max_leaves`` a tree stops splitting but its leaves go on learning.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.jit import implements, inline, subroutine
from fastens_kernels.learners.leaves import (
    LEAF,
    NODE,
    VOTES,
    Growth,
    Leaves,
    add_leaf_probabilities,
    choose_split,
    copy_leaf,
    goes_right,
    leaf_at,
    make_leaves,
    score_leaf,
    set_test,
    start_leaf,
    teach_leaf,
)
from fastens_kernels.learners.splitting import (
    Workspace,
    find_feature,
    make_workspaces,
    workspace_of,
)
from fastens_kernels.levels import Levels
from fastens_kernels.online.arena import Arena, resize
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_probabilities,
    copy,
    first_guess,
    forget,
    learn,
    reset,
    score,
    vote,
)
from fastens_kernels.rng import Key
from fastens_kernels.subspaces import Subspace, whole_space
from fastens_kernels.vector import assign, clear


class HoeffdingTrees(NamedTuple):
    """A bank of trees. One that was never reset has no leaf."""

    state: Array  # with the `node` and `slot` of the leaf of the row whose stamp is `sorted`
    scores: Floats
    nodes: Array  # (trees, nodes); a leaf's `child` is its number within the tree
    arena: Arena
    leaves: Leaves
    work: Workspace


def make_hoeffding_trees(layout: Layout, growth: Growth) -> HoeffdingTrees:
    """Allocate a bank."""
    return make_trees(layout, growth, layout.n_features)[0]


def make_trees(layout: Layout, growth: Growth, n_lanes: int) -> tuple[HoeffdingTrees, Layout]:
    """Allocate a bank whose leaves each observe this many features. Returns their layout too."""
    d, K = layout.n_features, layout.n_classes
    width = layout.capacity("leaves", min(16, growth.max_leaves))
    state = layout.state(**VOTES, node="i8?", slot="i8?", sorted="i8?")
    nodes, n_leaves = layout.records((2 * width - 1,), "nodes.", **NODE), layout.scratch((), "i8")
    layout.keep("n_leaves", n_leaves)
    pool, arena = layout.arena("leaves", n_leaves, width)
    nodes["feature"][:, 0] = LEAF
    layout.growth["leaves"] = lambda: max(
        width, min(width * (1 + bool((n_leaves == width).any())), growth.max_leaves)
    )
    layout.require("nodes", lambda: _are_trees(nodes, np.maximum(n_leaves, 1), d))
    scores, leaves = layout.scratch((K,), np.float64), make_leaves(pool, growth, n_lanes)
    return HoeffdingTrees(state, scores, nodes, arena, leaves, make_workspaces(layout)), pool


def _are_trees(nodes: Array, n_leaves: Array, n_features: int) -> bool:
    """Tell whether every walk from a root stays in bounds, and ends."""
    index, size = np.arange(nodes.shape[1]), n_leaves[:, None]
    feature, child = nodes["feature"], nodes["child"]
    leaf = (feature == LEAF) & (child >= 0) & (child < size)
    split = (feature >= 0) & (feature < n_features) & (child > index) & (child < 2 * size - 2)
    return bool((leaf | split | (index >= 2 * size - 1)).all())


@inline
def _new_leaf(bank: HoeffdingTrees, m: int, node: int, leaf: int, inherited: Floats) -> None:
    bank.nodes[m, node].feature, bank.nodes[m, node].child = LEAF, leaf
    start_leaf(bank.leaves, bank.arena.slots[m, leaf] + 0, inherited)
    bank.state[m].sorted = 0


@inline
def find_leaf(bank: HoeffdingTrees, m: int, row: Row) -> bool:
    """Sort a row down a tree, unless its leaf is known, as after training. Tells whether it did."""
    state = bank.state[unsigned(m)]
    if state.sorted == row.stamp:
        return False
    nodes, slots, index = bank.nodes[unsigned(m)], bank.arena.slots[unsigned(m)], 0
    while nodes[unsigned(index)].feature != LEAF:
        node = nodes[unsigned(index)]
        index = node.child + goes_right(bank.leaves, node, row, slots, (node.child + 1) >> 1)
    state.node, state.slot = index, slots[unsigned(nodes[unsigned(index)].child)]
    state.sorted = row.stamp
    return True


@inline
def can_grow(bank: HoeffdingTrees, m: int) -> bool:
    """Tell whether a tree has room for another leaf."""
    return bool(0 < bank.arena.sizes[m] < bank.arena.slots.shape[1])


@subroutine
def attempt_split(
    bank: HoeffdingTrees, m: int, n_classes: int, levels: Levels, subspace: Subspace
) -> bool:
    """Split the latest row's leaf, which observes this subspace, if it is time. Tells if it was."""
    leaves, arena, work = bank.leaves, bank.arena, workspace_of(bank.work, m)
    leaf = leaf_at(leaves, bank.state[m].slot, subspace, n_classes, work)
    lane, step = choose_split(leaves, leaf, levels)
    if lane < 0:
        return False

    node, n_leaves = bank.nodes[m, bank.state[m].node], arena.sizes[m]
    resize(arena, m, n_leaves + 1)
    if n_leaves + 1 == arena.slots.shape[1] < leaves.growth.max_leaves:
        arena.full[0] = True
    lighter, first = leaves.lighter[arena.slots[m, n_leaves]], 2 * n_leaves - 1
    set_test(node, leaf, find_feature(leaf, levels, lane), step, lighter)
    for side in range(2):
        inherited = work.sides[side, :n_classes, step]
        _new_leaf(bank, m, first + side, n_leaves if side else node.child, inherited)
    node.child = first
    return True


@implements(score, HoeffdingTrees)
def _score(bank: HoeffdingTrees, m: int, row: Row) -> int:
    find_leaf(bank, m, row)
    state = bank.state[unsigned(m)]
    return score_leaf(bank.leaves, state.slot, row, bank.scores[unsigned(m)], state)


@implements(add_probabilities, HoeffdingTrees)
def _add_probabilities(bank: HoeffdingTrees, m: int, row: Row, weight: float, sums: Floats) -> None:
    state, scores = bank.state[unsigned(m)], bank.scores[unsigned(m)]
    add_leaf_probabilities(bank.leaves, state.slot, scores, state.vote, row, weight, sums)


@implements(learn, HoeffdingTrees)
def _learn(bank: HoeffdingTrees, m: int, row: Row, label: int, weight: float) -> int:
    vote(bank, m, row)
    state = bank.state[unsigned(m)]
    if teach_leaf(bank.leaves, state.slot, row, label, weight, state) and can_grow(bank, m):
        attempt_split(bank, m, row.n_classes, row.levels, whole_space(row.codes))
    return UNKNOWN


@implements(reset, HoeffdingTrees)
def _reset(bank: HoeffdingTrees, m: int, key: Key) -> None:
    bank.state[m].guess = first_guess(key)
    resize(bank.arena, m, 1)
    clear(bank.leaves.lighter[bank.arena.slots[m, 0]])
    _new_leaf(bank, m, 0, 0, bank.scores[m][:0])
    forget(bank, m)


@implements(copy, HoeffdingTrees)
def _copy(bank: HoeffdingTrees, m: int, source: int) -> None:
    slots = bank.arena.slots
    resize(bank.arena, m, bank.arena.sizes[source])
    for leaf in range(bank.arena.sizes[m]):
        copy_leaf(bank.leaves, slots[m, leaf] + 0, slots[source, leaf] + 0)
    assign(bank.nodes[m], bank.nodes[source])
    bank.state[m] = bank.state[source]
    bank.state[m].sorted = 0
    forget(bank, m)
