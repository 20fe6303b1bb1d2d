"""The profit curve."""

import numpy as np

from core import naming
from core.act.plan import ActionPlan
from views import phrases
from views.act import words
from views.charts import figures, palette
from views.charts.figure import Figure, Trace


def profit_figure(plan: ActionPlan, height: int = 360) -> Figure:
    n_rows, profits, lows, highs = np.array(plan.curve).T
    show, best, everyone = words.money(plan), plan.best, plan.everyone
    hovers = [
        figures.text(f"{naming.count(n)}: {show(profit)} ({phrases.span(low, high, show)})")
        for n, profit, low, high in plan.curve
    ]
    band = {"fill": "toself", "fillcolor": palette.tint(palette.ACCENT, 0.18), "hoverinfo": "skip"}
    ranked = {"hovertext": hovers, "hoverinfo": "text", "name": "Best first"}
    dashed = {"color": palette.GREY, "dash": palette.DASHED}
    traces = [
        figures.line(n_rows, profits, {"color": palette.ACCENT, "width": 3}, **ranked),
        figures.line(
            np.append(n_rows, n_rows[::-1]),
            np.append(lows, highs[::-1]),
            {"width": 0},
            name="Likely range",
            **band,
        ),
        figures.line([0, everyone.n_rows], [0, everyone.profit], dashed, name="At random", hoverinfo="skip"),
    ]
    is_limited, share = plan.n_affordable < everyone.n_rows, best.n_rows / everyone.n_rows
    if share < 0.97 or share == 1:
        colour = palette.ORANGE if share == 1 else palette.GREY
        traces.append(
            _mark(everyone.n_rows, everyone.profit, f"All: {show(everyone.profit)}", colour, "middle right")
        )
    if share < 1:
        side = "top right" if share < 0.15 else "top left" if plan.n_paying > best.n_rows else "top center"
        label = f"Top {best.n_rows:,}: {show(best.profit)}" if best.n_rows else "Nobody"
        traces.append(_mark(best.n_rows, best.profit, label, palette.ORANGE, side))
    bottom, top = min(lows.min(), 0), max(highs.max(), 0)
    room = 0.1 * (top - bottom) or 1
    if is_limited:
        limit = {"color": palette.ORANGE, "dash": "dot", "width": 1.5}
        traces.append(
            figures.line([plan.n_affordable] * 2, [bottom, top], limit, name="Budget", hoverinfo="skip")
        )
    currency = words.currency(plan.terms, plan.study)
    across = figures.text(f"{naming.rows_title()} acted on", 60)
    up = figures.text("Expected profit" + f" ({currency})" * bool(currency))
    return figures.figure(
        traces,
        height,
        xaxis={"title": {"text": across}, "tickformat": figures.NUMBERS, "showgrid": False}
        | {"range": [-0.01 * everyone.n_rows, 1.13 * everyone.n_rows]},
        yaxis={"title": {"text": up}, "tickformat": figures.NUMBERS, "zeroline": True}
        | {"zerolinecolor": palette.tint(palette.GREY, 0.6), "range": [bottom - room / 2, top + room]},
    )


def _mark(x: float, y: float, label: str, colour: str, side: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x],
        "y": [y],
        "text": [f"<b>{figures.text(label)}</b>"],
        "textposition": side,
        "cliponaxis": False,
        "marker": {"color": colour, "size": 12},
        **figures.SILENT,
    }
