"""The running z-score of a model's features, which gets over wild values.

A row is scaled by the stored statistics plus that row alone, so predicting and then learning a row
see the same values, and only learning stores anything.

One value such as -9999 would swell a variance for ever, and flatten its feature. So each feature
has a *fence*, far beyond any tame value; what lies outside is not stored, and scores 4 or -4. The
fence rests on the feature's *spread*, the widest interquartile range in any window of 96 rows, of
which a third are sampled. At the end of each window, `_review` mends what a fence cannot:

* Before the first window there was no fence. If the variance dwarfs that window's spread, the
  statistics start again from its tame values.
* If many different values lie outside the fence, the scale has changed, and the fence moves out.
* If the feature has long varied far less than its variance says, the statistics start again.

On a tame stream none of this ever acts, and the z-score is the plain one, to the last bit.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Array, Floats, signed, unsigned
from fastens_kernels.jit import inline, kernel, subroutine
from fastens_kernels.online.layout import Layout
from fastens_kernels.vector import (
    Lanes,
    clear,
    convert,
    fma,
    load,
    maximum,
    minimum,
    scratch,
    select,
    splat,
    sqrt,
    store,
)

COUNT, MEAN, SCATTER, SPREAD = range(4)
_LOW, _HIGH, _WINDOWS = range(3)

LARGEST = 1e12
"""Gradient learners work in float32, and see their inputs clipped to this size."""

FENCE = 200.0  # in standard deviations; the sharpest spike of the Electricity data is 161
_SWELLING = 8.0  # nor may one value add more than this many times the scatter so far
_WILD_SCORE, _HIGHEST_INDICATOR = 4.0, 1.5
_N_SAMPLES, _STRIDE = 32, 3
_WINDOW = _N_SAMPLES * _STRIDE
_MANY = _N_SAMPLES // 4
_DWARFS, _APART, _FAR_LESS = 10.0, 50.0, 300.0


def _sorting_network(size: int) -> Array:
    """Return the pairs that Batcher's odd-even merge sort compares, for a power of two."""
    powers = [1 << bit for bit in range(size.bit_length() - 1)]
    pairs = [
        (i, i + gap)
        for run in powers
        for gap in reversed(powers)
        for i in range(gap % run, size - gap)
        if gap <= run and (i - gap % run) // gap % 2 == 0 and i ^ (i + gap) < 2 * run
    ]
    return np.array(pairs, np.uint8)


_NETWORK = _sorting_network(_N_SAMPLES)


class Scaler(NamedTuple):
    """The statistics of each feature, along the last axes."""

    moments: Floats  # (4, features); the spread is 0 until there is a fence
    calm: Floats  # (3, features): the range of the latest windows, and their number
    samples: Floats  # the latest of each feature, NaN where there is none yet
    frequencies: Floats  # the rows that have had each level


def make_scaler(layout: Layout, d: int, n_levels: int) -> Scaler:
    """Allocate the scaler of a model of one member, for ``d`` features and their levels."""
    samples = layout.array("samples", (_N_SAMPLES, d), np.float64, 4, finite=False)[0]
    layout.blank("samples", np.nan)
    moments = layout.array("moments", (4, d), np.float64, 4)[0]
    calm = layout.array("calm", (3, d), np.float64, 4)[0]
    return Scaler(moments, calm, samples, layout.array("frequencies", (n_levels,), np.float64)[0])


@inline
def reset_scaler(scaler: Scaler) -> None:
    """Forget everything."""
    clear(scaler.moments)
    clear(scaler.calm)
    clear(scaler.frequencies)
    for i in range(_N_SAMPLES):
        for at in range(0, scaler.samples.shape[1], 4):
            store(scaler.samples, (i, at), splat(np.nan))


@inline
def _is_wild(gap: Lanes, count: Lanes, scatter: Lanes, spread: Lanes) -> Lanes:
    """Tell whether a value this far from the mean lies outside the fence."""
    reach = minimum(count * _SWELLING, FENCE * FENCE) * maximum(scatter, spread * spread * count)
    return (gap * gap * count > reach) & (spread > 0)


