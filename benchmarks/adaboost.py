"""AdaBoost beside scikit-learn's: discrete with stumps for classes, and R2 with trees of depth 3 for numbers.

scikit-learn has no real AdaBoost and no threads for this. It is handed numbers: levels as codes, and medians in
place of gaps. Our times include encoding the table. R2 may stop early, so speeds are compared round for round.
Loss is the held-out share of wrong classes, or the root mean squared error.

    python -m benchmarks.adaboost [--full] [NAME ...]
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor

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

CELLS = 30_000_000
"""Rows times columns times rounds, which sets the number of rounds: from 3 to 100."""


def cases(full: bool) -> Iterator[Case]:
    yield from real_tables(1000)
    for n_rows in (1_250, 12_500, 125_000, 1_250_000):
        yield from (generated(n_rows, task) for task in TASKS if full or n_rows < 1e6 or task != "regression")


def scored(model: Any, rows: pd.DataFrame, y: pd.Series, is_class: bool) -> tuple[float, float]:
    """The seconds to predict, and the loss."""
    seconds, said = timed(lambda: model.predict(rows), 0.2)
    return seconds, float(np.mean(said != y) if is_class else np.mean((said - y) ** 2) ** 0.5)


def compare(case: Case) -> dict[str, float]:
    """Print one line, and give its ratios."""
    (train, test), is_class = case.split(), case.task == "classification"
    rounds = min(max(CELLS // train.size, 3), 100)
    settings: dict[str, Any] = {"algorithm": "discrete", "max_depth": 1} if is_class else {"max_depth": 3}
    seconds, model = timed(
        lambda: core.fit("adaboost", train, case.target, case.task, n_estimators=rounds, **settings), 0.5
    )
    predicting, loss = scored(model, test, test[case.target], is_class)

    X, new = (numeric(part.drop(columns=case.target)) for part in (train, test))
    X, new = X.fillna(medians := X.median()), new.fillna(medians)
    peer = (AdaBoostClassifier if is_class else AdaBoostRegressor)(n_estimators=rounds, random_state=0)
    peer_seconds, _ = timed(lambda: peer.fit(X, train[case.target]), 0.5)
    peer_predicting, peer_loss = scored(peer, new, test[case.target], is_class)

    for_rounds = model.n_rounds / len(peer.estimators_)
    ratios = {
        "fit, times scikit-learn's speed": peer_seconds / seconds * for_rounds,
        "prediction, times scikit-learn's speed": peer_predicting / predicting * for_rounds,
        "scikit-learn's loss over ours": peer_loss / loss,
    }
    shown = [round(ratio, 1) for ratio in ratios.values()][:-1]
    print_row(
        case.name,
        len(train),
        model.n_rounds,
        len(peer.estimators_),
        seconds,
        peer_seconds,
        *shown,
        loss,
        peer_loss,
    )
    return ratios


def main(arguments: list[str]) -> None:
    names = [argument for argument in arguments if argument != "--full"]
    for task in TASKS:
        warm = generated(100, task).frame
        core.fit("adaboost", warm, "y", task, n_estimators=2).predict(warm)
    heads = ["table", "rows", "our rounds", "its rounds", "ours, s", "scikit-learn, s"]
    print_head(*heads, "fit ×", "prediction ×", "our loss", "its loss")
    found = [compare(case) for case in cases("--full" in arguments) if not names or case.name in names]
    print()
    print_ratios(found)


if __name__ == "__main__":
    main(sys.argv[1:])
