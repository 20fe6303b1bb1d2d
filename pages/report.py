"""Report: the file to hand over, the analysis to keep, and the models for use elsewhere."""

import streamlit as st

from core import methods
from ui.findings import results
from ui.report import assembly, exports
from ui.shell import fits, flow
from ui.widgets import controls, text
from views.report.outline import SAMPLE_ROWS

EXPORTED = ("tree", "prim", "mars", "boosting")

study = flow.begin()
found = results.findings(fits.fit("tree", study))
text.finding(
    "Ready to hand over.", "One file with the findings, the tree, your pinned charts and how it was made."
)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    first = st.container(width="content")
    assembly.save_button(study)
    with_rows = controls.toggle(
        "Include single rows",
        assembly.ROWS_KEY,
        help=f"Adds the first {SAMPLE_ROWS} rows, and the dots in pinned charts. Otherwise the report leaves them out.",
    )
preview, side = st.columns([2.2, 1])

with side:
    st.subheader("The tree as a picture", anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        exports.tree_files(found.tree_fit)
    st.subheader("Rules and SQL", anchor=False)
    name = controls.pick("Model", EXPORTED, "report.model", show=lambda name: methods.get(name).title)
    chosen = fits.fit(name, study)
    with st.container(horizontal=True, gap="xsmall"):
        exports.rules(chosen)
        exports.sql(chosen)

gathered = assembly.gather(found)
with first:
    assembly.download(gathered)
with preview, st.container(border=True):
    st.iframe(
        assembly.preview(gathered), height=560, alt="A preview of the report, without its pinned charts"
    )

st.subheader("Pinned charts", anchor=False)
assembly.pins(with_rows)
