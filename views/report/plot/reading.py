"""Reads the part of Plotly's JSON that the app writes: scatter, bar and heatmap traces, shapes and annotations."""

import base64
import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from core.errors import InputError
from views.charts import palette, ticks
from views.charts.figure import Figure, Trace
from views.report.plot.model import Axis, ColourBar, Heading, Mark, Panel, Plot

_SHADES = 64
_SIDES = {"left": "l", "right": "r", "top": "t", "bottom": "b"}
_OPPOSITE = {"left": "r", "right": "l", "top": "b", "bottom": "t"}

Layout = dict[str, Any]


def plot_of(figure: Figure) -> Plot:
    try:
        return _Reader(figure.layout).plot(figure.data)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, StopIteration) as error:
        raise InputError("This chart cannot be put on a slide. The HTML report has it.") from error


class _Reader:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.levels = defaultdict[str, dict[str, int]](dict)
        """By axis, the place of each text that is plotted on it."""
        self.bars: list[Trace] = []
        self.dated: set[str] = set()
        self.stacks: dict[Any, Any] = {}
        self.colour_bar: ColourBar | None = None

    def plot(self, traces: Sequence[Trace]) -> Plot:
        marks = defaultdict[tuple[str, str], list[Mark]](list)
        self.bars = [trace for trace in traces if trace.get("type") == "bar"]
        for place, trace in enumerate(traces):
            pair = _axes_of(trace)
            read = {
                "scatter": self._scatter,
                "scattergl": self._scatter,
                "bar": self._bars,
                "heatmap": self._cells,
            }
            first, *rest = read[trace.get("type", "scatter")](trace, *pair, palette.series(place))
            is_listed = trace.get("showlegend", len(traces) > 1) and self.layout.get("showlegend", True)
            name = _words(trace.get("name", "")) if is_listed and first.kind != "cells" else ""
            marks[pair] += [replace(first, name=name), *rest]
        axes = {
            name: self._axis(
                name,
                [m for pair, own in marks.items() for m in own if self._lead(pair[side]) == self._lead(name)],
            )
            for side in (0, 1)
            for name in {pair[side] for pair in marks}
        }
        headings = [Heading(title, 0, 1) for title in [_title(self.layout)] if title]
        for each in [*self.layout.get("shapes", ()), *self.layout.get("annotations", ())]:
            refs = each.get("xref", "x"), each.get("yref", "y")
            if refs == ("paper", "paper"):
                headings += [Heading(_words(each["text"]), each["x"], each["y"])] if "text" in each else []
                continue
            pair = next(
                p
                for p in marks
                if all(r.split()[0] in ("paper", own) for r, own in zip(refs, p, strict=True))
            )
            marks[pair].append(self._added(each, pair, [axes[name] for name in pair]))
        panels = [
            Panel(axes[x], axes[y], sorted(own, key=lambda mark: mark.kind not in ("cells", "bars", "area")))
            for (x, y), own in marks.items()
        ]
        if not panels:
            raise ValueError("nothing is drawn")
        named = {mark.name: mark for own in reversed(marks.values()) for mark in own if mark.name}
        return Plot(panels, headings, list(named.values()), self.colour_bar)

    def _scatter(self, trace: Trace, across: str, up: str, usual: str) -> Iterator[Mark]:
        x, y = self._points(trace, across, up)
        mode, line, marker = trace.get("mode", "lines"), trace.get("line", {}), trace.get("marker", {})
        colour = line.get("color", usual)
        if group := trace.get("stackgroup"):
            below = self.stacks.get(group, np.zeros(len(y)))
            self.stacks[group] = y = below + y
            yield Mark("area", np.r_[x, x[::-1]], np.r_[y, below[::-1]], [trace.get("fillcolor", colour)])
        if trace.get("fill") == "toself":
            yield Mark("area", x, y, [trace.get("fillcolor", _faded(colour, 0.5))])
        if "lines" in mode:
            style: dict[str, Any] = {
                "sizes": [line.get("width", 2)],
                "is_dashed": line.get("dash", "solid") != "solid",
            }
            yield Mark(
                "line", *_stepped(x, y, line.get("shape")), [_faded(colour, trace.get("opacity", 1))], **style
            )
        if "markers" in mode:
            colours, symbol = self._colours(marker, colour), marker.get("symbol")
            is_hollow = isinstance(symbol, str) and symbol.endswith("open")
            if palette.parsed(colours[0])[1] == 0 and "color" in marker.get("line", {}):
                colours, is_hollow = self._colours(marker["line"], colour), True
            sizes = np.atleast_1d(_array(marker.get("size", 6))).tolist()
            yield Mark("dots", x, y, colours, sizes=sizes, is_dashed=is_hollow, errors=_errors(trace))
        if "text" in mode:
            position = str(np.ravel(trace.get("textposition", ""))[:1])
            side = next((side for word, side in _SIDES.items() if word in position), "ctr")
            yield Mark("words", x, y, [palette.INK], words=_texts(trace, len(x)), side=side)

    def _bars(self, trace: Trace, across: str, up: str, usual: str) -> Iterator[Mark]:
        x, y = self._points(trace, across, up)
        is_upright = trace.get("orientation") != "h"
        places, lengths, along = (x, y, up) if is_upright else (y, x, across)
        starts = self._numbers(np.broadcast_to(_array(trace.get("base", 0)), len(places)), along)
        if self.layout.get("barmode") in ("stack", "relative") and "base" not in trace:
            starts = np.array([self.stacks.get((across, up, place), 0.0) for place in places])
            self.stacks |= {
                (across, up, place): end for place, end in zip(places, starts + lengths, strict=True)
            }
        step = min(np.diff(np.unique(places)), default=1)
        half = _array(trace.get("width", step * (1 - self.layout.get("bargap", 0.2)))) / 2
        beside = [each is trace for each in self.bars if _axes_of(each) == (across, up)]
        beside = beside if self.layout.get("barmode", "group") == "group" else [True]
        slot = 2 * half / len(beside)
        edge = places - half + slot * beside.index(True)
        sides, ends = [edge, edge + slot], [starts, starts + lengths]
        x, y = (places, ends[1]) if is_upright else (ends[1], places)
        boxes = np.column_stack(sides + ends if is_upright else ends + sides)
        colours = self._colours(trace.get("marker", {}), usual)
        words = _texts(trace, len(x)) if trace.get("textposition") != "none" else []
        side = "t" if is_upright else "r"
        yield Mark(
            "bars",
            x,
            y,
            colours,
            words=words,
            side=side,
            boxes=boxes,
            is_upright=is_upright,
            errors=_errors(trace),
        )

    def _cells(self, trace: Trace, across: str, up: str, usual: str) -> Iterator[Mark]:
        z = _array(trace["z"]).astype(float)
        xs, ys = (
            _edges(self._numbers(trace.get(name, list(range(n))), axis), n)
            for name, axis, n in (("x", across, z.shape[1]), ("y", up, z.shape[0]))
        )
        rows, columns = np.nonzero(np.isfinite(z))
        boxes = np.column_stack([xs[columns], xs[columns + 1], ys[rows], ys[rows + 1]])
        colours = self._shaded(z[rows, columns], trace, "z", trace.get("showscale", True))
        yield Mark("cells", xs, ys, colours, boxes=boxes)

    def _added(self, given: Layout, pair: tuple[str, str], axes: Sequence[Axis]) -> Mark:
        """A shape or an annotation."""

        def values(side: int, *names: str) -> Floats:
            axis, ref = axes[side], given.get(f"{'xy'[side]}ref", "")
            found = self._numbers([given[name] for name in names], pair[side])
            if ref == "paper" or ref.endswith("domain"):
                found = (found - axis.domain[0]) / np.diff(axis.domain) if ref == "paper" else found
                found = found if "text" in given else found.clip(0, 1)
                is_log = axis.kind == "log"
                return (
                    axis.low * (axis.high / axis.low) ** found
                    if is_log
                    else axis.low + found * (axis.high - axis.low)
                )
            return 10**found if axis.kind == "log" and "text" in given else found

        if "text" in given:
            anchors = (
                given.get("xanchor"),
                given.get("yanchor"),
                "bottom" if given.get("showarrow", True) else "",
            )
            side = next((_OPPOSITE[each] for each in anchors if each in _OPPOSITE), "ctr")
            return Mark(
                "words",
                values(0, "x"),
                values(1, "y"),
                [palette.INK],
                words=[_words(given["text"])],
                side=side,
            )
        line = given.get("line", {})
        x, y = values(0, "x0", "x1"), values(1, "y0", "y1")
        if given.get("type") == "rect":
            x, y = x[[0, 1, 1, 0, 0]], y[[0, 0, 1, 1, 0]]
            if line.get("width") == 0:
                return Mark("area", x, y, [given["fillcolor"]])
        is_dashed = line.get("dash", "solid") != "solid"
        return Mark(
            "line",
            x,
            y,
            [line.get("color", palette.GREY)],
            sizes=[line.get("width", 1.5)],
            is_dashed=is_dashed,
        )

    def _axis(self, name: str, marks: Sequence[Mark]) -> Axis:
        given, side = self._settings(name), name[0]
        kind: Any = "log" if given.get("type") == "log" else "date" if name in self.dated else "linear"
        tick_format = given.get("tickformat", "")
        if stated := given.get("range") or self._settings(self._lead(name)).get("range"):
            low, high = self._numbers(stated, name)
            low, high = (10**low, 10**high) if kind == "log" else (low, high)
            if kind == "linear" and "tickvals" not in given and low < high:
                low, high = _on_ticks(low, high, _extent(marks, side, kind), marks)
        else:
            low, high = _reach(marks, side, kind, given.get("rangemode") == "tozero", "tickvals" in given)
        if given.get("autorange") == "reversed":
            low, high = high, low
        start, end = sorted((low, high))
        code, even = "General", ticks.around(start, end)
        if "tickvals" in given:
            values = self._numbers(given["tickvals"], name).tolist()
            marked = list(
                zip(values, map(_words, given.get("ticktext", map(wording.number, values))), strict=False)
            )
        elif self.levels[name]:
            marked = [(place, _words(level)) for level, place in self.levels[name].items()]
        elif kind == "date":
            code, pattern = (
                ticks.date_code((end - start) / 86_400),
                "%b %Y" if end - start > 3e7 else "%Y-%m-%d",
            )
            marked = [(t, f"{pd.Timestamp(t, unit='s'):{pattern}}") for t in np.linspace(start, end, 5)]
        elif kind == "log":
            marked = [(10.0**power, wording.exact(10.0**power)) for power in range(-12, 16)]
        else:
            code = ticks.number_code(even, tick_format.endswith("%"))
            pattern = f"{',' * (',' in code)}.{len(code.rstrip('%').partition('.')[2])}{'%' if '%' in code else 'f'}"
            marked = [(value, format(value + 0.0, pattern)) for value in even]
        is_named, is_visible = "tickvals" in given or bool(self.levels[name]), given.get("visible", True)
        slack = 1e-9 * (end - start)
        return Axis(
            float(low),
            float(high if high != low else low + 1),
            kind,
            [(value, label) for value, label in marked if start - slack <= value <= end + slack],
            is_named,
            code,
            _title(given) * is_visible,
            tuple(given.get("domain", (0, 1))),
            is_visible and given.get("showticklabels", True),
            is_visible and given.get("showgrid", True),
        )

    def _settings(self, axis: str) -> Layout:
        return self.layout.get(f"{axis[0]}axis{axis[1:]}", {})

    def _lead(self, axis: str) -> str:
        """The axis whose range it shares."""
        return self._settings(axis).get("matches", axis)

    def _points(self, trace: Trace, across: str, up: str) -> tuple[Floats, Floats]:
        """Where a trace gives only one coordinate, the other counts its points."""
        counted = np.arange(len(_array(trace.get("x", trace.get("y")))))
        x, y = (
            self._numbers(trace.get(name, trace.get(f"{name}0", 0) + counted), axis)
            for name, axis in (("x", across), ("y", up))
        )
        return x[: len(y)], y[: len(x)]

    def _numbers(self, written: Any, axis: str) -> Floats:
        values = _array(written)
        texts = [each for each in values.ravel().tolist() if isinstance(each, str)]
        if not texts:
            return values.astype(float)
        if self._settings(axis).get("type") != "category" and re.match(r"\d{4}-\d\d-\d\d", texts[0]):
            self.dated.add(axis)
            moments = pd.to_datetime(values, format="ISO8601", errors="coerce")
            return ((moments - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(float)
        levels = self.levels[axis]
        return np.array(
            [np.nan if each is None else levels.setdefault(each, len(levels)) for each in values], float
        )

    def _colours(self, marker: Layout, usual: str) -> list[str]:
        given = np.atleast_1d(_array(marker.get("color", usual)))
        if given.dtype.kind in "fiu":
            return self._shaded(given, marker, "c", marker.get("showscale", "colorbar" in marker))
        opacity = float(np.mean(_array(marker.get("opacity", 1)))) * (0.55 if "pattern" in marker else 1)
        return [_faded(each, opacity) for each in given]

    def _shaded(self, values: Floats, owner: Layout, prefix: str, has_bar: bool) -> list[str]:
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
            self.colour_bar = ColourBar(_title(bar), shades, (show(low), show(high)))
        places = np.nan_to_num((values - low) / (high - low or 1) * n_shades).clip(0, n_shades - 1)
        return [shades[place] for place in places.astype(int)]


def _axes_of(trace: Trace) -> tuple[str, str]:
    return trace.get("xaxis", "x"), trace.get("yaxis", "y")


def _extent(marks: Sequence[Mark], side: str, kind: str) -> tuple[float, float]:
    parts = []
    for mark in marks:
        own, (below, above) = getattr(mark, side), mark.errors.get(side, (0, 0))
        parts += [
            own - below,
            own + above,
            mark.boxes[:, slice(0, 2) if side == "x" else slice(2, 4)].ravel(),
        ]
    values = np.concatenate(parts)
    values = values[np.isfinite(values) & ((values > 0) | (kind != "log"))]
    return (values.min(), values.max()) if len(values) else (1, 10)


def _on_ticks(
    low: float, high: float, extent: tuple[float, float], marks: Sequence[Mark]
) -> tuple[float, float]:
    """A stated range, moved to round ends, since PowerPoint counts an axis's steps from its start."""
    if any(
        mark.kind in ("cells", "area") or (mark.kind == "bars" and mark.boxes[:, 2].any() and mark.is_upright)
        for mark in marks
    ):
        return low, high
    even = ticks.around(low, high)
    slack = 0.05 * (even[1] - even[0])
    start = even[1] if len(even) > 3 and even[0] < low and extent[0] >= even[1] - slack else even[0]
    return start, even[-2] if len(even) > 3 and even[-1] > high and extent[1] <= even[-2] + slack else even[
        -1
    ]


def _reach(
    marks: Sequence[Mark], side: str, kind: str, has_zero: bool, is_named: bool
) -> tuple[float, float]:
    """A range that holds the marks."""
    low, high = _extent(marks, side, kind)
    low, high = (min(low, 0), max(high, 0)) if has_zero else (low, high)
    if kind == "log":
        return low / 1.1, high * 1.1
    if kind == "date" or any(mark.kind == "cells" for mark in marks):
        return low, high
    room = 0.06 * (high - low or 1) * (is_named or any(mark.words for mark in marks))
    even = ticks.around(low - room * (low != 0), high + room)
    return (low - room, high + room) if is_named else (even[0], even[-1])


def _array(written: Any) -> Any:
    if isinstance(written, dict):
        shape = [int(each) for each in str(written.get("shape", -1)).split(",")]
        return np.frombuffer(base64.b64decode(written["bdata"]), written["dtype"]).reshape(shape)
    return np.asarray(written)


def _errors(trace: Trace) -> dict[str, tuple[Floats, Floats]]:
    given = {side: trace[f"error_{side}"] for side in "xy" if "array" in trace.get(f"error_{side}", {})}
    return {
        side: (
            _array(each.get("arrayminus", each["array"])).astype(float),
            _array(each["array"]).astype(float),
        )
        for side, each in given.items()
    }


def _edges(values: Floats, n_cells: int) -> Floats:
    """Plotly takes either the cells' edges or their centres."""
    if len(values) > n_cells:
        return values
    half = (values[1] - values[0]) / 2 if n_cells > 1 else 0.5
    return np.r_[values[0] - half, (values[1:] + values[:-1]) / 2, values[-1] + half]


def _stepped(x: Floats, y: Floats, shape: str | None) -> tuple[Floats, Floats]:
    if shape == "hv":
        return x.repeat(2)[1:], y.repeat(2)[:-1]
    if shape == "hvh":
        return np.r_[x[:1], ((x[1:] + x[:-1]) / 2).repeat(2), x[-1:]], y.repeat(2)
    return x, y


def _faded(colour: object, opacity: float) -> str:
    solid, own = palette.parsed(colour)
    return palette.tint(solid, own * opacity)


def _texts(trace: Trace, n_points: int) -> list[str]:
    given = trace.get("text", [])
    return [
        _words(each or "") for each in ([given] * n_points if isinstance(given, str) else given[:n_points])
    ]


def _title(owner: Layout) -> str:
    return _words((owner.get("title") or {}).get("text", ""))


def _words(markup: object) -> str:
    """Plotly's markup as one line of plain text."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", str(markup).replace("<br>", " "))).split())