@inline
def z_score(moments: Floats, at: int, x: Lanes, weight: float) -> Lanes:
    """Scale four features, and store the tame ones with this weight if it is positive."""
    count, mean = load(moments, (COUNT, at)), load(moments, (MEAN, at))
    before = load(moments, (SCATTER, at))
    wild = _is_wild(x - mean, count, before, load(moments, (SPREAD, at)))
    added = weight if weight > 0 else 1.0
    gap = select(x == x, x - mean, 0.0)
    share = added / (count + added)
    deviation = gap - gap * share
    scatter = fma(gap * added, deviation, before)
    if weight > 0:
        store(moments, (COUNT, at), select(wild, count, select(x == x, count + added, count)))
        store(moments, (MEAN, at), select(wild, mean, fma(gap, share, mean)))
        store(moments, (SCATTER, at), select(wild, before, scatter))
    z = select(scatter > 1e-290, deviation * sqrt((count + added) / scatter), 0.0)
    return select(wild, select(x > mean, splat(_WILD_SCORE), -_WILD_SCORE), z)


@inline
def indicator_height(frequencies: Floats, level: int, n_rows: int) -> float:
    """Return the value of a category's indicator, after ``n_rows`` others; unscaled, it is 1.

    It is the indicator's z-score, so a category that nearly every row has counts for little. The
    other categories' indicators stay at 0, which keeps the cost to that of one column. The cap
    keeps a rare category from taking steps that drown out the rest.
    """
    if level < 0 or not frequencies.size:
        return 1.0 * (level >= 0)
    odds = (n_rows - frequencies[level]) / (frequencies[level] + 1)
    return min(math.sqrt(max(odds, 0.0)), _HIGHEST_INDICATOR)


