"""Bootstrap confidence intervals for the measures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fastens._core.threads import map_chunks, split
from fastens.measures._packing import Labels, unpack
from fastens.measures._row_weights import RowWeights, as_counts
from fastens_kernels.arrays import Floats, Ints, Words
from fastens_kernels.bits import empty_bits
from fastens_kernels.measures.bootstrap import (
    BLOCK,
    Rows,
    count_draws,
    resample,
    reweigh,
    sum_each_row,
)
from fastens_kernels.measures.margins import N_SUMS
from fastens_kernels.measures.statistics import STATISTICS, Request, make_request

# Repeated rows are drawn one by one, up to the larger of these: in all, and for each distinct row.
_MOST_DRAWS, _MOST_DRAWS_A_ROW = 100_000, 16

Resampler = Callable[[int, Request, Floats], None]
"""Fills a row of statistics for each resample from a given one on."""


class Interval(NamedTuple):
    """The ends of a confidence interval."""

    low: float
    high: float


def make_rows(bits: Words, n_rows: int, shares: Floats, labels: Labels | None) -> Rows:
    """Lay votes out for resampling."""
    correct = np.ascontiguousarray(unpack(bits, n_rows)).view(np.uint8)
    if labels is None or labels.codes is None:
        return Rows(correct, shares, np.zeros((0, N_SUMS)))
    sums = np.zeros((n_rows, N_SUMS))
    sum_each_row(labels.codes, labels.truth, shares, np.zeros(len(labels.classes)), sums)
    return Rows(correct, np.zeros(0), sums)


def bootstrap(
    rows: Rows,
    bits: Words,
    weights: RowWeights | None,
    names: Sequence[str],
    undefined: float | None,
    n_resamples: int,
    seed: int,
    n_jobs: int,
) -> Floats:
    """Return the named statistics of each resample, (n_resamples, len(names)).

    No row may have weight zero.
    """
    n_rows, n_members = rows.correct.shape
    most_draws, slowdown = max(_MOST_DRAWS, _MOST_DRAWS_A_ROW * n_rows), 1
    if weights is None:
        fill = _by_copying(rows, None, n_rows, seed)
    elif weights.are_whole and weights.total <= most_draws:
        repeats = np.repeat(np.arange(n_rows, dtype=np.int64), weights.counts)
        n_rows = weights.total
        fill = _by_copying(rows, repeats, n_rows, seed)
    else:
        fill, slowdown = _by_reweighing(rows, bits, weights, seed), 8

    def run(span: tuple[int, int]) -> Floats:
        out = np.empty((span[1] - span[0], len(STATISTICS)))
        fill(span[0], make_request(names, n_members, undefined), out)
        return out[:, [STATISTICS.index(name) for name in names]]

    nanoseconds = 1000 + n_members**2 + n_rows * (20 + n_members / 4 + n_members**2 / 400)
    spans = split(n_resamples, max(1, int(5e7 / (slowdown * nanoseconds))))
    return np.concatenate(list(map_chunks(run, spans, n_jobs)))


def _by_copying(rows: Rows, repeats: Ints | None, n_rows: int, seed: int) -> Resampler:
    n_members = rows.correct.shape[1]

    def fill(first: int, request: Request, out: Floats) -> None:
        block = np.zeros(BLOCK * n_members + 32, np.uint8)
        bits = empty_bits(n_members, n_rows=n_rows)
        resample(rows, repeats, n_rows, seed, first, block, bits, request, out)

    return fill


def _by_reweighing(rows: Rows, bits: Words, weights: RowWeights, seed: int) -> Resampler:
    """Give each resample as new counts of the same rows, at a cost that ignores their sum."""
    shares = weights.counts / weights.total
    carried = as_counts(shares, len(shares) * shares.max())  # every draw may be the heaviest row

    def fill(first: int, request: Request, out: Floats) -> None:
        if weights.are_whole:
            rng = np.random.default_rng([seed, first])
            counts = rng.multinomial(weights.total, shares, len(out))
        else:
            counts = np.zeros((len(out), len(shares)), np.int64)
            count_draws(seed, first, counts)
            counts *= carried
        reweigh(bits, rows.weights, rows.sums, counts, request, out)

    return fill


def percentile_interval(values: Floats, confidence: float) -> Interval:
    """Return the central share of the values that are defined; NaN if fewer than half are."""
    defined = values[~np.isnan(values)]
    if 2 * len(defined) < len(values):
        return Interval(np.nan, np.nan)
    return Interval(*np.quantile(defined, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist())
