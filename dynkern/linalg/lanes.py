"""Numbers for compiled loops that are WIDTH float64 values at once, one for each of WIDTH pairs.

Small matrices are too short for SIMD along a row. Side by side, one in each lane, the textbook
algorithm fills the processor, and no lane's result depends on the others. Numba vectorises only
an innermost loop, whose sums then pass through memory; these stay in registers.

This module imports Numba, so it and the loops that use it are imported where they are called.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.extending import models, overload, register_model

# An intrinsic is called without its first parameter, which Numba's own annotations overlook.
intrinsic: Callable[[Any], Any] = extending.intrinsic

WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class Lanes(types.Type):
    pass


LANES = Lanes("Lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, VECTOR.as_pointer()), [arguments[1]])


def _holds_lanes(array: Any) -> bool:
    return array.dtype == types.float64 and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array.reshape(-1, WIDTH)[index]`, of a contiguous float64 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return (LANES(array, types.intp), emit) if _holds_lanes(array) else None


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array.reshape(-1, WIDTH)[index] = value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return (types.void(array, types.intp, LANES), emit) if _holds_lanes(array) else None


@intrinsic
def full(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return LANES(types.float64), emit


def _define(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return LANES(LANES, LANES), emit

    @overload(function)
    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == right == LANES else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
