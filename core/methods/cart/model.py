"""A fitted decision tree."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from core.arrays import Floats, Ints
from core.conditions import Rule
from core.data.dataset import Dataset
from core.explain.tree_sum import TreeSum
from core.export import sql
from core.export.dialects import HasSql
from core.methods.cart.leaves import Lines, fit_leaves
from core.methods.cart.path import PruningPath
from core.methods.cart.settings import Recipe
from core.model import Model
from core.tree.edit import records as edits_format
from core.tree.ensemble import TreeEnsemble
from core.tree.node_statistics import measured
from core.tree.pruning import node_risks
from core.tree.rules import case_sql, leaf_conditions
from core.tree.tree import Tree

OPENING_LEAVES = 12


@dataclass(frozen=True, eq=False)
class TreeModel(Model, HasSql):
    """`TreeModel(schema, outcome, tree)` makes a model of any tree."""

    tree: Tree
    recipe: Recipe = field(default_factory=Recipe)
    lines: Lines | None = None
    """The regressions, where leaves are linear."""
    pruned_from: PruningPath | None = None
    step: int | None = None
    """Its place on `path`, or None for a tree that was not pruned."""
    source: Ints | None = None
    """For a pruned tree, each node's number in `path.tree`."""
    steadied: Floats | None = None
    """Nodes by estimates, where they predict other than the figures in `tree`."""

    @property
    def values(self) -> Floats:
        """What each node predicts."""
        return self.tree.value if self.steadied is None else self.steadied

    def estimate(self, X: Floats) -> Floats:
        leaves = self.tree.apply(X)
        values = self.values.take(leaves, axis=0)
        return values + self.lines.rise(X, leaves)[:, None] if self.lines else values

    def tree_sum(self) -> TreeSum | None:
        return None if self.lines else TreeSum([TreeEnsemble.of([replace(self.tree, value=self.values)])])

    @property
    def size(self) -> tuple[int, str]:
        return self.tree.n_leaves, "leaf" if len(self.tree) == 1 else "leaves"

    @cached_property
    def path(self) -> PruningPath:
        """The path that this tree lies on, or else the one that starts from it."""
        if self.pruned_from is not None:
            return self.pruned_from
        lines, risk = self.lines or Lines.flat(len(self.tree), []), self.recipe.risk
        return PruningPath(self.tree, node_risks(self.tree, risk), lines, risk)

    @property
    def pruning_path(self) -> pd.DataFrame:
        """A row a step: `alpha`, `leaves`, the training `risk`, `cv_loss` and its standard error `cv_se`."""
        return self.path.frame.copy()

    def at(self, step: int) -> "TreeModel":
        """The model at a step of the pruning path."""
        step = range(len(self.path))[step]
        tree, source = self.path.subtree(step)
        lines = self.lines and self.path.lines.take(source)
        return replace(
            self, tree=tree, lines=lines, pruned_from=self.path, step=step, source=source, steadied=None
        )

    def with_tree(self, tree: Tree, data: Dataset) -> "TreeModel":
        """A model with the tests of `tree`, and with figures and leaves fitted to `data` by this recipe."""
        tree, lines = fit_leaves(measured(tree, data, self.recipe.growth.criterion), data, self.recipe.leaf)
        return TreeModel(self.schema, self.outcome, tree, self.recipe, lines if len(lines.columns) else None)

    def revised(self, data: Dataset, edits: Any) -> "TreeModel":
        """The tree that the app shows: the user's (see `core.tree.edit.records`), or else one small enough to read."""
        if edits_format.is_hand_made(edits):
            return self.with_tree(edits_format.read_tree(edits, self.schema, self.outcome.width), data)
        path = self.path
        if edits is not None:
            return self.at(path.step_within(min(edits_format.read_size(edits), self.path.tree.n_leaves)))
        size_was_asked = path.cv is None or self.step != path.one_se_step or self.recipe.growth.max_leaf_nodes
        if size_was_asked or self.tree.n_leaves <= OPENING_LEAVES:
            return self
        # Where the first split alone has too many children, it is still better than none.
        return self.at(min(path.step_within(OPENING_LEAVES), len(path) - 2))

    @cached_property
    def predictions(self) -> list[Any]:
        """Each node's class or number. For a linear leaf it is the average."""
        return self.outcome.decode(self.values).tolist()

    def rule(self, node: int) -> Rule:
        return replace(self.tree.rule(node, self.schema), prediction=self.predictions[node])

    def rules(self) -> list[Rule]:
        """One for each leaf, from left to right."""
        return [
            Rule(conditions, int(self.tree.n_rows[leaf]), self.predictions[leaf])
            for leaf, conditions in leaf_conditions(self.tree, self.schema)
        ]

    def write_sql(self, writer: sql.Writer) -> str:
        def result(leaf: int) -> str:
            value = self.predictions[leaf]
            if self.outcome.is_class:
                return writer.literal(value)
            return self.lines.write_sql(leaf, value, self.schema, writer) if self.lines else sql.real(value)

        return case_sql(self.tree, self.schema, result, writer)
