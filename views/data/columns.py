"""The Data page's pictures and tables: the list of columns, one column's spread, and the first rows."""

import pandas as pd

from core import wording
from core.analysis.study import Study
from core.data.outcome import Outcome
from core.data.summary import Summary
from views.charts import figures, palette
from views.charts.figure import Figure

TYPES = {"number": "Number", "category": "Category", "date": "Date"}
PREVIEW_ROWS = 200
_PREVIEW_CELLS = 20_000


def finding(frame: pd.DataFrame, study: Study | None) -> tuple[str, str]:
    lead = f"Read {wording.count(len(frame), 'row')} and {wording.count(frame.shape[1], 'column')}."
    if study is None:
        return lead, ""
    rest = f"{wording.count(len(study.schema), 'column')} may explain {study.outcome.name}"
    n_out = len(study.left_out)
    return lead, f"{rest}; {n_out:,} {'is' if n_out == 1 else 'are'} left out." if n_out else f"{rest}."


def use_of(name: str, study: Study | None) -> str:
    if study is None:
        return ""
    if name == study.target:
        return "Outcome"
    if study.meanings.columns_from(name) != [name]:
        return "By its answers"
    if name in study.left_out:
        return f"No: {study.left_out[name]}"
    return "Yes, but may leak" if any(flag.column == name for flag in study.questions) else "Yes"


def overview(summaries: list[Summary], labels: dict[str, str], study: Study | None) -> pd.DataFrame:
    """One row for each column. `labels` are those that the file gives them."""
    listed = pd.DataFrame(
        {
            "Column": wording.shorten(_with_label(summary.name, labels), 80),
            "Type": "Ordered" if study and summary.name in study.meanings.ordered else TYPES[summary.kind],
            "Spread": summary.counts,
            "Values": summary.words,
            "Missing": wording.percent(summary.missing_share) if summary.n_missing else "",
            "Used": use_of(summary.name, study),
        }
        for summary in summaries
    )
    return listed if any(summary.n_missing for summary in summaries) else listed.drop(columns="Missing")


def _with_label(name: str, labels: dict[str, str]) -> str:
    label = labels.get(name, name)
    return name if label.replace(" ", "").lower() == name.replace(" ", "").lower() else f"{name}: {label}"


def spread(summary: Summary, outcome: Outcome | None) -> Figure:
    """Bars for a column's levels, lying down, or for bands of its values, standing."""
    places = list(range(len(summary.counts)))
    bars = {
        "type": "bar",
        "marker": {"color": palette.ACCENT},
        "hovertext": [
            f"{figures.text(label, 60)}: {wording.count(count, 'row')}"
            for label, count in zip(summary.labels, summary.counts, strict=True)
        ],
        "hoverinfo": "text",
    }
    rows = {"tickformat": ",d", "nticks": 5, "fixedrange": True}
    common = {"margin": {"t": 4, "b": 4, "l": 0, "r": 4}, "bargap": 0.12}
    if summary.kind == "category":
        labels = [figures.text(label, 22) for label in summary.labels]
        levels = {"tickvals": places, "ticktext": labels, "autorange": "reversed", "fixedrange": True}
        if outcome and outcome.is_class and outcome.name == summary.name:
            colours = dict(zip(outcome.labels, palette.class_colours(outcome), strict=True))
            bars["marker"] = {"color": [colours.get(label, palette.GREY) for label in summary.labels]}
        lying = bars | {"y": places, "x": summary.counts, "orientation": "h"}
        return figures.figure([lying], 50 + 18 * max(len(places), 3), xaxis=rows, yaxis=levels, **common)
    ticks = places[:: 1 + len(places) // (4 if summary.kind == "date" else 7)]
    is_banded = " to " in summary.labels[0]
    starts = [summary.labels[place].partition(" to ")[0] for place in ticks]
    values = {"tickvals": [t - 0.5 * is_banded for t in ticks], "ticktext": starts, "fixedrange": True}
    return figures.figure(
        [bars | {"x": places, "y": summary.counts}], 170, xaxis=values, yaxis=rows, **common
    )


def preview(frame: pd.DataFrame) -> pd.DataFrame:
    """The first rows, small enough to send at once. A categorical would carry all of its levels along."""
    rows = frame.head(max(min(PREVIEW_ROWS, _PREVIEW_CELLS // frame.shape[1]), 5))
    return pd.DataFrame({name: _for_preview(values) for name, values in rows.items()})


def _for_preview(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories().astype("str").str.slice(stop=200)
    is_days = values.dtype.kind == "M" and values.dt.normalize().equals(values)
    return values.dt.date if is_days else values


def first_rows(rows: list[list[str]]) -> pd.DataFrame:
    """The top of the file as it was split into cells, numbered as the reading choices count rows."""
    frame = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="Row"))
    return frame.set_axis([str(place + 1) for place in frame.columns], axis=1)
