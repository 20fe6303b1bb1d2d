"""Pieces of HTML. All text is escaped here."""

from collections.abc import Iterable, Sequence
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
