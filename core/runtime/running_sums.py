"""The instruction that finishes two histograms in one pass. A bin is a pair of whole numbers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from core.runtime.simd import pointer

BINS_A_STEP = 4
"""A column's bins are padded to a multiple of this."""
_LANES = 2 * BINS_A_STEP


def _finish_bins(
    typing: Any,
    sums: Any,
    at: Any,
    own: Any,
    start: Any,
    rest: Any,
    rest_start: Any,
    size: Any,
    subtracts: Any,
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        starts = [pointer(context, builder, signature, args, place, _LANES) for place in (0, 2, 4)]
        zeros, whole = starts[0].type.pointee(None), args[6].type
        carry = cgutils.alloca_once_value(builder, zeros)

        def shuffled(vector: Any, order: list[int]) -> Any:
            return builder.shuffle_vector(vector, zeros, ir.VectorType(ir.IntType(32), _LANES)(order))

        with cgutils.for_range(builder, builder.udiv(args[6], whole(_LANES))) as loop:
            source, target, other = (builder.gep(each, [loop.index]) for each in starts)
            bins, before = builder.load(source, align=8), builder.load(carry)
            builder.store(zeros, source, align=8)
            for shift in (2, 4):
                bins = builder.add(bins, shuffled(bins, [_LANES] * shift + list(range(_LANES - shift))))
            builder.store(builder.add(before, shuffled(bins, [_LANES - 2, _LANES - 1] * BINS_A_STEP)), carry)
            bins = builder.add(bins, before)
            builder.store(bins, target, align=8)
            with builder.if_then(args[7]):
                builder.store(builder.sub(builder.load(other, align=8), bins), other, align=8)

    return types.void(sums, at, own, start, rest, rest_start, types.intp, types.boolean), generate


finish_bins: Any = intrinsic(_finish_bins)
"""`finish_bins(sums, at, own, start, rest, rest_start, size, subtracts)` writes the running sums of the bins in
`sums[at : at + size]` to `own`, takes them from `rest` if it `subtracts`, and clears them in `sums`."""
