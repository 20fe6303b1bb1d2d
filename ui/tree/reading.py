"""The tabs that read the tree in view: its segments, paths, columns and stability."""

from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.data.schema import kind_of
from core.methods.cart.stability import SAME_ROWS
from core.tree.inspect import nodes as inspection
from core.tree.inspect import paths
from ui.report import exports
from ui.shell.fits import Fit
from ui.tree import results
from ui.widgets import controls, downloads, table, text, viewer
from views import phrases
from views.tree import segments as segment_views
from views.tree import tables
from views.tree.tables import Heading

_MOST_SEGMENTS = 60
_NO_SPLITS = "This tree has no splits."


def _node_table(shown: pd.DataFrame, nodes: list[int], key: str, **more: Any) -> None:
    """A table with a row for each node. A click on a row selects its node, and brings the tree into view."""
    node = controls.view("tree.node")
    selected = nodes.index(node) if node in nodes else None
    table.show(
        shown,
        key,
        on_pick=lambda row: viewer.select("tree", nodes[row]),
        selected=selected,
        to_top=True,
        **more,
    )


def segments(fit: Fit) -> None:
    found, outcome, n_leaves = results.segments(fit), fit.study.outcome, fit.model.tree.n_leaves
    shown = fit.shared(("largest leaves",), lambda _: found.leaves(_MOST_SEGMENTS))
    which = f"The {len(shown)} largest of the {n_leaves:,} groups" if len(shown) < n_leaves else "Every group"
    text.write(
        f"{which}, from the highest {phrases.subject(outcome)} to the lowest. Each row of data is in exactly one group."
    )
    nodes = [each.node for each in shown]
    _node_table(
        segment_views.table(shown, outcome), nodes, "segments", bars=segment_views.bars(shown, outcome)
    )
    text.caption(
        "Every row counts. Lift is the group's figure over that of all rows, and the 95% range allows for the "
        "group having been picked. Click a row to find it in the tree."
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        downloads.button(
            "This table as CSV", "segments.csv", lambda: segment_views.figures(found.leaves(), outcome)
        )
        exports.rules(fit)
        exports.sql(fit)
        exports.tree_files(fit)


def prominent_paths(fit: Fit) -> None:
    found, study, percent = results.segments(fit), fit.study, wording.percent
    numbers = [name for name, values in study.frame.items() if kind_of(values) == "number"]
    with controls.row():
        kinds = ["Most travelled", "Most accurate", *(["Most value"] if numbers else [])]
        kind = controls.switch("Paths from the top to a leaf", kinds, "paths.kind")
        if kind == "Most value":
            ranked = sorted(map(str, numbers), key=lambda name: name in study.left_out)
            name = controls.pick("Column to add up", ranked, "paths.value", width=240)
    heading: Heading
    if kind == "Most travelled":
        best, note = paths.most_travelled(found), "The paths that the most rows take."
        heading = "Share of all", percent
    elif kind == "Most value":
        best = fit.result(("value", name), lambda _: paths.most_valuable(fit.model.tree, study, name))
        note = f"The paths whose rows add up to the most {name}."
        heading = "Total", wording.number
    elif study.outcome.is_class:
        best = fit.result(("accurate",), lambda _: paths.most_accurate(found))
        note = "The paths on which the most common class is most surely right. Few rows count against a path."
        heading = "In the most common class", percent
    else:
        best = fit.result(("accurate",), lambda _: paths.most_accurate(found))
        note = "The paths whose rows lie closest to their average (root mean square). Few rows count against a path."
        heading = "Spread", wording.number
    _node_table(tables.paths(best, found, heading), [each.leaf for each in best], "paths")
    text.caption(f"{note} Click a row to trace it in the tree.")


def columns(fit: Fit) -> None:
    uses = inspection.column_uses(fit.model.tree, fit.study.schema)
    if not uses:
        text.write(_NO_SPLITS)
        return
    text.write(
        f"The tree uses {len(uses):,} of {wording.count(len(fit.study.schema), 'column')}. "
        f"{phrases.column(uses[0].column)} brings {wording.percent(uses[0].gain_share)} of what its splits gain."
    )
    table.show(tables.columns(uses), "columns", bars={"Share of the gain": [use.gain_share for use in uses]})
    text.caption(
        "Level 1 is the top of the tree. Gain is the fall in impurity. A column that "
        "is not here may still carry the same information as one that is."
    )


def stability(fit: Fit) -> None:
    found = results.stability(fit)
    if not found:
        text.write(_NO_SPLITS)
        return
    text.write(tables.stability_sentence(found[0], fit.model))
    bars = {
        "Same column": [each.same_column for each in found],
        "Same split": [each.same_split for each in found],
    }
    shown, nodes = tables.stability(found, fit.model), [each.node for each in found]
    _node_table(shown, nodes, "stability", words=[shown.columns[0], "Within", "Closest rival"], bars=bars)
    sampled = found[0].n_rows < fit.study.data.n_cases()
    text.caption(
        "Each group's rows are drawn again at random, with repeats (the bootstrap), and its best split is found "
        f"afresh, with the splits above it held fixed. The same split sends at least {SAME_ROWS:.0%} of the rows "
        "the same way. The usual cut holds 90% of the cuts."
        + sampled
        * f" At most {found[0].n_rows:,} rows of a group are used, which understates its stability."
    )
