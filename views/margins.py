"""Fixed margins and ticks for the figures that are drawn on every click.

Left to find its own margins, Plotly draws a figure several times over.
"""

from typing import Any

import numpy as np

from core import wording
from core.data.outcome import Outcome

_CHARACTERS_ACROSS = 48


def fixed(
    xaxis: dict[str, Any], yaxis: dict[str, Any], largest: float = 100, top: int = 26
) -> dict[str, Any]:
    """The axes and margins of a figure about 400 px wide, whose numbers up the side reach `largest`."""
    across, up = ([len(label) for label in axis.get("ticktext", ())] for axis in (xaxis, yaxis))
    digits = 10 if yaxis.get("type") == "date" else len(wording.exact(float(f"{largest:.2g}"))) + 1
    is_slanted = len(across) * max(across, default=0) > _CHARACTERS_ACROSS
    bottom = 52 + 3 * max(across) if is_slanted else 52
    return {
        "xaxis": xaxis | {"tickangle": -35 * is_slanted} if across else xaxis,
        "yaxis": yaxis,
        "margin": {"t": top, "b": bottom, "l": 46 + 6.2 * max(up or [max(digits, 4)]), "autoexpand": False},
    }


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
