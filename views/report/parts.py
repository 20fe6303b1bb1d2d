"""What a report holds, as data. Present, the HTML file and the slides each render it."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from core.act.plan import ActionPlan
from views.findings.blocks import Block, Note, Section

SUMMARY, RECOMMENDATION, PIN = "summary", "recommendation", "pin:"
"""Keys of parts, and beginnings of keys."""


@dataclass(frozen=True)
class Part:
    """One message, and what shows it."""

    key: str
    topic: str
    heading: str
    """The message, which is a slide's title."""
    detail: str = ""
    blocks: Sequence[Block] = ()
    note: str = ""
    """The user's."""
    is_shown: bool = True
    suggested: str = ""
    """The heading that the findings give it, whatever the user has written."""

    @classmethod
    def of(cls, key: str, section: Section, abbreviations: Collection[str] = ()) -> "Part":
        """The first sentence of the section's lead is its heading."""
        heading, detail = first_sentence(section.lead, abbreviations)
        if re.match("(Yes|No):", heading):
            heading = f"{section.title} {heading}"
        heading = heading or section.title
        return cls(key, section.title, heading, detail, section.blocks, suggested=heading)

    @property
    def label(self) -> str:
        """The topic, unless the heading says it."""
        is_asked = self.topic.endswith("?") and self.heading.startswith(self.topic)
        return "" if is_asked or self.heading == self.topic else self.topic

    @property
    def method(self) -> str:
        return " ".join(block.text for block in self.blocks if isinstance(block, Note))


@dataclass(frozen=True)
class Report:
    title: str
    about: Sequence[str]
    """The table, which of its rows, and the date."""
    outline: Sequence[Part]
    """In the user's order, with those that are switched off."""
    facts: Sequence[tuple[str, str]]
    """How it was made."""
    show: Callable[[float], str]
    """Words a group's figure."""
    plan: ActionPlan | None = None

    @property
    def parts(self) -> list[Part]:
        return [part for part in self.outline if part.is_shown]


def first_sentence(words: str, abbreviations: Collection[str] = ()) -> tuple[str, str]:
    """And the rest. No sentence ends with one of `abbreviations`, such as the "St." of a town's name."""
    for stop in re.finditer(r"(?<!\S)(\S+\.) +(?=\S)", words):
        if stop[1].lstrip('"(') not in abbreviations:
            return words[: stop.end(1)], words[stop.end() :]
    return words, ""
