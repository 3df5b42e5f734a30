"""Class-conditional Gaussians with features in lanes: naive Bayes, and a Hoeffding tree's leaves.

Means and scatters follow Welford (thesis eq. 4.6 to 4.9), weighted. A variance is at least
``smoothing`` times the square of its feature's range, so a feature that has been constant is left
out. Where a class has had just one value, n times, its variance is range^2 / (n + 1), as if the
next row were to lie a whole range away: at the floor, a rare class that is constant in many
indicator features would win every row. None of this depends on the order of the rows, so the
learner is lossless.

Scoring divides nothing and takes no logarithm, because each update stores its class's precisions
and the logarithm of their product.
"""

import math
from typing import NamedTuple

import numpy as np

from fastens_kernels.arrays import Floats, unsigned
from fastens_kernels.jit import inline, subroutine
from fastens_kernels.online.layout import Layout
from fastens_kernels.online.protocol import Row
from fastens_kernels.vector import (
    Lanes,
    assign,
    clear,
    fma,
    load,
    log,
    maximum,
    minimum,
    product,
    select,
    splat,
    store,
    to_bits,
    total,
    view,
)

COUNT, MEAN, SCATTER, PRECISION = range(4)
LOW, HIGH, CEILING = range(3)
WEIGHT, OFFSET = range(2)

_MANTISSA, _ONE = 2**52 - 1, 1023 << 52


class Gaussians(NamedTuple):
    """One naive Bayes model for each slot."""

    moments: Floats  # (slots, classes, 4, features)
    ranges: Floats  # (slots, 3, features); CEILING is the highest precision allowed
    classes: Floats  # (slots, classes, 2); OFFSET is the log of prior x normalizers
    smoothing: float


def make_gaussians(layout: Layout, smoothing: float, n_features: int | None = None) -> Gaussians:
    """Allocate a slot for each member of a layout, by default for all features."""
    d, K = layout.n_features if n_features is None else n_features, layout.n_classes
    ranges = layout.array("ranges", (3, d), np.float64, 4, finite=False)
    layout.blank("ranges", np.array([[np.inf], [-np.inf], [0.0]]))
    return Gaussians(
        layout.array("moments", (K, 4, d), np.float64, 4),
        ranges,
        layout.array("classes", (K, 2), np.float64),
        smoothing,
    )


@inline
def set_prior(model: Gaussians, slot: int, k: int, weight: float) -> None:
    """Give a class of a cleared slot some weight, without any rows."""
    model.classes[slot, k, WEIGHT] = weight
    model.classes[slot, k, OFFSET] = half_log(weight * weight, 0.0)


@inline
def clear_slot(model: Gaussians, slot: int) -> None:
    """Forget everything."""
    clear(model.moments[slot])
    clear(model.classes[slot])
    for at in range(0, model.ranges.shape[2], 4):
        store(model.ranges, (slot, LOW, at), splat(np.inf))
        store(model.ranges, (slot, HIGH, at), splat(-np.inf))
        store(model.ranges, (slot, CEILING, at), splat(0.0))


@inline
def copy_slot(model: Gaussians, slot: int, source: int) -> None:
    """Give a slot all that another has learned."""
    assign(model.moments[slot], model.moments[source])
    assign(model.ranges[slot], model.ranges[source])
    assign(model.classes[slot], model.classes[source])


@inline
def _multiply(mantissas: Lanes, exponents: Lanes, factors: Lanes) -> tuple[Lanes, Lanes]:
    """Extend products that cannot overflow, as their exponents are kept apart. 0 counts as 1."""
    bits = view(mantissas * select(factors > 0, factors, 1.0), np.int64)
    exponents += view(view(bits, np.uint64) >> 52, np.int64) - 1023
    return view(bits & _MANTISSA | _ONE, np.float64), exponents


@inline
def _fold(weight: float, mantissas: Lanes, exponents: Lanes) -> tuple[float, float]:
    """Return weight^2 x the lanes' product, as a factor and a power of two."""
    return weight * weight * product(mantissas), float(total(exponents))


@inline
def half_log(factor: float, power: float) -> float:
    """Return a class's offset from what ``_fold`` gave."""
    return 0.5 * log(factor) + math.log(2) / 2 * power


@inline
def update(model: Gaussians, slot: int, k: int, x: Floats, weight: float) -> tuple[float, float]:
    """Add a row, of any weight from 0 up, to a class. Returns ``half_log``'s arguments."""
    moments, ranges = model.moments, model.ranges
    mantissas, exponents = splat(1.0), splat(0)
    for at in range(0, moments.shape[3], 4):
        value, mean = load(x, at), load(moments, (slot, k, MEAN, at))
        ceiling = load(ranges, (slot, CEILING, at))
        added = select(value == value, weight, 0.0)
        gap = select(value == value, value - mean, 0.0)
        before = load(moments, (slot, k, COUNT, at))
        count = before + added
        share = added / count
        mean = fma(gap, share, mean)
        scatter = fma(gap * gap * before, share, load(moments, (slot, k, SCATTER, at)))
        if to_bits(before == 0):  # the class's first value, exactly; until then, mid-range
            middle = (load(ranges, (slot, LOW, at)) + load(ranges, (slot, HIGH, at))) * 0.5
            first = select(count > 0, value, select(ceiling > 0, middle, 0.0))
            mean, scatter = select(before == 0, first, mean), select(before == 0, 0.0, scatter)
        # Under two rows' weight, count - 1 would vanish.
        precision = minimum(maximum(count - 1, count * 0.5) / scatter, ceiling)
        precision = select(scatter > 0, precision, ceiling * model.smoothing * (count + 1))
        store(moments, (slot, k, COUNT, at), count)
        store(moments, (slot, k, MEAN, at), mean)
        store(moments, (slot, k, SCATTER, at), scatter)
        store(moments, (slot, k, PRECISION, at), precision)
        mantissas, exponents = _multiply(mantissas, exponents, precision)
    own = model.classes[unsigned(slot), unsigned(k)]
    own[WEIGHT] += weight
    return _fold(own[WEIGHT], mantissas, exponents)


