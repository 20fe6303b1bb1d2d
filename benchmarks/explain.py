"""Permutation importance and partial dependence against scikit-learn's, on models of equal settings.

Both sides get the same encoded rows, shuffles and grid, and all cores. Partial dependence is like for
like: the average and each row's own curve, which is scikit-learn's "brute" method. Its "recursion" method
gives another quantity, for regression only and without the curves: it is timed too, outside the means.
`agreement` is the correlation between the two sides' results, which come from separately fitted models.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble, inspection, tree

from benchmarks.harness import Case, generated, geometric_mean, print_head, print_row, real_tables, timed
from core import methods
from core.data.dataset import Dataset
from core.explain.dependence import average_over
from core.explain.importance import permutation_importance
from core.explain.plane import Axis
from core.model import Model

QUICK_TABLES = ("california_housing", "telco_churn")
SHUFFLES, IMPORTANCE_ROWS, DEPENDENCE_ROWS = 5, 1_000, 400
_SETTINGS: dict[str, dict[str, Any]] = {
    "tree": {"min_samples_leaf": 5},
    "forest": {"n_estimators": 50, "min_samples_leaf": 3, "max_features": 3},
    "boosting": {"max_leaf_nodes": 31, "learning_rate": 0.1, "min_samples_leaf": 20, "early_stopping": False},
}
_OURS_ONLY: dict[str, dict[str, Any]] = {
    "tree": {"prune": None},
    "boosting": {"n_estimators": 100, "max_bins": 255},
}
_PEERS = {
    "tree": (tree.DecisionTreeRegressor, tree.DecisionTreeClassifier),
    "forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    "boosting": (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
}
Comparison = tuple[str, float, float, float]


def compare(model: Model, peer: Any, held: Dataset) -> Iterator[Comparison]:
    """For each job: its name, our seconds, scikit-learn's seconds, and how well the results agree."""
    is_class = held.outcome.is_class
    scoring = "neg_brier_score" if is_class else "neg_mean_squared_error"
    cells = held.X.size * SHUFFLES
    ours, found = timed(partial(permutation_importance, model, held, most_cells=cells), 0.3)
    shuffle = partial(inspection.permutation_importance, peer, held.X, held.y, scoring=scoring)
    theirs, expected = timed(partial(shuffle, n_repeats=SHUFFLES, random_state=0), 0.3)
    order = [driver.column.index for driver in found.drivers]
    rises = [driver.rise for driver in found.drivers]
    yield "importance", ours, theirs, np.corrcoef(rises, expected.importances_mean[order])[0, 1]

    X = held.sample(DEPENDENCE_ROWS).X
    numbers = [j for j in order if not held.schema[j].is_category]
    for columns, steps in ((numbers[:1], 50), (numbers[:2], 10)):
        axes = [Axis.over(held.schema[j], held.X[:, j], steps) for j in columns]
        ours, (average, _) = timed(partial(average_over, model, X, axes), 0.3)
        grid = {axis.column.index: axis.values for axis in axes}
        depend = partial(inspection.partial_dependence, peer, X, columns[::-1], custom_values=grid)
        for method, kind in [("brute", "both")] + [("recursion", "average")] * (not is_class):
            theirs, expected = timed(partial(depend, method=method, kind=kind), 0.3)
            agreement = np.corrcoef(average[..., -1].ravel(), expected.average[0].ravel())[0, 1]
            yield f"dependence on {len(columns)}, {method}", ours, theirs, agreement


def fitted(case: Case, most_rows: int) -> Iterator[tuple[str, Model, Any, Dataset]]:
    data = Dataset.from_frame(case.frame, case.target, case.task)
    is_held = np.arange(len(data)) % 5 == 4
    train, held = data.take(~is_held).sample(most_rows), data.take(is_held).sample(IMPORTANCE_ROWS)
    for name, settings in _SETTINGS.items():
        model = methods.get(name).fit(train, settings | _OURS_ONLY.get(name, {}))
        peer = _PEERS[name][data.outcome.is_class](random_state=0, **settings)
        if name == "forest":
            _give_best_threads(peer.set_params(n_jobs=-1).fit(train.X, train.y), held)
        else:
            peer.fit(train.X, train.y)
        yield name, model, peer, held


def _give_best_threads(forest: Any, held: Dataset) -> None:
    """On few rows scikit-learn's forest loses more to its thread pool than it gains: let it have the faster."""
    seconds = {jobs: timed(partial(forest.set_params(n_jobs=jobs).predict, held.X))[0] for jobs in (1, -1)}
    forest.set_params(n_jobs=min(seconds, key=seconds.__getitem__))


def main(full: bool) -> None:
    cases = [case for case in real_tables(1_000) if full or case.name in QUICK_TABLES]
    ratios: dict[str, list[float]] = {"importance": [], "brute": [], "recursion": []}
    print_head("table", "model", "job", "Splitwood s", "scikit-learn s", "times faster", "agreement")
    for case in [*cases, generated(100_000 if full else 10_000, "regression")]:
        for name, model, peer, held in fitted(case, 80_000 if full else 8_000):
            for job, ours, theirs, agreement in compare(model, peer, held):
                print_row(case.name, name, job, ours, theirs, theirs / ours, agreement)
                ratios[job.split()[-1]].append(theirs / ours)
    titles = (
        "Permutation importance",
        "Partial dependence",
        'Against "recursion", which is not like for like',
    )
    for title, found in zip(titles, ratios.values(), strict=True):
        print(f"{title}: {geometric_mean(found):.2f}x scikit-learn, {min(found):.2f}x at worst")


if __name__ == "__main__":
    main("--full" in sys.argv)
