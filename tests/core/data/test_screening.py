"""Identifiers are left out, leaks are asked about, and real predictors are left alone."""

import numpy as np
import pandas as pd
import pytest

import core
from benchmarks.answer_tables import rdataset
from core.data import row_hashes
from core.data.schema import Schema
from core.data.screening import suggest_target
from core.data.screening.targets import guess_target
from tests import shared_data

N = 400


def shared(name):
    return core.read_table(shared_data.path(name).read_bytes(), name).frame


def kinds(frame, target):
    return {flag.column: flag.kind for flag in core.screen(frame, target) if flag.column}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    x = rng.normal(size=N)
    return pd.DataFrame({"x": x, "y": np.where(x + rng.normal(size=N) > 0, "yes", "no")})


@pytest.mark.parametrize("name", shared_data.manifest())
def test_no_real_predictor_in_the_shared_tables_is_left_out_or_questioned(name):
    entry = shared_data.manifest()[name]
    found = kinds(shared(name), entry["target"])
    dropped = {drop["column"]: drop["why"] for drop in entry["drop"]}
    assert set(found) <= set(dropped)
    assert {name for name, why in dropped.items() if why in ("identifier", "row number", "constant")} <= set(
        found
    )


@pytest.mark.parametrize("name", shared_data.manifest())
def test_the_natural_outcome_is_suggested(name):
    assert suggest_target(shared(name)) == shared_data.manifest()[name]["target"]


def test_the_lifeboat_is_a_question_and_not_left_out():
    flags = {flag.column: flag for flag in core.screen(shared("titanic.csv"), "survived")}
    assert (flags["boat"].kind, flags["boat"].left_out) == ("leak", False)
    assert "98%" in flags["boat"].message
    assert flags["body"].kind == "leak"


def test_the_parts_of_a_total_are_leaks():
    assert kinds(shared("bike_day.csv"), "cnt") == {
        "instant": "identifier",
        "casual": "leak",
        "registered": "leak",
    }


def test_columns_that_explain_nothing_are_left_out_with_a_reason(frame, rng):
    words = ["late", "kind", "staff", "never", "again", "price", "good", "slow"]
    frame = frame.assign(
        instant=np.arange(N),
        shuffled=rng.permutation(N),
        customer_id=rng.choice(10**7, N, replace=False),
        code=[f"C-{number}" for number in rng.permutation(N)],
        comment=[" ".join(rng.choice(words, 9)) for _ in range(N)],
        same=3.5,
        plan="basic",
        nothing=np.nan,
        part=rng.choice(["train", "test"], N),
    )
    flags = core.screen(frame, "y")
    assert {flag.column: flag.kind for flag in flags} == {
        **dict.fromkeys(["instant", "shuffled", "customer_id", "code"], "identifier"),
        **{
            "comment": "free text",
            "same": "constant",
            "plan": "constant",
            "nothing": "empty",
            "part": "split",
        },
    }
    assert all(flag.left_out and flag.column in flag.message for flag in flags)


def test_columns_that_only_resemble_them_are_kept(frame, rng):
    frame = frame.assign(
        income=np.sort(rng.choice(10**6, N, replace=False)),
        number_of_visits=rng.choice(10**4, N, replace=False),
        day=np.arange(N),
        when=pd.date_range("2020-01-01", periods=N),
        store_id=rng.integers(0, 12, N),
        town=[f"town {row // 4}" for row in range(N)],
        ticked=rng.choice(["x", None], N),
        rare=np.arange(N) == 7,
    )
    assert kinds(frame, "y") == {}


def test_the_only_predictor_may_count_up():
    assert kinds(pd.DataFrame({"x": np.arange(41), "y": np.arange(41) % 3}), "y") == {}


def test_leaks_by_value_and_by_being_missing(frame, rng):
    is_yes = frame["y"] == "yes"
    frame = frame.assign(
        copy=np.where(is_yes ^ (rng.random(N) < 0.01), "a", "b"),
        score=is_yes + rng.random(N),
        closed=pd.Series(pd.date_range("2020-01-01", periods=N)).where(is_yes),
        refund=pd.Series(rng.random(N)).where(is_yes & (rng.random(N) < 0.4)),
    )
    assert kinds(frame, "y") == dict.fromkeys(["copy", "score", "closed", "refund"], "leak")


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_rescaled_or_curved_copy_of_a_number_is_a_leak(rng, scale):
    x = rng.lognormal(sigma=1.5, size=N)
    frame = pd.DataFrame(
        {"tax": x * 0.05, "log": np.log(x), "honest": x * rng.lognormal(size=N), "y": x * scale}
    )
    assert kinds(frame, "y") == {"tax": "leak", "log": "leak"}


