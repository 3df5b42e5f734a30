"""Right-or-wrong votes, packed 64 to a word.

``bits[member, word]`` holds rows ``64 * word`` to ``64 * word + 63`` of one member, lowest bit
first. A member's words are padded to a whole vector of four, and **every bit past the last row is
zero**, so counts need no masks. ``empty_bits`` allocates this layout.
"""

from typing import Any

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, Words, aligned_zeros, padded, unsigned
from fastens_kernels.jit import inline, kernel
from fastens_kernels.vector import (
    HOST_BYTES,
    Lanes,
    convert,
    from_bits,
    interleave,
    load,
    minimum,
    popcount,
    prefetch,
    scratch,
    select,
    splat,
    store,
    total,
    view,
)

ONE = np.uint64(1)
ALL = ~np.uint64(0)

_PLANES = 32  # bits in a count of votes
_BYTE_ROUNDS = 28  # vectors whose counts of up to 8 fit in one byte
BYTE_BLOCK = 4 * _BYTE_ROUNDS
_WIDE = HOST_BYTES // 8  # words
_PAIR_BLOCK, _TILE = 4 * BYTE_BLOCK, 6
_FEW_WORDS, _LANES = 128, 16
_EVEN_BYTES = np.uint64(0x00FF00FF00FF00FF)


