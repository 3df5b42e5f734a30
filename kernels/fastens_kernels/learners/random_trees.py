"""Hoeffding trees whose leaves observe only a random subspace: the members of the online forests.

Either each leaf draws its own when it is made, or all leaves of a tree have the same. A row is
sorted down the tree whole, and then its leaf's features are gathered, so that a leaf's time and
memory follow the size of the subspace.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.learners.hoeffding import (
    HoeffdingTrees,
    attempt_split,
    can_grow,
    find_leaf,
    make_trees,
)
from fastens_kernels.learners.leaves import Growth, score_leaf, teach_leaf
from fastens_kernels.levels import Levels
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_probabilities,
    learn,
    reset,
    score,
    vote,
)
from fastens_kernels.rng import Key
from fastens_kernels.subspaces import (
    Sampling,
    Subspaces,
    column_of,
    count_lanes,
    draw_subspace,
    has_joined,
    make_subspaces,
    subspace_of,
)
from fastens_kernels.trees.features import node_key


class RandomTrees(NamedTuple):
    """A bank of trees, with a subspace for each slot of their arena."""

    state: Array  # the trees' own
    trees: HoeffdingTrees
    records: Array
    subspaces: Subspaces
    per_leaf: bool
    x: Floats  # (trees, lanes): the latest row, as its leaf sees it
    categorical: Codes  # (trees, lanes): the columns among those in which it has a category


def make_random_trees(
    layout: Layout, growth: Growth, sampling: Sampling, per_leaf: bool
) -> RandomTrees:
    """Allocate a bank."""
    n_lanes = count_lanes(layout, sampling)
    trees, pool = make_trees(layout, growth, n_lanes)
    return RandomTrees(
        trees.state,
        trees,
        layout.records((), key="u8", n_categorical="i8?"),
        make_subspaces(pool, sampling),
        per_leaf,
        layout.scratch((n_lanes,), np.float64, 4),
        layout.scratch((n_lanes,), np.int32),
    )


@inline
def _gather(bank: RandomTrees, m: int, slot: int, row: Row) -> None:
    x, subspace, n_categorical = bank.x[unsigned(m)], subspace_of(bank.subspaces, slot), 0
    for lane in range(subspace.chosen.size):
        x[lane] = row.x[unsigned(subspace.chosen[lane])]
    for lane in range(subspace.chosen.size, bank.subspaces.n_lanes):
        j = column_of(subspace, lane)
        x[lane] = row.x[j] * has_joined(bank.subspaces, slot, j)  # a constant is never used
    for lane in range(bank.subspaces.n_lanes if row.levels.columns.size else 0):
        j = column_of(subspace, lane)
        bank.categorical[unsigned(m), unsigned(n_categorical)] = j
        n_categorical += row.codes[unsigned(j)] >= 0 and has_joined(bank.subspaces, slot, j)
    bank.records[unsigned(m)].n_categorical = n_categorical


@inline
def _gathered(bank: RandomTrees, m: int, row: Row) -> Row:
    """Return the row with its leaf's numbers, by lane, and its leaf's categories, by column."""
    _, z, codes, heights, all_levels, norm, complete, weight, n_classes, time, stamp, clock = row
    columns = bank.categorical[unsigned(m)][: bank.records[unsigned(m)].n_categorical]
    levels = Levels(columns, all_levels.owners, all_levels.by_column, all_levels.starts)
    x = bank.x[unsigned(m)]
    return Row(x, z, codes, heights, levels, norm, complete, weight, n_classes, time, stamp, clock)


@inline
def _draw_features(bank: RandomTrees, m: int, node: int) -> None:
    """Give a new leaf its subspace."""
    key, leaf = bank.records[m].key, bank.trees.nodes[m, node].child
    own = node_key(key, node) if bank.per_leaf else key
    draw_subspace(bank.subspaces, bank.trees.arena.slots[m, leaf] + 0, own)


@implements(score, RandomTrees)
def _score(bank: RandomTrees, m: int, row: Row) -> int:
    state, scores = bank.state[unsigned(m)], bank.trees.scores[unsigned(m)]
    if find_leaf(bank.trees, m, row):
        _gather(bank, m, state.slot, row)
    return score_leaf(bank.trees.leaves, state.slot, _gathered(bank, m, row), scores, state)


@implements(add_probabilities, RandomTrees)
def _add_probabilities(bank: RandomTrees, m: int, row: Row, weight: float, sums: Floats) -> None:
    add_probabilities(bank.trees, m, row, weight, sums)


@implements(learn, RandomTrees)
def _learn(bank: RandomTrees, m: int, row: Row, label: int, weight: float) -> int:
    vote(bank, m, row)
    trees, state = bank.trees, bank.state[unsigned(m)]
    is_due = teach_leaf(trees.leaves, state.slot, _gathered(bank, m, row), label, weight, state)
    if is_due and can_grow(trees, m):
        subspace = subspace_of(bank.subspaces, state.slot)
        if attempt_split(trees, m, row.n_classes, row.levels, subspace):
            for side in range(2):
                _draw_features(bank, m, trees.nodes[m, state.node].child + side)
    return UNKNOWN


@implements(reset, RandomTrees)
def _reset(bank: RandomTrees, m: int, key: Key) -> None:
    reset(bank.trees, m, key)
    bank.records[m].key = key
    _draw_features(bank, m, 0)
