"""Numbers as people write them: 1,234.5 and 1.234,5; $(12.00); 12%; 39 mm."""

# ruff: noqa: SIM905  (lists of words read best as text)

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa

from core.arrays import Floats, Ints, Mask
from core.data.reading.log import ColumnNote, quoted
from core.data.reading.types.digit_patterns import ShapeGroup

_CODES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB|ZAR|TRY|SGD|HKD|AED|IDR"
)
_CURRENCY = (
    rf"(?:[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪฿₫₦₱₴¢円元]|(?:{_CODES}|Rs\.?|Rp\.?|kr\.?|Fr\.|zł|Kč|Ft)(?![A-Za-z]))"
)
_SIGN = r"[-+−–(]"
_NUMBER = re.compile(
    rf"(?P<bound>[<>]=? ?|[≤≥] ?)?(?P<sign>{_SIGN})? ?(?:(?P<before>{_CURRENCY}|%) *(?P<inner>{_SIGN})? ?)?"
    r"(?P<digits>[.,]?9(?:[9.,'’ ]*9)?\.?)(?P<exponent>[eE][-+]?9{1,3})?(?P<shut>\)|-)?"
    rf"(?P<gap> *)(?P<after>{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,12}}(?:/[^\W\d_]{{1,4}})?[²³]?|°)?(?P<close> ?\))?"
    r"(?P<footnote> ?(?:[*†‡#]{1,3}|\[\w{1,2}\]))?"
)
_MONEY = re.compile(_CURRENCY)
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *[-–]|[-–] *({_CURRENCY})")
_DIGITS = {
    # Thousands come in threes, or in India in twos before the last three.
    ".": re.compile(r"(9*|9{1,3}([,'’ ])999(\2(999))*|9{1,2}(,99)+,999)(\.9*)?"),
    ",": re.compile(r"(9*|9{1,3}([.'’ ])999(\2(999))*)(,9+)?"),
}
_ADDRESS = re.compile(r"9+(\.999){3}|\+9{10,}")
"""Network addresses and telephone numbers."""
UNITS = frozenset(
    "mm cm m km in ft mi mg g kg lb lbs oz ml l cc s ms sec min mins h hr hrs yr yrs hour day week month year "
    "mph km/h m/s kmpl mpg "
    "hp bhp kw kwh w hz khz mhz ghz kb mb gb tb px ppm ppb mmhg bpm kcal ha m² m³ sqft ° °c °f ℃".split()
)
_SCALES = {"k": 1e3, "thousand": 1e3, "t": 1e12, "trillion": 1e12}
_SCALES |= dict.fromkeys(("m", "mn", "mio", "million"), 1e6) | dict.fromkeys(
    ("b", "bn", "mrd", "billion"), 1e9
)
_MULTIPLES = frozenset([*_SCALES, "lakh", "cr", "crore"]) - {"t"}
_SUFFIXES = ("k", "K", "M", "B", "T")
"""Without a currency sign, these are multiples only if the column bears it out: 12B may be a seat."""
_MULTIPLES_NOTE = "K, M and B were read as thousands, millions and billions."
_FLAGS = re.compile("[bcdefinprsuz]{1,3}")
"""Statistics offices mark figures with letters: b for a break in the series, e for estimated, p for provisional."""


@dataclass(frozen=True)
class NumberFormat:
    """How the cells of one shape write a number."""

    digits: tuple[int, int] = (0, 0)
    exponent: tuple[int, int] = (0, 0)
    marks: str = ".,"
    """The decimal marks under which the digits make sense."""
    negative: bool = False
    accounting: bool = False
    symbol: str = ""
    """A currency or percent sign."""
    unit: str = ""
    scale: float = 1
    has_footnote: bool = False
    bound: int = 0
    """-1 for a censored value such as <0.5, and 1 for one such as >200."""
    is_flagged: bool = False
    has_fraction: bool = False
    is_spaced: bool = False
    """Whether a space stands before the unit."""

    @property
    def may_be_label(self) -> bool:
        return self.unit in ("M", "B", "T") and not self.has_fraction


