"""Four multiply-adds in one instruction. numba vectorises long loops, but not a group this short."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 4


def _add_lanes(typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    """`target.flat[at : at + LANES] += factor * source.flat[start : start + LANES]`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), LANES)

        def address(place: int) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            return builder.bitcast(builder.gep(array.data, [arguments[place + 1]]), vector.as_pointer())

        factors = ir.Constant(vector, ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[4], ir.IntType(32)(lane))
        added = builder.fmul(factors, builder.load(address(2), align=8))
        builder.store(builder.fadd(builder.load(address(0), align=8), added), address(0), align=8)

    return types.void(target, types.intp, source, types.intp, types.float64), generate


add_lanes: Any = intrinsic(_add_lanes)
