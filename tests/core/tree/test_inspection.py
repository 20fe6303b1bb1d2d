import numpy as np
import pandas as pd
import pytest

from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.data.dataset import Dataset
from core.methods.cart import TREE, TreeModel
from core.methods.cart.branches import node_candidates
from core.methods.cart.stability import split_stability
from core.tree.edit import operations
from core.tree.inspect import nodes, paths
from core.tree.inspect.segments import Segments
from core.tree.node_statistics import measured
from core.tree.split import Split
from core.tree.tree import Tree
from core.validation import metrics
from tests import shared_data
from tests.hand_trees import dataset, hand_tree, mixed
from views.tree.growth import losses_by_split

SCORINGS = [
    ("regression", "squared_error"),
    *(("classification", c) for c in ("gini", "entropy", "misclassification")),
]


@pytest.mark.parametrize(("task", "criterion"), SCORINGS)
def test_each_point_of_a_gain_curve_is_what_that_split_gains(task, criterion):
    data = dataset(mixed(task, n_rows=60))
    for column in data.schema:
        curve = nodes.gain_curve(data, column, criterion)
        for place, gain in enumerate(curve.gains):
            split = operations.on_curve(data, curve, place)
            stump = measured(Tree.blank(data.outcome.width, split), data, criterion)
            assert stump.gains[0] / (stump.impurity[0] * len(data)) == pytest.approx(gain, abs=1e-9)


@pytest.mark.parametrize(("task", "criterion"), SCORINGS[:3])
def test_a_thinned_gain_curve_still_peaks_at_the_columns_best_split(task, criterion):
    data = dataset(mixed(task))
    model = TREE.fit(data, {"criterion": criterion, "prune": None, "max_depth": 1})
    found = node_candidates(model.recipe, data)
    assert found[0].split == model.tree.split(0)
    for candidate in [each for each in found if not each.split.groups]:
        curve = nodes.gain_curve(data, data.schema[candidate.split.column], criterion)
        assert len(curve.gains) <= nodes.MOST_CUTS
        assert curve.gains.max() == pytest.approx(candidate.gain)


def test_the_worked_gain_is_the_textbooks():
    frame, target, _ = shared_data.table("play_tennis.csv")
    data = Dataset.from_frame(frame, target)
    split = operations.by_each_level(data, data.schema["outlook"].index)
    impurities, _, gain = Segments.of(Tree.blank(2, split), data).worked_gain(0, "entropy")
    assert (impurities[0], gain) == pytest.approx((0.940, 0.247), abs=5e-4)


def test_a_histogram_accounts_for_every_row():
    frame = mixed()
    frame.loc[0, "size"] = 1e9
    spread = nodes.spread(dataset(frame), Split(0, 5.0))
    assert (spread.n_missing, spread.n_beyond) == (frame["size"].isna().sum(), 1)
    assert (
        spread.counts.sum(axis=0).tolist()
        == frame[frame["size"] < 1e9]["y"].value_counts()[["no", "yes"]].tolist()
    )


def test_columns_by_depth_use_and_gain():
    data = dataset(mixed())
    tree = hand_tree(data)
    uses = nodes.column_uses(tree, data.schema)
    assert {use.column.name: (use.depth, use.n_splits) for use in uses} == {
        "size": (0, 2),
        "town": (1, 1),
        "day": (1, 1),
        "visits": (2, 1),
    }
    assert uses[0].gain_share == pytest.approx(tree.gains[[0, 6]].sum() / tree.gains.sum())


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_loss_after_each_split_is_that_of_the_tree_so_far(task):
    study = prepare(mixed(task), Choices(target="y"))
    tree = hand_tree(study.data)
    data = study.data
    stages = [TreeModel(data.schema, data.outcome, tree.after(count)) for count in range(6)]
    expected = [metrics.row_losses(data.outcome, data.y, each.estimate(data.X)).mean() for each in stages]
    assert losses_by_split(Segments.of(tree, data).tree) == pytest.approx(expected)


def test_a_nodes_rows_and_value_take_in_the_held_out_rows():
    frame = mixed()
    study = prepare(frame, Choices(target="y", holdout="random"))
    tree = hand_tree(study.data)
    assert nodes.table_rows(tree, 2, study).equals(frame[frame["size"] > 5])
    totals = frame["visits"].groupby(tree.apply(study.schema.encode(frame))).sum().nlargest(5)
    found = paths.most_valuable(tree, study, "visits")
    assert [(path.leaf, path.figure) for path in found] == list(totals.items())
    assert found[0].share == pytest.approx(totals.iloc[0] / frame["visits"].sum())


def test_two_lucky_rows_are_not_the_most_accurate_path():
    data = dataset(pd.DataFrame({"x": range(202), "y": [1, 1, *[0] * 195, *[1] * 5]}))
    segments = Segments.of(Tree.blank(2, Split(0, 1.0)), data)
    assert [(path.leaf, path.figure) for path in paths.most_accurate(segments)] == [(2, 0.975), (1, 1.0)]
    assert paths.most_travelled(segments)[0].figure == 200 / 202


def test_a_clear_split_is_stable_and_one_of_two_equals_is_not():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 500))
    clear = dataset(pd.DataFrame({"a": a, "b": b, "y": (a > 0.5) + rng.normal(0, 0.2, 500)}))
    root = split_stability(TREE.fit(clear), clear)[0]
    assert (root.same_column, root.same_split, root.rival) == (1, 1, None)
    assert 0.48 < root.cuts[0] <= root.cuts[1] < 0.52

    a, b = np.append(a, b), np.append(b, a)
    twins = dataset(pd.DataFrame({"a": a, "b": b, "y": 1.0 * (a > 0.5) + (b > 0.5)}))
    root = split_stability(TREE.fit(twins), twins)[0]
    assert 0.25 < root.same_column < 0.75
    assert root.rival_share == pytest.approx(1 - root.same_column)


def test_a_nodes_rows_take_in_those_without_an_outcome():
    frame = mixed()
    frame["y"] = frame["y"].mask(frame.index % 5 == 0)
    study = prepare(frame, Choices(target="y"))
    assert nodes.table_rows(hand_tree(study.data), 2, study).equals(frame[frame["size"] > 5])
