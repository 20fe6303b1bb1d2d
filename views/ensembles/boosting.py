"""Gradient boosting in pictures: the stages as a film and overlaid, the loss, and learning rates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core import wording
from core.arrays import Floats
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.boosting.diagnostics import Curve, Film, QuantileCheck, RateTrial
from core.methods.boosting.model import BoostingModel
from views.charts import figures, pair, palette, scales, surface
from views.charts.figure import Figure, Trace
from views.ensembles import curves

_LOSS_NAMES = {
    "huber": "Huber loss",
    "quantile": "Quantile loss",
    "poisson": "Poisson deviance",
    "exponential": "Exponential loss",
}
_POINTING_UP, _POINTING_DOWN = 5, 6
"""Plotly's numbers for its triangles."""
_EARLY_TO_LATE = (palette.AMBER, palette.ORANGE, palette.PINK, palette.BLUE)


def loss_name(model: BoostingModel) -> str:
    return _LOSS_NAMES.get(model.loss.name) or model.loss.name.replace("_", " ").capitalize()


def build_sentence(model: BoostingModel) -> str:
    if model.n_stages == 0:
        return "No tree helped on the rows set aside, so the model gives every row the same prediction."
    if model.n_stages == 1:
        return "The model makes one small correction to a flat start."
    return f"The model adds up {model.n_stages:,} small corrections, each aimed at what was still wrong."


def quantile_sentence(model: BoostingModel, check: QuantileCheck, rows: str) -> str:
    level = wording.number(100 * model.loss.level)
    return (
        f"This model predicts the value of {model.outcome.name} that {level}% of rows stay at or below; "
        f"{wording.percent(check.below)} of the {rows} do."
    )


def stopping_sentence(model: BoostingModel) -> str:
    stopping, stages = model.stopping, wording.count(model.n_stages, "stage")
    if stopping is None:
        return f"The model keeps all its {stages}: no rows were set aside to choose the number."
    where = f"On {wording.count(stopping.n_rows, 'row')} set aside"
    where = "In cross-validation" if stopping.by == "cv" else where
    if stopping.best == len(stopping.losses) - 1:
        return f"{where}, the loss was still falling at the limit of {stages}. Allow more, or raise the rate."
    refit = " That many were then fitted to all the rows." if stopping.refitted and model.n_stages else ""
    if model.n_stages > stopping.best:
        refit = f" More rows can support more stages, so {model.n_stages:,} were then fitted to all the rows."
    return f"{where}, the loss is least after {wording.count(stopping.best, 'stage')}.{refit}"


def tuning_sentence(model: BoostingModel) -> str:
    """Empty unless several settings were tried."""
    if model.n_candidates == 1 or model.n_stages == 0:
        return ""
    leaves, rate = model.settings["max_leaf_nodes"], wording.exact(model.rate)
    size = "2 leaves, where each column acts on its own," if leaves == 2 else f"up to {leaves} leaves"
    return f"Of {model.n_candidates} sizes tried, trees of {size} did best, at a learning rate of {rate}. "


def film_figure(model: BoostingModel, plane: Plane, film: Film) -> Figure:
    """Left, the residuals and the tree fitted to them; right, the fit so far."""
    rows, outcome, is_map = film.rows, model.outcome, len(plane.axes) == 2
    dots = surface.row_traces(plane, rows, np.full(len(rows), 4.5 if len(rows) > 400 else 6.0))
    own_axis = {} if is_map else {"yaxis": "y2"}
    reach = float(np.quantile(np.abs(film.residuals[0]), 0.98)) or 1.0
    key = "Orange ▲: predicted too low. Blue ▼: too high."
    goal = []
    if not is_map:
        last = film.fits[-1, :, outcome.positive]
        goal = [surface.curve(plane.axes[0], last, "Where it ends", width=1.5, dash="dot")]
    frames = {}
    for shot, stage in enumerate(film.stages):
        errors = (_error_map if is_map else _error_curve)(plane, film, shot, reach)
        so_far = [*dots, *goal, surface.fit_trace(plane, film.fits[shot], rows, "The fit so far")]
        hint = key if is_map else "Dots: actual less predicted, before this tree."
        share = f"Each tree counts {wording.number(100 * model.rate)}% (the learning rate)."
        frames[f"{stage:,}"] = (
            pair.Panel(f"<b>What was still wrong, and tree {stage:,} fitted to it</b><br>{hint}", errors),
            pair.Panel(
                f"<b>The fit after {stage:,} of {wording.count(model.n_stages, 'stage')}</b><br>{share}",
                [trace | own_axis for trace in so_far],
            ),
        )
    drawn = pair.film(plane, outcome, frames, "Stage", opening=film.telling)
    return drawn if is_map else drawn.with_layout(**_residual_axes(plane, film))


