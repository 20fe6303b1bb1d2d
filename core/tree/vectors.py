"""Vector instructions that the compiler does not find by itself. LLVM fits them to any processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

RANK_LANES = 8


def _pointer(context: Any, builder: Any, signature: Any, args: Any, at: int, lanes: int) -> Any:
    """A pointer to `lanes` items of the array `args[at]`, from the flat index `args[at + 1]` on."""
    array_type = signature.args[at]
    data = context.make_array(array_type)(context, builder, args[at]).data
    index = context.cast(builder, args[at + 1], signature.args[at + 1], types.intp)
    vector = ir.VectorType(context.get_data_type(array_type.dtype), lanes)
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _adder(lanes: int) -> Any:
    def add(typing: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            into, out_of = (_pointer(context, builder, signature, args, place, lanes) for place in (0, 2))
            plus = builder.fadd if isinstance(target.dtype, types.Float) else builder.add
            builder.store(plus(builder.load(into, align=8), builder.load(out_of, align=8)), into, align=8)

        return types.void(target, at, source, start), generate

    return intrinsic(add)


add_four = _adder(4)
"""`add_four(target, at, source, start)` is `target[at : at + 4] += source[start : start + 4]`."""
add_two = _adder(2)


def _count_smaller(typing: Any, keys: Any, first: Any, ranks: Any, at: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        own = builder.load(_pointer(context, builder, signature, args, 0, RANK_LANES), align=8)
        data = context.make_array(keys)(context, builder, args[0]).data
        zeros = ir.Constant(own.type, None)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), RANK_LANES), None)
        tally = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range(builder, args[4]) as loop:
            key = builder.insert_element(
                zeros, builder.load(builder.gep(data, [loop.index])), loop.index.type(0)
            )
            smaller = builder.icmp_signed("<", builder.shuffle_vector(key, zeros, first_lane), own)
            builder.store(builder.sub(builder.load(tally), builder.sext(smaller, own.type)), tally)
        builder.store(
            builder.load(tally), _pointer(context, builder, signature, args, 2, RANK_LANES), align=8
        )

    return types.void(keys, first, ranks, at, types.intp), generate


count_smaller: Any = intrinsic(_count_smaller)
"""`count_smaller(keys, first, ranks, at, count)`: for each of `RANK_LANES` keys from `first` on, how many
of `keys[:count]` are smaller, written to `ranks` from `at` on."""
