"""The quality panel's pictures: confusion matrix, ROC, gains and calibration; or the fit and its misses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core import naming, wording
from core.arrays import Floats, Ints
from core.data.outcome import Outcome
from core.explain.quality import Bands, ClassQuality, Flagged, NumberQuality, Ranking
from views import phrases
from views.charts import figures, palette
from views.charts.figure import Figure, Trace

HEIGHT = 330
_MOST_CLASSES_WITH_COUNTS = 26


def flagged_sentence(quality: ClassQuality, percent: int, outcome: Outcome) -> str:
    flagged = quality.by_percent[percent]
    chance = f"{percent}% or more" if quality.flags_ties else f"over {percent}%"
    if not flagged.n_flagged:
        return (
            f"No {naming.row()} has a chance of {chance}, so none is flagged as {phrases.subject(outcome)}."
        )
    return f"Flagging the {naming.rows()} with a chance of {chance} {_catches(flagged, outcome)}"


def decided_sentence(flagged: Flagged, outcome: Outcome) -> str:
    return (
        f"That {_catches(flagged, outcome)}"
        if flagged.n_flagged
        else f"No {naming.row()} is flagged as {phrases.subject(outcome)}."
    )


def _catches(flagged: Flagged, outcome: Outcome) -> str:
    return (
        f"catches {flagged.caught:,} of the {flagged.n_cases:,} with {phrases.subject(outcome)}. It flags "
        f"{naming.count(flagged.n_flagged)}, "
        f"and is right about {wording.percent(flagged.caught / flagged.n_flagged)}."
    )


def confusion_sentence(confusion: Ints, outcome: Outcome) -> str:
    wrong = confusion - np.diag(np.diag(confusion))
    if not wrong.any():
        return f"Every {naming.row()} is given its right class."
    actual, predicted = (outcome.labels[k] for k in np.unravel_index(wrong.argmax(), wrong.shape))
    rows = naming.count(wrong.max())
    return f"The most common mistake is to take {actual} for {predicted}, in {rows}."


def flagged_figure(flagged: Flagged, outcome: Outcome) -> Figure:
    """The class of interest against the rest."""
    own = outcome.labels[outcome.positive]
    other = outcome.labels[1 - outcome.positive] if outcome.width == 2 else "Any other"
    words = [["caught", "missed"], ["false alarms", "rightly passed"]]
    texts = [[f"<b>{flagged.matrix[i, j]:,}</b><br>{words[i][j]}" for j in range(2)] for i in range(2)]
    return _matrix(flagged.matrix, [own, other], texts, HEIGHT)


def confusion_figure(confusion: Ints, outcome: Outcome) -> Figure:
    fits = outcome.width <= _MOST_CLASSES_WITH_COUNTS
    texts = [[f"{count:,}" if count and fits else "" for count in row] for row in confusion.tolist()]
    return _matrix(confusion, outcome.labels, texts, max(HEIGHT, 130 + (21 if fits else 15) * outcome.width))


def _matrix(counts: Ints, labels: Sequence[str], texts: list[list[str]], height: int) -> Figure:
    """Right answers are green and wrong ones orange, each as strong as its share of the actual class."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = {
        "type": "heatmap",
        "z": (np.sqrt(shares) * (2 * np.eye(len(labels)) - 1)).astype(np.float32),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [
            [0, palette.tint(palette.ORANGE, 0.55)],
            [0.5, palette.tint(palette.GREY, 0.06)],
            [1, palette.tint(palette.ACCENT, 0.55)],
        ],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "customdata": np.dstack([counts, shares]),
        "hovertemplate": figures.counted("customdata[0]")
        + ", %{customdata[1]:.0%} of this actual class<extra></extra>",
    }
    actual, predicted = np.nonzero(np.array(texts) != "")
    # Text in a trace of its own takes the theme's colour; a heatmap would pick black or white per cell.
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": predicted,
        "y": actual,
        "text": [texts[i][j] for i, j in zip(actual, predicted, strict=True)],
        "textfont": {"size": 15 if len(labels) <= 6 else 12},
        "hoverinfo": "skip",
    }
    axis = figures.named_rows(list(labels), 18)
    return figures.figure(
        [cells, numbers],
        height,
        xaxis=axis | {"title": {"text": "Predicted"}, "range": [-0.5, len(labels) - 0.5]},
        yaxis=axis | {"title": {"text": "Actual"}, "range": [len(labels) - 0.5, -0.5]},
    )


def roc_figure(ranking: Ranking, flagged: Flagged) -> Figure:
    at = flagged.false_alarms / flagged.n_others
    return _catch_curve(ranking, ranking.others_flagged, at, flagged, "Others flagged by mistake")


def gains_figure(ranking: Ranking, flagged: Flagged) -> Figure:
    at = flagged.n_flagged / (flagged.n_cases + flagged.n_others)
    return _catch_curve(
        ranking,
        ranking.rows_flagged,
        at,
        flagged,
        figures.text(f"{naming.rows_title()} flagged, the most likely first"),
    )


