"""The measures on bootstrap resamples of the rows."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, Words, fill, signed, unsigned
from fastens_kernels.bits import pack
from fastens_kernels.jit import inline, kernel
from fastens_kernels.measures.margins import (
    N_SUMS,
    SHARE,
    SHARE_ORIGIN,
    SHARE_SQUARED,
    multiclass_margins,
)
from fastens_kernels.measures.statistics import Request, measure, multiclass_measures
from fastens_kernels.rng import Key, below, draw
from fastens_kernels.vector import assign, scratch

BLOCK = 256
"""The rows that are copied together and packed while they are in the cache."""


class Rows(NamedTuple):
    """What is resampled."""

    correct: Array  # (rows, members) of uint8
    weights: Floats  # for two classes; empty if they are equal
    sums: Floats  # for more classes: each row's own ``multiclass_margins`` sums; else no rows


@kernel
def sum_each_row(codes: Array, truth: Array, weights: Floats, tally: Floats, sums: Floats) -> None:
    """Fill ``Rows.sums``, so that a resample needs no vote to be counted again."""
    margin = scratch(1, np.float64)
    for i in range(truth.size):
        multiclass_margins(
            codes[i : i + 1], truth[i : i + 1], weights, None, True, tally, margin, sums[i]
        )
        sums[i, SHARE] = sums[i, SHARE_ORIGIN] - sums[0, SHARE_ORIGIN]
        sums[i, SHARE_SQUARED] = sums[i, SHARE] ** 2


@inline
def _row_of(repeats: Ints | None, position: int) -> int:
    if repeats is None:
        return position
    return repeats[position]


@inline
def _finish(row_sums: Floats, sums: Floats, total: int, out: Floats) -> None:
    """Put in the vote-based measures of more than two classes, if there are as many."""
    if row_sums.size:
        sums[SHARE_ORIGIN] = row_sums[0, SHARE_ORIGIN]
        multiclass_measures(sums, total, out)


@kernel
def resample(
    rows: Rows,
    repeats: Ints | None,
    n_rows: int,
    seed: Key,
    first: int,
    block: Array,
    bits: Words,
    request: Request,
    out: Floats,
) -> None:
    """Fill a row of ``out`` for each resample of ``n_rows`` rows, from resample ``first`` on.

    They are drawn from ``repeats``, which lists each row as often as it counts, or else from all.
    ``block`` is scratch for ``BLOCK`` rows of ``correct``, flattened, and 32 bytes more.
    """
    n_members, sums = rows.correct.shape[1], scratch(N_SUMS, np.float64)
    for index in range(out.shape[0]):
        key = draw(seed, first + index)
        fill(sums, 0.0)
        for start in range(0, n_rows, BLOCK):
            count = min(BLOCK, n_rows - start)
            for i in range(count):
                row = unsigned(_row_of(repeats, below(key, start + i, n_rows)))
                assign(block[i * n_members :], rows.correct[row])
                for column in range(N_SUMS if rows.sums.size else 0):
                    sums[column] += rows.sums[row, column]
            pack(block, signed(0), count, bits, start >> 6)
        measure(bits, n_rows, rows.weights, None, request, out[index])
        _finish(rows.sums, sums, n_rows, out[index])


@kernel
def count_draws(seed: Key, first: int, times: Ints) -> None:
    """Add to ``times``, (resamples, rows), how often ``resample`` would draw each row."""
    n_resamples, n_rows = times.shape
    for index in range(n_resamples):
        key = draw(seed, first + index)
        for i in range(n_rows):
            times[index, unsigned(below(key, i, n_rows))] += 1


@kernel
def reweigh(
    bits: Words, weights: Floats, row_sums: Floats, counts: Ints, request: Request, out: Floats
) -> None:
    """Fill a row of ``out`` for each resample, given as its ``counts`` of the rows.

    ``weights`` and ``row_sums`` are those of ``Rows``.
    """
    n_rows, sums = counts.shape[1], scratch(N_SUMS, np.float64)
    for index in range(out.shape[0]):
        measure(bits, n_rows, weights, counts[index], request, out[index])
        fill(sums, 0.0)
        total = 0
        for row in range(row_sums.shape[0]):
            total += counts[index, row]
            for column in range(N_SUMS):
                sums[column] += counts[index, row] * row_sums[row, column]
        _finish(row_sums, sums, total, out[index])
