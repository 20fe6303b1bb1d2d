"""Present: the report's outline, one large picture at a time, with no controls."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.findings.result import Findings
from ui.findings import navigation, results
from ui.report import assembly
from ui.shell import fits, state
from ui.widgets import controls, text, viewer
from views.data.preparing import filter_sentence
from views.findings.blocks import PinnedChart, TreePicture
from views.markup import tag
from views.report import markup
from views.report.parts import Part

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
    report = assembly.gather(found)
    with place:
        step = navigation.current_step(1 + len(report.parts))
    with st.container(key="slide"):
        if step:
            _slide(report.parts[step - 1], found)
        else:
            st.html(f"<style>{text.asset('findings.css')}</style>{markup.cover(report)}")


def _slide(part: Part, found: Findings) -> None:
    st.html(f"<style>{text.asset('findings.css')}</style>{markup.section(replace(part, note=''))}")
    match part.blocks:
        case [TreePicture(drawn), *_]:
            is_stump = drawn.tree.depths.max() == 1
            name, width, height = ("first-split", 680, 260) if is_stump else ("whole-tree", 1180, 520)
            with st.container(key=name):
                key = f"{found.tree_fit.key} {name} {drawn.medians}"
                viewer.show_tree(drawn, key, f"present.{name}", width, height - 70 * bool(part.note))
            text.caption(part.method)
        case [PinnedChart(pin)]:
            assembly.show_pin(pin, "present", large=True)
    if part.note:
        st.html(tag("div", markup.remark(part), kind="findings"))
