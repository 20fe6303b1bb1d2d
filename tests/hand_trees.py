"""Small tables and hand-made trees for the tests of the tree's tools."""

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.tree.edit import records
from core.tree.node_statistics import measured


def mixed(task="classification", n_rows=600, seed=0):
    """A number with gaps, a whole number, a category with gaps and a date, all of which bear on `y`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": np.where(rng.random(n_rows) < 0.1, np.nan, rng.uniform(0, 10, n_rows).round(2)),
            "visits": rng.integers(0, 8, n_rows),
            "town": rng.choice(np.array(["Ayr", "Ely", "O'Neil", "Rye", None]), n_rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 400, n_rows), "D"),
        }
    )
    signal = 2.0 * (frame["size"] > 5) + frame["town"].isin(["Ayr", "Rye"]) + 0.2 * frame["visits"]
    y = signal + (frame["day"] > "2020-07-01") + rng.normal(0, 0.5, n_rows)
    return frame.assign(y=y if task == "regression" else np.where(y > 3, "yes", "no"))


def dataset(frame):
    return Dataset.from_frame(frame, "y")


SPLITS = [
    {"node": 0, "column": "size", "cut": 5.0, "missing": 0},
    {"node": 2, "column": "town", "groups": [["Ayr", "Rye"], ["Ely", "O'Neil"]], "missing": 1, "other": 1},
    {"node": 1, "column": "day", "cut": "2020-07-01", "missing": 1},
    {"node": 4, "column": "visits", "cut": 3.0, "missing": 0},
    {"node": 6, "column": "size", "cut": None, "missing": 1},
]


def hand_tree(data, splits=SPLITS):
    return measured(records.read_tree({"splits": splits}, data.schema, data.outcome.width), data)