def empty_bits(*shape: int, n_rows: int) -> Words:
    """Return zeroed bits of shape ``(*shape, words)`` for this many rows."""
    return aligned_zeros((*shape, padded(n_rows, 256) // 64), np.uint64)


@inline
def row_mask(n_rows: int, word: int) -> Any:
    """Return the bits of a word that stand for rows."""
    left = n_rows - 64 * word
    return ALL if left >= 64 else (ONE << np.uint64(max(left, 0))) - ONE


@inline
def _eight_rows(votes: Array, start: int, stride: int, n_rows: int) -> Lanes:
    """Return a byte for each of 32 members, with one bit for each of up to 8 rows."""
    packed = splat(np.uint64(0))
    for row in range(8):
        if row < n_rows:
            packed |= view(minimum(load(votes, start + row * stride), 1), np.uint64) << row
    return view(packed, np.uint8)


@inline
def _thirty_two_rows(votes: Array, start: int, stride: int, n_rows: int, groups: Array) -> Lanes:
    """Return 32 bits for each of 32 members."""
    for group in range(4):
        rows = _eight_rows(votes, start + 8 * group * stride, stride, n_rows - 8 * group)
        store(groups, (group, 0), rows)
    low = view(interleave(load(groups, (0, 0)), load(groups, (1, 0))), np.uint16)
    high = view(interleave(load(groups, (2, 0)), load(groups, (3, 0))), np.uint16)
    return view(interleave(low, high), np.uint32)


@inline
def _sixty_four_rows(
    votes: Array, start: int, stride: int, n_rows: int, groups: Array, words: Words
) -> None:
    """Set a word for each of 32 members."""
    low = _thirty_two_rows(votes, start, stride, n_rows, groups)
    high = _thirty_two_rows(votes, start + 32 * stride, stride, n_rows - 32, groups)
    store(words, 0, view(interleave(low, high), np.uint64))


@kernel
def pack(votes: Array, start: int, n_rows: int, bits: Words, first_word: int) -> None:
    """Pack ``n_rows`` rows of right-or-wrong bytes into ``bits``, from ``first_word`` on.

    ``votes`` is a row-major ``uint8`` matrix, flattened; the rows begin at element ``start``.
    Any byte but zero means right.
    """
    n_members = bits.shape[0]
    groups, words = scratch((4, 32), np.uint8), scratch(32, np.uint64)
    for word in range((n_rows + 63) // 64):
        rows = min(64, n_rows - 64 * word)
        for member in range(0, n_members, 32):
            at = start + 64 * word * n_members + member
            width = min(32, n_members - member)
            # No cache foresees reads that hop between rows, so ask for part of the next 64 rows.
            ahead = start + 64 * ((word + 1) * n_members + member)
            for line in range(ahead, min(ahead + 64 * width, votes.size), 64):
                prefetch(votes, line)
            # A vector may run on into the next row, harmlessly, but not off the array's end.
            if rows == 64 and at + 63 * n_members + 32 <= votes.size:  # a constant spares the tests
                whole = 64
                _sixty_four_rows(votes, at, n_members, 64, groups, words)
            else:
                whole = max(0, min(rows, (votes.size - 32 - at) // n_members + 1))
                _sixty_four_rows(votes, at, n_members, whole, groups, words)
            for row in range(whole, rows):
                for lane in range(width):
                    words[lane] |= np.uint64(votes[at + row * n_members + lane] != 0) << row
            for lane in range(width):
                bits[unsigned(member + lane), unsigned(first_word + word)] = words[lane]


@inline
def sum_bytes(counts: Lanes) -> Any:
    """Return the sum of a vector's unsigned bytes."""
    words = view(counts, np.uint64)
    pairs = total((words & _EVEN_BYTES) + ((words >> 8) & _EVEN_BYTES))
    return np.int64(pairs * np.uint64(0x0001000100010001) >> np.uint64(48))


@inline
def byte_counts(words: Lanes) -> Lanes:
    """Return the set bits of each byte. Those of ``BYTE_BLOCK`` words can be added up as bytes."""
    return popcount(view(words, np.uint8))


@kernel
def count_pairs(bits: Words, first: int, start: int, stop: int, both: Ints) -> None:
    """Add to ``both[j - first, k]``, for ``k <= j``, the rows that both members get right.

    ``both`` is some rows of an ``empty_pairs`` table, those of the members from ``first`` on, and
    the votes are those of the words from ``start`` to ``stop``. The diagonal gets each member's own
    count; entries above it are scratch.
    """
    rest = start if stop - start <= _FEW_WORDS else stop - (stop - start) % (4 * _WIDE)
    _count_along_words(bits, first, start, rest, both)
    _count_across_members(bits, first, rest, stop, both)


@inline
def _count_along_words(bits: Words, first: int, start: int, stop: int, both: Ints) -> None:
    """Count many words, a multiple of four vectors of them."""
    last = first + both.shape[0]
    # A tile of members' words stays in the first-level cache while the other members pass over it.
    for word in range(start, stop, _PAIR_BLOCK):
        end = min(word + _PAIR_BLOCK, stop)
        for tile in range(0, last, _TILE):
            for j in range(max(first, tile), last):
                for k in range(tile, min(tile + _TILE, j + 1), 2):
                    a, b = _count_two(bits, j, k, min(k + 1, j), word, end)
                    both[j - first, k] += a
                    both[j - first, k + 1] += b


@inline
def _count_across_members(bits: Words, first: int, start: int, stop: int, both: Ints) -> None:
    """Count a few words, with a member in each lane: adding up lanes would cost more than they."""
    last, tile = first + both.shape[0], scratch((_FEW_WORDS, _LANES), np.uint64)
    for k in range(0, last, _LANES):
        for lane in range(_LANES):
            member = unsigned(min(k + lane, last - 1))
            for word in range(start, stop):
                tile[unsigned(word - start), lane] = bits[member, unsigned(word)]
        for j in range(max(first, k), last):
            sums = load(both, (j - first, k), _LANES)
            for word in range(start, stop):
                shared = load(tile, (word - start, 0), _LANES) & bits[unsigned(j), unsigned(word)]
                sums += view(popcount(shared), np.int64)
            store(both, (j - first, k), sums)


@inline
def _full_add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """Return the sum and the carry of three bits, in every position."""
    return a ^ (b ^ c), (b & c) | (a & (b ^ c))


@inline
def _four_vectors(bits: Words, member: int, word: int) -> tuple[Lanes, ...]:
    return (
        load(bits, (member, word), _WIDE),
        load(bits, (member, word + _WIDE), _WIDE),
        load(bits, (member, word + 2 * _WIDE), _WIDE),
        load(bits, (member, word + 3 * _WIDE), _WIDE),
    )


@inline
def _add_four(
    mine: tuple[Lanes, ...], theirs: tuple[Lanes, ...], sums: tuple[Lanes, Lanes, Lanes]
) -> tuple[Lanes, Lanes, Lanes]:
    """Add four vectors of shared bits to the ones, twos and byte counts of fours so far."""
    ones, twos, fours = sums
    ones, a = _full_add(ones, mine[0] & theirs[0], mine[1] & theirs[1])
    ones, b = _full_add(ones, mine[2] & theirs[2], mine[3] & theirs[3])
    twos, carry = _full_add(twos, a, b)
    return ones, twos, fours + byte_counts(carry)


@inline
def _add_up(sums: tuple[Lanes, Lanes, Lanes]) -> Any:
    ones, twos, fours = sums
    return 4 * sum_bytes(fours) + sum_bytes(byte_counts(ones) + 2 * byte_counts(twos))


@inline
def _count_two(bits: Words, j: int, k: int, other: int, first: int, last: int) -> tuple[int, int]:
    """Count the bits that member j shares with each of two others, by carry-save addition."""
    zero = splat(np.uint64(0), _WIDE)
    a = b = (zero, zero, view(zero, np.uint8))
    for word in range(first, last, 4 * _WIDE):
        mine = _four_vectors(bits, j, word)
        a = _add_four(mine, _four_vectors(bits, k, word), a)
        b = _add_four(mine, _four_vectors(bits, other, word), b)
    return _add_up(a), _add_up(b)


def empty_pairs(n_members: int, height: int | None = None) -> Ints:
    """Return a table for ``count_pairs``, or ``height`` rows of it, padded to whole vectors."""
    height = n_members if height is None else min(height, n_members)
    return aligned_zeros((height, padded(n_members, _LANES)), np.int64)


@inline
def _votes(bits: Words, member: int, word: int) -> Lanes:
    return load(bits, (member, word)) if member < bits.shape[0] else splat(np.uint64(0))


@inline
def _add_four_members(
    bits: Words, first: int, word: int, ones: Lanes, twos: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Return the new ones and twos, and the carry into the fours."""
    ones, a = _full_add(ones, _votes(bits, first, word), _votes(bits, first + 1, word))
    ones, b = _full_add(ones, _votes(bits, first + 2, word), _votes(bits, first + 3, word))
    twos, carry = _full_add(twos, a, b)
    return ones, twos, carry


@inline
def _add_votes(bits: Words, word: int, start: int, planes: Words) -> int:
    """Count the right members on 256 rows, from ``start``, with bit-sliced adders.

    Bit i of ``planes[p]`` becomes bit p of row i's count. Returns the number of planes in use.
    """
    n_members, n_planes = bits.shape[0], 3
    while (n_members + start) >> n_planes:
        n_planes += 1
    for plane in range(n_planes):
        store(planes, (plane, 0), splat(ALL if start >> plane & 1 else np.uint64(0)))
    ones, twos, fours = load(planes, (0, 0)), load(planes, (1, 0)), load(planes, (2, 0))
    for member in range(0, n_members, 8):  # the low planes stay in registers
        ones, twos, a = _add_four_members(bits, member, word, ones, twos)
        ones, twos, b = _add_four_members(bits, member + 4, word, ones, twos)
        fours, carry = _full_add(fours, a, b)
        for plane in range(3, n_planes):
            digit = load(planes, (plane, 0))
            store(planes, (plane, 0), digit ^ carry)
            carry &= digit
    store(planes, (0, 0), ones)
    store(planes, (1, 0), twos)
    store(planes, (2, 0), fours)
    return n_planes


@inline
def count_right(bits: Words, word: int, n_rows: int, counts: Array) -> None:
    """Set ``counts`` (256 of ``int32``) to the right members on up to 256 rows from a word on."""
    planes = scratch((_PLANES, 4), np.uint64)
    n_planes = _add_votes(bits, word, 0, planes)
    for row in range(0, n_rows, 32):
        count = splat(np.int32(0), 32)
        for lowest in range(0, n_planes, 8):  # a byte of the counts at a time, in narrow lanes
            byte = splat(np.uint8(0))
            for plane in range(min(lowest + 8, n_planes) - 1, lowest - 1, -1):
                digits = from_bits(planes[plane, row >> 6] >> np.uint64(row & 63), 32)
                byte = byte + byte - select(digits, np.uint8(255), 0)
            count += convert(byte, np.int32) << lowest
        store(counts, row, count)


@inline
def majority(bits: Words, right: Words) -> None:
    """Set a bit of ``right`` for each row on which more than half of the members are right."""
    needed, top = bits.shape[0] // 2 + 1, 0
    while 1 << top < needed:
        top += 1
    planes = scratch((_PLANES, 4), np.uint64)
    for word in range(0, bits.shape[1], 4):
        # Counting from here, the needed vote carries into plane `top`, and none goes further.
        _add_votes(bits, word, (1 << top) - needed, planes)
        store(right, word, load(planes, (top, 0)))


@inline
def weigh_votes(bits: Words, weights: Floats, word: int, row: int) -> Lanes:
    """Return the weight of the right members on 32 rows, from bit ``row`` of a word on."""
    right = splat(0.0, 32)
    for member in range(bits.shape[0]):
        right += select(from_bits(bits[member, word] >> np.uint64(row), 32), weights[member], 0.0)
    return right
