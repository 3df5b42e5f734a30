"""Ensembles of CART trees on a small sample, without sorting by features.

With at most ``SMALL`` rows a rank fits a byte, and a word holds one row's ranks in eight features.
Every (row, feature) of a node is a candidate threshold. Comparing a vector of candidates with each
of the node's rows gives their left sides' class weights: quadratic, but it beats keeping sorted
lists. A node is a mask of 128 bits, in which the rows of a class are neighbors, so dividing it
takes no loop. The trees are those of ``cart``, without their class weights.
"""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import (
    Array,
    Codes,
    Floats,
    Ints,
    Words,
    aligned_zeros,
    fill,
    padded,
    signed,
    unsigned,
)
from fastens_kernels.batch.bagging import bootstrap, subspace
from fastens_kernels.bits import ONE, row_mask
from fastens_kernels.jit import inline
from fastens_kernels.rng import Key, draw
from fastens_kernels.trees.features import FeatureOrder, deal_feature, list_features, node_key
from fastens_kernels.trees.forest import Forest, set_leaf, set_split
from fastens_kernels.trees.small_stumps import SMALL
from fastens_kernels.vector import (
    HOST_BYTES,
    Lanes,
    convert,
    fma,
    from_bits,
    largest,
    load,
    lowest_bit,
    maximum,
    minimum,
    popcount,
    scratch,
    select,
    smallest,
    splat,
    store,
    to_bits,
    view,
)

_ROOM = SMALL + 1  # whole vectors
_GROUP = HOST_BYTES // 8  # rows whose candidates share a vector
_EACH_BYTE = np.uint64(0x0101010101010101)


class SmallTrees(NamedTuple):
    """How the trees grow, and scratch. A row's *place* is its position in the order of classes."""

    forest: Forest
    min_split: int
    n_draws: int  # 0 gives every tree all rows
    n_features: int  # of a tree's subspace
    order: FeatureOrder
    features: Array  # that subspace, as booleans
    ranks: Array  # (rows, features padded to 32): the number of rows with a lower value
    tried: Array  # the same, for only the features that a node tries
    columns: Array  # (features, places) of ranks
    rows: Array  # at each place
    classmates: Words  # for each place, the mask of its class
    masks: Words  # of each node
    words: Words  # (blocks of eight features, the node's rows) of ranks
    left: Array  # (blocks, candidates): the weight on the left
    scores: Array


class _Node(NamedTuple):
    """A node's rows, class by class. Its class k has those from ``stops[k]`` to the next stop."""

    rows: Array
    counts: Words  # of each of these in the bootstrap, in all eight bytes
    stops: Ints
    masses: Ints  # the weight of the rows before each stop


def make_small_trees(
    forest: Forest, min_split: int, n_draws: int, n_features: int, order: FeatureOrder
) -> SmallTrees:
    """Return a bank that grows trees into ``forest``."""
    width, n_tried = order.searched.size, order.n_tried or n_features
    n_blocks = padded(n_tried, 8) // 8
    return SmallTrees(
        forest,
        min_split,
        n_draws,
        n_features,
        order,
        np.ones(width, np.bool_),
        aligned_zeros((_ROOM, padded(width, 32)), np.int8),
        aligned_zeros((_ROOM, padded(n_tried, 32)), np.int8),
        aligned_zeros((width, _ROOM), np.int8),
        np.zeros(_ROOM, np.uint8),
        np.zeros((_ROOM, 2), np.uint64),
        np.zeros((2 * SMALL, 2), np.uint64),
        aligned_zeros((n_blocks, _ROOM), np.uint64),
        aligned_zeros((n_blocks, 8 * _ROOM), np.int8),
        aligned_zeros((n_blocks, 8 * _ROOM), np.float32),
    )


@inline
def _separating_split(ranks: Array, rows: Array, zeros: int, n_features: int) -> tuple[int, int]:
    """Return the first feature that separates two classes, or -1, and the last rank on its left.

    The first ``zeros`` rows are those of one class.
    """
    tops = scratch(32, np.int8)
    for first in range(0, n_features, 32):
        low0 = high0 = load(ranks, (rows[0], first))
        for i in range(1, zeros):
            rank = load(ranks, (rows[i], first))
            low0, high0 = minimum(rank, low0), maximum(rank, high0)
        low1 = high1 = load(ranks, (rows[zeros], first))
        for i in range(zeros + 1, rows.size):
            rank = load(ranks, (rows[i], first))
            low1, high1 = minimum(rank, low1), maximum(rank, high1)
        separates = to_bits((high0 < low1) | (high1 < low0))
        if separates:
            store(tops, 0, minimum(high0, high1))
            return first + lowest_bit(separates), signed(tops[lowest_bit(separates)])
    return -1, 0


