"""The opening tree beside other trees of at most twelve leaves, on real tables.

Skill is the share of guessing's squared error, or Brier score, that a tree removes on the held-out rows of
`benchmarks.defaults`. CART is pruned by the one-standard-error rule, and then to twelve leaves. Agreement is the
adjusted Rand index of the groups that the trees of two random halves put all rows in. The peers take minutes, so their
results are kept in the JSON file given by `--keep`, and read from there.

    python -m benchmarks.opening_tree [tuning|aside|all|fresh] [--keep FILE]
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.defaults import folds
from benchmarks.harness import Case, geometric_mean, print_head, print_row
from benchmarks.real_tables import cases
from benchmarks.small_tree_peers import ctree_leaves, streed_leaves, targets
from core.data.dataset import Dataset
from core.findings.evidence import Evidence
from core.methods.cart import TREE, TreeModel
from core.methods.cart.model import OPENING_LEAVES
from core.methods.cart.opening import opening_tree

_HALVINGS = 4
Predictor = Callable[[Case, pd.DataFrame], np.ndarray]
Grower = Callable[[Dataset], TreeModel]


def cart(data: Dataset) -> TreeModel:
    return cast(TreeModel, TREE.fit(data)).revised(data, None)


def opening(data: Dataset) -> TreeModel:
    return opening_tree(Evidence(data))


def _dataset(case: Case) -> Dataset:
    return Dataset.from_frame(case.frame, case.target, case.task)


def _own(grow: Grower, train: Case, test: pd.DataFrame) -> np.ndarray:
    model = grow(_dataset(train))
    return model.estimate(model.schema.encode(test))


def _peer(leaves_of: Callable[..., np.ndarray], train: Case, test: pd.DataFrame) -> np.ndarray:
    seen, new = np.split(leaves_of(train, test, OPENING_LEAVES), [len(train.frame)])
    return pd.DataFrame(targets(train)).groupby(seen).mean().loc[new].to_numpy()


def skill(case: Case, predict: Predictor) -> float:
    Y, errors = targets(case), np.zeros(2)
    for train, test in folds(case):
        estimates = predict(replace(case, frame=train), test), Y[train.index].mean(axis=0)
        errors += [((each - Y[test.index]) ** 2).sum() for each in estimates]
    return float(1 - errors[0] / errors[1])


def agreement(case: Case, grow: Grower) -> float:
    data, found = _dataset(case), []
    for seed in range(_HALVINGS):
        is_first = np.random.default_rng(seed).permutation(len(data)) % 2 == 0
        groups = [grow(data.take(half)).tree.apply(data.X) for half in (is_first, ~is_first)]
        found.append(adjusted_rand_score(*groups) if all(map(np.ptp, groups)) else 0.0)
    return float(np.mean(found))


PEERS: dict[str, Callable[[Case], float]] = {
    "CART": partial(skill, predict=partial(_own, cart)),
    "ctree": partial(skill, predict=partial(_peer, ctree_leaves)),
    "STreeD": partial(skill, predict=partial(_peer, streed_leaves)),
    "CART's agreement": partial(agreement, grow=cart),
}


def main(half: str, keep: Path | None) -> None:
    kept = json.loads(keep.read_text("utf-8")) if keep and keep.exists() else {}
    print_head("table", "rows", "skill", *PEERS, "agreement")
    found = []
    for case in cases(half):
        for name, measure in PEERS.items():
            if name not in kept.setdefault(case.name, {}):
                kept[case.name][name] = measure(case)
        if keep:
            keep.write_text(json.dumps(kept, indent=1), "utf-8")
        peers = {name: kept[case.name][name] for name in PEERS}
        own = skill(case, partial(_own, opening)), agreement(case, opening)
        found.append({"skill": own[0], **peers, "agreement": own[1]})
        print_row(case.name, len(case.frame), *found[-1].values())
    table = pd.DataFrame(found)
    print_row("mean", "", *table.mean())
    print()
    for name in PEERS:
        ours, theirs = table["agreement" if "agreement" in name else "skill"], table[name]
        ratios = (ours / theirs)[(theirs > 0) & (ours > 0)]
        print(
            f"over {name}: ratio of means {ours.mean() / theirs.mean():.3f}, geometric mean of {len(ratios)} ratios "
            f"{geometric_mean(ratios):.3f}, ahead on {(ours > theirs).sum()} of {len(table)} tables"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("half", nargs="?", default="all", choices=["tuning", "aside", "all", "fresh"])
    parser.add_argument("--keep", type=Path)
    main(**vars(parser.parse_args()))
