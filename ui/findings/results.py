"""The findings on this tab's study, and their pieces on a page."""

import streamlit as st

from core import methods
from core.findings.result import Findings
from ui.shell import naming_controls
from ui.shell.fits import Fit
from ui.widgets import controls, text, viewer
from views.findings import html, sections
from views.findings.blocks import Section
from views.tree import segments as segment_views

_MEDIANS = "findings.medians"


def findings(tree: Fit) -> Findings:
    """Boosting takes the settings from its own page, and is not fitted until its score is asked for."""
    boosting = Fit(
        methods.quick("boosting"), tree.study, controls.settings_of("boosting", tree.study.outcome.task)
    )
    return Findings(tree, boosting, controls.view(_MEDIANS) is True)


def skew(found: Findings) -> None:
    if found.is_skewed:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.caption(text.plain(sections.skew_sentence(found.study)), wrap=True)
            controls.toggle("Show medians", _MEDIANS)


def show_tree(found: Findings, width: int, height: int) -> None:
    """The tree, with the selected node in words below it."""
    segments, drawn = found.segments, sections.diagram(found)
    best = segments.featured()[1] if found.has_pattern else None
    if not found.has_pattern and len(drawn.tree) > 1:
        text.warning(sections.POSSIBLE_CHANCE)
    key = f"{found.tree_fit.key} {segments.medians}"
    node = viewer.show_tree(
        drawn, key, "findings", width, height, [best.node] if best else [], data=found.study.data
    )
    if node:
        segment = segments[node]
        rate = segment_views.rate_words(segment, segments)
        check = segment_views.check_words(segment, segments.outcome)
        text.caption(f"{segment_views.group_words(segment.rule)}. {rate}. {check}")
    else:
        text.caption(f"{drawn.legend}{' The dashed box is the main finding.' * bool(best)}")
    with controls.row():
        link("Explore and edit the tree", "tree")
        if named := segments[node] if node else best:
            naming_controls.group_control(named.rule)


def headline(found: Findings) -> None:
    st.html(f"<style>{text.asset('findings.css')}</style>")
    st.html(html.headline(sections.headline_parts(found)))


def show(section: Section | None) -> bool:
    """Whether there was one to show."""
    if section:
        st.html(f"<style>{text.asset('findings.css')}</style>{html.section(section)}")
    return section is not None


def link(label: str, page: str, tab: str | None = None) -> None:
    """A link to the page, and the tab on it, that shows a finding in full."""
    if st.button(
        f":primary[{label}]",
        f"link.{label}",
        type="tertiary",
        icon=":material/arrow_forward:",
        icon_position="right",
    ):
        if tab:
            controls.set_view(f"{page}.tab", tab)
        st.switch_page(f"pages/{page}.py")
