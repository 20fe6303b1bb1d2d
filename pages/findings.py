"""Findings: the answer in plain words, beside its tree. The slower pieces fill in as they are ready."""

import streamlit as st

from ui import controls, findings, fitting, flow, report, text
from views import findings as views

found = findings.Findings(fitting.fit("tree", flow.begin(), first_look=True))
headline = st.container()
left, right = st.columns([3, 2], gap="medium")
drivers, extremes = st.container(gap=None), st.container(gap=None)

if found.tree.first_look:
    with headline:
        text.finding("Taking a first look.", f"This tree is from {len(found.study.train):,} of the rows.")
elif found.tree_helps:
    with headline:
        text.finding(*found.headline())

with left, st.container(gap="xsmall"):
    found.show_tree("findings", width=690, height=560)
    findings.link("Explore and edit this tree", "tree")

if not found.tree.first_look:
    if section := found.extremes():
        with extremes:
            findings.show(section.html)
            findings.link("Every group", "tree", "Segments")
    if not found.tree_helps:
        with headline:
            text.finding(*found.headline())

    with right, st.container(gap="xsmall"):
        actions = controls.row()
        findings.show(found.predictability().html)
        findings.link("Compare every method", "compare")

    if found.best and (section := found.drivers()):
        with drivers:
            findings.show(section.html)
            with controls.row():
                findings.link("Every column, ranked", findings.PAGES[found.best], "Drivers")
                findings.link("The effect of each", findings.PAGES[found.best], "Effects")

    with right, st.container(gap="xsmall"):
        findings.show(views.cautions(found.cautions).html)
        kinds = {caution.kind for caution in found.cautions}
        with controls.row():
            if kinds & {"leak", "rows"}:
                findings.link("Check the data", "data")
            if "unstable" in kinds:
                findings.link("How stable the tree is", "tree", "Stability")

    with actions:
        report.download(report.gather(found))
