"""Numbers and lists as people write them: no exponents, no 15-digit tails."""

import math
import re
from collections.abc import Sequence

import numpy as np

_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women", "movie": "movies"}


def exact(value: float, may_be_year: bool = True) -> str:
    """The shortest digits that read back as `value`. Four digits that may be a year get no comma."""
    if value and math.isfinite(value) and not 1e-12 <= abs(value) < 1e21:
        return _with_power(np.format_float_scientific(value, trim="-"))
    whole, point, fraction = np.format_float_positional(abs(value), trim="-").partition(".")
    if len(whole) > 3 + may_be_year:
        whole = f"{int(whole):,}"
    return ("-" if value < 0 else "") + whole + point + fraction


def _with_power(scientific: str) -> str:
    """Python's "1.50e+300" with a power of ten, for sizes whose zeros nobody could count."""
    mantissa, exponent = scientific.split("e")
    raised = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa} × 10{raised}"


def number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits. Below a million, the whole part is never rounded."""
    if not math.isfinite(value):
        return "n/a"
    for size, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if size <= abs(value) < 1000 * size:
            return f"{number(value / size, digits)} {name}"
    if value and not 1e-12 <= abs(value) < 1e15:
        return _with_power(f"{value:.{digits - 1}e}")
    if abs(value) >= 10 ** (digits - 1):
        return f"{round(value):,}"
    return exact(float(f"{value:.{digits}g}"))


def times(ratio: float) -> str:
    """Two digits, or three near 1, where two would hide the difference."""
    return f"{number(ratio, 3 if 0.995 <= ratio <= 1.05 else 2)}×"


def within(value: float, error: float) -> str:
    """`value` to three digits, or as many as keep it within `error`: a formula's terms may nearly cancel."""
    digits = math.ceil(math.log10(abs(value) / error)) + 1 if abs(value) > error > 0 else 0
    digits = min(max(digits, 3), 17)
    if 1_000 <= abs(value) < 1e15:
        decimals = max(digits - len(str(int(abs(value)))), 0)
        return f"{value:,.{decimals}f}".replace("-", "−")
    return exact(float(f"{value:.{digits}g}")).replace("-", "−")


def signed(value: float, error: float) -> str:
    """A term of a sum, with its sign set apart: "+ 1.5"."""
    return f"{'−' if value < 0 else '+'} {within(abs(value), error)}"


def percent(share: float, decimals: int | None = None) -> str:
    """A share as a percentage that says 0% or 100% only where that is so."""
    if not math.isfinite(share):
        return "n/a"
    if decimals is None:
        decimals = 1 if 0 < abs(share) < 0.0995 or 0.995 <= share < 1 else 0
    step = 10.0**-decimals
    if 0 < 100 * share < step / 2:
        return f"under {step:.{decimals}f}%"
    if -step / 2 < 100 * share < 0:
        return "just under 0%"
    if 0 < 100 * (1 - share) < step / 2:
        return f"over {100 - step:.{decimals}f}%"
    return f"{100 * share:,.{decimals}f}%"


def count(n: float, noun: str, plural: str | None = None) -> str:
    """ "1 row", "3,875 rows"."""
    return f"{round(n):,} {noun if round(n) == 1 else plural or noun + 's'}"


def plural(noun: str) -> str:
    if noun in _PLURALS:
        return _PLURALS[noun]
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search("(s|x|ch|sh)$", noun) else f"{noun}s"


def singular(nouns: str) -> str:
    """ "policy holder" for "policy holders". Words that do not look plural stay as they are."""
    first, space, last = nouns.rpartition(" ")
    irregular = {many: one for one, many in _PLURALS.items()}
    regular = re.sub(
        "(?:(?<=ss|ch|sh)|(?<=x))es$|(?<![siu])(?<!diabete)s$", "", re.sub("(?<=..)ies$", "y", last)
    )
    return first + space + irregular.get(last, regular)


def listing(items: Sequence[str], joiner: str = "and", most: int | None = None) -> str:
    """ "a, b and c", or past `most` items "a, b and 5 others"."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], count(len(items) - most, "other")]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def shorten(text: str, most: int = 40) -> str:
    """`text` on one line, cut with an ellipsis past `most` characters."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def label(value: object) -> str:
    """A level or class as it is shown: the number 1.0 as "1"."""
    return exact(value).replace(",", "") if isinstance(value, float) else str(value)
