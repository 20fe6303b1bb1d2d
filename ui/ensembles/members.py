"""Any one tree of an ensemble, in the tree viewer."""

from collections.abc import Callable

import streamlit as st

from core import naming
from core.data.outcome import Outcome
from core.tree.tree import Tree
from ui.shell.fits import Fit
from ui.widgets import controls, text, viewer
from views.tree.diagram import TreeDiagram


def pick(label: str, n_trees: int, key: str) -> int:
    """A slider over the trees, which gives a place from 0. Call it within a row."""
    return controls.slide(label, 1, n_trees, f"{key}.member", 1, width=420) - 1


def show(
    fit: Fit, which: object, build: Callable[[], Tree], key: str, outcome: Outcome | None = None
) -> Tree:
    """Draw the tree that `build` makes, and return it. `which` tells it from the fit's other trees.

    Give an `outcome` where the tree's values are not the study's own, such as a booster's steps.
    """
    schema, outcome = fit.study.schema, outcome or fit.study.outcome
    tree = fit.shared(("member", which), lambda _: build(), "Opening the tree")
    tree_key = f"{fit.key}.member.{which}"
    if st.session_state.setdefault(f"shown.{key}", tree_key) != tree_key:
        # The same number is an unrelated node in another tree.
        st.session_state[f"shown.{key}"] = tree_key
        viewer.select(key, 0)
        controls.set_view(f"{key}.focus", 0)
    diagram = TreeDiagram(tree, schema, outcome)
    node = viewer.show_tree(diagram, tree_key, key, height=520)
    figure = f"{diagram.figure(node)}, {naming.count(tree.n_rows[node])}"
    selected = (
        f"Selected: {tree.rule(node, schema).text} ({figure})." if node else "Click a box for its rule."
    )
    text.caption(f"{diagram.legend} {selected}")
    return tree
