"""The opening tree predicts better than CART, and has no split that the rows do not bear out."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from benchmarks.answer_tables import rdataset
from core.data.dataset import Dataset
from core.data.roles import Roles
from core.export import sql
from core.findings.evidence import Evidence
from core.findings.tested_tree import TestedGrower as Grower
from core.findings.tested_tree import least_leaf_rows
from core.methods.cart import TREE
from core.methods.cart.opening import opening_tree


def opened(frame, target="y", **roles):
    return opening_tree(Evidence(Dataset.from_frame(frame, target, roles=Roles(**roles) if roles else None)))


def smooth(seed, n_rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 8)), columns=list("abcdefgh"))
    truth = frame["a"] + 0.8 * frame["b"] + 0.6 * frame["c"] + 0.5 * frame["d"]
    return frame.assign(y=truth + rng.normal(0, 2.5, n_rows)), truth


def test_it_is_nearer_the_truth_than_cart_at_its_best_size():
    (new, truth), errors = smooth(99, 5_000), np.zeros(2)
    for seed in range(6):
        data = Dataset.from_frame(smooth(seed, 800)[0], "y")
        models = opening_tree(Evidence(data)), TREE.fit(data, {"prune": "min"})
        errors += [((model.predict(new) - truth) ** 2).mean() for model in models]
    assert errors[0] < 0.8 * errors[1]


def test_it_looks_past_a_split_that_gains_most_at_first():
    """Greedily, the blurred copy comes first, and all that it gets wrong must then be mended on both sides."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(20_000, 2)), columns=["a", "b"])
    both = frame["a"] + frame["b"]
    frame = frame.assign(blur=both + rng.normal(0, 0.3, 20_000), y=both + rng.normal(0, 0.1, 20_000))
    grower = Grower(Evidence(Dataset.from_frame(frame, "y")))
    assert grower.grow([0, 1, 2], 4, 25).column[0] == 2
    assert set(grower.distil([0, 1, 2], 4).column) == {0, 1, -1}


@pytest.mark.parametrize(
    ("table", "target"),
    [
        ("modeldata/attrition", "Attrition"),
        ("AER/CPS1985", "wage"),
        ("MASS/fgl", "type"),
        ("datasets/mtcars", "mpg"),
    ],
)
def test_the_plain_figures_bear_out_every_split(table, target):
    evidence = Evidence(data := Dataset.from_frame(rdataset(table), target))
    tree = opening_tree(evidence).tree
    assert 2 < tree.n_leaves <= 12
    assert set(tree.column[tree.split_order]) <= set(evidence.columns)
    assert tree.n_rows.min() >= least_leaf_rows(len(data))
    splits = tree.split_order
    assert (tree.gains[splits] > 2 * tree.impurity[splits]).all()


def test_it_mostly_stops_where_the_pattern_ends():
    sizes = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"a": rng.random(1_000), "b": rng.choice(list("uvwxyz"), 1_000)})
        mean = (frame["a"] > 0.5) * (1 + (frame["b"] < "x"))
        sizes.append(opened(frame.assign(y=mean + rng.normal(0, 1, 1_000))).tree.n_leaves)
    assert min(sizes) == 3
    assert sizes.count(3) >= 15


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_a_clean_rule_is_found_exactly_and_not_steadied(n_rows):
    frame = pd.DataFrame(np.random.default_rng(0).random((n_rows, 2)), columns=["a", "b"])
    frame["y"] = 7.5 * ((frame["a"] > 0.371) & (frame["b"] > 0.613))
    model = opened(frame.assign(y=frame["y"] > 0))
    assert model.tree.n_leaves == 3
    assert model.predict_proba(frame)[:, 1] == pytest.approx(frame["y"] / 7.5)


def test_boxes_are_plain_and_every_form_of_the_prediction_is_steadied():
    frame, _ = smooth(0, 500)
    model = opened(frame)
    X = model.schema.encode(frame)
    plain, predicted = frame["y"].groupby(model.tree.apply(X)).transform("mean"), model.predict(frame)
    assert model.tree.value[model.tree.apply(X), 0] == pytest.approx(plain)
    assert 0.6 * plain.std() < predicted.std() < 0.97 * plain.std()
    query = f"SELECT {model.write_sql(sql.Writer())} FROM frame"
    assert duckdb.sql(query).df().iloc[:, 0].to_numpy() == pytest.approx(predicted)
    assert sorted(rule.prediction for rule in model.rules()) == np.unique(predicted).tolist()


def test_a_count_gives_the_tree_of_repeated_rows():
    frame, _ = smooth(0, 300)
    counts = np.random.default_rng(0).integers(1, 3, 300)
    counted, repeated = (
        opened(frame.assign(n=counts), count="n"),
        opened(frame.loc[frame.index.repeat(counts)]),
    )
    assert counted.tree.n_leaves > 2
    assert counted.predict(frame) == pytest.approx(repeated.predict(frame))


def test_a_column_of_very_many_levels_is_split_by_its_common_ones():
    rng = np.random.default_rng(0)
    codes = np.concatenate([rng.integers(590, 600, 3_000), rng.integers(590, size=2_000)])
    frame = pd.DataFrame(
        {"shop": [f"s{code:03}" for code in codes], "y": (codes >= 595) + rng.normal(0, 0.1, 5_000)}
    )
    assert np.corrcoef(opened(frame).predict(frame), codes >= 595)[0, 1] > 0.99
