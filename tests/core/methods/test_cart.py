"""The decision tree as users meet it: worked examples, known pitfalls, rules and SQL."""

import numpy as np
import pandas as pd
import pytest

import core
from core.data.dataset import Dataset
from core.methods.cart import TREE
from core.tree.grow.grower import candidates
from tests import shared_data
from tests.databases import query, same_predictions
from tests.untidy_tables import untidy_table


def unpruned(x, y=(0, 0, 1, 1), task=None, **settings):
    return core.fit("tree", pd.DataFrame({"x": x, "y": y}), "y", task, prune=None, **settings)


def texts(model):
    return [(rule.text, rule.n_rows, rule.prediction) for rule in model.rules()]


def test_play_tennis_has_the_textbook_gains_with_a_child_for_each_level():
    frame, target, _ = shared_data.table("play_tennis.csv")
    data = Dataset.from_frame(frame, target)
    model = TREE.fit(data, {"prune": None, "criterion": "entropy", "categories": "each"})
    found = candidates(model.recipe.code(data), data.y, 2, model.recipe.growth)
    gains = {data.schema[each.split.column].name: round(each.gain, 3) for each in found}
    assert gains == {"outlook": 0.247, "humidity": 0.152, "windy": 0.048, "temperature": 0.029}
    assert (round(model.tree.impurity[0], 3), len(model.tree.children(0)), model.tree.n_leaves) == (
        0.94,
        3,
        5,
    )


def test_hitters_has_the_textbook_three_leaves():
    frame = shared_data.table("hitters.csv")[0]
    frame = frame[["Years", "Hits"]].assign(y=np.log(frame["Salary"]))
    rules = core.fit("tree", frame, "y", prune=None, max_leaf_nodes=3).rules()
    assert [(rule.text, round(rule.prediction, 3)) for rule in rules] == [
        ("Years is 4 or less", 5.107),
        ("Years is over 4 and Hits is 117 or less", 5.998),
        ("Years is over 4 and Hits is over 117", 6.74),
    ]


def test_entropy_falls_where_the_error_rate_does_not():
    x, y = np.repeat([0, 0, 1, 1], [12, 8, 8, 2]), np.repeat([0, 1, 0, 1], [12, 8, 8, 2])
    assert unpruned(x, y, criterion="misclassification").tree.gains[0] == 0
    assert unpruned(x, y, criterion="entropy").tree.gains[0] > 0
    x, y = np.repeat([0, 0, 1, 1], [75, 25, 25, 75]), np.repeat([0, 1, 0, 1], [75, 25, 25, 75])
    assert unpruned(x, y, criterion="entropy").tree.gains[0] / 200 == pytest.approx(0.189, abs=5e-4)


def test_close_values_stay_apart():
    assert texts(unpruned(1_700_000_000 + np.arange(4))) == [
        ("x is 1,700,000,001 or less", 2, 0),
        ("x is over 1,700,000,001", 2, 1),
    ]


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e100, 0), (1e-100, 0), (1, 2.0**30)])
def test_the_outcomes_units_change_nothing(scale, shift):
    frame = untidy_table(300, 1, 0).assign(y=lambda rows: (rows.y * 64).round() / 64)
    for prune in (None, "1se"):
        plain = core.fit("tree", frame, "y", prune=prune)
        scaled = core.fit("tree", frame.assign(y=frame.y * scale + shift), "y", prune=prune)
        assert [rule.sql for rule in scaled.rules()] == [rule.sql for rule in plain.rules()]


@pytest.mark.parametrize("method", ["tree", "boosting"])
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_an_outcome_whose_squares_no_float_holds_is_refused(method, scale):
    with pytest.raises(core.InputError, match="other units"):
        core.fit(method, untidy_table(100, 1, 0).assign(y=lambda rows: rows.y * scale), "y")


def test_the_printed_cut_is_the_models_cut_and_a_row_on_it_goes_left():
    model, on_the_cut = unpruned([0.001, 0.002, 0.003, 0.004]), pd.DataFrame({"x": [0.0025, 0.0025000001]})
    assert texts(model)[0] == ("x is 0.0025 or less", 2, 0)
    assert model.predict(on_the_cut).tolist() == [0, 1]
    assert same_predictions(model, on_the_cut)


