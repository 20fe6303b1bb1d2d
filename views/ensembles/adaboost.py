"""AdaBoost in pictures: the rounds as a film, the error after each, the margins and the hardest rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.explain.plane import Plane
from core.methods.adaboost.diagnostics import Curve, Film
from core.methods.adaboost.model import AdaBoostModel
from views import phrases
from views.charts import figures, pair, palette, surface
from views.charts.figure import Figure
from views.ensembles import curves

_LARGEST_DOT = 26
_MOST_COLUMNS = 6
_LOSS_RANGE = (0.0001, 1_000_000)
"""Beyond this a line leaves the picture, since the ticks would be too long to read."""


def opening_sentence(model: AdaBoostModel, curve: Curve, rows: str) -> str:
    together = (f"a team of {model.n_rounds:,} trees", curve.misses[-1]) if model.n_rounds > 1 else None
    return curves.gain_sentence(model.outcome, rows, ("the first tree", curve.misses[0]), together)


def film_figure(model: AdaBoostModel, plane: Plane, film: Film) -> Figure:
    rows, history, frames = film.rows, model.history, {}
    size = 5.5 if len(rows) > 400 else 7
    verb = "asks" if model.has_only_stumps else "first asks"
    dots = surface.row_traces(plane, rows, np.full(len(rows), 4.5))
    for shot, count in enumerate(film.rounds):
        learner = pair.one_tree(plane, film.learners[shot], rows)
        if model.outcome.is_class and len(plane.axes) == 2:
            learner["opacity"] = 0.35  # A leaning, which at full strength would read as certainty.
        heavy = surface.row_traces(
            plane, rows, np.clip(size * np.sqrt(film.weights[shot]), 1.5, _LARGEST_DOT)
        )
        asks = (
            f"{verb}: {figures.text(film.questions[shot], 46)}?" if film.questions[shot] else "has no split"
        )
        error, say = (
            wording.percent(history.errors[count - 1], 1),
            wording.number(history.says[count - 1], 2),
        )
        verdict = f"{error} wrong by weight; its say is {say}"
        left = pair.Panel(f"<b>Tree {count:,}</b> {asks}<br>{verdict}", [*heavy, learner])
        combined = surface.fit_trace(plane, film.combined[shot], rows, "Together")
        right = pair.Panel(f"<b>Together, after {wording.count(count, 'round')}</b>", [*dots, combined])
        frames[f"{count:,}"] = (left, right)
    return pair.film(plane, model.outcome, frames, "Round", opening=_telling_shot(film))


def _telling_shot(film: Film) -> int:
    """The last round whose tree can be seen to split the picture; failing that, the last of all."""
    by_cell = np.reshape(film.learners, (len(film.rounds), -1, film.rows.outcome.width))
    splitting = np.flatnonzero(np.ptp(by_cell, axis=1).any(axis=1))
    return int(splitting[-1]) if len(splitting) else -1


def _by_round(train: Curve, unseen: Curve, rows: str, measure: str, yaxis: dict[str, Any]) -> Figure:
    parts = ((train, "Rows it learned from", palette.TRAINING), (unseen, rows.capitalize(), palette.HELD_OUT))
    traces = [curves.line(each.rounds, getattr(each, measure), name, colour) for each, name, colour in parts]
    return curves.figure(traces, curves.count_axis("Rounds", max(train.rounds[-1], unseen.rounds[-1])), yaxis)


def error_figure(outcome: Outcome, train: Curve, unseen: Curve, rows: str) -> Figure:
    # Most of a recast question's loss is noise, so from zero its curves would look flat.
    reach = {"rangemode": "normal" if outcome.recast else "tozero"}
    return _by_round(train, unseen, rows, "misses", curves.miss_axis(outcome) | reach)


def loss_figure(train: Curve, unseen: Curve, rows: str) -> Figure:
    """On a log scale, since the training loss falls towards zero while the unseen rows' may soar."""
    yaxis = {"title": {"text": "Exponential loss (log scale)"}, "type": "log"}
    yaxis |= {"hoverformat": ",.3~r", "tickformat": figures.NUMBERS}
    losses = np.concatenate([each.exponential_losses for each in (train, unseen)])
    if losses.min() < _LOSS_RANGE[0] or losses.max() > _LOSS_RANGE[1]:
        yaxis["range"] = np.log10(np.clip([losses.min() / 2, losses.max() * 2], *_LOSS_RANGE))
    return _by_round(train, unseen, rows, "exponential_losses", yaxis)


