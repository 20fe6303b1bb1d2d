"""An ensemble's error as it grows."""

from collections.abc import Sequence
from typing import Any

from core import naming, wording
from core.arrays import Array
from core.data.outcome import Outcome
from core.validation.crossfit import CrossFit
from core.validation.staged_error import misses
from views.cards import Card
from views.charts import figures, palette
from views.charts.figure import Figure, Trace


def miss_words(outcome: Outcome, miss: float) -> str:
    """A share of wrong classes, an average miss, or a recast question's loss."""
    return wording.percent(miss, 1) if outcome.is_class else wording.number(miss, 4 if outcome.recast else 3)


def verdict(outcome: Outcome, miss: float) -> str:
    """ "12% are predicted wrong"."""
    if outcome.is_class:
        return f"{miss_words(outcome, miss)} are predicted wrong"
    return f"the {_loss_name(outcome) if outcome.recast else 'average miss'} is {miss_words(outcome, miss)}"


def _loss_name(outcome: Outcome) -> str:
    return "Poisson deviance" if outcome.recast and outcome.recast.counts_events else "R-loss"


def score_words(outcome: Outcome, miss: float) -> str:
    """As the cards give it: a share of right classes, or an average miss."""
    return miss_words(outcome, 1 - miss if outcome.is_class else miss)


def miss_card(cross: CrossFit, name: str, miss: float) -> Card:
    """For the model that a page's sentence sets the ensemble of `cross` against."""
    judged, outcome, skill = cross.judged, cross.judged.outcome, cross.evaluation.skill
    if outcome.recast:
        removed = 1 - miss / judged.mean(misses(outcome, judged.y, cross.guesses))
        remark = f"of guessing's error removed; all the trees: {skill.show(skill.value)}"
        return Card(name.capitalize(), skill.show(removed), remark)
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
    if outcome.recast:
        return number_axis(f"Error ({_loss_name(outcome)})")
    return number_axis(f"Average miss in {figures.text(naming.column(outcome.name), 24)}")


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
