"""Present: the current analysis as a short story, one large picture at a time, with no controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ui.findings import navigation, results
from ui.findings.results import Findings
from ui.report import assembly
from ui.shell import fits, state
from ui.widgets import controls, text, viewer
from views.findings import sections as views
from views.findings import story
from views.markup import Html, Section

_ON = "present"


def switch() -> bool:
    help = "Hides the controls, and steps through the findings in large pictures"
    is_on = controls.toggle("Present", _ON, help=help)
    if not is_on:
        navigation.rewind()
    return is_on


def button() -> None:
    st.button("Present", icon=":material/slideshow:", on_click=controls.set_view, args=(_ON, True))


def show() -> None:
    """Stands in for the page."""
    with st.container(key="present-bar", horizontal=True, vertical_alignment="center"):
        leave: dict[str, Any] = {"on_click": controls.set_view, "args": (_ON, False), "shortcut": "Esc"}
        st.button("Stop presenting", type="tertiary", **leave)
        place = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    st.html(f"<style>{text.asset('present.css')}</style>")
    steps = _steps(Findings(fits.fit("tree", state.study())))
    with place:
        step = navigation.current_step(len(steps))
    with st.container(key="slide"):
        steps[step]()


def _steps(found: Findings) -> list[Callable[[], None]]:
    def slide(make: Callable[[], Section | None]) -> Callable[[], None]:
        return lambda: results.show((make() or Section(*found.headline(), Html())).html)

    steps = [slide(found.question)]
    if found.tree_helps:
        deeper = [partial(_tree, found)] if found.diagram.tree.depths.max() > 1 else []
        steps += [partial(_first_split, found), *deeper, slide(found.extremes)]
    steps += [slide(found.ranking), slide(found.ways)] if found.directions else [slide(found.ranking)]
    steps += [partial(_pin, pin) for pin in state.analysis().pins.values()]
    return [*steps, slide(lambda: story.trust(found.predictability(), views.cautions(found.cautions)))]


def _first_split(found: Findings) -> None:
    results.show(story.first_split(found.segments).html)
    stump = replace(found.diagram, tree=found.diagram.tree.after(1))
    with st.container(key="first-split"):
        viewer.show_tree(stump, f"{found.tree.key} first split", "present.first", width=680, height=260)


def _tree(found: Findings) -> None:
    results.show(story.whole_tree(found.diagram).html)
    with st.container(key="whole-tree"):
        viewer.show_tree(found.diagram, found.tree.key, "present.tree", width=1180, height=560)


def _pin(pin: dict[str, Any]) -> None:
    results.show(Section(pin["title"], "", Html()).html)
    assembly.show_pin(pin, "present", large=True)
