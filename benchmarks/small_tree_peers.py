"""partykit's ctree and STreeD's optimal trees, each held to a number of leaves.

Each takes training rows and other rows, and gives the leaf of every one of them, the training rows first.
"""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.harness import Case, run_r

_CTREE_LEVELS = 12
"""ctree tries every subset of a column's levels, so the rarer ones are pooled."""
_STREED_FEATURES, _STREED_DEPTH, _STREED_SECONDS = 30, 4, 20


def targets(case: Case) -> np.ndarray:
    """Rows by the number, or by an indicator of each class."""
    y = case.frame[case.target].to_numpy()
    return y[:, None].astype(float) if case.task == "regression" else np.eye(y.max() + 1)[y]


def ctree_leaves(case: Case, new: pd.DataFrame, most_leaves: int) -> np.ndarray:
    """Grown at its defaults, and cut back to the subtree of that size with the least squared error."""
    rows, n_train = _predictors(case, new), len(case.frame)
    for name, values in rows.select_dtypes("category").items():
        common = values[:n_train].value_counts().loc[lambda counts: counts > 0].index[:_CTREE_LEVELS]
        rows[name] = "level " + values.cat.codes.where(values.isin(common), -1).astype(str)
        rows[name] = rows[name].where(rows[name].isin(rows[name][:n_train]), rows[name][:n_train].mode()[0])
    script = f"""
    suppressMessages(library(partykit))
    y <- {"outcome$y" if case.task == "regression" else "factor(outcome$y)"}
    tree <- ctree(y ~ ., data=cbind(rows[1:{n_train}, ], y=y), majority=TRUE, maxdepth=8)
    parents <- rep(0, length(tree))
    visit <- function(node) for (kid in kids_node(node)) {{ parents[id_node(kid)] <<- id_node(node); visit(kid) }}
    visit(node_party(tree))
    cat(predict(tree, rows, type="node"), parents)
    """
    found = np.array(run_r(script, rows=rows, outcome=pd.DataFrame({"y": case.frame[case.target]})), int) - 1
    return _cut_back(found[: len(rows)], found[len(rows) :], targets(case), most_leaves)


def _cut_back(leaves: np.ndarray, parents: np.ndarray, Y: np.ndarray, most_leaves: int) -> np.ndarray:
    children = [np.flatnonzero(parents == node).tolist() for node in range(len(parents))]

    @cache
    def reaching(node: int) -> np.ndarray:
        return np.any([leaves == node, *map(reaching, children[node])], axis=0)

    @cache
    def best(node: int, size: int) -> tuple[float, tuple[int, ...]]:
        own = Y[reaching(node)[: len(Y)]]
        options: list[tuple[float, tuple[int, ...]]] = [(float(own.var(axis=0).sum() * len(own)), (node,))]
        for on_left in range(1, size) if children[node] else ():
            left, right = best(children[node][0], on_left), best(children[node][1], size - on_left)
            options.append((left[0] + right[0], left[1] + right[1]))
        return min(options)

    return np.argmax([reaching(node) for node in best(0, most_leaves)[1]], axis=0)


def streed_leaves(case: Case, new: pd.DataFrame, most_leaves: int) -> np.ndarray:
    """The optimal tree on the yes/no features that a forest uses most, with its size chosen on a quarter.

    It fits one number, so of many classes it is given their first principal component.
    """
    from pystreed import STreeDRegressor
    from sklearn.ensemble import RandomForestRegressor

    Y = targets(case)
    centred = Y - Y.mean(axis=0)
    y = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    B, train = _yes_or_no(_predictors(case, new), y), np.arange(len(y))
    forest = RandomForestRegressor(30, max_leaf_nodes=32, max_features=0.3, max_samples=min(len(y), 5_000))
    uses = forest.set_params(random_state=0).fit(B[train], y).feature_importances_
    B = B[:, np.argsort(-uses)[:_STREED_FEATURES]]

    def predicted(rows: np.ndarray, n_leaves: int) -> np.ndarray:
        depth = min(_STREED_DEPTH, n_leaves - 1)
        limits = {"max_num_nodes": n_leaves - 1, "min_leaf_node_size": 7, "time_limit": _STREED_SECONDS}
        tree = STreeDRegressor(max_depth=depth, cost_complexity=0.0, **limits)
        return tree.fit(B[rows], y[rows] / y.std()).predict(B) * y.std()

    def error(n_leaves: int) -> float:
        held = train[::4]
        return float(((predicted(np.delete(train, held), n_leaves)[held] - y[held]) ** 2).sum())

    # On many rows the largest is the best.
    size = min((4, 6, 9, most_leaves), key=error) if len(y) < 5_000 else most_leaves
    return np.unique(predicted(train, size), return_inverse=True)[1]


def _yes_or_no(rows: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Each column at its deciles. A level stands for its mean outcome, so that a feature is a set of levels."""
    features = []
    for _, values in rows.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            codes = values.cat.codes
            values = codes.map(pd.Series(y).groupby(codes[: len(y)]).mean()).fillna(0)
        seen = values[: len(y)].dropna()
        cuts = np.unique(seen) if seen.nunique() <= 10 else np.unique(seen.quantile(np.arange(1, 20, 2) / 20))
        features += [(values > cut).to_numpy() for cut in cuts if cut < seen.max()]
    return np.array(features, np.int32).T


def _predictors(case: Case, new: pd.DataFrame) -> pd.DataFrame:
    rows = pd.concat([case.frame, new], ignore_index=True).drop(columns=case.target)
    days = {
        name: (values - pd.Timestamp(0)).dt.days for name, values in rows.items() if values.dtype.kind == "M"
    }
    return rows.assign(**days).astype(dict.fromkeys(rows.select_dtypes("bool"), int))