def _catch_curve(ranking: Ranking, x: Floats, at: float, flagged: Flagged, title: str) -> Figure:
    style = {"color": palette.ACCENT, "width": 3}
    curve = figures.line(x, ranking.cases_caught, style, name="This model") | {
        "customdata": ranking.thresholds,
        "hovertemplate": "From %{customdata:.1%} up: %{y:.0%} caught, %{x:.0%} flagged<extra></extra>",
    }
    mark = {
        "type": "scatter",
        "mode": "markers",
        "x": [at],
        "y": [flagged.caught / flagged.n_cases],
        "name": "Your threshold",
        "marker": {"color": palette.ORANGE, "size": 12},
        "hovertemplate": "%{y:.0%} caught, %{x:.0%} flagged<extra></extra>",
    }
    traces = [_guide([0, 1], [0, 1], "Guessing"), curve, mark]
    return figures.figure(traces, HEIGHT, xaxis=_share_axis(title), yaxis=_share_axis("Cases caught"))


def calibration_figure(bands: Bands) -> Figure:
    reach = min(1.0, 1.1 * max(bands.predicted.max(), bands.high.max()))
    points = _band_line(bands, bands.actual, "This model") | {
        "error_y": {
            "array": bands.high - bands.actual,
            "arrayminus": bands.actual - bands.low,
            "color": palette.tint(palette.ACCENT, 0.5),
            "width": 0,
        },
        "hovertemplate": figures.counted("customdata")
        + ": %{x:.1%} predicted, %{y:.1%} actual<extra></extra>",
    }
    return figures.figure(
        [_guide([0, 1], [0, 1], "Perfect"), points],
        HEIGHT,
        xaxis=_share_axis("Predicted chance", reach),
        yaxis=_share_axis("Actual rate", reach),
    )


def misses_sentence(quality: NumberQuality, outcome: Outcome) -> str:
    half, most = (wording.number(miss) for miss in (quality.half_within, quality.most_within))
    name = naming.column(outcome.name)
    return f"Half of the predictions of {name} miss by {half} or less; nine in ten by {most} or less."


def predicted_figure(quality: NumberQuality, outcome: Outcome) -> Figure:
    ends = [quality.predicted.min(), quality.predicted.max()]
    traces = [
        _dots(quality.predicted, quality.actual),
        _guide(ends, ends, "Perfect"),
        _band_line(quality.bands, quality.bands.actual, "Average"),
    ]
    return _against_predicted(traces, outcome, f"Actual {naming.column(outcome.name)}")


def bands_figure(bands: Bands, outcome: Outcome) -> Figure:
    ends = [bands.predicted.min(), bands.predicted.max()]
    traces = [
        _guide(ends, ends, "Perfect"),
        _band_line(bands, bands.actual, figures.text(f"Bands of {naming.rows()}")),
    ]
    return _against_predicted(traces, outcome, f"Actual {naming.column(outcome.name)}")


def residual_figure(quality: NumberQuality, outcome: Outcome) -> Figure:
    bands = quality.bands
    outline = np.append(bands.predicted, bands.predicted[::-1]), np.append(bands.low, bands.high[::-1])
    spread = {"fill": "toself", "fillcolor": palette.tint(palette.ACCENT, 0.18), "hoverinfo": "skip"}
    traces = [
        _dots(quality.predicted, quality.actual - quality.predicted),
        _guide([quality.predicted.min(), quality.predicted.max()], [0, 0], "Perfect"),
        _band_line(bands, bands.actual - bands.predicted, "Average"),
        figures.line(*outline, {"width": 0}, name=figures.text(f"8 in 10 {naming.rows()}"), **spread),
    ]
    return _against_predicted(traces, outcome, "Actual less predicted")


def miss_histogram(quality: NumberQuality) -> Figure:
    bars = {
        "type": "bar",
        "x": (quality.miss_edges[:-1] + quality.miss_edges[1:]) / 2,
        "y": quality.miss_counts,
        "marker": {"color": palette.tint(palette.ACCENT, 0.75)},
        "hovertemplate": figures.counted("y") + " near %{x:,.3~r}<extra></extra>",
    }
    xaxis, yaxis = _number_axis("Actual less predicted"), _number_axis(figures.text(naming.rows_title()))
    return figures.figure([bars], HEIGHT, bargap=0.08, xaxis=xaxis, yaxis=yaxis)


def _against_predicted(traces: list[Trace], outcome: Outcome, y_title: str) -> Figure:
    xaxis = _number_axis(f"Predicted {naming.column(outcome.name)}")
    return figures.figure(traces, HEIGHT, xaxis=xaxis, yaxis=_number_axis(y_title))


def _number_axis(title: str) -> dict[str, Any]:
    return {"title": {"text": figures.text(title, 40)}, "tickformat": figures.NUMBERS}


def _share_axis(title: str, reach: float = 1.0) -> dict[str, Any]:
    return {"title": {"text": title}, "tickformat": ".1~%", "range": [-0.03 * reach, 1.03 * reach]}


def _guide(x: Any, y: Any, name: str) -> Trace:
    style = {"color": palette.GREY, "width": 1.5, "dash": palette.DASHED}
    return figures.line(x, y, style, name=name, hoverinfo="skip")


def _band_line(bands: Bands, y: Floats, name: str) -> Trace:
    return figures.line(bands.predicted, y, {"color": palette.ACCENT, "width": 2.5}, name=name) | {
        "mode": "lines+markers",
        "customdata": bands.n_rows,
        "hovertemplate": figures.counted("customdata")
        + " predicted near %{x:,.4~r}: %{y:,.4~r}<extra></extra>",
    }


def _dots(x: Floats, y: Floats) -> Trace:
    marker = {"color": palette.tint(palette.GREY, 0.45), "size": 4 if len(x) > 300 else 7}
    hidden = {**figures.SILENT, "meta": figures.ROWS}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **hidden}
