"""The clickable, zoomable diagram, and any tree shown in it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from core import naming
from core.data.dataset import Dataset
from core.tree.edit import operations
from core.tree.tree import Tree
from ui.shell import cache, scripts
from ui.widgets import controls, downloads, text
from ui.widgets.events import reported
from views import diagram, phrases
from views.diagram import Drawing
from views.tree.diagram import TreeDiagram

HEIGHT = 600
_MARGINS = 24


def selected(key: str, n_nodes: int) -> int:
    """The node that is selected in a viewer; the root at first."""
    return _stored_node(f"{key}.node", n_nodes)


def select(key: str, node: int) -> None:
    """Select a node, unfolding the way to it if need be. Safe in a callback."""
    controls.set_view(f"{key}.node", int(node))
    st.session_state.pop(f"place.{key}", None)


def show_tree(
    tree: TreeDiagram,
    tree_key: str,
    key: str,
    width: int = 1150,
    height: int = HEIGHT,
    marked: Sequence[int] = (),
    steady: bool = False,
    data: Dataset | None = None,
) -> int:
    """Draw a tree, folded to fit, and return the selected node.

    `tree_key` differs whenever the tree does. `width` is a first guess, for a 1440 px window: the browser
    corrects it. `marked` nodes get a dashed outline. A `steady` frame keeps its height as the tree changes,
    and the browser corrects that too, to reach the foot of the window.
    Given the `data` that its figures are of, it offers each box's distribution.
    """
    width, measured = st.session_state.get(f"room.{key}", (width, height))
    height = measured if steady else height
    is_new = _keep_place(tree.tree, tree_key, key)
    node, focus = selected(key, len(tree.tree)), _stored_node(f"{key}.focus", len(tree.tree))

    data = None if tree.outcome.recast else data
    is_detailed = None if data is None else controls.view(f"{key}.distribution") is True
    tree = replace(tree, featured=tuple(int(each) for each in marked[:1]))

    def fitted(focus: int) -> Drawing:
        def work(_: object) -> Drawing:
            shown = tree.with_distributions(data) if data is not None and is_detailed else tree
            return shown.fitted(*room, focus)

        room = (width - _MARGINS, height - _MARGINS)
        looks = (room, focus, tree.featured, is_detailed, naming.current())
        return cache.result((tree_key, "drawing", *looks), naming.carried(work))

    if not focus and tree.is_too_deep(node, height - _MARGINS):
        focus = node
    drawing = fitted(focus)
    # After an edit, the splits that it made have to be in view.
    in_view = [card.id for card in drawing.cards if card.title and not (is_new and card.folded)]
    if node not in in_view and all(joint.node != node for joint in drawing.joints):
        focus, drawing = node, fitted(node)
    if focus:
        controls.set_view(f"{key}.focus", focus)

    def on_event(name: str, value: Any) -> None:
        if name == "distribution":
            controls.set_view(f"{key}.distribution", bool(value))
        else:
            select(key, value)
            if name == "open":
                controls.set_view(f"{key}.focus", int(value))

    options = {
        "width": width,
        "marked": [int(each) for each in marked],
        "focused": focus > 0,
        "steady": steady,
        "most_scale": diagram.MOST_SCALE,
        "distribution": is_detailed,
    }
    title = f"Tree: {phrases.subject(tree.outcome)}"
    _mount(drawing, key, node, height, title, tree.legend, on_event, options)
    return node


def show_diagram(drawing: Drawing, key: str, title: str, description: str, height: int = HEIGHT) -> int:
    """Draw any cards whole, and return the selected one's id."""
    ids = [card.id for card in drawing.cards]
    node = selected(key, max(ids) + 1)
    node = node if node in ids else ids[0]
    options: dict[str, object] = {"marked": [], "most_scale": 1.1}
    _mount(drawing, key, node, height, title, description, lambda _, value: select(key, value), options)
    return node


def _keep_place(tree: Tree, tree_key: str, key: str) -> bool:
    """Whether the tree has changed. That renumbers its nodes, so the selected one is found by the way to it."""
    is_new = st.session_state.get(f"drawn.{key}", tree_key) != tree_key
    if is_new:
        controls.set_view(f"{key}.focus", 0)
        last, turns = st.session_state.get(f"place.{key}", (None, []))
        if last and controls.view(f"{key}.node") == last:
            controls.set_view(f"{key}.node", operations.follow(tree, turns))
    node = selected(key, len(tree))
    st.session_state.update(
        {f"drawn.{key}": tree_key, f"place.{key}": (node, operations.turns_to(tree, node))}
    )
    return is_new


def _stored_node(key: str, n_nodes: int) -> int:
    node = controls.view(key, 0)
    return node if type(node) is int and 0 <= node < n_nodes else 0


def _mount(
    drawing: Drawing,
    key: str,
    node: int,
    height: int,
    title: str,
    description: str,
    on_event: Callable[[str, Any], None],
    options: dict[str, object],
) -> None:
    def handle() -> None:
        if event := reported(f"viewer-{key}", "event"):
            on_event(event["name"], event["value"])

    def keep_room() -> None:
        if room := reported(f"viewer-{key}", "room"):
            st.session_state[f"room.{key}"] = tuple(min(max(int(length), 300), 4000) for length in room)
            controls.resend()

    files = {kind: text.asset(f"viewer.{kind}") for kind in ("html", "css", "js")}
    component = st.components.v2.component("viewer", html=files["html"], css=files["css"], js=files["js"])
    nodes: dict[str, dict[str, object]] = {
        str(card.id): {"parent": card.parent, "words": card.words, "folded": bool(card.folded)}
        for card in drawing.cards
    }
    for joined in (joint.node for joint in drawing.joints if joint.node is not None):
        bands = [card for card in drawing.cards if joined in card.within]
        words = f"These together: {'; '.join(card.condition for card in bands)}"
        nodes[str(joined)] = {"parent": bands[0].parent, "words": words, "holds": [card.id for card in bands]}
    data = {
        "svg": drawing.svg,
        "nodes": nodes,
        "selected": node,
        "height": height,
        "description": description,
        "least_scale": diagram.LEAST_SCALE,
        "saver": scripts.SAVER,
        "file": downloads.picture(title, title, description),
    }
    component(key=f"viewer-{key}", data=data | options, on_event_change=handle, on_room_change=keep_room)
