"""The settings that are tried where the user has left the trees' size and number automatic.

Which size of tree predicts best differs widely between tables, and each size wants its own rate and penalty.
"""

from typing import Any

from core.data.dataset import Dataset
from core.methods.boosting.losses import ABSOLUTE_ERROR, HUBER, POISSON, QUANTILE, Loss
from core.methods.boosting.run import n_scores
from core.params import Settings

MOST_TUNED_ROWS = 10_000
_MOST_TUNED_CELLS = 300_000
"""Rows times columns times trees in a stage."""
_MOST_PENALISED_ROWS = 50_000
"""Beyond this the untuned settings hold, since a penalty adds stages."""
_FEWEST_DRAWN = 3
_NAMES = (
    "max_leaf_nodes",
    "learning_rate",
    "subsample",
    "max_features",
    "l2_regularization",
    "min_samples_leaf",
    "splitter",
)
_TRIED = (
    (16, 0.06, 0.7, 0.25, 3.0, 1, "best"),
    (6, 0.07, 0.7, 0.5, 2.0, 3, "best"),
    (2, 0.2, 0.6, 0.5, 3.0, 5, "random"),
)
_FOR_LARGE_TABLES = ("auto", 0.1, 1.0, 1.0, 2.0, 5, "best")
_REFIT_STAGES = 1.2
"""The refit has a quarter more rows than the search had, and these bear more stages."""


def candidates(data: Dataset, settings: Settings) -> list[Settings]:
    """From the largest trees to the smallest. Each fills in only what `settings` leaves automatic."""
    is_open = settings["early_stopping"] == settings["max_leaf_nodes"] == "auto" and not settings["max_depth"]
    if not (settings["tune"] and is_open) or len(data) > _MOST_PENALISED_ROWS:
        return [settings]
    is_large = len(data) > MOST_TUNED_ROWS or data.X.size * n_scores(data) > _MOST_TUNED_CELLS
    loss = Loss.of(settings["loss"], settings["alpha"], data).kind
    found: list[Settings] = []
    for values in [_FOR_LARGE_TABLES] if is_large else _TRIED:
        own: dict[str, Any] = dict(zip(_NAMES, values, strict=True))
        own["max_features"] = max(own["max_features"], min(_FEWEST_DRAWN / len(data.schema), 1.0))
        if loss == POISSON:  # Its Hessians are in the outcome's units.
            own["l2_regularization"] *= float(data.baseline[0])
        if loss in (ABSOLUTE_ERROR, HUBER, QUANTILE):  # No penalty steadies their leaves.
            del own["min_samples_leaf"]
        found.append({**settings, "tune": False} | {n: v for n, v in own.items() if settings[n] == "auto"})
    return found


def refit_stages(best: int, most: int) -> int:
    """For a tuned model of all the rows, where its search found `best`."""
    return min(round(_REFIT_STAGES * best), most)
