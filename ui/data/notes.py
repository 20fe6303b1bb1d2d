"""The reader's notes, and what columns were taken to mean. Those with a button for another reading come first."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from core import wording
from core.analysis.study import Study
from core.data.reading import Doubt, Table
from ui.data import changes
from ui.widgets import text
from views.data import meanings

_UNFOLDED = 3
_MOST_OFFERS = 30


class _Offer(NamedTuple):
    label: str
    accept: Callable[[], None]
    icon: str


def show(table: Table, study: Study | None) -> None:
    offers = {
        doubt.note: _Offer(doubt.offer, partial(_accept, doubt), ":orange[:material/help:]")
        for doubt in table.doubts[:_MOST_OFFERS]
    }
    for note in meanings.notes(study.meanings) if study else []:
        offers[note.text] = _Offer(note.offer, partial(changes.mean, note.chosen), ":gray[:material/check:]")
    notes = [*offers, *(note for note in table.notes if note not in offers)]
    if not notes:
        text.caption("The file was read as it stands: nothing was skipped, repaired or assumed.")
        return
    with st.container(border=True, gap="xsmall"):
        for place, words in enumerate(notes[:_UNFOLDED]):
            _line(words, offers.get(words), place)
        if rest := notes[_UNFOLDED:]:
            label = wording.count(len(rest), "more note")
            folded = st.expander(label, type="compact", key="notes.open", on_change="rerun")
            if folded.open:
                n_listed = max(len(offers), _MOST_OFFERS)
                with folded, st.container(gap="xsmall"):
                    for place, words in enumerate(rest[:n_listed], _UNFOLDED):
                        _line(words, offers.get(words), place)
                    if rest[n_listed:]:
                        st.dataframe({"Further notes": rest[n_listed:]})


def _line(note: str, offer: _Offer | None, place: int) -> None:
    if offer is None:
        st.markdown(f":gray[:material/check:] {text.plain(note)}")
        return
    words, button = st.columns([4, 1], vertical_alignment="center")
    words.markdown(f"{offer.icon} {text.plain(note)}")
    button.button(offer.label, f"offer.{place}", on_click=offer.accept, width="stretch")


def _accept(doubt: Doubt) -> None:
    changes.choose(reading=doubt.added_to(changes.reading()))
