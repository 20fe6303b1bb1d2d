"""Small live experiments that each show one thing about trees."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from core.data import generated
from core.data.dataset import Dataset
from core.methods.cart import TREE, TreeModel
from core.tree.inspect.nodes import GainCurve, gain_curve

_NEW_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class Trial:
    model: TreeModel
    data: Dataset
    right: float
    """The share of new rows from the same source that it classes rightly."""


def _tree(data: Dataset, **settings: Any) -> TreeModel:
    return cast(TreeModel, TREE.fit(data, settings))


def _classes(frame: pd.DataFrame) -> Dataset:
    return Dataset.from_frame(frame, "Class")


def _trial(frame: pd.DataFrame, new: pd.DataFrame, **settings: Any) -> Trial:
    model = _tree(data := _classes(frame), prune=None, **settings)
    return Trial(model, data, float((model.predict(new) == new["Class"]).mean()))


def staircase(n_leaves: int) -> Trial:
    return _trial(generated.diagonal(), generated.diagonal(_NEW_ROWS, seed=1), max_leaf_nodes=n_leaves)


def chequerboard(depth: int) -> Trial:
    return _trial(generated.xor(), generated.xor(_NEW_ROWS, seed=1), max_depth=depth)


def chequerboard_gains() -> tuple[GainCurve, GainCurve]:
    """What each cut of X2 gains among all the rows, and among those with X1 above zero."""
    data = _classes(generated.xor())
    whole, half = (gain_curve(rows, data.schema[1], "gini") for rows in (data, data.take(data.X[:, 0] > 0)))
    return whole, half


def chequerboard_tree() -> tuple[TreeModel, Dataset]:
    """A tree pruned by cross-validation, and new rows to judge it on."""
    return _tree(_classes(generated.xor())), _classes(generated.xor(_NEW_ROWS, seed=1))


@dataclass(frozen=True, eq=False)
class Logs:
    """The same tree, grown on a skewed column and on its logarithm."""

    models: tuple[TreeModel, TreeModel]
    data: tuple[Dataset, Dataset]

    @classmethod
    def of(cls, n_leaves: int) -> "Logs":
        wave = generated.sine()
        logged = Dataset.from_frame(pd.DataFrame({"log of x": 0.25 * wave["x"], "y": wave["y"]}), "y")
        raw = Dataset.from_frame(pd.DataFrame({"x": 10 ** logged.X[:, 0], "y": wave["y"]}), "y")
        first, second = (_tree(data, prune=None, max_leaf_nodes=n_leaves) for data in (raw, logged))
        return cls((first, second), (raw, logged))

    @property
    def n_differing(self) -> int:
        """The rows to which the two trees give different predictions."""
        first, second = (model.estimate(data.X) for model, data in zip(self.models, self.data, strict=True))
        return int((~np.isclose(first, second)).sum())
