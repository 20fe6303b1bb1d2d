"""One tree to read, question and edit."""

from functools import partial

import streamlit as st

from ui.shell import fits, flow
from ui.tree import history, lessons, opening, panel, pictures, reading, results, toolbar
from ui.widgets import controls, text

study = flow.begin()
top = st.container(gap="xxsmall")
with top:
    fit = fits.fit("tree", study, first_look=True)
    opening.finding(fit)
    score = st.container()
    opening.overridden_settings(fit)
    history.ask()

with flow.picture_first(fit, score, partial(opening.score_caption, fit), text.caption):
    left, right = st.columns([1.7, 1])
    with left, st.container(gap="xsmall"):
        tools = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="tree-tools")
        node = pictures.tree(fit, "tree", 715, results.standout(fit))
    with right:
        panel.show(fit, node)
# The slider needs the pruning path, which the opening tree does without.
with tools:
    toolbar.size(fit)
    controls.settings("tree", study.outcome.task, shown=())
    toolbar.buttons(fit)

opening.scores(fit)
own = {
    "Groups": partial(reading.segments, fit),
    "Paths": partial(reading.prominent_paths, fit),
    "Stability": partial(reading.stability, fit),
}
flow.finish(fit, "tree", own, lessons.panels(fit, node), {"Columns": partial(reading.columns, fit)})
