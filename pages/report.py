"""Report: one outline for Present, the HTML file and the slides; the analysis to keep; the models for use elsewhere."""

import streamlit as st

from core import methods
from ui.findings import present, results
from ui.report import assembly, editor, exports
from ui.shell import fits, flow
from ui.widgets import controls, text

EXPORTED = ("tree", "prim", "mars", "boosting")

study = flow.begin()
found = results.findings(fits.fit("tree", study))
text.finding("Ready to hand over.", "One outline makes the report, the slides and Present.")
report = assembly.gather(found)
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    assembly.download(report)
    assembly.office_files(found, report)
    present.button()
    assembly.save_button(study)
    assembly.options()

outline, preview = st.columns([1, 1.25], gap="medium")
with outline:
    editor.words(report, study)
    text.caption("Click a part to write its heading and note. Pin any chart to add it.")
    opened = editor.parts(report, study)
with preview, st.container(border=True, key="preview"):
    assembly.preview(report, opened)

picture, model = st.columns([1, 1.25], gap="medium")
with picture:
    st.subheader("The tree as a picture", anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        exports.tree_files(found.tree_fit)
with model:
    st.subheader("Rules and SQL", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        name = controls.pick(
            "Model", EXPORTED, "report.model", show=lambda name: methods.get(name).title, width=190
        )
        chosen = fits.fit(name, study)
        exports.rules(chosen)
        exports.sql(chosen)
