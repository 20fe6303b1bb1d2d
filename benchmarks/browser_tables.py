"""The tables that the browser benchmark uploads."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import TABLES, generated


def mixed(n_rows: int, task: str = "classification", n_columns: int = 20) -> pd.DataFrame:
    """The generated table as a spreadsheet holds it: rounded, with three categories and a column with gaps."""
    frame = generated(n_rows, task, n_columns, seed=1).frame.round(4)
    for name, n_levels in (("x4", 5), ("x5", 3), ("x6", 12)):
        labels = [f"level {place}" for place in range(n_levels)]
        frame[name] = pd.Categorical.from_codes((frame[name] * 0.9999 * n_levels).astype(int), labels)
    frame["x3"] = frame["x3"].mask(frame["x7"] < 0.05)
    return frame


def letters() -> pd.DataFrame:
    rng = np.random.default_rng(1)
    classes = rng.integers(0, 26, 20_000)
    x = rng.normal(size=(26, 16))[classes] + rng.normal(size=(20_000, 16))
    return pd.DataFrame(x.round(2)).add_prefix("x").assign(y=[chr(65 + each) for each in classes])


def towns() -> pd.DataFrame:
    rng, frame = np.random.default_rng(1), mixed(50_000, "regression", 10)
    town = rng.integers(0, 5_000, len(frame))
    frame.insert(0, "town", [f"Town {each}" for each in town])
    return frame.assign(y=(frame["y"] + rng.normal(0, 3, 5_000)[town]).round(2))


MAKERS: dict[str, Callable[[], pd.DataFrame]] = {
    "1k": partial(mixed, 1_000),
    "50k": partial(mixed, 50_000),
    "1m": partial(mixed, 1_000_000),
    "wide": partial(mixed, 5_000, "regression", 500),
    "26-classes": letters,
    "5000-levels": towns,
    "adult": lambda: pd.read_csv(TABLES / "adult.csv.gz"),
    "diamonds": lambda: pd.read_csv(TABLES / "diamonds.csv.gz"),
}
