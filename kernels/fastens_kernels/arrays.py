"""Array types for annotations, and the padded, aligned arrays that vector code reads."""

import ctypes
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastens_kernels.jit import inline

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
Words: TypeAlias = NDArray[np.uint64]

_CACHE_LINE = 64


@inline
def padded(size: int, lanes: int) -> int:
    """Round a size up to a whole number of vectors."""
    return (size + lanes - 1) // lanes * lanes


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + _CACHE_LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(buffer.data))
    return np.ndarray(shape, dtype, buffer, -address % _CACHE_LINE)


@inline
def fill(array: Array, value: Any) -> None:
    """Set every element of a one-dimensional array; it compiles faster than a slice assignment."""
    for i in range(array.size):
        array[i] = value


@inline
def unsigned(value: Any) -> Any:
    """Return an index as ``uint64``, which spares Numba's handling of negative ones."""
    return np.uint64(value)


@inline
def signed(value: Any) -> Any:
    """Return an integer as ``int64``. Numba makes a float of ``uint64`` mixed with ``int64``."""
    return np.int64(value)
