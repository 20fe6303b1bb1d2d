"""Findings: the answer in plain words, beside its tree. The slower pieces fill in as they are ready."""

import streamlit as st

from ui.findings import present, results
from ui.report import assembly
from ui.shell import fits, flow
from ui.widgets import controls, text
from views.findings import sections as views

found = results.Findings(fits.fit("tree", flow.begin(), first_look=True))
headline = st.container()
left, right = (column.container(gap="xxsmall") for column in st.columns([3, 2], gap="medium"))
ways, extremes = st.container(gap=None), st.container(gap=None)

with headline:
    if found.tree.first_look:
        text.finding("Taking a first look.", f"This tree is from {len(found.study.data):,} of the rows.")
    elif found.tree_helps:
        text.finding(*found.headline())

with left:
    found.show_tree("findings", width=690, height=560)
    results.link("Explore and edit this tree", "tree")

if not found.tree.first_look:
    if section := found.extremes():
        with extremes:
            results.show(section.html)
            results.link("Every group", "tree", "Groups")
    if not found.tree_helps:
        with headline:
            text.finding(*found.headline())

    with right:
        download = st.container(height=46, border=False, horizontal=True)
        results.show(found.predictability().html)
        results.link("Compare every method", "compare")
        if found.best and (section := found.ranking()):
            results.show(section.html)
            results.link("Every column, ranked", results.PAGES[found.best], "Drivers")

    if found.best and (section := found.ways()):
        with ways:
            results.show(section.html)
            results.link("The effect of each column", results.PAGES[found.best], "Effects")

    with left:
        results.show(views.cautions(found.cautions).html)
        kinds = {caution.kind for caution in found.cautions}
        with controls.row():
            if kinds & {"leak", "rows"}:
                results.link("Check the data", "data")
            if "unstable" in kinds:
                results.link("How stable the tree is", "tree", "Stability")

    with download:
        assembly.download(assembly.gather(found))
        present.button()
