"""Bagging (Breiman, "Bagging predictors"), with Ho's random subspaces as an option."""

from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Codes, Floats, fill
from fastens_kernels.batch.protocol import Bank, TrainingSet, fit, has_room, overflowed
from fastens_kernels.jit import inline, kernel
from fastens_kernels.rng import BOOTSTRAP, SUBSPACE, Key, below, draw, uniform

_HALF, _LOW = np.uint64(32), np.uint64(2**32 - 1)


class Bags(NamedTuple):
    """How each member's rows and features are drawn."""

    n_draws: int  # 0 gives every member all rows
    n_features: int
    cumulative: Floats  # running sum of the rows' weights; empty if they are equal
    counts: Floats  # scratch, for each row
    features: Array  # (members, features) of booleans, filled here
    offset: int = 0  # the bank's first member is this one of the ensemble


@inline
def bootstrap(key: Key, n_draws: int, counts: Array) -> None:
    """Add to ``counts`` how often each row is drawn. 64 random bits give two rows."""
    key, n_rows = draw(key, BOOTSTRAP), np.uint64(counts.size)
    for i in range(0, n_draws, 2):
        word = draw(key, i >> 1)
        counts[(word & _LOW) * n_rows >> _HALF] += 1
        counts[(word >> _HALF) * n_rows >> _HALF] += i + 1 < n_draws


@inline
def _weighted_bootstrap(key: Key, n_draws: int, cumulative: Floats, counts: Floats) -> None:
    key = draw(key, BOOTSTRAP)
    for i in range(n_draws):
        target, low, high = uniform(key, i) * cumulative[-1], 0, cumulative.size - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if target < cumulative[middle] else (middle + 1, high)
        counts[low] += 1


@inline
def subspace(key: Key, n_chosen: int, features: Array) -> None:
    """Mark a uniformly random subset of the features, by Floyd's algorithm."""
    key = draw(key, SUBSPACE)
    fill(features, False)
    for last in range(features.size - n_chosen, features.size):
        feature = below(key, last, last + 1)
        features[last if features[feature] else feature] = True


@kernel
def draw_bag(bags: Bags, key: Key, member: int) -> None:
    """Draw a member's rows into ``bags.counts``, and its features."""
    own = draw(key, bags.offset + member)
    if bags.n_draws:
        fill(bags.counts, 0.0)
        if bags.cumulative.size:
            _weighted_bootstrap(own, bags.n_draws, bags.cumulative, bags.counts)
        else:
            bootstrap(own, bags.n_draws, bags.counts)
    subspace(own, bags.n_features, bags.features[member])


@kernel
def bagging(
    bank: Bank, sample: TrainingSet, y: Codes, bags: Bags, key: Key, first: int, last: int
) -> int:
    """Fit members ``first`` to ``last``, or until the bank is full. Returns the next member."""
    for member in range(first, last):
        if not has_room(bank, member, y.size):
            return member
        draw_bag(bags, key, member)
        own = draw(key, bags.offset + member)
        fit(bank, member, sample, y, bags.counts, bags.features[member], own)
        if overflowed(bank, member):
            return member
    return last
