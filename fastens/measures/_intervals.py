"""Bootstrap confidence intervals for the measures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastens._core.threads import map_chunks, split
from fastens.measures._packing import Labels, unpack
from fastens_kernels.arrays import Floats, Words
from fastens_kernels.bits import empty_bits
from fastens_kernels.measures.bootstrap import BLOCK, Rows, resample, sum_each_row
from fastens_kernels.measures.margins import N_SUMS
from fastens_kernels.measures.statistics import STATISTICS, make_request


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
    names: Sequence[str],
    undefined: float | None,
    n_resamples: int,
    seed: int,
    n_jobs: int,
) -> Floats:
    """Return the named statistics of each resample, (n_resamples, len(names))."""
    n_rows, n_members = rows.correct.shape

    def run(span: tuple[int, int]) -> Floats:
        out = np.empty((span[1] - span[0], len(STATISTICS)))
        block, bits = (
            np.zeros(BLOCK * n_members + 32, np.uint8),
            empty_bits(n_members, n_rows=n_rows),
        )
        resample(rows, seed, span[0], block, bits, make_request(names, n_members, undefined), out)
        return out[:, [STATISTICS.index(name) for name in names]]

    nanoseconds = 1000 + n_members**2 + n_rows * (20 + n_members / 4 + n_members**2 / 400)
    spans = split(n_resamples, max(1, int(5e7 / nanoseconds)))
    return np.concatenate(list(map_chunks(run, spans, n_jobs)))


def percentile_interval(values: Floats, confidence: float) -> Interval:
    """Return the central share of the values that are defined; NaN if fewer than half are."""
    defined = values[~np.isnan(values)]
    if 2 * len(defined) < len(values):
        return Interval(np.nan, np.nan)
    return Interval(*np.quantile(defined, [(1 - confidence) / 2, (1 + confidence) / 2]).tolist())
