"""The tree that the app opens on: small enough to read, and split only on columns that Findings names."""

from core.data.dataset import Dataset
from core.findings.evidence import Evidence
from core.findings.tested_tree import TestedGrower, least_leaf_rows
from core.methods.cart.model import OPENING_LEAVES, TreeModel
from core.methods.cart.settings import Recipe
from core.runtime.threads import Progress, quiet
from core.tree.grow.options import Growth
from core.tree.tree import Tree

_CHANCE_LEAVES = 4


def opening_tree(data: Dataset, progress: Progress = quiet) -> TreeModel:
    """It is bare only where no column differs beyond chance."""
    evidence, least = Evidence(data), least_leaf_rows(len(data))
    return _model(
        data, TestedGrower(evidence).grow(evidence.columns, OPENING_LEAVES, least, progress=progress)
    )


def untested_tree(evidence: Evidence, columns: list[int] | None = None) -> TreeModel:
    """The best splits on `columns`, or the best few on any, whether they are beyond chance or not."""
    data, n_leaves = evidence.data, OPENING_LEAVES if columns else _CHANCE_LEAVES
    tried = columns or range(len(data.schema))
    return _model(data, TestedGrower(evidence).grow(tried, n_leaves, least_leaf_rows(len(data)), level=1))


def _model(data: Dataset, tree: Tree) -> TreeModel:
    criterion = "gini" if data.outcome.is_class else "squared_error"
    recipe = Recipe(Growth(criterion, min_samples_leaf=min(least_leaf_rows(len(data)), 7)))
    return TreeModel(data.schema, data.outcome, tree, recipe)