@subroutine
def _widen(model: Gaussians, slot: int, x: Floats) -> None:
    """Stretch the ranges to hold a row, which moves every class's floor."""
    for at in range(0, model.ranges.shape[2], 4):
        low = minimum(load(x, at), load(model.ranges, (slot, LOW, at)))
        high = maximum(load(x, at), load(model.ranges, (slot, HIGH, at)))
        ceiling = minimum(1 / ((high - low) * (high - low) * model.smoothing), 1e90)
        store(model.ranges, (slot, LOW, at), low)
        store(model.ranges, (slot, HIGH, at), high)
        store(model.ranges, (slot, CEILING, at), select(high > low, ceiling, 0.0))
    for k in range(model.classes.shape[1]):
        if model.classes[slot, k, WEIGHT] > 0:
            factor, power = update(model, slot, k, x, 0.0)
            model.classes[slot, k, OFFSET] = half_log(factor, power)


@inline
def cover(model: Gaussians, slot: int, x: Floats) -> bool:
    """Make the ranges hold a row, before it is added. Tells whether they already did."""
    outside = np.uint64(0)
    for at in range(0, model.ranges.shape[2], 4):
        low, high = load(model.ranges, (slot, LOW, at)), load(model.ranges, (slot, HIGH, at))
        outside |= to_bits((load(x, at) < low) | (load(x, at) > high))
    if outside:
        _widen(model, slot, x)
    return outside == 0


@inline
def observe(model: Gaussians, slot: int, row: Row, label: int, weight: float) -> bool:
    """Learn a row. Tells whether the other classes' scores are as they were."""
    covered = cover(model, slot, row.x)
    factor, power = update(model, slot, label, row.x, weight)
    model.classes[unsigned(slot), unsigned(label), OFFSET] = half_log(factor, power)
    return covered


@subroutine
def _score_with_gaps(model: Gaussians, slot: int, k: int, x: Floats) -> float:
    """Round as for a complete row, so that a key which is yet to be learned changes no bit."""
    mantissas, exponents, distance = splat(1.0), splat(0), splat(0.0)
    for at in range(0, model.moments.shape[3], 4):
        gap = load(x, at) - load(model.moments, (slot, k, MEAN, at))
        precision = select(gap == gap, load(model.moments, (slot, k, PRECISION, at)), 0.0)
        mantissas, exponents = _multiply(mantissas, exponents, precision)
        distance = fma(select(gap == gap, gap * gap, 0.0), precision, distance)
    factor, power = _fold(model.classes[slot, k, WEIGHT], mantissas, exponents)
    known = model.classes[slot, k, WEIGHT] > 0  # our log of 0 is finite
    return select(known, half_log(factor, power) - 0.5 * total(distance), -np.inf)


@inline
def _add_distance(model: Gaussians, slot: int, k: int, at: int, x: Lanes, sums: Lanes) -> Lanes:
    gap = x - load(model.moments, (slot, k, MEAN, at))
    return fma(gap * gap, load(model.moments, (slot, k, PRECISION, at)), sums)


@inline
def _score(model: Gaussians, slot: int, k: int, distance: Lanes) -> float:
    own = model.classes[unsigned(slot), unsigned(k)]
    return select(own[WEIGHT] > 0, own[OFFSET] - 0.5 * total(distance), -np.inf)


@inline
def class_score(model: Gaussians, slot: int, k: int, row: Row) -> float:
    """Return a class's log of prior x likelihood (eq. 4.1), up to a constant."""
    if not row.complete:
        return _score_with_gaps(model, slot, k, row.x)
    distance = splat(0.0)
    for at in range(0, model.moments.shape[3], 4):
        distance = _add_distance(model, slot, k, at, load(row.x, at), distance)
    return _score(model, slot, k, distance)


@inline
def log_joint(model: Gaussians, slot: int, row: Row, scores: Floats) -> None:
    """Set every class's score."""
    for k in range(row.n_classes):
        scores[k] = class_score(model, slot, k, row)


@inline
def log_joint_of_four(model: Gaussians, slot: int, row: Row, scores: Floats) -> None:
    """Do as ``log_joint`` for a complete row, in four slots whose latencies then overlap."""
    for k in range(row.n_classes):
        a = b = c = d = splat(0.0)
        for at in range(0, model.moments.shape[3], 4):
            x = load(row.x, at)
            a = _add_distance(model, slot, k, at, x, a)
            b = _add_distance(model, slot + 1, k, at, x, b)
            c = _add_distance(model, slot + 2, k, at, x, c)
            d = _add_distance(model, slot + 3, k, at, x, d)
        scores[unsigned(slot), k] = _score(model, slot, k, a)
        scores[unsigned(slot + 1), k] = _score(model, slot + 1, k, b)
        scores[unsigned(slot + 2), k] = _score(model, slot + 2, k, c)
        scores[unsigned(slot + 3), k] = _score(model, slot + 3, k, d)
