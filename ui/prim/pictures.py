"""The two pictures on which a box is chosen: by dragging over the rows, or by clicking the trajectory."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.explain.plane import Axis, Plane
from core.methods.prim import edits, inspection
from core.methods.prim.limits import Box
from ui.prim.focus import Focus
from ui.shell import cache, flow
from ui.widgets import charts, controls
from views import phrases
from views.charts import surface
from views.prim import pictures

_ACROSS = {"support": "Against size", "coverage": "Against coverage"}


def plane(focus: Focus) -> Plane:
    """It opens on the automatic box's columns, so that it stays put while the box is edited."""
    found, peels = focus.fit.model.found, focus.peeling.peels
    conditions = [*(found[focus.place] if focus.place < len(found) else ()), *peels]
    # A range shows more on a scatter plot than a set of levels does.
    columns = [each.column for each in conditions] + list(focus.fit.study.schema)
    own = len(found[focus.place]) if focus.place < len(found) else 0
    columns[:own] = sorted(columns[:own], key=lambda column: column.is_category)
    return flow.plane(
        focus.fit, "prim", list(dict.fromkeys(column.index for column in columns))[:4], flat=True
    )


def scatter(focus: Focus, plane: Plane) -> None:
    fit, peeling, box = focus.fit, focus.peeling, focus.segment
    train = fit.study.data
    dots = train.sample(surface.MOST_DOTS)
    sizes = peeling.figures["n_rows"]
    last_step = int(abs(sizes - box.n_rows).argmin()) if box else len(sizes) - 1
    drawn = pictures.box_figure(plane, dots, fit.model.field(dots, focus.place).free, box, peeling, last_step)

    def on_drag(region: charts.Event) -> None:
        dragged: Box = ()
        for axis, ends in zip(plane.axes, (region["x"], region["y"]), strict=False):
            start, stop = (_position(axis, end) for end in ends)
            dragged = edits.with_condition(
                dragged, edits.dragged(axis, start, stop, train.X[:, axis.column.index])
            )
        if dragged:
            focus.store(dragged)

    unseen = any(each.column.index not in plane.columns for each in focus.box) or focus.place
    caption = "Bold dots are in the box"
    caption += (
        "; faint ones inside the frame fail a limit on another column, or are in an earlier box. "
        if unseen
        else ". "
    )
    title = f"PRIM: box {focus.place + 1} for {phrases.subject(train.outcome)}"
    hint = "Drag over the rows to draw a box of your own."
    charts.show(
        drawn, "prim-rows", title, caption + surface.dots_caption(train.n_cases()), on_drag=on_drag, hint=hint
    )


def _position(axis: Axis, end: Any) -> float:
    """Plotly reports places on a date axis as text."""
    return pd.Timestamp(end).timestamp() * 1000 if axis.column.kind == "date" else float(end)


def trajectory(focus: Focus) -> None:
    fit, peeling, place = focus.fit, focus.peeling, focus.place
    model, study, train = fit.model, fit.study, fit.study.data
    work = partial(inspection.unseen_trajectory, model, peeling, place, study.plan)
    unseen = cache.result((*focus.search_key, "unseen"), work, "Peeling without some rows")

    def on_click(point: charts.Event) -> None:
        if box := peeling.box(point["place"]):
            focus.store(box)

    with st.container(gap="xxsmall"):
        across = controls.switch(
            "The box as it shrinks", list(_ACROSS), "prim.curve", show=_ACROSS.__getitem__
        )
        caption = "Each point is the box after one more peel."
        if focus.box and not focus.is_own and (model.settings["simplify"] or model.settings["paste"]):
            caption += " The star is the automatic box once it has been tidied, so it may lie off the curve."
        drawn = pictures.trajectory_figure(
            peeling.trajectory, unseen, study.judged_name, focus.segment, train.outcome, across
        )
        title = f"PRIM: {phrases.subject(train.outcome)} as the box shrinks"
        charts.show(drawn, "prim-curve", title, caption, on_click, hint="Click a point to choose it.")
