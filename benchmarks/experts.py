"""The mixture of experts: the four lines, its time beside a forest, and its loss beside a linear model.

The forest is scikit-learn's, of 100 trees, on every core. `--full` adds the tables of over 40,000 rows, and
the time for a million rows.
"""

import sys
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import core
from benchmarks.harness import generated, geometric_mean, print_head, print_row, real_tables, timed
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.generated import four_lines
from core.methods.hme import HME
from core.methods.linear import LINEAR
from core.validation.metrics import row_losses


def _four_lines() -> None:
    frame = four_lines()
    fits = [timed(partial(core.fit, "hme", frame, "y", seed=seed), 0.1) for seed in range(10)]
    worst = max(np.mean((model.predict(frame) - frame["y"]) ** 2) for _, model in fits)
    print(f"Four lines, 10 seeds: worst training MSE {worst:.4f}, slowest {max(s for s, _ in fits):.3f} s\n")


def _beside_a_forest(task: str) -> float:
    train, test = generated(25_000, task).split()
    seconds, model = timed(partial(core.fit, "hme", train, "y", task))
    forest = (RandomForestRegressor if task == "regression" else RandomForestClassifier)(
        n_jobs=-1, random_state=0
    )
    peer_seconds, _ = timed(partial(forest.fit, train.drop(columns="y"), train["y"]))
    predictions = (model.predict(test), forest.predict(test.drop(columns="y")))
    errors = [float(np.mean((each - test["y"]) ** 2)) for each in predictions]
    print_row(task, seconds, peer_seconds, peer_seconds / seconds, *errors)
    return peer_seconds / seconds


def _loss(data: Dataset, estimates: Floats) -> float:
    """Log loss, or squared error."""
    if data.outcome.is_class:
        return float(-np.log(estimates[np.arange(len(data)), data.codes]).mean())
    return float(row_losses(data.outcome, data.y, estimates).mean())


def _beside_a_line(name: str, data: Dataset) -> float:
    held = np.arange(len(data)) % 5 == 4
    train, test = data.take(~held), data.take(held)
    seconds, model = timed(partial(HME.fit, train), 0.01)
    ours, linear = (_loss(test, each.estimate(test.X)) for each in (model, LINEAR.fit(train)))
    print_row(name, len(train), seconds, model.size[0], ours, linear, ours / linear)
    return ours / linear


def main() -> None:
    is_full = "--full" in sys.argv
    _four_lines()
    print_head("20,000 x 20", "seconds", "forest seconds", "ratio", "error (MSE or rate)", "forest error")
    speeds = [_beside_a_forest(task) for task in ("regression", "classification")]
    print()
    print_head("table", "rows", "seconds", "experts", "held-out loss", "linear loss", "ratio")
    losses = [
        _beside_a_line(case.name, Dataset.from_frame(case.frame, case.target, case.task))
        for case in real_tables()
        if is_full or len(case.frame) <= 40_000
    ]
    print()
    if is_full:
        frame = generated(1_000_000, "regression").frame
        for all_rows in (False, True):
            seconds, model = timed(partial(core.fit, "hme", frame, "y", all_rows=all_rows))
            print(f"1,000,000 x 20, fitted to {model.n_rows:,} rows: {seconds:.1f} s")
    if losses:
        print(
            f"Loss over the linear model's: geometric mean {geometric_mean(losses):.3f}, worst {max(losses):.3f}."
        )
    print(f"Speed over the forest's: geometric mean {geometric_mean(speeds):.1f}x, worst {min(speeds):.1f}x.")


if __name__ == "__main__":
    main()