@inline
def _weight_up_to(candidates: Lanes, words: Words, weights: Words, start: int, stop: int) -> Lanes:
    """Return, for each candidate, the weight of the rows whose rank is no higher."""
    weight = splat(np.int8(0), HOST_BYTES)
    for i in range(start, stop):
        above = view(splat(words[unsigned(i)], _GROUP), np.int8) > candidates
        weight += select(above, 0, view(splat(weights[unsigned(i)], _GROUP), np.int8))
    return weight


@inline
def _score_candidates(candidates: Lanes, words: Words, node: _Node, n_classes: int) -> Lanes:
    """Return each candidate's weight on the left, and its score as in ``gini.best_cut``."""
    left = splat(np.int8(0), HOST_BYTES)
    squares_left = squares_right = splat(np.int16(0), HOST_BYTES)
    for k in range(n_classes):
        own = _weight_up_to(candidates, words, node.counts, node.stops[k], node.stops[k + 1])
        on_left = convert(own, np.int16)
        on_right = (node.masses[k + 1] - node.masses[k]) - on_left
        left += own
        squares_left += on_left * on_left
        squares_right += on_right * on_right
    a = convert(left, np.float32)
    b = node.masses[unsigned(n_classes)] - a
    top = fma(convert(squares_left, np.float32), b, convert(squares_right, np.float32) * a)
    return left, top / (a * b)


@inline
def _gini_split(bank: SmallTrees, ranks: Array, node: _Node, n_classes: int) -> tuple[int, int]:
    """Return the feature of the best split, or -1, and the last rank on its left."""
    size, mass = node.stops[unsigned(n_classes)], node.masses[unsigned(n_classes)]
    best = splat(np.float32(-1), HOST_BYTES)
    for block in range(bank.words.shape[0]):
        words = bank.words[block]
        for i in range(size):
            words[i] = view(load(ranks, (node.rows[i], 8 * block), 8), np.uint64)
        # Words past the node's rows are stale. As thresholds they repeat a real split, or none.
        for i in range(0, size, _GROUP):
            candidates = view(load(words, i, _GROUP), np.int8)
            left, scores = _score_candidates(candidates, words, node, n_classes)
            store(bank.left, (block, 8 * i), left)
            store(bank.scores, (block, 8 * i), scores)
            best = maximum(scores, best)  # an empty side gives 0/0, which is passed over

    # A score is a rounded quotient of small integers, which can be recovered to settle its ties.
    top = largest(best)
    chosen, cut, numerator, denominator = -1, 0, -1, 1
    for block in range(bank.words.shape[0]):
        for first in range(0, 8 * size, HOST_BYTES):
            hits = to_bits(load(bank.scores, (block, first), HOST_BYTES) == top)
            while hits:
                at = first + lowest_bit(hits)
                hits &= hits - ONE
                sides = bank.left[block, at] * (mass - bank.left[block, at])
                squares = signed(np.float64(top) * sides + 0.5)
                feature = 8 * block + (at & 7)
                rank = signed(bank.words[block, at >> 3]) >> 8 * (at & 7) & 255
                gain = squares * denominator - numerator * sides
                if gain > 0 or (gain == 0 and 256 * feature + rank < 256 * chosen + cut):
                    chosen, cut, numerator, denominator = feature, rank, squares, sides
    return chosen, cut


@inline
def _best_split(
    bank: SmallTrees, node: _Node, n_classes: int, searched: Ints, key: Key
) -> tuple[int, int]:
    """Return the feature on which a node splits, or -1, and the last rank on its left."""
    order, rows = bank.order, node.rows[: node.stops[unsigned(n_classes)]]
    start, stop = 0, order.n_tried or searched.size
    while stop <= searched.size:
        ranks = bank.ranks
        if order.n_tried or order.random_ties or searched.size < bank.features.size:
            ranks = bank.tried  # columns left from an earlier round offer no split
            for place in range(start, stop):
                if order.n_tried:
                    deal_feature(searched, key, place)
                for row in rows:
                    ranks[row, unsigned(place - start)] = bank.ranks[row, unsigned(searched[place])]
        found, cut = -1, 0
        if n_classes == 2:
            found, cut = _separating_split(ranks, rows, node.stops[1], stop - start)
        if found < 0:
            found, cut = _gini_split(bank, ranks, node, n_classes)
        if found >= 0:
            return searched[unsigned(start + found)], cut
        start, stop = stop, stop + 1
    return -1, 0


@inline
def _first_place(low: np.uint64, high: np.uint64) -> int:
    return unsigned(select(low != 0, lowest_bit(low), 64 + lowest_bit(high)))


@inline
def _list_rows(
    bank: SmallTrees, index: int, y: Codes, counts: Array, node: _Node
) -> tuple[int, int]:
    """Fill ``node``. Returns its number of classes, and the heaviest of them."""
    low, high = bank.masks[index, 0], bank.masks[index, 1]
    k, label, mass = 0, -1, 0
    for i in range(signed(popcount(low) + popcount(high))):  # one loop, as its end is mispredicted
        row = bank.rows[_first_place(low, high)]
        high &= high - unsigned(low == 0)
        low &= low - ONE
        k, label, mass = k + (y[row] != label), y[row], mass + counts[row]
        node.rows[i], node.counts[i] = row, unsigned(counts[row]) * _EACH_BYTE
        node.stops[unsigned(k)], node.masses[unsigned(k)] = i + 1, mass
    heaviest, most = 0, 0
    for other in range(k):
        weight = node.masses[other + 1] - node.masses[other]
        heaviest, most = select(weight > most, other, heaviest), max(weight, most)
    return k, y[node.rows[unsigned(node.stops[unsigned(heaviest)])]]


