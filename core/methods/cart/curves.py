"""A pruning path as curves of error, its weakest links, and the trees that stopping early would give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.methods.cart import PruningPath, TreeModel
from core.validation.crossfit import CrossFit
from core.validation.staged_error import mean_loss, mean_miss, pooled

_EVERY_SIZE_UP_TO = 30
_SPACED_SIZES = 50
_PRICES = 80


def notable_steps(path: PruningPath, *sizes: int) -> Ints:
    """Every small tree, ever fewer of the large ones, the two that cross-validation picks, and `sizes`."""
    wanted = [*np.geomspace(1, path.leaves[0], _SPACED_SIZES).round(), *sizes]
    small = range(max(len(path) - _EVERY_SIZE_UP_TO, 0), len(path))
    return np.unique([*small, *map(path.step_within, wanted), path.least_error_step, path.one_se_step])


@dataclass(frozen=True, eq=False)
class Errors:
    """The loss at every step of a path, on its scale."""

    training: Floats
    unseen: Floats | None
    """Of the folds' trees, each pruned at the step's price per leaf."""

    @classmethod
    def of(cls, path: PruningPath, data: Dataset, cross: CrossFit | None) -> "Errors":
        unseen = _unseen_losses(cross, path.risk, path.typical_alphas, _as_pruned) if cross else None
        return cls(path.losses(data)[0], unseen)


def _as_pruned(path: PruningPath) -> PruningPath:
    return path


def _losses_at(path: PruningPath, alphas: Floats, rows: Dataset) -> Floats:
    return path.losses(rows)[0][[path.step_at(alpha) for alpha in alphas]]


def _unseen_losses(
    cross: CrossFit, risk: str, alphas: Floats, family: Callable[[PruningPath], PruningPath]
) -> Floats:
    paths = {fold.model: family(fold.model.path) for fold in cross}
    of_guess = mean_miss if risk in ("misclassification", "deviance") else mean_loss
    return pooled(cross, len(alphas), lambda model, rows: _losses_at(paths[model], alphas, rows), of_guess)


def weakest_links(model: TreeModel) -> list[int]:
    """The nodes of a pruned tree that the path's next step turns into leaves."""
    assert model.step is not None and model.source is not None
    going = (model.path.collapse_steps[model.source] == model.step + 1) & ~model.tree.is_leaf
    return np.flatnonzero(going & (model.tree.sum_down(going) == 1)).tolist()


class EarlyStops(PruningPath):
    """The trees that come of never making a split whose own gain is at most alpha for each leaf it adds."""

    @classmethod
    def of(cls, path: PruningPath) -> PruningPath:
        return cls(path.tree, path.risks, path.lines, path.risk)

    @cached_property
    def collapse(self) -> Floats:
        tree = self.tree
        points, above = (
            tree.drops(self.risks) / np.maximum(tree.n_children - 1, 1),
            np.maximum(tree.parents, 0),
        )
        # A split is lost with any above it. Each pass doubles the stretch of ancestors that a node has seen.
        for _ in range(int(tree.depths.max()).bit_length()):
            points, above = np.minimum(points, points[above]), above[above]
        return points


@dataclass(frozen=True, eq=False)
class Contest:
    """Pruning against stopping early, at the same prices per leaf. Rows are pruning's, then stopping's."""

    alphas: Floats
    leaves: Ints
    losses: Floats
    chosen: int
    """The place in `alphas` of the price that cross-validation picks for pruning."""

    @classmethod
    def of(cls, path: PruningPath, unseen: CrossFit | Dataset) -> "Contest":
        """For a path of at least two steps. It is judged by the folds' trees, or by itself on new rows."""
        chosen = (
            np.minimum(path.typical_alphas, 1.5 * path.alphas[-1])[path.one_se_step] or path.alphas[1] / 2
        )
        lowest = min(max(path.alphas[1] / 2, path.alphas[-1] * 1e-5), chosen)
        alphas = np.unique([*np.geomspace(lowest, 1.5 * path.alphas[-1], _PRICES), chosen])
        leaves, losses = [], []
        for family in (_as_pruned, EarlyStops.of):
            own = family(path)
            leaves.append(own.leaves[[own.step_at(alpha) for alpha in alphas]])
            if isinstance(unseen, Dataset):
                losses.append(_losses_at(own, alphas, unseen))
            else:
                losses.append(_unseen_losses(unseen, path.risk, alphas, family))
        return cls(alphas, np.array(leaves), np.array(losses), int(np.searchsorted(alphas, chosen)))
