"""A step as it is stored, and the steps that pointing and clicking makes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from core import wording
from core.conditions import Rule
from core.data.preparing.syntax import literal, name, names_in
from core.data.recoding import Recoding
from core.errors import InputError


@dataclass(frozen=True)
class Step:
    formula: str
    name: str | None = None
    """The column that it makes. Without one, the step keeps the rows for which the formula holds."""
    replaces: str | None = None
    """The column whose place it takes. A step under an existing name replaces that column."""
    ordered: bool = False
    """Whether its levels are a scale, in the order in which the formula gives them."""
    optional: bool = False
    """Whether it is passed over, and not refused, on a table that it does not suit or that has its name."""
    words: str | None = None
    """For a filter whose formula is hard to read: "channels includes Post"."""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value not in (None, False)}

    @staticmethod
    def is_json(given: Any) -> bool:
        """Whether `Step(**given)` is sound. The formula is checked when the step is applied."""
        types = {
            "formula": str,
            "name": str,
            "replaces": str,
            "ordered": bool,
            "optional": bool,
            "words": str,
        }
        return (
            isinstance(given, dict)
            and "formula" in given
            and all(type(value) is types.get(key) for key, value in given.items())
        )


def from_arguments(columns: Mapping[str, str], where: str | None) -> list[Step]:
    """The filter stands as early as it can, so that it spares later formulas the rows that it drops."""
    if not isinstance(columns, Mapping) or not all(
        isinstance(f, str) for f in [*columns.values(), where or ""]
    ):
        raise InputError('Give formulas as text: columns={"late": "delay > 15"}, where="origin = \'JFK\'".')
    steps = [Step(formula, str(column)) for column, formula in columns.items()]
    if where is not None:
        used = names_in(where)
        place = max((at for at, column in enumerate(columns, 1) if str(column).lower() in used), default=0)
        steps.insert(place, Step(where))
    return steps


def above(column: str, value: float) -> Step:
    return Step(f"{name(column)} > {literal(value)}", f"{column} above {wording.exact(value)}")


def ratio(top: str, bottom: str, skip_zeros: bool = False) -> Step:
    divisor = f"NULLIF({name(bottom)}, 0)" if skip_zeros else name(bottom)
    return Step(f"{name(top)} / {divisor}", f"{top} per {bottom}")


def difference(first: str, second: str) -> Step:
    return Step(f"{name(first)} - {name(second)}", f"{first} minus {second}")


def days_between(start: str, end: str) -> Step:
    return Step(f"DATE_DIFF('day', {name(start)}, {name(end)})", f"days from {start} to {end}")


def bands(column: str, cuts: Sequence[float]) -> Step:
    """Each cut opens a band."""
    cuts, show = sorted(set(cuts)), wording.exact
    labels = [
        f"under {show(cuts[0])}",
        *(f"{show(low)} to under {show(high)}" for low, high in pairwise(cuts)),
    ]
    cases = [
        f"WHEN {name(column)} < {literal(cut)} THEN '{label}'"
        for cut, label in zip(cuts, labels, strict=True)
    ]
    last = f"WHEN {name(column)} >= {literal(cuts[-1])} THEN '{show(cuts[-1])} or more'"
    return Step(f"CASE {' '.join(cases)} {last} END", f"{column} band", ordered=True)


def date_parts(column: str) -> list[Step]:
    parts = {"year": "YEAR({})", "month": "STRFTIME({}, '%b')", "weekday": "STRFTIME({}, '%a')"}
    return [
        Step(call.format(name(column)), f"{column} ({part})", optional=True) for part, call in parts.items()
    ]


def relabel(column: str, merged: Mapping[str, Sequence[str]]) -> Step:
    """`merged` gives each new label the levels that it stands for. Other levels stay as they are."""
    cases = (f"WHEN {is_any(column, old)} THEN {literal(new)}" for new, old in merged.items())
    return Step(f"CASE {' '.join(cases)} ELSE {name(column)} END", column)


def rename(old: str, new: str) -> Step:
    return Step(name(old), new, replaces=old)


def within(rule: Rule) -> Step:
    """Keeps the rows of a tree's node. It names gaps and other levels only where that is needed or shorter."""
    conditions = []
    for each in rule.conditions:
        n_levels, levels = len(each.column.levels), each.levels
        if levels is not None and len(known := levels - {n_levels}) <= max(3, n_levels / 2):
            levels = known
        conditions.append(replace(each, levels=levels, missing=each.missing and each.column.has_missing))
    is_plain = all(
        not (each.column.scale or each.column.option) and each.column.recoding == Recoding()
        for each in conditions
    )
    return Step(Rule(tuple(conditions)).sql, words=None if is_plain else rule.text)


def is_any(column: str, values: Sequence[object], negate: bool = False) -> str:
    if len(values) == 1:
        return f"{name(column)} {'<>' if negate else '='} {literal(values[0])}"
    return f"{name(column)} {'NOT IN' if negate else 'IN'} ({', '.join(map(literal, values))})"
