import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.tree.inspect.segments import Segments
from tests.hand_trees import dataset, hand_tree, mixed
from views.tree import segments as views


def halves(task):
    data = dataset(mixed(task))
    return data.take(np.arange(400)), data.take(np.arange(400, 600))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_figure_is_that_of_the_rows_that_the_rule_selects(task):
    train, test = halves(task)
    tree = hand_tree(train)
    segments = Segments.of(tree, train, test)
    for node in range(len(tree)):
        segment = segments[node]
        own, held = train.interest[segment.rule.mask(train.X)], test.interest[segment.rule.mask(test.X)]
        assert (segment.n_rows, segment.held_out.n_rows) == (len(own), len(held))
        assert (segment.rate, segment.held_out.rate) == pytest.approx((own.mean(), held.mean()))
        if task == "classification":
            interval = stats.binomtest(int(held.sum()), len(held)).proportion_ci(method="wilson")
            assert segment.lift == pytest.approx(own.mean() / train.interest.mean())
            assert segment.case_share == pytest.approx(own.sum() / train.interest.sum())
        else:
            interval = stats.ttest_1samp(held, 0).confidence_interval()
        assert (segment.held_out.low, segment.held_out.high) == pytest.approx(tuple(interval), abs=1e-6)


def test_an_outcome_with_negative_values_has_no_lift():
    frame = mixed("regression")
    data = dataset(frame.assign(y=frame["y"] - 2))
    segments = Segments.of(hand_tree(data), data)
    assert math.isnan(segments[1].lift)
    assert "Lift" not in views.table(segments.leaves(), data.outcome)


def test_a_limit_keeps_the_largest_leaves_highest_rate_first():
    data = dataset(mixed())
    segments = Segments.of(hand_tree(data), data)
    shown = segments.leaves(3)
    assert sorted(each.n_rows for each in shown) == sorted(each.n_rows for each in segments.leaves())[-3:]
    assert [each.rate for each in shown] == sorted((each.rate for each in shown), reverse=True)


def test_the_finding_picks_on_training_rows_and_quotes_held_out_ones():
    train, test = halves("classification")
    segments = Segments.of(hand_tree(train), train, test)
    lead, rest = views.finding(segments)
    assert lead == "y is most often yes where size is over 5 and town is Ayr or Rye:"
    held = test.interest[segments.standout().rule.mask(test.X)]
    assert rest.startswith(f"{held.mean():.0%} of {len(held)} held-out rows")


def test_a_minority_is_not_said_to_occur_most_often():
    frame = mixed(n_rows=2000)
    frame.loc[frame.index % 4 > 0, "y"] = "no"
    data = dataset(frame)
    segments = Segments.of(hand_tree(data), data)
    assert segments.standout().rate == segments.rates.max() < 0.5
    assert views.finding(segments)[0].startswith("y is more often yes where")


@pytest.mark.parametrize("n_rows", [1, 20])
def test_a_tiny_pure_group_is_not_the_finding(n_rows):
    frame = mixed(n_rows=2000)
    frame.loc[: n_rows - 1, ["visits", "y"]] = 99, "yes"
    data = dataset(frame)
    splits = [
        {"node": 0, "column": "visits", "cut": 50, "missing": 0},
        {"node": 1, "column": "size", "cut": 5, "missing": 0},
    ]
    assert Segments.of(hand_tree(data, splits), data).standout().n_rows > 100


def test_a_finding_that_held_out_rows_do_not_bear_out_says_so():
    train, test = halves("classification")
    shuffled = replace(test, y=np.random.default_rng(0).permutation(test.y))
    assert "do not confirm" not in views.finding(Segments.of(hand_tree(train), train, test))[1]
    assert "do not confirm" in views.finding(Segments.of(hand_tree(train), train, shuffled))[1]


def test_a_bare_root_says_that_no_split_helps():
    data = dataset(mixed())
    assert views.finding(Segments.of(hand_tree(data, []), data))[0] == "No split helps."
