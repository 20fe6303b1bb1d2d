"""Operations that are composed of simpler `Node`s, so that every database computes them alike."""

import calendar
from datetime import datetime

from core import wording
from core.data.preparing.nodes import FALSE_WORDS, TRUE_WORDS, Node, case, constant, null, number, predicate
from core.errors import InputError

DATE_NAMES = {
    "%b": ("MONTH", calendar.month_abbr[1:]),
    "%B": ("MONTH", calendar.month_name[1:]),
    "%a": ("ISODOW", calendar.day_abbr[:]),
    "%A": ("ISODOW", calendar.day_name[:]),
}
_SECONDS = {"HOUR": 3600, "MINUTE": 60, "SECOND": 1}


def compared(op: str, left: Node, right: Node) -> Node:
    """Dates are compared as seconds, except by the two tests that also hold for ISO text of any length."""
    if left.type == "date" and not (op in ("<", ">=") and right.op == "constant"):
        left, right = number("seconds", left), number("seconds", right)
    return predicate(op, left, right)


def coalesced(*values: Node) -> Node:
    return Node("coalesce", values[0].type, values) if len(values) > 1 else values[0]


def truth(text: Node) -> Node:
    word = Node("lower", "text", (Node("spelled", "text", (text,)),))
    yes, no = (predicate("in", word, value=words) for words in (TRUE_WORDS, FALSE_WORDS))
    return predicate("=", case(yes, constant(1), no, constant(0), null("number")), 1)


def rounded(value: Node, decimals: int) -> Node:
    """Halves go away from zero. Databases disagree on them, so their ROUND is not used."""
    up, down = ("*", "/") if decimals > 0 else ("/", "*")
    size = number(up, number("abs", value), 10 ** abs(decimals)) if decimals else number("abs", value)
    whole = number("*", number("sign", value), number("floor", number("+", size, 0.5)))
    return number(down, whole, 10 ** abs(decimals)) if decimals else whole


def date_constant(text: str) -> Node:
    try:
        return Node(
            "constant", "date", value=datetime.fromisoformat(text).replace(microsecond=0, tzinfo=None)
        )
    except ValueError as error:
        raise InputError(f"'{wording.shorten(text)}' is not a date. Write one as '2024-12-31'.") from error


def date_part(date: Node, part: str) -> Node:
    if part == "QUARTER":
        return number("ceil", number("/", date_part(date, "MONTH"), 3))
    if part in ("DOW", "ISODOW"):
        # 1970 began on a Thursday. DOW counts from 0 on Sunday, and ISODOW from 1 on Monday.
        weekday = number("weekday", number("days", date), value=4 if part == "DOW" else 3)
        return weekday if part == "DOW" else number("+", weekday, 1)
    return number("date_part", date, value=part)


def date_name(date: Node, code: str) -> Node:
    part, names = DATE_NAMES[code]
    return Node("lookup", "text", (date_part(date, part),), tuple(names))


def periods(date: Node, unit: str) -> Node:
    """The number of the year, month, day, hour, minute or second in which a date falls."""
    if unit in _SECONDS:
        return number("floor", number("/", number("seconds", date), _SECONDS[unit]))
    if unit == "MONTH":
        return number("+", number("*", date_part(date, "YEAR"), 12), date_part(date, "MONTH"))
    if unit not in ("DAY", "YEAR"):
        raise InputError(
            "DATE_DIFF takes 'year', 'month', 'day', 'hour', 'minute' or 'second', then two dates."
        )
    return number("days", date) if unit == "DAY" else date_part(date, "YEAR")
