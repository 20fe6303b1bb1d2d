"""The pruning path: how large a tree the data can support."""

from functools import partial

import streamlit as st

from ui.shell import flow
from ui.tree import history, pictures, pruning, toolbar
from ui.widgets import controls, text
from views.tree import pruning as views

study = flow.begin()
pruning.leave_if_sent()
with st.container(gap="xxsmall"):
    settings = controls.settings_of("tree", study.outcome.task)
    fit = pruning.at_chosen_size(study, settings)
    text.finding(*views.finding(fit.fitted.path))
    history.ask()

with controls.row():
    toolbar.size_slider(fit, "pruning.size", pruning.choose_size)
    across = controls.switch("Error against", list(views.AXES), "pruning.axis", show=views.AXES.__getitem__)
    controls.settings("tree", study.outcome.task, shown=("risk",))
    pruning.back_button(fit)
    pruning.send_button(fit)

left, right = st.columns([1, 1.25])
with right:
    node = pruning.tree(fit)
with left, st.container(gap="xsmall"):
    if len(fit.fitted.path) > 1:
        pruning.error_chart(fit, across)
    pictures.partition(fit, node, "pruning", 250)

flow.scores(fit)
tabs = {"Every step": pruning.steps, "Stopping early": pruning.stopping_early}
controls.tabs({label: partial(tab, fit) for label, tab in tabs.items()}, "pruning")
flow.how_it_works("pruning")
