"""The colours of a figure's marks, and the colour bar that explains them."""

import numpy as np

from core import wording
from core.arrays import Floats
from views.charts import palette
from views.report.plot.model import ColourBar
from views.report.plot.values import Layout, array_of, title_of

_SHADES = 64


class Colours:
    def __init__(self) -> None:
        self.bar: ColourBar | None = None
        """That of the last scale which asked for one."""

    def of_marker(self, marker: Layout, usual: str) -> list[str]:
        given = np.atleast_1d(array_of(marker.get("color", usual)))
        if given.dtype.kind in "fiu":
            return self.shaded(given, marker, "c", marker.get("showscale", "colorbar" in marker))
        opacity = float(np.mean(array_of(marker.get("opacity", 1)))) * (0.55 if "pattern" in marker else 1)
        return [faded(each, opacity) for each in given]

    def shaded(self, values: Floats, owner: Layout, prefix: str, has_bar: bool) -> list[str]:
        """Values by the colour scale of a trace or a marker."""
        low, high = owner.get(f"{prefix}min", np.nanmin(values)), owner.get(f"{prefix}max", np.nanmax(values))
        stops, colours = zip(*owner.get("colorscale", palette.LOW_TO_HIGH_SOLID), strict=True)
        channels = np.array([[*bytes.fromhex(hex[1:]), alpha] for hex, alpha in map(palette.parsed, colours)])
        n_shades = _SHADES * max(len(stops) // 8, 1)
        mixed = np.column_stack(
            [np.interp((np.arange(n_shades) + 0.5) / n_shades, stops, c) for c in channels.T]
        )
        shades = [f"rgba({r:.0f},{g:.0f},{b:.0f},{a * owner.get('opacity', 1):.2f})" for r, g, b, a in mixed]
        if has_bar:
            bar = owner.get("colorbar", {})
            show = wording.percent if bar.get("tickformat", "").endswith("%") else wording.number
            self.bar = ColourBar(title_of(bar), shades, (show(low), show(high)))
        places = np.nan_to_num((values - low) / (high - low or 1) * n_shades).clip(0, n_shades - 1)
        return [shades[place] for place in places.astype(int)]


def faded(colour: object, opacity: float) -> str:
    solid, own = palette.parsed(colour)
    return palette.tint(solid, own * opacity)
