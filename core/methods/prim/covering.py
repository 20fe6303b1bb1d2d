"""Covering: one box after another, each on the rows that are left."""

import numpy as np

from core.data.dataset import Dataset
from core.methods.prim.finishing import NEEDLESS, finished
from core.methods.prim.limits import Box, Field
from core.methods.prim.model import PrimModel, box_figures
from core.methods.prim.peeling import N_FOLDS, Peeler
from core.methods.prim.settings import PARAMS
from core.model import Method
from core.params import Settings
from core.runtime.threads import Progress, part_of
from core.validation.plan import Plan


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> PrimModel:
    peeler = Peeler.of(data, settings, part_of(progress, 0, 0.2))
    pairs, aim = Plan(data).folds(N_FOLDS, seed), peeler.aim
    field = Field(data.X, aim, np.ones(len(data), bool))
    boxes: list[Box] = []
    peelings = []
    while len(boxes) < settings["max_boxes"]:
        start, stop = (0.2 + 0.8 * (len(boxes) + end) / settings["max_boxes"] for end in (0, 1))
        peeling = peeler.search(np.flatnonzero(field.free), pairs, part_of(progress, start, stop))
        peelings.append(peeling)
        box = finished(peeling.box(peeling.chosen), field, settings)
        inside = field.inside(box)
        # A later box is simplified against the rows left, which can widen it until it is only average.
        if not box or aim.chance(aim.take(inside).total(), aim.total())[0] > NEEDLESS:
            break
        boxes.append(box)
        field = Field(data.X, aim, field.free & ~inside)
    found = tuple(boxes)
    n_rows, values = box_figures(found, data)
    return PrimModel(data.schema, data.outcome, found, n_rows, values, found, tuple(peelings), settings, seed)


PRIM = Method("prim", "PRIM", PARAMS, _train)
