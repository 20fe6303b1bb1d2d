"""The tables that are timed in the browser and through `analyse`."""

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


def weighted() -> pd.DataFrame:
    return mixed(50_000).assign(survey_weight=np.random.default_rng(1).lognormal(0, 0.5, 50_000).round(4))


def grouped() -> pd.DataFrame:
    """Ten visits of each of 5,000 patients, who differ."""
    frame, patient = mixed(50_000, "regression"), np.arange(50_000) // 10
    frame.insert(0, "patient_id", patient + 10_000)
    return frame.assign(y=(frame["y"] + np.random.default_rng(1).normal(0, 3, 5_000)[patient]).round(2))


def series() -> pd.DataFrame:
    frame = mixed(50_000, "regression")
    frame.insert(0, "hour", pd.date_range("2020-01-01", periods=len(frame), freq="h"))
    return frame.assign(
        y=(frame["y"] + np.random.default_rng(1).normal(0, 0.3, len(frame)).cumsum()).round(2)
    )


def asking(question: str) -> pd.DataFrame:
    """A table that opens on the question "rate" or "survival", or is offered "arms"."""
    rng, frame = np.random.default_rng(1), mixed(50_000, "regression")
    risk = np.exp((frame.pop("y") - 14) / 10)
    span, waited = rng.uniform(0.1, 2, len(frame)).round(2), rng.exponential(1 / risk)
    if question == "rate":
        return frame.assign(exposure=span, claims=rng.poisson(0.3 * risk * span))
    if question == "survival":
        return frame.assign(days=np.ceil(365 * np.minimum(span, waited)), death=(waited < span).astype(int))
    treated = rng.random(len(frame)) < 0.5
    bought = rng.random(len(frame)) < 0.1 * risk + 0.1 * treated * frame["x0"]
    return frame.assign(variant=np.where(treated, "treated", "control"), bought=bought.astype(int))


MAKERS: dict[str, Callable[[], pd.DataFrame]] = {
    "1k": partial(mixed, 1_000),
    "50k": partial(mixed, 50_000),
    "1m": partial(mixed, 1_000_000),
    "wide": partial(mixed, 5_000, "regression", 500),
    "26-classes": letters,
    "5000-levels": towns,
    "weighted": weighted,
    "grouped": grouped,
    "series": series,
    **{question: partial(asking, question) for question in ("rate", "survival", "arms")},
    "adult": lambda: pd.read_csv(TABLES / "adult.csv.gz"),
    "diamonds": lambda: pd.read_csv(TABLES / "diamonds.csv.gz"),
}
