"""Functions of vectors. Those that work lane by lane also take scalars."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from fastens_kernels.vector.core import (
    Vector,
    call_llvm,
    coerce,
    compare,
    flavor,
    lane_type,
    pick,
    widest,
)


def _lanewise(operation: Callable[..., Any], *kinds: Any) -> Any:
    """Return the signature and emitter of an operation on operands brought to one type."""
    kind = widest(*kinds)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, kinds, strict=True)
        return operation(builder, kind, *(coerce(context, builder, *pair, kind) for pair in pairs))

    return kind(*kinds), emit


def _llvm(name: str, *constants: Any) -> Callable[..., Any]:
    return lambda builder, kind, *values: call_llvm(builder, name, kind, *values, *constants)


def _smaller(builder: Any, kind: Any, a: Any, b: Any) -> Any:
    return builder.select(compare(builder, kind, "<", a, b), a, b)


def _larger(builder: Any, kind: Any, a: Any, b: Any) -> Any:
    return builder.select(compare(builder, kind, ">", a, b), a, b)


def _add(builder: Any, kind: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if flavor(kind) else builder.fadd(a, b)


def _reduction(operation: Callable[..., Any], vector: Vector) -> Any:
    """Return the signature and emitter of a fold by halves, whose order is fixed."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, half = values[0], vector.lanes // 2
        while half:
            low, high = (pick(builder, value, value, range(i, i + half)) for i in (0, half))
            value, half = operation(builder, vector, low, high), half // 2
        return builder.extract_element(value, ir.IntType(32)(0))

    return vector.dtype(vector), emit


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a * b + c``, rounded once where the processor can."""
    return _lanewise(_llvm("fmuladd"), a, b, c)


@intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    """Return the square root."""
    return _lanewise(_llvm("sqrt"), a)


@intrinsic
def popcount(typing: Any, a: Any) -> Any:
    """Return the number of set bits."""
    return _lanewise(_llvm("ctpop"), a)


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """Return the position of a 64-bit word's lowest set bit, or 64."""
    return types.int64(word), _lanewise(_llvm("cttz", cgutils.false_bit), word)[1]


@intrinsic
def highest_bit(typing: Any, word: Any) -> Any:
    """Return the position of a 64-bit word's highest set bit, or -1."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(values[0].type(63), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(word), emit


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    """Return the smaller operand, and ``b`` if either is NaN."""
    return _lanewise(_smaller, a, b)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    """Return the larger operand, and ``b`` if either is NaN."""
    return _lanewise(_larger, a, b)


@intrinsic
def select(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    """Return ``a`` where the mask is true and ``b`` elsewhere, without a branch."""
    kind = widest(a, b)
    if isinstance(mask, Vector):
        kind = Vector(lane_type(kind), mask.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], (a, b), strict=True)
        chosen = builder.select(values[0], *(coerce(context, builder, *p, kind) for p in pairs))
        # Without this, LLVM makes a branch wherever it thinks that one would be faster.
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(mask, a, b), emit


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """Return the sum of the lanes, in the lanes' type."""
    return _reduction(_add, vector)


@intrinsic
def product(typing: Any, vector: Any) -> Any:
    """Return the product of float lanes."""
    return _reduction(lambda builder, _, a, b: builder.fmul(a, b), vector)


@intrinsic
def smallest(typing: Any, vector: Any) -> Any:
    """Return the smallest lane."""
    return _reduction(_smaller, vector)


@intrinsic
def largest(typing: Any, vector: Any) -> Any:
    """Return the largest lane."""
    return _reduction(_larger, vector)


@intrinsic
def running_totals(typing: Any, vector: Any) -> Any:
    """Return each lane's sum with all those before it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, zeros, n = values[0], values[0].type(None), vector.lanes
        for level in range((n - 1).bit_length()):
            earlier = pick(builder, zeros, value, range(n - 2**level, 2 * n - 2**level))
            value = _add(builder, vector, value, earlier)
        return value

    return vector(vector), emit


@intrinsic
def to_bits(typing: Any, mask: Any) -> Any:
    """Return a word whose bit i is lane i of a boolean vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.uint64(mask), emit


@intrinsic(prefer_literal=True)
def from_bits(typing: Any, word: Any, lanes: Any) -> Any:
    """Return a boolean vector of a word's lowest bits."""
    mask = Vector(types.boolean, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        low = builder.trunc(values[0], ir.IntType(mask.lanes))
        return builder.bitcast(low, context.get_value_type(mask))

    return mask(word, lanes), emit


@intrinsic
def convert(typing: Any, vector: Any, dtype: Any) -> Any:
    """Return a vector's values in another type, like NumPy's ``astype``."""
    result = Vector(dtype.instance_type, vector.lanes)
    wider = result.dtype.bitwidth > getattr(vector.dtype, "bitwidth", 1)
    if flavor(result) == 0:
        name = ("fpext" if wider else "fptrunc", "sitofp", "uitofp")[flavor(vector)]
    else:
        name = ("fptosi", "sext" if wider else "trunc", "zext" if wider else "trunc")[
            flavor(vector)
        ]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, name)(values[0], context.get_value_type(result))

    return result(vector, dtype), emit


@intrinsic
def view(typing: Any, value: Any, dtype: Any) -> Any:
    """Return the same bits as another type, like NumPy's ``view``."""
    result = dtype.instance_type
    lanes = lane_type(value).bitwidth * getattr(value, "lanes", 1) // result.bitwidth
    result = Vector(result, lanes) if lanes > 1 else result

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(result))

    return result(value, dtype), emit


@intrinsic
def interleave(typing: Any, a: Any, b: Any) -> Any:
    """Return a vector twice as long: ``a[0], b[0], a[1], b[1], ...``."""
    lanes = [lane + side * a.lanes for lane in range(a.lanes) for side in (0, 1)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return pick(builder, values[0], values[1], lanes)

    return Vector(a.dtype, 2 * a.lanes)(a, b), emit


@intrinsic
def speculate(typing: Any, actual: Any, expected: Any) -> Any:
    """Return an integer that is slow to compute, letting the processor run ahead on a guess of it.

    The result comes by a branch, which is predicted, and not by a dependence, which is waited for.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def hidden(value: Any) -> Any:  # or LLVM would see that both ways give the same value
            return builder.asm(ir.FunctionType(value.type, [value.type]), "", "=r,0", [value], True)

        guess, start = hidden(values[1]), builder.block
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", *values)):
            correction, surprise = hidden(values[0]), builder.block
        result = builder.phi(guess.type)
        result.add_incoming(guess, start)
        result.add_incoming(correction, surprise)
        return result

    return types.int64(types.int64, types.int64), emit
