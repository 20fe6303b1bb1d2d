"""Bagging in pictures: single trees beside their average, the error as they add up, and how they vote."""

from collections.abc import Sequence

import numpy as np

from core import naming, wording
from core.arrays import Floats, Ints
from core.data.outcome import Outcome
from core.explain.plane import Plane
from core.methods.forest.averaging import Averaging
from core.methods.forest.diagnostics import Film
from core.methods.forest.model import ForestModel
from views import phrases
from views.charts import figures, pair, palette, scales, surface
from views.charts.figure import Figure, Trace
from views.ensembles import curves

ONE_TREE = "one of its trees"
_MOST_CLASSES = 10


def combined_name(model: ForestModel, n_trees: int) -> str:
    return f"{'vote' if model.votes else 'average'} of {wording.count(n_trees, 'tree')}"


def gain_sentence(model: ForestModel, found: Averaging, rows: str, alone: tuple[str, float]) -> str:
    together = (f"the {combined_name(model, model.n_trees)}", found.misses[-1]) if model.n_trees > 1 else None
    return curves.gain_sentence(model.outcome, rows, alone, together)


def stretch_sentence(model: ForestModel) -> str:
    """To follow another sentence. Empty where the leaves are plain averages."""
    if model.stretch == 1:
        return ""
    return (
        " Averaging pulls predictions toward the middle, so the forest uses figures that are up to "
        f"{wording.percent(model.stretch - 1)} further from it than these."
    )


def film_figure(model: ForestModel, plane: Plane, film: Film) -> Figure:
    rows, frames = film.rows, {}
    dots = surface.row_traces(plane, rows, np.full(len(rows), 4.5))
    for shot, stage in enumerate(film.stages):
        single = pair.one_tree(plane, film.singles[shot], rows)
        average = surface.fit_trace(plane, film.averages[shot], rows, "Together")
        behind = [_earlier_trees(plane, film, shot)] if len(plane.axes) == 1 else []
        left = pair.Panel(
            f"<b>Tree {stage:,}</b>, on its own sample", [*_sample_dots(plane, film, shot), single]
        )
        right = pair.Panel(f"<b>The {combined_name(model, stage)}</b>", [*dots, *behind, average])
        frames[f"{stage:,}"] = (left, right)
    return pair.film(plane, model.outcome, frames, "Trees:")


def _sample_dots(plane: Plane, film: Film, shot: int) -> list[Trace]:
    """Rows as large as they were often drawn, and as rings where they were left out."""
    draws, size = film.draws[shot], 4.5 if len(film.rows) > 400 else 6
    drawn = surface.row_traces(plane, film.rows, size * draws**0.7)
    parts = surface.row_traces(plane, film.rows, size * (draws == 0))
    ring = {"symbol": "circle-open", "color": palette.GREY, "line": {"width": 1.3}, "opacity": 1}
    rings = parts[0] | {axis: np.concatenate([part[axis] for part in parts]) for axis in "xy"}
    sizes = np.concatenate([part["marker"]["size"] for part in parts])
    rings |= {"marker": ring | {"size": sizes}, "name": "Left out", "showlegend": True, "legendgroup": "out"}
    return [*drawn, rings]


def _earlier_trees(plane: Plane, film: Film, shot: int) -> Trace:
    colour = palette.tint(palette.PINK, 0.3)
    values = film.singles[..., film.rows.outcome.positive].copy()
    values[shot + 1 :] = np.nan
    lines = [
        surface.curve(plane.axes[0], each, "Single trees", color=colour, width=1, shape="hvh")
        for each in values
    ]
    x, y = (np.concatenate([np.append(line[axis], np.nan) for line in lines]) for axis in "xy")
    return lines[0] | {"x": x, "y": y.astype(np.float32), "hoverinfo": "skip"}


def adding_figure(
    outcome: Outcome,
    out_of_bag: Averaging,
    unseen: Averaging,
    rows: str,
    rivals: Sequence[tuple[str, float]] = (),
) -> Figure:
    """`rivals` are other models to draw a level for, each as its name and its error."""
    trees = np.arange(1, len(out_of_bag.misses) + 1)
    traces = [
        curves.line(trees, unseen.misses, rows.capitalize(), palette.HELD_OUT),
        curves.line(trees, out_of_bag.misses, "Left-out rows (out of bag)", palette.VALIDATION),
        curves.level([1, len(trees)], unseen.tree_miss, ONE_TREE.capitalize()),
        *(curves.level([1, len(trees)], miss, name.capitalize(), palette.PINK) for name, miss in rivals),
    ]
    return curves.figure(traces, curves.count_axis("Trees", len(trees)), curves.miss_axis(outcome))


