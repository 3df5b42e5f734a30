"""ADWIN (Bifet and Gavalda, "Learning from time-changing data with adaptive windowing").

The window is an exponential histogram: level i holds up to five buckets of 2^i values, oldest
first, each as its sum and its scatter. Higher levels are older. Memory is logarithmic in the width.
"""

import math
from typing import Any

from fastens_kernels.arrays import Array, Floats, unsigned
from fastens_kernels.jit import inline, subroutine

LEVELS, BUCKETS = 48, 5
SUM, SCATTER = range(2)

CHECK_EVERY = 32
_SHORTEST_SIDE = 7


@inline
def _drop_oldest(buckets: Floats, sizes: Array, level: int, count: int) -> None:
    sizes[level] -= count
    for i in range(sizes[level]):
        buckets[level, i, SUM] = buckets[level, i + count, SUM]
        buckets[level, i, SCATTER] = buckets[level, i + count, SCATTER]


@inline
def insert(window: Any, buckets: Floats, sizes: Array, value: float) -> None:
    """Add a value to the window, merging the two oldest buckets of any level that overflows."""
    if window.rows:
        gap = value - window.mean
        window.scatter += gap * gap * window.rows / (window.rows + 1)
    window.rows += 1
    window.total += value
    window.mean = window.total / window.rows
    total, scatter = value, 0.0
    for level in range(LEVELS):
        at = unsigned(sizes[level])
        buckets[level, at, SUM], buckets[level, at, SCATTER] = total, scatter
        sizes[level] += 1
        if sizes[level] <= BUCKETS:
            return
        first, second = buckets[level, 0], buckets[level, 1]
        total = first[SUM] + second[SUM]
        scatter = first[SCATTER] + second[SCATTER] + (first[SUM] - second[SUM]) ** 2 / (2 << level)
        _drop_oldest(buckets, sizes, level, 2)


@inline
def _has_cut(window: Any, buckets: Floats, sizes: Array, top: int, delta: float) -> bool:
    """Tell whether the means on the two sides of some bucket's edge differ by more than chance."""
    confidence = math.log(2 * math.log(window.rows) / delta)
    variance, n_old, old = max(window.scatter, 0.0) / window.rows, 0, 0.0
    for level in range(top, -1, -1):
        for i in range(sizes[level]):
            n_old += 1 << level
            old += buckets[level, i, SUM]
            n_new = window.rows - n_old
            if min(n_old, n_new) >= _SHORTEST_SIDE:
                reach = (1 / (n_old - 4) + 1 / (n_new - 4)) * confidence
                excess = abs(old / n_old - (window.total - old) / n_new) - 2 / 3 * reach
                if excess > 0 and excess * excess > 2 * reach * variance:
                    return True
    return False


@subroutine
def shrink(window: Any, buckets: Floats, sizes: Array, delta: float) -> bool:
    """Drop old buckets until the window looks stationary. Tells whether any went."""
    top, changed = LEVELS - 1, False
    while True:
        while top > 0 and sizes[top] == 0:
            top -= 1
        if not _has_cut(window, buckets, sizes, top, delta):
            return changed
        size, oldest = 1 << top, buckets[top, 0]
        window.rows -= size
        window.total -= oldest[SUM]
        window.mean = window.total / window.rows
        between = (
            (oldest[SUM] / size - window.mean) ** 2 * size * window.rows / (size + window.rows)
        )
        window.scatter -= oldest[SCATTER] + between
        _drop_oldest(buckets, sizes, top, 1)
        changed = True


@inline
def is_due(window: Any) -> bool:
    """Tell whether it is time to look for a change."""
    return bool(window.inputs % CHECK_EVERY == 0)
