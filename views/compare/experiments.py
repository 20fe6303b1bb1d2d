"""A random forest against gradient boosting: each experiment's idea, what it found, and its picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import wording
from core.compare import ensembles
from core.compare.ensembles import BIAS, ERROR, FIRST, LAST, TRAINING, VARIANCE, Contestant, Curves
from core.runtime.threads import Progress
from views.charts import figures, grid, palette
from views.charts.figure import Figure
from views.ensembles import curves

_LINES = {
    FIRST: ("The first trees, on new rows", palette.VALIDATION, "solid"),
    LAST: ("As many of the last trees, on new rows", palette.PINK, palette.DASHED),
    ERROR: ("On new rows", palette.VALIDATION, "solid"),
    TRAINING: ("On the rows it learned from", palette.TRAINING, "dot"),
    VARIANCE: ("Variance: changes with the sample", palette.PINK, palette.DASHED),
    BIAS: ("Bias and noise: the same in any sample", palette.GREEN, "dot"),
}
_TITLES = ("Random forest", "Gradient boosting")
_SOME_TREES = 20


@dataclass(frozen=True)
class Experiment:
    run: Callable[[Contestant, Progress], Curves]
    idea: str
    found: Callable[[Curves, Curves], str]
    axes: tuple[str, str] = ("Trees", "Trees")
    note: str = f"Each model has {ensembles.N_TREES_PER_SETTING} trees."


def _order_found(forest: Curves, boosting: Curves) -> str:
    place = int(np.searchsorted(forest.xs, _SOME_TREES))
    first, last, early, late = (
        wording.percent(side.errors[name][place]) for side in (forest, boosting) for name in (FIRST, LAST)
    )
    return (
        f"Here the forest's first {forest.xs[place]} trees leave {first} of guessing's error, and its last "
        f"{forest.xs[place]} leave {last}. Boosting's first leave {early}, and its last alone {late}."
    )


def _variance_found(forest: Curves, boosting: Curves) -> str:
    def moves(side: Curves, name: str) -> str:
        return f"from {wording.percent(side.errors[name][0])} to {wording.percent(side.errors[name][-1])}"

    return (
        f"Here, going from 1 tree to {ensembles.N_TREES} takes the forest's variance {moves(forest, VARIANCE)} "
        f"and its bias {moves(forest, BIAS)}. It takes boosting's variance {moves(boosting, VARIANCE)} and "
        f"its bias {moves(boosting, BIAS)}."
    )


def _depth_found(forest: Curves, boosting: Curves) -> str:
    deep, shallow = (side.xs[side.errors[ERROR].argmin()] for side in (forest, boosting))
    return f"Here the forest does best at depth {deep}, and boosting at depth {shallow}."


def _setting_found(forest: Curves, boosting: Curves) -> str:
    def spans(side: Curves) -> str:
        low, high = (wording.percent(pick(side.errors[ERROR])) for pick in (np.min, np.max))
        return f"stays at {low}" if low == high else f"runs from {low} to {high}"

    return f"Here the forest's error {spans(forest)} over these settings, and boosting's {spans(boosting)}."


EXPERIMENTS = {
    "Independent or sequential": Experiment(
        ensembles.order_of_trees,
        "A forest grows each tree on its own, so any few will do. In boosting each tree corrects those "
        "before it, and means little without them.",
        _order_found,
        note="",
    ),
    "Variance or bias": Experiment(
        ensembles.variance_and_bias,
        "A forest averages away the part of the error that depends on the luck of the sample (variance). "
        "Boosting wears down the part that a small tree makes every time (bias).",
        _variance_found,
        note="Variance is measured between models that each learned from their own half of the rows.",
    ),
    "Deep or shallow": Experiment(
        ensembles.depth_of_trees,
        "Averaging cannot add what its trees miss, so a forest usually wants deep trees. Boosting adds its "
        "trees up, so shallow ones usually do.",
        _depth_found,
        ("Depth of each tree",) * 2,
    ),
    "Sensitivity to settings": Experiment(
        ensembles.main_setting,
        "A forest usually does about as well whatever its settings. Boosting needs a learning rate that "
        "suits its number of trees.",
        _setting_found,
        ("Columns tried per split", "Learning rate"),
    ),
}


def experiment_figure(experiment: Experiment, forest: Curves, boosting: Curves) -> Figure:
    # A learning rate that diverges would otherwise flatten every other line.
    top = min(max(errors.max() for side in (forest, boosting) for errors in side.errors.values()), 2.5)
    yaxis = {"tickformat": ".0%", "range": [0, 1.05 * top]}
    named = {"title": {"text": "Error, as a share of guessing's"}}
    cells, traces = grid.cells(2, 2, 0.04, 0), []
    layout: dict[str, Any] = {}
    for cell, side, title in zip(cells, (forest, boosting), experiment.axes, strict=True):
        traces += cell.holding([_line(side, name, cell.is_leftmost) for name in side.errors])
        ticks = side.xs.tolist() if len(side.xs) < 10 else [1, 2, 5, 10, 20, 50, 100, 200]
        labels = {"tickvals": ticks, "ticktext": list(map(wording.exact, ticks)), "title": {"text": title}}
        layout |= cell.layout(
            {"type": "log", **labels}, yaxis | (named if cell.is_leftmost else {"showticklabels": False})
        )
    titles = [cell.heading(f"<b>{title}</b>") for cell, title in zip(cells, _TITLES, strict=True)]
    return figures.figure(
        traces, 420, annotations=titles, legend=grid.LEGEND_ON_TOP, margin={"t": 70}, **layout
    )


def _line(side: Curves, name: str, in_legend: bool) -> dict[str, Any]:
    label, colour, dash = _LINES[name]
    more = {"legendgroup": name, "showlegend": in_legend, "hovertemplate": "%{x}: %{y:.1%}<extra></extra>"}
    return curves.line(side.xs, side.errors[name], label, colour, dash=dash, width=3) | more
