"""Boosting and the forest beside CatBoost, everyone at their defaults, on real tables.

Loss is the squared error or Brier score on held-out rows. Row i is in fold i % 5. A table of under 2,000 rows holds
out each fold in turn, one of under 6,000 two of them, and a larger one only the last. Times are CPU seconds of fitting
on one thread. CatBoost takes minutes, so its results are kept in the JSON file given by `--keep`, and read from there.

    python -m benchmarks.defaults [tuning|aside|all|fresh] [--methods boosting forest] [--keep FILE]
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import core
from benchmarks.harness import Case, geometric_mean, numeric, print_head, print_row
from benchmarks.real_tables import cases
from core.runtime.threads import single_thread


def folds(case: Case) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    n_rows = len(case.frame)
    for fold in range(0 if n_rows < 2_000 else 3 if n_rows < 6_000 else 4, 5):
        held = np.arange(n_rows) % 5 == fold
        yield case.frame[~held], case.frame[held]


def measure(case: Case, fit: Callable[[pd.DataFrame], Any]) -> tuple[float, float]:
    """The held-out loss of the models that `fit` makes of training rows, and its mean CPU seconds."""
    losses, seconds = [], []
    for train, test in folds(case):
        start = time.process_time()
        with single_thread():
            model = fit(train)
        seconds.append(time.process_time() - start)
        new, y = test.drop(columns=case.target), test[case.target].to_numpy()
        if case.task == "regression":
            losses.append((model.predict(new) - y) ** 2)
        else:
            chances = model.predict_proba(new)
            losses.append(((chances - np.eye(chances.shape[1])[y]) ** 2).sum(axis=1))
    return float(np.concatenate(losses).mean()), float(np.mean(seconds))


def catboost_result(case: Case) -> tuple[float, float]:
    import catboost

    categories = list(case.frame.drop(columns=case.target).select_dtypes(["category", "bool"]))
    # It takes levels as whole numbers, with -1 for a gap, and no dates.
    frame = numeric(case.frame.astype(dict.fromkeys(categories, "category")))
    kind = catboost.CatBoostRegressor if case.task == "regression" else catboost.CatBoostClassifier

    def fit(train: pd.DataFrame) -> Any:
        peer = kind(cat_features=categories, thread_count=1, verbose=False, allow_writing_files=False)
        return peer.fit(train.drop(columns=case.target), train[case.target])

    return measure(Case(case.name, frame, case.target, case.task), fit)


def main(half: str, methods: list[str], keep: Path | None) -> None:
    kept = json.loads(keep.read_text("utf-8")) if keep and keep.exists() else {}
    heads = [f"{method}: {what}" for method in methods for what in ("loss over it", "time over it")]
    print_head("table", "rows", "CatBoost's loss", "its seconds", *heads)
    found = []
    for case in cases(half):
        if case.name not in kept:
            kept[case.name] = catboost_result(case)
            if keep:
                keep.write_text(json.dumps(kept, indent=1), "utf-8")
        ratios = []
        for method in methods:
            fit = partial(core.fit, method, target=case.target, task=case.task)
            fit(case.frame.sample(200, random_state=0))  # Loads the kernels.
            ratios += np.divide(measure(case, fit), kept[case.name]).tolist()
        print_row(case.name, len(case.frame), *kept[case.name], *ratios)
        found.append(ratios)
    print()
    for head, column in zip(heads, zip(*found, strict=True), strict=True):
        print(f"{head}: geometric mean {geometric_mean(column):.3f}, worst {max(column):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("half", nargs="?", default="all", choices=["tuning", "aside", "all", "fresh"])
    parser.add_argument("--methods", nargs="*", default=["boosting", "forest"])
    parser.add_argument("--keep", type=Path)
    main(**vars(parser.parse_args()))
