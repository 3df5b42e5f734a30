"""Learners of any kind, each of which sees only a random subspace, drawn when it is reset.

As in batch bagging, a feature outside the subspace is the constant 0, or a missing category.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Bank,
    Cells,
    Row,
    add_probabilities,
    forget,
    learn,
    reset,
    score,
    train,
    vote,
)
from fastens_kernels.rng import Key
from fastens_kernels.subspaces import (
    Sampling,
    Subspaces,
    column_of,
    draw_subspace,
    has_joined,
    make_subspaces,
    subspace_of,
)
from fastens_kernels.vector import dot


class Patches(NamedTuple):
    """A bank of learners, each with its subspace and with scratch for the row as it sees it."""

    state: Array
    members: Bank
    subspaces: Subspaces
    cells: Cells


def make_patches(layout: Layout, members: Bank, sampling: Sampling) -> Patches:
    """Allocate a bank over ``members``, which has one for each."""
    d = layout.n_features
    cells = Cells(
        layout.scratch((d,), np.float64, 4),
        layout.scratch((d,), np.float32, 8),
        layout.scratch((d,), np.int32),
        layout.scratch((d,), np.float32),
    )
    return Patches(layout.state(), members, make_subspaces(layout, sampling), cells)


@inline
def _masked(bank: Patches, m: int, row: Row) -> Row:
    cells, i = bank.cells, unsigned(m)
    x, z, codes, heights = cells.x[i], cells.z[i], cells.codes[i], cells.heights[i]
    for j in range(codes.size):
        x[j], z[j], codes[j], heights[j] = row.x[j] * 0, 0, -1, 0  # what is missing stays so
    for lane in range(bank.subspaces.n_lanes):
        j = column_of(subspace_of(bank.subspaces, m), lane)
        if has_joined(bank.subspaces, m, j):
            x[j], z[j], codes[j], heights[j] = row.x[j], row.z[j], row.codes[j], row.heights[j]
    _, _, _, _, levels, _, complete, weight, n_classes, time, stamp, clock = row
    norm = dot(z, z) + 1.0
    for j in levels.columns:
        norm += heights[j] * heights[j]
    return Row(x, z, codes, heights, levels, norm, complete, weight, n_classes, time, stamp, clock)


@implements(score, Patches)
def _score(bank: Patches, m: int, row: Row) -> int:
    return vote(bank.members, m, _masked(bank, m, row))


@implements(add_probabilities, Patches)
def _add_probabilities(bank: Patches, m: int, row: Row, weight: float, sums: Floats) -> None:
    add_probabilities(bank.members, m, _masked(bank, m, row), weight, sums)


@implements(learn, Patches)
def _learn(bank: Patches, m: int, row: Row, label: int, weight: float) -> int:
    train(bank.members, m, _masked(bank, m, row), label, weight)
    return UNKNOWN


@implements(reset, Patches)
def _reset(bank: Patches, m: int, key: Key) -> None:
    reset(bank.members, m, key)
    draw_subspace(bank.subspaces, m, key)
    forget(bank, m)
