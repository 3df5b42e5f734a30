"""Drawing a replicate's rows, and sorting them by ranks that were taken once for all replicates."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import (
    Array,
    Codes,
    Floats,
    Ints,
    aligned_zeros,
    fill,
    padded,
    unsigned,
)
from fastens_kernels.batch.protocol import TrainingSet
from fastens_kernels.jit import inline, kernel, subroutine
from fastens_kernels.rng import SAMPLE, Key, below, draw
from fastens_kernels.trees.order import TIED, empty_order
from fastens_kernels.trees.small_stumps import SMALL
from fastens_kernels.vector import convert, load, scratch, select, store, view


class Population(NamedTuple):
    """The whole data set, shared by all threads."""

    X: Floats
    y: Codes
    ranks: Array  # the number of rows with a lower value; columns are padded to 32
    values: Floats  # (features, rows), sorted


class Draw(NamedTuple):
    """One replicate's rows, training rows first, and a copy of those."""

    rows: Ints
    deck: Ints  # 0, 1, 2, ... between replicates
    sample: TrainingSet
    y: Codes
    keys: Ints  # scratch for sorting a large sample
    ranks: Array  # and a small one


def make_population(X: Floats, y: Codes, *, ranked: bool) -> Population:
    """Return a data set, with its ranks if trees will need them."""
    n_rows, n_features = X.shape
    values = np.sort(X.T, axis=1) if ranked else np.zeros((0, 0))
    dtype = np.int16 if n_rows < 2**15 else np.int32
    ranks = aligned_zeros((n_rows * ranked, padded(n_features, 32)), dtype)
    for feature, column in enumerate(values):
        ranks[:, feature] = np.searchsorted(column, X[:, feature])
    return Population(X, y, ranks, np.ascontiguousarray(values))


def make_draw(population: Population, n_train: int, n_drawn: int) -> Draw:
    """Return scratch for replicates that draw ``n_drawn`` rows and train on ``n_train``."""
    n_rows, n_features = population.X.shape
    n_classes = int(population.y.max()) + 1
    return Draw(
        np.zeros(n_drawn, np.int64),
        np.arange(n_rows, dtype=np.int64),
        TrainingSet(np.zeros((n_train, n_features)), empty_order(n_train, n_features), n_classes),
        np.zeros(n_train, np.int32),
        np.zeros((2, n_train), np.int64),
        aligned_zeros((32 * SMALL,), population.ranks.dtype),
    )


@kernel
def draw_rows(seed: Key, replicate: int, deck: Ints, rows: Ints) -> None:
    """Deal rows without replacement, by a partial shuffle that is undone in O(rows dealt)."""
    key = draw(draw(seed, replicate), SAMPLE)
    for i in range(rows.size):
        other = i + below(key, i, deck.size - i)
        rows[i], deck[other] = deck[other], deck[i]
    for i in range(rows.size):
        deck[i], deck[rows[i]] = i, rows[i]


@inline
def copy_sample(population: Population, drawn: Draw) -> None:
    """Copy the training rows and their classes."""
    for i in range(drawn.y.size):
        row = unsigned(drawn.rows[i])
        drawn.y[i] = population.y[row]
        for feature in range(population.X.shape[1]):
            drawn.sample.X[i, feature] = population.X[row, feature]


@inline
def _copy_ranks(population: Population, drawn: Draw, first: int) -> None:
    """Copy the training rows' ranks in 32 features, which are then read once for each row."""
    for i in range(drawn.y.size):
        store(drawn.ranks, 32 * i, load(population.ranks, (drawn.rows[i], first), 32))


@inline
def rank_small_sample(population: Population, drawn: Draw, ranks: Array) -> None:
    """Set each training row's ranks within a sample of at most ``SMALL`` rows, by counting."""
    for first in range(0, ranks.shape[1], 32):
        _copy_ranks(population, drawn, first)
        for i in range(drawn.y.size):
            mine = load(drawn.ranks, 32 * i, 32)
            zero = lower = mine ^ mine
            for j in range(drawn.y.size):
                lower += select(load(drawn.ranks, 32 * j, 32) < mine, 1, zero)
            store(ranks, (i, first), convert(lower, np.int8))


@inline
def _sort_by_counting(population: Population, drawn: Draw) -> None:
    """Put each row where the count of the rows before it says, 16 features at a time."""
    order, n_rows = drawn.sample.order, drawn.y.size
    positions, entries = scratch(16, np.uint32), scratch(16, np.int32)
    for first in range(0, 4 * order.shape[0], 16):
        if first % 32 == 0:
            _copy_ranks(population, drawn, first)
        ranks = drawn.ranks[first % 32 :]
        for i in range(n_rows):
            mine = load(ranks, 32 * i, 16)
            zero = before = ties = mine ^ mine
            for j in range(i):
                before += select(load(ranks, 32 * j, 16) <= mine, 1, zero)
            for j in range(i + 1, n_rows):
                other = load(ranks, 32 * j, 16)
                before += select(other < mine, 1, zero)
                ties |= select(other == mine, -1, zero)
            store(positions, 0, view(convert(before, np.int32), np.uint32))
            store(entries, 0, convert(ties, np.int32) & TIED | i)
            for block in range(min(4, order.shape[0] - (first >> 2))):
                for lane in range(4):
                    at = 4 * block + lane
                    order[unsigned((first >> 2) + block), positions[at], lane] = entries[at]


@subroutine
def _sort_by_radix(population: Population, drawn: Draw) -> None:
    """Sort each feature by the bytes of its ranks, lowest byte first."""
    order, n_rows, starts = drawn.sample.order, drawn.y.size, scratch(257, np.int64)
    for feature in range(population.X.shape[1]):
        keys, spare, shift = drawn.keys[0], drawn.keys[1], 32
        for i in range(n_rows):
            keys[i] = population.ranks[drawn.rows[i], feature] << 32 | i
        while shift < 64 and population.y.size >> (shift - 32):
            fill(starts, 0)
            for i in range(n_rows):
                starts[(keys[i] >> shift & 255) + 1] += 1
            for byte in range(256):
                starts[byte + 1] += starts[byte]
            for i in range(n_rows):
                byte = keys[i] >> shift & 255
                spare[starts[byte]] = keys[i]
                starts[byte] += 1
            keys, spare, shift = spare, keys, shift + 8
        for i in range(n_rows):
            tied = i + 1 < n_rows and keys[i] >> 32 == keys[i + 1] >> 32
            order[feature >> 2, i, feature & 3] = keys[i] & 0xFFFFFFFF | TIED * tied


@inline
def sort_sample(population: Population, drawn: Draw) -> None:
    """Fill the sample's order."""
    if drawn.y.size <= SMALL:
        _sort_by_counting(population, drawn)
    else:
        _sort_by_radix(population, drawn)
