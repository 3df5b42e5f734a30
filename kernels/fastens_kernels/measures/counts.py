"""Row weights, as the whole number of times that each row counts.

``counts`` is None if every row counts once. Numba compiles that case apart and drops the other
branch, so one body serves both and unweighted votes pay nothing. Counts sum to less than
``COUNT_LIMIT``, so every sum of them is exact, as an integer or as a float: an empty cell of a
contingency table is exactly 0, and a tie is exactly a tie.

A word of bits is weighed with eight look-ups, in tables of the 256 sums that each byte can select.
Loops over words are therefore outermost, so that one table serves every member or pair.
"""

from typing import TypeAlias

import numpy as np

from fastens_kernels.arrays import Array, Ints, Words, unsigned
from fastens_kernels.bits import BYTE_BLOCK, byte_counts, count_pairs, sum_bytes
from fastens_kernels.jit import inline, kernel
from fastens_kernels.vector import load, scratch, splat

Counts: TypeAlias = Ints | None

COUNT_LIMIT = 2**52

_BYTE = np.uint64(255)


@inline
def count_of(counts: Counts, row: int) -> int:
    """Return how many times a row counts."""
    if counts is None:
        return 1
    return counts[row]


@inline
def tabulate(counts: Ints, word: int, table: Ints) -> None:
    """Fill ``table``, of shape (8, 256), to weigh the rows of one word."""
    for byte in range(8):
        table[byte, 0] = 0
        for bit in range(8):
            row = 64 * word + 8 * byte + bit
            count = counts[row] if row < counts.size else 0
            for lower in range(1 << bit):
                table[byte, unsigned((1 << bit) + lower)] = table[byte, unsigned(lower)] + count


@inline
def weigh(table: Ints, rows: np.uint64) -> int:
    """Return the summed counts of the rows whose bits are set."""
    weight = 0
    for byte in range(8):
        weight += table[byte, rows >> unsigned(8 * byte) & _BYTE]
    return weight


@inline
def _shared(a: Words, b: Words) -> int:
    """Return the number of bits that are set in both."""
    count = 0
    for first in range(0, a.size, BYTE_BLOCK):
        sums = splat(np.uint8(0))
        for word in range(first, min(first + BYTE_BLOCK, a.size), 4):
            sums += byte_counts(load(a, word) & load(b, word))
        count += sum_bytes(sums)
    return count


@inline
def add_overlaps(bits: Words, members: Ints, rows: Words, counts: Counts, sums: Array) -> None:
    """Add to ``sums[member]``, for these members, the count of ``rows`` that it gets right."""
    if counts is None:
        for member in members:
            sums[member] += _shared(bits[member], rows)
    else:
        table = scratch((8, 256), np.int64)
        for word in range(rows.size):
            tabulate(counts, word, table)
            for member in members:
                sums[member] += weigh(table, bits[member, word] & rows[word])


@kernel
def weigh_members(bits: Words, counts: Ints, right: Ints) -> None:
    """Add to ``right`` the summed counts of the rows that each member gets right."""
    table = scratch((8, 256), np.int64)
    for word in range((counts.size + 63) // 64):
        tabulate(counts, word, table)
        for member in range(bits.shape[0]):
            right[member] += weigh(table, bits[member, word])


@kernel
def weigh_pairs(bits: Words, first: int, start: int, stop: int, counts: Counts, both: Ints) -> None:
    """Do as ``bits.count_pairs`` does, with each row at its count."""
    if counts is None:
        count_pairs(bits, first, start, stop, both)
        return
    last, table, tile = first + both.shape[0], scratch((8, 256), np.int64), scratch(256, np.uint64)
    for word in range(start, stop):
        tabulate(counts, word, table)
        for left in range(0, last, tile.size):
            for k in range(min(tile.size, last - left)):
                tile[k] = bits[left + k, word]  # side by side, they do not evict each other
            for j in range(max(first, left), last):
                mine = bits[j, word]
                for k in range(min(tile.size, j + 1 - left)):
                    both[unsigned(j - first), unsigned(left + k)] += weigh(table, mine & tile[k])
