"""Where no column stands out as the outcome: saying so, with the likely others a click away."""

import streamlit as st

from core import wording
from core.analysis.study import Study
from ui.shell import state
from ui.widgets.text import plain


def show(study: Study) -> None:
    if not study.other_targets:
        return
    with st.container(key="guess", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(
            plain(f'The outcome "{wording.shorten(study.target)}" is a guess. Or explain:'), width="content"
        )
        for place, name in enumerate(study.other_targets):
            label = plain(wording.shorten(name, 28))
            st.button(label, f"guess.{place}", on_click=state.choose, kwargs={"target": name})
        st.button("Keep it", "guess.keep", on_click=_keep, args=(study.target,), type="tertiary")


def _keep(target: str) -> None:
    choices = state.analysis().choices
    state.choose(
        target=target,
        task=choices.task,
        positive=choices.positive,
        above=choices.above,
        question=choices.question,
    )
