"""Gradient boosting's speed beside LightGBM, XGBoost and scikit-learn's histogram booster, on real tables.

Everyone has every core and the same settings: 100 stages at rate 0.1, 31 leaves grown best first, 255 bins,
20 rows a leaf (XGBoost has only a least weight, set to about as much), and no early stopping. All take the same
table with its categories, and all times include reading it. They run in turn, and a time is the best of the rounds.
Loss is the squared error or log loss on every fifth row, which is held out. With `--one-thread`, times are CPU
seconds on one thread, which a busy machine disturbs less. `benchmarks.defaults` compares the defaults.

    python -m benchmarks.boosting [--one-thread] [--generated] [NAME ...]
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss, mean_squared_error
from threadpoolctl import threadpool_limits

import core
from benchmarks import real_tables
from benchmarks.harness import TASKS, Case, generated, numeric, print_head, print_ratios, print_row
from core.runtime.threads import single_thread, thread_count

SETTINGS: dict[str, Any] = {
    "n_estimators": 100,
    "max_leaf_nodes": 31,
    "max_bins": 255,
    "min_samples_leaf": 20,
    "early_stopping": False,
}
_ROUNDS = 3
Clock = Callable[[], float]


def generated_cases() -> Iterator[Case]:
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


def in_turn(works: Sequence[Callable[[], Any]], clock: Clock) -> tuple[list[float], list[Any]]:
    """Each work's best time, and its result."""
    times = [np.inf] * len(works)
    for _ in range(_ROUNDS):
        results = []
        for place, work in enumerate(works):
            start = clock()
            results.append(work())
            times[place] = min(times[place], clock() - start)
    return times, results


def compare(case: Case, clock: Clock) -> dict[str, float]:
    """Print one line, and give its ratios."""
    (train, test), is_class = case.split(), case.task == "classification"
    X, new = train.drop(columns="y"), test.drop(columns="y")

    def loss(model: Any) -> float:
        if is_class:
            return float(log_loss(test["y"], model.predict_proba(new)))
        return float(mean_squared_error(test["y"], model.predict(new)))

    fits = [partial(core.fit, "boosting", train, "y", case.task, **SETTINGS)]
    fitting, models = in_turn(fits + [partial(peer.fit, X, train["y"]) for peer in peers(is_class)], clock)
    predicting, _ = in_turn([partial(model.predict, new) for model in models], clock)
    own_loss, *losses = map(loss, models)
    ratios = {
        "Fit, times the fastest peer's speed": min(fitting[1:]) / fitting[0],
        "Prediction, times the fastest peer's speed": min(predicting[1:]) / predicting[0],
        "The peers' median loss over ours": float(np.median(losses)) / own_loss,
    }
    print_row(case.name, len(train), *fitting, *(round(ratio, 2) for ratio in ratios.values()))
    return ratios


def main(names: list[str], one_thread: bool, generated: bool) -> None:
    cases = generated_cases() if generated else [*real_tables.cases("all"), real_tables.flights()]
    times = [f"{name}, s" for name in ("ours", "LightGBM", "XGBoost", "scikit-learn")]
    print_head("table", "rows", *times, "fit ×", "prediction ×", "their loss over ours")
    clock = time.process_time if one_thread else time.perf_counter
    with single_thread() if one_thread else nullcontext(), threadpool_limits(thread_count(), "openmp"):
        found = [compare(plain(case), clock) for case in cases if not names or case.name in names]
    print()
    print_ratios(found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--one-thread", action="store_true")
    parser.add_argument("--generated", action="store_true")
    main(**vars(parser.parse_args()))
