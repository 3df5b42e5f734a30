"""The running rank of each feature's value, which tames skewed and heavy-tailed features.

A feature keeps a sorted random sample of its values, by Vitter's reservoir method. Once the stream
is long, every new value has the same chance to enter, so the sample follows the latest rows.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, Ints, unsigned
from fastens_kernels.jit import inline, kernel
from fastens_kernels.online.layout import Layout
from fastens_kernels.rng import SAMPLE, below
from fastens_kernels.vector import assign, select

N_RANKED = 512
_MEMORY = 1 << 15  # rows
_HIGHEST_Z = 5.0


class Ranks(NamedTuple):
    """The sample of each feature."""

    values: Floats  # (features, N_RANKED)
    sizes: Ints


NO_RANKS = Ranks(np.zeros((0, N_RANKED)), np.zeros(0, np.int64))


def make_ranks(layout: Layout) -> Ranks:
    """Allocate the samples of a model of one member."""
    values = layout.array("ranked", (layout.n_features, N_RANKED), np.float64)[0]
    sizes = layout.array("n_ranked", (layout.n_features,), np.int64)[0]
    layout.require("n_ranked", lambda: ((sizes >= 0) & (sizes <= N_RANKED)).all())
    return Ranks(values, sizes)


@inline
def _place(values: Floats, size: int, x: float) -> tuple[int, int]:
    """Return how many of the first, sorted values are below x, and how many are not above it."""
    low = high = 0
    while size > 1:
        half = size >> 1
        low = select(values[unsigned(low + half)] < x, low + half, low)
        high = select(values[unsigned(high + half)] <= x, high + half, high)
        size -= half
    return low + size * (values[unsigned(low)] < x), high + size * (values[unsigned(high)] <= x)


@inline
def blend_with_ranks(ranks: Ranks, x: Floats, z: Array) -> None:
    """Replace each z-score with the mean of itself and its value's rank, scaled to variance 1.

    The rank spreads out values that an outlying few would squeeze together, and the z-score keeps
    the fine differences and the far values that ranks lose.
    """
    for j in range(ranks.sizes.size):
        low, high = _place(ranks.values[j], ranks.sizes[j], x[j])
        rank = math.sqrt(3) * (low + high - ranks.sizes[j]) / (ranks.sizes[j] + 1)
        z[j] = (min(max(z[j], -_HIGHEST_Z), _HIGHEST_Z) + rank) / 2 if x[j] == x[j] else 0.0


@inline
def add_to_ranks(ranks: Ranks, x: Floats, time: int) -> None:
    """Offer the samples the row that comes after ``time`` others."""
    leaving = below(SAMPLE, time, min(time + 1, _MEMORY))
    for j in range(ranks.sizes.size):
        values, size = ranks.values[j], ranks.sizes[j]
        if x[j] == x[j] and (size < N_RANKED or leaving < N_RANKED):
            if size == N_RANKED:
                assign(values[leaving:], values[leaving + 1 :])
                size -= 1
            place = _place(values, size, x[j])[1]
            assign(values[place + 1 :], values[place:size])
            values[place], ranks.sizes[j] = x[j], size + 1


@kernel
def blend_rows(ranks: Ranks, X: Floats, Z: Floats) -> None:
    """Blend the z-scores of many rows with their ranks."""
    for i in range(X.shape[0]):
        blend_with_ranks(ranks, X[i], Z[i])
