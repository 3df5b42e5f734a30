"""Explicit SIMD for kernels, where Numba's vectorizer does poorly or not at all."""

from typing import Any, TypeAlias

from fastens_kernels.vector.core import BYTES, HOST_BYTES
from fastens_kernels.vector.functions import dot, log
from fastens_kernels.vector.lanes import (
    convert,
    fma,
    from_bits,
    highest_bit,
    interleave,
    largest,
    lowest_bit,
    maximum,
    minimum,
    popcount,
    product,
    running_totals,
    select,
    smallest,
    speculate,
    sqrt,
    to_bits,
    total,
    view,
)
from fastens_kernels.vector.memory import (
    assign,
    clear,
    exchange,
    load,
    pack_lanes,
    prefetch,
    scratch,
    splat,
    store,
)

Lanes: TypeAlias = Any
"""A vector, in annotations. It exists only in compiled code."""

__all__ = [
    "BYTES",
    "HOST_BYTES",
    "Lanes",
    "assign",
    "clear",
    "convert",
    "dot",
    "exchange",
    "fma",
    "from_bits",
    "highest_bit",
    "interleave",
    "largest",
    "load",
    "log",
    "lowest_bit",
    "maximum",
    "minimum",
    "pack_lanes",
    "popcount",
    "prefetch",
    "product",
    "running_totals",
    "scratch",
    "select",
    "smallest",
    "speculate",
    "splat",
    "sqrt",
    "store",
    "to_bits",
    "total",
    "view",
]
