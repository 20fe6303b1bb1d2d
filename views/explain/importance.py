"""Permutation importance as a sentence, a bar chart and a table."""

import pandas as pd

from core import wording
from core.explain.importance import Importance
from views import phrases
from views.charts import figures, palette
from views.charts.figure import Figure

MOST_BARS = 15


def importance_sentence(importance: Importance) -> str:
    names = [wording.shorten(phrases.column(driver.column)) for driver in importance.reliable]
    if not names:
        return "This model's predictions lean clearly on no single column."
    if len(names) == 1:
        return f"This model's predictions lean clearly on {names[0]} alone."
    return f"This model's predictions lean most on {names[0]}, then on {wording.listing(names[1:3])}."


def importance_figure(importance: Importance) -> Figure:
    """The leading columns with their 95% intervals. Those that could be chance are grey and hatched."""
    drivers = importance.drivers[:MOST_BARS]
    traces = []
    for reliable, name, colour in (
        (True, "Clearly leans on it", palette.ACCENT),
        (False, "Not clearly", palette.GREY),
    ):
        shown = {place: driver for place, driver in enumerate(drivers) if driver.reliable == reliable}
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "x": [driver.rise for driver in shown.values()],
                "y": list(shown),
                "marker": {
                    "color": palette.tint(colour, 0.55),
                    "pattern": {} if reliable else palette.HATCHED,
                },
                "error_x": {
                    "array": [driver.high - driver.rise for driver in shown.values()],
                    "color": colour,
                    "thickness": 2,
                    "width": 3,
                },
                "hoverinfo": "text",
                "hovertext": [
                    f"{figures.text(phrases.column(driver.column))}: {wording.percent(driver.rise, 1)} "
                    f"({wording.percent(driver.low, 1)} to {wording.percent(driver.high, 1)})"
                    for driver in shown.values()
                ],
            }
        )
    return figures.figure(
        traces,
        100 + 27 * max(len(drivers), 3),
        barmode="overlay",
        showlegend=True,
        xaxis={
            "title": {"text": "Error added by shuffling the column, as a share of the error of guessing"},
            "tickformat": ",.1~%",
            "zeroline": True,
            "zerolinecolor": palette.GREY,
        },
        yaxis=figures.named_rows([phrases.column(driver.column) for driver in drivers]),
    )


def importance_table(importance: Importance) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": phrases.column(driver.column),
            "Error added": wording.percent(driver.rise, 2),
            "Likely range": f"{wording.percent(driver.low, 2)} to {wording.percent(driver.high, 2)}",
            "Clearly leans on it": "Yes" if driver.reliable else "No",
        }
        for driver in importance.drivers
    )
