"""From a formula to a typed `Node`. Only the syntax listed here is allowed; all else is refused by name."""

import math
import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import reduce
from typing import Any

from sqlglot import exp

from core import wording
from core.data.preparing import builders, syntax
from core.data.preparing.nodes import (
    TOO_COMPLEX,
    Node,
    Type,
    case,
    constant,
    labelled,
    null,
    number,
    predicate,
)
from core.data.preparing.syntax import excerpt
from core.data.schema import DAY
from core.errors import InputError

_TYPE_WORDS = {"number": "a number", "text": "text", "date": "a date", "boolean": "a condition"}
_COMPARISONS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_ARITHMETIC: dict[type, str] = {
    **{exp.Add: "+", exp.Mul: "*", exp.Pow: "power", exp.Neg: "negate", exp.Abs: "abs", exp.Sign: "sign"},
    **{exp.Floor: "floor", exp.Ceil: "ceil", exp.Sqrt: "sqrt", exp.Ln: "ln", exp.Exp: "exp"},
}
_DATE_PARTS: dict[type, str] = {
    **{exp.Year: "YEAR", exp.Quarter: "QUARTER", exp.Month: "MONTH", exp.Day: "DAY", exp.Hour: "HOUR"},
    **{exp.Minute: "MINUTE", exp.DayOfWeek: "DOW", exp.DayOfWeekIso: "ISODOW"},
}
_MATCHES = {exp.Contains: "%{}%", exp.StartsWith: "{}%", exp.EndsWith: "%{}"}
_USUAL_ARGS = {"this", "expression", "expressions"}
_OTHER_ARGS: dict[type, set[str]] = {
    exp.Between: {"low", "high"},
    exp.Case: {"ifs", "default"},
    exp.If: {"true", "false"},
    exp.Cast: {"to"},
    exp.TryCast: {"to"},
    exp.Round: {"decimals"},
    exp.DateDiff: {"unit"},
    exp.TimeToStr: {"format"},
    exp.Substring: {"start", "length"},
    exp.Replace: {"replacement"},
}


def parse(formula: str, types: Mapping[str, Type], flags: Container[str] = ()) -> Node:
    """`types` are the table's columns. `flags` are those of yes and no, which may stand for a condition."""
    return _run(lambda parser, tree: parser.node(tree), formula, types, flags)


def parse_condition(formula: str, types: Mapping[str, Type], flags: Container[str] = ()) -> Node:
    return _run(lambda parser, tree: parser.typed(tree, "boolean"), formula, types, flags)


def _run(
    start: Callable[["_Parser", exp.Expr], Node],
    formula: str,
    types: Mapping[str, Type],
    flags: Container[str],
) -> Node:
    try:
        return start(_Parser(types, flags), syntax.syntax_tree(formula))
    except RecursionError as error:
        raise InputError(TOO_COMPLEX) from error


