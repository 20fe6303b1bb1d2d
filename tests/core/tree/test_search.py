"""The grower's limits, weights, threads, codes and cuts. test_search_oracle.py checks that splits are best."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core.data.dataset import Dataset
from core.runtime.threads import single_thread
from core.tree.grow import row_order
from core.tree.grow.coded_table import DAYS, NUMBER, SECONDS, CodedTable
from core.tree.grow.grower import Growth, grow
from core.tree.search.thresholds import round_cut
from tests.untidy_tables import untidy_table


def prepared(frame, task=None, **coding):
    data = Dataset.from_frame(frame, "y", task)
    return data, CodedTable.of(data.X, data.schema, **coding)


@pytest.mark.parametrize(
    ("width", "criterion"), [(1, "squared_error"), (2, "gini"), (2, "entropy"), (12, "gini")]
)
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 5},
        {"max_leaf_nodes": 25},
        {"min_samples_leaf": 150},
        {"min_samples_split": 900},
        {"min_impurity_decrease": 0.003},
    ],
)
def test_the_training_loss_is_scikit_learns(width, criterion, limits):
    rng = np.random.default_rng(2)
    X = rng.integers(0, 10**6, (8000, 5)) / 2**20
    y = np.sin(5 * X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(0, 0.3, 8000)
    y = y if width == 1 else np.argsort(np.argsort(y)) * width // 8000
    data, table = prepared(pd.DataFrame(X).assign(y=y), "regression" if width == 1 else "classification")
    tree = grow(table, data.y, width, Growth(criterion, **limits))
    peer = (DecisionTreeRegressor if width == 1 else DecisionTreeClassifier)(criterion=criterion, **limits)
    # scikit-learn breaks ties between columns at random.
    peers = (peer.set_params(random_state=seed).fit(X, y).tree_ for seed in range(10))
    expected = ((each.impurity * each.n_node_samples)[each.children_left < 0].sum() for each in peers)
    assert pytest.approx((tree.impurity * tree.weight)[tree.leaves].sum()) in expected


@pytest.mark.parametrize("width", [1, 2, 5])
def test_weights_act_as_repeated_rows_and_their_scale_changes_nothing(width):
    frame = untidy_table(500, width, 3)
    counts = np.random.default_rng(0).integers(1, 4, 500)
    growth = Growth(correct_levels=False)
    data, table = prepared(frame)
    repeated, repeated_table = prepared(frame.loc[frame.index.repeat(counts)])
    expected = grow(repeated_table, repeated.y, width, growth).apply(data.X)
    for weights in (counts, 3 * counts, counts * 1e-7):
        assert (grow(table, data.y, width, growth, weights).apply(data.X) == expected).all()


@pytest.mark.parametrize("max_features", [None, 2])
def test_the_tree_is_the_same_on_any_number_of_threads(max_features):
    data, table = prepared(untidy_table(20_000, 3, 0))
    shared = grow(table, data.y, 3, Growth(max_features=max_features), seed=4)
    with single_thread():
        alone = grow(table, data.y, 3, Growth(max_features=max_features), seed=4)
    assert (shared.nodes == alone.nodes).all()
    assert (shared.value == alone.value).all()


def test_columns_are_drawn_evenly_and_drawing_goes_on_past_constant_ones():
    x = np.arange(50.0)
    data, table = prepared(pd.DataFrame({"a": x, "b": 0, "c": x, "d": x, "e": 1, "y": x}))
    roots = [
        grow(table, data.y, 1, Growth(max_depth=1, max_features=1), seed=s).column[0] for s in range(600)
    ]
    assert np.bincount(roots, minlength=5) == pytest.approx([200, 0, 200, 200, 0], rel=0.2)


@pytest.mark.parametrize("n_values", [1, 3, 200, 249, 250, 251, 5000])
def test_codes_keep_the_order_and_the_ties_of_the_values(n_values):
    rng = np.random.default_rng(0)
    x = rng.permutation(np.resize([np.nan, 0.0, -0.0, *rng.normal(size=n_values)], 1000))
    codes = prepared(pd.DataFrame({"x": x, "y": range(1000)}))[1].codes[0]
    assert codes.tolist() == pd.Series(x).rank(method="dense").fillna(0).tolist()


@pytest.mark.parametrize("n_close", [2, 20, 900])
def test_values_that_differ_only_in_their_last_bits_are_ranked_apart(n_close):
    """Sort keys drop those bits. A few such values are put right one by one, and many by another sort."""
    rng = np.random.default_rng(0)
    close = 1 + np.arange(n_close) * 2.0**-52
    extremes = [np.nan, np.nan, 0.0, -0.0, 5e-324, -5e-324, np.finfo(float).min, np.finfo(float).max]
    x = rng.permutation([*close, *close, *-close, *extremes, *rng.normal(size=1000)])
    codes = prepared(pd.DataFrame({"x": x, "y": range(len(x))}))[1].codes[0]
    assert np.array_equal(codes, np.where(np.isnan(x), 0, np.unique(x, return_inverse=True)[1] + 1))


def test_splits_are_numbered_best_first():
    data, table = prepared(untidy_table(400, 1, 1).drop(columns="town"))
    full = grow(table, data.y, 1, Growth())
    for n_leaves in (1, 2, 7, 30):
        limited = grow(table, data.y, 1, Growth(max_leaf_nodes=n_leaves))
        assert (limited.apply(data.X) == full.after(n_leaves - 1).apply(data.X)).all()


@pytest.mark.parametrize(("cuts", "edges"), [("even", [2500, 5000, 7500]), ("quantile", [625, 2500, 5625])])
def test_binned_cuts_part_the_rows_only_at_the_bins_edges(cuts, edges):
    x = np.arange(101.0) ** 2
    data, table = prepared(pd.DataFrame({"x": x, "y": x}), cuts=cuts, n_bins=4)
    tree = grow(table, data.y, 1, Growth())
    found = [(x <= tree.split(node).cut).sum() for node in tree.split_order]
    assert sorted(found) == pytest.approx([(x <= edge).sum() for edge in edges], abs=cuts == "quantile")


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (4, 5, 4),
        (0.002, 0.003, 0.0025),
        (0.2, 0.1 + 0.2, 0.25),
        (100, 118, 110),
        (117, 118, 117),
        (93, 118, 100),
        (-3, 50, 0),
        (1.21, 1.29, 1.25),
        (-5, -4, -5),
        (-1e308, 1.7e308, 0),
        (3e-20, 5e-20, 4e-20),
    ],
)
def test_a_cut_has_the_fewest_digits_and_is_nearest_the_middle(low, high, cut):
    assert round_cut(float(low), float(high), NUMBER) == pytest.approx(cut, rel=1e-15, abs=0)


def test_no_number_in_the_gap_has_fewer_digits_than_the_cut():
    rng = np.random.default_rng(0)
    for _ in range(3000):
        first, places = int(rng.integers(-(10**5), 10**5)), int(rng.integers(0, 7))
        past = first + int(rng.choice([1, 2, 10, 37, 100, 4000]))
        zeros = next((z for z in range(6, -1, -1) if (first // 10**z + 1) * 10**z < past), -1)
        low, high = first / 10**places, past / 10**places
        cut = round_cut(low, high, NUMBER)
        if low.is_integer() and high == low + 1:
            assert cut == low
        else:
            assert float(np.float32(low)) < cut < float(np.float32(high))
        assert cut == round(cut, places - zeros)


def test_cuts_hold_between_the_closest_floats_and_fall_on_round_times():
    for low in (1.0, 5e-324, 1e300, -0.1):
        assert round_cut(low, np.nextafter(low, np.inf), NUMBER) == low
    assert round_cut(10.0, 20.0, DAYS) == 15
    assert round_cut(80_000.0, 99_000.0, SECONDS) == 86_399
    assert round_cut(3000.0, 3700.0, SECONDS) == 3599


@pytest.mark.parametrize("cuts", ["exact", "quantile"])
@pytest.mark.parametrize("n_classes", [1, 2, 5])
def test_rows_ordered_for_the_cache_give_the_same_tree(monkeypatch, n_classes, cuts):
    monkeypatch.setattr(row_order, "_LEAST_ROWS", 1_000)
    monkeypatch.setattr(row_order, "_PILOT_ROWS", 1_000)
    frame = untidy_table(3_000, n_classes, 0)
    (data, plain), (_, table) = (prepared(frame, cuts=cuts) for _ in range(2))
    moved = row_order.clustered(table, data.y, n_classes)
    assert (moved.codes != plain.codes).mean() > 0.3
    weights, leaves = np.random.default_rng(0).poisson(1, len(data)), np.zeros((2, len(data)), np.uint32)
    one, other = (
        grow(each, data.y, n_classes, Growth(min_samples_leaf=3, max_features=3), weights, leaves=own)
        for each, own in zip((plain, moved), leaves, strict=True)
    )
    assert one.nodes.tolist() == other.nodes.tolist()
    assert other.value == pytest.approx(one.value)
    assert (leaves[0] == leaves[1]).all()
