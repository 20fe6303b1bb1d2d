"""Showing a Plotly figure, with a pin that puts it in the report."""

import re
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.analysis import digest
from ui import state, text

MOST_PINS = 24


def show(figure: go.Figure, key: str, title: str = "", caption: str = "", **more: Any) -> Any:
    """Draw `figure`, with `caption` below it. Given a `title`, it can be pinned. `more` goes to Streamlit."""
    with st.container(key=f"chart-{re.sub(r'[^a-z0-9]+', '-', key.lower())}", gap="xxsmall"):
        if title:
            _pin(figure, key, title, caption)
        config = {"displayModeBar": False}
        event = st.plotly_chart(figure, key=key, config=config, alt=title or caption or None, **more)
        if caption:
            text.caption(caption)
    return event


def _pin(figure: go.Figure, key: str, title: str, caption: str) -> None:
    analysis = state.analysis()
    chart = digest(key, title, caption)[:8]

    def named() -> tuple[str, str]:
        """A pin is named by its picture too, so that a chart can be pinned again once it has changed."""
        still = go.Figure(figure.data, figure.layout)
        still.layout.sliders = still.layout.updatemenus = ()
        written = still.to_json()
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
