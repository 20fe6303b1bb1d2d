"""Four multiply-adds in one instruction. numba vectorises long loops, but not a group this short."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from core.runtime.simd import pointer

LANES = 4


def _add_lanes(typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    """`target.flat[at : at + LANES] += factor * source.flat[start : start + LANES]`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, out_of = (pointer(context, builder, signature, arguments, place, LANES) for place in (0, 2))
        factors = ir.Constant(into.type.pointee, ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[4], ir.IntType(32)(lane))
        added = builder.fmul(factors, builder.load(out_of, align=8))
        builder.store(builder.fadd(builder.load(into, align=8), added), into, align=8)

    return types.void(target, types.intp, source, types.intp, types.float64), generate


add_lanes: Any = intrinsic(_add_lanes)
