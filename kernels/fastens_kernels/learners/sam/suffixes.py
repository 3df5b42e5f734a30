"""The size of the short-term memory: of its suffixes, the one with the best test-then-train record.

Suffix c of n rows holds the latest ``n >> c``. It keeps a *hit* for each of its rows but the first
k: whether the earlier rows of the suffix predicted it. As the start moves on, old hits come to rest
on rows that the suffix has lost. Only a suffix that seems to beat the whole is then tested again.

A start never moves back. So a hit holds until one of its neighbors is lost, and each hit notes how
far back those *reach*. A new test then searches only for the few rows whose hits may have changed.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats
from fastens_kernels.jit import inline, subroutine
from fastens_kernels.learners.sam.rows import (
    Neighbors,
    Rows,
    cast,
    copy_neighbors,
    count_flags,
    make_flags,
    make_neighbors,
    measure,
    pick,
    query_from,
    search,
    search_on,
)
from fastens_kernels.online.layout import Layout
from fastens_kernels.vector import assign, clear


class Suffixes(NamedTuple):
    """The suffixes of one member or, along a first axis, of all."""

    hits: Array  # (suffixes, slots)
    reach: Codes  # likewise; it only saves time, so it is scratch, with 0 for unknown
    found: Neighbors  # the newest row's, in each suffix
    spare: Neighbors
    votes: Floats
    shortest: int


def make_suffixes(layout: Layout, size: int, k: int, shortest: int, longest: int) -> Suffixes:
    """Allocate the suffixes of at most ``longest`` rows, which lie within ``size`` slots."""
    count = n_suffixes(longest, shortest)
    return Suffixes(
        make_flags(layout, "suffix_hits", (count, size)),
        layout.scratch((count, size), np.int32),
        make_neighbors(layout, count, k),
        make_neighbors(layout, k),
        layout.scratch((layout.n_classes,), np.float64),
        shortest,
    )


@inline
def suffixes_of(suffixes: Suffixes, m: int) -> Suffixes:
    """Return one member's suffixes."""
    hits, reach, found, spare, votes, shortest = suffixes
    return Suffixes(hits[m], reach[m], pick(found, m), pick(spare, m), votes[m], shortest)


@inline
def n_suffixes(n_rows: int, shortest: int) -> int:
    """Return the number of candidates, of which the first is the whole."""
    count = 1
    while n_rows >> count >= shortest:
        count += 1
    return count


@inline
def search_suffixes(suffixes: Suffixes, distances: Array, first: int, slot: int) -> None:
    """Find, in one pass, the neighbors in each suffix of the row that is to fill a slot."""
    end, found = slot + 1, suffixes.found
    last = n_suffixes(end - first, suffixes.shortest) - 1
    start = end - ((end - first) >> last)
    search(distances, start, slot, pick(found, last))
    for c in range(last - 1, -1, -1):
        start, stop = end - ((end - first) >> c), start
        copy_neighbors(pick(found, c), pick(found, c + 1))
        search_on(distances, start, stop, pick(found, c))


@inline
def _record(suffixes: Suffixes, c: int, rows: Rows, slot: int, found: Neighbors) -> None:
    suffixes.hits[c, slot] = cast(rows, found, suffixes.votes) == rows.labels[slot]
    oldest = slot
    for neighbor in found.slots:
        oldest = min(oldest, neighbor)
    suffixes.reach[c, slot] = slot - oldest


@subroutine
def _test(suffixes: Suffixes, c: int, rows: Rows, start: int, end: int, categorical: Codes) -> None:
    """Make a suffix's hits exact."""
    reach = suffixes.reach[c]
    for slot in range(start + suffixes.spare.slots.size, end):
        if not 0 < reach[slot] <= slot - start:
            query_from(rows, slot, categorical)
            measure(rows, start, slot)
            search(rows.distances, start, slot, suffixes.spare)
            _record(suffixes, c, rows, slot, suffixes.spare)


@inline
def _accuracy(suffixes: Suffixes, c: int, start: int, end: int) -> float:
    start += suffixes.spare.slots.size
    return count_flags(suffixes.hits[c], start, end) / max(end - start, 1)


@inline
def best_size(
    suffixes: Suffixes, rows: Rows, first: int, end: int, was_cut: bool, categorical: Codes
) -> int:
    """Record the newest row, and return the size of the best suffix, which becomes the whole.

    ``was_cut`` says that ``first`` has moved since the last call. Of equals, the longest wins.
    """
    size = end - first
    count = n_suffixes(size, suffixes.shortest)
    for c in range(count):
        is_new = size == suffixes.shortest << c
        if is_new:
            clear(suffixes.reach[c])
        _record(suffixes, c, rows, end - 1, pick(suffixes.found, c))
        if is_new or was_cut:
            _test(suffixes, c, rows, end - (size >> c), end, categorical)

    whole = _accuracy(suffixes, 0, first, end)
    best, highest = 0, whole
    for c in range(1, count):
        start = end - (size >> c)
        if _accuracy(suffixes, c, start, end) > whole:
            _test(suffixes, c, rows, start, end, categorical)
            accuracy = _accuracy(suffixes, c, start, end)
            if accuracy > highest:
                best, highest = c, accuracy
    if best:
        assign(suffixes.hits, suffixes.hits[best:])
        assign(suffixes.reach, suffixes.reach[best:])
    return size >> best