def _error_curve(plane: Plane, film: Film, shot: int, reach: float) -> list[Trace]:
    dots = _error_dots(plane, film, shot, reach) | {"y": film.residuals[shot].astype(np.float32)}
    return [
        dots,
        surface.curve(plane.axes[0], film.corrections[shot], "This stage's tree", color=palette.PINK),
    ]


def _error_map(plane: Plane, film: Film, shot: int, reach: float) -> list[Trace]:
    dots = _error_dots(plane, film, shot, reach) | {"y": surface.scatter_positions(plane.axes[1], film.rows)}
    sizes = 3 + 7 * np.sqrt(np.minimum(np.abs(film.residuals[shot]) / reach, 1))
    symbols = np.where(film.residuals[shot] > 0, _POINTING_UP, _POINTING_DOWN)
    dots["marker"] |= {"size": sizes.round().astype(np.uint8), "symbol": symbols.astype(np.uint8)}
    number = "+.1%" if scales.is_share(film.rows.outcome) else "+,.3~r"
    tree = surface.cells(plane, film.corrections[shot]) | {
        "zmin": -0.6 * reach,
        "zmax": 0.6 * reach,
        "colorscale": palette.LOW_TO_HIGH,
        "hovertemplate": f"The tree's correction: %{{z:{number}}}<extra></extra>",
    }
    return [dots, tree]


def _error_dots(plane: Plane, film: Film, shot: int, reach: float) -> Trace:
    """The colours keep the first stage's scale, so that the dots fade as the fit improves."""
    shades = (100 * np.clip(film.residuals[shot] / reach, -1, 1)).round().astype(np.int8)
    marker = {"color": shades, "colorscale": palette.LOW_TO_HIGH_SOLID, "cmin": -60, "cmax": 60}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": surface.scatter_positions(plane.axes[0], film.rows),
        "marker": marker | {"size": 4.5 if len(film.rows) > 400 else 6, "opacity": 0.8, "line": {"width": 0}},
        "meta": figures.ROWS,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _residual_axes(plane: Plane, film: Film) -> dict[str, Any]:
    """Over one column, residuals and outcome each need an axis, and neither may move as the film plays."""
    outcome = film.rows.outcome
    errors: dict[str, Any] = {
        "title": {"text": "Still wrong by"},
        "range": _padded(film.residuals, film.corrections),
    }
    errors |= {"zeroline": True, "zerolinecolor": palette.GREY}
    errors["tickformat"] = "+.0%" if scales.is_share(outcome) else figures.NUMBERS
    fits = {"range": _padded(film.rows.y, film.fits)} | surface.plane_layout(plane, outcome)["yaxis"]
    return {
        "yaxis": errors,
        "yaxis2": fits | {"anchor": "x2", "side": "right"},
        "xaxis2": {"anchor": "y2"},
    }


def _padded(*values: Floats) -> list[float]:
    low, high = min(each.min() for each in values), max(each.max() for each in values)
    return [low - 0.05 * (high - low), high + 0.05 * (high - low)]


