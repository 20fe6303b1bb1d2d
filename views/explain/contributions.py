"""One row's contributions as a sentence and a waterfall."""

import numpy as np

from core import naming, wording
from core.data.outcome import Outcome
from core.explain.contributions import Contributions, Push
from views import phrases
from views.charts import figures, palette, scales
from views.charts.figure import Figure

MOST_BARS = 10


def contributions_sentence(found: Contributions, outcome: Outcome) -> str:
    what = phrases.predicted(outcome)
    words = [
        f"The predicted {what} is {phrases.show_prediction(outcome)(found.prediction)}, "
        f"from a start of {phrases.show_prediction(outcome)(found.start)} with nothing known about the {naming.row()}."
    ]
    for sign, way in ((1, "up"), (-1, "down")):
        if push := next((push for push in _moving(found) if sign * push.amount > push.margin), None):
            words.append(f"Largest push {way}: {push.text} ({_signed(push.amount, outcome)}).")
    return " ".join(words)


def actual_sentence(y: float, outcome: Outcome) -> str:
    """The row's own encoded outcome, in words."""
    if outcome.recast:
        return ""  # One row's working outcome is nothing that a reader could check.
    if np.isnan(y):
        return f"Its {naming.column(outcome.name)} is not known."
    actual = outcome.labels[int(y)] if outcome.is_class else naming.amount(y, outcome.name)
    return f"Its actual {naming.column(outcome.name)} is {actual}."


def contributions_figure(found: Contributions, outcome: Outcome) -> Figure:
    """From the start, each column's push in turn, down to the prediction."""
    moving = _moving(found)
    shown = moving if len(moving) <= MOST_BARS + 1 else moving[:MOST_BARS]
    names, amounts = [_name(push) for push in shown], [push.amount for push in shown]
    margins = [f" ± {_signed(push.margin, outcome)[1:]}" if push.margin else "" for push in shown]
    if rest := moving[len(shown) :]:
        names.append(wording.count(len(rest), "other column"))
        amounts.append(sum(push.amount for push in rest))
        margins.append("")
    stops = found.start + np.append(0, np.cumsum(amounts))
    last = len(amounts) + 1
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(1, last)),
        # Every bar is drawn rightwards, so that its label keeps clear of the names.
        "x": np.abs(amounts),
        "base": np.minimum(stops[:-1], stops[1:]),
        "width": 0.66,
        "marker": {"color": [palette.HIGH if amount > 0 else palette.LOW for amount in amounts]},
        "text": [_signed(amount, outcome) for amount in amounts],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "text",
        "hovertext": [
            f"{figures.text(name)}: {_signed(amount, outcome)}{margin}"
            for name, amount, margin in zip(names, amounts, margins, strict=True)
        ],
    }
    thread = figures.line(
        np.column_stack([stops, stops, stops * np.nan]).ravel(),
        (np.arange(last)[:, None] + [0, 1, np.nan]).ravel(),
        {"color": palette.GREY, "width": 1},
        hoverinfo="skip",
    )
    ends = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [found.start, found.prediction],
        "y": [0, last],
        "marker": {"color": [palette.GREY, palette.ACCENT], "size": 13},
        "text": [
            f"<b> {phrases.show_prediction(outcome)(value)}</b>" for value in (found.start, found.prediction)
        ],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    room = 0.22 * (np.ptp(stops) or abs(found.start) or 1)
    xaxis = scales.axis(outcome, phrases.capital(phrases.predicted(outcome)), 50)
    xaxis["range"] = [stops.min() - room / 4, stops.max() + room]
    if outcome.is_class and np.ptp(stops) > 0.4:
        # The room for the labels reaches past 100%, where no tick belongs.
        xaxis["tickvals"] = np.arange(6) / 5
    return figures.figure(
        [thread, bars, ends],
        130 + 29 * last,
        showlegend=False,
        margin={"t": 8, "r": 44},
        xaxis=xaxis,
        yaxis=figures.named_rows(["Nothing known", *names, "Prediction"], 60),
    )


def _moving(found: Contributions) -> list[Push]:
    """The pushes that are more than rounding."""
    scale = max(abs(found.start), abs(found.prediction))
    return [push for push in found.pushes if abs(push.amount) > 1e-12 * scale]


def _name(push: Push) -> str:
    """`push.text`, shortened so that a long column name leaves room for the value."""
    name = phrases.column(push.column)
    return wording.shorten(name, 28) + " " + wording.shorten(push.text[len(name) :], 28)


def _signed(amount: float, outcome: Outcome) -> str:
    if outcome.recast and outcome.recast.kind == "difference":
        return phrases.show_prediction(outcome)(amount)
    size = (
        f"{wording.number(abs(100 * amount), 2)} points" if outcome.is_class else wording.number(abs(amount))
    )
    return ("+" if amount > 0 else "−") + size
