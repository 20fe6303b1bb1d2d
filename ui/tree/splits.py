"""A node's split, with controls that change it at once, and the splits that it could have instead."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.data.dataset import Dataset
from core.data.schema import DAY, Column
from core.methods.cart.branches import NO_SPLIT
from core.tree.edit import operations
from core.tree.inspect import nodes
from core.tree.inspect.partition import children_of
from core.tree.split import Split
from ui.shell.fits import Fit
from ui.tree import history, results
from ui.widgets import charts, controls, table, text
from views.tree import node as node_views
from views.tree import tables
from views.tree import words as tree_words

_MOST_LEVELS_LISTED = 500
Make = Callable[[Callable[[], Split]], None]


def _maker(fit: Fit, node: int) -> Make:
    """What puts a split at the node. It takes the split unmade, so that a refusal reaches the user."""
    return lambda split: history.edit(
        fit, lambda: operations.split_at(fit.model.tree, node, split(), fit.study.data)
    )


def _sample_note(fit: Fit, node: int, rows: Dataset) -> str:
    n_rows = fit.model.tree.n_rows[node]
    return f"From a sample of {rows.n_cases():,} of its {n_rows:,} rows." if rows.n_cases() < n_rows else ""


def current(fit: Fit, node: int) -> None:
    tree, names, make = fit.model.tree, fit.study.schema.names, _maker(fit, node)
    rows, is_leaf = results.rows(fit, node), tree.is_leaf[node]
    best = {each.split.column: each.split for each in results.candidates(fit, node)}
    if not len(rows) or (is_leaf and not best):
        text.write(NO_SPLIT)
        return
    split = next(iter(best.values())) if is_leaf else tree.split(node)
    best.setdefault(split.column, split)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            "Split on",
            list(best),
            index=None,
            format_func=names.__getitem__,
            placeholder="Pick a column",
            help="The best column is first. Another column replaces the splits below; Undo brings them back.",
            **controls.bound("split.column", None if is_leaf else split.column, partial(_switch, make, best)),
        )
        if not is_leaf:
            _editor(rows, node, split, make)
    spread = nodes.spread(rows, split)
    words = f"Not split yet. Its best split: {tree_words.split_words(split, rows.schema)}." if is_leaf else ""
    charts.show(
        node_views.spread_figure(spread, rows, split),
        "tree.spread",
        f"{names[split.column]} among: {tree.rule(node, rows.schema).brief}",
        f"{words} {node_views.spread_caption(spread)} {_sample_note(fit, node, rows)}".strip(),
    )


def _switch(make: Make, best: dict[int, Split], column: int | None) -> None:
    if column is not None:
        make(lambda: best[column])


def _editor(rows: Dataset, node: int, split: Split, make: Make) -> None:
    column = rows.schema[split.column]
    has_gaps = np.isnan(rows.X[:, column.index]).any()
    missing = split.missing if has_gaps and split.n_children == 2 else None
    if column.is_category:
        _levels(rows, node, split, missing, make)
    else:
        _cut(
            column, split.cut, lambda cut: make(partial(operations.by_cut, rows, column.index, cut, missing))
        )
    if missing is not None:
        st.selectbox(
            "Missing goes",
            [0, 1],
            format_func=("Left", "Right").__getitem__,
            width=100,
            **controls.bound(
                "split.missing",
                missing,
                lambda side: make(partial(operations.with_missing, rows, split, side)),
            ),
        )


def _cut(column: Column, cut: float, move: Callable[[float], None]) -> None:
    """A box for the cut. It is empty where the split parts present from missing."""

    def store(value: Any) -> None:
        if value is not None:
            move(column.encode(pd.Series([value]))[0])

    label, is_cut = "Left up to and including", np.isfinite(cut)
    if column.kind == "date":
        moment = pd.Timestamp(column.decode(np.array([cut]))[0]).to_pydatetime() if is_cut else None
        span: dict[str, Any] = {"min_value": "0001-01-01", "max_value": "9999-12-31", "format": "YYYY-MM-DD"}
        if column.unit == DAY:
            st.date_input(label, None, **span, **controls.bound("split.day", moment and moment.date(), store))
        else:
            st.datetime_input(label, None, **span, **controls.bound("split.time", moment, store))
        return
    decimals = len(np.format_float_positional(cut).partition(".")[2]) if is_cut else 0
    step = 1.0 if column.whole else 10.0**-decimals
    stored = controls.bound("split.cut", cut if is_cut else None, store)
    st.number_input(label, value=None, step=step, format="%.15g", **stored)


def _levels(rows: Dataset, node: int, split: Split, missing: int | None, make: Make) -> None:
    column = rows.schema[split.column]
    levels = np.array(operations.levels_present(rows, column.index))
    if len(levels) > _MOST_LEVELS_LISTED:
        text.caption(f"{len(levels):,} levels are too many to regroup by hand.")
        return
    children = children_of(split, levels.astype(float))
    # The shorter list is the easier one to edit.
    side = int(split.n_children == 2 and (children == 0).sum() > max((children == 1).sum(), 4))
    side = controls.steady("split.side", (node, column.name), side) if split.n_children == 2 else side
    regroup = partial(operations.by_levels, rows, column.index, child=side, missing=missing)
    if split.n_children < len(levels):
        each = partial(operations.by_each_level, rows, column.index)
        st.button("A branch each", help="Give each level a branch of its own.", on_click=make, args=(each,))
    st.multiselect(
        f"Levels that go {('left', 'right')[side]}"
        + (split.n_children > 2) * " (a change leaves two branches)",
        levels.tolist(),
        format_func=column.show,
        help="The other levels go the other way.",
        width=600,
        **controls.bound(
            "split.levels", levels[children == side].tolist(), lambda new: make(partial(regroup, new))
        ),
    )


def candidates(fit: Fit, node: int) -> None:
    tree, schema, make = fit.model.tree, fit.study.schema, _maker(fit, node)
    rows, found = results.rows(fit, node), results.candidates(fit, node)
    if not found:
        text.write(NO_SPLIT)
        return
    best = {schema[each.split.column].name: each.split for each in found}
    names, gains = list(best), np.array([each.gain for each in found])
    listing = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        name = controls.pick("Every cut of", names, "node.column", label_visibility="collapsed")
        st.button("Use its best split", on_click=make, args=(lambda: best[name],))
    with listing:
        table.show(
            tables.candidates(found, schema),
            "candidates",
            bars={"Impurity removed": (gains / (gains.max() or 1)).tolist()},
            on_pick=lambda row: controls.set_view("node.column", names[row]),
            selected=names.index(name),
            height=160,
            compact=True,
        )
    curve = nodes.gain_curve(rows, schema[name], fit.model.recipe.growth.criterion)
    if not len(curve.gains):
        text.caption("It can only be split into missing and not missing.")
        return

    discounted = (
        bool((np.diff(gains) > 1e-9).any()) * "A column with many levels gains by chance, so it ranks lower. "
    )
    in_use = tree.split(node).cut if tree.column[node] == schema[name].index else np.inf
    charts.show(
        node_views.gain_figure(curve, in_use if np.isfinite(in_use) else None),
        "tree.gains",
        hint="Click the curve to split there.",
        caption=f"{discounted}{_sample_note(fit, node, rows)}",
        on_click=lambda point: make(partial(operations.on_curve, rows, curve, point["place"])),
    )
