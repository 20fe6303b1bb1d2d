"""What the reader tells the user: each thing skipped, repaired, merged or assumed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from core import wording
from core.arrays import Ints


@dataclass(frozen=True)
class Doubt:
    """A reading that the file could not settle, with the other reading on offer."""

    note: str
    offer: str
    """The other reading, as the label of a button."""
    overrides: dict[str, Any]

    def added_to(self, choices: dict[str, Any]) -> dict[str, Any]:
        """Reading choices with this offer taken up."""
        return _merged(choices, self.overrides)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return list(dict.fromkeys(old + new)) if isinstance(old, list) else new


@dataclass(frozen=True)
class ColumnNote:
    """A note on one column, worded without its name, so that columns with the same remark share a line."""

    text: str
    offer: str = ""
    overrides: dict[str, Any] = field(default_factory=dict)


@dataclass
class Log:
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    chosen: dict[str, Any] = field(default_factory=dict)

    def note(self, text: str, offer: str = "", **overrides: Any) -> None:
        self.notes.append(text)
        if offer:
            self.doubts.append(Doubt(text, offer, overrides))

    def note_columns(self, remarks: Iterable[tuple[str, ColumnNote]]) -> None:
        shared: dict[str, dict[str, ColumnNote]] = {}
        for name, remark in remarks:
            shared.setdefault(remark.text, {})[name] = remark
        for text, by_name in shared.items():
            alike = list(by_name.values())
            overrides = reduce(_merged, (remark.overrides for remark in alike))
            self.note(f"{quoted(by_name, most=8)}: {text}", alike[0].offer, **overrides)


def quoted(texts: Iterable[str], most: int = 4) -> str:
    return wording.listing([f'"{wording.shorten(text, 60)}"' for text in texts], most=most)


def rows_named(numbers: Sequence[int] | Ints) -> str:
    """ "row 7", "rows 3 to 9" or "rows 2, 5 and 40 others", from ascending row numbers."""
    if len(numbers) == 1:
        return f"row {numbers[0]}"
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"rows {numbers[0]} to {numbers[-1]}"
    named = [str(number) for number in numbers[:6]]
    if len(numbers) > 6:
        named[5] = wording.count(len(numbers) - 5, "other")
    return f"rows {wording.listing(named)}"
