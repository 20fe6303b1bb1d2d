"""AdaBoost's parameters."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.params import Param, Settings
from core.questions.leaf_size import least_averaged_rows
from core.tree.settings import MAX_DEPTH, MAX_LEAF_NODES, MIN_SAMPLES_LEAF

_ROWS_FOR_FULL_RATE = 2_000
_WORKING_RATE = 0.1

PARAMS = (
    Param(
        "n_estimators",
        "Rounds",
        "Each round adds one small tree. It stops sooner if a tree makes no error, or is no better than chance.",
        100,
        low=1,
        high=5000,
        whole=True,
        stops=(1, 2, 3, 5, 10, 25, 50, 100, 200, 400, 1000),
        main=True,
    ),
    replace(
        MAX_DEPTH,
        label="Questions in a row",
        help="The depth of each tree. Trees of one question (stumps) cannot see a pattern that needs two columns "
        "at once. For classes, Automatic starts small and goes deeper only where that clearly predicts some "
        "set-aside rows better. For a number it grows with the table.",
        default="auto",
        choices={"auto": "Automatic", None: "No limit"},
        stops=(1, 2, 3, 4, 6, 8, 12),
    ),
    Param(
        "algorithm",
        "Each tree gives",
        "In real AdaBoost each leaf says how sure it is, which usually learns faster. In discrete AdaBoost "
        "a tree casts a plain vote, weighted by its say.",
        "real",
        {"real": "A confidence (real)", "discrete": "A vote (discrete)"},
        main=True,
        task="classification",
    ),
    Param(
        "loss",
        "Weigh a miss by",
        "How a row's miss, as a share of the round's largest miss, becomes its error.",
        "linear",
        {"linear": "Its size", "square": "Its square", "exponential": "Its size, levelling off"},
        main=True,
        task="regression",
    ),
    Param(
        "learning_rate",
        "Learning rate",
        "Scales every tree's say. Below 1 the weights change more gently, and more rounds are needed. "
        f"Automatic is 1, except that real AdaBoost slows down on fewer than {_ROWS_FOR_FULL_RATE:,} rows. "
        f"For how often, how soon and differences it is {_WORKING_RATE}.",
        "auto",
        {"auto": "Automatic"},
        low=0.001,
        high=2,
        stops=(0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 1.5),
    ),
    replace(
        MIN_SAMPLES_LEAF,
        help="Larger leaves keep a tree from chasing single heavy rows. Automatic is 1, except for how "
        "often, how soon and differences, where one row says little.",
    ),
    replace(
        MAX_LEAF_NODES,
        help="With a limit, each tree makes its most useful splits first, and an automatic depth has no limit.",
        stops=(2, 3, 4, 6, 8, 16, 32),
    ),
)


def learning_rate(data: Dataset, settings: Settings) -> float:
    if settings["learning_rate"] != "auto":
        return settings["learning_rate"]
    if data.outcome.recast:
        return _WORKING_RATE
    # At the full rate, confident leaves soon learn a small table by heart, and grow far too sure of it.
    is_real = data.outcome.is_class and settings["algorithm"] == "real"
    return min(max(len(data) / _ROWS_FOR_FULL_RATE, 0.2), 1.0) if is_real else 1.0


def leaf_size(data: Dataset, settings: Settings) -> int:
    asked = settings["min_samples_leaf"]
    return least_averaged_rows(data) if asked == "auto" else asked
