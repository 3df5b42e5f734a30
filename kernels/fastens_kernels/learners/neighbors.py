"""The k nearest neighbors in sliding windows (thesis 4.3.2).

The latest rows lie in a ring. One search runs from the newest row back, and its neighbors so far
are read off at the end of each window. Each reading casts one or two ballots, and several ballots
are pooled. The features' scales can be learned, by the gradient of neighborhood components analysis
(Goldberger et al.) over the neighbors that were found.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, Ints, fill, padded, unsigned
from fastens_kernels.jit import implements, inline
from fastens_kernels.learners.distances import (
    SCALE,
    TILE,
    forget_nearest,
    gap,
    keep_nearest,
    make_query,
    measure_distances,
    store_row,
)
from fastens_kernels.online.committee import add_shares
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.pooling import (
    Pools,
    copy_pool,
    make_pools,
    pool,
    reset_pool,
    update_pool,
)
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
    vote,
)
from fastens_kernels.rng import Key
from fastens_kernels.vector import assign, clear

UNIFORM, DISTANCE, LEARNED = range(3)
"""A neighbor's vote: 1; the inverse of its distance; or both that and one that falls steeply."""

_TOUCHING = 1e-6  # added to every distance, so that none is 0
_STEEP_POWER, _STEEP_DECAY = 8, 0.7  # of the inverse distance, and for each nearer neighbor
_SHARPNESS = 4.0  # of the choice of a neighbor, in mean distances
_SCALE_RATE, _SCALE_FORGETTING, _WIDEST_SCALE = 0.1, 1e-4, 20.0


class Neighborhoods(NamedTuple):
    """A bank of windows. Row t is in slot ``t % windows[-1]``."""

    state: Array
    scores: Floats
    tiles: Array
    labels: Codes
    weights: Floats
    stored_levels: Array
    gains: Floats  # each feature's scale, less 1
    pools: Pools
    query: Array
    distances: Array
    nearest: Array  # (members, windows, k), of distances
    slots: Codes  # likewise; -1 where there are fewer rows than k
    slopes: Floats  # (members, k) of scratch
    windows: Ints  # ascending
    voting: int
    squared: bool
    learns_scales: bool


