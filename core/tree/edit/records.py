"""What a user has done to a tree, as JSON that names columns and levels, so that it can be saved.

`{"leaves": 7}` is the largest tree on the pruning path with at most that many leaves.
`{"splits": [...]}` is a whole tree made by hand. Each split's children take the next free node numbers:

    {"node": 0, "column": "age", "cut": 9.5, "missing": 1}
    {"node": 2, "column": "town", "groups": [["Ayr"], ["Ely", "Rye"]], "missing": 1, "other": 1}

A date's cut is ISO text, and a cut of null parts present from missing.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from core import wording
from core.arrays import Array
from core.data.schema import Column, Schema
from core.errors import InputError
from core.tree.routing import LEAF, LIST
from core.tree.split import Split
from core.tree.tree import Tree

MOST_NODES = 10_000
Edits = dict[str, Any]

_DAMAGED = "The edits to the tree are damaged."


def is_hand_made(edits: Any) -> bool:
    return isinstance(edits, dict) and "splits" in edits


def of_size(n_leaves: int) -> Edits:
    return {"leaves": int(n_leaves)}


def read_size(edits: Any) -> int:
    if not isinstance(edits, dict) or type(edits.get("leaves")) is not int or edits["leaves"] < 1:
        raise InputError(_DAMAGED)
    return edits["leaves"]


def of_tree(tree: Tree, schema: Schema) -> Edits:
    _require_editable(len(tree))
    return {
        "splits": [{"node": node, **_write(tree.split(node), schema)} for node in tree.split_order.tolist()]
    }


def read_tree(edits: Edits, schema: Schema, width: int) -> Tree:
    """The hand-made tree's tests, without figures."""
    entries = edits["splits"]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(_DAMAGED)

    @cache
    def codes(column: int) -> dict[str, int]:
        return {wording.label(level): code for code, level in enumerate(schema[column].levels)}

    return assembled(((entry.get("node"), _read(entry, schema, codes)) for entry in entries), width)


def assembled(splits: Iterable[tuple[Any, Split]], width: int) -> Tree:
    """The tree, without figures, that comes of making each split at its node in turn."""
    root = Tree.blank(width)
    nodes, routes = np.repeat(root.nodes, MOST_NODES), [root.routes]
    size, n_routes = 1, 0
    for node, split in splits:
        if type(node) is not int or not 0 <= node < size or nodes["kind"][node] != LEAF:
            raise InputError(_DAMAGED)
        _require_editable(size + split.n_children)
        test, listed = split.encode()
        test["child"] = size
        test["cut"][test["kind"] == LIST] = n_routes
        nodes[node] = test[0]
        routes.append(listed)
        size, n_routes = size + split.n_children, n_routes + len(listed)
    figures: Iterable[Array] = (
        np.repeat(each, size, axis=0) for each in (root.n_rows, root.weight, root.value, root.impurity)
    )
    return Tree(nodes[:size].copy(), np.concatenate(routes), *figures)


def _require_editable(n_nodes: int) -> None:
    if n_nodes > MOST_NODES:
        raise InputError(f"A tree of more than {MOST_NODES:,} nodes is too large to edit by hand.")


def _write(split: Split, schema: Schema) -> dict[str, Any]:
    column = schema[split.column]
    entry: dict[str, Any] = {"column": column.name, "missing": split.missing}
    if column.is_category and not split.groups:  # A cut of a scale, which is saved in its labels.
        sides = [
            split.condition(child, column).passes(np.arange(len(column.levels) + 1.0)) for child in (0, 1)
        ]
        members = tuple(frozenset(np.flatnonzero(side).tolist()) for side in sides)
        split = replace(split, groups=members, other=int(sides[1][-1]))
    if column.is_category:
        known = [sorted(code for code in group if code < len(column.levels)) for group in split.groups]
        groups = [[wording.label(column.levels[code]) for code in group] for group in known]
        return entry | {"groups": groups, "other": split.other}
    if math.isinf(split.cut):
        return entry | {"cut": None}
    return entry | {"cut": column.show(split.cut) if column.kind == "date" else split.cut}


def _read(entry: dict[str, Any], schema: Schema, codes: Callable[[int], dict[str, int]]) -> Split:
    name = entry.get("column")
    if not isinstance(name, str) or ("groups" in entry) == ("cut" in entry):
        raise InputError(_DAMAGED)
    if name not in schema.names:
        raise InputError(f'The tree splits on "{name}", which is not among the predictors.')
    column = schema[name]
    kind = "category" if "groups" in entry else "date" if isinstance(entry["cut"], str) else "number"
    if kind != column.kind and (column.is_category or entry.get("cut", 0) is not None):
        raise InputError(f'The tree splits "{name}" as a {kind}, but it is now a {column.kind}.')
    if not column.is_category:
        return Split(column.index, _read_cut(entry["cut"], column), missing=_read_child(entry, "missing", 2))
    groups = _read_groups(entry["groups"], codes(column.index))
    missing, other = (_read_child(entry, field, len(groups)) for field in ("missing", "other"))
    return Split(column.index, groups=groups, missing=missing, other=other)


def _read_child(entry: dict[str, Any], field: str, n_children: int) -> int:
    if type(entry.get(field)) is not int or not 0 <= entry[field] < n_children:
        raise InputError(_DAMAGED)
    return entry[field]


def _read_cut(cut: Any, column: Column) -> float:
    if cut is None:
        return math.inf
    try:
        if column.kind == "date":
            moment = np.datetime64(cut, "s")
            value = math.nan if np.isnat(moment) else float(moment.astype(np.int64) // column.unit)
        else:
            value = float(cut) if type(cut) in (int, float) else math.nan
    except (ValueError, OverflowError) as error:
        raise InputError(_DAMAGED) from error
    if not math.isfinite(value):
        raise InputError(_DAMAGED)
    return value


def _read_groups(groups: Any, codes: dict[str, int]) -> tuple[frozenset[int], ...]:
    """A level that the training rows no longer have is passed over: it goes where unseen levels go."""
    if not isinstance(groups, list) or len(groups) < 2 or not all(isinstance(each, list) for each in groups):
        raise InputError(_DAMAGED)
    labels = [label for group in groups for label in group]
    if not all(isinstance(label, str) for label in labels) or len(set(labels)) < len(labels):
        raise InputError(_DAMAGED)
    return tuple(frozenset(codes[label] for label in group if label in codes) for group in groups)