@lru_cache(maxsize=10_000)
def format_of(shape: str) -> NumberFormat | None:
    shape = re.sub("[\xa0\u2009\u202f]", " ", shape)
    if zero := _ACCOUNTING_ZERO.fullmatch(shape):
        return NumberFormat(symbol=zero[1] or zero[2], accounting=True)
    if not (found := _NUMBER.fullmatch(shape)):
        return None
    signs = "".join(found[part] or "" for part in ("sign", "inner", "shut", "close")).replace(" ", "")
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(found["digits"]))
    if not marks or signs not in ("", "+", "-", "−", "–", "()"):
        return None
    after = found["after"] or ""
    is_symbol = after in ("%", "‰") or _MONEY.fullmatch(after)
    is_money = found["before"] not in (None, "%") and after != "t"
    scale = _SCALES.get(after.lower(), 1) if is_money else 1
    unit = "" if is_symbol or scale > 1 else after
    if (unit and unit not in _SUFFIXES and not _may_be_unit(unit, bool(found["gap"]))) or (
        found["bound"] and (unit in _SUFFIXES or scale > 1)  # <=50K is a band.
    ):
        return None
    return NumberFormat(
        found.span("digits"),
        found.span("exponent"),
        marks,
        negative=signs not in ("", "+"),
        accounting=signs == "()" or bool(found["shut"]),
        symbol=found["before"] or (after if is_symbol else ""),
        unit=unit,
        scale=scale,
        has_footnote=bool(found["footnote"]),
        bound=0 if not found["bound"] else -1 if found["bound"][0] in "<≤" else 1,
        has_fraction=bool(re.search(r"[.,]9", found["digits"])),
        is_spaced=bool(found["gap"]),
    )


def _may_be_unit(unit: str, is_spaced: bool) -> bool:
    """3G, 11th, 12 Oak and 9 AM are labels. Without a space, only a known unit counts, and no single capital."""
    if unit.lower() in ("bn", "mn", "mio", "mrd"):
        return True
    if not is_spaced and (unit.lower() not in UNITS or (len(unit) == 1 and unit.isupper())):
        return False
    return unit == unit.lower() or _singular(unit) in UNITS


FormattedGroups = list[tuple[ShapeGroup, NumberFormat]]


def _with_multiples(spelled: FormattedGroups, is_asked: bool) -> FormattedGroups:
    """Reads K, M and B as multiples where the column has several of them, or fractions such as 66.71K."""
    units = {spelling.unit.lower() for _, spelling in spelled}
    scaled = [(group, spelling) for group, spelling in spelled if spelling.unit.lower() in _SCALES]
    suffixed = [spelling for _, spelling in scaled if spelling.unit in _SUFFIXES]
    is_mixed = len({_SCALES[spelling.unit.lower()] for _, spelling in scaled}) > 1
    is_varied = is_asked or sum(len(group.places) for group, _ in spelled) > 10
    has_fraction = any(spelling.has_fraction for _, spelling in scaled)
    if is_mixed:
        are_multiples = has_fraction or (is_varied and "k" in units) or not suffixed
    else:  # 273.15 K is a temperature, and 1.5T a magnet.
        is_close = any(not spelling.is_spaced or "" in units for spelling in suffixed) and "t" not in units
        are_multiples = is_close and (has_fraction or (is_varied and "k" in units))
    if not are_multiples or not units <= {"", *_SCALES}:
        return [
            (group, s) for group, s in spelled if s.unit not in _SUFFIXES or (s.unit == "k" and s.is_spaced)
        ]
    return [(group, replace(s, unit="", scale=_SCALES.get(s.unit.lower(), s.scale))) for group, s in spelled]


def _with_flags(spelled: FormattedGroups) -> FormattedGroups:
    """Letters behind numbers are flags, rather than a unit, if they vary or only some of the numbers have them."""
    units = {spelling.unit for _, spelling in spelled}
    if (
        len(units) < 2
        or not all(_FLAGS.fullmatch(unit) for unit in units - {""})
        or units - {""} <= _FLAG_LIKE
    ):
        return spelled
    return [(group, replace(s, unit="", is_flagged=bool(s.unit))) for group, s in spelled]


_FLAG_LIKE = UNITS | {"bed", "pcs", "pc", "cr"}


def _with_bounds(spelled: FormattedGroups, is_asked: bool) -> FormattedGroups:
    """<0.5 is a censored value among measurements. In a short scale such as 1, 2, 3, >3 it is a level."""
    exact = [(group, spelling) for group, spelling in spelled if not spelling.bound]
    n_distinct = sum(len(group.places) for group, _ in exact)
    are_measured = n_distinct > 10 or (n_distinct > 1 and any(s.has_fraction for _, s in exact))
    return spelled if are_measured or is_asked else exact