def make_neighborhoods(
    layout: Layout, k: int, windows: list[int], voting: int, squared: bool, learns_scales: bool
) -> Neighborhoods:
    """Allocate a bank."""
    d, size = layout.n_features, windows[-1]
    state, labels = layout.state(n_rows="i8", guess="b1"), layout.array("labels", (size,), np.int32)
    layout.require("n_rows", lambda: ((state["n_rows"] >= 0) & (state["n_rows"] < 2**62)).all())
    layout.require("labels", lambda: ((labels >= 0) & (labels < layout.n_classes)).all())
    return Neighborhoods(
        state,
        layout.scratch((layout.n_classes,), np.float64),
        layout.array("rows", (padded(size, TILE) // TILE, d, TILE), np.float32),
        labels,
        layout.array("row_weights", (size,), np.float64),
        layout.array("stored_levels", (layout.n_levels,), np.bool_),
        layout.array("gains", (d,), np.float64),
        make_pools(layout, len(windows) * (1 + (voting == LEARNED))),
        layout.scratch((3, d), np.float32),
        layout.scratch((size + TILE,), np.float32, TILE),
        layout.scratch((len(windows), k), np.float32),
        layout.scratch((len(windows), k), np.int32),
        layout.scratch((k,), np.float64),
        np.array(windows, np.int64),
        voting,
        squared,
        learns_scales,
    )


implements(add_probabilities, Neighborhoods)(add_shares)


@inline
def _search(bank: Neighborhoods, m: int, row: Row) -> None:
    """Find the nearest rows in each window."""
    query, distances, n_rows = bank.query[m], bank.distances[m], bank.state[m].n_rows
    size, nearest, slots = bank.labels.shape[1], bank.nearest[m], bank.slots[m]
    make_query(row, bank.stored_levels[m], query)
    for j in range(query.shape[1]):
        query[SCALE, j] *= 1 + bank.gains[m, j]
    measure_distances(bank.tiles[m], min(n_rows, size), query, bank.squared, distances)
    forget_nearest(nearest[0], slots[0])
    stop = n_rows % size  # slots below 0 stand for those at the ring's end
    for w in range(bank.windows.size):
        assign(nearest[w], nearest[max(w - 1, 0)])
        assign(slots[w], slots[max(w - 1, 0)])
        start = n_rows % size - min(bank.windows[w], n_rows)
        keep_nearest(distances, max(start, 0), stop, nearest[w], slots[w])
        keep_nearest(distances, size + start, size + min(stop, 0), nearest[w], slots[w])
        stop = start


@inline
def _cast(bank: Neighborhoods, m: int, w: int, is_steep: bool, shares: Floats) -> None:
    """Set the classes' shares of the votes of a window's neighbors."""
    fill(shares, 0.0)
    norm, least, decay = 0.0, 0.0, 1.0
    for i in range(min(bank.slots.shape[2], bank.windows[w], bank.state[m].n_rows)):
        distance, slot = bank.nearest[m, w, i] + 0.0, unsigned(max(bank.slots[m, w, i], 0))
        distance = (math.sqrt(distance) if bank.squared else distance) + _TOUCHING
        least = least if i else distance
        closeness = 1.0 if bank.voting == UNIFORM else least / distance
        share = bank.weights[m, slot] * (decay * closeness**_STEEP_POWER if is_steep else closeness)
        shares[unsigned(bank.labels[m, slot])] += share
        norm, decay = norm + share, decay * _STEEP_DECAY
    for k in range(shares.size):
        shares[k] /= norm


@implements(score, Neighborhoods)
def _score(bank: Neighborhoods, m: int, row: Row) -> int:
    own = unsigned(m)
    scores, ballots = bank.scores[own], bank.pools.opinions[own]
    if bank.state[own].n_rows == 0:
        fill(scores, 1.0)
        return int(bank.state[own].guess != 0)
    _search(bank, own, row)
    for i in range(ballots.shape[0]):
        _cast(bank, own, i % bank.windows.size, i >= bank.windows.size, ballots[i])
    if ballots.shape[0] > 1:
        return pool(bank.pools, m, row.n_classes, scores)
    assign(scores, ballots[0])
    return argmax(scores, row.n_classes)


@inline
def _learn_scales(bank: Neighborhoods, m: int, w: int, label: int, rate: float) -> None:
    """Raise the chance that a neighbor has the label, if it is drawn by a softmax of its distance.

    Distances count relative to their mean, so only the ratios of the scales matter.
    """
    nearest, slots, slopes = bank.nearest[m, w], bank.slots[m, w], bank.slopes[m]
    mean = norm = right = tilt = 0.0
    for i in range(slots.size):
        mean += (nearest[i] + _TOUCHING) / slots.size
    for i in range(slots.size):
        slopes[i] = math.exp(_SHARPNESS * (nearest[0] - nearest[i]) / mean)
        norm += slopes[i]
        right += slopes[i] * (bank.labels[m, slots[i]] == label)
    if right == 0 or right == norm:
        return
    for i in range(slots.size):  # the chance's derivative by each distance
        surprise = (bank.labels[m, slots[i]] == label) - right / norm
        slopes[i] *= -_SHARPNESS / mean * surprise / norm
        tilt += slopes[i] * nearest[i] / (mean * slots.size)
    query, tiles, gains = bank.query[m], bank.tiles[m], bank.gains[m]
    for j in range(gains.size):
        slope = 0.0
        for i in range(slots.size):
            stored = tiles[unsigned(slots[i] >> 6), j, unsigned(slots[i] & 63)]
            slope += (slopes[i] - tilt) * gap(stored, query, j, bank.squared)
        scale = (1 + gains[j]) * (1 + rate * query[SCALE, j] * slope)
        gains[j] = (min(max(scale, 1 / _WIDEST_SCALE), _WIDEST_SCALE) - 1) * (1 - _SCALE_FORGETTING)


@implements(learn, Neighborhoods)
def _learn(bank: Neighborhoods, m: int, row: Row, label: int, weight: float) -> int:
    own = unsigned(m)
    state, is_pooled = bank.state[own], bank.pools.weights.shape[1] > 1
    if state.n_rows and (is_pooled or bank.learns_scales):
        vote(bank, m, row)
        if is_pooled:
            update_pool(bank.pools, m, row.n_classes, bank.scores[own], label, weight)
        for w in range(bank.windows.size if bank.learns_scales else 0):
            if bank.slots[own, w, -1] >= 0:
                _learn_scales(bank, own, w, label, _SCALE_RATE * min(weight, 1.0))
    slot = state.n_rows % bank.labels.shape[1]
    store_row(bank.tiles[own], slot, row, bank.stored_levels[own])
    bank.labels[own, slot], bank.weights[own, slot] = label, weight
    state.n_rows += 1
    return UNKNOWN


@implements(reset, Neighborhoods)
def _reset(bank: Neighborhoods, m: int, key: Key) -> None:
    clear(bank.stored_levels[m])
    clear(bank.gains[m])
    reset_pool(bank.pools, m)
    bank.state[m].n_rows, bank.state[m].guess = 0, first_guess(key)
    forget(bank, m)


@implements(copy, Neighborhoods)
def _copy(bank: Neighborhoods, m: int, source: int) -> None:
    assign(bank.tiles[m], bank.tiles[source])
    assign(bank.labels[m], bank.labels[source])
    assign(bank.weights[m], bank.weights[source])
    assign(bank.stored_levels[m], bank.stored_levels[source])
    assign(bank.gains[m], bank.gains[source])
    copy_pool(bank.pools, m, source)
    bank.state[m] = bank.state[source]
    forget(bank, m)
