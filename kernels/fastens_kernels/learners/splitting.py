"""The best split of a Hoeffding tree's leaf: at a threshold, or into two sets of categories.

A number's class weights on either side are estimated from the leaf's Gaussians. A category is
scored by its share of the leaf's heaviest class, and the thresholds are tried on that score: for
two classes, the best of all subsets has this form (Breiman et al., "Classification and regression
trees"). Many categories can be sorted to fit any labels, so such a split pays Akaike's penalty for
each beyond two. A feature's thresholds are all tried at once, each in a lane of one vector.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Codes, Floats, unsigned
from fastens_kernels.jit import inline
from fastens_kernels.learners.counts import Counts, level_weight
from fastens_kernels.learners.gaussians import (
    CEILING,
    COUNT,
    HIGH,
    LOW,
    MEAN,
    SCATTER,
    WEIGHT,
    Gaussians,
)
from fastens_kernels.levels import Levels
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import argmax
from fastens_kernels.subspaces import Subspace, column_of
from fastens_kernels.vector import Lanes, load, log, minimum, scratch, select, splat, store, to_bits

_N_THRESHOLDS = 10
_STEPS = np.arange(1.0, _N_THRESHOLDS + 1)
_BITS_A_NAT = 1 / math.log(2)
_SMALLEST_SIDE = 0.01
_ROUNDING = 1e-10  # gains this close are equal, and the lowest feature and threshold win


class Workspace(NamedTuple):
    """Scratch for the search."""

    thresholds: Floats
    sides: Floats  # (2, classes, thresholds): the class weights to the left and to the right
    levels: Codes
    shares: Floats


class Leaf(NamedTuple):
    """What one leaf has observed."""

    model: Gaussians
    counts: Counts
    slot: int
    subspace: Subspace  # the Gaussians and extremes go by its lanes, and the counts by column
    extremes: Floats  # (classes seen, 2, lanes): each class's lowest and highest values
    work: Workspace


class Feature(NamedTuple):
    """One of a leaf's features. If it holds categories, it has those that the leaf has seen."""

    lane: int
    column: int
    levels: Codes
    shares: Floats  # each one's share of the leaf's heaviest class


def make_workspaces(layout: Layout) -> Workspace:
    """Allocate scratch for each member of a layout, along the first axes."""
    return Workspace(
        layout.scratch((_N_THRESHOLDS,), np.float64),
        layout.scratch((2, layout.n_classes, _N_THRESHOLDS), np.float64),
        layout.scratch((layout.n_levels,), np.int32),
        layout.scratch((layout.n_levels,), np.float64),
    )


@inline
def workspace_of(workspaces: Workspace, m: int) -> Workspace:
    """Return a member's scratch."""
    thresholds, sides, levels, shares = workspaces
    return Workspace(thresholds[m], sides[m], levels[m], shares[m])


@inline
def _span_of(levels: Levels, column: int) -> tuple[int, int]:
    """Return where a column's levels are in ``by_column``. One of numbers has none."""
    low, high = 0, levels.columns.size
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if levels.columns[middle] < column else (low, middle)
    found = low < levels.columns.size and levels.columns[low] == column
    return levels.starts[low], levels.starts[low + found]


@inline
def find_feature(leaf: Leaf, levels: Levels, lane: int) -> Feature:
    """Return the feature in a lane. It lasts until the next call."""
    column, n_classes, n_seen = column_of(leaf.subspace, lane), leaf.extremes.shape[0], 0
    (start, stop), seen, shares = _span_of(levels, column), leaf.work.levels, leaf.work.shares
    heaviest = argmax(leaf.model.classes[leaf.slot, :, WEIGHT], n_classes) if stop > start else 0
    for level in levels.by_column[start:stop]:
        weight = level_weight(leaf.counts, leaf.slot, level, n_classes)
        seen[unsigned(n_seen)], shares[unsigned(n_seen)] = level, weight
        n_seen += weight > 0
    for i in range(n_seen):
        shares[i] = leaf.counts.counts[leaf.slot, seen[i], heaviest] / shares[i]
    return Feature(lane, column, seen[:n_seen], shares[:n_seen])


@inline
def _range(leaf: Leaf, feature: Feature) -> tuple[float, float]:
    """Return the lowest and highest value of a number, or score of a category."""
    if not feature.levels.size:
        ranges = leaf.model.ranges[leaf.slot, :, feature.lane]
        return (ranges[LOW], ranges[HIGH]) if ranges[CEILING] > 0 else (0.0, 0.0)
    low, high = math.inf, -math.inf
    for share in feature.shares:
        low, high = share if share < low else low, share if share > high else high
    return low, high


