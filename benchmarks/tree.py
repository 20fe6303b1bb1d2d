"""Single trees beside scikit-learn and R's rpart, and the memory that a fit takes.

Our times include encoding the table, and may use every core; neither peer can use more than one.
scikit-learn is handed numbers, with levels as codes. rpart gets factors, and no surrogate or competitor splits.
Loss is the squared error (for classes, the Brier score) on every fifth row, which is held out.

    python -m benchmarks.tree [--full] [exact] [pruned] [memory]
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import core
from benchmarks.harness import (
    TASKS,
    Case,
    generated,
    geometric_mean,
    numeric,
    print_head,
    print_row,
    real_tables,
    run_r,
    timed,
    traced,
)
from core.arrays import Floats
from core.methods.cart import TreeModel

SHALLOW = 5
LEAF_ROWS = 7

_RPART = """
library(rpart); set.seed(0)
if ({is_class}) train$outcome <- factor(train$outcome)
for (name in names(train)) if (is.factor(test[[name]])) test[[name]] <- factor(test[[name]], levels(train[[name]]))
control <- rpart.control(cp=0, minbucket={leaf}, minsplit={leaf} * 2, xval=10, maxcompete=0, maxsurrogate=0)
fit <- timed(function() rpart(outcome ~ ., train, control=control))
path <- fit$result$cptable; least <- which.min(path[, 'xerror'])
chosen <- which(path[, 'xerror'] <= path[least, 'xerror'] + path[least, 'xstd'])[1]
said <- as.matrix(predict(prune(fit$result, cp=path[chosen, 'CP'] * 1.000001), test))
cat(fit$seconds, path[chosen, 'nsplit'] + 1, mean((said[, ncol(said)] - test$outcome)^2) * (1 + {is_class}))
"""


def cases(most_rows: int) -> Iterator[Case]:
    sizes = [n_rows for n_rows in (1_000, 10_000, 100_000, 1_000_000) if n_rows <= most_rows]
    for case in [*real_tables(1000), *(generated(n * 5 // 4, task) for n in sizes for task in TASKS)]:
        yield case.with_class_codes()


def loss(case: Case, said: Floats, y: pd.Series) -> float:
    return float(np.mean((said - y.to_numpy()) ** 2)) * (2 if case.task == "classification" else 1)


def own_loss(case: Case, model: TreeModel, test: pd.DataFrame) -> float:
    return loss(case, model.estimate(model.schema.encode(test))[:, -1], test[case.target])


def exact_tree(case: Case, depth: int | None) -> float:
    (train, test), is_class = case.split(), case.task == "classification"
    seconds, model = timed(
        lambda: core.fit("tree", train, case.target, case.task, prune=None, max_depth=depth)
    )
    X, new = (numeric(part.drop(columns=case.target)) for part in (train, test))
    peer = (DecisionTreeClassifier if is_class else DecisionTreeRegressor)(max_depth=depth, random_state=0)
    peer_seconds, _ = timed(lambda: peer.fit(X, train[case.target]))
    peer_loss = loss(
        case, peer.predict_proba(new)[:, 1] if is_class else peer.predict(new), test[case.target]
    )
    ratio = peer_seconds / seconds
    print_row(
        case.name,
        len(train),
        depth or "full",
        seconds,
        peer_seconds,
        round(ratio, 1),
        own_loss(case, model, test),
        peer_loss,
    )
    return ratio


def pruned_tree(case: Case) -> float:
    train, test = case.split()
    seconds, model = timed(
        lambda: core.fit("tree", train, case.target, case.task, min_samples_leaf=LEAF_ROWS)
    )
    frames = {}
    for name, part in (("train", train), ("test", test)):
        dates = numeric(part.select_dtypes("datetime"))
        frames[name] = part.assign(**dict(dates.items())).rename(columns={case.target: "outcome"})
    script = _RPART.format(is_class=int(case.task == "classification"), leaf=LEAF_ROWS)
    peer_seconds, peer_leaves, peer_loss = run_r(script, **frames)
    ratio, leaves = peer_seconds / seconds, (model.tree.n_leaves, int(peer_leaves))
    print_row(
        case.name,
        len(train),
        seconds,
        peer_seconds,
        round(ratio, 1),
        *leaves,
        own_loss(case, model, test),
        peer_loss,
    )
    return ratio


def peak_memory(task: str, prune: str | None) -> float:
    """The most that a fit holds at once, in multiples of the table as float64. Kernels allocate nothing."""
    frame = generated(1_000_000, task).frame
    seconds, peak, model = traced(lambda: core.fit("tree", frame, "y", task, prune=prune))
    ratio = peak / (8 * 20 * len(frame))
    print_row(task, "default" if prune else "full, unpruned", model.tree.n_leaves, seconds, round(ratio, 2))
    return ratio


def summary(ratios: list[float]) -> str:
    return f"geometric mean {geometric_mean(ratios):.1f}, worst {min(ratios):.1f}"


def main(arguments: list[str]) -> None:
    full, parts = "--full" in arguments, set(arguments) - {"--full"} or {"exact", "pruned", "memory"}
    warm = generated(100, "regression").frame
    core.fit("tree", warm, "y").predict(warm)
    core.fit("tree", warm.assign(y=warm["y"] > 14), "y")
    results = []
    if "exact" in parts:
        print()
        print_head("table", "rows", "depth", "ours, s", "scikit-learn, s", "×", "our loss", "scikit-learn's")
        ratios = [exact_tree(case, depth) for case in cases(1_000_000) for depth in (SHALLOW, None)]
        results.append(f"An exact tree, times scikit-learn's speed: {summary(ratios)}")
    if "pruned" in parts:
        print()
        print_head(
            "table", "rows", "ours, s", "rpart, s", "×", "our leaves", "rpart's", "our loss", "rpart's"
        )
        ratios = [pruned_tree(case) for case in cases(1_000_000 if full else 100_000)]
        results.append(f"With 10-fold cross-validation of the path, times rpart's speed: {summary(ratios)}")
    if "memory" in parts:
        print()
        print_head("1,000,000 × 20", "tree", "leaves", "seconds", "peak extra memory, × the table")
        peak = max(peak_memory(task, prune) for task in TASKS for prune in ("1se", None))
        results.append(f"Peak extra memory, times the table as float64: at most {peak:.2f}")
    print("", *results, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
