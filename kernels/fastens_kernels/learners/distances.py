"""Distances from a row to many stored ones, and the nearest of those.

Rows are stored in float32 as ``tiles[row // 64, feature, row % 64]``, so a feature of 64 rows is
one vector and a search reads memory in order. A category is stored as its level plus 1, and a
missing value as 0. Capping a category's difference at 1 lets one loop serve both kinds of feature.
"""

import numpy as np

from fastens_kernels.arrays import Array, Codes, fill, unsigned
from fastens_kernels.bits import ONE, row_mask
from fastens_kernels.jit import inline
from fastens_kernels.online.protocol import Row
from fastens_kernels.vector import Lanes, fma, highest_bit, load, minimum, splat, store, to_bits

TILE = 64
VALUE, CAP, SCALE = range(3)
"""The lines of a query, which has a column for each feature."""

MISMATCH = 2.0  # two categories differ in two indicators


@inline
def make_query(row: Row, stored_levels: Array, query: Array) -> None:
    """Describe a row. A category that is missing, or was never stored, adds to no distance."""
    for j in range(query.shape[1]):
        query[VALUE, j], query[CAP, j], query[SCALE, j] = row.z[j], np.inf, 1.0
    for j in row.levels.columns:
        is_known = row.codes[j] >= 0 and stored_levels[row.codes[j]]
        query[VALUE, j], query[CAP, j] = row.codes[j] + 1, 1.0
        query[SCALE, j] = MISMATCH * is_known


@inline
def store_row(tiles: Array, slot: int, row: Row, stored_levels: Array) -> None:
    """Put a row in a slot."""
    tile, lane = tiles[unsigned(slot >> 6)], unsigned(slot & 63)
    for j in range(tile.shape[0]):
        tile[j, lane] = row.z[j]
    for j in row.levels.columns:
        tile[j, lane] = row.codes[j] + 1
        if row.codes[j] >= 0:
            stored_levels[row.codes[j]] = True


@inline
def gap(stored: Lanes, query: Array, j: int, squared: bool) -> Lanes:
    """Return a feature's difference from the query, before its scale."""
    difference = minimum(abs(stored - query[VALUE, j]), query[CAP, j])
    return difference * difference if squared else difference


@inline
def tile_distances(tiles: Array, tile: int, query: Array, squared: bool) -> Lanes:
    """Return the Manhattan distances of a tile's rows, or their squared Euclidean ones."""
    sums = splat(np.float32(0), TILE)
    for j in range(query.shape[1]):
        sums = fma(gap(load(tiles, (tile, j, 0), TILE), query, j, squared), query[SCALE, j], sums)
    return sums


@inline
def measure_distances(
    tiles: Array, n_rows: int, query: Array, squared: bool, distances: Array
) -> None:
    """Set the distances of the first slots, in whole tiles."""
    for tile in range((n_rows + TILE - 1) // TILE):
        if squared:  # decided here, and not for each feature
            store(distances, tile * TILE, tile_distances(tiles, tile, query, True))
        else:
            store(distances, tile * TILE, tile_distances(tiles, tile, query, False))


@inline
def forget_nearest(nearest: Array, slots: Codes) -> None:
    """Begin a search."""
    fill(nearest, np.inf)
    fill(slots, -1)


@inline
def keep_nearest(distances: Array, start: int, stop: int, nearest: Array, slots: Codes) -> None:
    """Go on with a search, from slot ``stop - 1`` down to ``start``. Of equals, the first stays.

    ``distances`` is read in whole tiles from ``start`` on, so it needs one to spare.
    """
    last = unsigned(nearest.size - 1)
    for first in range(start + (stop - start - 1) // TILE * TILE, start - 1, -TILE):
        hits = to_bits(load(distances, first, TILE) < nearest[last]) & row_mask(stop - first, 0)
        while hits:
            lane = highest_bit(hits)
            hits ^= ONE << unsigned(lane)
            distance, place = distances[unsigned(first + lane)], last
            if distance < nearest[last]:
                while place > 0 and nearest[place - ONE] > distance:
                    nearest[place], slots[place] = nearest[place - ONE], slots[place - ONE]
                    place -= ONE
                nearest[place], slots[place] = distance, first + lane
