"""The panel beside the tree: the selected node in words, its edit buttons, and four ways to look at it."""

import html
from functools import partial

import numpy as np
import streamlit as st

from core import wording
from core.data.preparing import steps
from core.methods.cart.branches import grown_at, split_best
from core.tree.edit import operations
from core.tree.inspect import nodes
from core.tree.tree import Tree
from ui.data import preparing
from ui.shell import naming_controls
from ui.shell.fits import Fit
from ui.tree import history, pictures, results, splits
from ui.widgets import controls, downloads, text
from views.data import columns
from views.tree import segments as segment_views
from views.tree import words

_MOST_COLUMNS_SHOWN = 40


def show(fit: Fit, node: int) -> None:
    with st.container(gap="xsmall", key="node-panel"):
        _summary(fit, node)
        _buttons(fit, node)
        panels = {
            "Region": partial(pictures.partition, fit, node, "tree", 330),
            "Split": partial(splits.current, fit, node),
            "Candidates": partial(splits.candidates, fit, node),
            "Rows": partial(_rows, fit, node),
        }
        controls.tabs({"This group": panels}, "node")


def _summary(fit: Fit, node: int) -> None:
    segments = results.segments(fit)
    segment = segments[node]
    lines = [
        segment_views.size_words(segment),
        segment_views.rate_words(segment, segments),
        segment_views.check_words(segment, segments.outcome),
        words.prediction(fit.model, node),
    ]
    rule = f"<b title='{html.escape(wording.shorten(segment.rule.text, 2_000))}'>{html.escape(segment.rule.brief)}</b>"
    st.html(
        f"<div class='node-summary'>{rule}{''.join(f'<p>{html.escape(line)}</p>' for line in lines if line)}</div>"
    )


def _buttons(fit: Fit, node: int) -> None:
    model, train = fit.model, fit.study.data
    is_leaf = bool(model.tree.is_leaf[node])

    def grown(validated: bool) -> Tree:
        return fit.shared(
            ("branch", node, validated),
            lambda progress: grown_at(model, node, train, fit.settings, validated, progress),
            "Growing the branch",
        )

    with st.container(horizontal=True, gap="xsmall", key="node-buttons"):
        st.button(
            "Split once",
            help="Make the best split of this group, or of any group below it.",
            on_click=history.edit,
            args=(fit, partial(split_best, model, node, train)),
        )
        validated = st.button(
            "Grow branch", help="Add splits below here for as long as cross-validation says it helps."
        )
        fully = st.button(
            "Grow fully", help="Add splits below here until a stopping rule ends it, without pruning."
        )
        st.button(
            "Prune",
            help="Remove all the splits below, so that this becomes one group.",
            on_click=history.edit,
            args=(fit, partial(operations.pruned_at, model.tree, node), True),
            disabled=is_leaf,
        )
        st.button(
            "Look only at this group",
            icon=":material/filter_alt:",
            type="tertiary",
            help="Keep only its rows, on every page, to see what drives the outcome among them.",
            on_click=preparing.add,
            args=(steps.within(model.tree.rule(node, fit.study.schema)),),
            disabled=not node,
        )
        if node:
            naming_controls.group_control(model.tree.rule(node, fit.study.schema))
    # Growing can take a while, so it is not left to a callback, which could show no progress.
    if validated or fully:
        history.edit(fit, partial(grown, validated))
        st.rerun()


def _rows(fit: Fit, node: int) -> None:
    study, tree = fit.study, fit.model.tree
    places = np.sort(study.rows[nodes.places_in(tree.branch(node), results.leaves(fit))])
    tested = [condition.column.name for condition in tree.rule(node, study.schema).conditions]
    names = list(dict.fromkeys([study.outcome.name, *tested, *study.frame]))[:_MOST_COLUMNS_SHOWN]
    shown = columns.preview(study.frame.take(places[: columns.PREVIEW_ROWS])[names])
    st.dataframe(
        shown.set_axis(study.row_numbers[places[: len(shown)]]).rename_axis("Row"), height=300, placeholder=""
    )
    which = f"The first {len(shown):,} of its" if len(shown) < len(places) else "Its"
    text.caption(f"{which} {wording.count(len(places), 'row')}.")
    downloads.button("All its rows as CSV", "rows.csv", partial(nodes.table_rows, tree, node, study))