def overlay_figure(
    plane: Plane, data: Dataset, stages: Mapping[int, Floats], final: Floats, n_stages: int
) -> Figure:
    """The fit along one column at some `stages`, and the model's own, `final`, after `n_stages`."""
    (axis,) = plane.axes
    lines = [
        surface.curve(
            axis, values, f"After {wording.count(stage, 'stage')}", **palette.stroke(colour), width=2
        )
        for (stage, values), colour in zip(stages.items(), _EARLY_TO_LATE, strict=True)
        if stage != n_stages
    ]
    lines.append(surface.curve(axis, final, f"This model ({wording.count(n_stages, 'stage')})", width=3.5))
    faint = {"color": palette.tint(palette.GREY, 0.4), "size": 5}
    dots = surface.row_traces(plane, data.sample(surface.MOST_DOTS))
    dots = [trace | {"marker": faint, "showlegend": False, "legendgroup": None} for trace in dots]
    return figures.figure([*dots, *lines], 430, **surface.plane_layout(plane, data.outcome))


def loss_figure(model: BoostingModel, unseen: Curve, rows: str) -> Figure:
    stopping = model.stopping
    training = stopping.training_losses if stopping else model.training_losses
    stages = np.arange(len(training))
    traces = [curves.line(stages, training, "Rows it learned from", palette.TRAINING)]
    if stopping:
        name = "Rows set aside to choose the stages"
        traces.append(curves.line(stages, stopping.losses, name, palette.VALIDATION, width=3))
        traces.append(_best(stopping.best, stopping.losses, palette.VALIDATION))
    traces.append(curves.line(unseen.stages, unseen.losses, rows.capitalize(), palette.HELD_OUT))
    drawn = curves.figure(
        traces,
        curves.count_axis("Stages", max(stages[-1], model.n_stages)),
        curves.number_axis(loss_name(model)),
    )
    if stopping:
        mark = figures.upright(stopping.best, color=palette.GREY, dash="dot", width=1.5)
        label = {"x": stopping.best, "y": 1, "yref": "paper", "xanchor": "left", "showarrow": False}
        words = f" Best: {wording.count(stopping.best, 'stage')}"
        return drawn.with_layout(shapes=[mark], annotations=[label | {"text": words}])
    return drawn


def rates_sentence(trials: Sequence[RateTrial]) -> str:
    best, fastest = min(trials, key=lambda trial: trial.losses[trial.best]), trials[-1]
    if best.best == 0:
        return "At no learning rate do trees lower the loss on rows that they have not seen."
    words = f"The loss gets lowest at a rate of {wording.exact(best.rate)}, after {wording.count(best.best, 'stage')}."
    if fastest is best:
        return words
    low, high = (wording.number(trial.losses[trial.best]) for trial in (best, fastest))
    rate = wording.exact(fastest.rate)
    return f"{words} It reaches {low}, against {high} at a rate of {rate}."


def rates_figure(model: BoostingModel, trials: Sequence[RateTrial]) -> Figure:
    # A rate that overshoots can send the loss to any height, which would flatten the other curves.
    start, least = trials[0].losses[0], min(trial.losses.min() for trial in trials)
    room = 0.08 * (start - least) or 0.1 * start
    traces = []
    for place, trial in enumerate(trials):
        own, colour = trial.rate == model.rate, palette.series(place)
        name = f"Rate {wording.exact(trial.rate)}" + (" (this model's)" if own else "")
        name += ", off the chart" if (trial.losses[1:] > start + room).all() else ""
        stages = np.arange(1, len(trial.losses))
        traces.append(curves.line(stages, trial.losses[1:], name, colour, width=3.5 if own else 2))
        traces += [_best(trial.best, trial.losses, colour)] if trial.best else []
    yaxis = curves.number_axis(f"{loss_name(model)} on rows set aside") | {
        "range": [least - room, start + room]
    }
    return curves.figure(traces, curves.count_axis("Stages (on a log scale)", 0, is_log=True), yaxis)


def _best(stage: int, losses: Floats, colour: str) -> Trace:
    mark = {"type": "scatter", "mode": "markers", "marker": {"color": colour, "size": 11}}
    return mark | {"x": [stage], "y": [losses[stage]], **figures.SILENT}
