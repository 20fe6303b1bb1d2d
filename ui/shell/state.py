"""This browser tab's analysis. Widgets show it and write to it; they hold no state of their own."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core import naming
from core.analysis import Analysis, digest, saved
from core.analysis import table_of as read
from core.analysis.choices import Choices
from core.analysis.guessed_names import names_of
from core.analysis.study import Study, prepare
from core.data.reading import Table
from core.errors import InputError
from ui.shell import cache, kept


@dataclass(frozen=True)
class _Shown:
    """The last choices that gave a study, and what they came to."""

    choices: Choices
    sheet: str | None
    target: str


def analysis() -> Analysis:
    return st.session_state["analysis"]


def has_analysis() -> bool:
    return st.session_state.get("analysis") is not None


def token() -> str:
    return st.session_state["token"]


def adopt(new: Analysis | None) -> None:
    """Make `new` the analysis. It gets a token of its own, so an older link still leads to the older one."""
    st.session_state.update(analysis=new, token=kept.new_token(), shown=None, second=None)


def replace_with(new: Analysis) -> None:
    """As `adopt`, keeping the way back. Safe in a callback."""
    if replaced() is new:
        st.session_state["replaced"] = None
    old = st.session_state["analysis"]
    if old and not old.is_untouched_sample and _contents(old) != _contents(new):
        st.session_state["replaced"] = token(), old
    adopt(new)


def _contents(of: Analysis) -> tuple[object, ...]:
    return of.source.key, saved.describe(of)


def replaced() -> Analysis | None:
    return (st.session_state.get("replaced") or (None, None))[1]


def forget(forgotten: str) -> None:
    """Let go of the analysis with this token, if it is the one in view or the one replaced."""
    if (st.session_state.get("replaced") or (None, None))[0] == forgotten:
        st.session_state["replaced"] = None
    if token() == forgotten:
        adopt(None)


def go_to(page: str) -> None:
    """Leave Start for another page, even if a request from Start is still on its way to the server."""
    st.session_state["destination"] = page
    st.switch_page(page)


def arrive(url_path: str) -> None:
    if (page := st.session_state.pop("destination", None)) and not url_path:
        go_to(page)


def choose(**changes: Any) -> None:
    """Change some `Choices`. If they leave no usable study, the next `study()` takes them back, saying why."""
    current = analysis()
    if "target" in changes:
        changes = {"task": None, "positive": None, "above": None, "question": None, **changes}
    current.choices = replace(current.choices, **changes)
    current.view = {name: value for name, value in current.view.items() if name.endswith("tab")}


def choose_sheet(leaving: str, sheet: str) -> None:
    """Each sheet has choices of its own, which wait while another is in view."""
    current = analysis()
    current.sheets[leaving] = current.choices.changed()
    current.choices = Choices.parse(current.sheets.get(sheet, {"reading": {"sheet": sheet}}))
    choose()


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
    """It also puts the analysis's names in force, for the rest of the page."""
    current = analysis()
    shown: _Shown | None = st.session_state["shown"]
    try:
        found = study_of(current)
        if shown and shown.sheet == table().chosen.get("sheet"):
            found = _with_same_outcome(found, shown.target)
    except InputError as error:
        if shown is None:
            raise
        tell(f"{error} The change was not applied.")
        current.choices = shown.choices
        found = study_of(current)
    sheet = table().chosen.get("sheet")
    if shown and shown.sheet and sheet and shown.sheet != sheet:
        current.exchange_work(shown.sheet, sheet)
    st.session_state.update(shown=_Shown(current.choices, sheet, found.target), question=found.question)
    naming.adopt(names_of(current, found, table().units))
    return found


def shown_target() -> str | None:
    shown: _Shown | None = st.session_state["shown"]
    return shown.target if shown else analysis().choices.target


def _with_same_outcome(found: Study, target: str) -> Study:
    """A suggested outcome stays once it has been shown, whatever would be suggested now."""
    current = analysis()
    if found.target in (target, current.choices.target):
        return found
    if target not in found.frame:
        tell(f'The table no longer has a column "{target}", so the outcome is now "{found.target}".')
        return found
    current.choices = replace(current.choices, target=target)
    return study_of(current)


def edits_scope() -> str:
    """Names the analysis, sheet and question that `edits` are of."""
    return f"{token()}.{st.session_state['shown'].sheet}.{st.session_state['question']}"


def edits(method: str) -> Any:
    """What the user has changed by hand in this method's model of the current outcome, or None."""
    return analysis().edits.get(st.session_state["question"], {}).get(method)


def set_edits(method: str, value: Any) -> None:
    """Store JSON for the model's `revised`; None goes back to the automatic model. Safe in a callback."""
    kept = analysis().edits.setdefault(st.session_state["question"], {})
    kept[method] = value
    if value is None:
        del kept[method]
