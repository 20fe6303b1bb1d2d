"""The header's control for what a row is, and its question where the table cannot settle that."""

from functools import partial

import streamlit as st

from core.analysis.study import Study
from core.data.roles import ROLES, Role, columns_of
from ui.shell import state
from ui.widgets import controls, text
from views import roles
from views.names import told_apart


def control(study: Study) -> None:
    folded = st.popover("What a row is", type="tertiary", key="roles.open", on_change="rerun")
    if not folded.open:
        return
    labels = told_apart([name for name in study.frame if name != study.outcome.name])
    with folded, st.container(width=420, gap="xsmall"):
        text.caption(
            "Each row is one separate case, unless a column says otherwise. Clear a box to switch it off."
        )
        for role in ROLES:
            label, help = roles.LABELS[role]
            value = getattr(study.roles, role)
            shown = controls.bound(
                f"roles.{role}", list(value) if role == "unit" else value, partial(_set, role)
            )
            shown |= {"format_func": labels.__getitem__, "help": help, "placeholder": "None"}
            if role == "unit":
                st.multiselect(label, list(labels), **shown)
            else:
                st.selectbox(label, list(labels), index=None, **shown)


def question(study: Study) -> None:
    if (doubt := study.doubt) is None:
        return
    with st.container(key="question-role", horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(
            f":orange[:material/help:] {text.plain(roles.question(doubt))}", width="stretch", wrap=True
        )
        st.button("Yes", "role.yes", on_click=_set, args=(doubt.role, list(doubt.columns)))
        st.button("No", "role.no", on_click=_set, args=(doubt.role, None))


def _set(role: Role, value: str | list[str] | None) -> None:
    """A column has one role, and a table a count or a weight: the newer choice replaces the older."""
    choices, names = state.analysis().choices, columns_of(value)
    rival = {"count": "weight", "weight": "count"}.get(role) if names else None
    kept = {
        other: named
        for other, named in choices.roles.items()
        if not (named and (other == rival or columns_of(named) == names))
    }
    state.choose(
        roles=kept | {role: list(names) if names[1:] else next(iter(names), None)},
        use={name: use for name, use in choices.use.items() if (name,) != names},
    )
