"""Labeled rows in the tiles of ``distances``: their squared Euclidean distances, and their votes.

Deleting a row only flags it as gone, which puts it infinitely far from any query. So the others
keep their order and their slots, and many gaps can be closed at once.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, padded, signed, unsigned
from fastens_kernels.bits import row_mask
from fastens_kernels.jit import inline, subroutine
from fastens_kernels.learners.distances import (
    CAP,
    MISMATCH,
    SCALE,
    TILE,
    VALUE,
    forget_nearest,
    keep_nearest,
    tile_distances,
)
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import UNKNOWN, argmax
from fastens_kernels.vector import assign, load, popcount, select, store, to_bits

_TOUCHING = 1e-9  # no neighbor votes as if it were nearer than this


class Rows(NamedTuple):
    """The slots of one member or, along a first axis, of all."""

    tiles: Array
    labels: Codes
    weights: Floats
    gone: Array
    ignored: Array  # the features outside the subspace of a batch ensemble's member
    query: Array
    distances: Array  # from the query to each slot


class Neighbors(NamedTuple):
    """The outcome of a search or, along first axes, of several. The nearest row comes first."""

    distances: Array
    slots: Codes  # -1 where there were too few rows


def make_rows(layout: Layout, size: int) -> Rows:
    """Allocate ``size`` slots for each member."""
    d = layout.n_features
    labels = layout.array("labels", (size,), np.int32)
    weights = layout.array("row_weights", (size,), np.float64)
    layout.require("labels", lambda: ((labels >= 0) & (labels < layout.n_classes)).all())
    layout.require("row_weights", lambda: (weights >= 0).all())
    return Rows(
        layout.array("rows", (padded(size, TILE) // TILE, d, TILE), np.float32),
        labels,
        weights,
        make_flags(layout, "gone", (size,)),
        layout.array("ignored", (d,), np.bool_),
        layout.scratch((3, d), np.float32),
        layout.scratch((size + TILE,), np.float32, TILE),
    )


def make_flags(layout: Layout, name: str, shape: tuple[int, ...]) -> Array:
    """Allocate a flag for each slot, and a tile to spare, so that a vector can start at any."""
    flags = layout.scratch((*shape[:-1], shape[-1] + TILE), np.uint8)
    layout.keep(name, flags[..., : shape[-1]])
    return flags


def make_neighbors(layout: Layout, *shape: int) -> Neighbors:
    """Allocate scratch for searches. The last axis runs over the neighbors."""
    return Neighbors(layout.scratch(shape, np.float32), layout.scratch(shape, np.int32))


@inline
def rows_of(rows: Rows, m: int) -> Rows:
    """Return one member's rows."""
    tiles, labels, weights, gone, ignored, query, distances = rows
    return Rows(tiles[m], labels[m], weights[m], gone[m], ignored[m], query[m], distances[m])


@inline
def pick(neighbors: Neighbors, i: int) -> Neighbors:
    """Index the first axis."""
    return Neighbors(neighbors.distances[unsigned(i)], neighbors.slots[unsigned(i)])


@inline
def count_flags(flags: Array, start: int, stop: int) -> int:
    """Return the number of slots in a range whose flag is set."""
    count = 0
    for at in range(start, stop, TILE):
        count += signed(popcount(to_bits(load(flags, at, TILE) != 0) & row_mask(stop - at, 0)))
    return count


@inline
def get_value(rows: Rows, slot: int, j: int) -> float:
    """Return a feature of the row in a slot."""
    return rows.tiles[unsigned(slot >> 6), unsigned(j), unsigned(slot & 63)]


@inline
def set_value(rows: Rows, slot: int, j: int, value: float) -> None:
    """Change a feature of the row in a slot."""
    rows.tiles[unsigned(slot >> 6), unsigned(j), unsigned(slot & 63)] = value


@inline
def copy_row(target: Rows, to: int, source: Rows, slot: int) -> None:
    """Put a stored row in another slot."""
    for j in range(source.tiles.shape[1]):
        set_value(target, to, j, get_value(source, slot, j))
    target.labels[to], target.weights[to] = source.labels[slot], source.weights[slot]
    target.gone[to] = False


@inline
def query_from(rows: Rows, slot: int, categorical: Codes) -> None:
    """Make a stored row the query, as ``make_query`` does for a new one."""
    query = rows.query
    for j in range(query.shape[1]):
        query[VALUE, j], query[CAP, j], query[SCALE, j] = get_value(rows, slot, j), np.inf, 1.0
    for j in categorical:
        query[CAP, j], query[SCALE, j] = 1.0, MISMATCH * (query[VALUE, j] > 0)
    drop_ignored(rows)


@inline
def drop_ignored(rows: Rows) -> None:
    """Finish a query."""
    for j in range(rows.ignored.size):
        if rows.ignored[j]:
            rows.query[SCALE, j] = 0.0


@subroutine
def measure(rows: Rows, start: int, stop: int) -> None:
    """Set the distances from the query to a range of slots."""
    for tile in range(start // TILE, (stop + TILE - 1) // TILE):
        distances = tile_distances(rows.tiles, tile, rows.query, True)
        is_gone = load(rows.gone, tile * TILE, TILE) != 0
        store(rows.distances, tile * TILE, select(is_gone, np.inf, distances))


@subroutine
def search_on(distances: Array, start: int, stop: int, found: Neighbors) -> None:
    """Go on with a search, in a range that was measured. Of equals, the later slot wins."""
    keep_nearest(distances, start, stop, found.distances, found.slots)


@inline
def search(distances: Array, start: int, stop: int, found: Neighbors) -> None:
    """Find the nearest rows in a range that was measured."""
    forget_nearest(found.distances, found.slots)
    search_on(distances, start, stop, found)


@inline
def copy_neighbors(target: Neighbors, source: Neighbors) -> None:
    """Begin a search from the outcome of another."""
    assign(target.distances, source.distances)
    assign(target.slots, source.slots)


@inline
def cast(rows: Rows, found: Neighbors, votes: Floats) -> int:
    """Add up votes of weight over distance. Return the winner, or ``UNKNOWN`` if none was cast."""
    fill(votes, 0.0)
    least = max(math.sqrt(np.float64(found.distances[0])), _TOUCHING)
    for i in range(found.slots.size):
        if found.slots[i] >= 0:
            slot = unsigned(found.slots[i])
            distance = max(math.sqrt(np.float64(found.distances[i])), _TOUCHING)
            # Relative to the nearest, lest all the votes of light rows underflow.
            votes[unsigned(rows.labels[slot])] += rows.weights[slot] * (least / distance)
    winner = argmax(votes, votes.size)
    return winner if votes[unsigned(winner)] > 0 else UNKNOWN


@inline
def close_gaps(rows: Rows, stop: int) -> None:
    """Move the rows below ``stop`` that are not gone to the first slots, in order."""
    kept = 0
    for slot in range(stop):
        if not rows.gone[slot]:
            copy_row(rows, kept, rows, slot)
            kept += 1


@inline
def copy_rows(target: Rows, source: Rows) -> None:
    """Give one member the rows of another."""
    assign(target.tiles, source.tiles)
    assign(target.labels, source.labels)
    assign(target.weights, source.weights)
    assign(target.gone, source.gone)
    assign(target.ignored, source.ignored)
