"""This browser tab's analysis. Widgets show it and write to it; they hold no state of their own."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.analysis import Analysis, digest
from core.analysis import table_of as read
from core.analysis.choices import Choices
from core.analysis.study import Study, prepare
from core.data.reading import Table
from core.errors import InputError
from ui.shell import cache, links


def analysis() -> Analysis:
    return st.session_state["analysis"]


def adopt(new: Analysis) -> None:
    """Make `new` the analysis. It gets a token of its own, so an older link still leads to the older one."""
    st.session_state.update(analysis=new, token=links.new_token(), last_good=None)


def choose(**changes: Any) -> None:
    """Change some `Choices`. If they leave no usable study, the next `study()` takes them back, saying why."""
    current = analysis()
    if "target" in changes:
        changes = {"task": None, "positive": None, "above": None, **changes}
    current.choices = replace(current.choices, **changes)
    current.view = {name: value for name, value in current.view.items() if name.endswith("tab")}


def use_column(name: str, use: bool) -> None:
    choose(use={**analysis().choices.use, name: use})


def tell(message: str) -> None:
    """Leave a message for the top of the page."""
    st.session_state["message"] = message


def table_of(of: Analysis) -> Table:
    source, reading = of.source, of.choices.reading
    return cache.shared(
        ("table", source.key, reading),
        lambda progress: read(of, progress),
        "Reading the file",
    )


def study_of(of: Analysis) -> Study:
    frame, choices = table_of(of).frame, of.choices
    key = digest(of.source.key, choices.changed())
    return cache.shared(("study", key), lambda _: prepare(frame, choices, key), "Checking the columns")


def table() -> Table:
    return table_of(analysis())


def study() -> Study:
    current = analysis()
    try:
        found = study_of(current)
    except InputError as error:
        last_good: Choices | None = st.session_state["last_good"]
        if last_good is None:
            raise
        tell(f"{error} The change was not applied.")
        current.choices = last_good
        found = study_of(current)
    st.session_state.update(last_good=current.choices, question=found.question)
    return found


def edits(method: str) -> Any:
    """What the user has changed by hand in this method's model of the current outcome, or None."""
    return analysis().edits.get(st.session_state["question"], {}).get(method)


def set_edits(method: str, value: Any) -> None:
    """Store JSON for the model's `revised`; None goes back to the automatic model. Safe in a callback."""
    kept = analysis().edits.setdefault(st.session_state["question"], {})
    kept[method] = value
    if value is None:
        del kept[method]
