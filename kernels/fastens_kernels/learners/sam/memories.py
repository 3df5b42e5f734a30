"""The short-term and the long-term memory, and the choice between them.

Both lie in one array, oldest first: the long-term memory below the slot ``first``, and the
short-term one from there to ``end``. So a row passes from one to the other without moving, and one
measurement of distances serves the vote, the cleaning and every candidate size.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill, unsigned
from fastens_kernels.jit import implements, inline, subroutine
from fastens_kernels.learners.distances import make_query, store_row
from fastens_kernels.learners.sam.clustering import Clusters, clusters_of, compress, make_clusters
from fastens_kernels.learners.sam.rows import (
    Neighbors,
    Rows,
    cast,
    close_gaps,
    copy_neighbors,
    copy_rows,
    count_flags,
    drop_ignored,
    make_flags,
    make_neighbors,
    make_rows,
    measure,
    pick,
    query_from,
    rows_of,
    search,
    search_on,
)
from fastens_kernels.learners.sam.suffixes import (
    Suffixes,
    best_size,
    make_suffixes,
    search_suffixes,
    suffixes_of,
)
from fastens_kernels.online.committee import add_shares
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import (
    UNKNOWN,
    Row,
    add_probabilities,
    copy,
    first_guess,
    forget,
    is_fresh,
    learn,
    reset,
    score,
)
from fastens_kernels.rng import SAMPLE, Key, draw
from fastens_kernels.vector import assign, clear

SHORT, LONG, BOTH = range(3)
_ROWS_PER_GAP = 8  # the gaps that deleted rows leave are closed when there are more


class Memories(NamedTuple):
    """A bank of pairs of memories."""

    state: Array
    scores: Floats
    rows: Rows
    stored_levels: Array
    hits: Array  # (members, 3, slots): whether each memory predicted the row when it came
    found: Neighbors  # (members, 3, k)
    suffixes: Suffixes
    clusters: Clusters
    capacity: int  # of both together
    quota: int  # of the long-term memory, which may hold more while there is room


def make_memories(layout: Layout, k: int, capacity: int, quota: int, shortest: int) -> Memories:
    """Allocate a bank. It needs ``quota < capacity`` and ``k < shortest``."""
    size = capacity + capacity // _ROWS_PER_GAP + 1
    state = layout.state(first="i8", end="i8", key="u8", n_compressions="i8", guess="b1")
    first, end, rows = state["first"], state["end"], make_rows(layout, size)

    def n_gaps(stop: Array) -> Array:
        return ((rows.gone[:, :size] != 0) & (np.arange(size) < stop[:, None])).sum(axis=1)

    layout.require("first", lambda: ((first >= 0) & (first <= end)).all())
    layout.require("end", lambda: ((end < size) & (end - n_gaps(first) <= capacity)).all())
    layout.require("gone", lambda: (n_gaps(first) == n_gaps(end)).all())
    return Memories(
        state,
        layout.scratch((layout.n_classes,), np.float64),
        rows,
        layout.array("stored_levels", (layout.n_levels,), np.bool_),
        make_flags(layout, "hits", (3, size)),
        make_neighbors(layout, 3, k),
        make_suffixes(layout, size, k, shortest, capacity + 1),
        make_clusters(layout, rows),
        capacity,
        quota,
    )


implements(add_probabilities, Memories)(add_shares)


@subroutine
def _find_neighbors(bank: Memories, m: int, row: Row, slot: int) -> None:
    """Search each memory, and each suffix, for the row that fills or is to fill a slot."""
    rows, first = rows_of(bank.rows, m), bank.state[m].first
    found, suffixes = pick(bank.found, m), suffixes_of(bank.suffixes, m)
    make_query(row, bank.stored_levels[m], rows.query)
    drop_ignored(rows)
    measure(rows, 0, slot)
    search_suffixes(suffixes, rows.distances, first, slot)
    copy_neighbors(pick(found, SHORT), pick(suffixes.found, 0))
    search(rows.distances, 0, first, pick(found, LONG))
    copy_neighbors(pick(found, BOTH), pick(found, SHORT))
    search_on(rows.distances, 0, first, pick(found, BOTH))


@implements(score, Memories)
def _score(bank: Memories, m: int, row: Row) -> int:
    own = unsigned(m)
    state, found, scores = bank.state[own], pick(bank.found, own), bank.scores[own]
    _find_neighbors(bank, own, row, state.end)
    best, most = SHORT, -1
    for memory in range(3):
        n_hits = count_flags(bank.hits[own, memory], state.first, state.end)
        if n_hits > most and found.slots[memory, 0] >= 0:
            best, most = memory, n_hits
    chosen = cast(rows_of(bank.rows, own), pick(found, best), scores)
    if chosen == UNKNOWN:
        fill(scores, 1.0)
        return int(state.guess != 0)
    return chosen


@inline
def _clean(rows: Rows, label: int, peers: Neighbors, suspects: Neighbors) -> None:
    """Delete the suspects of other classes that are as near to a row as a peer of its own."""
    radius = 0.0
    for i in range(peers.slots.size):
        if peers.slots[i] >= 0 and rows.labels[peers.slots[i]] == label:
            radius = peers.distances[i]
    for i in range(suspects.slots.size):
        slot = suspects.slots[i]
        if slot >= 0 and suspects.distances[i] <= radius and rows.labels[slot] != label:
            rows.gone[slot] = True


@subroutine
def _shrink(bank: Memories, m: int, size: int, categorical: Codes) -> None:
    """Keep the latest rows in the short-term memory, and pass on those that agree with them."""
    state, rows, found = bank.state[m], rows_of(bank.rows, m), pick(bank.found, m)
    peers, suspects = pick(found, SHORT), pick(found, LONG)
    dropped, state.first = state.first, state.end - size
    for slot in range(state.first, state.end):
        query_from(rows, slot, categorical)
        measure(rows, dropped, state.end)
        rows.distances[slot] = np.inf  # a row is not its own peer
        search(rows.distances, state.first, state.end, peers)
        search(rows.distances, dropped, state.first, suspects)
        _clean(rows, rows.labels[slot], peers, suspects)


@subroutine
def _make_room(bank: Memories, m: int, categorical: Codes) -> bool:
    """Fill the long-term memory past its quota, and compress it. Tells whether it took rows."""
    state, rows = bank.state[m], rows_of(bank.rows, m)
    n_long = state.first - count_flags(rows.gone, 0, state.first)
    n_moved = max(bank.quota + 1 - n_long, 0)
    state.first += n_moved
    clusters, key = clusters_of(bank.clusters, m), draw(state.key, state.n_compressions)
    n_left = compress(clusters, rows, state.first, bank.scores.shape[1], key, categorical)
    if n_left == n_long + n_moved:  # every class was down to one row
        rows.gone[0] = True
    state.n_compressions += 1
    return n_moved > 0


@inline
def _move_down(lines: Array, start: int, stop: int, by: int) -> None:
    for i in range(lines.shape[0]):
        assign(lines[i][start - by :], lines[i][start:stop])


@subroutine
def _pack(bank: Memories, m: int, n_gaps: int) -> None:
    """Close the gaps in the long-term memory."""
    state = bank.state[m]
    close_gaps(rows_of(bank.rows, m), state.end)
    _move_down(bank.hits[m], state.first, state.end, n_gaps)
    _move_down(bank.suffixes.hits[m], state.first, state.end, n_gaps)
    _move_down(bank.suffixes.reach[m], state.first, state.end, n_gaps)
    state.first, state.end = state.first - n_gaps, state.end - n_gaps


@inline
def _has_new_level(row: Row, stored_levels: Array) -> bool:
    is_new = False
    for j in row.levels.columns:
        is_new |= row.codes[j] >= 0 and not stored_levels[row.codes[j]]
    return is_new


@subroutine
def _learn_row(bank: Memories, m: int, row: Row, label: int, weight: float) -> None:
    state, rows, found = bank.state[m], rows_of(bank.rows, m), pick(bank.found, m)
    slot, categorical = state.end, row.levels.columns
    if not is_fresh(bank, m, row):
        _find_neighbors(bank, m, row, slot)
    for memory in range(3):
        bank.hits[m, memory, slot] = cast(rows, pick(found, memory), bank.scores[m]) == label

    has_new_level = _has_new_level(row, bank.stored_levels[m])
    store_row(rows.tiles, slot, row, bank.stored_levels[m])
    rows.labels[slot], rows.weights[slot], rows.gone[slot] = label, weight, False
    state.end += 1
    is_full = state.end - count_flags(rows.gone, 0, state.first) > bank.capacity
    was_cut = is_full and _make_room(bank, m, categorical)
    if is_full or has_new_level:  # either changes the distances
        _find_neighbors(bank, m, row, slot)

    if found.slots[SHORT, -1] >= 0:
        _clean(rows, label, pick(found, SHORT), pick(found, LONG))
    suffixes = suffixes_of(bank.suffixes, m)
    size = best_size(suffixes, rows, state.first, state.end, was_cut, categorical)
    if size < state.end - state.first:
        _shrink(bank, m, size, categorical)

    n_gaps = count_flags(rows.gone, 0, state.first)
    if n_gaps * _ROWS_PER_GAP > state.end - n_gaps:
        _pack(bank, m, n_gaps)


@implements(learn, Memories)
def _learn(bank: Memories, m: int, row: Row, label: int, weight: float) -> int:
    _learn_row(bank, unsigned(m), row, label, weight)
    return UNKNOWN


@implements(reset, Memories)
def _reset(bank: Memories, m: int, key: Key) -> None:
    state = bank.state[m]
    state.first = state.end = state.n_compressions = 0
    state.key, state.guess = draw(key, SAMPLE), first_guess(key)
    clear(bank.stored_levels[m])
    clear(bank.rows.ignored[m])
    forget(bank, m)


@implements(copy, Memories)
def _copy(bank: Memories, m: int, source: int) -> None:
    copy_rows(rows_of(bank.rows, m), rows_of(bank.rows, source))
    assign(bank.stored_levels[m], bank.stored_levels[source])
    assign(bank.hits[m], bank.hits[source])
    assign(bank.suffixes.hits[m], bank.suffixes.hits[source])
    assign(bank.suffixes.reach[m], bank.suffixes.reach[source])
    bank.state[m] = bank.state[source]
    forget(bank, m)
