"""One tree to read, question and edit."""

from functools import partial

import streamlit as st

from ui import controls, fitting, flow
from ui.tree import history, learning, lessons, opening, panel, pictures, reading, toolbar

study = flow.begin()
top = st.container(gap="xxsmall")
with top:
    fit = fitting.fit("tree", study, first_look=True)
    opening.finding(fit)
    history.ask()

with controls.row():
    toolbar.size(fit)
    controls.settings("tree", study.outcome.task, shown=())
    toolbar.buttons(fit)

# With one or two predictors the partition is the whole model, so it gets as much room as the tree.
share, width = (1, 565) if len(study.schema) <= 2 else (1.65, 705)
left, right = st.columns([share, 1])
with left:
    node = pictures.tree(fit, "tree", width, 570)
with right:
    panel.show(fit, node, 300)

opening.scores(fit)
tabs = {
    "Segments": partial(reading.segments, fit),
    "Paths": partial(reading.prominent_paths, fit),
    "Columns": partial(reading.columns, fit),
    "Stability": partial(reading.stability, fit),
    "Growth": partial(learning.growth, fit),
    "Impurity": partial(learning.impurity, fit, node),
    "Lessons": partial(lessons.show, fit),
}
flow.finish(fit, "tree", tabs)