def _values(group: ShapeGroup, spelling: NumberFormat, mark: str) -> Floats:
    if spelling.digits == (0, 0):
        return np.zeros(len(group.places))
    kept = [place for place in range(*spelling.digits) if group.shape[place] in ("9", mark)]
    characters = group.characters([*kept, *range(*spelling.exponent)])
    characters[characters == ord(",")] = ord(".")
    starts = np.arange(len(characters) + 1, dtype=np.int32) * characters.shape[1]
    texts = pa.StringArray.from_buffers(len(characters), pa.py_buffer(starts), pa.py_buffer(characters))
    values = texts.cast(pa.float64()).to_numpy() * (-1 if spelling.negative else 1)
    with np.errstate(over="ignore"):
        return values if spelling.scale == 1 else np.round(values * spelling.scale, 3)


ANNOTATIONS: dict[str, Callable[[NumberFormat], bool]] = {
    _MULTIPLES_NOTE: lambda spelling: spelling.scale > 1 and not spelling.symbol,
    "letters that flag a number, such as e for estimated, were dropped.": lambda spelling: (
        spelling.is_flagged
    ),
    "values below a limit, such as <0.5, were read as half of that limit or of the lowest value.": (
        lambda spelling: spelling.bound < 0
    ),
    "values above a limit, such as >200, were read as just above it.": lambda spelling: spelling.bound > 0,
}
"""Cells that are more than a plain number, by the note that they get."""


