"""The tab on a box's limits: what each is worth, and controls to drop or move it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import streamlit as st

from core import wording
from core.conditions import Condition
from core.methods.prim import edits, inspection
from core.methods.prim.limits import side_of, with_levels
from ui.prim.focus import Focus
from ui.shell import cache
from ui.widgets import charts, controls, text
from views.prim import pictures, words


class _Slider(NamedTuple):
    subject: object
    key: str
    stops: list[float]
    first_ends: tuple[float, float]


def show(focus: Focus) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        if focus.box:
            _ranges(focus)
        else:
            text.write("There is no box here yet. Set a limit on any column to start one.")
    with right:
        _adjust(focus)
        if focus.box:
            _worth(focus)


def _ranges(focus: Focus) -> None:
    train, shown = focus.fit.study.data, focus.box[: pictures.MOST_COLUMNS]
    profiles = [inspection.Profile.of(train, condition.column) for condition in shown]
    caption = "Each column's rows, with the part that the box keeps."
    if len(shown) < len(focus.box):
        caption += f" These are the first {len(shown)} of {len(focus.box)} columns."
    title = f"PRIM: the limits of box {focus.place + 1}"
    charts.show(pictures.ranges_figure(shown, profiles), "prim-ranges", title, caption)


def _worth(focus: Focus) -> None:
    fit, place = focus.fit, focus.place
    model, train = fit.model, fit.study.data
    limits = fit.shared(("limits", place), lambda _: inspection.limits(model, train, place))
    # Resampling depends on the box only through its size, and hardly on small changes to that.
    size = round(5 * math.log2(max(focus.segments[place].share * len(train), 1)))
    support = 2 ** (size / 5) / len(train)
    returns = cache.result(
        (*focus.search_key, "returns", size),
        lambda progress: inspection.return_rates(model, train, place, support, progress),
        "Resampling the rows",
    )
    for at, limit in enumerate(limits):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.markdown(f"**{text.plain(limit.condition.text)}**")
                text.caption(
                    words.limit_remark(limit, returns.get(side_of(limit.condition), 0), train.outcome)
                )
            st.button(
                "Drop", f"prim.drop.{at}", on_click=focus.store, args=(edits.without_limit(focus.box, at),)
            )
    text.caption(
        "Quasi-p is the chance of a box this good if the limit made no difference. It ignores the search, so it "
        f"flatters. A resample repeats the peeling on a random half of the rows, {inspection.N_RESAMPLES} times."
    )


def _adjust(focus: Focus) -> None:
    schema = focus.fit.study.schema
    limited = {condition.column.name: condition for condition in focus.box}
    with st.container(border=True, horizontal=True, gap="medium"):
        names = list(dict.fromkeys([*limited, *schema.names]))
        column = schema[controls.pick("Adjust or add a limit on", names, "prim.adjust", width=190)]
        condition = limited.get(column.name, Condition(column, missing=column.has_missing))

        def store(changed: Condition) -> None:
            controls.set_view("prim.adjust", column.name)
            focus.store(edits.with_condition(focus.box, changed))

        if column.is_category:
            _levels(focus, condition, store)
        else:
            _range(focus, condition, store)
        if column.has_missing:
            keep = controls.bound(
                "prim.gaps", condition.missing, lambda on: store(replace(condition, missing=on))
            )
            st.checkbox("Include rows where it is missing", **keep)


def _levels(focus: Focus, condition: Condition, store: Callable[[Condition], None]) -> None:
    column = condition.column
    labels = [wording.label(level) for level in column.levels]
    kept = condition.passes(np.arange(len(labels), dtype=float))
    # The shorter list is the one to edit.
    lists_kept = controls.steady(
        "prim.listed", (focus.place, column.name), kept.sum() <= max(6, len(labels) / 2)
    )

    def on_pick(picked: list[int]) -> None:
        inside = picked if lists_kept else set(range(len(labels))).difference(picked)
        store(with_levels(column, inside, condition.missing))

    st.multiselect(
        "Levels in the box" if lists_kept else "Levels left out",
        range(len(labels)),
        format_func=labels.__getitem__,
        wrap=True,
        **controls.bound(f"prim.levels.{column.index}", np.flatnonzero(kept == lists_kept).tolist(), on_pick),
    )


def _range(focus: Focus, condition: Condition, store: Callable[[Condition], None]) -> None:
    column = condition.column
    session, ends = st.session_state, (condition.low, condition.high)
    # A slider is a range only if it is given `value`, so it is made anew when something else moves the limit.
    # After its own move it stays, and so keeps the keyboard's focus.
    subject = (focus.fit.study.key, focus.place, column.index)
    slider = session.get("prim.slider")
    if not slider or slider.subject != subject or tuple(session.get(slider.key, ())) != ends:
        stops = edits.stops(condition, focus.fit.study.data.X[:, column.index])
        slider = session["prim.slider"] = _Slider(subject, f"prim.range.{uuid4().hex}", stops, ends)
    key = slider.key

    def on_move() -> None:
        low, high = st.session_state[key]
        store(replace(condition, low=low, high=high))

    st.select_slider(
        "Over … and at most …",
        slider.stops,
        slider.first_ends,
        partial(words.stop_label, column),
        key,
        on_change=on_move,
    )
