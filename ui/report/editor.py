"""The outline's controls: the title, each part's place, heading and note, and the recommendation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core import wording
from core.analysis import digest
from core.analysis.study import Study
from ui.shell import state
from ui.widgets import controls, text
from views.report.outline import suggested_title
from views.report.parts import PIN, RECOMMENDATION, Part, Report

_OPEN = "report.part"
_LONGEST_HEADING, _LONGEST_NOTE, _LONGEST_ADVICE = 240, 400, 1_500


def words(report: Report, study: Study) -> None:
    suggested = suggested_title(study)
    retitle = partial(_store, study.question, ("title",), usual=suggested)
    st.text_input(
        "Title",
        max_chars=max(len(report.title), _LONGEST_HEADING),
        **controls.bound("outline.title", report.title, retitle, ""),
    )
    advice = state.analysis().outlines.get(study.question, {}).get("recommendation", "")
    st.text_area(
        "Recommendation",
        height=80,
        max_chars=max(len(advice), _LONGEST_ADVICE),
        placeholder="What should be done? The first line is the message, and each further line a step.",
        **controls.bound(
            "outline.recommendation", advice, partial(_store, study.question, ("recommendation",)), ""
        ),
    )


def parts(report: Report, study: Study) -> Part | None:
    """A line for each part. Return the one that is open for editing."""
    keys, opened = [part.key for part in report.outline], None
    with st.container(key="outline", gap=None):
        for place, part in enumerate(report.outline):
            name, edit = digest(part.key)[:10], partial(_edit, study.question, part.key)
            move = partial(_move, study.question, keys, part.key)
            with st.container(key=f"part-{name}", horizontal=True, vertical_alignment="center", wrap=False):
                _line(part, name, edit)
                for way, goal in (("up", place - 1), ("down", place + 1)):
                    look = {"icon": f":material/arrow_{way}ward:", "disabled": not 0 <= goal < len(keys)}
                    _button(f"Move {way}", f"{way}.{name}", move, goal, **look)
            if controls.view(_OPEN) == name:
                opened = part
                with st.container(key="open-part", gap="xsmall"):
                    _fields(part, name, edit)
                    _placing(part, name, place, len(keys), move)
    if study.question in state.analysis().outlines:
        with st.popover("Start again", icon=":material/restart_alt:", type="tertiary"):
            st.write("This drops your title, order, headings, notes and recommendation. Pins stay.")
            st.button("Drop them", "outline.reset", on_click=_store, args=(study.question, (), None))
    return opened


def _line(part: Part, name: str, edit: Callable[..., None]) -> None:
    shown = controls.bound(f"outline.shown.{name}", part.is_shown, partial(edit, "shown"), "")
    st.checkbox(text.plain(f"Show {part.topic}"), label_visibility="collapsed", **shown)
    topic = f":small[**{text.plain(wording.shorten(part.label, 60))}**]  \n" * bool(part.label)
    label = topic + text.plain(wording.shorten(part.heading, 150))
    opens = None if controls.view(_OPEN) == name else name
    _button(label, f"open.{name}", controls.set_view, _OPEN, opens, width="stretch", wrap=True)


def _fields(part: Part, name: str, edit: Callable[..., None]) -> None:
    heading = controls.bound(
        f"outline.heading.{name}", part.heading, partial(edit, "heading", usual=part.suggested), ""
    )
    st.text_area("Heading", height=68, max_chars=max(len(part.heading), _LONGEST_HEADING), **heading)
    if part.heading != part.suggested:
        source = "Your recommendation begins" if part.key == RECOMMENDATION else "The findings now say"
        text.caption(f"{source}: {part.suggested} Empty the heading to use that.")
    note = controls.bound(f"outline.note.{name}", part.note, partial(edit, "note"), "")
    st.text_area(
        "Note",
        height=68,
        max_chars=max(len(part.note), _LONGEST_NOTE),
        placeholder="Your own words, below the picture",
        **note,
    )


def _placing(part: Part, name: str, place: int, n_parts: int, move: Callable[[int], None]) -> None:
    with controls.row():
        picked = controls.bound(f"outline.place.{name}", place, move, n_parts)
        st.selectbox(
            "Place", range(n_parts), format_func=lambda each: f"{each + 1} of {n_parts}", width=130, **picked
        )
        if part.key.startswith(PIN):
            pin = part.key.removeprefix(PIN)
            st.button("Remove this pin", f"unpin.{pin}", on_click=_unpin, args=(pin,))


def _move(question: str, keys: list[str], key: str, goal: int) -> None:
    order = [each for each in keys if each != key]
    order.insert(goal, key)
    _store(question, ("order",), order)


def _unpin(name: str) -> None:
    state.analysis().pins.pop(name, None)


def _button(label: str, key: str, action: Callable[..., None], *args: object, **more: Any) -> None:
    st.button(label, f"outline.{key}", type="tertiary", on_click=action, args=args, **more)


def _edit(question: str, key: str, field: str, value: object, usual: str = "") -> None:
    _store(question, ("parts", key, field), value, usual)


def _store(question: str, path: tuple[str, ...], value: object, usual: str = "") -> None:
    """Words that are empty or `usual` are not kept, so that they go on following the findings."""
    value = value.strip() if isinstance(value, str) else value
    analysis = state.analysis()
    analysis.outlines = _with(analysis.outlines, (question, *path), None if value in ("", usual) else value)


def _with(nested: Any, path: tuple[str, ...], value: object) -> Any:
    """A copy with `value` at `path`. None removes it, and whatever that leaves empty."""
    name, *rest = path
    changed = {**nested, name: (_with(nested.get(name, {}), tuple(rest), value) or None) if rest else value}
    return {name: member for name, member in changed.items() if member is not None}
