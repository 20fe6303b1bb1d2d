"""The two things that outlive a session, both in the browser: its address bar and its storage."""

import json
import secrets
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from core.analysis import digest
from core.analysis.untrusted_json import parse_json
from ui.widgets import text


@dataclass(frozen=True)
class Snapshot:
    """What the browser should hold."""

    query: str
    entry: dict[str, Any] | None = None
    """How the analysis is listed. See `recent.Entry`."""
    work: str | None = field(default=None, repr=False)
    """None removes the entry."""


def send(snapshot: Snapshot, is_correction: bool = False) -> None:
    """Call it before a page runs, which may take long, and again as a correction if the page changed anything."""
    session, slot = st.session_state, "after" if is_correction else "before"
    # A component acts only on new data, and after a correction the same snapshot has to be acted on again.
    serial = session["corrections"] = session.get("corrections", 0) + is_correction
    address = st.components.v2.component("address", js=text.asset("address.js"))
    address(
        key=f"address-{slot}",
        data={"query": snapshot.query, "serial": serial},
        on_reconnected_change=lambda: None,
    )
    if snapshot.entry:
        _storage()(
            key=f"storage-{slot}",
            data={"entry": snapshot.entry, "work": snapshot.work, "serial": serial},
            on_failed_change=lambda: st.session_state.update(storage_failed=True),
        )


def ask(**question: Any) -> dict[str, Any] | None:
    """The browser's answer, which may hold anything; or None for now, and the answer starts another run.

    An answer has the `address`, and the stored `entries` after those in `forget` are removed. Given `work`,
    as a `file` and perhaps a `token`, it has that `work` instead of the entries.
    """
    session = st.session_state
    if st.context.url is None:  # The client is no browser.
        return {"address": urlencode(st.query_params.to_dict())}
    # Each asking has a component of its own, so that no earlier answer is taken for this one.
    asking = f"asking.{digest(question)}"
    key = session.setdefault(asking, f"ask-{secrets.token_hex(8)}")
    answer = session.get(key, {}).get("answer")
    if answer is None:
        _storage()(key=key, data={"question": question}, on_answer_change=lambda: None)
        return None
    del session[asking]
    try:
        answer = parse_json(json.dumps(answer))
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


def warn_if_storage_failed() -> None:
    if st.session_state.get("storage_failed"):
        text.warning("This browser could not keep your work. To keep it, save it on the Report page.")


def _storage() -> Any:
    return st.components.v2.component("storage", js=text.asset("storage.js"))
