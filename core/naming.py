"""What things are called on screen and in exports: the rows, the outcome, columns, units and groups.

Names are words only. No model, cache key or SQL depends on them. As with a locale, one `Names` is in force for
the code that is running, and whatever words a result asks this module.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from core import wording

Function = TypeVar("Function", bound=Callable[..., Any])

LONGEST = 200
YES = ("1", "true", "yes", "y")
"""Class labels, in lower case, that leave it to the column's name to say what happened."""
_LEADING_UNIT = re.compile(r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫₦₱₴]")
_UNSPACED_UNITS = ("%", "‰", "°")


@dataclass(frozen=True)
class Names:
    rows: str = "rows"
    """In the plural: "customers"."""
    outcomes: Mapping[str, str] = field(default_factory=dict)
    """By `Outcome.subject`, a noun for being in that class: "churn", "deaths"."""
    verbs: Mapping[str, str] = field(default_factory=dict)
    """By `Outcome.subject`, what the rows in that class do or did: "churn", "left", "are late"."""
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    """By column: a currency sign or a unit."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """By the SQL of the group's rule, which no name changes."""
    lowest: Mapping[str, float] = field(default_factory=dict)
    """By column, its lowest value, so that "0 or less" can be called "0". The user cannot give it."""

    def overridden(self, given: Mapping[str, Any]) -> "Names":
        """With the names in `given`, which `is_given` accepts. An empty one takes back a guess."""
        changes = {
            part: {key: name for key, name in {**getattr(self, part), **value}.items() if name}
            for part, value in given.items()
            if part != "rows"
        }
        return replace(self, rows=given.get("rows") or self.rows, **changes)


def merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Two lots of given names as one."""
    return dict(earlier) | {
        part: names if part == "rows" else earlier.get(part, {}) | names for part, names in later.items()
    }


def is_given(value: Any) -> bool:
    """Whether `value` is some of a `Names` as JSON."""

    def is_name(name: Any) -> bool:
        return isinstance(name, str) and len(name) <= LONGEST

    def is_part(part: Any, names: Any) -> bool:
        if part == "rows":
            return is_name(names)
        return (
            part in {each.name for each in fields(Names)} - {"lowest"}
            and isinstance(names, dict)
            and all(isinstance(key, str) and is_name(name) for key, name in names.items())
        )

    return isinstance(value, dict) and all(is_part(*each) for each in value.items())


_IN_FORCE = ContextVar("names", default=Names())  # noqa: B039 - It is frozen.


def current() -> Names:
    return _IN_FORCE.get()


@contextmanager
def using(names: Names) -> Iterator[None]:
    token = _IN_FORCE.set(names)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def adopt(names: Names) -> None:
    """Put `names` in force for the rest of the enclosing `using` block."""
    _IN_FORCE.set(names)


def carried(work: Function) -> Function:
    """`work` with the names now in force, for when it runs later or on another thread."""
    return using(current())(work)


def rows() -> str:
    """ "customers"."""
    return current().rows


def rows_title() -> str:
    """ "Customers", to head a column or an axis."""
    return rows()[:1].upper() + rows()[1:]


def row() -> str:
    """ "customer"."""
    return wording.singular(rows())


def count(n: float, adjective: str = "") -> str:
    """ "1,036 customers", "1 held-out customer"."""
    return wording.count(n, f"{adjective} {row()}".strip(), f"{adjective} {rows()}".strip())


def column(name: str) -> str:
    return current().columns.get(name, name)


def is_money(column_name: str) -> bool:
    return bool(_LEADING_UNIT.fullmatch(current().units.get(column_name, "")))


def states_unit(column_name: str) -> bool:
    """As "Length (mm)" does."""
    return column(column_name).endswith(f"({current().units.get(column_name)})")


def with_unit(figure: str, column_name: str) -> str:
    """A number of that column, already in words, with its unit: "-$1,200", "3.5 kg"."""
    if not (unit := current().units.get(column_name)) or not any(map(str.isdigit, figure)):
        return figure
    if is_money(column_name):
        digits = figure.lstrip("-−+")
        return f"{figure.removesuffix(digits)}{unit}{digits}"
    if figure == "1" and len(unit) > 3:
        unit = wording.singular(unit)
    return f"{figure}{'' if unit in _UNSPACED_UNITS else ' '}{unit}"


def amount(value: float, column_name: str, digits: int = 3) -> str:
    """A value of that column, rounded for reading: "$1,200", "$4.50", "3.52 kg"."""
    figure = re.sub(r"^(-?\d)(\d{3})\b", r"\1,\2", wording.number(value, digits))  # An amount is no year.
    if is_money(column_name) and re.fullmatch(r"-?\d+\.\d", figure):
        figure = f"{value:.2f}"
    return with_unit(figure, column_name)
