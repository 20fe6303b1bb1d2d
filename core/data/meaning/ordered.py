"""Categories whose levels have an order."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from core import wording
from core.data.meaning import bands, scales
from core.data.meaning.base import Meaning
from core.data.meaning.labels import folded, is_non_answer
from core.data.recoding import as_categorical
from core.data.schema import Column, Scale, ScaleKind

MOST_LEVELS = 60
_LEAST_RANKED, _MOST_OFF_SCALE = 3, 4
_NUMBERED = re.compile(r"\(?(?P<number>\d{1,2})(?:\)? ?[-–=:.)]? ?\(?(?P<text>[^\W\d][^()]*)\)?)?")


@dataclass(frozen=True)
class Ordered(Meaning):
    ranked: tuple[Any, ...]
    off_scale: tuple[Any, ...]
    kind: ScaleKind

    undo = "Ignore the order"
    redo = "Put them in order"
    as_read = "the levels are taken in no order."

    @property
    def note(self) -> str:
        labels = [wording.shorten(wording.label(level), 30) for level in self.ranked]
        order = ", ".join(labels if len(labels) <= 7 else [*labels[:3], "…", labels[-1]])
        aside = wording.listing([f'"{wording.label(level)}"' for level in self.off_scale])
        beside = f" {aside} may join either side of a split." if aside else ""
        return f"in order, and split as ranges: {order}.{beside}"

    def columns(self, values: pd.Series) -> list[pd.Series]:
        coded = as_categorical(values).set_categories([*self.ranked, *self.off_scale], ordered=True)
        return [pd.Series(coded, values.index, name=values.name)]

    def describe(self, column: Column) -> Column:
        size = sum(level in self.ranked for level in column.levels)
        return replace(column, scale=Scale(size, self.kind)) if size > 1 else column


def find(name: str, levels: Sequence[Any], is_given: bool) -> Ordered | None:
    """`is_given`: the file says that `levels` are in order."""
    if len(levels) > MOST_LEVELS and not is_given:
        return None
    ranked, off_scale = _parted(levels)
    if len(ranked) < _LEAST_RANKED:
        return None
    order, kind = _known_order(ranked) or (None, "listed")
    if is_given:
        return Ordered(name, ranked, off_scale, _kind_if_arranged(ranked, order, kind))
    return Ordered(name, order, off_scale, kind) if order else None


def by_hand(name: str, levels: Sequence[Any], labels: Sequence[str]) -> Ordered | None:
    """The levels in the order of `labels`. Any that those leave out are off the scale."""
    level_of = {wording.label(level): level for level in levels}
    ranked = tuple(level_of[label] for label in dict.fromkeys(labels) if label in level_of)
    if len(ranked) < 2:
        return None
    kind = _kind_if_arranged(ranked, *(_known_order(ranked) or (None, "listed")))
    return Ordered(name, ranked, tuple(level for level in levels if level not in ranked), kind)


def _parted(levels: Sequence[Any]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    off_scale = tuple(filter(is_non_answer, levels))[:_MOST_OFF_SCALE]
    return tuple(level for level in levels if level not in off_scale), off_scale


def _kind_if_arranged(ranked: tuple[Any, ...], known: tuple[Any, ...] | None, kind: ScaleKind) -> ScaleKind:
    """A cycle may start anywhere. A scale that runs another way than its words cannot be said to rise."""
    if known and kind == "cycle":
        start = known.index(ranked[0])
        known = known[start:] + known[:start]
    return kind if known == ranked else "listed"


def _known_order(levels: tuple[Any, ...]) -> tuple[tuple[Any, ...], ScaleKind] | None:
    labels = [folded(wording.label(level)) for level in levels]
    readings: tuple[tuple[Callable[[Sequence[str]], scales.Ranks], ScaleKind], ...] = (
        (scales.on_cycle, "cycle"),
        (scales.rising, "rising"),
        (bands.banded, "rising"),
        (scales.listed, "listed"),
        (bands.stepped, "listed"),
        (_numbered, "listed"),
    )
    for ranks_of, kind in readings:
        if ranks := ranks_of(labels):
            return tuple(levels[place] for place in sorted(range(len(levels)), key=ranks.__getitem__)), kind
    return None


def _numbered(labels: Sequence[str]) -> scales.Ranks:
    """ "1 - Poor", "2", "3 - Good": numbers whose words are on a scale, or that name only its ends."""
    found = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
    ranks, texts = [float(match["number"]) for match in found], [m["text"] for m in found if m["text"]]
    if len(set(ranks)) < len(labels) or len(texts) < 2:
        return None
    named = {rank for rank, match in zip(ranks, found, strict=True) if match["text"]}
    names_ends = len(texts) < len(labels) and {min(ranks), max(ranks)} <= named
    return ranks if names_ends or scales.rising(texts) or scales.on_cycle(texts) else None
