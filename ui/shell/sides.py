"""The header's control for the two sides of a comparison."""

from collections.abc import Callable
from datetime import date
from functools import partial

import streamlit as st

from core import wording
from core.analysis.study import Study
from core.questions.difference.question import Difference
from core.questions.difference.sides import choice_for, comparable, labels_of
from core.questions.kind import Choice
from ui.shell import state
from ui.widgets import controls
from ui.widgets.text import plain
from views.names import told_apart


def control(study: Study, ask: Callable[[Choice], None]) -> None:
    question = study.outcome.recast
    assert isinstance(question, Difference)
    frame, sides = study.frame.drop(columns=study.outcome.name), question.sides
    choice, (first, second) = sides.choice, (wording.shorten(name, 14) for name in sides.names)

    def pick(part: str, other: str, label: str) -> None:
        """Picking the other side's value swaps the two."""
        ask({**choice, part: label} | ({other: choice[part]} if label == choice[other] else {}))

    # A new label makes a new popover, which would be shut.
    st.session_state["sides.open"] = st.session_state.get("sides.open", False)
    title = plain(
        second.capitalize() if "cut" in choice and second.startswith("from") else f"{second} vs {first}"
    )
    folded = st.popover(title, icon=":material/compare_arrows:", key="sides.open", on_change="rerun")
    if not folded.open:
        return
    with folded, st.container(width=280):
        names = list(dict.fromkeys([*comparable(frame, question.name), sides.column]))
        shown = controls.bound("sides.column", sides.column, lambda name: ask(choice_for(frame[name])), names)
        st.selectbox("Compare by", names, format_func=told_apart(names).__getitem__, **shown)
        if "cut" in choice:
            start = date.fromisoformat(choice["cut"])
            shown = controls.bound(
                "sides.cut", start, lambda day: ask({**choice, "cut": day and day.isoformat()})
            )
            st.date_input("The later period starts on", min_value=date.min, max_value=date.max, **shown)
        else:
            labels = labels_of(frame[sides.column])
            for title, part, other in (("Compare", "treated", "control"), ("Against", "control", "treated")):
                store = partial(pick, part, other)
                st.selectbox(title, labels, **controls.bound(f"sides.{part}", choice[part], store, labels))
        if question.raw and question.raw.is_class:
            labels = question.raw.labels
            label = labels[question.raw.positive]
            shown = controls.bound(
                "sides.positive", label, lambda label: state.choose(positive=label), labels
            )
            st.selectbox("Class of interest", labels, **shown)
