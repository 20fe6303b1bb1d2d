"""Undo and redo for a method's edits. Every function but `buttons` is safe in a callback."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ui.shell import state

MOST_UNDOS = 100


@dataclass
class Steps:
    past: list[Any] = field(default_factory=list)
    future: list[Any] = field(default_factory=list)


def steps_of(method: str) -> Steps:
    """Each outcome has its own, as it has its own edits."""
    return st.session_state.setdefault(f"undo.{state.edits_scope()}.{method}", Steps())


def set_edits(method: str, new: Any) -> None:
    steps, old = steps_of(method), state.edits(method)
    if new != old:
        steps.past, steps.future = [*steps.past, old][-MOST_UNDOS:], []
        state.set_edits(method, new)


def buttons(method: str) -> None:
    steps = steps_of(method)
    for label, source, target in (("Undo", steps.past, steps.future), ("Redo", steps.future, steps.past)):
        icon = f":material/{label.lower()}:"
        st.button(label, icon=icon, on_click=_move, args=(method, source, target), disabled=not source)


def _move(method: str, source: list[Any], target: list[Any]) -> None:
    if source:
        target.append(state.edits(method))
        state.set_edits(method, source.pop())
