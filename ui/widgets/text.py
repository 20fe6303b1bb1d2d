"""Putting words on a page. Streamlit reads Markdown nearly everywhere, so user text goes through here."""

import html
import re
from functools import cache
from pathlib import Path

import streamlit as st

ASSETS = Path(__file__).parents[2] / "assets"
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_LINK_STARTS = re.compile(
    r"(?<=www)(?=\.)|(?<=:)(?=\S)|(?=@)|(?<=[<-])(?=[-=>])|(?<=[>~])(?==)", re.IGNORECASE
)


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def plain(words: object) -> str:
    """`words` for any place that reads Markdown (labels, help, tabs, alerts), where they show as typed."""
    # Links, emoji and arrows are found after escapes are read. An invisible word joiner stops those.
    joined = _LINK_STARTS.sub("\u2060", " ".join(str(words).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def finding(lead: str, rest: str = "") -> None:
    """The sentence that a page opens with: `lead` in bold, then `rest`."""
    st.html(f'<p class="finding"><b>{html.escape(lead)}</b> {html.escape(rest)}</p>')


def write(words: str) -> None:
    st.markdown(plain(words))


def caption(words: str) -> None:
    st.caption(plain(words))


def info(words: str) -> None:
    st.info(plain(words), icon=":material/info:")


def warning(words: str) -> None:
    st.warning(plain(words), icon=":material/warning:")


def error(words: str) -> None:
    st.error(plain(words), icon=":material/error:")
