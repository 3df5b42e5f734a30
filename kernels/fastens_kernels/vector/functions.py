"""Small functions built on the vector layer, which inline where a library's would be called."""

import math
from typing import Any

import numpy as np

from fastens_kernels.arrays import Array
from fastens_kernels.jit import inline
from fastens_kernels.vector.lanes import fma, total, view
from fastens_kernels.vector.memory import load, splat

_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_MANTISSA = 2**52 - 1
_TWO_TO_52 = 1075 << 52
_ODD = tuple(2 / n for n in range(3, 19, 2))


@inline
def log(x: Any) -> Any:
    """Return the natural logarithm of a float or of each lane, to 1e-15. Zero gives about -709."""
    # x = m 2^e with m within a factor of sqrt(2) of 1; then log m = 2 atanh((m - 1) / (m + 1)).
    shifted = view(x, np.int64) + ((1023 << 52) - _ROOT_HALF)
    m = view((shifted & _MANTISSA) + _ROOT_HALF, np.float64)
    biased = view(view(shifted, np.uint64) >> np.uint64(52), np.int64)
    e = view(biased | _TWO_TO_52, np.float64) - (2.0**52 + 1023)
    s = (m - 1) / (m + 1)
    t = s * s
    low = fma(fma(t, _ODD[3], _ODD[2]), t * t, fma(t, _ODD[1], _ODD[0]))
    high = fma(fma(t, _ODD[7], _ODD[6]), t * t, fma(t, _ODD[5], _ODD[4]))
    return fma(fma(high, (t * t) * (t * t), low), s * t, fma(e, math.log(2), s + s))


@inline
def dot(a: Array, b: Array) -> float:
    """Return the dot product of two padded float32 vectors."""
    sums = splat(np.float32(0))
    for at in range(0, a.size, 8):
        sums = fma(load(a, at), load(b, at), sums)
    return total(sums)
