"""The controls over the whole tree: its size, and undo, redo and reset."""

from collections.abc import Callable

import streamlit as st

from core.methods.cart import TreeModel
from core.methods.cart.curves import notable_steps
from core.tree.edit import records
from ui.shell import state
from ui.shell.fits import Fit
from ui.tree import history, results
from ui.widgets import controls


def size_slider(fit: Fit, key: str, store: Callable[[int], None], width: int = 200) -> None:
    """A slider over the sizes on the pruning path. It offers every small tree, and ever fewer of the large."""
    path, size = fit.fitted.path, fit.model.tree.n_leaves
    steps = notable_steps(path, results.automatic(fit).model.tree.n_leaves, fit.fitted.tree.n_leaves)
    offered = sorted({size, *path.leaves[steps].tolist()})
    if len(offered) > 1:
        st.select_slider(
            "Groups (leaves)",
            offered,
            format_func="{:,}".format,
            help="The tree was grown large once. This cuts it back, weakest branch first, without refitting.",
            width=width,
            **controls.bound(key, size, store, offered),
        )


def edits_for_size(automatic: TreeModel, n_leaves: int) -> records.Edits | None:
    return None if n_leaves == automatic.tree.n_leaves else records.of_size(n_leaves)


def size(fit: Fit) -> None:
    automatic = results.automatic(fit).model
    size_slider(fit, "tree.size", lambda n_leaves: history.replace(edits_for_size(automatic, n_leaves)), 190)


def buttons(fit: Fit) -> None:
    steps = history.current()
    with st.container(horizontal=True, gap="xsmall", width="content"):
        st.button("Undo", icon=":material/undo:", on_click=history.undo, disabled=not steps.past)
        st.button("Redo", icon=":material/redo:", on_click=history.redo, disabled=not steps.future)
        st.button(
            "Reset",
            help="Go back to the automatic tree.",
            on_click=history.replace,
            args=(None,),
            disabled=state.edits("tree") is None,
        )
        st.button(
            "Start bare",
            help="Start from all the rows in one group, and choose every split yourself.",
            on_click=history.replace,
            args=({"splits": []},),
            disabled=len(fit.model.tree) == 1,
        )
