import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.tree.inspect.segments import Segments
from tests.hand_trees import dataset, hand_tree, mixed
from views.tree import segments as views


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_figure_is_that_of_the_rows_that_the_rule_selects(task):
    data, held = dataset(mixed(task)), np.arange(600) >= 400
    segments = Segments.of(hand_tree(data), data, held)
    for node in range(len(segments.tree)):
        segment = segments[node]
        own, own_held = (data.interest[segment.rule.mask(data.X) & rows] for rows in (True, held))
        assert (segment.n_rows, segment.held_out.n_rows) == (len(own), len(own_held))
        assert (segment.rate, segment.held_out.rate) == pytest.approx((own.mean(), own_held.mean()))
        if task == "classification":
            low, high = stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
            assert segment.lift == pytest.approx(own.mean() / data.interest.mean())
            assert segment.case_share == pytest.approx(own.sum() / data.interest.sum())
        else:
            low, high = stats.ttest_1samp(own, 0).confidence_interval()
        widening = (segment.high - segment.low) / (high - low)
        assert widening == pytest.approx(1, abs=0.01) if node == 0 else 1.1 < widening < 1.7


def test_medians_are_those_of_the_rows():
    data = dataset(mixed("regression"))
    segments = Segments.of(hand_tree(data), data, medians=True)
    for segment in segments.leaves():
        assert segment.low < segment.rate == np.median(data.y[segment.rule.mask(data.X)]) < segment.high


def test_copies_of_rows_do_not_narrow_a_range():
    data = dataset(mixed())
    copies = replace(data, groups=np.arange(600)).take(np.tile(np.arange(600), 4))
    once, copied = (Segments.of(hand_tree(data), each)[1] for each in (data, copies))
    assert (copied.n_rows, copied.low, copied.high) == pytest.approx((4 * once.n_rows, once.low, once.high))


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


def test_the_finding_gives_the_groups_plain_figures():
    frame = mixed()
    data, is_case = dataset(frame), frame["y"] == "yes"
    own = is_case[(frame["size"] > 5) & frame["town"].isin(["Ayr", "Rye"])]
    lead, rest = views.finding(Segments.of(hand_tree(data), data))
    assert lead == (
        f"In one group of {len(own)} rows, {own.mean():.0%} are marked “y”, against {is_case.mean():.0%} overall."
    )
    assert rest.startswith(
        f"They are {len(own) / len(frame):.0%} of the rows and {own.sum() / is_case.sum():.0%} of all marked “y”: "
        "those where size is over 5 and town is Ayr or Rye."
    )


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


def test_a_bare_root_says_so():
    data = dataset(mixed())
    assert views.finding(Segments.of(hand_tree(data, []), data))[0] == "No split goes beyond chance."
