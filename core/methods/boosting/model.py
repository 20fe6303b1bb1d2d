"""A fitted boosting model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.tree_sum import TreeSum
from core.export import sql
from core.export.decision import class_sql
from core.export.dialects import HasSql
from core.methods.boosting.losses import EXPONENTIAL, POISSON, Loss
from core.methods.boosting.stopping import Stopping
from core.model import Model
from core.params import Settings
from core.tree.ensemble import TreeEnsemble
from core.tree.rules import case_sql
from core.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class BoostingModel(Model, HasSql):
    """Its scores are `start + rate * (the sum of the trees)`: a number or its log, log-odds, or one a class."""

    loss: Loss
    start: Floats
    rate: float
    ensembles: Sequence[TreeEnsemble]
    """For each score, its tree of every stage."""
    training_losses: Floats
    """The mean loss of the rows that these trees were fitted to, from stage 0."""
    stopping: Stopping | None
    settings: Settings
    """Every parameter, as given or as tuning chose it. They give this model again."""
    n_candidates: int
    """How many settings were tried."""

    @property
    def n_stages(self) -> int:
        return len(self.ensembles[0])

    @property
    def size(self) -> tuple[int, str]:
        n_trees = self.n_stages * len(self.ensembles)
        return n_trees, "tree" if n_trees == 1 else "trees"

    def scores_at(self, X: Floats, stages: Sequence[int] | Ints) -> Floats:
        """Stages by rows by scores, after each of the rising `stages`. Stage 0 is the start."""
        scales = np.full(self.n_stages, self.rate)
        return self.start + np.concatenate(
            [ensemble.staged(X, stages, scales) for ensemble in self.ensembles], axis=2
        )

    def estimates_at(self, X: Floats, stages: Sequence[int] | Ints) -> Floats:
        return self.loss.estimates(self.scores_at(X, stages))

    def estimate(self, X: Floats) -> Floats:
        return self.estimates_at(X, [self.n_stages])[0]

    def losses_at(self, data: Dataset, stages: Sequence[int] | Ints) -> Floats:
        return self.loss.means(data.y, self.scores_at(data.X, stages), data.weights)

    def residuals(self, data: Dataset, stage: int) -> Floats:
        """Rows by scores: the negative gradient after `stage` stages, which the next trees are fitted to."""
        return self.loss.negative_gradient(data.y, self.scores_at(data.X, [stage])[0], data.weights)

    def member(self, stage: int, score: int = 0) -> Tree:
        """The tree of a stage, counted from 1. Its values are the steps before the learning rate."""
        return self.ensembles[score][stage - 1]

    def tree_sum(self) -> TreeSum:
        link = self.loss.estimates if self.outcome.is_class or self.loss.kind == POISSON else None
        return TreeSum(self.ensembles, np.full(self.n_stages, self.rate), self.start, link)

    def write_sql(self, writer: sql.Writer) -> str:
        scores = [
            sql.total([sql.real(start), *(self._tree_sql(tree, writer) for tree in ensemble)])
            for start, ensemble in zip(self.start, self.ensembles, strict=True)
        ]
        if not self.outcome.is_class:
            return f"EXP({scores[0]})" if self.loss.kind == POISSON else scores[0]
        if self.loss.kind != EXPONENTIAL:
            return class_sql(self.outcome, scores, writer)
        return class_sql(self.outcome, [f"2 * ({score})" for score in scores], writer, "1e0 / (1 + EXP(-{}))")

    def _tree_sql(self, tree: Tree, writer: sql.Writer) -> str:
        return case_sql(tree, self.schema, lambda leaf: sql.real(self.rate * tree.value[leaf, 0]), writer)
