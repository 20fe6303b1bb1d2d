"""Several panels in one figure: where each lies, and headings above them."""

import math
from dataclasses import dataclass
from typing import Any

LEGEND_ON_TOP = {"y": 1, "yref": "container", "yanchor": "top"}
"""Clear of the headings, given a top margin of 60 or more."""
LEGEND_FROM_THE_EDGE = LEGEND_ON_TOP | {"x": 0, "xref": "container", "entrywidth": 76, "font": {"size": 12}}
"""For a narrow figure with three or four short names: they take two lines at most, clear of the pin."""


@dataclass(frozen=True)
class Cell:
    suffix: str
    """Of its axes' names: "" for `xaxis`, "2" for `xaxis2`."""
    xaxis: dict[str, Any]
    yaxis: dict[str, Any]
    is_leftmost: bool
    is_lowest: bool

    def holding(self, traces: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [trace | {"xaxis": f"x{self.suffix}", "yaxis": f"y{self.suffix}"} for trace in traces]

    def layout(self, xaxis: dict[str, Any], yaxis: dict[str, Any]) -> dict[str, Any]:
        return {f"xaxis{self.suffix}": xaxis | self.xaxis, f"yaxis{self.suffix}": yaxis | self.yaxis}

    def heading(self, words: str) -> dict[str, Any]:
        return heading(words, self.xaxis["domain"][0], self.yaxis["domain"][1])


def cells(n_panels: int, n_across: int, gap_across: float, gap_down: float) -> list[Cell]:
    """Equal panels in reading order. The gaps are shares of the figure."""
    width, height = (1 + gap_across) / n_across, (1 + gap_down) / math.ceil(n_panels / n_across)
    found = []
    for place in range(n_panels):
        (down, across), suffix = divmod(place, n_across), str(place + 1) if place else ""
        left, top = across * width, 1 - down * height
        xaxis = {"domain": [left, min(left + width - gap_across, 1)], "anchor": f"y{suffix}"}
        yaxis = {"domain": [max(top - height + gap_down, 0), top], "anchor": f"x{suffix}"}
        found.append(Cell(suffix, xaxis, yaxis, across == 0, place + n_across >= n_panels))
    return found


def heading(words: str, x: float = 0, y: float = 1) -> dict[str, Any]:
    """An annotation that stands on the point (x, y) of the figure. `words` is Plotly markup.

    The browser wraps annotations of this name to the room that they have.
    """
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": "left", "yanchor": "bottom"}
    return {"name": "heading", "text": words, "showarrow": False, "font": {"size": 14}, **place}
