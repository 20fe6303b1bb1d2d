"""The Data page's steps: the bar that adds one, and the list from which each is undone."""

import streamlit as st

from core import wording
from core.analysis import SHEET_WORK, Analysis
from core.analysis.restating import with_step, without_steps
from core.analysis.study import Study
from core.data.preparing import Step, steps
from core.errors import InputError
from ui.data import changes, preparing_forms
from ui.shell import cache, state
from ui.widgets import controls, text
from views.data import preparing as words

_FORM = "prepare.form"
_FORMS = {
    "Other filters": (":material/filter_alt:", preparing_forms.keep_rows),
    "New column": (":material/add:", preparing_forms.new_column),
    "Merge levels": (":material/merge:", preparing_forms.merge_levels),
    "Rename a column": (":material/edit:", preparing_forms.rename),
}


def show(study: Study | None) -> None:
    """Without a study there is only the list, since a step may be what is wrong."""
    with st.container(gap="xsmall", key="preparing"):
        if study:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                _one_level(study)
                for label, (icon, _) in _FORMS.items():
                    is_open = st.session_state.get(_FORM) == label
                    st.button(
                        label,
                        icon=icon,
                        type="primary" if is_open else "secondary",
                        on_click=_open,
                        args=(None if is_open else label,),
                    )
            if label := st.session_state.get(_FORM, ""):
                with st.container(border=True, gap="xsmall"):
                    _form(study, label)
        _list(study)


def add(step: Step) -> None:
    """Safe in a callback: if the step leaves no study, the next run takes it back and says why."""
    changes.choose(steps=[*state.analysis().choices.steps, step.to_json()])


def _open(label: str | None) -> None:
    st.session_state[_FORM] = label


def _one_level(study: Study) -> None:
    levels = cache.shared((study.key, "common levels"), lambda _: words.common_levels(study.prepared.frame))
    if levels:
        st.selectbox(
            "Keep only the rows where",
            list(levels),
            placeholder="Keep only the rows where…",
            label_visibility="collapsed",
            width=270,
            **controls.bound("prepare.level", None, lambda label: add(Step(steps.is_any(*levels[label])))),
        )


def _form(study: Study, label: str) -> None:
    boxes = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        # It is never disabled: the click that presses it may be the one that sends what was typed.
        is_asked = st.button("Apply", "prepare.apply", type="primary")
        st.button("Cancel", "prepare.cancel", on_click=_open, args=(None,))
        said = st.container()
    try:
        with boxes:
            step = _FORMS[label][1](study)
        if step is None:
            if is_asked:
                raise InputError("Fill in the boxes above first.")
            return
        preview = cache.result(
            (study.key, "step", step.to_json()), lambda _: words.preview(study.prepared, step), "Trying it"
        )
        with said:
            text.caption(preview)
        if is_asked:
            _commit(with_step(state.analysis(), step, study.target), verify=True)
            controls.set_view(changes.SELECTED, step.name)
            _open(None)
            st.rerun()
    except InputError as error:
        text.error(str(error))


def _commit(changed: Analysis, verify: bool) -> None:
    if verify:
        state.study_of(changed)
    for part in (*SHEET_WORK, "names"):
        setattr(state.analysis(), part, getattr(changed, part))
    changes.choose(**vars(changed.choices))


def _list(study: Study | None) -> None:
    given = state.analysis().choices.preparation
    lines = words.listed(given, study.recipe if study else None)
    for number, (places, line) in enumerate(lines, 1):
        if _is_undone(number, line):
            try:
                _commit(without_steps(state.analysis(), places), verify=study is not None)
                st.rerun()
            except InputError as error:
                text.error(f"Step {number} cannot be undone by itself. {error}")
    if study and study.recipe is not study.prepared.recipe:
        above = state.analysis().choices.above or 0
        line = f"Explain whether {study.target} is {study.tops.get(above) or f'above {wording.exact(above)}'}"
        if _is_undone(len(lines) + 1, line):
            changes.choose(above=None, positive=None)
            st.rerun()


def _is_undone(number: int, line: str) -> bool:
    with st.container(key=f"step-{number}", horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(
            f":gray[{number}\\.] {text.plain(wording.shorten(line, 300))}", width="stretch", wrap=True
        )
        return st.button("Undo", f"prepare.undo.{number}", icon=":material/undo:", type="tertiary")