@inline
def _row_of(bank: SmallTrees, feature: int, rank: int) -> int:
    """Return a row that has this rank."""
    front, back = load(bank.columns, (feature, 0), 64), load(bank.columns, (feature, 64), 64)
    return bank.rows[_first_place(to_bits(front == rank), to_bits(back == rank))]


@inline
def _divide(bank: SmallTrees, index: int, feature: int, cut: int, child: int) -> tuple[int, int]:
    """Share a node's rows between two children. Returns the nearest row on each side of the cut."""
    nearest = splat(np.int8(SMALL), 64)
    for half in range(2):
        ranks, mask = load(bank.columns, (feature, 64 * half), 64), bank.masks[index, half]
        right = mask & to_bits(ranks > cut)
        bank.masks[unsigned(child), half], bank.masks[unsigned(child + 1), half] = (
            mask ^ right,
            right,
        )
        nearest = minimum(select(from_bits(right, 64), ranks, SMALL), nearest)
    return _row_of(bank, feature, cut), _row_of(bank, feature, smallest(nearest))


@inline
def _place_rows(bank: SmallTrees, y: Codes) -> None:
    """Put the rows in the order of their classes."""
    labels = scratch(_ROOM, np.int16)
    fill(labels, 2**15 - 1)
    for row in range(y.size):
        labels[row] = y[row]
    for row in range(y.size):
        place = 0
        for half in range(2):
            others, earlier = load(labels, 64 * half, 64), row_mask(row, half)
            place += signed(
                popcount(to_bits(others < y[row]) | to_bits(others == y[row]) & earlier)
            )
        bank.rows[unsigned(place)] = row
        for feature in range(bank.columns.shape[0]):
            bank.columns[feature, unsigned(place)] = bank.ranks[row, feature]
    for place in range(y.size):
        labels[place] = y[bank.rows[place]]
    for place in range(y.size):
        for half in range(2):
            bank.classmates[place, half] = to_bits(load(labels, 64 * half, 64) == labels[place])


@inline
def _draw_root(bank: SmallTrees, n_rows: int, key: Key, counts: Array) -> None:
    """Draw a tree's rows and features."""
    store(counts, 0, splat(np.int8(bank.n_draws == 0), _ROOM))
    bootstrap(key, bank.n_draws, counts[:n_rows])
    for half in range(2):
        mask = np.uint64(0)
        for place in range(min(n_rows, 64 * half + 64) - 1, 64 * half - 1, -1):
            mask += mask + unsigned(counts[bank.rows[unsigned(place)]] > 0)
        bank.masks[0, half] = mask
    if bank.n_features < bank.features.size:
        subspace(key, bank.n_features, bank.features)


@inline
def grow_small_trees(bank: SmallTrees, X: Floats, y: Codes, key: Key) -> None:
    """Fill the forest, once ``bank.ranks`` holds the ranks of X."""
    forest, counts = bank.forest, scratch(_ROOM, np.int8)
    stops, masses = scratch(_ROOM, np.int64), scratch(_ROOM, np.int64)
    node = _Node(scratch(_ROOM, np.uint8), scratch(_ROOM, np.uint64), stops, masses)
    stops[0] = masses[0] = 0
    _place_rows(bank, y)
    for member in range(forest.roots.size - 1):
        own = draw(key, member)
        _draw_root(bank, y.size, own, counts)
        searched = bank.order.searched[: list_features(bank.order, bank.features, own)]
        root, index, n_nodes = forest.roots[member], unsigned(0), 1
        while signed(index) < n_nodes:
            at, low, high = root + signed(index), bank.masks[index, 0], bank.masks[index, 1]
            place = _first_place(low, high)
            set_leaf(forest, at, y[bank.rows[place]])
            if low & ~bank.classmates[place, 0] | high & ~bank.classmates[place, 1]:
                n_classes, forest.nodes[at].label = _list_rows(bank, index, y, counts, node)
                if masses[unsigned(n_classes)] >= bank.min_split:
                    draws = node_key(own, signed(index))
                    feature, cut = _best_split(bank, node, n_classes, searched, draws)
                    if feature >= 0:
                        below, above = _divide(bank, index, feature, cut, n_nodes)
                        set_split(
                            forest,
                            at,
                            feature,
                            X[below, feature],
                            X[above, feature],
                            root + n_nodes,
                        )
                        n_nodes += 2
            index += ONE
        forest.roots[member + 1] = root + n_nodes
