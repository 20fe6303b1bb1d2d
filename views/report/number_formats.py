"""Office number formats that print a number as a page does, so that a cell or a chart can hold the number itself."""

import math
import re
from typing import NamedTuple, TypeVar

from core.arrays import Floats

Moments = TypeVar("Moments", float, Floats)

_FIGURE = re.compile(r"(?P<before>\D*?)(?P<whole>\d[\d,]*)(?:\.(?P<decimals>\d+))?(?P<after>\D*)")
_SIGNS = "+-−"
_THOUSANDS = {"": 1.0, ",": 1e3, ",,": 1e6, ",,,": 1e9}
"""Each comma at the end of a format divides by a thousand."""


class NumberFormat(NamedTuple):
    code: str
    factor: float = 1.0
    """What to multiply the value by first: 100 for a difference in points, which no format can do."""


def format_of(value: float, shown: str) -> NumberFormat | None:
    """The format that prints `value` as `shown`: `0.0%` for 0.043 and "4.3%". None if there is none."""
    if not math.isfinite(value) or not (parts := _FIGURE.fullmatch(shown)):
        return None
    before, after, decimals = parts["before"], parts["after"], parts["decimals"] or ""
    if re.search("under|over", before):
        return None
    written = float(f"{parts['whole'].replace(',', '')}.{decimals}0")
    has_commas = "," in parts["whole"] or len(parts["whole"]) < 4
    digits = ("#,##0" if has_commas else "0") + f".{'0' * len(decimals)}" * bool(decimals)
    if after.startswith("%"):
        ways = [(f"{digits}%{literal(after[1:])}", 100.0, 1.0)]
    else:
        ways = [(digits + commas + literal(after), 1 / size, 1.0) for commas, size in _THOUSANDS.items()]
        points = [(digits + literal(after), factor, factor) for factor in (100.0, 1000.0)]
        ways = points + ways if after.startswith(" point") else ways + points
    for code, scale, factor in ways:
        if abs(abs(value) * scale - written) <= 0.5001 * 10 ** -len(decimals):
            unit = literal("".join(each for each in before if each not in _SIGNS))
            if any(sign in before for sign in _SIGNS):
                return NumberFormat(f'{"+" * ("+" in before)}{unit}{code};"−"{unit}{code}', factor)
            return NumberFormat(unit + code, factor)
    return None


def literal(words: str) -> str:
    """A part of a format that prints `words`."""
    return '"' + words.replace('"', '"\\""') + '"' if words else ""


def excel_day(seconds: Moments) -> Moments:
    """Office counts days from the end of 1899."""
    return seconds / 86_400 + 25_569
