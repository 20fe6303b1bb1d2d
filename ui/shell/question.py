"""The header's control for the kind of question, and the offer of one that the table suggests."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.analysis.study import Study
from core.errors import InputError
from core.questions.asking import KINDS, PLAIN
from core.questions.kind import Choice
from ui.shell import sides, state
from ui.widgets import controls
from ui.widgets.text import plain
from views.names import told_apart

_LABELS = {"plain": "What drives it"} | {name: kind.menu_label for name, kind in KINDS.items()}


def control(study: Study) -> None:
    """The kind, and then whatever that kind needs."""

    def store(kind: str) -> None:
        try:
            _ask(
                study,
                KINDS[kind].first_choice(_table(study), study.outcome.question.name)
                if kind in KINDS
                else PLAIN,
            )
        except InputError as error:
            state.tell(str(error))

    if not KINDS:
        return
    kind = study.asked.choice["kind"]
    shown = controls.bound("question.kind", kind, store, _LABELS)
    st.selectbox("Question", list(_LABELS), format_func=_LABELS.__getitem__, width=150, **shown)
    if kind in _DETAILS:
        _DETAILS[kind](study)


def offer(study: Study) -> None:
    if (found := study.asked.offer) is None:
        return
    with st.container(key="question-offer", horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f":orange[:material/help:] {plain(found.sentence)}", width="stretch", wrap=True)
        yes, no = ("Keep it", "Ask the plain question") if found.is_default else ("Ask that", "No")
        st.button(yes, "question.yes", on_click=_ask, args=(study, found.choice), type="primary")
        st.button(no, "question.no", on_click=_ask, args=(study, PLAIN))


def _ask(study: Study, choice: Choice) -> None:
    """The outcome is stored with its question, so that no later guess can part them."""
    now = state.analysis().choices
    state.choose(
        target=study.target, task=now.task, positive=now.positive, above=now.above, question=dict(choice)
    )


def _table(study: Study) -> pd.DataFrame:
    """Without a working outcome."""
    return study.frame.drop(columns=study.outcome.name) if study.outcome.recast else study.frame


def _change(study: Study, **parts: Any) -> None:
    _ask(study, {**study.asked.choice, **parts})


def _column(study: Study, label: str, part: str, names: list[str]) -> None:
    """A select box for a part of the choice that names a column."""
    current = study.asked.choice[part]
    names = names if current in names else [current, *names]
    shown = controls.bound(f"question.{part}", current, lambda name: _change(study, **{part: name}), names)
    st.selectbox(label, names, format_func=told_apart(names).__getitem__, width=140, **shown)


_DETAILS: dict[str, Callable[[Study], None]] = {
    "difference": lambda study: sides.control(study, partial(_ask, study))
}