@inline
def watch_scale(scaler: Scaler, x: Floats, time: int) -> None:
    """Follow up the row that was stored after ``time`` others."""
    place = signed(unsigned(time) % unsigned(_WINDOW))
    for at in range(0, x.size, 4):  # of each few rows, the last value that is not missing stays
        value, older = load(x, at), load(scaler.samples, (place // _STRIDE, at))
        store(scaler.samples, (place // _STRIDE, at), select(value == value, value, older))
    if place == _WINDOW - 1:
        _review_all(scaler)


@subroutine
def _review_all(scaler: Scaler) -> None:
    ordered = scratch((32, 4), np.float64)
    for at in range(0, scaler.samples.shape[1], 4):
        for i in range(_N_SAMPLES):
            store(ordered, (i, 0), minimum(load(scaler.samples, (i, at)), np.inf))  # NaN goes last
        for pair in range(len(_NETWORK)):  # sorts four features at once
            i, j = _NETWORK[pair, 0], _NETWORK[pair, 1]
            first, second = load(ordered, (i, 0)), load(ordered, (j, 0))
            store(ordered, (i, 0), minimum(first, second))
            store(ordered, (j, 0), maximum(first, second))
        for lane in range(4):
            size, feature = _N_SAMPLES, at + lane
            while size and ordered[size - 1, lane] == np.inf:
                size -= 1
            if size >= _MANY:
                first, last = _without_marker(ordered[:size, lane])
                values = ordered[first:last, lane]
                _review(scaler.moments[:, feature], scaler.calm[:, feature], values)


@inline
def _without_marker(values: Floats) -> tuple[int, int]:
    """Return the span of sorted samples, less a far value that is also a quartile."""
    first, last, quartile = 0, values.size, values.size // 4
    while values[quartile] == values[0] and first < last and values[first] == values[0]:
        first += 1
    while values[-1 - quartile] == values[-1] and first < last and values[last - 1] == values[-1]:
        last -= 1
    if last - first < _MANY:
        return 0, values.size
    reach = _APART * (values[last - 1] - values[first])
    first *= values[first] - values[0] > reach > 0
    return first, last if values[-1] - values[last - 1] > reach > 0 else values.size


@inline
def _review(own: Floats, calm: Floats, values: Floats) -> None:
    """Compare one feature's statistics with its sorted samples."""
    low, high = values[values.size // 4], values[-1 - values.size // 4]
    deviation = math.sqrt(own[SCATTER] / own[COUNT])
    if own[SPREAD] == 0:
        # A feature that is mostly constant has no interquartile range, but needs a fence too.
        own[SPREAD] = high - low if high > low else values[-2] - values[1]
        if deviation > _DWARFS * own[SPREAD] > 0:
            _start_again(own, calm, values, own[SPREAD])
        return

    own[SPREAD] = max(own[SPREAD], high - low, _new_reach(own, values))
    if calm[_WINDOWS] == 0:
        calm[_LOW], calm[_HIGH] = low, high
    calm[_LOW], calm[_HIGH] = min(calm[_LOW], low), max(calm[_HIGH], high)
    is_calm = high > low and deviation > _FAR_LESS * (calm[_HIGH] - calm[_LOW])
    calm[_WINDOWS] = calm[_WINDOWS] + 1 if is_calm else 0.0
    # The wait grows with the stream, or a clock, which is calm over any short time, would count.
    if calm[_WINDOWS] * _WINDOW > max(_WINDOW, own[COUNT] / 16):
        _start_again(own, calm, values, high - low)


@inline
def _lies_outside(own: Floats, value: float) -> bool:
    return _is_wild(value - own[MEAN], own[COUNT], own[SCATTER], own[SPREAD])


@inline
def _new_reach(own: Floats, values: Floats) -> float:
    """Return how far off the wild samples lie, if they are many and not one marker; or 0."""
    if not (_lies_outside(own, values[0]) or _lies_outside(own, values[-1])):
        return 0.0
    n_wild, low, high, nearest = 0, np.inf, -np.inf, np.inf
    for value in values:
        if _lies_outside(own, value):
            n_wild, low, high = n_wild + 1, min(low, value), value
            nearest = min(nearest, abs(value - own[MEAN]))
    return nearest if n_wild >= _MANY and high > low else 0.0


@inline
def _start_again(own: Floats, calm: Floats, values: Floats, spread: float) -> None:
    """Replace a feature's statistics with those of the samples near their median."""
    own[COUNT] = own[MEAN] = own[SCATTER] = calm[_WINDOWS] = 0.0
    own[SPREAD] = spread
    for value in values:
        if abs(value - values[values.size // 2]) <= _DWARFS * spread:
            gap = value - own[MEAN]
            own[COUNT] += 1
            own[MEAN] += gap / own[COUNT]
            own[SCATTER] += gap * (value - own[MEAN])


@inline
def narrow(x: Lanes) -> Lanes:
    """Return four features as a gradient learner sees them."""
    return convert(select(x == x, maximum(minimum(x, LARGEST), -LARGEST), 0.0), np.float32)


@kernel
def standardize(moments: Floats, X: Floats, weights: Floats, x: Array, Z: Floats) -> None:
    """Store the rows with their ``weights``, or if there are none, scale each into ``Z``.

    ``x`` is scratch for one padded row.
    """
    for i in range(X.shape[0]):
        for feature in range(X.shape[1]):
            x[feature] = X[i, feature]
        for at in range(0, x.size, 4):
            store(x, at, z_score(moments, at, load(x, at), weights[i] if weights.size else 0.0))
        if not weights.size:
            for feature in range(X.shape[1]):
                Z[i, feature] = x[feature]


@kernel
def indicator_heights(frequencies: Floats, n_rows: int, heights: Floats) -> None:
    """Set the height of every level's indicator."""
    for level in range(heights.size):
        heights[level] = indicator_height(frequencies, level, n_rows)
