"""PRIM: the segment where the outcome is unusually high, or low."""

from functools import partial

import streamlit as st

from ui.prim import focus, limits, pictures, tabs
from ui.shell import flow
from ui.widgets import controls

study = flow.begin()
fit, top, line = flow.fit_with_controls("prim", study)
with line:
    box = focus.pick(fit)

with flow.picture_first(fit, top, partial(focus.finding, box)):
    left, right = st.columns([1.15, 1], gap="medium")
    with left, st.container(gap="xxsmall"):
        with controls.row():
            plane = pictures.plane(box)
        pictures.scatter(box, plane)
    with right:
        pictures.trajectory(box)

focus.figures(box)
own = {"Limits": partial(limits.show, box), "All boxes": partial(tabs.all_boxes, box)}
flow.finish(fit, "prim", own, {"Beside a tree": partial(tabs.beside_a_tree, box, plane)})
