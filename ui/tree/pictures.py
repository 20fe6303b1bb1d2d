"""A tree and its partition, which share one selected node."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.tree.inspect import nodes
from core.tree.inspect.partition import Partition, plane_through
from ui.shell import flow
from ui.shell.fits import Fit
from ui.tree import results
from ui.widgets import charts, text, viewer
from views import phrases
from views.tree import partition as partition_views
from views.tree import words

HEIGHT = 575


def tree(fit: Fit, key: str, width: int, marked: Sequence[int] = (), caption: str = "") -> int:
    """Draw the tree and return the selected node."""
    model = fit.model
    st.html(f"<style>{text.asset('tree.css')}</style>")
    diagram = results.diagram(fit)
    node = viewer.show_tree(diagram, fit.key, key, width, HEIGHT, marked, steady=True, data=fit.study.data)
    dashed = "Dashed: the group that stands out most." if marked else ""
    text.caption(caption or f"{diagram.legend} {dashed} {words.leaf_note(model)}")
    return node


def axes(fit: Fit, key: str) -> Plane:
    ranked, schema = results.leading_columns(fit), fit.study.schema
    # The names of levels read better up the side.
    opening = sorted(ranked[:2], key=lambda j: len(schema[j].levels)) + ranked[2:]
    with st.container(horizontal=True, key=f"axes-{key}", gap="xsmall"):
        return flow.plane(fit, key, opening, flat=True)


def sliced(fit: Fit, plane: Plane, node: int) -> tuple[Partition, Dataset, int]:
    """The partition on a slice through `node`, some of the rows in its regions, and how many there are."""
    model, train, leaves = fit.model, fit.study.data, results.leaves(fit)
    own = train.take(nodes.thinned(nodes.places_in(model.tree.branch(node), leaves), 1_000))
    partition = Partition.of(model.tree, model.schema, plane_through(model.tree, plane, node, own), node)
    drawn = np.isin(np.arange(len(model.tree)), [region.node for region in partition.regions])
    places = nodes.places_in(model.tree.sum_down(drawn) > 0, leaves)
    return partition, train.take(nodes.thinned(places, partition_views.MOST_DOTS)), len(places)


def partition(fit: Fit, node: int, key: str, height: int) -> None:
    """The partition through `node`, with pickers for its axes. A click on a region selects it."""
    found, dots, n_rows = sliced(fit, axes(fit, key), node)

    charts.show(
        partition_views.figure(fit.model, found, dots, results.diagram(fit), height),
        f"{key}.partition",
        f"The tree's regions: {phrases.subject(fit.study.outcome)}",
        partition_views.caption(found, fit.model, len(dots), n_rows),
        on_click=lambda point: viewer.select(key, point["value"]),
    )
