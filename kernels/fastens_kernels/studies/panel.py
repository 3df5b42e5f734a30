"""The rows on which a replicate's members vote, laid out so that a vote is a vector comparison.

``columns[word, feature]`` holds one feature of the 64 rows that share a word of votes. For trees
it holds ranks; for linear members, float32 values and a last feature of 1 for the bias. With two
classes these are multiplied by the row's label as +1 or -1. Rows past the end are zero.
"""

from typing import Any, NamedTuple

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
    unsigned,
)
from fastens_kernels.bits import ALL, ONE, empty_bits, row_mask
from fastens_kernels.jit import inline
from fastens_kernels.trees.forest import LEAF, Forest
from fastens_kernels.vector import (
    HOST_BYTES,
    Lanes,
    fma,
    from_bits,
    load,
    maximum,
    pack_lanes,
    select,
    splat,
    store,
    to_bits,
)

LABEL = np.int16
TILE = 64 if HOST_BYTES == 64 else 16  # rows: 20 of 32 registers hold sums, or 10 of 16


class Panel(NamedTuple):
    """Rows in tiles of 64, and their classes."""

    n_rows: int
    columns: Array
    truth: Words  # as bits, which serve two classes
    labels: Array


def make_panel(table: Array, y: Codes) -> Panel:
    """Lay out a table that has a row for each class in ``y``."""
    n_rows, width = table.shape
    columns = aligned_zeros((padded(n_rows, 256) // 64, width, 64), table.dtype)
    rows = np.arange(n_rows)
    columns[rows >> 6, :, rows & 63] = table
    truth = empty_bits(n_rows=n_rows)
    packed = np.packbits(y.astype(np.bool_), bitorder="little")
    truth.view(np.uint8)[: packed.size] = packed
    labels = aligned_zeros((padded(n_rows, 256),), LABEL)
    labels[:n_rows] = y
    return Panel(n_rows, columns, truth, labels)


@inline
def gather(everything: Panel, rows: Ints, panel: Panel) -> None:
    """Copy some rows of one panel into another."""
    fill(panel.truth, 0)
    for i in range(rows.size):
        word, bit = unsigned(rows[i] >> 6), unsigned(rows[i] & 63)
        panel.truth[i >> 6] |= (everything.truth[word] >> bit & ONE) << unsigned(i & 63)
        panel.labels[i] = everything.labels[unsigned(rows[i])]
        for feature in range(panel.columns.shape[1]):
            panel.columns[i >> 6, feature, i & 63] = everything.columns[word, feature, bit]


@inline
def _five_planes(first: int, last: int) -> tuple[int, ...]:
    """Return five numbers from ``first`` on, repeating the last if there are too few."""
    a, b, c = unsigned(first), unsigned(min(first + 1, last)), unsigned(min(first + 2, last))
    return a, b, c, unsigned(min(first + 3, last)), unsigned(min(first + 4, last))


@inline
def _score(panel: Panel, row: int, coefficients: Array, planes: Any) -> tuple[Lanes, ...]:
    """Score a tile of rows on five planes: enough to hide the latency of the multiply-adds."""
    a, b, c, d, e = planes
    sa = sb = sc = sd = se = splat(np.float32(0), TILE)
    for feature in range(panel.columns.shape[1]):
        x = load(panel.columns, (row >> 6, feature, row & 63), TILE)
        sa = fma(x, coefficients[a, feature], sa)
        sb = fma(x, coefficients[b, feature], sb)
        sc = fma(x, coefficients[c, feature], sc)
        sd = fma(x, coefficients[d, feature], sd)
        se = fma(x, coefficients[e, feature], se)
    return sa, sb, sc, sd, se


@inline
def vote_linear(panel: Panel, coefficients: Array, tiles: Array) -> None:
    """Set the bits of two-class linear members, viewed as integers of ``TILE`` bits."""
    last = coefficients.shape[0] - 1
    for tile in range((panel.n_rows + TILE - 1) // TILE):
        for first in range(0, last + 1, 5):
            a, b, c, d, e = _five_planes(first, last)
            sa, sb, sc, sd, se = _score(panel, tile * TILE, coefficients, (a, b, c, d, e))
            tiles[a, tile], tiles[b, tile] = to_bits(sa > 0), to_bits(sb > 0)
            tiles[c, tile], tiles[d, tile] = to_bits(sc > 0), to_bits(sd > 0)
            tiles[e, tile] = to_bits(se > 0)


@inline
def _challenge(best: Array, member: int, row: int, scores: Lanes, k: int, labels: Array) -> None:
    """Give a member's vote to class k on those rows of a tile where it scores the highest yet."""
    so_far = load(best, (member, 0), TILE) if k else splat(np.float32(-np.inf), TILE)
    store(labels, (member, row), select(scores > so_far, k, load(labels, (member, row), TILE)))
    store(best, (member, 0), maximum(scores, so_far))


@inline
def classify_linear(panel: Panel, coefficients: Array, best: Array, labels: Array) -> None:
    """Set the labels of members with a plane for each class, as (classes, members, features)."""
    last = labels.shape[0] - 1
    for row in range(0, panel.n_rows, TILE):
        for k in range(coefficients.shape[0]):
            for first in range(0, last + 1, 5):
                a, b, c, d, e = _five_planes(first, last)
                sa, sb, sc, sd, se = _score(panel, row, coefficients[k], (a, b, c, d, e))
                _challenge(best, a, row, sa, k, labels)
                _challenge(best, b, row, sb, k, labels)
                _challenge(best, c, row, sc, k, labels)
                _challenge(best, d, row, sd, k, labels)
                _challenge(best, e, row, se, k, labels)


@inline
def _count_up_to(values: Floats, feature: int, threshold: float) -> int:
    """Return how many of a feature's sorted values are at most a threshold, without a branch."""
    line, low, size = unsigned(feature), 0, values.shape[1]
    while size > 1:
        half = size >> 1
        low = select(values[line, unsigned(low + half)] <= threshold, low + half, low)
        size -= half
    return low + 1  # a threshold is never below the lowest value


@inline
def find_cuts(forest: Forest, n_trees: int, values: Floats, cuts: Codes) -> None:
    """Turn each split's threshold into the lowest rank that goes right."""
    nodes = forest.nodes
    for node in range(forest.roots[n_trees]):
        if nodes[node].feature != LEAF:
            cuts[node] = _count_up_to(values, nodes[node].feature, nodes[node].threshold)


@inline
def _divide(
    panel: Panel, word: int, feature: int, cut: int, here: Lanes, reach: Words, child: int
) -> None:
    """Share the mask of 256 rows that reach a split between its children."""
    left = pack_lanes(
        (
            to_bits(load(panel.columns, (word, feature, 0), 64) < cut),
            to_bits(load(panel.columns, (word + 1, feature, 0), 64) < cut),
            to_bits(load(panel.columns, (word + 2, feature, 0), 64) < cut),
            to_bits(load(panel.columns, (word + 3, feature, 0), 64) < cut),
        )
    )
    store(reach, (child, 0), here & left)
    store(reach, (child + 1, 0), here & ~left)


@inline
def vote_trees(panel: Panel, forest: Forest, cuts: Codes, reach: Words, bits: Words) -> None:
    """Set the bits of two-class trees."""
    for word in range(0, bits.shape[1], 4):
        n = panel.n_rows - 64 * word
        rows = pack_lanes((row_mask(n, 0), row_mask(n, 1), row_mask(n, 2), row_mask(n, 3)))
        zeros = rows & ~load(panel.truth, word)
        for tree in range(bits.shape[0]):
            root, ones = forest.roots[tree], splat(np.uint64(0))
            store(reach, (0, 0), rows)
            for index in range(forest.roots[tree + 1] - root):
                node, here = forest.nodes[unsigned(root + index)], load(reach, (index, 0))
                if node.feature == LEAF:
                    ones |= here & select(node.label == 1, ALL, 0)
                else:
                    cut = cuts[unsigned(root + index)]
                    _divide(panel, word, node.feature, cut, here, reach, node.left - root)
            store(bits, (tree, word), ones ^ zeros)


@inline
def classify_trees(panel: Panel, forest: Forest, cuts: Codes, reach: Words, labels: Array) -> None:
    """Set the labels of trees with any number of classes."""
    for word in range(0, panel.columns.shape[0], 4):
        for tree in range(labels.shape[0]):
            root = forest.roots[tree]
            store(reach, (0, 0), splat(ALL))
            for index in range(forest.roots[tree + 1] - root):
                node = forest.nodes[unsigned(root + index)]
                if node.feature == LEAF:
                    for part in range(4):
                        at, here = (tree, 64 * (word + part)), from_bits(reach[index, part], 64)
                        store(labels, at, select(here, node.label, load(labels, at, 64)))
                else:
                    cut, mask = cuts[unsigned(root + index)], load(reach, (index, 0))
                    _divide(panel, word, node.feature, cut, mask, reach, node.left - root)
