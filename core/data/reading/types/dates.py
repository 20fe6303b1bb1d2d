"""Dates in the usual spellings. The order of day and month is decided from the whole column."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.arrays import Floats, Ints
from core.data.reading.log import ColumnNote
from core.data.reading.types.digit_patterns import ShapeGroup
from core.data.reading.types.times import on_24_hours
from core.data.schema import DAY

_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio januari janner",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz mars marzo marco maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
LAST_SHORT_YEAR = 39
"""Two-digit years up to this one are in the 2000s."""

_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>9999|99)"
_CLOCK = (
    r"(?P<hour>99?)[:.](?P<minute>99)(?:[:.](?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}[SDE]T)?(?:(?P<side>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?)"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_PATTERNS = [
    re.compile(_WEEKDAY + pattern, re.IGNORECASE)
    for pattern in (
        *(
            rf"{date}(?:(?:T|,? +| at |:){_CLOCK})?"
            for date in (
                r"(?P<year>9999)(?P<by>[-/.]|\. )(?P<month>99?)(?P=by)(?P<day>99?)\.?",
                r"(?P<year>9999)[年년] ?(?P<month>99?)[月월] ?(?P<day>99?)[日일]",
                rf"(?P<first>99?)(?P<by>[-/])(?P<middle>99?)(?P=by){_YEAR}",
                r"(?P<first>99?)(?P<by>\. ?)(?P<middle>99?)(?P=by)(?P<year>9999)",
                r"(?P<first>99)(?P<by>\.)(?P<middle>99)\.(?P<year>99)",  # Not 1.2.10, which is a version.
                rf"{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, ?| de )?{_YEAR}",
                rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
                rf"(?P<year>9999)[-/ ]{_NAME}[-/ ]{_DAY}",
            )
        ),
        rf"{_NAME} +{_DAY} {_CLOCK} (?P<year>9999)",
        rf"{_NAME}(?:[-/ ]|, )(?P<year>9999)",
        rf"{_NAME}-(?P<year>99)",
        rf"(?P<year>9999)[-/ ]{_NAME}",
        r"(?P<year>9999)[-/M](?P<month>99)",
        r"(?P<month>99?)[-/](?P<year>9999)",
    )
]


@dataclass(frozen=True)
class DateFormat:
    found: re.Match[str]
    month: int | None
    """The month, if it is written as a name."""

    def text(self, part: str) -> str:
        return self.found.groupdict().get(part) or ""


@lru_cache(maxsize=10_000)
def format_of(shape: str) -> DateFormat | None:
    for pattern in _PATTERNS if "99" in shape else ():
        if found := pattern.fullmatch(shape):
            name = found.groupdict().get("name")
            plain = unicodedata.normalize("NFD", name or "").encode("ascii", "ignore").decode().lower()
            if name is None or plain in MONTHS:
                return DateFormat(found, MONTHS.get(plain))
    return None


def seconds_at(year: Ints, month: Ints, day: Ints) -> Floats:
    """Seconds since 1970, or NaN where there is no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    valid = (year >= 1000) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(valid, days.view(np.int64) * float(DAY), np.nan)