class Numbers:
    """The cells of a column that are written as numbers. `counts` says how often each text occurs."""

    def __init__(self, groups: list[ShapeGroup], counts: Ints, is_asked: bool = False) -> None:
        """`is_asked`: the column is known to hold numbers."""
        self.counts = counts
        spelled = [(group, spelling) for group in groups if (spelling := format_of(group.shape))]
        spelled = _with_bounds(_with_flags(_with_multiples(spelled, is_asked)), is_asked)
        self.unit = self._unit(spelled)
        self.spelled = [pair for pair in spelled if _singular(pair[1].unit) in ("", self.unit)]
        votes, self.ambiguous_mark, n_ambiguous = Counter[str](), "", 0
        for group, spelling in self.spelled:
            written = set(group.shape[slice(*spelling.digits)]) & {".", ","}
            if len(spelling.marks) == 1:
                votes[spelling.marks] += self._size(group)
            elif written and (zeros := self._starting_with_zero(group, spelling)):
                votes[written.pop()] += zeros  # Thousands never start with 0, as 0,123 does.
            elif written:
                self.ambiguous_mark, n_ambiguous = written.pop(), n_ambiguous + self._size(group)
        # One slip such as 1,23 among a thousand cells such as 12,345 does not make them all decimals.
        if votes[self.ambiguous_mark] < 0.02 * n_ambiguous:
            del votes[self.ambiguous_mark]
        self.mark = max(votes, key=votes.__getitem__, default=None)
        """The decimal mark, if the column can tell."""
        are_ungrouped = all(
            len(group.shape[slice(*s.digits)].replace("9", "")) < 2 for group, s in self.spelled
        )
        self.has_both_marks = len(votes) == 2 and not self.ambiguous_mark and are_ungrouped
        """Whether it has 1,5 beside 2.5, as when several people have typed, and no thousands marks."""

    def _size(self, group: ShapeGroup) -> int:
        return int(self.counts[group.places].sum())

    def _starting_with_zero(self, group: ShapeGroup, spelling: NumberFormat) -> int:
        return int(self.counts[group.places] @ (group.characters([spelling.digits[0]])[:, 0] == ord("0")))

    def _unit(self, spelled: FormattedGroups) -> str:
        """The unit that the whole column is in. With several, the numbers could not be compared."""
        sizes = Counter[str]()
        for group, spelling in spelled:
            sizes[_singular(spelling.unit)] += self._size(group)
        bare = sizes.pop("", 0)
        unit = max(sizes, key=sizes.__getitem__, default="")
        if sizes[unit] < 0.95 * sizes.total() or (bare and unit in _MULTIPLES):
            return ""
        return unit if unit in UNITS or sizes[unit] > 4 * bare else ""

    @property
    def has_hundreds(self) -> bool:
        """Whether it has whole numbers of three digits, as a column that runs into the thousands would."""
        return any(group.shape[slice(*spelling.digits)] == "999" for group, spelling in self.spelled)

    @property
    def are_codes(self) -> bool:
        """Whether the digits are labels: with leading zeros, or too many for a number to keep."""
        if all(_ADDRESS.fullmatch(group.shape) for group, _ in self.spelled):
            return bool(self.spelled)
        whole = [(group, spelling) for group, spelling in self.spelled if not group.shape.strip("9")]
        if sum(self._size(group) for group, _ in whole) <= 0.9 * sum(self._size(g) for g, _ in self.spelled):
            return False
        lengths = {len(group.shape) for group, _ in whole}
        zeros = sum(self._starting_with_zero(*pair) for pair in whole if len(pair[0].shape) > 1)
        one_slip = zeros == 1 and len(lengths) > 1 and self.counts.sum() > 100
        return (zeros > 0 and not one_slip) or (min(lengths) >= 15 and max(lengths) >= 16)

    def read(self, mark: str) -> Floats:
        """Each text's number, or NaN."""
        values = np.full(len(self.counts), np.nan)
        for group, spelling in self.spelled:
            if mark in spelling.marks:
                values[group.places] = _values(group, spelling, mark)
            elif self.has_both_marks:
                values[group.places] = _values(group, spelling, spelling.marks)
        censored = [(group, spelling) for group, spelling in self.spelled if spelling.bound]
        lowest = (
            np.fmin.reduce(values[~self.where(lambda spelling: bool(spelling.bound))], initial=np.inf)
            if censored
            else 0
        )
        for group, spelling in censored:
            limit = values[group.places]
            last_digit = 10.0 ** -len(group.shape[slice(*spelling.digits)].partition(mark)[2])
            halved = (np.minimum(limit, lowest) if lowest > 0 else limit) / 2
            values[group.places] = np.where(
                (spelling.bound < 0) & (limit > 0), halved, limit + spelling.bound * last_digit
            )
        return values

    def where(self, test: Callable[[NumberFormat], bool]) -> Mask:
        """The texts whose spelling passes `test`."""
        found = np.zeros(len(self.counts), bool)
        for group, spelling in self.spelled:
            found[group.places] = test(spelling)
        return found

    @property
    def sign(self) -> str:
        """The currency sign, percent sign or unit of the cells that have one, if they agree."""
        signs = {spelling.symbol or spelling.unit for _, spelling in self.spelled} - {"", *_SUFFIXES}
        return signs.pop() if len(signs) == 1 else ""

    def remarks(self, mark: str) -> list[ColumnNote]:
        read = [(group, spelling) for group, spelling in self.spelled if mark in spelling.marks]
        written = {sign for group, spelling in read for sign in group.shape[slice(*spelling.digits)]} - {"9"}
        symbols = {spelling.symbol for _, spelling in read}
        money = sorted(symbols - {"", "%"})
        zero = any(spelling.digits == (0, 0) for _, spelling in read)
        texts = {
            "the comma was read as the decimal mark.": mark == ","
            and "," in written
            and not self.has_both_marks,
            "both the comma and the point were read as decimal marks.": self.has_both_marks,
            "thousands marks were dropped.": written - {mark},
            "percent signs were dropped, so 12% is 12.": "%" in symbols,
            "only some cells have a percent sign; check that all are on one scale.": {"", "%"} <= symbols,
            f"the sign {quoted(money)} was dropped.": len(money) == 1,
            f"the signs {quoted(money)} were dropped, and the amounts were not converted.": len(money) > 1,
            "amounts in brackets or with a minus behind them are negative.": any(
                spelling.accounting and spelling.negative for _, spelling in read
            ),
            _MULTIPLES_NOTE: any(s.scale > 1 and s.symbol for _, s in read),
            "footnote marks behind numbers were dropped.": any(s.has_footnote for _, s in read),
            "a currency sign with a dash was read as 0.": zero,
            f"the unit {quoted([next((s.unit for _, s in read if s.unit), '')])} was dropped.": self.unit,
        }
        return [ColumnNote(text) for text, applies in texts.items() if applies]


def _singular(unit: str) -> str:
    return unit.lower().removesuffix("s") if len(unit) > 3 else unit.lower()
