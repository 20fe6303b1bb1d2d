"""A `Node` on every row of a table at once, by Arrow's kernels, which follow SQL's rules for NULL."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core import wording
from core.arrays import Mask
from core.data.preparing.nodes import NUMBER_PATTERN, Node, Type
from core.data.schema import DAY, finite_numbers, kind_of
from core.errors import InputError

_ARROW = {
    "number": pa.float64(),
    "text": pa.large_string(),
    "date": pa.timestamp("s"),
    "boolean": pa.bool_(),
    "null": pa.float64(),
}
_MOST_TEXT_BYTES = 2**29
_KERNELS = {
    **{"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "negate": "negate", "power": "power"},
    **{name: name for name in ("abs", "sign", "floor", "ceil", "sqrt", "ln", "log10", "exp", "is_null")},
    **{
        "=": "equal",
        "<>": "not_equal",
        "<": "less",
        "<=": "less_equal",
        ">": "greater",
        ">=": "greater_equal",
    },
    **{"not": "invert", "lower": "utf8_lower", "upper": "utf8_upper", "length": "utf8_length"},
}
_PARTIAL = {"+", "-", "*", "/", "power", "sqrt", "ln", "log10", "exp", "to_number"}
"""The primitives that have no result for some values."""


@dataclass(frozen=True, eq=False)
class Undefined:
    """Rows in which a part of a formula has no value, though its operands have. They are left missing."""

    cause: str
    advice: str
    rows: Mask


def type_of(values: pd.Series) -> Type:
    kind = kind_of(values)
    return "text" if kind == "category" else kind


def evaluate(node: Node, frame: pd.DataFrame) -> tuple[Any, list[Undefined]]:
    """A column for `frame`. Text is a `Categorical`, and a condition is one of "no" and "yes"."""
    if node.op == "column":
        return frame[node.value].array, []
    sole = frame[node.columns[0]] if len(node.columns) == 1 else None
    if sole is None or not isinstance(sole.dtype, pd.CategoricalDtype):
        run = _Run(frame)
        return _as_column(run.all_rows(node), _labels(node)), run.undefined
    # A function of one categorical is worked out once a level, and keeps the order of the levels.
    codes = np.append(np.arange(len(sole.cat.categories)), -1)
    run = _Run(pd.DataFrame({sole.name: pd.Categorical.from_codes(codes, dtype=sole.dtype)}))
    by_level, places = run.all_rows(node), sole.cat.codes.to_numpy()
    undefined = [replace(each, rows=each.rows[places]) for each in run.undefined]
    return _as_column(by_level, None).take(places), [each for each in undefined if each.rows.any()]


class _Run:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self._columns: dict[str, pa.Array] = {}
        self.undefined: list[Undefined] = []

    def all_rows(self, node: Node) -> pa.Array:
        return self._spread(self._value(node, pa.scalar(True)))

    def _spread(self, value: Any) -> pa.Array:
        return pa.repeat(value, len(self._frame)) if isinstance(value, pa.Scalar) else value

    def _value(self, node: Node, live: Any) -> Any:
        """An array or a scalar. `live` marks the rows that reach this node, past any CASE, AND or OR."""
        match node.op:
            case "constant":
                if isinstance(node.value, str):
                    _check_bytes(len(node.value) * len(self._frame))
                return pa.scalar(node.value, _ARROW[node.type])
            case "column":
                if node.value not in self._columns:
                    self._columns[node.value] = _as_arrow(self._frame[node.value], node.type)
                return self._columns[node.value]
            case "case":
                return self._case(node, live)
            case "and" | "or" | "coalesce":
                return self._until_settled(node, live)
        args = [self._value(arg, live) for arg in node.args]
        if node.op in _KERNELS:
            # Arrow raises on dividing by zero, where it should give NaN as its other kernels do.
            safe = [args[0], pc.if_else(pc.equal(args[1], 0), np.nan, args[1])] if node.op == "/" else args
            result = pc.call_function(_KERNELS[node.op], safe)
        else:
            result = _FUNCTIONS[node.op](node.value, *map(self._spread, args))
        result = result.cast(_ARROW[node.type])
        return self._defined(node, result, args, live) if node.op in _PARTIAL else result

    def _case(self, node: Node, live: Any) -> Any:
        tests, results = [], []
        for test, result in zip(node.args[:-1:2], node.args[1::2], strict=True):
            tests.append(pc.and_(live, pc.fill_null(self._value(test, live), False)))
            results.append(self._value(result, tests[-1]))
            live = pc.and_not(live, tests[-1])
        return pc.case_when(pc.make_struct(*tests), *results, self._value(node.args[-1], live))

    def _until_settled(self, node: Node, live: Any) -> Any:
        combine = {"and": pc.and_kleene, "or": pc.or_kleene, "coalesce": pc.coalesce}[node.op]
        result = self._value(node.args[0], live)
        for arg in node.args[1:]:
            if node.op == "coalesce":
                is_open = pc.is_null(result)
            else:
                is_open = pc.fill_null(result if node.op == "and" else pc.invert(result), True)
            result = combine(result, self._value(arg, pc.and_(live, is_open)))
        return result

    def _defined(self, node: Node, result: Any, args: list[Any], live: Any) -> Any:
        is_finite = pc.fill_null(pc.is_finite(result), False)
        failed = reduce(pc.and_, map(pc.is_valid, args), pc.and_not(live, is_finite))
        rows = self._spread(failed).to_numpy(zero_copy_only=False)
        if rows.any() and not (node.op == "to_number" and node.value is None):
            self.undefined.append(Undefined(*_cause(node), rows))
        return pc.if_else(is_finite, result, None)


def _cause(node: Node) -> tuple[str, str]:
    if node.value is None:
        return "A result is too large", "Give the values in other units."
    if node.op == "/":
        return (
            f"Division by zero: {node.value} is 0",
            f"To leave those missing, divide by NULLIF({node.value}, 0).",
        )
    if node.op == "to_number":
        return f"{node.value} is not a number", "To leave those missing, use TRY_CAST."
    return (
        f"{node.value} has no value",
        "To leave those missing, put it in a CASE WHEN that passes them over.",
    )


def _as_arrow(values: pd.Series, wanted: Type) -> pa.Array:
    if wanted == "text":
        coded = values.astype("category").cat
        levels = coded.categories
        labels = levels if levels.dtype == "str" else pd.Index(map(wording.label, levels), dtype="str")
        codes = coded.codes.to_numpy()
        texts = pa.table({"level": labels.array})["level"].combine_chunks().cast(_ARROW["text"])
        return texts.take(pa.array(codes, mask=codes < 0))
    if type_of(values) != wanted:
        if values.count():
            raise InputError(f'"{values.name}" held {wanted}s in training, but does not here.')
        return pa.nulls(len(values), _ARROW[wanted])
    if wanted == "number":
        return pa.array(finite_numbers(values), from_pandas=True)
    return pa.array(values.dt.tz_localize(None).to_numpy().astype("datetime64[s]"), from_pandas=True)


def _as_column(values: pa.Array, first: list[str] | None) -> Any:
    """Levels stand in the order of `first` and then sorted, or without `first` as they occur."""
    if values.type == pa.bool_():
        return pd.Categorical.from_codes(pc.fill_null(values.cast(pa.int8()), -1).to_numpy(), ["no", "yes"])
    if values.type == pa.float64():
        return values.to_numpy(zero_copy_only=False) + 0.0  # There is no negative zero to show.
    if values.type != _ARROW["text"]:
        return values.to_numpy(zero_copy_only=False, writable=True)
    coded = values.dictionary_encode()
    levels, codes = coded.dictionary, pc.fill_null(coded.indices, -1).to_numpy()
    if first is not None:
        keys = {
            "given": pc.index_in(levels, pa.array(first, levels.type)),
            "size": _to_number(levels),
            "text": levels,
        }
        order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()
        levels, codes = levels.take(order), np.append(order.argsort(), -1)[codes]
    return pd.Categorical.from_codes(codes, pd.Index(pd.array(levels, dtype="str")))


def _labels(node: Node) -> list[str]:
    """The texts that a formula spells out as its results, in its own order."""
    if node.type != "text":
        return []
    if node.op in ("constant", "lookup"):
        return list(node.value) if node.op == "lookup" else [node.value] * (node.value is not None)
    return [label for arg in node.args for label in _labels(arg)]


def _to_number(texts: pa.Array) -> pa.Array:
    numerals = pc.if_else(pc.match_substring_regex(texts, NUMBER_PATTERN), texts, None)
    return pc.utf8_trim(numerals, " ").cast(pa.float64())


def _to_text(numbers: pa.Array) -> pa.Array:
    is_whole = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 1e18))
    wholes, others = pc.if_else(is_whole, numbers, None).cast(pa.int64()), pc.if_else(is_whole, None, numbers)
    return pc.coalesce(wholes.cast(_ARROW["text"]), others.cast(_ARROW["text"]))


def _is_in(options: tuple[Any, ...], values: pa.Array) -> pa.Array:
    listed = pa.array(options, values.type)
    if values.type == pa.float64():  # `is_in` compares bits, and would tell -0 from 0.
        values, listed = pc.add(values, 0.0), pc.add(listed, 0.0)
    return pc.if_else(pc.is_valid(values), pc.is_in(values, listed), None)


def _replace(change: tuple[str, str], texts: pa.Array) -> pa.Array:
    _check_bytes(texts.nbytes + (pc.sum(pc.count_substring(texts, change[0])).as_py() or 0) * len(change[1]))
    return pc.replace_substring(texts, *change)


def _join(_: None, left: pa.Array, right: pa.Array) -> pa.Array:
    _check_bytes(left.nbytes + right.nbytes)
    return pc.binary_join_element_wise(left, right, pa.scalar("", left.type))


def _check_bytes(n_bytes: int) -> None:
    if n_bytes > _MOST_TEXT_BYTES:
        raise InputError("The formula makes more text than Splitwood can hold.")


def _seconds(dates: pa.Array) -> pa.Array:
    return dates.cast(pa.int64()).cast(pa.float64())


def _weekday(offset: int, days: pa.Array) -> pa.Array:
    return pa.array((days.to_numpy(zero_copy_only=False) + offset) % 7, from_pandas=True)


_FUNCTIONS: dict[str, Callable[..., pa.Array]] = {
    "in": _is_in,
    "like": lambda pattern, texts: pc.match_like(texts, pattern),
    "trim": lambda _, texts: pc.utf8_trim(texts, " "),
    "replace": _replace,
    "substring": lambda span, texts: pc.utf8_slice_codeunits(texts, span[0] - 1, span[0] - 1 + span[1]),
    "||": _join,
    "spelled": lambda _, texts: texts,
    "to_number": lambda _, texts: _to_number(texts),
    "to_text": lambda _, numbers: _to_text(numbers),
    "lookup": lambda names, places: pa.array([None, *names], _ARROW["text"]).take(places.cast(pa.int64())),
    "date_part": lambda part, dates: pc.call_function(part.lower(), [dates]),
    "midnight": lambda _, dates: pc.floor_temporal(dates, unit="day"),
    "seconds": lambda _, dates: _seconds(dates),
    "days": lambda _, dates: pc.floor(pc.divide(_seconds(dates), float(DAY))),
    "weekday": _weekday,
}
"""Each takes the node's constant parameter, then its operands."""
