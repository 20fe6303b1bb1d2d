"""Each rule, on columns that have the meaning and on look-alikes that do not."""

import numpy as np
import pandas as pd
import pytest

from core.data.meaning import codes, missing_codes, ordered, outcomes, several_answers, yes_no

SCALES = [
    "Strongly disagree; Disagree; Neither agree nor disagree; Agree; Strongly agree",
    "Disagree strongly; Tend to disagree; Undecided; Tend to agree; Agree strongly",
    "VERY_DISSATISFIED; SOMEWHAT_DISSATISFIED; NEUTRAL; SOMEWHAT_SATISFIED; VERY_SATISFIED",
    "Not at all important; Slightly important; Moderately important; Very important; Extremely important",
    "Not too happy; Happy; Very happy",
    "Very difficult; Difficult; Easy; Very easy",
    "Definitely not; Probably not; Might or might not; Probably; Definitely",
    "Much worse; Worse; About the same; Better; Much better",
    "Never; Rarely; Sometimes; Often; Always",
    "Never; Monthly; Weekly; Daily",
    "Poor; Fair; Good; Very Good; Excellent",
    "Low; Medium; High",
    "Low risk; Moderate risk; High risk",
    "low; med; high; vhigh",
    "XS; S; M; L; XL; XXL",
    "Small; Medium; Large; Extra-large",
    "niedrig; mittel; hoch",
    "Jan; Feb; Mar; Apr; May; Jun; Jul; Aug; Sep; Oct; Nov; Dec",
    "janvier; février; août; décembre",
    "Mon; Tues; Wed; Thur; Fri; Sat; Sun",
    "18-29; 30-44; 45-60; > 60",
    "Under 18; 18 to 24; 25 to 64; 65 or older",
    "Less than $25,000; $25,000 - $49,999; $50,000 - $99,999; $100,000+",
    "<10k; 10-50k; 50k-1m; 1m+",
    "Less than a month; 1-6 months; 6 months to 1 year; 1-2 years; More than 2 years",
    "None; 1-4; 5-9; 10+",
    "0; 1; 2; 3+",
    "(-inf, -5.0]; (-5.0, 0.5]; (0.5, 10.0]; (10.0, inf]",
    "Q1; Q2; Q3; Q4",
    "1st; 2nd; 3rd; 10th",
    "Stage I; Stage II; Stage IV; Stage IX",
    "1 - Poor; 2; 3; 10 - Excellent",
]


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_is_put_in_order_with_non_answers_beside_it(scale):
    levels = scale.split("; ")
    for seed in range(3):
        shuffled = np.random.default_rng(seed).permutation([*levels, "Don't know"]).tolist()
        found = ordered.find("x", shuffled, is_given=False)
        assert (list(found.ranked), found.off_scale) == (levels, ("Don't know",))


@pytest.mark.parametrize(
    "labels",
    [
        "North; South; East",
        "A; B; C",
        "Low; Medium; High; Bespoke",
        "May; June; Anna",
        "1-0; 2-1; 0-0",
        "1-5; 3-8; 6-9",
        "1 - North; 2 - South; 3 - West",
        "Very tall; Somewhat rich; Slightly bored",
        "Yes; No; Maybe",
        "5-10 kg; 11-20 boxes; 21-30 crates",
        "001; 002; 017",
        "Employed; Unemployed; Retired",
    ],
)
def test_other_labels_get_no_order(labels):
    assert ordered.find("x", labels.split("; "), is_given=False) is None


def test_a_given_order_stands_and_is_said_to_rise_only_if_its_words_do():
    for levels, kind in (
        (["Low", "Medium", "High"], "rising"),
        (["High", "Medium", "Low"], "listed"),
        (["Sun", "Mon", "Tue", "Sat"], "cycle"),
        (["Fair", "Premium", "Ideal"], "listed"),
    ):
        found = ordered.find("x", levels, is_given=True)
        assert (list(found.ranked), found.kind) == (levels, kind)


def column(values, name="x", n=300):
    return pd.Series(np.resize(values, n), name=name)


