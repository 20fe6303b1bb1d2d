"""Reads the part of Plotly's JSON that the app writes: scatter, bar and heatmap traces, shapes and annotations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from views.charts import palette
from views.charts.figure import Figure, Trace
from views.report.plot.axes import Axes
from views.report.plot.colours import Colours, faded
from views.report.plot.model import Axis, Heading, Mark, Panel, Plot
from views.report.plot.values import Layout, array_of, plain_text, title_of

_SIDES = {"left": "l", "right": "r", "top": "t", "bottom": "b"}
_OPPOSITE = {"left": "r", "right": "l", "top": "b", "bottom": "t"}


def plot_of(figure: Figure) -> Plot:
    try:
        return _Reader(figure.layout).plot(figure.data)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, StopIteration) as error:
        raise InputError("This chart cannot be put on a slide. The HTML report has it.") from error


class _Reader:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.axes, self.colours = layout, Axes(layout), Colours()
        self.bars: list[Trace] = []
        self.stacks: dict[Any, Any] = {}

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
            name = plain_text(trace.get("name", "")) if is_listed and first.kind != "cells" else ""
            marks[pair] += [replace(first, name=name), *rest]
        axes = {
            name: self.axes.axis(
                name,
                [
                    m
                    for pair, own in marks.items()
                    for m in own
                    if self.axes.lead(pair[side]) == self.axes.lead(name)
                ],
            )
            for side in (0, 1)
            for name in {pair[side] for pair in marks}
        }
        headings = [Heading(title, 0, 1) for title in [title_of(self.layout)] if title]
        for each in [*self.layout.get("shapes", ()), *self.layout.get("annotations", ())]:
            refs = each.get("xref", "x"), each.get("yref", "y")
            if refs == ("paper", "paper"):
                headings += (
                    [Heading(plain_text(each["text"]), each["x"], each["y"])] if "text" in each else []
                )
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
        return Plot(panels, headings, list(named.values()), self.colours.bar)

    def _scatter(self, trace: Trace, across: str, up: str, usual: str) -> Iterator[Mark]:
        x, y = self.axes.points(trace, across, up)
        mode, line, marker = trace.get("mode", "lines"), trace.get("line", {}), trace.get("marker", {})
        colour = line.get("color", usual)
        if group := trace.get("stackgroup"):
            below = self.stacks.get(group, np.zeros(len(y)))
            self.stacks[group] = y = below + y
            yield Mark("area", np.r_[x, x[::-1]], np.r_[y, below[::-1]], [trace.get("fillcolor", colour)])
        if trace.get("fill") == "toself":
            yield Mark("area", x, y, [trace.get("fillcolor", faded(colour, 0.5))])
        if "lines" in mode:
            style: dict[str, Any] = {
                "sizes": [line.get("width", 2)],
                "is_dashed": line.get("dash", "solid") != "solid",
            }
            yield Mark(
                "line", *_stepped(x, y, line.get("shape")), [faded(colour, trace.get("opacity", 1))], **style
            )
        if "markers" in mode:
            colours, symbol = self.colours.of_marker(marker, colour), marker.get("symbol")
            is_hollow = isinstance(symbol, str) and symbol.endswith("open")
            if palette.parsed(colours[0])[1] == 0 and "color" in marker.get("line", {}):
                colours, is_hollow = self.colours.of_marker(marker["line"], colour), True
            sizes = np.atleast_1d(array_of(marker.get("size", 6))).tolist()
            yield Mark("dots", x, y, colours, sizes=sizes, is_dashed=is_hollow, errors=_errors(trace))
        if "text" in mode:
            position = str(np.ravel(trace.get("textposition", ""))[:1])
            side = next((side for word, side in _SIDES.items() if word in position), "ctr")
            yield Mark("words", x, y, [palette.INK], words=_texts(trace, len(x)), side=side)

    def _bars(self, trace: Trace, across: str, up: str, usual: str) -> Iterator[Mark]:
        x, y = self.axes.points(trace, across, up)
        is_upright = trace.get("orientation") != "h"
        places, lengths, along = (x, y, up) if is_upright else (y, x, across)
        starts = self.axes.numbers(np.broadcast_to(array_of(trace.get("base", 0)), len(places)), along)
        if self.layout.get("barmode") in ("stack", "relative") and "base" not in trace:
            starts = np.array([self.stacks.get((across, up, place), 0.0) for place in places])
            self.stacks |= {
                (across, up, place): end for place, end in zip(places, starts + lengths, strict=True)
            }
        step = min(np.diff(np.unique(places)), default=1)
        half = array_of(trace.get("width", step * (1 - self.layout.get("bargap", 0.2)))) / 2
        beside = [each is trace for each in self.bars if _axes_of(each) == (across, up)]
        beside = beside if self.layout.get("barmode", "group") == "group" else [True]
        slot = 2 * half / len(beside)
        edge = places - half + slot * beside.index(True)
        sides, ends = [edge, edge + slot], [starts, starts + lengths]
        x, y = (places, ends[1]) if is_upright else (ends[1], places)
        boxes = np.column_stack(sides + ends if is_upright else ends + sides)
        colours = self.colours.of_marker(trace.get("marker", {}), usual)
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
        z = array_of(trace["z"]).astype(float)
        xs, ys = (
            _edges(self.axes.numbers(trace.get(name, list(range(n))), axis), n)
            for name, axis, n in (("x", across, z.shape[1]), ("y", up, z.shape[0]))
        )
        rows, columns = np.nonzero(np.isfinite(z))
        boxes = np.column_stack([xs[columns], xs[columns + 1], ys[rows], ys[rows + 1]])
        colours = self.colours.shaded(z[rows, columns], trace, "z", trace.get("showscale", True))
        yield Mark("cells", xs, ys, colours, boxes=boxes)

    def _added(self, given: Layout, pair: tuple[str, str], axes: Sequence[Axis]) -> Mark:
        """A shape or an annotation."""

        def values(side: int, *names: str) -> Floats:
            axis, ref = axes[side], given.get(f"{'xy'[side]}ref", "")
            found = self.axes.numbers([given[name] for name in names], pair[side])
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
                words=[plain_text(given["text"])],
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


def _axes_of(trace: Trace) -> tuple[str, str]:
    return trace.get("xaxis", "x"), trace.get("yaxis", "y")


def _errors(trace: Trace) -> dict[str, tuple[Floats, Floats]]:
    given = {side: trace[f"error_{side}"] for side in "xy" if "array" in trace.get(f"error_{side}", {})}
    return {
        side: (
            array_of(each.get("arrayminus", each["array"])).astype(float),
            array_of(each["array"]).astype(float),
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


def _texts(trace: Trace, n_points: int) -> list[str]:
    given = trace.get("text", [])
    return [
        plain_text(each or "")
        for each in ([given] * n_points if isinstance(given, str) else given[:n_points])
    ]
