"""Cells that list several answers, as a form's tick boxes give: "Email, Live chat, Post"."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from core import wording
from core.data.meaning.base import Meaning
from core.data.recoding import Option, as_categorical
from core.data.schema import Column

MOST_COMBINATIONS = 20_000
_SEPARATORS = ";|,"
_MOST_OPTIONS = 30
_LEAST_ROWS = 3


@dataclass(frozen=True)
class SeveralAnswers(Meaning):
    options: tuple[Option, ...]
    n_rare: int
    """How many further answers were too rare for a column."""

    undo = "Keep whole cells"
    redo = "Split the answers"
    as_read = "each cell is one level, though it may list several answers."

    @property
    def note(self) -> str:
        named = wording.listing([f'"{wording.shorten(each.text, 30)}"' for each in self.options], most=5)
        rare = f" {wording.count(self.n_rare, 'rare answer')} got none." if self.n_rare else ""
        return f"cells list several answers, so each became a yes/no column: {named}. An empty cell lists none.{rare}"

    def columns(self, values: pd.Series) -> list[pd.Series]:
        cells = pd.Series(as_categorical(values), values.index)
        return [option.apply(cells) for option in self.options]

    def describe(self, column: Column) -> Column:
        return replace(column, option=next(each for each in self.options if each.name == column.name))


def find(name: str, counts: Mapping[Any, int]) -> SeveralAnswers | None:
    """Given the rows of each distinct cell."""
    if not all(isinstance(cell, str) for cell in counts):
        return None
    for separator in _SEPARATORS:
        if sum(separator in cell for cell in counts) >= 2 and (found := _split_at(name, counts, separator)):
            return found
    return None


def _split_at(name: str, counts: Mapping[str, int], separator: str) -> SeveralAnswers | None:
    rows, text_of = Counter[str](), dict[str, str]()
    places: dict[str, set[tuple[bool, bool]]] = {}
    for cell, count in counts.items():
        texts = [text for part in cell.split(separator) if (text := part.strip())]
        keys = [text.replace(" ", "") for text in texts]
        rows.update(dict.fromkeys(keys, count))
        for place, (key, text) in enumerate(zip(keys, texts, strict=True)):
            text_of[key] = min(text, text_of.get(key, text))
            places.setdefault(key, set()).add((place == 0, place == len(keys) - 1))
    common = sorted((key for key in rows if rows[key] >= _LEAST_ROWS), key=lambda key: (-rows[key], key))
    common = common[:_MOST_OPTIONS]
    # In "Austin, TX" or "Smith, Ann" each part keeps its place. An answer moves as others are ticked.
    n_moving = sum(len(places[key]) > 1 for key in common)
    is_number = [key.lstrip("$€£").replace(".", "").isdigit() for key in common]
    has_thousands = separator == "," and any(key[:3] == "000" for key in common)
    covers = sum(rows[key] for key in common) >= 0.8 * rows.total()
    if n_moving < max(2, len(common) / 2) or not covers or has_thousands or len(counts) <= len(common):
        return None
    if separator == "," and all(is_number) and all(cell.count(",") <= 1 for cell in counts):
        return None  # Decimal commas.
    options = tuple(Option(name, text_of[key], separator) for key in common)
    return SeveralAnswers(name, options, len(rows) - len(common))