def test_missing_rows_are_counted_once_and_the_edge_says_where_they_go():
    model = unpruned([1, 2, 3, 4, np.nan], [0, 0, 1, 1, 1])
    assert texts(model) == [("x is 2 or less", 2, 0), ("x is over 2, or missing", 3, 1)]
    assert texts(unpruned([1, 2, np.nan, np.nan])) == [("x is not missing", 2, 0), ("x is missing", 2, 1)]


def test_gaps_and_levels_that_training_never_saw_go_to_the_larger_child():
    for y in ([0, 1, 1], [1, 1, 0]):
        assert unpruned([1, 2, 3], y).predict(pd.DataFrame({"x": [np.nan]})).tolist() == [1]
    for x, larger in ((list("abb"), 1), (list("aab"), 0)):
        model, new = unpruned(x, [ord(each) - 97 for each in x]), pd.DataFrame({"x": ["c", None]})
        assert model.predict(new).tolist() == [larger, larger]
        assert same_predictions(model, new)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]])
def test_class_names_follow_their_rows(order):
    model = unpruned(np.arange(4)[order], np.array(["yes", "yes", "no", "no"])[order])
    assert [rule.prediction for rule in model.rules()] == ["yes", "no"]


def test_a_hundred_towns_and_three_classes_fit_with_short_labels():
    towns = np.repeat(np.arange(100), 3)
    model = unpruned([f"town {each}" for each in towns], towns % 3)
    assert model.tree.n_leaves == 3
    assert not model.tree.impurity[model.tree.leaves].any()
    assert all(len(rule.brief) < 70 for rule in model.rules())


@pytest.mark.parametrize("method", ["tree", "boosting"])
@pytest.mark.parametrize("seed", range(5))
def test_many_levels_do_not_win_by_chance(method, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 2000)
    frame = pd.DataFrame(
        {"code": rng.integers(0, 500, 2000).astype(str), "flag": y ^ (rng.random(2000) > 0.65), "y": y}
    )
    model = core.fit(method, frame, "y")
    trees = [model.tree] if method == "tree" else list(model.ensembles[0])
    assert {column for tree in trees for column in tree.column.tolist()} == {-1, 1}
    assert core.fit("tree", frame, "y", prune=None, correct_levels=False).tree.column[0] == 0


@pytest.mark.parametrize("method", ["tree", "boosting"])
def test_thousands_of_levels_that_matter_are_used(method):
    rng = np.random.default_rng(0)
    level, effects = rng.integers(0, 5000, 40_000), rng.normal(size=5000)
    frame = pd.DataFrame(
        {
            "level": level.astype(str),
            "x": rng.random(40_000),
            "y": effects[level] + rng.normal(0, 0.3, 40_000),
        }
    )
    model, test = core.fit(method, frame[:30_000], "y"), frame[30_000:]
    assert np.mean((model.predict(test) - test.y) ** 2) < 0.3


def test_a_label_leaves_out_levels_that_cannot_get_there():
    model = unpruned(["S", "M", "L"], [1, 2, 10], "regression")
    labels = [model.tree.condition(node, model.schema).text for node in range(1, 5)]
    assert sorted(labels) == ["x is L", "x is M", "x is M or S", "x is S"]


@pytest.mark.parametrize("x", [[1, 1, 1, 1], [np.nan] * 4, ["a"] * 4, [None] * 4])
def test_a_column_that_never_varies_gives_one_node(x):
    for model in (unpruned(x), core.fit("tree", pd.DataFrame({"x": x, "y": [0, 0, 1, 1]}), "y")):
        assert texts(model) == [("All rows", 4, 0)]
        assert model.to_sql() == "0"


