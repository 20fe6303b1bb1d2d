"""Tables for the tests of forests, and the samples that their trees draw."""

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.validation.plan import Plan

TASKS = ["classification", "regression"]


def friedman(n_rows, n_columns=10, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((n_columns, n_rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return pd.DataFrame(x.T).add_prefix("x").assign(y=y + rng.normal(size=n_rows))


def mixed(n_rows=300, task="classification", seed=0):
    rng = np.random.default_rng(seed)
    x, level = rng.normal(size=n_rows), rng.integers(0, 4, n_rows)
    y = x + level + rng.normal(size=n_rows)
    frame = pd.DataFrame({"x": np.where(rng.random(n_rows) < 0.1, np.nan, x), "z": rng.normal(size=n_rows)})
    frame["level"] = np.array(list("abcd"))[level]
    return Dataset.from_frame(
        frame.assign(y=y if task == "regression" else np.digitize(y, [0.5, 2.5])), "y", task
    )


def draws(model, data):
    return np.array([Plan(data).bootstrap(seed, model.subsample) for seed in model.seeds])
