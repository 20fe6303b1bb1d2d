"""The reader's notes. Those with another reading on offer come first, each with its button."""

import streamlit as st

from core import wording
from core.data.reading import Doubt, Table
from ui.data import changes
from ui.widgets import text

_UNFOLDED = 3
_MOST_OFFERS = 30


def show(table: Table) -> None:
    offers = {doubt.note: doubt for doubt in table.doubts[:_MOST_OFFERS]}
    notes = [*offers, *(note for note in table.notes if note not in offers)]
    if not notes:
        text.caption("The file was read as it stands: nothing was skipped, repaired or assumed.")
        return
    with st.container(border=True, gap="xsmall"):
        for place, note in enumerate(notes[:_UNFOLDED]):
            _line(note, offers.get(note), place)
        if rest := notes[_UNFOLDED:]:
            label = wording.count(len(rest), "more note")
            folded = st.expander(label, type="compact", key="notes.open", on_change="rerun")
            if folded.open:
                with folded, st.container(gap="xsmall"):
                    for place, note in enumerate(rest[:_MOST_OFFERS], _UNFOLDED):
                        _line(note, offers.get(note), place)
                    if rest[_MOST_OFFERS:]:
                        st.dataframe({"Further notes": rest[_MOST_OFFERS:]})


def _line(note: str, doubt: Doubt | None, place: int) -> None:
    if doubt is None:
        st.markdown(f":gray[:material/check:] {text.plain(note)}")
        return
    words, offer = st.columns([4, 1], vertical_alignment="center")
    words.markdown(f":orange[:material/help:] {text.plain(note)}")
    offer.button(doubt.offer, f"offer.{place}", on_click=_accept, args=(doubt,), width="stretch")


def _accept(doubt: Doubt) -> None:
    changes.choose(reading=doubt.added_to(changes.reading()))
