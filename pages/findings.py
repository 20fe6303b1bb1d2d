"""Findings: the answer in plain words, beside its tree. The slower pieces fill in as they are ready."""

import streamlit as st

from ui.findings import present, results
from ui.report import assembly
from ui.shell import fits, flow
from ui.widgets import controls, text
from views.findings import sections, timeline
from views.findings.predictability import predictability

tree = fits.fit("tree", flow.begin(), first_look=True)
found = results.findings(tree)

with st.container(gap="xxsmall"):
    if tree.first_look:
        text.finding("Taking a first look.", f"This tree is from {len(tree.study.data):,} of the rows.")
    else:
        results.headline(found)
        results.skew(found)
left, right = (column.container(gap="xxsmall") for column in st.columns([3, 2], gap="medium"))

with left:
    if not tree.first_look or found.has_opening_splits:
        results.show_tree(found, width=690, height=450)

if not tree.first_look:
    with right:
        download = st.container(height=46, border=False, horizontal=True)
        results.show(sections.ranking(found))
    for section in (*sections.own(found), timeline.over_time(found)):
        results.show(section)
    results.show(sections.directions(found))
    with st.container(gap=None):
        if results.show(sections.extremes(found)):
            results.link("Every group", "tree", "Groups")

    scores, doubts = (column.container(gap="xxsmall") for column in st.columns([7, 3], gap="medium"))
    with scores if found.drivers else right:
        results.show(predictability(found))
        results.link("Compare every method", "compare")
    with doubts if found.drivers else left:
        results.show(sections.cautions(found))
        kinds = {caution.kind for caution in found.cautions}
        with controls.row():
            if kinds & {"leak", "rows"}:
                results.link("Check the data", "data")
            if "unstable" in kinds:
                results.link("How stable the tree is", "tree", "Stability")

    with download:
        assembly.download(assembly.gather(found))
        present.button()
