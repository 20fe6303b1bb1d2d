"""The spellings of yes and no, and which of an outcome's classes is the yes side."""

# ruff: noqa: SIM905  (lists of words read best as text, in any alphabet)

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core import wording
from core.data.meaning.base import Meaning
from core.data.meaning.labels import folded, is_non_answer
from core.data.recoding import Recoding

_YES = (
    "yes y true t 1 1.0 ja j oui sí sì s sim tak ano igen kyllä da да evet ναι wahr vrai verdadero vero waar"
)
_NO = "no n false f 0 0.0 nein non não nee nie nej nei ne nem ei nu нет hayır όχι falsch faux falso onwaar"
_SIDE = {folded(word): side for side, words in ((True, _YES), (False, _NO)) for word in words.split()}
_EVENTS = {
    folded(word)
    for word in "won win gewonnen gagné ganado ganada ganho vinto approved accepted granted converted positive "
    "pos present".split()
}
"""The yes side of a pair such as Won and Lost."""
_MOST_LEVELS = 24


@dataclass(frozen=True)
class YesNo(Meaning):
    spellings: tuple[tuple[str, str], ...]

    undo = "Keep them apart"
    redo = "Merge them"
    as_read = "the spellings of yes and no are kept apart."

    @property
    def note(self) -> str:
        merged: dict[str, list[str]] = {}
        for written, level in self.spellings:
            merged.setdefault(level, []).append(f'"{written}"')
        readings = [f'{wording.listing(written)} as "{level}"' for level, written in merged.items()]
        return f"spellings of one answer were merged, reading {'; '.join(readings)}."

    @property
    def recoding(self) -> Recoding:
        return Recoding(spellings=self.spellings)


def find(name: str, counts: Mapping[Any, int]) -> YesNo | None:
    """Given each level's rows. All must be a yes, a no or a non-answer, with several spellings on one side."""
    if not 2 < len(counts) <= _MOST_LEVELS:
        return None
    sides: dict[bool, dict[str, int]] = {True: {}, False: {}}
    for level, count in counts.items():
        label = wording.label(level)
        if folded(label) in _SIDE:
            sides[_SIDE[folded(label)]][label] = count
        elif not is_non_answer(label) and folded(label) != "maybe":
            return None
    # Single letters and digits alone, such as S, T and N, may be any kind of code.
    written = {folded(label) for side in sides.values() for label in side}
    if not all(sides.values()) or (max(map(len, written)) == 1 and not written >= {"y", "n"}):
        return None
    spellings = []
    for side in sides.values():
        level = max(side, key=lambda label: (label.isalpha(), len(label) > 1, side[label], label))
        spellings += [(label, level) for label in sorted(side) if label != level]
    return YesNo(name, tuple(spellings)) if spellings else None


def yes_side(classes: Sequence[Any]) -> Any | None:
    """Yes beside No, Won beside Lost, or Churned beside Not churned; None if the classes have no such side."""
    labels = {
        folded(wording.label(each)).replace("-", " "): each for each in classes if not is_non_answer(each)
    }
    sides = [_SIDE.get(label) for label in labels]
    if sides.count(True) == 1 and False in sides:
        return list(labels.values())[sides.index(True)]
    for label, each in labels.items():
        is_denied = any(re.fullmatch(rf"(not?|non|did not) ?{re.escape(label)}", other) for other in labels)
        if len(labels) == 2 and (is_denied or label.removeprefix("closed ") in _EVENTS):
            return each
    return None
