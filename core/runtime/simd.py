"""Sixteen numbers at a time, inside kernels. LLVM fits the vectors to whatever the processor has.

Vectors take `+ - * / & >>` and comparisons, with each other or with a plain number. A loop over
them has no remainder, so it may read and write up to `LANES` items past the end: arrays are padded.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES = 16
Vector = Any


class _Vector(types.Type):
    def __init__(self, item: Any) -> None:
        # Codes stay below 2**31, and processors compare signed numbers more readily.
        self.item = types.int32 if item == types.uint32 else item
        super().__init__(f"Vector({self.item})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.item).get_value_type(), LANES))


def _shuffled(builder: Any, first: Any, second: Any, order: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(list(order)))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, wanted: _Vector) -> Any:
    if isinstance(kind, _Vector):
        return value
    empty = context.get_value_type(wanted)(None)
    first = builder.insert_element(empty, context.cast(builder, value, kind, wanted.item), ir.IntType(32)(0))
    return _shuffled(builder, first, empty, [0] * LANES)


def _first_vector(kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _Vector)), None)


def _compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    return (builder.icmp_signed if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered)(
        symbol, a, b
    )


def _define(function: Any, whole: str, real: str = "") -> None:
    """Give vectors an operator: LLVM's instructions for whole and real numbers, or a comparison's symbol."""
    compares = not whole[0].isalpha()

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, names: Any) -> Any:
            vector = _first_vector(kinds)
            return vector and (_Vector(types.boolean) if compares else vector)(*map(types.unliteral, kinds))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _first_vector(signature.args)
        a, b = (
            _as_vector(context, builder, *each, vector) for each in zip(args, signature.args, strict=True)
        )
        if compares:
            return _compare(builder, whole, a, b)
        return getattr(builder, real if vector.item == types.float64 else whole)(a, b)

    for kinds in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(function, *kinds)(generate)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "sdiv", "fdiv")
_define(operator.and_, "and_")
_define(operator.rshift, "ashr")
_define(operator.lt, "<")
_define(operator.le, "<=")
_define(operator.eq, "==")
_define(operator.ge, ">=")
_define(operator.gt, ">")


def pointer(context: Any, builder: Any, signature: Any, args: Any, at: int, lanes: int) -> Any:
    """A pointer to `lanes` items of the array `args[at]`, from the flat index `args[at + 1]` on."""
    array_type = signature.args[at]
    data = context.make_array(array_type)(context, builder, args[at]).data
    index = context.cast(builder, args[at + 1], signature.args[at + 1], types.intp)
    vector = ir.VectorType(context.get_data_type(array_type.dtype), lanes)
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


_instruction: Callable[[Callable[..., Any]], Any] = intrinsic


@_instruction
def load(typing: Any, array: Any, at: Any) -> Any:
    return _Vector(array.dtype)(array, at), lambda c, b, s, args: b.load(
        pointer(c, b, s, args, 0, LANES), align=4
    )


@_instruction
def store(typing: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], pointer(context, builder, signature, args, 0, LANES), align=4)

    return types.void(array, at, vector), generate


@_instruction
def load_records(typing: Any, array: Any, at: Any, stride: Any, fields: Any) -> Any:
    """A vector for each of the first `fields` items of the records that lie `stride` apart from `at` on."""
    if not isinstance(fields, types.IntegerLiteral):
        return None
    count = fields.literal_value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = pointer(context, builder, signature, args, 0, count)
        items = builder.bitcast(first, first.type.pointee.element.as_pointer())
        starts = (builder.gep(items, [builder.mul(args[2], args[2].type(i))]) for i in range(LANES))
        parts = [builder.load(builder.bitcast(start, first.type), align=8) for start in starts]
        while len(parts) > 1:
            order = range(2 * parts[0].type.count)
            parts = [_shuffled(builder, a, b, order) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        vectors = [
            _shuffled(builder, parts[0], parts[0], range(i, LANES * count, count)) for i in range(count)
        ]
        return cgutils.pack_array(builder, vectors)

    return types.UniTuple(_Vector(array.dtype), count)(array, at, types.intp, fields), generate


@_instruction
def filled(typing: Any, value: Any) -> Any:
    vector = _Vector(types.unliteral(value))
    return vector(value), lambda c, b, s, args: _as_vector(c, b, args[0], value, vector)


@_instruction
def positions(typing: Any) -> Any:
    """0, 1, 2 and so on, as 32-bit numbers."""
    return _Vector(types.int32)(), lambda *_: ir.VectorType(ir.IntType(32), LANES)(list(range(LANES)))


@_instruction
def as_floats(typing: Any, vector: Any) -> Any:
    floats = ir.VectorType(ir.DoubleType(), LANES)
    return _Vector(types.float64)(vector), lambda c, builder, s, args: builder.sitofp(args[0], floats)


@_instruction
def square_root(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f64"), args
        )

    return vector(vector), generate


@_instruction
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    vector = _first_vector((yes, no))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b = (_as_vector(context, builder, args[i], signature.args[i], vector) for i in (1, 2))
        return builder.select(args[0], a, b)

    return vector(mask, yes, no), generate


def _chooser(symbol: str) -> tuple[Any, Any]:
    def choose(builder: Any, a: Any, b: Any) -> Any:
        return builder.select(_compare(builder, symbol, a, b), a, b)

    def of_two(typing: Any, vector: Any, other: Any) -> Any:
        return vector(vector, other), lambda c, b, s, args: choose(
            b, args[0], _as_vector(c, b, args[1], other, vector)
        )

    def reduce(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rest = args[0]
        while half := rest.type.count // 2:
            rest = choose(builder, *(_shuffled(builder, rest, rest, range(i, i + half)) for i in (0, half)))
        return builder.extract_element(rest, ir.IntType(32)(0))

    def of_lanes(typing: Any, vector: Any) -> Any:
        return vector.item(vector), reduce

    return intrinsic(of_two), intrinsic(of_lanes)


higher, greatest = _chooser(">")
lower, least = _chooser("<")


@_instruction
def as_bits(typing: Any, mask: Any) -> Any:
    """A whole number with a bit for each lane that is true."""
    return types.int64(mask), lambda c, builder, s, args: builder.zext(
        builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64)
    )


@_instruction
def first_true(typing: Any, mask: Any) -> Any:
    """The first lane that is true, or `LANES`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.cttz(builder.bitcast(args[0], ir.IntType(LANES)), cgutils.false_bit)
        return builder.zext(bits, ir.IntType(64))

    return types.int64(mask), generate
