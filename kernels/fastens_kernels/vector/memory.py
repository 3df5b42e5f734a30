"""Vectors to and from memory. With ``NUMBA_BOUNDSCHECK=1`` every lane's index is checked."""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from fastens_kernels.vector.core import BYTES, Vector, coerce


def _vector_of(dtype: Any, lanes: Any) -> Vector:
    """Return a vector type of a literal number of lanes, or of the default size."""
    if lanes is None or isinstance(lanes, (types.Omitted, types.NoneType)):
        return Vector(dtype, 8 * BYTES // dtype.bitwidth)
    return Vector(dtype, lanes.literal_value)


def _address(context: Any, builder: Any, kinds: Any, values: Any, vector: Vector) -> Any:
    """Emit the address of ``array[index]``, from which a vector runs along the last axis."""
    (array_type, index_type), (array, index) = kinds[:2], values[:2]
    if isinstance(index_type, types.BaseTuple):
        pairs = list(zip(cgutils.unpack_tuple(builder, index), index_type, strict=True))
    else:
        pairs = [(index, index_type)]
    if array_type.layout != "C" or len(pairs) != array_type.ndim:
        raise TypeError("vectors need a C-contiguous array and an index for each axis")
    indices = [context.cast(builder, *pair, types.intp) for pair in pairs]
    array = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        last = builder.add(indices[-1], indices[-1].type(vector.lanes - 1))
        cgutils.do_boundscheck(
            context, builder, last, cgutils.unpack_tuple(builder, array.shape)[-1]
        )
    pointer = cgutils.get_item_pointer(
        context, builder, array_type, array, indices, boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, lanes: Any = None) -> Any:
    """Return the vector that starts at ``array[index]``."""
    vector = _vector_of(array.dtype, lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values, vector), align=1)

    return vector(array, index, lanes or types.none), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector to the elements that start at ``array[index]``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values, vector)
        builder.store(values[2], address, align=1)

    return (types.void(array, index, vector), emit) if vector.dtype == array.dtype else None


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring ``array[index]`` into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values, Vector(array.dtype, 1))
        to_read, to_every_level, is_data = map(cgutils.int32_t, (0, 3, 1))
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        pointer = builder.bitcast(address, cgutils.voidptr_t)
        builder.call(function, [pointer, to_read, to_every_level, is_data])

    return types.void(array, index), emit


@intrinsic(prefer_literal=True)
def splat(typing: Any, scalar: Any, lanes: Any = None) -> Any:
    """Return a vector with a scalar in every lane."""
    vector = _vector_of(types.unliteral(scalar), lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return coerce(context, builder, values[0], scalar, vector)

    return vector(scalar, lanes or types.none), emit


@intrinsic
def pack_lanes(typing: Any, scalars: Any) -> Any:
    """Return a vector of the scalars in a tuple."""
    vector = Vector(scalars.dtype, scalars.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = ir.Constant(context.get_value_type(vector), ir.Undefined)
        for lane, scalar in enumerate(cgutils.unpack_tuple(builder, values[0])):
            result = builder.insert_element(result, scalar, ir.IntType(32)(lane))
        return result

    return vector(scalars), emit


@intrinsic(prefer_literal=True)
def scratch(typing: Any, shape: Any, dtype: Any) -> Any:
    """Return an uninitialized array of constant shape on the calling function's stack."""
    sizes = [size.literal_value for size in getattr(shape, "types", [shape])]
    array_type = types.Array(dtype.instance_type, len(sizes), "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        from numba.np.arrayobj import populate_array  # slow to import, and only needed to compile

        lane = context.get_data_type(array_type.dtype)
        itemsize = context.get_abi_sizeof(lane)
        data = cgutils.alloca_once(builder, ir.ArrayType(lane, math.prod(sizes)))
        data.align = BYTES
        strides = [itemsize * math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))]
        array = context.make_array(array_type)(context, builder)
        populate_array(
            array,
            data=builder.bitcast(data, lane.as_pointer()),
            shape=[cgutils.intp_t(size) for size in sizes],
            strides=[cgutils.intp_t(stride) for stride in strides],
            itemsize=itemsize,
            meminfo=None,
        )
        return array._getvalue()

    return array_type(shape, dtype), emit


def _extent(context: Any, builder: Any, array_type: Any, value: Any) -> tuple[Any, Any]:
    """Emit a contiguous array's address and its size in bytes."""
    if array_type.layout != "C":
        raise TypeError("the array must be C-contiguous")
    array = context.make_array(array_type)(context, builder, value)
    return array.data, builder.mul(array.nitems, array.itemsize)


@intrinsic
def clear(typing: Any, array: Any) -> Any:
    """Set all bytes of an array, of any shape and type, to zero."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.memset(builder, *_extent(context, builder, array, values[0]), 0)

    return types.void(array), emit


@intrinsic
def assign(typing: Any, target: Any, source: Any) -> Any:
    """Copy an array into the start of another of the same type, as far as the smaller reaches."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (to, room), (start, size) = (_extent(context, builder, target, value) for value in values)
        size = builder.select(builder.icmp_signed("<", room, size), room, size)
        cgutils.raw_memmove(builder, to, start, size, 1)

    return (types.void(target, source), emit) if target == source else None


@intrinsic
def exchange(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Set an element of an ``int64`` array and return what it was, as one step among threads."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.atomic_rmw("xchg", builder.gep(data, [values[1]]), values[2], "seq_cst")

    return (
        (types.int64(array, types.intp, types.int64), emit) if array.dtype == types.int64 else None
    )
