"""Forests and bagging beside scikit-learn and R's ranger: fitting, prediction and memory.

Everyone has every core, the same number of trees and of columns to try, and leaves of one row. scikit-learn is
handed levels as codes. ranger gets them as factors, which it orders by the outcome, and medians in place of gaps.
Our times include encoding the table. Loss is the held-out squared error (for classes, the Brier score).

    python -m benchmarks.forest [--full] [NAME ...]
"""

import math
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import core
from benchmarks.harness import (
    TASKS,
    Case,
    generated,
    numeric,
    print_head,
    print_ratios,
    print_row,
    run_r,
    timed,
)
from benchmarks.real_tables import cases, flights
from core.runtime.threads import thread_count

CELLS = 15_000_000
"""Rows times columns tried times trees, which sets the number of trees: from 2 to 100."""

_RANGER = """
suppressMessages(library(ranger))
read <- function(name, rows) {{
  cells <- readBin(file.path('{folder}', name), 'double', rows * ({columns} + 1))
  matrix(cells, rows, dimnames=list(NULL, paste0('x', 0:{columns})))
}}
train <- read('train', {train_rows}); test <- read('test', {test_rows})
frame <- function(cells) {{
  x <- as.data.frame(cells[, -1])
  for (j in c({factors})) x[[j]] <- factor(x[[j]], unique(c(train[, j + 1], test[, j + 1])))
  x
}}
x <- frame(train); y <- if ({is_class}) factor(train[, 1]) else train[, 1]
fit <- timed(function() ranger(x=x, y=y, num.trees={trees}, mtry={tried}, min.node.size=1, oob.error=FALSE,
                               respect.unordered.factors="order", num.threads={threads}, seed=1, verbose=FALSE))
said <- rowMeans(predict(fit$result, frame(test), predict.all=TRUE, verbose=FALSE)$predictions) - {is_class}
cat(fit$seconds, mean((said - test[, 1])^2) * (1 + {is_class}))
"""


def runs(full: bool) -> Iterator[tuple[Case, str]]:
    """Forests on the real tables. In `full`, also bagging, and generated tables."""
    two_sided = (
        case for case in cases("all") if case.task == "regression" or case.frame[case.target].nunique() == 2
    )
    for case in [*two_sided, flights()]:
        yield from ((case, method) for method in ("forest", "bagging")[: 1 + full])
    for n_rows, task in product((1_250, 12_500, 125_000, 1_250_000), TASKS) if full else ():
        yield generated(n_rows, task), "forest"


def ranger(case: Case, trees: int, tried: int) -> list[float]:
    """The seconds to fit, and the loss."""
    train, test = (numeric(part).set_index(case.target).reset_index() for part in case.split())
    with tempfile.TemporaryDirectory() as folder:
        for name, part in (("train", train), ("test", test)):
            part.fillna(train.median()).to_numpy(np.float64).T.tofile(Path(folder, name))
        sizes = {"train_rows": len(train), "test_rows": len(test), "columns": train.shape[1] - 1}
        settings: dict[str, Any] = {"trees": trees, "tried": tried, "threads": thread_count()}
        kinds = case.frame.drop(columns=case.target).dtypes
        settings["factors"] = ",".join(str(j) for j, kind in enumerate(kinds, 1) if kind == "category")
        return run_r(
            _RANGER.format(folder=folder, is_class=int(case.task != "regression"), **sizes, **settings)
        )


def scored(model: Any, rows: pd.DataFrame, y: pd.Series, is_class: bool) -> tuple[float, float]:
    """The seconds to predict, and the loss."""
    seconds, said = timed(lambda: model.predict_proba(rows)[:, 1] if is_class else model.predict(rows), 0.2)
    return seconds, float(np.mean((said - y.to_numpy()) ** 2)) * (1 + is_class)


def compare(case: Case, method: str) -> dict[str, float]:
    """Print one line, and give its ratios."""
    (train, test), is_class, n_columns = case.split(), case.task == "classification", case.frame.shape[1] - 1
    tried = (
        n_columns if method == "bagging" else math.isqrt(n_columns) if is_class else max(n_columns // 3, 1)
    )
    trees = min(max(CELLS // (len(train) * tried) // 2 * 2, 2), 100)
    settings = {"n_estimators": trees, "min_samples_leaf": 1}
    own: dict[str, Any] = settings | ({"max_features": tried} if method == "forest" else {})
    seconds, model = timed(lambda: core.fit(method, train, case.target, case.task, **own), 0.5)
    predicting, loss = scored(model, test, test[case.target], is_class)

    X, new = (numeric(part.drop(columns=case.target)) for part in (train, test))
    peer = (RandomForestClassifier if is_class else RandomForestRegressor)(
        max_features=tried, n_jobs=thread_count(), random_state=0, **settings
    )
    peer_seconds, _ = timed(lambda: peer.fit(X, train[case.target]), 0.5)
    peer_predicting, peer_loss = scored(peer, new, test[case.target], is_class)
    states = [tree.tree_.__getstate__() for tree in peer.estimators_]
    peer_bytes = sum(state["nodes"].nbytes + state["values"].nbytes for state in states)
    ranger_seconds, ranger_loss = ranger(case, trees, tried)

    ratios = {
        "fit, times scikit-learn's speed": peer_seconds / seconds,
        "fit, times ranger's speed": ranger_seconds / seconds,
        "prediction, times scikit-learn's speed": peer_predicting / predicting,
        "scikit-learn's memory over ours": peer_bytes / model.ensemble.nbytes,
        "scikit-learn's loss over ours": peer_loss / loss,
    }
    shown = [round(ratio, 2) for ratio in ratios.values()][:-1]
    times, losses = (seconds, peer_seconds, ranger_seconds), (loss, peer_loss, ranger_loss)
    print_row(case.name, len(train), method, trees, *times, *shown, *losses)
    return ratios


def main(arguments: list[str]) -> None:
    names = [argument for argument in arguments if argument != "--full"]
    for task in TASKS:
        warm = generated(100, task).frame
        core.fit("forest", warm, "y", task, n_estimators=2).predict(warm)
    heads = ["table", "rows", "method", "trees", "ours, s", "scikit-learn, s", "ranger, s", "× scikit-learn"]
    heads += ["× ranger", "prediction ×", "memory ×", "our loss", "scikit-learn's", "ranger's"]
    print_head(*heads)
    found = [
        (method, compare(case.with_class_codes(), method))
        for case, method in runs("--full" in arguments)
        if not names or case.name in names
    ]
    for method in dict(found):
        print(f"\n{method}")
        print_ratios([ratios for name, ratios in found if name == method])


if __name__ == "__main__":
    main(sys.argv[1:])
