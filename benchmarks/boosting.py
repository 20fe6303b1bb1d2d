"""Gradient boosting beside LightGBM, XGBoost and scikit-learn's histogram booster.

For speed, everyone has every core and the same settings: 100 stages at rate 0.1, 31 leaves grown best first,
255 bins, 20 rows a leaf (XGBoost has only a least weight, set to about as much), and no early stopping.
All take the same table with its categories, and all times include reading it. For accuracy, our defaults
stand beside LightGBM's. Loss is the squared error or log loss on every fifth row, which is held out.

    python -m benchmarks.boosting [NAME ...]
"""

import sys
from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss, mean_squared_error

import core
from benchmarks.harness import (
    TASKS,
    Case,
    generated,
    numeric,
    print_head,
    print_ratios,
    print_row,
    real_tables,
    timed,
)
from core.runtime.threads import thread_count

SETTINGS: dict[str, Any] = {
    "n_estimators": 100,
    "max_leaf_nodes": 31,
    "max_bins": 255,
    "min_samples_leaf": 20,
    "early_stopping": False,
}


def cases() -> Iterator[Case]:
    yield from real_tables(1000)
    for n_rows in (1_250, 12_500, 125_000, 1_250_000):
        yield from (generated(n_rows, task) for task in TASKS)
    frame = generated(12_500, "regression").frame
    yield Case(
        "generated, 8 classes", frame.assign(y=pd.qcut(frame["y"], 8, labels=False)), "y", "classification"
    )
    wide = generated(6_250, "regression", 200)
    yield Case("generated, 200 columns", wide.frame, wide.target, wide.task)


def plain(case: Case) -> Case:
    """With names that the peers accept, dates as days, and classes as their codes."""
    X, y = case.frame.drop(columns=case.target), case.with_class_codes().frame[case.target]
    X = X.assign(**dict(numeric(X.select_dtypes("datetime")).items()))
    X = X.set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)
    return Case(case.name, X.assign(y=y), "y", case.task)


def peers(is_class: bool) -> list[Any]:
    """LightGBM's defaults, and the others set to match them."""
    light = lightgbm.LGBMClassifier if is_class else lightgbm.LGBMRegressor
    extreme = xgboost.XGBClassifier if is_class else xgboost.XGBRegressor
    histogram = HistGradientBoostingClassifier if is_class else HistGradientBoostingRegressor
    shape = {
        "max_leaves": 31,
        "max_depth": 0,
        "grow_policy": "lossguide",
        "min_child_weight": 2 if is_class else 20,
    }
    return [
        light(n_jobs=thread_count(), verbose=-1),
        extreme(n_jobs=thread_count(), learning_rate=0.1, reg_lambda=0, enable_categorical=True, **shape),
        histogram(early_stopping=False, random_state=0),
    ]


def compare(case: Case) -> dict[str, float]:
    """Print one line, and give its ratios."""
    (train, test), is_class = case.split(), case.task == "classification"
    X, new = train.drop(columns="y"), test.drop(columns="y")

    def loss(model: Any) -> float:
        if is_class:
            return float(log_loss(test["y"], model.predict_proba(new)))
        return float(mean_squared_error(test["y"], model.predict(new)))

    seconds, model = timed(lambda: core.fit("boosting", train, "y", case.task, **SETTINGS))
    others = [timed(lambda peer=peer: peer.fit(X, train["y"])) for peer in peers(is_class)]  # type: ignore[misc]
    times, losses = [each[0] for each in others], [loss(each[1]) for each in others]
    predicting = [timed(lambda each=each: each.predict(new), 0.2)[0] for each in (model, others[2][1])]  # type: ignore[misc]
    default_seconds, default = timed(lambda: core.fit("boosting", train, "y", case.task), 1e-9)
    ratios = {
        "Fit, times the fastest peer's speed": min(times) / seconds,
        "Prediction, times scikit-learn's speed": predicting[1] / predicting[0],
        "At equal settings, the peers' median loss over ours": float(np.median(losses)) / loss(model),
        "At the defaults, LightGBM's loss over ours": losses[0] / loss(default),
    }
    speeds = [round(ratio, 2) for ratio in ratios.values()][:2]
    print_row(
        case.name, len(train), seconds, *times, *speeds, loss(model), *losses, loss(default), default_seconds
    )
    return ratios


def main(names: list[str]) -> None:
    warm = generated(1000, "regression").frame
    core.fit("boosting", warm, "y").predict(warm)
    heads = [
        "table",
        "rows",
        "ours, s",
        "LightGBM, s",
        "XGBoost, s",
        "scikit-learn, s",
        "× fastest",
        "prediction ×",
    ]
    heads += ["our loss", "LightGBM's", "XGBoost's", "scikit-learn's", "our defaults' loss", "and seconds"]
    print_head(*heads)
    found = [compare(plain(case)) for case in cases() if not names or case.name in names]
    print()
    print_ratios(found)


if __name__ == "__main__":
    main(sys.argv[1:])