@pytest.mark.parametrize("y", [[0, 1], [0.5, 7.25, 3.5], [*"aaaaaaab"], [*"abcdefghijklmnopqrstuvwxyz"]])
def test_tiny_tables_and_classes_of_one_row_fit(y):
    frame = pd.DataFrame({"x": range(len(y)), "y": y})
    assert sum(rule.n_rows for rule in core.fit("tree", frame, "y").rules()) == len(y)
    assert unpruned(frame.x, y).predict(frame).tolist() == y


@pytest.mark.parametrize(
    ("width", "settings"),
    [
        (1, {}),
        (2, {"categories": "each"}),
        (5, {"categories": "single"}),
        (3, {"cuts": "quantile"}),
        (2, {"cuts": "even", "n_bins": 5}),
        (1, {"leaf": "linear"}),
    ],
)
def test_each_rule_selects_exactly_its_leafs_rows_in_sql(width, settings):
    frame = untidy_table(500, width, 4)
    model = core.fit("tree", frame, "y", prune=None, max_leaf_nodes=80, correct_levels=False, **settings)
    new = untidy_table(300, width, 5).replace({"town 3": "new town", "e": "new kind"})
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.05 * (new.columns != "flag"))
    rows, rules = pd.concat([frame, new]), model.rules()
    leaves = [node for node in model.tree.walk() if model.tree.is_leaf[node]]
    expected = model.tree.apply(model.schema.encode(rows))[:, None] == leaves
    assert expected[:500].sum(axis=0).tolist() == [rule.n_rows for rule in rules]
    for found in query(rows, [f"CASE WHEN {rule.sql} THEN 1 ELSE 0 END" for rule in rules]):
        assert (found.to_numpy() == expected).all()
    assert same_predictions(model, rows)


def test_the_sql_of_a_very_deep_tree_runs():
    frame = pd.DataFrame({"x": np.arange(2500), "y": np.arange(2500) % 2})
    model = core.fit("tree", frame, "y", prune=None)
    assert model.tree.depths.max() > 2000
    assert same_predictions(model, frame)


def test_smoothed_rates_add_one_row_of_each_class():
    model = unpruned([1, 2, 3, 4, 5], [0, 0, 0, 1, 1], leaf="smoothed")
    assert model.predict_proba(pd.DataFrame({"x": [1, 5]}))[:, 1] == pytest.approx([1 / 5, 3 / 4])


def test_a_leaf_can_predict_its_most_common_value():
    model = unpruned([1] * 4 + [2] * 3, [1, 1, 2, 9, 50, 70, 70], "regression", leaf="mode")
    assert [rule.prediction for rule in model.rules()] == [1, 70]


def test_linear_leaves_are_each_leafs_least_squares_fit():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.random(400), "b": rng.normal(1e6, 1, 400), "group": rng.choice(["p", "q"], 400)}
    )
    frame["y"] = np.where(frame.group == "p", 20 + 3 * frame.a, frame.b - 1e6 - frame.a) + rng.normal(
        0, 0.1, 400
    )
    model = core.fit("tree", frame, "y", leaf="linear")
    assert model.tree.n_leaves == 2
    for _, rows in frame.groupby("group"):
        design = np.column_stack([np.ones(len(rows)), rows.a, rows.b - 1e6])
        assert model.predict(rows) == pytest.approx(design @ np.linalg.lstsq(design, rows.y)[0], abs=1e-6)


def test_a_level_too_small_for_a_leaf_joins_the_largest():
    x = np.repeat([*"abcd"], [9, 6, 5, 1])
    model = unpruned(x, pd.factorize(x)[0] * 1.5, "regression", categories="each", min_samples_leaf=3)
    assert [(rule.text, rule.n_rows) for rule in model.rules()] == [
        ("x is a or d", 10),
        ("x is b", 6),
        ("x is c", 5),
    ]


def test_a_fit_reports_rising_progress_and_can_be_stopped():
    data, shares = Dataset.from_frame(untidy_table(9000, 2, 0), "y"), []
    TREE.fit(data, progress=shares.append)
    assert len(shares) > 10
    assert shares == sorted(shares)
    with pytest.raises(ZeroDivisionError):
        TREE.fit(data, progress=lambda share: 1 / (share < 0.3))