class _Parser:
    def __init__(self, types: Mapping[str, Type], flags: Container[str]) -> None:
        self._types, self._flags = types, flags

    def node(self, tree: exp.Expr | None) -> Node:
        if tree is None:
            raise InputError("A function in the formula lacks an argument.")
        kind = type(tree)
        # An argument that is not read below, such as IN's subquery, must not be passed over in silence.
        given = {key for key, arg in tree.args.items() if isinstance(arg, exp.Expr | list) and arg}
        if given <= _USUAL_ARGS | _OTHER_ARGS.get(kind, set()) and not tree.args.get("symmetric"):
            for family in (self._atom, self._logic, self._choice, self._numeric, self._dated, self._textual):
                if node := family(tree):
                    return predicate("not", node) if tree.args.get("negate") else node
        if isinstance(tree, exp.AggFunc | exp.Window):
            raise InputError(f"{excerpt(tree)} sums up many rows, but a formula sees one row at a time.")
        raise InputError(f"{excerpt(tree)} is not something that a formula can use.")

    def typed(self, tree: exp.Expr | None, wanted: Type) -> Node:
        return self._converted(self.node(tree), wanted, tree or exp.Null())

    def _converted(self, node: Node, wanted: Type, tree: exp.Expr) -> Node:
        """The conversions that need no CAST."""
        if node.type == wanted:
            return node
        if node.type == "null":
            return predicate("=", null("number"), 1) if wanted == "boolean" else null(wanted)
        if node.type == "boolean" and wanted == "number":
            return labelled(node, 1, 0)
        if self._is_flag(node) and wanted in ("boolean", "number"):
            return self._converted(builders.truth(node), wanted, tree)
        if node.op == "constant" and node.value is not None:
            if wanted == "text" and node.type == "number":
                return constant(wording.label(node.value))
            if wanted == "date" and node.type == "text":
                return builders.date_constant(node.value)
            with suppress(ValueError):
                if wanted == "number" and node.type == "text" and math.isfinite(float(node.value)):
                    return constant(float(node.value))
        advice = " Compare it with a value." if wanted == "boolean" else ""
        if (node.type, wanted) == ("text", "number") and node.op != "constant":
            advice = f" If it holds numbers, write CAST({excerpt(tree)} AS DOUBLE)."
        raise InputError(
            f"{excerpt(tree)} is {_TYPE_WORDS[node.type]}, where {_TYPE_WORDS[wanted]} is needed.{advice}"
        )

    def _alike(self, trees: list[exp.Expr], by_size: bool = False) -> tuple[list[Node], bool]:
        """Values of one type, to which constants yield; and whether they are conditions, given as 1 and 0."""
        nodes = [self.node(tree) for tree in trees]
        known = [node for node in nodes if node.type != "null"]
        types = {node.type for node in known if node.op != "constant"} or {node.type for node in known}
        order: tuple[Type, ...] = ("date", "number", "boolean", "text")
        common: Type = next((each for each in order if each in types), "number")
        if len({node.type for node in known}) > 1 and all(node.op == "constant" for node in known):
            common = "date" if "date" in types else "text"
        if common == "text" and any(node.type == "number" for node in known):
            # A code may equal a number, but it has no size. Yes and no are 1 and 0.
            are_flags = all(n.op == "constant" or self._is_flag(n) for n in known if n.type == "text")
            common = "number" if by_size or (are_flags and any(map(self._is_flag, known))) else common
        are_conditions = common == "boolean" and all(node.type != "number" for node in known)
        wanted: Type = "number" if common == "boolean" else common
        return [
            self._converted(n, wanted, tree) for n, tree in zip(nodes, trees, strict=True)
        ], are_conditions

    def _is_flag(self, node: Node) -> bool:
        return node.op == "column" and node.value in self._flags

    def _constant(self, tree: exp.Expr | None, wanted: Type) -> Any:
        node = self.typed(tree, wanted)
        if tree is not None and (node.op != "constant" or node.value is None):
            raise InputError(f"{excerpt(tree)} must be a fixed value here.")
        return node.value

    def _whole(self, tree: exp.Expr, low: int, high: int) -> int:
        value = self._constant(tree, "number")
        if value % 1 or not low <= value <= high:
            raise InputError(f"{excerpt(tree)} must be a whole number from {low} to {high:,} here.")
        return int(value)

    def _atom(self, tree: exp.Expr) -> Node | None:
        match tree:
            case exp.Paren():
                return self.node(tree.this)
            case exp.Null():
                return null()
            case exp.Boolean():
                return predicate("=", 1, float(tree.this))
            case exp.Literal() if tree.is_string:
                return constant(tree.this)
            case exp.Literal():
                with suppress(ValueError):
                    if math.isfinite(value := float(tree.this)):
                        return constant(value)
                raise InputError(f"{excerpt(tree)} is not a number that Splitwood can use.")
            case exp.Neg(this=exp.Literal(is_number=True)):
                return constant(-self.node(tree.this).value)
            case exp.Column(this=exp.Identifier()):
                return self._column(tree.name)
            case exp.Cast():
                return self._cast(tree)
        return None

    def _column(self, name: str) -> Node:
        alike = [name] if name in self._types else [n for n in self._types if n.lower() == name.lower()]
        if len(alike) == 1:
            return Node("column", self._types[alike[0]], value=alike[0])
        close = alike or get_close_matches(name[:200], self._types, 1)
        advice = (
            f"Did you mean {syntax.name(close[0])}?"
            if close
            else f"Text goes in single quotes: {syntax.literal(wording.shorten(name))}."
        )
        raise InputError(f'The table has no column "{wording.shorten(name)}". {advice}')

    def _cast(self, tree: exp.Cast) -> Node | None:
        node, to, types = self.node(tree.this), tree.to, exp.DataType
        if to.is_type(*types.TEXT_TYPES):
            if node.type == "boolean":
                return labelled(node, "true", "false")
            if node.type == "number":
                return Node("to_text", "text", (node,))
            return self._converted(node, "text", tree.this)
        if to.is_type("boolean"):
            if node.type == "number":
                return predicate("<>", node, 0)
            return (
                builders.truth(node) if node.type == "text" else self._converted(node, "boolean", tree.this)
            )
        if to.is_type("date", "timestamp", "timestampntz", "datetime"):
            node = self._converted(node, "date", tree.this)
            is_midnight = node.op == "constant" and str(node.value).endswith("00:00:00")
            return Node("midnight", "date", (node,)) if to.is_type("date") and not is_midnight else node
        if not to.is_type(*types.NUMERIC_TYPES):
            return None
        if node.type == "text" and not self._is_flag(node):
            node = number("to_number", node, value=None if type(tree) is exp.TryCast else excerpt(tree.this))
        node = self._converted(node, "number", tree.this)
        if to.is_type("decimal") and len(to.expressions) == 2:
            return builders.rounded(node, self._whole(to.expressions[1].this, 0, 15))
        return builders.rounded(node, 0) if to.is_type(*types.INTEGER_TYPES) else node

    def _logic(self, tree: exp.Expr) -> Node | None:
        if type(tree) in _COMPARISONS:
            op = _COMPARISONS[type(tree)]
            return builders.compared(op, *self._alike([tree.this, tree.expression], op not in ("=", "<>"))[0])
        match tree:
            case exp.And() | exp.Or():
                return predicate(
                    tree.key, *(self.typed(part, "boolean") for part in tree.flatten(unnest=False))
                )
            case exp.Not():
                return predicate("not", self.typed(tree.this, "boolean"))
            case exp.Is(expression=exp.Null()):
                return predicate("is_null", *self._alike([tree.this])[0])
            case exp.Is(expression=exp.Boolean()):
                known = number("coalesce", labelled(self.typed(tree.this, "boolean"), 1, 0), -1)
                return predicate("=", known, float(tree.expression.this))
            case exp.NullSafeEQ() | exp.NullSafeNEQ():
                left, right = self._alike([tree.this, tree.expression])[0]
                neither = predicate("and", predicate("is_null", left), predicate("is_null", right))
                same = case(
                    predicate("or", builders.compared("=", left, right), neither), constant(1), constant(0)
                )
                return predicate("=", same, float(isinstance(tree, exp.NullSafeEQ)))
            case exp.Between():
                value, low, high = self._alike([tree.this, tree.args["low"], tree.args["high"]], True)[0]
                return predicate(
                    "and", builders.compared(">=", value, low), builders.compared("<=", value, high)
                )
            case exp.In() if tree.expressions:
                value, *options = self._alike([tree.this, *tree.expressions])[0]
                if value.type != "date" and all(o.op == "constant" and o.value is not None for o in options):
                    return predicate("in", value, value=tuple(option.value for option in options))
                return predicate("or", *(builders.compared("=", value, option) for option in options))
        return None

    def _choice(self, tree: exp.Expr) -> Node | None:
        match tree:
            case exp.Case() | exp.If():
                branches = tree.args["ifs"] if isinstance(tree, exp.Case) else [tree]
                otherwise = tree.args.get("default") or tree.args.get("false") or exp.Null()
                results, are_conditions = self._alike([*(each.args["true"] for each in branches), otherwise])
                if isinstance(tree, exp.Case) and tree.this:
                    key, *options = self._alike([tree.this, *(each.this for each in branches)])[0]
                    tests = [builders.compared("=", key, option) for option in options]
                else:
                    tests = [self.typed(each.this, "boolean") for each in branches]
                node = case(
                    *(part for pair in zip(tests, results, strict=False) for part in pair), results[-1]
                )
            case exp.Coalesce():
                values, are_conditions = self._alike([tree.this, *tree.expressions])
                node = builders.coalesced(*values)
            case exp.Nullif():
                (value, gap), are_conditions = self._alike([tree.this, tree.expression])
                node = case(builders.compared("=", value, gap), null(value.type), value)
            case exp.Least() | exp.Greatest():
                values, are_conditions = self._alike([tree.this, *tree.expressions])
                op = "<" if isinstance(tree, exp.Least) else ">="
                # A missing value is passed over, as in DuckDB and PostgreSQL.
                node = reduce(
                    lambda a, b: case(
                        predicate("or", builders.compared(op, a, b), predicate("is_null", b)), a, b
                    ),
                    values,
                )
            case _:
                return None
        return predicate("=", node, 1) if are_conditions else node

    def _numeric(self, tree: exp.Expr) -> Node | None:
        def numbers() -> list[Node]:
            return [self.typed(part, "number") for part in [*tree.iter_expressions()] or [tree.this]]

        if type(tree) in _ARITHMETIC:
            return number(
                _ARITHMETIC[type(tree)],
                *numbers(),
                value=excerpt(tree) if isinstance(tree, exp.Func) else None,
            )
        match tree:
            case exp.Sub():
                left, right = self._alike([tree.this, tree.expression])[0]
                if left.type == "date":
                    return number("/", number("-", number("seconds", left), number("seconds", right)), DAY)
                return number("-", self._converted(left, "number", tree.this), right)
            case exp.Div() | exp.Mod():
                left, right = self.typed(tree.this, "number"), self.typed(tree.expression, "number")
                quotient = number("/", left, right, value=excerpt(tree.expression.unnest()))
                if isinstance(tree, exp.Div):
                    return quotient
                truncated = number("*", number("sign", quotient), number("floor", number("abs", quotient)))
                return number("-", left, number("*", right, truncated))
            case exp.Log():
                *base, value = (number("ln", each, value=excerpt(tree)) for each in numbers())
                if base and base[0].args[0].value != 10:
                    return number("/", value, base[0], value=f"LN({excerpt(tree.this)})")
                return number("log10", *value.args, value=excerpt(tree))
            case exp.Round():
                decimals = tree.args.get("decimals")
                return builders.rounded(
                    self.typed(tree.this, "number"), self._whole(decimals, -15, 15) if decimals else 0
                )
        return None

    def _dated(self, tree: exp.Expr) -> Node | None:
        if type(tree) in _DATE_PARTS:
            return builders.date_part(self.typed(tree.this, "date"), _DATE_PARTS[type(tree)])
        match tree:
            case exp.Extract() if tree.name.upper() in _DATE_PARTS.values():
                return builders.date_part(self.typed(tree.expression, "date"), tree.name.upper())
            case exp.DateDiff():
                unit = tree.text("unit").upper()
                ends = [
                    builders.periods(self.typed(end, "date"), unit) for end in (tree.this, tree.expression)
                ]
                return number("-", *ends)
            case exp.Monthname() | exp.Dayname():
                return builders.date_name(
                    self.typed(tree.this, "date"), "%B" if isinstance(tree, exp.Monthname) else "%A"
                )
            case exp.TimeToStr() if tree.text("format") in builders.DATE_NAMES:
                return builders.date_name(self.typed(tree.this, "date"), tree.text("format"))
        return None

    def _textual(self, tree: exp.Expr) -> Node | None:
        def of_text(op: str, value: Any = None) -> Node:
            return Node(op, "text", (self.typed(tree.this, "text"),), value)

        match tree:
            case exp.Lower() | exp.Upper() | exp.Trim(expression=None) if not tree.args.get("position"):
                return of_text(tree.key)
            case exp.Length():
                return number("length", self.typed(tree.this, "text"))
            case exp.Replace() if old := self._constant(tree.expression, "text"):
                return of_text("replace", (old, self._constant(tree.args.get("replacement"), "text")))
            case exp.Left():
                return of_text("substring", (1, self._whole(tree.expression, 0, 10**6)))
            case exp.Substring() if tree.args.get("start"):
                length = self._whole(tree.args["length"], 0, 10**6) if tree.args.get("length") else 10**6
                return of_text("substring", (self._whole(tree.args["start"], 1, 10**6), length))
            case exp.DPipe() | exp.Concat() if not isinstance(tree, exp.ConcatWs):
                parts = [self._as_text(part) for part in tree.iter_expressions()]
                if isinstance(tree, exp.Concat):
                    parts = [builders.coalesced(part, constant("")) for part in parts]
                return reduce(lambda left, right: Node("||", "text", (left, right)), parts)
            case exp.Like() | exp.ILike():
                return self._like(tree, None)
            case exp.Escape(this=exp.Like() | exp.ILike()):
                node = self._like(tree.this, self._constant(tree.expression, "text"))
                return predicate("not", node) if tree.this.args.get("negate") else node
            case exp.Contains() | exp.StartsWith() | exp.EndsWith():
                part = re.sub(r"[%_\\]", r"\\\g<0>", self._constant(tree.expression, "text"))
                return predicate(
                    "like", self.typed(tree.this, "text"), value=_MATCHES[type(tree)].format(part)
                )
        return None

    def _as_text(self, tree: exp.Expr) -> Node:
        node = self.node(tree)
        return (
            Node("to_text", "text", (node,)) if node.type == "number" else self._converted(node, "text", tree)
        )

    def _like(self, tree: exp.Expr, escape: str | None) -> Node:
        """The node's pattern has a backslash before each literal %, _ and backslash."""
        text, written = self.typed(tree.this, "text"), self._constant(tree.expression, "text")
        if escape is not None and len(escape) != 1:
            raise InputError("ESCAPE takes one character.")
        parts = re.findall(f"{re.escape(escape)}.|." if escape else ".", written, re.DOTALL)
        pattern = "".join(
            f"\\{part[-1]}" if part[-1] == "\\" or part[1:] in ("%", "_") else part[-1] for part in parts
        )
        if isinstance(tree, exp.ILike):
            text, pattern = Node("lower", "text", (text,)), pattern.lower()
        return predicate("like", text, value=pattern)
