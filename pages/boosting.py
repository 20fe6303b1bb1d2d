"""Gradient boosting: small trees in turn, each fitted to what the earlier ones still get wrong."""

import streamlit as st

from ui import boosting, controls, fitting, flow

study = flow.begin()
top, line = st.container(), controls.row()
with line:
    controls.settings("boosting", study.outcome.task, shown=("learning_rate", "max_leaf_nodes"))
with top:
    fit = fitting.fit("boosting", study, first_look=True)
    boosting.finding(fit)
with line:
    plane = flow.plane(fit, "boosting")

boosting.picture(fit, plane)
flow.scores(fit)
flow.finish(fit, "boosting", boosting.tabs(fit, plane))
