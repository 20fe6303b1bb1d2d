"""A tree's growth as a film that plays in the browser: the tree, its partition and its error in step."""

from typing import Any

import numpy as np

from core import naming, wording
from core.arrays import Floats
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.cart import TreeModel
from core.tree.inspect.partition import Partition
from core.tree.inspect.segments import Segments
from core.tree.tree import Tree
from views.charts import figures, palette
from views.charts.figure import Figure, Trace
from views.tree import partition, pruning
from views.tree import words as tree_words
from views.tree.diagram import TreeDiagram

_MOST_NODES = 41
_TREE_AXES = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
_LOSS_AXES = {"xaxis": "x3", "yaxis": "y3"}


def n_splits_shown(tree: Tree) -> int:
    """As many of the first splits as can be drawn legibly."""
    sizes = 1 + tree.n_children[tree.split_order].cumsum()
    return max(int((sizes <= _MOST_NODES).sum()), 1)


def figure(segments: Segments, plane: Plane, dots: Dataset) -> Figure:
    n_splits = n_splits_shown(segments.tree)
    last = TreeDiagram(segments.tree.after(n_splits), segments.schema, segments.outcome)
    layout, places = partition.axes_layout(plane, dots), _places(last.tree)
    losses = losses_by_split(segments.tree)[: n_splits + 1]

    rows = [trace | {"showlegend": False} for trace in partition.dot_traces(plane, dots)]

    def frame(count: int) -> dict[str, Any]:
        model = TreeModel(last.schema, last.outcome, last.tree.after(count))
        regions = partition.region_traces(model, Partition.of(model.tree, last.schema, plane), layout, last)
        traces = [*regions, *_tree_traces(last, model.tree, places), _loss_trace(losses, count)]
        title = {"text": _story(last, count), "x": 0, "y": 0.99, "font": {"size": 15}}
        return {
            "name": str(count),
            "data": traces,
            "traces": [len(rows) + place for place in range(len(traces))],
            "layout": {"title": title},
        }

    frames = [frame(count) for count in range(n_splits + 1)]
    hidden = {"visible": False, "fixedrange": True}
    low, high = np.min(losses), np.max(losses)
    drawn = figures.figure(
        [*rows, *frames[-1]["data"]],
        580,
        **frames[-1]["layout"],
        legend={"x": 1, "xanchor": "right", "y": 0.27},
        xaxis=layout["xaxis"] | {"domain": [0.66, 1]},
        yaxis=layout["yaxis"] | {"domain": [0.45, 1]},
        xaxis2=hidden | {"domain": [0, 0.54], "anchor": "y2", "range": [-0.8, last.tree.n_leaves - 0.2]},
        yaxis2=hidden | {"anchor": "x2", "range": [last.tree.depths.max() + 0.5, -0.6]},
        xaxis3={
            "domain": [0.66, 1],
            "anchor": "y3",
            "range": [-0.3, n_splits + 0.3],
            "title": {"text": "Splits"},
            "dtick": n_splits // 8 + 1,
        },
        yaxis3=pruning.error_axis(segments.outcome, losses)
        | {
            "domain": [0, 0.27],
            "anchor": "x3",
            "range": [low - 0.1 * (high - low), high + 0.1 * (high - low)],
        },
    )
    return drawn.playing(frames, "Splits made:", n_splits)


def _story(diagram: TreeDiagram, count: int) -> str:
    if not count:
        row, figure = figures.text(naming.row()), figures.text(diagram.figure(0))
        return f"Before any split, every {row} gets the same prediction: {figure}."
    tree = diagram.tree
    node = tree.split_order[count - 1]
    words = figures.text(tree_words.split_words(tree.split(node), diagram.schema), 70)
    sides = wording.listing([figures.text(diagram.figure(child)) for child in tree.children(node)], most=4)
    return f"Split {count}: “{words}” parts {naming.count(tree.n_rows[node])}, predicting {sides}."


def _places(tree: Tree) -> Floats:
    """Leaves side by side, and each parent over the middle of its children."""
    places = np.zeros(len(tree))
    places[[node for node in tree.walk() if tree.is_leaf[node]]] = np.arange(tree.n_leaves)
    for node in tree.split_order[::-1]:
        places[node] = places[tree.children(node)].mean()
    return places


def _tree_traces(last: TreeDiagram, tree: Tree, places: Floats) -> list[Trace]:
    """`tree` is an earlier state of the last one, so its nodes keep their places."""
    nodes, x, y = range(len(tree)), places[: len(tree)], tree.depths
    links = np.column_stack([tree.parents[1:], np.arange(1, len(tree))])
    edges = {
        name: np.column_stack([values[links], np.full(len(links), np.nan)]).ravel()
        for name, values in (("x", x), ("y", y))
    }
    newest = tree.children(tree.split_order[-1]) if len(tree) > 1 else range(0)
    boxes = {
        "symbol": "square",
        "size": 9 + 20 * np.sqrt(tree.n_rows / tree.n_rows[0]),
        "color": [
            palette.tint(colour, min(0.2 + 2 * opacity, 1)) for colour, opacity in map(last.fill, nodes)
        ],
        "opacity": 1,
        "line": {
            "color": [palette.ACCENT if node in newest else palette.GREY for node in nodes],
            "width": [4 if node in newest else 1 for node in nodes],
        },
    }
    labels = [
        last.figure(node).replace(" ", "\n")
        if tree.is_leaf[node]
        else wording.shorten(last.schema[tree.column[node]].name, 18)
        for node in nodes
    ]
    return [
        {
            "type": "scatter",
            "mode": "lines",
            **edges,
            "line": {"color": palette.tint(palette.GREY, 0.6)},
            "hoverinfo": "skip",
            **_TREE_AXES,
        },
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": x,
            "y": y,
            "marker": boxes,
            "text": [figures.text(label).replace("\n", "<br>") for label in labels],
            "textposition": np.where(tree.is_leaf, "bottom center", "top center").tolist(),
            "textfont": {"size": 12, "shadow": "auto"},
            "hovertext": [partition.hover(last, node) for node in nodes],
            "hoverinfo": "text",
            **_TREE_AXES,
        },
    ]


def losses_by_split(tree: Tree) -> Floats:
    """The mean squared error (for classes, Brier's) of the tree's own rows, at the root and after each split."""
    losses = tree.impurity * tree.weight / tree.weight[0]
    return np.maximum(losses[0] - np.append(0, tree.drops(losses)[tree.split_order].cumsum()), 0)


def _loss_trace(losses: Floats, count: int) -> Trace:
    line = {"type": "scatter", "mode": "lines+markers", "line": palette.stroke(palette.TRAINING)}
    return line | {"y": losses[: count + 1], "name": "Rows it learned from", "showlegend": True, **_LOSS_AXES}
