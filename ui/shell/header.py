"""The top of every page: the outcome and predictors in plain view, and questions that need an answer."""

from typing import Any

import streamlit as st

from core import wording
from core.analysis.study import Study
from core.data.roles import ROLES
from core.errors import InputError
from ui.shell import guess, naming_controls, prepared, question, roles, state
from ui.widgets import controls, text
from ui.widgets.text import plain
from views.names import SHOWN, told_apart
from views.roles import sentence

_MOST_QUESTIONS = 2


def show(title: str) -> Study:
    """Draw the header and return the study. If there is none, the outcome can still be changed."""
    study, refusal = None, None
    try:
        study = state.study()
    except InputError as error:
        refusal = error
    with st.container(gap="xsmall"):
        with st.container(key="header", horizontal=True, vertical_alignment="bottom"):
            with st.container(gap=None):
                st.title(title, anchor=False)
            _outcome_controls(study)
        if study:
            prepared.filter_line(study)
            with st.container(key="summary", horizontal=True, wrap=False):
                st.caption(plain(_summary(study)), wrap=True)
                naming_controls.control(study)
                roles.control(study)
                doubts = state.table().doubts
                if doubts and title != "Data":
                    label = f"Check {wording.count(len(doubts), 'assumption')}"
                    st.page_link(
                        "pages/data.py", label=label, icon=":material/rule:", help=plain(doubts[0].note)
                    )
        if message := st.session_state.pop("message", None):
            text.error(message)
        if study:
            question.offer(study)
            _questions(study)
            roles.question(study)
            if title == "Findings":
                guess.show(study)
    if study is None:
        raise refusal or InputError("There is no table.")
    return study


def _outcome_controls(study: Study | None) -> None:
    names = list((study.prepared if study else state.table()).frame.columns)
    target = controls.bound("target", study and study.target, lambda name: state.choose(target=name), names)
    width = 250 if study and len(study.target) > SHOWN else 190
    st.selectbox(
        "Outcome to explain", names, format_func=told_apart(names).__getitem__, width=width, **target
    )
    if study is None:
        return
    outcome = study.outcome
    question.control(study)
    if not outcome.recast:
        prepared.treatment(study)
    if outcome.is_class:
        label = outcome.labels[outcome.positive]
        positive = controls.bound(
            "positive", label, lambda label: state.choose(positive=label), outcome.labels
        )
        st.selectbox("Class of interest", outcome.labels, width=130, **positive)
    _predictors(study)


def _predictors(study: Study) -> None:
    session, label = st.session_state, wording.count(len(study.schema), "predictor")
    # A new label makes a new popover, which would be shut.
    session["predictors.open"] = session.get("predictors.open", False)
    folded = st.popover(label, icon=":material/view_column:", key="predictors.open", on_change="rerun")
    if not folded.open:
        session["predictors.cleared"] = False
        return
    used = study.schema.names
    labels = told_apart(
        [name for name in study.frame if name not in (study.outcome.name, study.outcome.question.name)]
    )

    def store(names: list[str]) -> None:
        """An empty list is a step on the way to a short one, and changes nothing yet."""
        session["predictors.cleared"] = not names
        if names:
            changed = {name: name in names for name in set(names) ^ set(used)}
            state.choose(use=state.analysis().choices.use | dict(sorted(changed.items())))

    is_cleared = session.get("predictors.cleared")
    with folded, st.container(width=480):
        shown = controls.bound("predictors", [] if is_cleared else used, store)
        st.multiselect("Columns that may explain it", list(labels), format_func=labels.__getitem__, **shown)
        if is_cleared:
            text.caption(f"Pick the columns to use. Until you do, the results are for the earlier {label}.")
        for flag in [flag for flag in study.flags if flag.column in study.left_out][:8]:
            text.caption(flag.message)


def _summary(study: Study) -> str:
    table = state.table()
    sheet = [f"sheet {table.chosen['sheet']}"] if len(table.sheets) > 1 else []
    parts = [state.analysis().source.title, *sheet, sentence(study)]
    if study.plan.held_out is not None:
        parts[-1] += f", {study.data.n_cases(study.plan.held_out):,} held out to check the results"
    if unused := {name: why for name, why in study.left_out.items() if why not in ROLES}:
        names = [f"{wording.shorten(name, 24) or 'unnamed'} ({why})" for name, why in unused.items()]
        parts.append(f"Not used: {wording.listing(names, most=3)}")
    return " · ".join(parts + [caution.removesuffix(".") for caution in study.cautions])


def _questions(study: Study) -> None:
    for place, flag in enumerate(study.questions[:_MOST_QUESTIONS]):
        with st.container(key=f"question-{place}", horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(f":orange[:material/help:] {plain(flag.message)}", width="stretch", wrap=True)
            answer: dict[str, Any] = {"on_click": state.use_column}
            st.button(
                "Leave it out", f"leak.out.{place}", args=(flag.column, False), type="primary", **answer
            )
            st.button("Keep it", f"leak.keep.{place}", args=(flag.column, True), **answer)
