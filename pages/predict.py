"""Predict: one row that can be changed, or every row of a second file."""

import streamlit as st

from core import methods
from ui.act import decision
from ui.predict import second_file, what_if
from ui.shell import fits, flow
from ui.widgets import controls, text

ONE, FILE = "One row", "A whole file"

study = flow.begin()
top = st.container()
with controls.row():
    rows = controls.switch("Predict", [ONE, FILE], "predict.tab")
    name = controls.pick(
        "With",
        methods.NAMES,
        "predict.method",
        show=lambda name: methods.get(name).title,
        width=200,
        help="Each method uses the settings and edits from its own page.",
    )
    fit, tree = fits.fit(name, study), fits.fit("tree", study)
    score = st.container()

if rows == ONE:
    what_if.show(fit, tree, top)
else:
    second_file.show(fit, tree, top)

with score:
    (text.caption if fit.evaluation.beats_guessing else text.warning)(flow.headline(fit))
    if remark := decision.remark(study):
        text.caption(remark)
