"""Random subspaces of a stream's features, which new keys may join at any row.

A subspace holds a fixed number of the features that the model began with. Each later key joins it
by a draw of its own, so nothing depends on when the model heard of that key. A subspace's features
are numbered by *lanes*: first those that it chose, and then every later key, joined or not.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.online.layout import Layout
from fastens_kernels.rng import SUBSPACE, Key, draw, uniform


class Sampling(NamedTuple):
    """How subspaces are drawn."""

    size: int  # of the first features
    chance: float  # of each later key


class Subspace(NamedTuple):
    """The features of one subspace."""

    chosen: Codes  # ascending
    n_initial: int


class Subspaces(NamedTuple):
    """One subspace for each slot."""

    chosen: Codes
    records: Array
    n_initial: int
    n_lanes: int
    chance: float


def count_lanes(layout: Layout, sampling: Sampling) -> int:
    """Return the lanes of a subspace."""
    return sampling.size + layout.n_features - layout.n_initial


def make_subspaces(layout: Layout, sampling: Sampling) -> Subspaces:
    """Allocate a slot for each member of a layout."""
    n_initial, n_lanes = layout.n_initial, count_lanes(layout, sampling)
    chosen = layout.array("subspace", (sampling.size,), np.int32)
    layout.require("subspace", lambda: ((chosen >= 0) & (chosen < n_initial)).all())
    return Subspaces(chosen, layout.records((), late_key="u8"), n_initial, n_lanes, sampling.chance)


@inline
def draw_subspace(subspaces: Subspaces, slot: int, key: Key) -> None:
    """Give a slot a new subspace, by selection sampling (Knuth's Algorithm S)."""
    chosen, key, n_chosen = subspaces.chosen[slot], draw(key, SUBSPACE), 0
    subspaces.records[slot].late_key = key
    for j in range(subspaces.n_initial):
        if uniform(key, j) * (subspaces.n_initial - j) < chosen.size - n_chosen:
            chosen[n_chosen] = j
            n_chosen += 1


@inline
def subspace_of(subspaces: Subspaces, slot: int) -> Subspace:
    """Return a slot's subspace."""
    return Subspace(subspaces.chosen[unsigned(slot)], subspaces.n_initial)


@inline
def whole_space(any_codes: Codes) -> Subspace:
    """Return the subspace whose lanes are the columns. Kernels allocate nothing, so lend codes."""
    return Subspace(any_codes[:0], 0)


@inline
def column_of(subspace: Subspace, lane: int) -> int:
    """Return the feature in a lane."""
    if lane < subspace.chosen.size:
        return subspace.chosen[unsigned(lane)] + 0
    return subspace.n_initial + lane - subspace.chosen.size


@inline
def has_joined(subspaces: Subspaces, slot: int, column: int) -> bool:
    """Tell whether the feature in one of a subspace's lanes belongs to it."""
    if column < subspaces.n_initial:
        return True
    return bool(uniform(subspaces.records[unsigned(slot)].late_key, column) < subspaces.chance)
