"""Single-purpose instructions that the compiler does not find by itself. None checks its bounds."""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from core.arrays import Floats
from core.runtime.simd import pointer

BIN_STRIDE = 260
"""A little over 256, or the same bin of every column would compete for one set of the cache."""


def aligned(size: int) -> Floats:
    """An empty array that starts at a cache line, so that no SIMD load straddles two."""
    padded = np.empty(size + 8)
    start = -padded.__array_interface__["data"][0] % 64 // 8
    return padded[start : start + size]


def _adder(lanes: int) -> Any:
    def add(typing: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            into, out_of = (pointer(context, builder, signature, args, place, lanes) for place in (0, 2))
            plus = builder.fadd if isinstance(target.dtype, types.Float) else builder.add
            builder.store(plus(builder.load(into, align=8), builder.load(out_of, align=8)), into, align=8)

        return types.void(target, at, source, start), generate

    return intrinsic(add)


add_four = _adder(4)
"""`add_four(target, at, source, start)` is `target[at : at + 4] += source[start : start + 4]`."""
add_two = _adder(2)


def _multiply_add_four(typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        into, out_of = (pointer(context, builder, signature, args, place, 4) for place in (0, 2))
        factors = ir.Constant(into.type.pointee, ir.Undefined)
        for lane in range(4):
            factors = builder.insert_element(factors, args[4], ir.IntType(32)(lane))
        added = builder.fmul(factors, builder.load(out_of, align=8))
        builder.store(builder.fadd(builder.load(into, align=8), added), into, align=8)

    return types.void(target, types.intp, source, types.intp, types.float64), generate


multiply_add_four: Any = intrinsic(_multiply_add_four)
"""`multiply_add_four(target, at, source, start, factor)` is `add_four` of the source times `factor`."""


def _clear_four(typing: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        four = pointer(context, builder, signature, args, 0, 4)
        builder.store(four.type.pointee(None), four, align=8)

    return types.void(array, at), generate


clear_four: Any = intrinsic(_clear_four)
"""`clear_four(array, at)` is `array[at : at + 4] = 0`."""


def _accumulate(typing: Any, source: Any, target: Any, start: Any, stop: Any, stride: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        arrays = [context.make_array(signature.args[i])(context, builder, args[i]).data for i in range(2)]
        zeros = ir.VectorType(ir.DoubleType(), 4)(None)
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range_slice(builder, *args[2:]) as (at, _):
            out_of, into = (builder.bitcast(builder.gep(data, [at]), total.type) for data in arrays)
            builder.store(builder.fadd(builder.load(total), builder.load(out_of, align=8)), total)
            builder.store(builder.load(total), into, align=8)
            builder.store(zeros, out_of, align=8)

    return types.void(source, target, types.intp, types.intp, types.intp), generate


accumulate: Any = intrinsic(_accumulate)
"""`accumulate(source, target, start, stop, stride)` writes the running sums of the fours of `source` at
those places to the same places of `target`, and clears them."""


def _prefetch(typing: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(pointer(context, builder, signature, args, 0, 1), cgutils.voidptr_t)
        number = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.void(array, at), generate


prefetch: Any = intrinsic(_prefetch)
"""`prefetch(array, at)` asks for the item at a flat index to be brought into the cache."""


def _add_to_bins(
    typing: Any, histogram: Any, bins: Any, starts: Any, count: Any, pairs: Any, places: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        sums, all_codes, all_pairs = (
            context.make_array(signature.args[i])(context, builder, args[i]).data for i in (0, 1, 4)
        )
        n_columns, whole = args[3], args[3].type
        pair_pointer = ir.VectorType(whole, 2).as_pointer()
        all_bins = builder.bitcast(sums, pair_pointer)
        rows = [
            (
                builder.gep(all_codes, [start]),
                builder.load(builder.bitcast(builder.gep(all_pairs, [at]), pair_pointer), align=8),
            )
            for start, at in zip(*(cgutils.unpack_tuple(builder, args[i]) for i in (2, 5)), strict=True)
        ]

        def add(first: Any, size: int) -> None:
            column = builder.gep(all_bins, [builder.mul(first, whole(BIN_STRIDE))])
            for row, pair in rows:
                # One load brings several codes, and the columns' places are constants of the instructions.
                word = builder.bitcast(builder.gep(row, [first]), ir.IntType(8 * size).as_pointer())
                codes = builder.zext(builder.load(word, align=1), whole)
                for offset in range(size):
                    byte = offset if sys.byteorder == "little" else size - 1 - offset
                    code = builder.and_(builder.lshr(codes, whole(8 * byte)), whole(255))
                    own_bin = builder.gep(column, [builder.add(code, whole(offset * BIN_STRIDE))])
                    builder.store(builder.add(builder.load(own_bin, align=8), pair), own_bin, align=8)

        fours = builder.and_(n_columns, whole(-4))
        with cgutils.for_range_slice(builder, whole(0), fours, whole(4)) as (first, _):
            add(first, 4)
        for size, first in ((2, fours), (1, builder.and_(n_columns, whole(-2)))):
            with builder.if_then(builder.icmp_signed(">", builder.and_(n_columns, whole(size)), whole(0))):
                add(first, size)

    return types.void(histogram, bins, starts, types.intp, pairs, places), generate


add_to_bins: Any = intrinsic(_add_to_bins)
"""`add_to_bins(histogram, bins, starts, count, pairs, places)` counts a few rows, each with its `start` and `at`
in the two tuples. It adds `pairs[at : at + 2]`, which stays in a register, to the histogram's pair number
`j * BIN_STRIDE + bins.flat[start + j]`, for every j below `count`."""


def _pick(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


pick: Any = intrinsic(_pick)
"""`pick(condition, yes, no)` chooses between two whole numbers, and the compiler will not make it a branch."""


def _reinterpreter(source: Any, target: Any) -> Any:
    def reinterpret(typing: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.bitcast(args[0], context.get_value_type(target))

        return target(source), generate

    return intrinsic(reinterpret)


float_order = _reinterpreter(types.float64, types.int64)
"""A float's bits as a whole number. Those of positive floats keep their order, and the compiler can take
the greatest of many whole numbers at once, which it may not for floats."""
ordered_float = _reinterpreter(types.int64, types.float64)
