"""A SIMD vector type for compiled loops, which lets them work on several pairs at once.

The rows of our matrices are too short to vectorise. Instead, several matrices lie side by side,
one in each lane of the vector. The textbook algorithm then keeps the processor busy, and no
lane's result depends on the others. Numba by itself vectorises only an innermost loop, whose sums
pass through memory, whereas these vectors stay in registers.

An array of lanes is contiguous, and its last axis holds LANE_BYTES: 16 float32 or 8 float64.
This module imports Numba, so it and the loops that use it are imported where they are called.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

# An intrinsic is called without its first parameter, which Numba's own annotations overlook.
intrinsic: Callable[[Any], Any] = extending.intrinsic

LANE_BYTES = 64


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Lanes({dtype})")
        self.dtype = dtype

    @property
    def vector(self) -> Any:
        number = ir.FloatType() if self.dtype == types.float32 else ir.DoubleType()
        return ir.VectorType(number, 8 * LANE_BYTES // self.dtype.bitwidth)


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _has_lanes(array: Any, index: Any) -> bool:
    return array.ndim > (len(index) if isinstance(index, types.UniTuple) else 1)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of the first number at an index, which is unchecked and may not be negative."""
    kind, index = signature.args[:2]
    array, place = context.make_array(kind)(context, builder, arguments[0]), [arguments[1]]
    if isinstance(index, types.UniTuple):
        place = cgutils.unpack_tuple(builder, arguments[1])
    if _has_lanes(kind, index):
        place.append(context.get_constant(types.intp, 0))
    return cgutils.get_item_pointer(context, builder, kind, array, place)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`: a row of lanes, or one number, which then serves every lane."""
    vector = Lanes(array.dtype).vector

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        if _has_lanes(array, index):
            return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
        first = builder.insert_element(vector(None), builder.load(address), ir.IntType(32)(0))
        everywhere = ir.VectorType(ir.IntType(32), vector.count)(None)
        return builder.shuffle_vector(first, first, everywhere)

    return (Lanes(array.dtype)(array, index), emit) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, value.vector.as_pointer()), align=4)

    fits = array.layout == "C" and _has_lanes(array, index) and value == Lanes(array.dtype)
    return (types.void(array, index, value), emit) if fits else None


def _constant(number: float) -> Any:
    @intrinsic
    def constant(_: Any, array: Any) -> Any:
        kind = Lanes(array.dtype)
        return kind(array), lambda *_: kind.vector(number)

    return constant


# These give a vector of zeros or of ones, in the precision of the array that they are called with.
zeros_like, ones_like = _constant(0.0), _constant(1.0)


def _define(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return left(left, right), emit

    @overload(function)
    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Lanes) and left == right else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
