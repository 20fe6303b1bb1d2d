"""Fixed margins and ticks for the figures that are drawn on every click.

Left to find its own margins, Plotly draws a figure several times over.
"""

import textwrap
from typing import Any

import numpy as np

from core import wording
from core.data.outcome import Outcome
from views.charts.figure import merged

_CHARACTERS_ACROSS = 40
_CHARACTERS_IN_A_LINE = 8


def fixed(
    xaxis: dict[str, Any], yaxis: dict[str, Any], largest: float = 100, top: int = 26
) -> dict[str, Any]:
    """The axes and margins of a figure about 400 px wide, whose numbers up the side reach `largest`."""
    across, up = xaxis.get("ticktext", ()), [len(label) for label in yaxis.get("ticktext", ())]
    digits = 10 if yaxis.get("type") == "date" else len(wording.exact(float(f"{largest:.2g}"))) + 1
    xaxis, bottom = _with_room(xaxis, across) if across else (xaxis, 52)
    return {
        "xaxis": xaxis,
        "yaxis": merged(yaxis, {"title": {"standoff": 10}}),
        "margin": {"t": top, "b": bottom, "l": 30 + 6 * max(up or [max(digits, 4)]), "autoexpand": False},
    }


def _with_room(xaxis: dict[str, Any], labels: list[str]) -> tuple[dict[str, Any], int]:
    """The axis with its labels wrapped, or else slanted, and the margin that they need."""
    wrapped = [
        textwrap.wrap(label, _CHARACTERS_IN_A_LINE, break_long_words=False) or [""] for label in labels
    ]
    if len(labels) * max(len(line) for lines in wrapped for line in lines) > _CHARACTERS_ACROSS:
        return xaxis | {"tickangle": -35}, 48 + 3 * max(map(len, labels))
    level = {"tickangle": 0, "ticktext": ["<br>".join(lines) for lines in wrapped]}
    return xaxis | level, 37 + 15 * max(map(len, wrapped))


def has_short_legend(outcome: Outcome) -> bool:
    """Whether the classes fit on the one line that `fixed` leaves for them."""
    return sum(len(label) + 9 for label in outcome.labels) <= 44


def worded_ticks(low: float, high: float, is_share: bool = False) -> dict[str, Any]:
    """Round ticks that read "20 billion", for squared errors, which can be huge."""
    step = round_step(high - low or high or 1, 6)
    ticks = step * np.arange(np.floor(low / step), high / step + 3)
    words = [wording.percent(tick) if is_share else wording.number(tick, 6) for tick in ticks]
    return {"tickvals": ticks, "ticktext": words}


def round_step(length: float, most_steps: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that covers `length` in `most_steps`."""
    rough = length / most_steps
    return next(each for each in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if each >= rough)
