"""The five-minute tour: each method's own page, on a sample that suits it, while the user's analysis waits."""

import tomllib
from dataclasses import dataclass, field
from urllib.parse import urlencode

import streamlit as st

from core.analysis import Analysis, Source
from ui.shell import links, loading, opening, state
from ui.widgets import controls, text

STOPS = tomllib.loads(text.asset("texts/tour.toml"))["stops"]
_STOP_AT = {stop["page"]: place for place, stop in enumerate(STOPS)}


@dataclass
class _Tour:
    back: str
    """The query string of the user's own analysis."""
    own: Analysis | None = None
    """That analysis, unless a reload has come between."""
    stop: int = 0
    visited: dict[int, Analysis] = field(default_factory=dict)


def invitation() -> None:
    if st.button("New here? Take the five-minute tour", icon=":material/explore:"):
        own = state.analysis() if state.has_analysis() else None
        back = links.reference(own, state.token()) if own else urlencode(loading.awaited())
        st.session_state["tour"] = _Tour(back, own)
        state.go_to(_script(0))


def is_on() -> bool:
    return "tour" in st.session_state


def guide(url_path: str) -> None:
    """The bar above the page, during a tour. The page decides the stop, and going to Start ends the tour."""
    tour: _Tour | None = st.session_state.get("tour") or _resumed()
    if tour is None:
        return
    if not url_path:
        _end()
        return
    tour.stop = _STOP_AT.get(url_path, tour.stop)
    stop, is_last = STOPS[tour.stop], tour.stop == len(STOPS) - 1
    if tour.stop not in tour.visited:
        tour.visited[tour.stop] = Analysis(Source.from_sample(stop["sample"]))
    if not state.has_analysis() or state.analysis() is not tour.visited[tour.stop]:
        state.adopt(tour.visited[tour.stop])
    # The address carries the way back, so that a reload during the tour loses nothing either.
    controls.set_view("tour.stop", tour.stop)
    controls.set_view("tour.back", tour.back)
    words, buttons = st.container(key="tour").columns([2.3, 1], vertical_alignment="center")
    if url_path in _STOP_AT:
        words.markdown(
            f"**Tour, {tour.stop + 1} of {len(STOPS)}.** {stop['idea']}  \n**Try it:** {stop['try']}"
        )
    else:
        words.markdown(
            f"**Tour, paused at {tour.stop + 1} of {len(STOPS)}.** This page shows that stop's sample."
        )
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if st.button("Back", "tour.previous", disabled=tour.stop == 0):
            st.switch_page(_script(tour.stop - 1))
        if not is_last and st.button("Next", "tour.next", type="primary"):
            st.switch_page(_script(tour.stop + 1))
        label, back = "Finish" if is_last else "End the tour", links.parse(tour.back)
        help = text.plain(f"Back to {links.title(back)}") if back else None
        if st.button(label, "tour.end", help, type="primary" if is_last else "tertiary"):
            st.switch_page("pages/start.py")


def _script(stop: int) -> str:
    return f"pages/{STOPS[stop]['page']}.py"


def _end() -> None:
    tour: _Tour = st.session_state.pop("tour")
    if tour.own is None and (back := links.parse(tour.back)):
        opening.resume(back)
    else:
        state.adopt(tour.own)


def _resumed() -> _Tour | None:
    """The tour that the address tells of, after a reload."""
    if not state.has_analysis():
        return None
    view = state.analysis().view
    stop, back = view.pop("tour.stop", None), view.pop("tour.back", None)
    if type(stop) is not int or not 0 <= stop < len(STOPS) or not isinstance(back, str):
        return None
    # A link must not pass a user's file off as a stop, where leaving the stop would drop it.
    if state.analysis().source.sample == STOPS[stop]["sample"]:
        st.session_state["tour"] = _Tour(back, stop=stop, visited={stop: state.analysis()})
    return st.session_state.get("tour")