@inline
def _weigh_numbers(leaf: Leaf, lane: int) -> None:
    thresholds, sides = leaf.work.thresholds, leaf.work.sides
    for k in range(leaf.extremes.shape[0]):
        moments, extremes = leaf.model.moments[leaf.slot, k, :, lane], leaf.extremes[k, :, lane]
        count = moments[COUNT]
        spread = math.sqrt(2 * (moments[SCATTER] / (count - 1))) if count > 1 else 0.0
        for step in range(_N_THRESHOLDS):
            share = 1.0 * (thresholds[step] >= extremes[1])
            if count > 0 and extremes[0] <= thresholds[step] < extremes[1]:
                gap = moments[MEAN] - thresholds[step]
                share = math.erfc(gap / spread) / 2 if spread > 0 else 1.0 * (gap <= 0)
            sides[0, k, step], sides[1, k, step] = count * share, count - count * share


@inline
def _weigh_categories(leaf: Leaf, feature: Feature) -> None:
    thresholds, counts = load(leaf.work.thresholds, 0, _N_THRESHOLDS), leaf.counts.counts[leaf.slot]
    for k in range(leaf.extremes.shape[0]):
        left = right = splat(0.0, _N_THRESHOLDS)
        for i in range(feature.levels.size):
            goes_right, count = (
                feature.shares[i] > thresholds,
                counts[unsigned(feature.levels[i]), k],
            )
            left += select(goes_right, 0.0, count)
            right += select(goes_right, count, 0.0)
        store(leaf.work.sides, (0, k, 0), left)
        store(leaf.work.sides, (1, k, 0), right)


@inline
def _side(leaf: Leaf, side: int, k: int) -> Lanes:
    return load(leaf.work.sides, (side, k, 0), _N_THRESHOLDS)


@inline
def weigh_sides(leaf: Leaf, feature: Feature) -> tuple[Lanes, Lanes]:
    """Fill a feature's ``thresholds`` and their ``sides``. Returns the weight of each side."""
    low, high = _range(leaf, feature)
    thresholds = low + load(_STEPS, 0, _N_THRESHOLDS) * (high - low) / (_N_THRESHOLDS + 1)
    store(leaf.work.thresholds, 0, thresholds)
    left = right = splat(0.0, _N_THRESHOLDS)
    if high > low:
        if feature.levels.size:
            _weigh_categories(leaf, feature)
        else:
            _weigh_numbers(leaf, feature.lane)
        for k in range(leaf.extremes.shape[0]):
            left += _side(leaf, 0, k)
            right += _side(leaf, 1, k)
    return left, right


@inline
def _bits(weight: Lanes) -> Lanes:
    return weight * log(weight) * _BITS_A_NAT  # our log of 0 is finite


@inline
def _best_threshold(leaf: Leaf, feature: Feature, before: float) -> tuple[int, float]:
    """Return the best threshold's step, and its gain over the entropy ``before``, or -inf."""
    left, right = weigh_sides(leaf, feature)
    allowed, chosen, best = minimum(left, right) > _SMALLEST_SIDE * (left + right), 0, -math.inf
    if not to_bits(allowed):
        return chosen, best
    after = _bits(left) + _bits(right)
    for k in range(leaf.extremes.shape[0]):
        after -= _bits(_side(leaf, 0, k)) + _bits(_side(leaf, 1, k))
    if feature.levels.size:
        after += (leaf.counts.n_values[leaf.slot, feature.column] - 2) * _BITS_A_NAT
    gains = scratch(_N_THRESHOLDS, np.float64)
    store(gains, 0, select(allowed, before - after / (left + right), -math.inf))
    for step in range(_N_THRESHOLDS):
        is_better = gains[step] > best + _ROUNDING
        chosen, best = select(is_better, step, chosen), select(is_better, gains[step], best)
    return chosen, best if best > _ROUNDING or not feature.levels.size else -math.inf


@inline
def best_splits(leaf: Leaf, levels: Levels) -> tuple[int, int, float, float]:
    """Return the best feature's lane, or -1; its threshold's step; and the two best gains."""
    weights, n_present, mass, before = leaf.model.classes[leaf.slot, :, WEIGHT], 0, 0.0, 0.0
    for k in range(leaf.extremes.shape[0]):
        n_present += weights[k] > 0
        mass += weights[k]
        before -= _bits(weights[k])
    before = (before + _bits(mass)) / mass

    chosen, step, best, second = -1, 0, -math.inf, -math.inf
    for lane in range(leaf.model.ranges.shape[2] if n_present > 1 else 0):
        own_step, own_best = _best_threshold(leaf, find_feature(leaf, levels, lane), before)
        if own_best > best + _ROUNDING:
            chosen, step, best, second = lane, own_step, own_best, best
        else:
            second = max(second, own_best)
    return chosen, step, best, second
