"""PRIM's parameters, and covering: one box after another, each on the rows that are left."""

import numpy as np

from core import resampling
from core.data.dataset import Dataset
from core.methods.prim.limits import NEEDLESS, Box, Field, finished
from core.methods.prim.model import PrimModel, box_figures
from core.methods.prim.peeling import N_FOLDS, Peeler
from core.model import Method
from core.params import Param, Settings
from core.threads import Progress, part_of

PARAMS = (
    Param(
        "direction",
        "Look for",
        "Whether to look for rows where the outcome is unusually high, or unusually low.",
        "high",
        choices={"high": "A high outcome", "low": "A low outcome"},
        main=True,
    ),
    Param(
        "min_support",
        "Smallest box (share of rows)",
        "Peeling stops before a box holds less than this share of the training rows (least support).",
        0.05,
        low=0,
        high=1,
        stops=(0.001, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5),
        main=True,
    ),
    Param(
        "peel_alpha",
        "Peel size",
        "The share of the box's rows that one step removes (alpha). Small peels are more patient.",
        0.05,
        low=0.001,
        high=0.5,
        stops=(0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3),
    ),
    Param(
        "max_boxes",
        "Most boxes",
        "After each box the search goes on among the rows left, until no further box stands out (covering).",
        3,
        low=1,
        high=20,
        whole=True,
        stops=(1, 2, 3, 4, 5, 6, 8, 10),
    ),
    Param("paste", "Widen afterwards", "Widen the peeled box wherever that costs nothing (pasting).", True),
    Param(
        "simplify",
        "Drop needless limits",
        "Leave out each limit that could well be chance (a quasi-p above 0.05), the weakest first.",
        True,
    ),
)


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> PrimModel:
    peeler = Peeler.of(data, settings, part_of(progress, 0, 0.2))
    folds, aim = resampling.folds(data, N_FOLDS, seed), peeler.aim
    field = Field(data.X, aim, np.ones(len(data), bool))
    boxes: list[Box] = []
    peelings = []
    while len(boxes) < settings["max_boxes"]:
        ends = (0.2 + 0.8 * (len(boxes) + end) / settings["max_boxes"] for end in (0, 1))
        peeling = peeler.search(np.flatnonzero(field.free), folds, part_of(progress, *ends))
        peelings.append(peeling)
        box = finished(peeling.box(peeling.chosen), field, settings)
        inside = field.inside(box)
        # A later box is simplified against the rows left, which can widen it until it is only average.
        if not box or aim.chance(aim.take(inside).total(), aim.total())[0] > NEEDLESS:
            break
        boxes.append(box)
        field = Field(data.X, aim, field.free & ~inside)
    found = tuple(boxes)
    figures = box_figures(found, data)
    return PrimModel(data.schema, data.outcome, found, *figures, found, tuple(peelings), settings, seed)


PRIM = Method("prim", "PRIM", PARAMS, _train)
