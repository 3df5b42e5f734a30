"""The Hoeffding Adaptive Tree (Bifet and Gavalda), after MOA's definition.

Every node has an ADWIN, so every node has a slot of the arena. A split may have an *alternate*
subtree, which learns the same rows and takes its place if it does better. A row thus follows
several paths, and a stack holds the roots of those still to be walked.

A node's children are adjacent. They and its alternate come after it in the tree's table, which is
closed up whenever nodes are cut off. Node i has the tree's i-th slot.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, unsigned
from fastens_kernels.drift.detectors import (
    DRIFT,
    Detectors,
    copy_detector,
    make_adwins,
    reset_detector,
    update,
)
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
from fastens_kernels.online.arena import Arena, resize
from fastens_kernels.online.committee import add_shares
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.poisson import poisson
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_probabilities,
    argmax,
    copy,
    first_guess,
    forget,
    learn,
    reset,
    score,
)
from fastens_kernels.rng import POISSON, Key, draw
from fastens_kernels.subspaces import whole_space
from fastens_kernels.vector import assign, clear

NODES_A_ROW = 16
"""The most nodes that one row adds, since the arena grows only between rows."""

_NONE = 0  # as an alternate: the root is nobody's
_FEWEST_ERRORS = 300  # in both windows, before a subtree is compared with its alternate
_CONFIDENCE = math.log(2 / 0.05)  # of that comparison


class AdaptiveTrees(NamedTuple):
    """A bank of trees. One that was never reset has no node."""

    state: Array
    scores: Floats
    nodes: Array  # (trees, nodes)
    arena: Arena
    leaves: Leaves
    errors: Detectors  # one for each slot
    stack: Codes  # (trees, nodes): scratch, like the rest
    leaf_scores: Floats
    work: Workspace


implements(add_probabilities, AdaptiveTrees)(add_shares)


def make_adaptive_trees(layout: Layout, growth: Growth, delta: float) -> AdaptiveTrees:
    """Allocate a bank."""
    d, K = layout.n_features, layout.n_classes
    width, sizes = layout.capacity("nodes", 2 * NODES_A_ROW), layout.scratch((), "i8")
    state = layout.state(**VOTES, key="u8", n_splits="i8", n_swaps="i8", limit="i8?", cut="b1?")
    nodes = layout.records((width,), "nodes.", **NODE, alternate="i4")
    layout.keep("n_nodes", sizes)
    pool, arena = layout.arena("nodes", sizes, width, 1 + NODES_A_ROW)
    nodes["feature"][:, :1] = LEAF
    layout.growth["nodes"] = lambda: width * (1 + bool(sizes.max() + NODES_A_ROW > width))
    layout.require("nodes", lambda: width > NODES_A_ROW and _are_trees(nodes, sizes, d))
    return AdaptiveTrees(
        state,
        layout.scratch((K,), np.float64),
        nodes,
        arena,
        make_leaves(pool, growth, d),
        make_adwins(pool, delta),
        layout.scratch((width,), np.int32),
        layout.scratch((K,), np.float64),
        make_workspaces(layout),
    )


def _are_trees(tables: Array, sizes: Array, n_features: int) -> bool:
    """Tell whether every node but a root has one parent, which comes before it."""
    for table, size in zip(tables, np.maximum(sizes, 1), strict=True):
        index = np.flatnonzero(table["feature"][:size] != LEAF)
        feature, child, alternate = (table[key][index] for key in ("feature", "child", "alternate"))
        below = np.r_[child, child + 1, alternate[alternate != _NONE]]
        if not (
            ((feature >= 0) & (feature < n_features) & (child > index)).all()
            and ((alternate == _NONE) | (alternate > index)).all()
            and np.array_equal(np.sort(below), np.arange(1, size))
        ):
            return False
    return True


@inline
def _slot(bank: AdaptiveTrees, m: int, index: int) -> int:
    return bank.arena.slots[unsigned(m), unsigned(index)] + 0


@inline
def _child(bank: AdaptiveTrees, m: int, index: int, row: Row) -> int:
    node, slots = bank.nodes[unsigned(m), unsigned(index)], bank.arena.slots[unsigned(m)]
    return node.child + goes_right(bank.leaves, node, row, slots, index)


@inline
def _window(bank: AdaptiveTrees, m: int, index: int) -> Any:
    return bank.errors.state[_slot(bank, m, index)]


@subroutine
def _leaf_vote(bank: AdaptiveTrees, m: int, index: int, row: Row) -> int:
    """Return the vote of the leaf that a row reaches from a node, by way of no alternate."""
    while bank.nodes[unsigned(m), unsigned(index)].feature != LEAF:
        index = _child(bank, m, index, row)
    return score_leaf(bank.leaves, _slot(bank, m, index), row, bank.leaf_scores[m], bank.state[m])


@implements(score, AdaptiveTrees)
def _score(bank: AdaptiveTrees, m: int, row: Row) -> int:
    nodes, scores, stack, n_waiting = bank.nodes[m], bank.scores[m], bank.stack[m], 1
    fill(scores, 0.0)
    stack[0] = 0
    while n_waiting:
        n_waiting -= 1
        index = stack[n_waiting] + 0
        while nodes[index].feature != LEAF:
            alternate = nodes[index].alternate
            if alternate != _NONE and nodes[alternate].feature != LEAF:
                stack[n_waiting] = alternate
                n_waiting += 1
            index = _child(bank, m, index, row)
        chosen, error = _leaf_vote(bank, m, index, row), _window(bank, m, index).mean
        slot, weight = _slot(bank, m, index), 1 / (error * error) if error > 1e-50 else 1.0
        add_leaf_probabilities(bank.leaves, slot, bank.leaf_scores[m], chosen, row, weight, scores)
    return argmax(scores, row.n_classes)


@subroutine
def _add_leaf(bank: AdaptiveTrees, m: int, inherited: Floats) -> int:
    """Put a leaf at the end of a tree's table, and return its index."""
    index = bank.arena.sizes[m]
    resize(bank.arena, m, index + 1)
    if index + 1 + NODES_A_ROW > bank.nodes.shape[1]:
        bank.arena.full[0] = True
    node, slot = bank.nodes[m, index], _slot(bank, m, index)
    node.feature, node.child, node.alternate = LEAF, 0, _NONE
    start_leaf(bank.leaves, slot, inherited)
    clear(bank.leaves.lighter[slot])
    clear(bank.errors.buckets[slot])  # so that no file depends on who had the slot before
    reset_detector(bank.errors, slot)
    return index


