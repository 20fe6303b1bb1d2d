"""Changing the tree in view, with undo and redo. Nothing made by hand is replaced without a question."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.errors import InputError
from core.tree import edits
from core.tree.structure import Tree
from ui import state, text
from ui.fitting import Fit

MOST_UNDOS = 100


@dataclass
class History:
    past: list[Any] = field(default_factory=list)
    future: list[Any] = field(default_factory=list)
    proposal: tuple[str, Any] | None = None
    """Edits that would replace a hand-made tree, and the page on which the user is asked."""
    changed_on: str | None = None
    """The page from which a tree was last put in view."""


def current() -> History:
    """Each outcome has its own, as it has its own edits."""
    return st.session_state.setdefault(
        f"history.{st.session_state['token']}.{st.session_state['question']}", History()
    )


def undo() -> None:
    _move(current().past, current().future)


def redo() -> None:
    _move(current().future, current().past)


def _move(source: list[Any], target: list[Any]) -> None:
    current().proposal = None
    if source:
        target.append(state.edits("tree"))
        state.set_edits("tree", source.pop())


def _apply(new: Any) -> None:
    history, old = current(), state.edits("tree")
    history.proposal, history.changed_on = None, st.session_state["page"]
    if new != old:
        history.past, history.future = [*history.past, old][-MOST_UNDOS:], []
        state.set_edits("tree", new)


def replace(new: Any) -> None:
    """Put another tree in view; or, if that would lose hand edits, leave it to `ask`. Safe in a callback."""
    old = state.edits("tree")
    if edits.is_hand_made(old) and old["splits"] and new != old:
        current().proposal = (st.session_state["page"], new)
    else:
        _apply(new)


def edit(fit: Fit, change: Callable[[], Tree]) -> None:
    """Make `change` to the tree in view, or say why it cannot be made. Safe in a callback."""
    try:
        new = edits.of_tree(change(), fit.study.schema)
    except InputError as error:
        st.session_state["notice"] = str(error)
        return
    # Edits that are set aside are not in view, so the new tree does not contain them.
    (_apply if fit.edited else replace)(new)


def ask() -> None:
    """Draw the open question, if there is one."""
    history = current()
    if notice := st.session_state.pop("notice", None):
        st.toast(text.plain(notice), icon=":material/info:")
    if history.proposal and history.proposal[0] != st.session_state["page"]:
        history.proposal = None
    if history.proposal:
        with st.container(key="question-edits", horizontal=True, vertical_alignment="center"):
            words = "That would replace the tree that you edited by hand."
            st.markdown(f":orange[:material/help:] {words}", width="stretch")
            st.button("Replace it", on_click=_apply, args=(history.proposal[1],))
            st.button("Keep my edits", type="primary", on_click=setattr, args=(history, "proposal", None))
