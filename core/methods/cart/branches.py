"""Growing more of a tree at a node that the user has picked, by the recipe that made the rest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.cart import TREE, Recipe, TreeModel
from core.params import Settings
from core.runtime.threads import Progress, part_of, quiet
from core.tree.edit.operations import split_at
from core.tree.grow.grower import Candidate, candidates
from core.tree.grow.options import Growth
from core.tree.inspect.nodes import node_rows
from core.tree.node_statistics import measured
from core.tree.tree import Tree

MOST_NEW_LEAVES = 2_000
_MOST_LEAVES_TRIED = 32
NO_SPLIT = "This group cannot be split: its rows are all alike, or too few for the smallest group allowed."


def node_candidates(recipe: Recipe, rows: Dataset) -> list[Candidate]:
    """Each column's best split of a node's `rows`, with `gain` as a share of their impurity."""
    if len(rows) < 2:
        return []
    found = candidates(recipe.code(rows), rows.y, rows.outcome.width, recipe.growth, rows.weights)
    impurity = measured(Tree.blank(rows.outcome.width), rows, recipe.growth.criterion).impurity[0]
    return [replace(each, gain=each.gain / impurity) for each in found if impurity]


def split_best(model: TreeModel, node: int, data: Dataset) -> Tree:
    """The model's tree with one more split: the best at any leaf of the branch at `node`."""
    tree, reached = model.tree, model.tree.apply(data.X)
    amounts = tree.impurity * tree.weight
    best, most, growth = None, -1.0, model.recipe.growth
    for leaf in _splittable_below(tree, node, growth)[:_MOST_LEAVES_TRIED]:
        if amounts[leaf] <= most:  # No split gains more than the impurity that there is.
            break
        rows = node_rows(tree, leaf, data, reached)
        for candidate in node_candidates(model.recipe, rows)[:1]:
            if (gain := candidate.score * tree.weight[leaf]) > most:
                best, most = (leaf, candidate.split), gain
    if best is None:
        raise InputError(NO_SPLIT)
    if most / tree.weight[0] < growth.min_impurity_decrease:
        raise _stopped_by("min_impurity_decrease")
    return split_at(tree, *best, data)


def grown_at(
    model: TreeModel,
    node: int,
    data: Dataset,
    settings: Settings,
    validated: bool,
    progress: Progress = quiet,
) -> Tree:
    """The model's tree, grown on from every leaf of the branch at `node`. The splits that it has stay.

    Each leaf grows until a stopping rule ends it. If `validated`, it is then pruned to the size with the
    least cross-validated error on its rows.
    """
    tree, reached, growth = model.tree, model.tree.apply(data.X), model.recipe.growth
    leaves = _splittable_below(tree, node, growth)
    settings = {
        **settings,
        "min_samples_leaf": growth.min_samples_leaf,
        "prune": "min" if validated else None,
        "ccp_alpha": 0.0,
    }
    shares = np.append(0, tree.n_rows[leaves].cumsum()) / max(tree.n_rows[node], 1)
    for leaf, start, stop in zip(leaves, shares, shares[1:], strict=False):
        if not (left := _rules_left(tree, leaf, growth)):
            break
        branch = TREE.fit(
            data.take(reached == leaf), {**settings, **left}, progress=part_of(progress, start, stop)
        )
        assert isinstance(branch, TreeModel)
        most = 1 + int(MOST_NEW_LEAVES * (stop - start))
        if branch.tree.n_leaves > most:
            branch = branch.at(branch.path.step_within(most))
        tree = tree.grafted(leaf, branch.tree)[0]
    if len(tree) == len(model.tree):
        why = "holds up in cross-validation" if validated else "is allowed by the stopping rules"
        raise InputError(f"No further split here {why}, so the tree was left as it was.")
    return tree


def _rules_left(tree: Tree, leaf: int, growth: Growth) -> Settings | None:
    """The whole tree's stopping rules, as they bind a branch grown from `leaf`. None if it may have no more leaves."""
    leaves = growth.max_leaf_nodes and growth.max_leaf_nodes - tree.n_leaves + 1
    if leaves is not None and leaves < 2:
        return None
    return {
        "max_depth": growth.max_depth and growth.max_depth - int(tree.depths[leaf]),
        "max_leaf_nodes": leaves,
        "min_impurity_decrease": growth.min_impurity_decrease * float(tree.weight[0] / tree.weight[leaf]),
    }


def _splittable_below(tree: Tree, node: int, growth: Growth) -> list[int]:
    """Those of `_leaves_below` that the stopping rules let be split. If a rule leaves none, the error names it."""
    leaves = _leaves_below(tree, node)
    rules: dict[str, Callable[[int], bool]] = {
        "max_leaf_nodes": lambda _: tree.n_leaves < (growth.max_leaf_nodes or np.inf),
        "max_depth": lambda leaf: tree.depths[leaf] < (growth.max_depth or np.inf),
        "min_samples_split": lambda leaf: tree.n_rows[leaf] >= growth.min_samples_split,
    }
    for name, allows in rules.items():
        if leaves and not (leaves := list(filter(allows, leaves))):
            raise _stopped_by(name)
    return leaves


def _stopped_by(name: str) -> InputError:
    label = next(param.label for param in TREE.params if param.name == name)
    return InputError(f'The setting "{label}" allows no further split here, so the tree was left as it was.')


def _leaves_below(tree: Tree, node: int) -> list[int]:
    """The mixed leaves of a branch, the one with the most impurity in all first."""
    leaves = np.flatnonzero(tree.branch(node) & tree.is_leaf & (tree.impurity > 0))
    return leaves[np.argsort(-(tree.impurity * tree.weight)[leaves], kind="stable")].tolist()