class Dates:
    """The cells of a column that are written as dates. `counts` says how often each text occurs."""

    def __init__(self, groups: list[ShapeGroup], counts: Ints) -> None:
        self.counts = counts
        self.spellings: list[DateFormat] = []
        self.year, self.month, self.day = np.zeros((3, len(counts)), np.int64)
        self.is_ambiguous = np.zeros(len(counts), bool)
        """Where day and month are both numbers before the year. They are stored as if day first."""
        self.has_short_year, self.clock, self.zone = (
            np.zeros_like(self.is_ambiguous),
            *np.zeros((2, len(counts))),
        )
        for group in groups:
            if spelling := format_of(group.shape):
                self.spellings.append(spelling)
                self._take_in(group, spelling)
        self.zones_differ = len(np.unique(self.zone[self.year > 0])) > 1
        self.readings = {order: self._read(order) for order in self._orders()}
        valid = {order: counts[~np.isnan(values)].sum() for order, values in self.readings.items()}
        self.orders = [order for order in valid if valid[order] == max(valid.values())]
        """The orders that fit the most cells."""

    def _take_in(self, group: ShapeGroup, spelling: DateFormat) -> None:
        def part(*names: str, otherwise: int = 0) -> Ints | int:
            name = next(filter(spelling.text, names), None)
            return group.integers(spelling.found.span(name)) if name else otherwise

        at = group.places
        self.year[at], self.day[at] = part("year"), part("day", "first", otherwise=1)
        self.month[at] = spelling.month or part("month", "middle")
        self.is_ambiguous[at], self.has_short_year[at] = (
            bool(spelling.text("first")),
            len(spelling.text("year")) == 2,
        )
        if spelling.text("hour"):
            hour = on_24_hours(np.asarray(part("hour")), spelling.text("half"))
            minute = part("minute")
            second = part("second") + part("fraction") / 10 ** len(spelling.text("fraction"))
            valid = (hour <= 24) & (minute < 60) & (second < 61)
            self.clock[at] = np.where(valid, hour * 3600 + minute * 60 + second, np.nan)
            side = -1 if spelling.text("side") == "-" else 1
            self.zone[at] = side * (part("zone_hour") * 3600 + part("zone_minute") * 60)

    def _orders(self) -> list[str]:
        if not self.is_ambiguous.any():
            return ["dmy"]
        padded = all(len(s.text("first")) != 1 for s in self.spellings)
        return (
            ["dmy", "mdy", "ymd"]
            if padded and self.has_short_year[self.is_ambiguous].all()
            else ["dmy", "mdy"]
        )

    def _read(self, order: str) -> Floats:
        year, month, day = self.year, self.month, self.day
        if order == "mdy":
            month, day = np.where(self.is_ambiguous, day, month), np.where(self.is_ambiguous, month, day)
        if order == "ymd":
            year, day = np.where(self.is_ambiguous, day, year), np.where(self.is_ambiguous, year, day)
        year = year + self.has_short_year * np.where(year <= LAST_SHORT_YEAR, 2000, 1900)
        return seconds_at(year, month, day) + self.clock - self.zone * self.zones_differ

    @property
    def order(self) -> str | None:
        """The order, if the column can tell. Year first is rare, so it needs a sign of its own."""
        orders = [order for order in self.orders if order != "ymd"] or self.orders
        return (
            orders[0] if self.is_ambiguous.any() and len(orders) == 1 and not self._looks_year_first else None
        )

    @property
    def _looks_year_first(self) -> bool:
        """Whether, read day first, a few neighbouring days of the month would recur through decades."""
        if "ymd" not in self.orders or len(self.orders) == 1:
            return False
        first, last = self.day[self.is_ambiguous], self.year[self.is_ambiguous]
        return bool(first.min() > 1 and first.max() < 28 and np.ptp(first) < 10 and np.ptp(last) > 20)

    @property
    def are_seasons(self) -> bool:
        """Whether they are spans such as 2010-11, which only look like a year and a month."""
        spans = all(s.text("month") and not s.text("day") for s in self.spellings)
        return spans and bool(((self.year + 1) % 100 == self.month)[self.year > 0].all())

    def likeliest(self, european: bool) -> str:
        """The best guess where nothing tells: the order that spaces the dates evenly, or the file's habit."""
        if self._looks_year_first:
            return "ymd"
        day_first, month_first = (_unevenness(self.readings[order]) for order in ("dmy", "mdy"))
        if max(day_first, month_first) > 5 * min(day_first, month_first):
            return "dmy" if day_first < month_first else "mdy"
        has_dots_or_dashes = any(s.text("by") != "/" for s in self.spellings if s.text("first"))
        return "dmy" if european or has_dots_or_dashes else "mdy"

    def remarks(self) -> list[ColumnNote]:
        span = f"{1901 + LAST_SHORT_YEAR} to {2000 + LAST_SHORT_YEAR}"
        texts = {
            f"two-digit years were read as {span}.": self.has_short_year.any(),
            "the times are in several zones, and were converted to UTC.": self.zones_differ,
            "the time zone was dropped; times are as written.": self.zone.any() and not self.zones_differ,
            "a month without a day was read as its first day.": any(
                not spelling.text("day") and not spelling.text("first") for spelling in self.spellings
            ),
        }
        return [ColumnNote(text) for text, applies in texts.items() if applies]


def _unevenness(seconds: Floats) -> float:
    """The longest gap between dates, over the usual one."""
    gaps = np.diff(np.unique(seconds[~np.isnan(seconds)] // DAY))
    return float(gaps.max() / np.median(gaps)) if len(gaps) > 2 else 1.0


def from_numbers(values: Floats) -> tuple[Floats, str]:
    """Seconds since 1970 from numbers that stand for dates, and which kind of number they were taken for."""
    known = np.isfinite(values) & (np.abs(values) < 2.5e14)
    typical = np.median(values[known]) if known.any() else 0
    whole = np.where(known, values, 0).astype(np.int64)
    if 1000 <= typical < 2200:
        return seconds_at(whole * (whole < 10_000), np.ones_like(whole), np.ones_like(whole)), "years"
    if 1e7 <= typical < 3e7:
        year = whole * (whole < 1e8) // 10_000
        return seconds_at(year, whole // 100 % 100, whole % 100), "year, month and day"
    for n_parts in (1, 2, 3):  # Followed by the hour; the minute too; the second too.
        if 19e6 <= typical / 100**n_parts < 21e6:
            date, clock = np.divmod(whole * 100 ** (3 - n_parts) * (whole < 1e8 * 100**n_parts), 10**6)
            hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
            time = np.where(
                (hour < 24) & (minute < 60) & (second < 60), hour * 3600 + minute * 60 + second, np.nan
            )
            seconds = seconds_at(date // 10_000, date // 100 % 100, date % 100) + time
            if np.isfinite(seconds[known]).mean() > 0.9:
                return seconds, "year, month, day and time"
    if typical < 1e6:
        days = np.where(known & (values > 0) & (values < 1e6), values, np.nan)
        return np.round((days - 25_569) * DAY), "a spreadsheet's count of days"
    seconds = np.where(known, values, np.nan) / (1000 if typical > 1e11 else 1)
    return np.where(np.abs(seconds) < 1e11, seconds, np.nan), "Unix time"
