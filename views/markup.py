"""Pieces of HTML that the Findings page, the presentation and the report share. All text is escaped here.

Bars are plain HTML, styled by assets/findings.css, so that they print well and need no script.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape


class Html(str):
    """Markup. Any other string is text."""


def tag(name: str, *contents: str, kind: str = "", **attributes: str) -> Html:
    """An element of the class `kind`."""
    named = {"class": kind, **attributes}
    written = "".join(f' {attribute}="{escape(value)}"' for attribute, value in named.items() if value)
    return Html(f"<{name}{written}>{joined(contents)}</{name}>")


def joined(contents: Iterable[str]) -> Html:
    return Html("".join(each if isinstance(each, Html) else escape(each) for each in contents))


def note(words: str) -> Html:
    return tag("p", words, kind="note")


def table(head: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "") -> Html:
    header = tag("thead", tag("tr", *(tag("th", name) for name in head))) if head else ""
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("table", header, body, kind=kind)


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    """Its point in one sentence; may be empty."""
    body: Html

    @property
    def html(self) -> Html:
        lead = tag("p", self.lead, kind="lead") if self.lead else ""
        return tag("section", tag("h2", self.title), lead, self.body, kind="findings")


@dataclass(frozen=True)
class Scale:
    """What a set of bars share: the values at their two edges, where they start, and a marked average."""

    left: float
    right: float
    base: float = 0.0
    average: float = math.nan

    @classmethod
    def around(cls, average: float, values: Sequence[float]) -> "Scale":
        """Bars start at zero, or at the average where they would all look alike or point both ways."""
        low, high = min([average, *values]), max([average, *values])
        return cls(0, high, 0, average) if 0 <= low <= 0.8 * high else cls(low, high, average, average)

    def bar(self, value: float, colour: str) -> Html:
        start, end = sorted((self._place(self.base), self._place(value)))
        parts = [tag("span", style=f"left:{start:.1f}%;width:{end - start:.1f}%;background:{colour}")]
        if not math.isnan(self.average):
            parts.append(tag("i", style=f"left:{self._place(self.average):.1f}%"))
        return tag("div", *parts, kind="bar")

    def _place(self, value: float) -> float:
        return min(max(100 * (value - self.left) / (self.right - self.left or 1), 0), 100)
