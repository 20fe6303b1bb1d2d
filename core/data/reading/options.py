"""The reading choices that a user can override. All are plain JSON, and `None` leaves one to the reader."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.data.schema import Kind
from core.errors import InputError

ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "utf_16_le": "Unicode (UTF-16, unmarked)",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese (Shift-JIS)",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
}
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Vertical bar",
    ":": "Colon",
    "::": "Two colons",
    "~": "Tilde",
    "^": "Caret",
    " ": "Spaces",
    "  ": "Two or more spaces",
    "": "None: one column",
}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """The row with the column names, counted from 1 as in a spreadsheet; 0 if there is none."""
    keep_rows: list[int] = field(default_factory=list)
    """Rows below the header to keep, though they look like totals, units or footnotes."""
    skip_rows: list[int] = field(default_factory=list)
    decimal: str | None = None
    """The decimal mark in columns that cannot tell by themselves, such as one of `1,234` and `5,678`."""
    date_order: str | None = None
    """The order of day, month and year in columns that cannot tell by themselves."""
    na_is_missing: bool | None = None
    """Whether `NA`, `None` and the like are gaps where they stand among levels."""
    merge_case: bool | None = None
    """Whether levels that differ only in letter case are one."""
    types: dict[str, Kind] = field(default_factory=dict)
    missing: dict[str, list[str]] = field(default_factory=dict)
    """For each column, further values that mean "missing"."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        """Options from a caller, a link or a saved file, where anything may be wrong."""
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if name not in _VALID:
                raise InputError(f'There is no reading choice "{name}". There are: {", ".join(_VALID)}.')
            if not _VALID[name](value):
                raise InputError(f'The reading choice "{name}" cannot be {value!r}.')
        return cls(**given)


Check = Callable[[Any], bool]


def _one_of(*allowed: str) -> Check:
    return lambda value: isinstance(value, str) and value in allowed


def _list_of(check: Check) -> Check:
    return lambda value: isinstance(value, list) and all(map(check, value))


def _by_column(check: Check) -> Check:
    return lambda value: isinstance(value, dict) and all(map(check, value.values()))


def _is_row(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**31


def _is_separator(value: Any) -> bool:
    return isinstance(value, str) and (
        value in SEPARATORS or (len(value) == 1 and value.isascii() and value not in '"\r\n\0')
    )


_VALID: dict[str, Check] = {
    "encoding": lambda value: isinstance(value, str),
    "separator": _is_separator,
    "sheet": lambda value: isinstance(value, str),
    "header_row": _is_row,
    "keep_rows": _list_of(_is_row),
    "skip_rows": _list_of(_is_row),
    "decimal": _one_of(".", ","),
    "date_order": _one_of(*DATE_ORDERS),
    "na_is_missing": lambda value: isinstance(value, bool),
    "merge_case": lambda value: isinstance(value, bool),
    "types": _by_column(_one_of("number", "date", "category")),
    "missing": _by_column(_list_of(lambda value: type(value) in (str, int, float))),
}
