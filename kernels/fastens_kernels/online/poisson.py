"""Poisson draws of any rate, in bounded time."""

import math

import numpy as np

from fastens_kernels.jit import inline, subroutine
from fastens_kernels.rng import Key, draw, uniform
from fastens_kernels.vector import fma

LARGE = 10.0
_NEARLY_ONE = 1 - 1e-12  # by more than the error of `exp_minus`
_T = tuple(1 / math.factorial(n) for n in range(12))
_RECIPROCALS = 1 / np.arange(1.0, 129.0)  # below LARGE, 128 events are beyond any uniform


@inline
def poisson(key: Key, position: int, rate: float) -> float:
    """Return a count, as a float: by inversion of one uniform, or for a large rate by rejection."""
    if rate >= LARGE:
        return _by_rejection(draw(key, position), rate)
    u = uniform(key, position)
    if rate < _NEARLY_ONE - u:  # exp(-rate) > 1 - rate, so a booster's next member need not wait
        return 0.0
    return invert(u, rate, exp_minus(rate))


@inline
def exp_minus(rate: float) -> float:
    """Return exp(-rate) for a rate under LARGE, to 1e-13, with half the latency of libm's."""
    x = rate * (-1 / 16)
    x2, x4 = x * x, (x * x) * (x * x)
    low = fma(fma(x, _T[3], _T[2]), x2, x + 1) + x4 * fma(
        fma(x, _T[7], _T[6]), x2, fma(x, _T[5], _T[4])
    )
    high = fma(fma(x, _T[11], _T[10]), x2, fma(x, _T[9], _T[8]))
    root = fma(high, x4 * x4, low)
    root *= root
    root *= root
    root *= root
    return root * root


@inline
def invert(u: float, rate: float, none: float) -> float:
    """Return the count whose cumulative probability first exceeds u; ``none`` is exp(-rate)."""
    # The first four are compared without a branch, which the processor could not predict.
    one, two = none * rate, none * (rate * rate * 0.5)
    term = none * (rate * rate * (rate * (1 / 6)))
    below = none + one + two + term
    count = (u >= none) + (u >= none + one) + (u >= none + one + two)
    while u >= below and count < _RECIPROCALS.size:
        term *= rate * _RECIPROCALS[count]
        below += term
        count += 1
    return float(count)


@subroutine
def _by_rejection(key: Key, rate: float) -> float:
    """Hoermann, "The transformed rejection method for generating Poisson random variables"."""
    b = 0.931 + 2.53 * math.sqrt(rate)
    a = -0.059 + 0.02483 * b
    for attempt in range(1000):  # over three in four succeed
        u, v = uniform(key, 2 * attempt) - 0.5, uniform(key, 2 * attempt + 1)
        edge = 0.5 - abs(u)
        count = np.floor((2 * a / edge + b) * u + rate + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count
        if count >= 0 and (edge >= 0.013 or v <= edge):
            height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / edge**2 + b)
            if math.log(height) <= count * math.log(rate) - rate - math.lgamma(count + 1):
                return count
    return np.floor(rate)
