"""One row's prediction, and its path through the tree, in words."""

import numpy as np

from core import naming, wording
from core.arrays import Floats
from core.data.outcome import Outcome
from core.tree.inspect.segments import Segments
from views import phrases
from views.charts import palette
from views.findings import html
from views.findings.blocks import Bar, BarRow, Bars, Scale
from views.findings.drivers import bar_colour
from views.markup import Html, tag


def sentence(outcome: Outcome, estimates: Floats, before: Floats, baseline: Floats) -> tuple[str, str]:
    """The lead and the rest, from the row's estimates now, before the user's changes, and on average."""
    now, was, average = (
        phrases.show_prediction(outcome)(each[outcome.positive]) for each in (estimates, before, baseline)
    )
    change = "" if was == now else f" Before your changes it was {was}."
    if outcome.recast:
        for what, chances in outcome.recast.chances(np.append(estimates, baseline)).items():
            own, usual = map(wording.percent, chances)
            change += f" That makes the chance of {what} about {own}, against {usual}."
    if not outcome.is_class:
        return f"Predicted {naming.column(outcome.name)}: {now}.", f"The average is {average}.{change}"
    best = int(outcome.decide(estimates))
    lead = f"Predicted {naming.column(outcome.name)}: {outcome.labels[best]}"
    lead += f", with a chance of {wording.percent(estimates[best])}." if outcome.width > 2 else "."
    return lead, f"The chance of {phrases.subject(outcome)} is {now}, against {average} on average.{change}"


def path(segments: Segments, leaf: int) -> Html:
    """Each answer on the way to `leaf`, with the outcome among the rows that got that far."""
    tree, outcome = segments.tree, segments.outcome
    nodes = tree.path(leaf)
    rates = segments.rates[nodes].tolist()
    scale = Scale.from_zero(rates, rates[0])
    rows = [
        BarRow(
            f"↳ {tree.condition(node, segments.schema).brief}" if node else f"All {naming.rows()}",
            Bar(scale, rate, bar_colour(outcome, rate > rates[0]) if node else palette.GREY),
            phrases.show(outcome)(rate),
            naming.count(tree.n_rows[node]),
        )
        for node, rate in zip(nodes, rates, strict=True)
    ]
    return tag("div", html.block(Bars(rows)), kind="findings")