@subroutine
def _attempt_split(bank: AdaptiveTrees, m: int, index: int, row: Row) -> None:
    node, slot, work = bank.nodes[m, index], _slot(bank, m, index), workspace_of(bank.work, m)
    leaf = leaf_at(bank.leaves, slot, whole_space(row.codes), row.n_classes, work)
    lane, step = choose_split(bank.leaves, leaf, row.levels)
    if lane >= 0:
        feature = find_feature(leaf, row.levels, lane)
        set_test(node, leaf, feature, step, bank.leaves.lighter[slot])
        node.child = bank.arena.sizes[m]
        for side in range(2):
            _add_leaf(bank, m, work.sides[side, : row.n_classes, step])
        reset_detector(bank.errors, slot)
        bank.state[m].n_splits += 1


@inline
def _swap(bank: AdaptiveTrees, m: int, index: int, other: int) -> None:
    """Put a later node in the place of this one, whose slot is then the other's."""
    slots = bank.arena.slots[m]
    slots[index], slots[other] = slots[other], slots[index]
    bank.nodes[m, index] = bank.nodes[m, other]


@inline
def _review_alternate(bank: AdaptiveTrees, m: int, index: int) -> bool:
    """Swap a split for its alternate, or drop that, if one is clearly better. Tells of a swap."""
    node, state = bank.nodes[m, index], bank.state[m]
    own, other = _window(bank, m, index), _window(bank, m, node.alternate)
    if min(own.rows, other.rows) <= _FEWEST_ERRORS:
        return False
    spread = 2 * own.mean * (1 - own.mean) * (1 / own.rows + 1 / other.rows)
    bound = math.sqrt(spread * _CONFIDENCE)
    if own.mean - other.mean > bound:
        _swap(bank, m, index, node.alternate)
        state.cut, state.n_swaps = True, state.n_swaps + 1
        return True
    if other.mean - own.mean > bound:
        state.cut, node.alternate = True, _NONE
    return False


