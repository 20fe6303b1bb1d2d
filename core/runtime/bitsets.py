"""Sets of 64 neighbouring rows as the bits of one word, and instructions that test or write all 64 at once.

Each takes an array and a flat index, and touches `WORD` items from there on. None checks its bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from core.arrays import Array
from core.runtime.compiling import inlined, unsigned
from core.runtime.simd import pointer

WORD = 64
LISTING_SLACK = 8
"""How many items `list_rows` may write past those that it lists."""
_BITS, _FLAGS = ir.IntType(WORD), ir.VectorType(ir.IntType(1), WORD)
_WHOLE = 2.0**52
"""Adding this to a smaller whole number puts that number in the float's low bits."""

_instruction: Callable[[Callable[..., Any]], Any] = intrinsic


def _items(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(pointer(context, builder, signature, args, 0, WORD), align=1)


def _repeated(builder: Any, value: Any) -> Any:
    empty, place = ir.VectorType(value.type, WORD)(None), ir.IntType(32)
    first = builder.insert_element(empty, value, place(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(place, WORD)(None))


def _comparison(symbol: str) -> Any:
    def compare(typing: Any, array: Any, at: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            test = builder.fcmp_ordered if array.dtype == types.float64 else builder.icmp_unsigned
            flags = test(symbol, _items(context, builder, signature, args), _repeated(builder, args[2]))
            return builder.bitcast(flags, _BITS)

        return types.int64(array, at, array.dtype), generate

    return intrinsic(compare)


bits_over, bits_at_most, bits_equal = _comparison(">"), _comparison("<="), _comparison("==")
"""`bits_over(array, at, value)` has a bit for each item over `value`. NaN passes no comparison."""


@_instruction
def bits_among(typing: Any, array: Any, at: Any, first: Any, levels: Any) -> Any:
    """The items `first + k` for which `levels` has bit `k`: 64 bits for floats, which are whole, and 32 for bytes."""
    is_float = array.dtype == types.float64
    lane = types.int64 if is_float else types.int32

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        items, whole = _items(context, builder, signature, args), args[2].type
        vector, start = ir.VectorType(whole, WORD), args[2]
        if is_float:
            shift = ir.DoubleType()(_WHOLE)
            items = builder.bitcast(builder.fadd(items, _repeated(builder, shift)), vector)
            start = builder.add(start, builder.bitcast(shift, whole))
        places = builder.sub(builder.zext(items, vector), _repeated(builder, start))
        is_near = builder.icmp_unsigned("<", places, _repeated(builder, whole(whole.width)))
        shifted = builder.select(is_near, builder.lshr(_repeated(builder, args[3]), places), vector(None))
        return builder.bitcast(builder.trunc(shifted, _FLAGS), _BITS)

    return types.int64(array, at, lane, lane), generate


@_instruction
def assign(typing: Any, array: Any, at: Any, bits: Any, value: Any) -> Any:
    """Set the items of `bits` to `value`. The others are written back as they were."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        flags, items = builder.bitcast(args[2], _FLAGS), _items(context, builder, signature, args)
        changed = builder.select(flags, _repeated(builder, args[3]), items)
        builder.store(changed, pointer(context, builder, signature, args, 0, WORD), align=1)

    return types.void(array, at, types.int64, array.dtype), generate


@_instruction
def bit_count(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, args: builder.ctpop(args[0])


@_instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    """Its place, or `WORD` if there is none."""
    return types.int64(types.int64), lambda c, builder, s, args: builder.cttz(args[0], cgutils.false_bit)


@inlined
def list_rows(bits: int, first: int, rows: Array, count: int) -> int:
    """Append the rows of a word that starts at row `first` to `rows[:count]`, and give the new count."""
    past = count + bit_count(bits)
    # Writing several whether or not they exist spares a branch that would be mispredicted in most words.
    while True:
        for step in range(LISTING_SLACK):
            rows[unsigned(count + step)] = first + lowest_bit(bits)
            bits &= bits - 1
        count += LISTING_SLACK
        if count >= past:
            return past
