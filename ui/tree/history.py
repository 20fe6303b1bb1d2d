"""Changing the tree in view. Nothing made by hand is replaced without a question."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.errors import InputError
from core.tree.edit import records as edits
from core.tree.tree import Tree
from ui.shell import state, undo
from ui.shell.fits import Fit
from ui.widgets import text


@dataclass(frozen=True)
class Proposal:
    """Edits that wait for the user's answer, since they would lose splits made by hand."""

    edits: Any
    warning: str
    page: str
    replaces: Any


@dataclass
class History:
    proposal: Proposal | None = None
    changed_on: str | None = None
    """The page from which a tree was last put in view."""


def current() -> History:
    """Each outcome has its own, as it has its own edits."""
    return st.session_state.setdefault(f"history.{state.edits_scope()}", History())


def _apply(new: Any) -> None:
    history = current()
    history.proposal, history.changed_on = None, st.session_state["page"]
    undo.set_edits("tree", new)


def replace(new: Any, warning: str = "That would replace the tree that you edited by hand.") -> None:
    """Put another tree in view; or, if that would lose hand edits, leave it to `ask`. Safe in a callback."""
    old = state.edits("tree")
    if edits.is_hand_made(old) and old["splits"] and new != old:
        current().proposal = Proposal(new, warning, st.session_state["page"], old)
    else:
        _apply(new)


def edit(fit: Fit, change: Callable[[], Tree], is_pruning: bool = False) -> None:
    """Make `change` to the tree in view, or say why it cannot be made. Safe in a callback."""
    try:
        new = edits.of_tree(change(), fit.study.schema)
    except InputError as error:
        st.session_state["notice"] = str(error)
        return
    if not fit.edited:  # Any edits are set aside, so the new tree does not contain them.
        replace(new)
    elif len(new["splits"]) < len(fit.model.tree.split_order) and not is_pruning:
        replace(new, "That would remove splits further down the tree that you edited by hand.")
    else:
        _apply(new)


def ask() -> None:
    """Draw the open question, if there is one."""
    history = current()
    if notice := st.session_state.pop("notice", None):
        st.toast(text.plain(notice), icon=":material/info:")
    asked = history.proposal
    if asked and (asked.page, asked.replaces) != (st.session_state["page"], state.edits("tree")):
        history.proposal = None
    if history.proposal:
        with st.container(key="question-edits", horizontal=True, vertical_alignment="center"):
            st.markdown(f":orange[:material/help:] {history.proposal.warning}", width="stretch")
            st.button("Go ahead", on_click=_apply, args=(history.proposal.edits,))
            st.button("Keep my edits", type="primary", on_click=setattr, args=(history, "proposal", None))
