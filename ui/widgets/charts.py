"""Showing a Plotly figure, with its downloads and a pin that puts it in the report."""

import re
import zlib
from collections.abc import Callable
from typing import Any

import orjson
import streamlit as st

from core.analysis import digest
from ui.shell import scripts, state
from ui.widgets import downloads, text
from ui.widgets.events import reported
from views.charts.figure import Figure
from views.data.preparing import filter_sentence
from views.report import pinned

MOST_PINS = 24
_FILM_HEIGHT = 40

Event = dict[str, Any]


def show(
    figure: Figure,
    key: str,
    title: str = "",
    caption: str = "",
    on_click: Callable[[Event], None] | None = None,
    on_drag: Callable[[Event], None] | None = None,
    hint: str = "",
) -> None:
    """Draw `figure`, with `caption` below it. Given a `title`, it can be pinned.

    `hint` says how to work the chart ("Click a point to..."). Unlike the caption, it is no part of a pin.
    `on_click` gets a point's `place` in its trace, and its `customdata` as `value`. `on_drag` gets the ends of a
    dragged box as `x` and `y`.
    """

    def handle() -> None:
        if (handler := on_click or on_drag) and (event := reported(f"figure-{key}", "event")):
            handler(event)

    # The browser reports where a film that can be pinned has come to rest, under this number.
    film_id = zlib.crc32(figure.json) if figure.film and title else None
    data = {
        "figure": orjson.Fragment(figure.json),
        "description": title or caption or hint,
        "interaction": "click" if on_click else "drag" if on_drag else None,
        "film_id": film_id,
        "file": downloads.picture(title or key, title, caption),
    }
    with st.container(key=f"chart-{re.sub(r'[^a-z0-9]+', '-', key.lower())}", gap="xxsmall"):
        if title:
            _pin(lambda: figure.still(_frame_in_view(key, film_id)), key, title, caption)
        component = st.components.v2.component(
            "chart", html=text.asset("chart.html"), js=scripts.CHART, isolate_styles=False
        )
        component(
            key=f"figure-{key}",
            data=orjson.dumps(data),
            height=figure.layout["height"] + _FILM_HEIGHT * bool(figure.film),
            on_event_change=handle,
            on_frame_change=lambda: None,
        )
        if hint or caption:
            text.caption(f"{hint} {caption}")


def _frame_in_view(key: str, film_id: int | None) -> int | None:
    frame = reported(f"figure-{key}", "frame")
    return frame["place"] if frame and frame["film"] == film_id else None


def _pin(in_view: Callable[[], Figure], key: str, title: str, caption: str) -> None:
    analysis = state.analysis()
    chart = digest(key, title, caption)[:8]

    def name() -> str:
        """A pin is named by its picture too, so that a chart can be pinned again once it has changed."""
        return chart + digest(in_view().json.decode())[:8]

    def toggle() -> None:
        if analysis.pins.pop(name(), None) is None:
            study = state.study()
            words = f"{caption} {filter_sentence(study.recipe)}".strip()
            analysis.pins[name()] = pinned.pin_of(in_view(), title, words, study.outcome)

    is_pinned = any(each.startswith(chart) for each in analysis.pins) and name() in analysis.pins
    st.button(
        "Pinned" if is_pinned else "Pin",
        key=f"pin-{key}",
        icon=":material/check:" if is_pinned else ":material/keep:",
        type="tertiary",
        help="Take this chart out of the report" if is_pinned else "Put this chart in the report",
        on_click=toggle,
        disabled=not is_pinned and len(analysis.pins) >= MOST_PINS,
    )
