"""A split's gain worked out in its own numbers, on the three impurity curves or as variances."""

import numpy as np
import pandas as pd

from core import naming, wording
from core.arrays import Floats
from core.tree.inspect.segments import Segments
from core.tree.node_statistics import class_impurity
from views import phrases
from views.charts import figures, margins, palette
from views.charts.figure import Figure, Trace

MEASURES = {"gini": "Gini", "entropy": "Entropy", "misclassification": "Misclassification"}
_MOST_CHILDREN = 6


def _family(segments: Segments, node: int) -> list[int]:
    return [node, *segments.tree.children(node)]


def _names(segments: Segments, node: int) -> list[str]:
    children = segments.tree.children(node)
    return ["This group", *(segments.tree.condition(child, segments.schema).brief for child in children)]


def table(segments: Segments, node: int) -> pd.DataFrame:
    """The node, its children, and what the split gains by each measure."""
    tree, outcome, family = segments.tree, segments.outcome, _family(segments, node)
    columns = {
        "Group": _names(segments, node),
        naming.rows_title(): [f"{n:,}" for n in tree.n_rows[family]],
        phrases.rate_title(outcome): [
            phrases.show_prediction(outcome)(rate) for rate in segments.tree.value[family, outcome.positive]
        ],
    }
    gains = {"Group": "Gain"}
    for measure, name in (MEASURES if outcome.is_class else {"variance": "Variance"}).items():
        impurities, _, gain = segments.worked_gain(node, measure)
        columns[name], gains[name] = [wording.number(each) for each in impurities], wording.number(gain)
    return pd.concat([pd.DataFrame(columns), pd.DataFrame([gains][: len(family) - 1])]).fillna("")


def sum_words(segments: Segments, node: int, measure: str) -> str:
    """The gain as a sum."""
    (own, *impurities), shares, gain = segments.worked_gain(node, measure)
    terms = [
        f"{wording.percent(s)} × {wording.number(each)}" for s, each in zip(shares, impurities, strict=True)
    ]
    terms = terms if len(terms) <= _MOST_CHILDREN else [*terms[:_MOST_CHILDREN], "…"]
    return f"Gain = {wording.number(own)} − ({' + '.join(terms)}) = {wording.number(gain)}"


def _curve(rates: Floats, measure: str) -> Floats:
    return class_impurity(np.column_stack([rates, 1 - rates]), measure)


def curves_figure(segments: Segments, node: int, measure: str) -> Figure:
    """The three curves, with the node and its children on that of `measure`. The drop between is the gain."""
    grid, family = np.linspace(0, 1, 201), _family(segments, node)
    traces: list[Trace] = [
        {
            "type": "scatter",
            "x": grid,
            "y": _curve(grid, each),
            "name": name,
            "hoverinfo": "skip",
            "line": palette.stroke(colour) | {"width": 3.5 if each == measure else 1.5},
        }
        for (each, name), colour in zip(
            MEASURES.items(), (palette.ORANGE, palette.BLUE, palette.PINK), strict=True
        )
    ]
    rates, sizes = segments.rates[family], segments.tree.weight[family]
    heights = _curve(rates, measure)
    marks = {"type": "scatter", "showlegend": False, "cliponaxis": False}
    if len(family) > 1:
        order, after = 1 + np.argsort(rates[1:]), np.average(heights[1:], weights=sizes[1:])
        chord = {"x": rates[order], "y": heights[order], "line": {"color": palette.GREY, "dash": "dot"}}
        drop = {"x": rates[[0, 0]], "y": [heights[0], after], "line": {"color": palette.ACCENT, "width": 5}}
        traces.append(marks | chord | {"mode": "lines", "hoverinfo": "skip"})
        traces.append(
            marks | drop | {"mode": "lines", "name": "Gain", "showlegend": True, "hoverinfo": "skip"}
        )
    labels = ["This group", *(["Left", "Right"] if len(family) == 3 else [""] * (len(family) - 1))]
    traces.append(
        marks
        | {
            "mode": "markers+text",
            "uid": figures.LABELS,
            "x": rates,
            "y": heights,
            "text": labels,
            "textposition": ["top center", *["bottom center"] * (len(family) - 1)],
            "hovertext": [figures.text(name, 60) for name in _names(segments, node)],
            "hoverinfo": "text",
            "marker": {
                "size": 8 + 10 * np.sqrt(sizes / max(sizes[0], 1)),
                "color": palette.ACCENT,
                "opacity": 1,
            },
        }
    )
    xaxis = {
        "title": {"text": f"Share with {figures.text(phrases.subject(segments.outcome), 40)}"},
        "tickformat": ".0%",
    }
    return figures.figure(traces, 380, xaxis=xaxis, yaxis={"title": {"text": "Impurity"}})


def variance_figure(segments: Segments, node: int) -> Figure:
    """Each group as a block as wide as its rows and as tall as its variance. The area lost is the gain."""
    (own, *variances), shares, _ = segments.worked_gain(node, "variance")
    before = {"x": [0.5], "y": [own], "width": [1], "name": "This group", "hoverinfo": "name"}
    after = {
        "x": shares.cumsum() - shares / 2,
        "y": variances,
        "width": shares,
        "name": "After the split",
        "hovertext": [figures.text(name, 60) for name in _names(segments, node)[1:]],
        "hoverinfo": "text",
    }
    traces = [
        {
            "type": "bar",
            "marker": {"color": palette.tint(colour, 0.4), "line": {"color": colour, "width": 2}},
            **block,
        }
        for block, colour in ((before, palette.GREY), (after, palette.ACCENT))
    ]
    xaxis = {"title": {"text": "Share of the group"}, "tickformat": ".0%"}
    yaxis = {
        "title": {"text": f"Variance of {figures.text(naming.column(segments.outcome.name), 30)}"},
        **margins.worded_ticks(0, max([own, *variances])),
    }
    return figures.figure(traces, 380, barmode="overlay", xaxis=xaxis, yaxis=yaxis)
