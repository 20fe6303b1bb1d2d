"""The header's control for the kind of question, and the offer of one that the table suggests."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.analysis.study import Study
from core.errors import InputError
from core.questions import columns, follow_up
from core.questions.asking import KINDS, PLAIN
from core.questions.kind import Choice
from core.questions.survival import Survival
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
    """Another column has another scale, so the horizon starts afresh with it."""
    kept = {
        part: value for part, value in study.asked.choice.items() if part != "horizon" or "event" in parts
    }
    _ask(study, kept | parts)


def _column(study: Study, label: str, part: str, names: list[str]) -> None:
    """A select box for a part of the choice that names a column."""
    current = study.asked.choice[part]
    names = names if current in names else [current, *names]
    shown = controls.bound(f"question.{part}", current, lambda name: _change(study, **{part: name}), names)
    st.selectbox(label, names, format_func=told_apart(names).__getitem__, width=140, **shown)


def _rate(study: Study) -> None:
    _column(study, "Exposure", "exposure", _others(study, "number"))


def _survival(study: Study) -> None:
    """The horizon is moved most, so the rest is folded away."""
    question, choice = study.outcome.recast, study.asked.choice
    assert isinstance(question, Survival)
    is_whole = question.horizon.is_integer() and question.longest >= 10
    horizon = int(question.horizon) if is_whole else question.horizon
    shown = controls.bound("question.horizon", horizon, lambda time: _change(study, horizon=time))
    step = 10 ** math.floor(math.log10(horizon / 2 if horizon > 1 else horizon))
    label = f"Horizon ({question.unit})" if question.unit else "Horizon"
    help = "A group's figure is the share that has had the event by this time."
    st.number_input(label, step=step if is_whole else float(step), width=140, help=help, **shown)
    with st.popover("Follow-up", icon=":material/timer:"):
        dates = columns.of_kind(study.frame, "date")
        if len(dates) > 1:
            ways = {False: "A duration", True: "Start and end dates"}
            shown = controls.bound(
                "question.dates", "start" in choice, lambda on: _measure_by(study, on), ways
            )
            st.radio("Time is given as", list(ways), format_func=ways.__getitem__, **shown)
        if "start" in choice:
            _column(study, "Start", "start", dates)
            _column(study, "End", "end", dates)
        else:
            _column(study, "Duration", "duration", _others(study, "number"))
        if question.name not in dates:
            values = study.frame[question.name]
            label, labels = choice.get("event") or follow_up.event_label(values), follow_up.labels(values)
            shown = controls.bound("question.event", label, lambda label: _change(study, event=label), labels)
            st.selectbox(plain(f"The event is where {question.name} is"), labels, **shown)


def _measure_by(study: Study, by_dates: bool) -> None:
    frame, name = _table(study), study.outcome.question.name
    kept = {"kind": Survival.kind, "event": study.asked.choice.get("event")}
    if by_dates and (dates := follow_up.dates_for(frame, name, any_name=True)):
        _ask(study, kept | {"start": dates[0], "end": dates[1]})
    elif names := follow_up.durations_for(frame, name, any_name=True):
        _ask(study, kept | {"duration": names[0]})
    else:
        state.tell("No column holds a duration: numbers above zero.")


def _others(study: Study, kind: str) -> list[str]:
    return columns.of_kind(_table(study), kind, study.outcome.question.name)


_DETAILS: dict[str, Callable[[Study], None]] = {
    "rate": _rate,
    "survival": _survival,
    "difference": lambda study: sides.control(study, partial(_ask, study)),
}
