"""The tabs that show how the tree in view came about: its growth, and the impurity behind a split."""

import streamlit as st

from core.tree.inspect.partition import plane_through
from ui.shell import flow
from ui.shell.fits import Fit
from ui.tree import results
from ui.widgets import charts, controls, table, text
from views import phrases
from views.tree import growth as growth_views
from views.tree import impurity as impurity_views
from views.tree import partition as partition_views


def growth(fit: Fit) -> None:
    segments, study = results.segments(fit), fit.study
    if len(segments.tree) == 1:
        text.write("This tree has no splits to play.")
        return
    with controls.row():
        plane = flow.plane(fit, "growth", results.leading_columns(fit), flat=True)
        text.write("Press Play to see the splits made one by one.")
    dots = study.data.sample(partition_views.MOST_DOTS)
    plane = plane_through(segments.tree, plane, 0, dots)
    figure = fit.shared(("growth", plane.columns), lambda _: growth_views.figure(segments, plane, dots))
    shown, n_splits = growth_views.n_splits_shown(segments.tree), len(segments.tree.split_order)
    notes = [f"The first {shown} of {n_splits:,} splits."] * (shown < n_splits)
    if held := plane.caption([study.schema[j] for j in results.leading_columns(fit)]):
        notes.append(f"{held} A split that lies off the slice leaves the picture as it was.")
    if fit.model.recipe.leaf != "average":
        notes.append("Here every group predicts its plain average.")
    charts.show(figure, "tree.growth", caption=" ".join(notes))


def impurity(fit: Fit, node: int) -> None:
    segments, outcome = results.segments(fit), fit.study.outcome
    text.write(
        f"Selected: {segments[node].rule.brief}. A split's gain is the group's impurity less that of its "
        "children, each weighted by its share of the rows. Click another box in the tree to work out its split."
    )
    left, right = st.columns([1, 1.25], gap="medium")
    with right:
        measure, names = "variance", impurity_views.MEASURES
        if outcome.is_class:
            used = fit.model.recipe.growth.criterion
            measure = controls.switch("Measure", list(names), "impurity.measure", used, names.__getitem__)
        table.show(impurity_views.table(segments, node), "impurity", height=320)
        is_leaf = segments.tree.is_leaf[node]
        text.write(
            "This group is not split." if is_leaf else impurity_views.sum_words(segments, node, measure)
        )
    with left:
        if outcome.is_class:
            figure = impurity_views.curves_figure(segments, node, measure)
            caption = (
                "A group is most mixed at half and half. Gini and entropy are curved, so any change in the rate gains "
                "something. Misclassification is straight: it gains only if a child crosses 50%."
            )
            if outcome.width > 2:
                caption += f" The curves set {phrases.subject(outcome)} against the rest; the table counts every class."
        else:
            figure = impurity_views.variance_figure(segments, node)
            caption = (
                "For a number, impurity is the variance, and the area that the split takes away is its gain. "
                "Gini, entropy and misclassification appear here when the outcome is a class."
            )
        charts.show(figure, "tree.impurity", "Impurity before and after a split", caption)
