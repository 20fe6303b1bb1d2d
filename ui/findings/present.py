"""Present: the current analysis as a short story, one large picture at a time, with no controls."""

from typing import Any

import streamlit as st

from ui.findings import navigation, results
from ui.report import assembly
from ui.shell import fits, state
from ui.widgets import controls, text, viewer
from views.data.preparing import filter_sentence
from views.findings import story
from views.findings.blocks import PinnedChart, TreePicture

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
        if sentence := filter_sentence(state.study().recipe):
            text.write(sentence)
        place = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    st.html(f"<style>{text.asset('present.css')}</style>")
    found = results.findings(fits.fit("tree", state.study()))
    slides = story.slides(found, state.analysis().pins.values())
    with place:
        slide = slides[navigation.current_step(len(slides))]
    with st.container(key="slide"):
        results.show(slide)
        match slide.blocks:
            case [TreePicture(drawn)]:
                name, width, height = (
                    ("first-split", 680, 260) if drawn.tree.depths.max() == 1 else ("whole-tree", 1180, 560)
                )
                with st.container(key=name):
                    viewer.show_tree(
                        drawn,
                        f"{found.tree_fit.key} {name} {drawn.medians}",
                        f"present.{name}",
                        width,
                        height,
                    )
            case [PinnedChart(pin)]:
                assembly.show_pin(pin, "present", large=True)
