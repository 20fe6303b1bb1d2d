"""The Lessons tab: how the tree in view came about, and four short demonstrations, worked out as they are shown."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core import wording
from core.methods.cart import lessons
from core.methods.linear import LINEAR
from ui.shell import cache, flow
from ui.shell.fits import Fit
from ui.tree import learning, results
from ui.widgets import charts, controls, text
from views.charts import pair, surface
from views.tree import lessons as views


def panels(fit: Fit, node: int) -> controls.Panels:
    if controls.view("tree.tab") == "Lessons":  # A link may name the tab, and the lesson apart from it.
        controls.set_view("tree.tab", controls.view("lesson", "Tree or straight line"))
    return {
        "Growth": partial(learning.growth, fit),
        "Impurity": partial(learning.impurity, fit, node),
        "Tree or straight line": partial(_beside_linear, fit),
        "The staircase": _staircase,
        "Blind first split": _chequerboard,
        "Logs change nothing": _logs,
    }


def _beside_linear(fit: Fit) -> None:
    study = fit.study
    linear = replace(fit, method=LINEAR, settings={}, edits=None)
    text.write(
        "A tree predicts in flat steps, and finds thresholds and combinations by itself. A linear model draws one "
        "smooth slope through everything. Which does better depends on the shape of your data."
    )
    with controls.row():
        # Steps and slopes look alike on a category, so the numbers among the leading columns come first.
        leading = sorted(results.leading_columns(fit)[:5], key=lambda j: study.schema[j].is_category)
        plane = flow.plane(fit, "lesson", leading)
    dots = study.data.sample(surface.MOST_DOTS)
    left, right = (
        views.scored_panel(name, plane, model, dots, score.scores[0])
        for name, model, score in (
            ("Your tree", fit.model, fit.evaluation),
            ("Linear model", linear.model, linear.evaluation),
        )
    )
    caption = f"Scores are on {study.judged_name}. {flow.slice_caption(fit, plane)}"
    charts.show(
        pair.still(plane, study.outcome, left, right),
        "lesson.linear",
        "A tree beside a linear model",
        caption,
    )


def _staircase() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        text.write(
            "Every question is about one column, so every border runs across or up. A tree can follow a diagonal "
            "only as a staircase, and each further step costs leaves."
        )
        n_leaves = controls.slide("Leaves", 2, 30, "lesson.steps", 6)
        trial = cache.shared(("staircase", n_leaves), lambda _: lessons.staircase(n_leaves))
        text.write(
            f"With {trial.model.tree.n_leaves} leaves it gets {wording.percent(trial.right, 1)} of new rows right. "
            "The dashed line is the true border: given X2 − X1 as a column, a tree would need one split."
        )
    with right:
        charts.show(views.staircase_figure(trial), "lesson.staircase")


def _chequerboard() -> None:
    whole, half = cache.result(("chequerboard gains",), lambda _: lessons.chequerboard_gains())
    text.write(
        "On a chequerboard (XOR), any one cut leaves both sides half and half. A tree looks only one split ahead, so "
        f"it sees nothing: the best cut of X2 gains {wording.percent(whole.gains.max())}, by chance. Once X1 has been "
        f"cut at zero, the same column gains {wording.percent(half.gains.max())}."
    )
    left, right = st.columns(2, gap="large")
    with left:
        charts.show(views.chequerboard_gain_figure(whole, half), "lesson.gains")
    with right:
        depth = controls.slide("Questions in a row", 1, 8, "lesson.depth", 1)
        trial = cache.shared(("chequerboard", depth), lambda _: lessons.chequerboard(depth))
        caption = f"It gets {wording.percent(trial.right)} of new rows right. Two well-placed questions would get all."
        charts.show(
            views.whole_partition(trial.model, trial.data, 310), "lesson.chequerboard", caption=caption
        )


def _logs() -> None:
    n_leaves = controls.slide("Leaves", 2, 20, "lesson.logs", 6, width=260)
    logs = cache.shared(("logs", n_leaves), lambda _: lessons.Logs.of(n_leaves))
    text.write(
        "A split asks only which rows lie below a cut, and taking logs keeps the rows in the same order. So skewed "
        "columns need no preparing. Rows that these two trees predict differently: "
        f"{logs.n_differing} of {len(logs.data[0])}."
    )
    for column, model, data in zip(st.columns(2, gap="large"), logs.models, logs.data, strict=True):
        with column:
            charts.show(views.whole_partition(model, data, 340), f"lesson.{data.schema.names[0]}")
