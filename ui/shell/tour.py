"""The five-minute tour: each method's own page, on a sample that suits it, while the user's analysis waits."""

import tomllib
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

import streamlit as st

from core.analysis import Analysis, Source
from core.errors import InputError
from ui.shell import links, state
from ui.widgets import controls, text

STOPS = tomllib.loads(text.asset("texts/tour.toml"))["stops"]


@dataclass
class _Tour:
    own: Analysis
    token: str = field(default_factory=links.new_token)
    stop: int = 0
    visited: dict[int, Analysis] = field(default_factory=dict)


def invitation() -> None:
    if st.button("New here? Take the five-minute tour", icon=":material/explore:"):
        st.session_state["tour"] = _Tour(state.analysis())
        _go(0)


def guide(on_start_page: bool) -> None:
    """The bar above the page, during a tour. Going to the Start page ends it."""
    tour: _Tour | None = st.session_state.get("tour") or _resumed()
    if tour is None:
        return
    if on_start_page:
        _end()
        return
    # The address carries the way back, so that a reload during the tour loses nothing either.
    controls.set_view("tour.stop", tour.stop)
    controls.set_view("tour.back", links.query(tour.own, tour.token))
    stop, is_last = STOPS[tour.stop], tour.stop == len(STOPS) - 1
    words, buttons = st.container(key="tour").columns([2.3, 1], vertical_alignment="center")
    words.markdown(f"**Tour, {tour.stop + 1} of {len(STOPS)}.** {stop['idea']}  \n**Try it:** {stop['try']}")
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if st.button("Back", "tour.previous", disabled=tour.stop == 0):
            _go(tour.stop - 1)
        if not is_last and st.button("Next", "tour.next", type="primary"):
            _go(tour.stop + 1)
        label, help = "Finish" if is_last else "End the tour", text.plain(f"Back to {tour.own.source.title}")
        if st.button(label, "tour.end", help, type="primary" if is_last else "tertiary"):
            _end()
            st.switch_page("pages/start.py")


def _go(stop: int) -> None:
    tour: _Tour = st.session_state["tour"]
    tour.stop = stop
    state.adopt(tour.visited.setdefault(stop, Analysis(Source.from_sample(STOPS[stop]["sample"]))))
    st.switch_page(f"pages/{STOPS[stop]['page']}.py")


def _end() -> None:
    state.adopt(st.session_state.pop("tour").own)


def _resumed() -> _Tour | None:
    """The tour that the address tells of, after a reload."""
    view = state.analysis().view
    stop, back = view.pop("tour.stop", None), view.pop("tour.back", None)
    if type(stop) is not int or not 0 <= stop < len(STOPS) or not isinstance(back, str):
        return None
    try:
        own = links.follow(dict(parse_qsl(back)))
    except InputError as error:
        state.tell(str(error))
        return None
    if own is not None:
        st.session_state["tour"] = _Tour(own, stop=stop, visited={stop: state.analysis()})
    return st.session_state.get("tour")
