"""Growing more of a tree at a node that the user has picked, by the recipe that made the rest."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.cart import TREE, Recipe, TreeModel
from core.params import Settings
from core.threads import Progress, quiet
from core.tree.editing import split_at
from core.tree.growing import Candidate, candidates
from core.tree.inspection import node_rows, places_in
from core.tree.measuring import measured
from core.tree.structure import Tree

MOST_BRANCH_LEAVES = 2_000
NO_SPLIT = "This group cannot be split: its rows are all alike, or too few for the smallest group allowed."


def node_candidates(recipe: Recipe, rows: Dataset) -> list[Candidate]:
    """Each column's best split of a node's `rows`, with `gain` as a share of their impurity."""
    if len(rows) < 2:
        return []
    found = candidates(recipe.code(rows), rows.y, rows.outcome.width, recipe.growth)
    impurity = measured(Tree.blank(rows.outcome.width), rows, recipe.growth.criterion).impurity[0]
    return [replace(each, gain=each.gain / impurity) for each in found if impurity]


def split_best(model: TreeModel, node: int, data: Dataset) -> Tree:
    """The model's tree with the best split at `node`, found on the rows that the candidates are shown for."""
    found = node_candidates(model.recipe, node_rows(model.tree, node, data, model.tree.apply(data.X)))
    if not found:
        raise InputError(NO_SPLIT)
    return split_at(model.tree, node, found[0].split, data)


def grown_at(
    model: TreeModel,
    node: int,
    data: Dataset,
    settings: Settings,
    validated: bool,
    progress: Progress = quiet,
) -> Tree:
    """The model's tree with a new branch at `node`, in place of any that it has.

    The branch grows until a stopping rule ends it. If `validated`, it is then pruned to the size with the
    least cross-validated error on the node's rows.
    """
    rows = data.take(places_in(model.tree.branch(node), model.tree.apply(data.X)))
    if len(rows) < 2:
        raise InputError("This group has too few rows to split.")
    fixed = {"min_samples_leaf": model.recipe.growth.min_samples_leaf, "prune": "min" if validated else None}
    branch = TREE.fit(rows, {**settings, **fixed, "ccp_alpha": 0.0}, progress=progress)
    assert isinstance(branch, TreeModel)
    if branch.tree.n_leaves > MOST_BRANCH_LEAVES:
        branch = branch.at(branch.path.step_within(MOST_BRANCH_LEAVES))
    if branch.tree.n_leaves == 1:
        why = "holds up in cross-validation" if validated else "is allowed by the stopping rules"
        raise InputError(f"No split of this group {why}, so the tree was left as it was.")
    return model.tree.grafted(node, branch.tree)[0]