@subroutine
def _close_up(bank: AdaptiveTrees, m: int) -> None:
    """Give back the nodes that no path reaches, and keep the others in their order."""
    nodes, size, places, n_kept = bank.nodes[m], bank.arena.sizes[m], bank.stack[m], 0
    fill(places[1:size], -1)
    places[0] = 0
    for index in range(size):
        if places[index] >= 0:
            node = nodes[index]
            if node.feature != LEAF:
                places[node.child] = places[node.child + 1] = places[node.alternate] = 0
            _swap(bank, m, n_kept, index)
            places[index] = n_kept
            n_kept += 1
    bank.state[m].n_splits = 0
    for node in nodes[:n_kept]:
        if node.feature != LEAF:
            node.child, node.alternate = places[node.child], places[node.alternate]
            bank.state[m].n_splits += 1
    resize(bank.arena, m, n_kept)


@inline
def _has_room(bank: AdaptiveTrees, m: int, n_nodes: int) -> bool:
    return bool(0 < bank.arena.sizes[m] <= bank.state[m].limit - n_nodes)


@inline
def _learn_path(bank: AdaptiveTrees, m: int, row: Row, label: int, k: float, n_waiting: int) -> int:
    """Teach the nodes on the path from the top of the stack. Returns the stack's new height."""
    nodes, stack, state, n_waiting = bank.nodes[m], bank.stack[m], bank.state[m], n_waiting - 1
    index = stack[n_waiting] + 0
    error = 1.0 if _leaf_vote(bank, m, index, row) != label else 0.0
    while True:
        node, has_risen = nodes[index], update(bank.errors, _slot(bank, m, index), error) == DRIFT
        if node.feature == LEAF:
            break
        if has_risen and _has_room(bank, m, 1):
            state.cut |= node.alternate != _NONE
            node.alternate = _add_leaf(bank, m, bank.scores[m][:0])
        elif node.alternate != _NONE and _review_alternate(bank, m, index):
            stack[n_waiting] = index  # the former alternate has yet to learn the row
            return n_waiting + 1
        if node.alternate != _NONE:
            stack[n_waiting] = node.alternate
            n_waiting += 1
        index = _child(bank, m, index, row)
    is_due = teach_leaf(bank.leaves, _slot(bank, m, index), row, label, k, state)
    if is_due and state.n_splits + 1 < bank.leaves.growth.max_leaves and _has_room(bank, m, 2):
        _attempt_split(bank, m, index, row)
    return n_waiting


@implements(learn, AdaptiveTrees)
def _learn(bank: AdaptiveTrees, m: int, row: Row, label: int, weight: float) -> int:
    state, room = bank.state[m], NODES_A_ROW if row.time >= 0 else 0  # none for a replayed row
    state.limit, state.cut = min(bank.arena.sizes[m] + room, bank.nodes.shape[1]), False
    k = weight * max(poisson(state.key, row.time, 1.0), 1.0)
    bank.stack[m, 0], n_waiting = 0, 1
    while n_waiting:
        n_waiting = _learn_path(bank, m, row, label, k, n_waiting)
    if state.cut:
        _close_up(bank, m)
    return UNKNOWN


@implements(reset, AdaptiveTrees)
def _reset(bank: AdaptiveTrees, m: int, key: Key) -> None:
    state = bank.state[m]
    state.guess, state.key = first_guess(key), draw(key, POISSON)
    state.n_splits = state.n_swaps = 0
    resize(bank.arena, m, 0)
    _add_leaf(bank, m, bank.scores[m][:0])
    forget(bank, m)


@implements(copy, AdaptiveTrees)
def _copy(bank: AdaptiveTrees, m: int, source: int) -> None:
    resize(bank.arena, m, bank.arena.sizes[source])
    for index in range(bank.arena.sizes[m]):
        copy_leaf(bank.leaves, _slot(bank, m, index), _slot(bank, source, index))
        copy_detector(bank.errors, _slot(bank, m, index), _slot(bank, source, index))
    assign(bank.nodes[m], bank.nodes[source])
    bank.state[m] = bank.state[source]
    forget(bank, m)
