"""Showing a Plotly figure, with a pin that puts it in the report."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import orjson
import streamlit as st

from core.analysis import digest
from ui.shell import scripts, state
from ui.widgets import text
from ui.widgets.events import reported
from views.charts.figure import Figure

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
) -> None:
    """Draw `figure`, with `caption` below it. Given a `title`, it can be pinned.

    `on_click` gets a point's `place` in its trace, and its `customdata` as `value`. `on_drag` gets the ends of a
    dragged box as `x` and `y`.
    """

    def handle() -> None:
        if (handler := on_click or on_drag) and (event := reported(f"figure-{key}", "event")):
            handler(event)

    data = {
        "figure": orjson.Fragment(figure.json),
        "description": title or caption,
        "interaction": "click" if on_click else "drag" if on_drag else None,
    }
    with st.container(key=f"chart-{re.sub(r'[^a-z0-9]+', '-', key.lower())}", gap="xxsmall"):
        if title:
            _pin(figure, key, title, caption)
        component = st.components.v2.component(
            "chart", html=text.asset("chart.html"), js=scripts.CHART, isolate_styles=False
        )
        height = figure.layout["height"] + _FILM_HEIGHT * bool(figure.film)
        component(key=f"figure-{key}", data=orjson.dumps(data), height=height, on_event_change=handle)
        if caption:
            text.caption(caption)


def _pin(figure: Figure, key: str, title: str, caption: str) -> None:
    analysis = state.analysis()
    chart = digest(key, title, caption)[:8]

    def named() -> tuple[str, str]:
        """A pin is named by its picture too, so that a chart can be pinned again once it has changed."""
        written = replace(figure, film=None).json.decode()
        return chart + digest(written)[:8], written

    def toggle() -> None:
        name, written = named()
        if analysis.pins.pop(name, None) is None:
            analysis.pins[name] = {"title": title, "caption": caption, "figure": written}

    pinned = any(name.startswith(chart) for name in analysis.pins) and named()[0] in analysis.pins
    st.button(
        "Pinned" if pinned else "Pin",
        key=f"pin-{key}",
        icon=":material/check:" if pinned else ":material/keep:",
        type="tertiary",
        help="Take this chart out of the report" if pinned else "Put this chart in the report",
        on_click=toggle,
        disabled=not pinned and len(analysis.pins) >= MOST_PINS,
    )