def learners_figure(model: AdaBoostModel) -> Figure:
    rounds, outcome = np.arange(1, model.n_rounds + 1), model.outcome
    chance = 1 - 1 / outcome.width if outcome.is_class else 0.5
    traces = [
        curves.line(
            rounds, model.history.errors, "Each tree's weighted error", palette.PINK, width=1.5, dash="solid"
        ),
        curves.level([1, model.n_rounds], chance, "Chance"),
    ]
    yaxis = {
        "title": {"text": "Weighted error"},
        "tickformat": ".0%",
        "hoverformat": ".1%",
        "rangemode": "tozero",
    }
    return curves.figure(traces, curves.count_axis("Round", model.n_rounds), yaxis)


def alphas_figure(model: AdaBoostModel) -> Figure:
    alphas = curves.line(
        np.arange(1, model.n_rounds + 1), model.history.says, "Each tree's say", palette.ACCENT
    )
    yaxis = curves.number_axis("Say") | {"rangemode": "tozero"}
    return curves.figure([alphas], curves.count_axis("Round", model.n_rounds), yaxis)


def margins_figure(margins: Mapping[int, Floats], weights: Floats | None = None) -> Figure:
    shares, colours = np.linspace(0, 1, 201), (palette.GREY, palette.SKY, palette.ACCENT)[-len(margins) :]
    traces = [
        curves.line(
            np.quantile(each, shares, weights=weights, method="inverted_cdf"),
            shares,
            wording.count(count, "round"),
            colour,
        )
        for (count, each), colour in zip(margins.items(), colours, strict=True)
    ]
    xaxis: dict[str, Any] = {
        "title": {"text": "Margin (below 0, the row is predicted wrong)"},
        "hoverformat": ".2f",
    }
    xaxis |= {"zeroline": True, "zerolinecolor": palette.GREY}
    yaxis = {"title": {"text": "Rows with at most that margin"}, "tickformat": ".0%"}
    return figures.figure(traces, 360, xaxis=xaxis, yaxis=yaxis, showlegend=True)


def hardest_table(model: AdaBoostModel, train: Dataset, places: Ints, columns: list[int]) -> pd.DataFrame:
    """The rows that ended heaviest, with the first few `columns`. `places` has each row's in the table."""
    history, outcome = model.history, model.outcome
    rows = train.take(history.hardest)
    estimates = model.estimate(rows.X)
    if outcome.is_class:
        actual, said = (
            [outcome.labels[k] for k in codes] for codes in (rows.codes, outcome.decide(estimates))
        )
    elif outcome.recast:
        actual, said = (
            list(map(wording.number, rows.extra["raw"])),
            list(map(phrases.show_prediction(outcome), estimates[:, 0])),
        )
    else:
        actual, said = ([wording.number(value, 4) for value in each] for each in (rows.y, estimates[:, 0]))
    cells = {
        "Row": [f"{place + 1:,}" for place in places[history.hardest]],
        "Weight": [f"{wording.number(weight, 2)}× the average" for weight in history.hardest_weights],
        "Actual": actual,
        "Predicted": said,
    }
    for column in (train.schema[j] for j in columns[:_MOST_COLUMNS]):
        name = phrases.column(column)
        while name in cells:
            name += " (column)"
        cells[name] = [column.show(value) for value in rows.X[:, column.index]]
    return pd.DataFrame(cells)
