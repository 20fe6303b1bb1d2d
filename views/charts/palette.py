"""The one palette. Colours are mid-toned or translucent, so that they read on a light or a dark page."""

import colorsys
import re
from typing import Any

from core.data.outcome import Outcome

# Okabe and Ito's colour-blind-safe set, then some of Paul Tol's.
BLUE, ORANGE, GREEN, PINK, AMBER, SKY = "#2b83c6", "#e0691b", "#009e73", "#cc79a7", "#e6ab02", "#56b4e9"
SERIES = (BLUE, ORANGE, GREEN, PINK, AMBER, SKY, "#8a6fd1", "#999933", "#aa4466", "#44aa99")
GREY = "#8792a0"
ACCENT = "#0f8b7d"
"""The model, or whatever is selected."""
HIGH, LOW = ORANGE, BLUE
"""More of the outcome (or the class of interest), and less."""
TRAINING, VALIDATION, HELD_OUT = GREY, BLUE, ORANGE
INK, MUTED, PAPER = "#1f2933", "#5f6b7a", "#ffffff"
"""Text and background in diagrams. The viewer swaps exactly these for the page's theme."""

_DASHES = {
    TRAINING: "dot",
    VALIDATION: "7px,3px",
    AMBER: "10px,3px,2px,3px",
    GREEN: "14px,4px",
    SKY: "7px,3px",
    PINK: "12px,3px,2px,3px,2px,3px",
}
DASHED = "7px,4px"
"""Plotly's own dashes grow with a line's width, so that a legend has room for only one."""
HATCHED = {"shape": "/", "size": 6, "solidity": 0.55}
"""A pattern for the second of two kinds of bar."""
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star")


def series(place: int) -> str:
    """A colour for any number of things: past the safe set, hues step round by the golden angle."""
    if place < len(SERIES):
        return SERIES[place]
    rgb = colorsys.hls_to_rgb(place * 0.381966 % 1, (0.42, 0.55, 0.66)[place % 3], 0.55)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)


def class_colours(outcome: Outcome) -> list[str]:
    """Of two classes, the class of interest is `HIGH`. More classes take the series in order."""
    if len(outcome.classes) == 2:
        return [HIGH if place == outcome.positive else LOW for place in range(2)]
    return [series(place) for place in range(len(outcome.classes))]


def interest_colour(outcome: Outcome) -> str:
    return class_colours(outcome)[outcome.positive] if outcome.is_class else HIGH


def class_symbol(place: int) -> str:
    """A marker shape, so that no class is told by its colour alone."""
    return _SYMBOLS[place % len(_SYMBOLS)]


def stroke(colour: str) -> dict[str, Any]:
    """A line's style. Colours that often share a chart have dashes of their own, to be told apart by."""
    return {"color": colour, "dash": _DASHES.get(colour, "solid")}


def tint(colour: str, opacity: float) -> str:
    """A translucent colour for Plotly and CSS."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def parsed(colour: object) -> tuple[str, float]:
    """The hex colour and opacity of a palette colour or a `tint`. Anything else is grey."""
    if re.fullmatch("#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?", colour := str(colour)):
        return colour[:7].lower(), int(colour[7:] or "ff", 16) / 255
    if parts := re.fullmatch(r"rgba?\((\d+), ?(\d+), ?(\d+)(?:, ?(\d*\.?\d+))?\)", colour):
        return "#" + bytes(min(int(part), 255) for part in parts.groups()[:3]).hex(), min(
            float(parts[4] or 1), 1
        )
    return GREY, 1.0


def shade(share: float) -> tuple[str, float]:
    """The colour and opacity of a value `share` of the way from the lowest to the highest."""
    return HIGH if share > 0.5 else LOW, 0.06 + abs(min(max(share, 0), 1) - 0.5)


LOW_TO_HIGH = [[0, tint(LOW, 0.4)], [0.5, tint(LOW, 0.05)], [0.5, tint(HIGH, 0.05)], [1, tint(HIGH, 0.55)]]
"""A Plotly colour scale for backgrounds, pale enough for dots to show on it."""
LOW_TO_HIGH_SOLID = [[0, LOW], [0.5, "#b8bec6"], [1, HIGH]]
