"""Numbers as people write them: 1,234.5 and 1.234,5; $(12.00); 12%; 39 mm."""

# ruff: noqa: SIM905  (lists of words read best as text)

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from core.arrays import Floats, Ints
from core.data.reading.log import Remark, quoted
from core.data.reading.types.digit_patterns import Group

_CODES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|RUB|ZAR|TRY|SGD|HKD|AED|IDR"
)
_CURRENCY = (
    rf"(?:[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪฿₫₦₱₴¢円元]|(?:{_CODES}|Rs\.?|Rp\.?|kr\.?|Fr\.|zł|Kč|Ft)(?![A-Za-z]))"
)
_SIGN = r"[-+−–(]"
_NUMBER = re.compile(
    rf"(?P<sign>{_SIGN})? ?(?:(?P<before>{_CURRENCY}|%) *(?P<inner>{_SIGN})? ?)?"
    r"(?P<digits>[.,]?9(?:[9.,'’ ]*9)?\.?)(?P<exponent>[eE][-+]?9{1,3})?(?P<shut>\)|-)?"
    rf"(?P<gap> *)(?P<after>{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,12}}(?:/[^\W\d_]{{1,4}})?[²³]?|°)?(?P<close> ?\))?"
    r"(?P<footnote> ?(?:[*†‡]{1,3}|\[\w{1,2}\]))?"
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
_SCALES = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
"""Only after a currency sign: elsewhere m is as likely to be metres."""
_MULTIPLES = frozenset("k m b bn mn mio thousand million billion lakh cr crore".split())


@dataclass(frozen=True)
class Spelling:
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


@lru_cache(maxsize=10_000)
def spelling_of(shape: str) -> Spelling | None:
    shape = re.sub("[\xa0\u2009\u202f]", " ", shape)
    if zero := _ACCOUNTING_ZERO.fullmatch(shape):
        return Spelling(symbol=zero[1] or zero[2], accounting=True)
    if not (found := _NUMBER.fullmatch(shape)):
        return None
    signs = "".join(found[part] or "" for part in ("sign", "inner", "shut", "close")).replace(" ", "")
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(found["digits"]))
    if not marks or signs not in ("", "+", "-", "−", "–", "()"):
        return None
    after = found["after"] or ""
    is_symbol = after in ("%", "‰") or _MONEY.fullmatch(after)
    scale = _SCALES.get(after.lower(), 1) if found["before"] not in (None, "%") else 1
    unit = "" if is_symbol or scale > 1 else after
    # 3G, 11th and 12B are labels. Without a space, only a known unit counts, and no single capital.
    if unit and not found["gap"] and (unit.lower() not in UNITS or (len(unit) == 1 and unit.isupper())):
        return None
    if unit != unit.lower() and _singular(unit) not in ("", *UNITS):  # 12 Oak, 9 AM.
        return None
    return Spelling(
        found.span("digits"),
        found.span("exponent"),
        marks,
        negative=signs not in ("", "+"),
        accounting=signs == "()" or bool(found["shut"]),
        symbol=found["before"] or (after if is_symbol else ""),
        unit=unit,
        scale=scale,
        has_footnote=bool(found["footnote"]),
    )


def _values(group: Group, spelling: Spelling, mark: str) -> Floats:
    if spelling.digits == (0, 0):
        return np.zeros(len(group.places))
    kept = [place for place in range(*spelling.digits) if group.shape[place] in ("9", mark)]
    characters = group.characters([*kept, *range(*spelling.exponent)])
    characters[characters == ord(",")] = ord(".")
    starts = np.arange(len(characters) + 1, dtype=np.int32) * characters.shape[1]
    texts = pa.StringArray.from_buffers(len(characters), pa.py_buffer(starts), pa.py_buffer(characters))
    with np.errstate(over="ignore"):
        return texts.cast(pa.float64()).to_numpy() * (
            -spelling.scale if spelling.negative else spelling.scale
        )


class Numbers:
    """The cells of a column that are written as numbers. `counts` says how often each text occurs."""

    def __init__(self, groups: list[Group], counts: Ints) -> None:
        self.counts = counts
        spelled = [(group, spelling) for group in groups if (spelling := spelling_of(group.shape))]
        self.unit = self._unit(spelled)
        self.spelled = [pair for pair in spelled if _singular(pair[1].unit) in ("", self.unit)]
        votes, self.two_ways, n_two_ways = Counter[str](), "", 0
        for group, spelling in self.spelled:
            written = set(group.shape[slice(*spelling.digits)]) & {".", ","}
            if len(spelling.marks) == 1:
                votes[spelling.marks] += self._size(group)
            elif written and (zeros := self._starting_with_zero(group, spelling)):
                votes[written.pop()] += zeros  # Thousands never start with 0, as 0,123 does.
            elif written:
                self.two_ways, n_two_ways = written.pop(), n_two_ways + self._size(group)
        # One slip such as 1,23 among a thousand cells such as 12,345 does not make them all decimals.
        if votes[self.two_ways] < 0.02 * n_two_ways:
            del votes[self.two_ways]
        self.mark = max(votes, key=votes.__getitem__, default=None)
        """The decimal mark, if the column can tell."""
        are_ungrouped = all(
            len(group.shape[slice(*s.digits)].replace("9", "")) < 2 for group, s in self.spelled
        )
        self.has_both_marks = len(votes) == 2 and not self.two_ways and are_ungrouped
        """Whether it has 1,5 beside 2.5, as when several people have typed, and no thousands marks."""

    def _size(self, group: Group) -> int:
        return int(self.counts[group.places].sum())

    def _starting_with_zero(self, group: Group, spelling: Spelling) -> int:
        return int(self.counts[group.places] @ (group.characters([spelling.digits[0]])[:, 0] == ord("0")))

    def _unit(self, spelled: list[tuple[Group, Spelling]]) -> str:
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
        return values

    def remarks(self, mark: str) -> list[Remark]:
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
            "K, M and B were read as thousands, millions and billions.": any(s.scale > 1 for _, s in read),
            "footnote marks behind numbers were dropped.": any(s.has_footnote for _, s in read),
            "a currency sign with a dash was read as 0.": zero,
            f"the unit {quoted([next((s.unit for _, s in read if s.unit), '')])} was dropped.": self.unit,
        }
        return [Remark(text) for text, applies in texts.items() if applies]


def _singular(unit: str) -> str:
    return unit.lower().removesuffix("s") if len(unit) > 3 else unit.lower()