@pytest.mark.parametrize(
    ("name", "is_code"),
    [
        *(
            (name, True)
            for name in ("zip_code", "regionCode", "Postcode", "store_id", "region", "payment_type")
        ),
        *(
            (name, False)
            for name in ("lines_of_code", "rooms", "years_in_state", "store_size", "paid", "age")
        ),
    ],
)
def test_codes_are_told_by_their_name(name, is_code):
    assert bool(codes.find(name, column(range(1, 9), name))) == is_code
    assert not codes.find(name, column([0.5, 1.5, 2.5], name))


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("q", [1, 2, 3, 4, 5, 99], (99,)),
        ("q", [1, 2, 3, 4, 5, 98, 99, -9], (-9, 98, 99)),
        ("days", [*range(31), 77, 88, 99], (77, 88, 99)),
        ("temp", [-1.9, 12.5, 44.6, -200], (-200,)),
        ("depth", [3, 98, 99, 400, 9999], (9999,)),
        ("temp", [-30.5, 2.5, -999.9], (-999.9,)),
        ("income", [1200, 56_000, 999_999], (999_999,)),
        ("gain", [0, 0, 0, 600, 3100, 5200, 7300, 15_000, 41_310, 99_999], None),
        ("gain", [0, 600, 3100, 5200, 7300, 41_310, 99_998, 99_999], (99_998, 99_999)),
        ("lux", [20_000, 25_000, 31_000, 41_000, 99_999], (99_999,)),
        ("dust", [3, 20, 45, 90, 3100, 9999], (9999,)),
        ("percent", [5, 40, 80, 99], None),
        ("price", [10, 25, 99], None),
        ("tier", [9, 19, 29, 99], None),
        ("change", [-100, -20, 15], None),
        ("temp", [-9, -2, 0, 14], None),
        ("flag", [0, 99], None),
        ("x", [1, 2, 3, 88], None),
    ],
)
def test_far_codes(name, values, expected):
    found = missing_codes.find(name, column(values))
    assert (found and found.codes) == expected


def test_one_far_value_is_no_code():
    assert not missing_codes.find("q", pd.Series([1, 2, 3, 4, 5] * 20 + [99]))


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (
            "Email|Email, Post|Post|Email, Live chat, Post|Live chat,Post|Live chat",
            {"Email", "Post", "Live chat"},
        ),
        ("Yes, often;Never|Never|Yes, often|Never;Once|Once", {"Yes, often", "Never", "Once"}),
        ("Austin, TX|Dallas, TX|Reno, NV|Las Vegas, NV|Portland, OR|Portland, ME|Salem, OR|Salem, ME", None),
        ("Yes, often|Yes, once|No, never|No", None),
        ("1,5|2,5|5,1|1,2|2", None),
    ],
)
def test_several_answers(cells, options):
    found = several_answers.find("x", dict.fromkeys(cells.split("|"), 10))
    assert (found and {each.text for each in found.options}) == options


def test_spellings_merge_only_where_all_are_yes_or_no():
    counts = {"Y": 50, "Yes": 5, "1": 5, "nein": 2, "No": 9, "Unknown": 1}
    assert dict(yes_no.find("x", counts).spellings) == {"Y": "Yes", "1": "Yes", "nein": "No"}
    for levels in (["Yes", "No", "Unknown"], ["Y", "Yes", "No", "Later"], ["S", "T", "N"], ["0", "1", "N"]):
        assert yes_no.find("x", dict.fromkeys(levels, 5)) is None


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("stars", [1, 2, 3, 4, 5], "regression"),
        ("children", [0, 1, 2, 3, 7], "regression"),
        ("price", [199, 299, 499], "regression"),
        ("left", [0, 1], "classification"),
        ("target", [0, 1, 2], "classification"),
        ("wine_class", [1, 2, 3], "classification"),
        ("http", [200, 404, 503], "classification"),
    ],
)
def test_whole_numbers_are_classes_only_where_they_look_like_codes(name, values, task):
    assert outcomes.task_of(column(values, name)) == task


def test_a_tally_under_the_name_of_a_thing_is_no_code():
    assert not codes.find("hospital", column([0] * 40 + [1] * 8 + [2] * 3 + [3, 5], "hospital"))
    assert codes.find("hospital", column([0, 1, 2, 3, 4], "hospital"))
