"""An ordered list of boxes. A row gets the mean of the first box that holds it, or of the rows left over."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.conditions import Rule
from core.data.dataset import Dataset
from core.data.weighting import cases_by
from core.export import sql
from core.export.dialects import HasSql
from core.methods.prim.edits import boxes_from
from core.methods.prim.limits import Box, Field
from core.methods.prim.objective import Aim
from core.methods.prim.peeling import N_FOLDS, Peeler, Peeling
from core.model import Model
from core.params import Settings
from core.runtime.memory import within_budget
from core.runtime.threads import Progress, quiet
from core.validation.plan import Plan


@dataclass(frozen=True, eq=False)
class PrimModel(Model, HasSql):
    boxes: tuple[Box, ...]
    n_rows: Ints
    """The training rows that each box takes, and last those left over."""
    values: Floats
    """Their estimates."""
    found: tuple[Box, ...]
    """The boxes as the search found them, before any edit."""
    peelings: tuple[Peeling, ...]
    """One for each of `found`, and one more if the search ended for want of a box."""
    settings: Settings
    seed: int

    def estimate(self, X: Floats) -> Floats:
        return self.values[first_box(self.boxes, X)]

    @property
    def size(self) -> tuple[int, str]:
        n_conditions = sum(map(len, self.boxes))
        return n_conditions, "condition" if n_conditions == 1 else "conditions"

    @property
    def trajectory(self) -> pd.DataFrame:
        return self.peelings[0].trajectory

    def rules(self) -> list[Rule]:
        rules: list[Rule] = []
        for box, n_rows, prediction in zip(self.boxes, self.n_rows.tolist(), self._predictions, strict=False):
            rules.append(Rule(box, n_rows, prediction, tuple(rules)))
        return rules

    def write_sql(self, writer: sql.Writer) -> str:
        *inside, left_over = map(writer.literal if self.outcome.is_class else sql.real, self._predictions)
        tests = (Rule(box).write_sql(writer) for box in self.boxes)
        return sql.first_match(zip(tests, inside, strict=True), left_over)

    def revised(self, data: Dataset, edits: Any) -> "PrimModel":
        """With the boxes that `core.methods.prim.edits.as_json` wrote, counted on the training rows."""
        if edits is None:
            return self
        boxes = boxes_from(edits, self.schema)
        n_rows, values = box_figures(boxes, data)
        return replace(self, boxes=boxes, n_rows=n_rows, values=values)

    def field(self, data: Dataset, place: int) -> Field:
        """The rows that the boxes before `place` leave to the one there."""
        free = first_box(self.boxes[:place], data.X) == place
        return Field(data.X, Aim.of(data, self.settings["direction"]), free)

    def peeling(self, data: Dataset, place: int, progress: Progress = quiet) -> Peeling:
        """The search for the box at `place`. It is run again if an earlier box has been edited."""
        if place < len(self.peelings) and self.boxes[:place] == self.found[:place]:
            return self.peelings[place]
        rows, pairs = np.flatnonzero(self.field(data, place).free), Plan(data).folds(N_FOLDS, self.seed)
        return within_budget(lambda: Peeler.of(data, self.settings).search(rows, pairs, progress), progress)

    @property
    def _predictions(self) -> list[Any]:
        return self.outcome.decode(self.values).tolist()


def first_box(boxes: Sequence[Box], X: Floats) -> Ints:
    """The place of the first box that holds each row; `len(boxes)` if none does."""
    places = np.full(len(X), len(boxes))
    for place in reversed(range(len(boxes))):
        places[Rule(boxes[place]).mask(X)] = place
    return places


def box_figures(boxes: Sequence[Box], data: Dataset) -> tuple[Ints, Floats]:
    """The rows and the estimates of each box, and of the rest. Without rows, the estimate is the baseline."""
    places, n_groups, width = first_box(boxes, data.X), len(boxes) + 1, data.outcome.width
    weights = np.bincount(places, data.weights, n_groups)[:, None]
    if data.outcome.is_class:
        totals = np.bincount(places * width + data.codes, data.weights, n_groups * width).reshape(
            n_groups, width
        )
    else:
        totals = np.bincount(places, data.w * data.y, n_groups)[:, None]
    values = np.where(weights, totals / np.where(weights, weights, 1), data.baseline)
    return cases_by(data, places, n_groups), values
