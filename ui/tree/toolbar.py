"""The controls over the whole tree: its size, and undo, redo and reset."""

from collections.abc import Callable

import streamlit as st

from core.methods.cart.curves import notable_steps
from core.tree.edit import records
from ui.shell import state, undo
from ui.shell.fits import Fit
from ui.tree import history, results
from ui.widgets import controls


def size_slider(fit: Fit, key: str, store: Callable[[int], None], width: int = 200) -> None:
    """A slider over the sizes on the pruning path. It offers every small tree, and ever fewer of the large."""
    path, size = fit.fitted.path, fit.model.tree.n_leaves
    steps = notable_steps(
        path, size, fit.fitted.revised(fit.study.data, None).tree.n_leaves, fit.fitted.tree.n_leaves
    )
    offered = sorted({size, *path.leaves[steps].tolist()})
    if len(offered) > 1:
        st.select_slider(
            "Groups (leaves)",
            offered,
            format_func="{:,}".format,
            help="Picks a size of plain CART: a tree that is grown large once, and cut back weakest branch first.",
            width=width,
            **controls.bound(key, size, store, offered),
        )


def edits_for_size(automatic: Fit, n_leaves: int) -> records.Edits | None:
    """What puts plain CART in view at that size. The opening tree is another tree, whatever its size."""
    is_same = not automatic.is_opening and n_leaves == automatic.model.tree.n_leaves
    return None if is_same else records.of_size(n_leaves)


def size(fit: Fit) -> None:
    automatic = results.automatic(fit)
    size_slider(fit, "tree.size", lambda n_leaves: history.replace(edits_for_size(automatic, n_leaves)), 170)


def buttons(fit: Fit) -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        undo.buttons("tree")
        if fit.is_opening and state.edits("tree") is None:
            st.button(
                "Plain CART",
                help="Grow a large tree on every column, and cut it back by cross-validation.",
                on_click=history.replace,
                args=(records.of_size(fit.fitted.tree.n_leaves),),
            )
        else:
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
