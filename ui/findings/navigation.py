"""Which of Present's slides is shown: the Back and Next buttons, the keyboard and clickers."""

import streamlit as st

from ui.shell import state
from ui.widgets import controls, text
from ui.widgets.events import reported

_STEP, _KEYS = "present.step", "present-keys"


def rewind() -> None:
    state.analysis().view.pop(_STEP, None)


def current_step(n_steps: int) -> int:
    """Draw the counter and the buttons, and return the place of the slide to show."""
    step = _stored_step(n_steps)

    def move(by: int) -> None:
        controls.set_view(_STEP, min(max(_stored_step(n_steps) + by, 0), n_steps - 1))

    st.components.v2.component("present_keys", js=text.asset("present_keys.js"))(
        key=_KEYS,
        data={"step": step, "count": n_steps, "answered": _request().get("serial", 0)},
        width="content",
        on_request_change=lambda: controls.set_view(_STEP, _request().get("step")),
    )
    st.caption(text.plain(f"{state.analysis().source.title} · {step + 1} of {n_steps}"), width="content")
    st.button("Back", "present.back", on_click=move, args=(-1,), disabled=step == 0)
    st.button("Next", "present.next", on_click=move, args=(1,), disabled=step == n_steps - 1, type="primary")
    return step


def _stored_step(n_steps: int) -> int:
    step = controls.view(_STEP)
    return step if type(step) is int and 0 <= step < n_steps else 0


def _request() -> dict[str, int]:
    """The browser's latest: a `step`, and the `serial` number of the key press that asked for it."""
    return reported(_KEYS, "request") or {}
