"""Findings: the answer in plain words, beside its tree. The slower pieces fill in as they are ready."""

import streamlit as st

from ui import controls, findings, fitting, flow, present, report, text
from views import findings as views

found = findings.Findings(fitting.fit("tree", flow.begin(), first_look=True))
headline = st.container()
left, right = (column.container(gap="xxsmall") for column in st.columns([3, 2], gap="medium"))
ways, extremes = st.container(gap=None), st.container(gap=None)

with headline:
    if found.tree.first_look:
        text.finding("Taking a first look.", f"This tree is from {len(found.study.train):,} of the rows.")
    elif found.tree_helps:
        text.finding(*found.headline())

with left:
    found.show_tree("findings", width=690, height=560)
    findings.link("Explore and edit this tree", "tree")

if not found.tree.first_look:
    if section := found.extremes():
        with extremes:
            findings.show(section.html)
            findings.link("Every group", "tree", "Groups")
    if not found.tree_helps:
        with headline:
            text.finding(*found.headline())

    with right:
        download = st.container(height=46, border=False, horizontal=True)
        findings.show(found.predictability().html)
        findings.link("Compare every method", "compare")
        if found.best and (section := found.ranking()):
            findings.show(section.html)
            findings.link("Every column, ranked", findings.PAGES[found.best], "Drivers")

    if found.best and (section := found.ways()):
        with ways:
            findings.show(section.html)
            findings.link("The effect of each column", findings.PAGES[found.best], "Effects")

    with left:
        findings.show(views.cautions(found.cautions).html)
        kinds = {caution.kind for caution in found.cautions}
        with controls.row():
            if kinds & {"leak", "rows"}:
                findings.link("Check the data", "data")
            if "unstable" in kinds:
                findings.link("How stable the tree is", "tree", "Stability")

    with download:
        report.download(report.gather(found))
        present.button()
