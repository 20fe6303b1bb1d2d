"""An ensemble's error as it grows."""

from collections.abc import Sequence
from typing import Any

from core import wording
from core.arrays import Array
from core.data.outcome import Outcome
from views.cards import Card
from views.charts import figures, palette
from views.charts.figure import Figure, Trace


def miss_words(outcome: Outcome, miss: float) -> str:
    """A share of wrong classes, or an average miss."""
    return wording.percent(miss, 1) if outcome.is_class else wording.number(miss)


def score_words(outcome: Outcome, miss: float) -> str:
    """As the cards give it: a share of right classes, or an average miss."""
    return miss_words(outcome, 1 - miss if outcome.is_class else miss)


def miss_card(outcome: Outcome, name: str, miss: float) -> Card:
    """For the model that a page's sentence sets the ensemble against."""
    remark = f"predicted right, {miss_words(outcome, miss)} wrong" if outcome.is_class else "average miss"
    return Card(name.capitalize(), score_words(outcome, miss), remark)


def gain_sentence(
    outcome: Outcome, rows: str, alone: tuple[str, float], together: tuple[str, float] | None
) -> str:
    """How all the trees do on `rows`, against one of them. Each comes as its name and its error."""
    name, miss = together or alone
    does = f"gets {score_words(outcome, miss)} of {rows} right"
    if not outcome.is_class:
        does = f"misses by {score_words(outcome, miss)} on average, on {rows}"
    against = f", against {score_words(outcome, alone[1])} for {alone[0]}" if together else ""
    return f"{name.capitalize()} {does}{against}."


def miss_axis(outcome: Outcome) -> dict[str, Any]:
    if outcome.is_class:
        return {"title": {"text": "Predicted wrong"}, "tickformat": ".1~%", "hoverformat": ".1%"}
    return number_axis(f"Average miss in {figures.text(outcome.name, 24)}")


def number_axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}, "tickformat": figures.NUMBERS, "hoverformat": ",.4~r"}


def count_axis(title: str, last: int, is_log: bool = False) -> dict[str, Any]:
    """An axis of whole numbers from 1 to `last`."""
    axis: dict[str, Any] = {"title": {"text": title}, "showgrid": False, "tickformat": ",d"}
    if is_log:
        return axis | {"type": "log", "tickvals": [m * 10**power for power in range(5) for m in (1, 2, 5)]}
    return axis | ({"dtick": 1} if last < 10 else {})


def line(x: Array, y: Array, name: str, colour: str, **style: Any) -> Trace:
    mode = "lines+markers" if len(x) < 12 else "lines"
    return figures.line(x, y, palette.stroke(colour) | style, name=name, mode=mode)


def level(x: Sequence[float], y: float, name: str, colour: str = palette.GREY) -> Trace:
    """A dashed line at `y` to compare with."""
    style = {"color": colour, "dash": palette.DASHED, "width": 1.5}
    return figures.line(list(x), [y] * 2, style, name=name)


def figure(traces: Sequence[Trace], xaxis: dict[str, Any], yaxis: dict[str, Any]) -> Figure:
    return figures.figure(traces, 360, xaxis=xaxis, yaxis=yaxis, hovermode="x unified", showlegend=True)
