"""The order of labels that hold numbers: bands such as "18-29" and "$25,000 or more", and steps such as "Q3"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from core.data.meaning.scales import Ranks

_NUMBER = re.compile(
    r"(?P<sign>(?:^|(?<=[(\[<>=])|(?<=, )|(?<=to )|(?<=[<>=] ))-)?"
    r"(?P<digits>\d{1,3}(?:[, .]\d{3})+(?!\d)|\d+(?:[.,]\d+)?|inf\b)(?: ?(?P<size>k|m|million|bn)\b)?"
)
_SIZES = {"k": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9}
_BELOW = re.compile(r"[<≤]=?|\b(under|below|less|fewer|up to|younger|lt|unter|bis|moins|menos|lower)\b")
_ABOVE = re.compile(r"[>≥]=?|\+|\b(over|above|more|older|greater|plus|up|at least|gt|ab|uber|mas|higher)\b")
_BETWEEN = re.compile(r"[-–—,]|\b(to|and|bis|a|through)\b")
_FILLERS = {"than", "or", "and", "to", "from", "between", "bis", "a", "de", "through", "aged", "age", "old"}
_DAYS = {"min": 1 / 1440, "minute": 1 / 1440, "hour": 1 / 24, "hr": 1 / 24, "day": 1, "week": 7}
_DAYS |= {"month": 365 / 12, "year": 365, "yr": 365}
_NOTHING = {"none", "never", "zero", "no"}
_STEP = re.compile(
    r"(?P<word>q|quarter|level|stage|grade|tier|week|phase|wave|year|day|month|step|round|band|decile|quintile)"
    r" ?(?P<number>\d{1,2})|(?P<place>\d{1,2})(?:st|nd|rd|th)(?P<noun> \w+)?"
)


class _Band(NamedTuple):
    low: float
    high: float
    words: frozenset[str]
    """Its unit, and whatever else it says."""


def banded(labels: Sequence[str]) -> Ranks:
    """Ranks, if the `folded` labels are ranges of one quantity that do not overlap."""
    bands = [band for label in labels if (band := _band(label))]
    if len(bands) < len(labels) or len({band.words for band in bands} - {frozenset()}) > 1:
        return None
    if any(band[:2] == (0, 0) for band in bands):  # Then "under 5" starts above nothing.
        bands = [band._replace(low=0) if -band.low == math.inf and band.high > 0 else band for band in bands]
    order = sorted(bands, key=lambda band: band[:2])
    is_apart = all(a.high <= b.low or math.isclose(a.high, b.low) for a, b in pairwise(order))
    is_amount = any(band.low < band.high for band in bands) or any(_periods(label) for label in labels)
    if not (is_apart and is_amount) or len({band[:2] for band in bands}) < len(bands):
        return None
    return [float(order.index(band)) for band in bands]


def stepped(labels: Sequence[str]) -> Ranks:
    """Ranks for "Level 1", "Level 2" or "1st", "2nd"."""
    steps = [step for label in labels if (step := _STEP.fullmatch(label))]
    ranks = [float(step["number"] or step["place"]) for step in steps]
    is_one_series = len({(step["word"], step["noun"]) for step in steps}) == 1
    return ranks if is_one_series and len(set(ranks)) == len(labels) else None


def _band(label: str) -> _Band | None:
    if label in _NOTHING:
        return _Band(0, 0, frozenset())
    label = re.sub(r"\ban? (?=year|month|week|day|hour)", "1 ", re.sub(r"[$€£¥%]", "", label))
    found = list(_NUMBER.finditer(label))
    if len(found) not in (1, 2):
        return None
    ends = [_value(number) for number in found]
    if len(found) == 2 and found[1]["size"] and not found[0]["size"]:
        shared = ends[0] * _SIZES[found[1]["size"]]  # "25-50k".
        ends[0] = shared if shared < ends[1] else ends[0]
    if periods := _periods(label):
        ends = [end * days for end, days in zip(ends, (periods[0], periods[-1]), strict=False)]
    rest = _NUMBER.sub(" ", label)
    words = {
        word.removesuffix("s") for word in re.findall(r"[^\W\d]+", _ABOVE.sub(" ", _BELOW.sub(" ", rest)))
    }
    said = frozenset(words - {filler.removesuffix("s") for filler in _FILLERS} - _DAYS.keys())
    if len(found) == 2:
        is_range = _BETWEEN.search(label[found[0].end() : found[1].start()]) and ends[0] < ends[1]
        return _Band(ends[0], ends[1], said) if is_range else None
    if _BELOW.search(rest):
        return _Band(-math.inf, ends[0], said)
    return _Band(ends[0], math.inf if _ABOVE.search(rest) else ends[0], said)


def _periods(label: str) -> list[float]:
    """The length in days of each unit of time that it names."""
    words = (word.removesuffix("s") for word in re.findall(r"[a-z]+", label))
    return [_DAYS[word] for word in words if word in _DAYS]


def _value(number: re.Match[str]) -> float:
    digits = number["digits"]
    if re.fullmatch(r"[1-9]\d{0,2}([, .]\d{3})+", digits):
        digits = re.sub(r"\D", "", digits)
    digits = re.sub(r"[, .](?=.*[, .])| ", "", digits).replace(",", ".")
    return float((number["sign"] or "") + digits) * _SIZES.get(number["size"], 1)