def test_a_leak_of_a_rare_outcome_is_found_in_a_large_table(rng):
    y = np.zeros(300_000, int)
    y[rng.choice(len(y), 12, replace=False)] = 1
    frame = pd.DataFrame({"x": rng.random(len(y)), "chargeback": y * rng.random(len(y)), "y": y})
    assert kinds(frame, "y") == {"chargeback": "leak"}


@pytest.mark.parametrize("n_rows", [25, 60, 2000])
def test_noise_raises_no_question(n_rows):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = (
            pd.DataFrame(rng.normal(size=(n_rows, 10))).add_prefix("x").mask(rng.random((n_rows, 10)) < 0.1)
        )
        frame["code"] = rng.integers(0, n_rows // 4, n_rows).astype(str)
        assert kinds(frame.assign(y=rng.random(n_rows) < 0.3), "y") == {}


def duplicate_groups(frame):
    return row_hashes.duplicate_groups(list(Schema.learn(frame)[1].T))


def test_copies_of_rows_are_pointed_out_and_grouped(frame):
    doubled = pd.concat([frame, frame.iloc[:100]], ignore_index=True)
    groups = duplicate_groups(doubled)
    assert (groups[N:] == groups[:100]).all()
    assert len(set(groups)) == N
    (flag,) = [
        flag for flag in core.screen(doubled.assign(id=range(N + 100)), "y") if flag.kind == "duplicates"
    ]
    assert "100 rows" in flag.message


def test_a_few_copies_or_copies_by_chance_do_not_count(frame, rng):
    assert duplicate_groups(pd.concat([frame, frame.iloc[:3]])) is None
    for n_values in (2, 5, 10):
        assert duplicate_groups(pd.DataFrame(rng.integers(0, n_values, (2000, 4)))) is None


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a", "Churn", "b"], "Churn"),
        (["a", "b", "id"], "b"),
        (["class", "b", "label"], "label"),
        (["x", "y", "depth"], "depth"),
        (["price", "b", "c"], "price"),
    ],
)
def test_an_outcome_is_suggested_by_its_name_or_else_by_its_place(rng, names, expected):
    frame = pd.DataFrame({name: np.arange(50) if name == "id" else rng.random(50) for name in names})
    assert suggest_target(frame) == expected


def test_a_last_status_of_good_and_bad_comes_before_a_price(rng):
    frame = pd.DataFrame({"Age": rng.random(80), "Price": rng.random(80), "Status": ["good", "bad"] * 40})
    assert (guess_target(frame).target, guess_target(frame).others) == ("Status", ())


def test_of_payments_it_is_the_amount(rng):
    frame = pd.DataFrame(
        {
            "id": [f"ch_{row}" for row in range(80)],
            "Amount": rng.random(80),
            "Fee": rng.random(80),
            "Status": rng.choice(["Paid", "Failed"], 80),
            "Card Brand": rng.choice(["Visa", "Amex", "Maestro"], 80),
            "Card Issue Country": rng.choice(["PT", "ES"], 80),
        }
    )
    assert guess_target(frame).target == "Amount"


def test_where_no_column_stands_out_the_likely_others_are_named(rng):
    frame = pd.DataFrame(rng.random((80, 5)), columns=["mpg", "weight", "cost", "height", "length"])
    guess = guess_target(frame)
    assert (guess.target, guess.others[:2]) == ("cost", ("length", "mpg"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ISLR/Credit", "Balance"),
        ("datasets/mtcars", "mpg"),
        ("carData/Chile", "vote"),
    ],
)
def test_traits_such_as_an_income_or_a_small_count_yield_to_a_result(name, expected):
    assert suggest_target(rdataset(name)) == expected


def test_place_alone_makes_only_a_guess():
    guess = guess_target(rdataset("mlmRev/Contraception"))
    assert "use" in guess.others
