"""A typed expression tree over a few primitives. Conversions are explicit nodes, so no back end infers a type."""

from dataclasses import dataclass, field
from typing import Any, Literal

from core.errors import InputError

Type = Literal["number", "text", "date", "boolean", "null"]
TRUE_WORDS, FALSE_WORDS = ("yes", "true", "1"), ("no", "false", "0")
NUMBER_PATTERN = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
TOO_COMPLEX = "The formula is too long or too deeply nested. Divide it into several columns."

_MOST_NODES, _DEEPEST = 20_000, 120
_REPEATS = {
    "sqrt": 2,
    "ln": 2,
    "log10": 2,
    "power": 4,
    "to_text": 4,
    "to_number": 3,
    "days": 12,
    "seconds": 15,
}
"""How often the SQL of a primitive repeats its operands, at most."""


@dataclass(frozen=True, eq=False)
class Node:
    op: str
    type: Type
    args: tuple["Node", ...] = ()
    value: Any = None
    """A column's name, a constant, or the constant parameter of `op`."""
    size: int = field(init=False)
    """The nodes when shared ones are written out, which bounds the time to evaluate and the length of the SQL."""
    depth: int = field(init=False)
    columns: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        size = 1 + _REPEATS.get(self.op, 1) * sum(arg.size for arg in self.args)
        depth = 1 + max((arg.depth for arg in self.args), default=0)
        if size > _MOST_NODES or depth > _DEEPEST:
            raise InputError(TOO_COMPLEX)
        read = [self.value] if self.op == "column" else [name for arg in self.args for name in arg.columns]
        vars(self).update(size=size, depth=depth, columns=tuple(dict.fromkeys(read)))


def constant(value: float | str) -> Node:
    if isinstance(value, str):
        return Node("constant", "text", value=value)
    return Node("constant", "number", value=float(value))


def null(of: Type = "null") -> Node:
    return Node("constant", of)


def number(op: str, *args: Node | float, value: Any = None) -> Node:
    return Node(op, "number", _nodes(args), value)


def predicate(op: str, *args: Node | float, value: Any = None) -> Node:
    return Node(op, "boolean", _nodes(args), value)


def case(*args: Node) -> Node:
    """Condition, result, condition, result, ..., and the result otherwise."""
    return Node("case", args[-1].type, args)


def labelled(condition: Node, if_true: float | str, if_false: float | str) -> Node:
    """A condition as a value, since not every database has boolean values."""
    yes = constant(if_true)
    return case(condition, yes, predicate("not", condition), constant(if_false), null(yes.type))


def _nodes(args: tuple[Node | float, ...]) -> tuple[Node, ...]:
    return tuple(arg if isinstance(arg, Node) else constant(arg) for arg in args)