def vote_sentence(model: ForestModel, said: Floats) -> str:
    """`said` is trees by estimates, for one row."""
    outcome, mean = model.outcome, said.mean(axis=0)
    if not outcome.is_class:
        low, high, average = map(phrases.show_prediction(outcome), (said.min(), said.max(), mean[0]))
        return f"The trees say from {low} to {high}. Their average, {average}, is the prediction."
    winner = int(outcome.decide(mean))
    votes = int((outcome.decide(said) == winner).sum())
    name = naming.column(outcome.name)
    sentence = f"{name}: {outcome.labels[winner]} gets {votes:,} of {wording.count(len(said), 'vote')}."
    return (
        sentence
        if model.votes
        else f"{sentence} Averaging the trees gives it {wording.percent(mean[winner])}."
    )


def vote_figure(outcome: Outcome, said: Floats, actual: float) -> Figure:
    if outcome.is_class:
        return _ballot_figure(outcome, np.bincount(outcome.decide(said), minlength=outcome.width))
    counts, edges = np.histogram(said - said.min(), 30, (0, np.ptp(said) or abs(said.max()) / 100 or 1))
    bars = {
        "type": "bar",
        "x": said.min() + (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "name": "Single trees",
    }
    traces = [bars | {"marker": {"color": palette.tint(palette.PINK, 0.7)}}]
    marks = [(said.mean(), "Their average", palette.ACCENT), (actual, "Actual", palette.GREY)]
    for value, name, colour in marks[: 1 if outcome.recast else 2]:
        mark = curves.line(np.full(2, value), np.array([0, 1.1 * counts.max()]), name, colour, width=3)
        traces.append(mark | {"mode": "lines"})
    xaxis = scales.axis(outcome, outcome.name) | {"hoverformat": scales.hover(outcome)}
    return figures.figure(traces, 320, xaxis=xaxis, yaxis={"title": {"text": "Trees"}}, bargap=0.05)


def _ballot_figure(outcome: Outcome, votes: Ints) -> Figure:
    shown, colours = np.argsort(-votes, kind="stable")[:_MOST_CLASSES], palette.class_colours(outcome)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": votes[shown],
        "text": [wording.count(count, "tree") for count in votes[shown]],
        "textposition": "outside",
        "marker": {"color": [colours[k] for k in shown]},
        "hoverinfo": "skip",
    }
    yaxis = figures.named_rows([outcome.labels[k] for k in shown])
    xaxis = {"title": {"text": "Votes"}, "range": [0, 1.12 * votes.sum()]}
    return figures.figure([bars], 110 + 42 * len(shown), xaxis=xaxis, yaxis=yaxis)


def disagreement_figure(outcome: Outcome, plane: Plane, amounts: Floats, dots: list[Trace]) -> Figure:
    """A map under the `dots`; over one column, a curve."""
    title = "Trees that dissent" if outcome.is_class else scales.title(outcome, "Spread of the trees")
    number = scales.ticks(outcome)
    layout = surface.plane_layout(plane, outcome)
    if len(plane.axes) == 1:
        yaxis = {"title": {"text": title}, "tickformat": number, "rangemode": "tozero"}
        curve = surface.curve(plane.axes[0], amounts, title, color=palette.PINK)
        return figures.figure([curve], 360, xaxis=layout["xaxis"], yaxis=yaxis)
    cells = surface.cells(plane, amounts) | {
        "zmin": 0,
        "zmax": 1 - 1 / outcome.width if outcome.is_class else amounts.max() or 1,
        "colorscale": [[0, palette.tint(palette.PINK, 0)], [1, palette.tint(palette.PINK, 0.75)]],
        "colorbar": surface.titled_bar(title, number),
        "hovertemplate": f"{title}: %{{z:{scales.hover(outcome)}}}<extra></extra>",
    }
    return figures.figure([*dots, cells], 440, **layout)
