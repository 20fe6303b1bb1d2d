"""The Data page's notes on what columns were taken to mean."""

from dataclasses import dataclass

from core.data.meaning import Meanings
from core.data.meaning.ordered import Ordered
from core.data.reading.log import quoted


@dataclass(frozen=True)
class MeaningNote:
    text: str
    offer: str
    """The label of the button that turns the meaning off, or on again."""
    chosen: dict[str, bool]
    """What that button adds to `Choices.meanings`."""


def notes(meanings: Meanings) -> list[MeaningNote]:
    """Columns with the same meaning, such as a survey's questions on one scale, share a note.

    Those that change values come before those that only put them in order.
    """
    names: dict[tuple[str, str, bool], list[str]] = {}
    for meaning in sorted(
        dict.fromkeys(meanings.applied.values()), key=lambda each: isinstance(each, Ordered)
    ):
        names.setdefault((meaning.note, meaning.undo, False), []).append(meaning.name)
    for meaning in meanings.undone:
        names.setdefault((meaning.as_read, meaning.redo, True), []).append(meaning.name)
    return [
        MeaningNote(f"{quoted(columns)}: {text}", offer, dict.fromkeys(columns, applies))
        for (text, offer, applies), columns in names.items()
    ]
