"""Roles are found without being asked for, and not where there are none."""

import numpy as np
import pandas as pd
import pytest

import splitwood
from benchmarks.answer_tables import rdataset
from core.analysis.choices import Choices
from core.analysis.study import prepare
from tests.role_tables import shops, visits, walks
from views.roles import sentence


def roles(frame, target="y", **choices):
    return prepare(frame, Choices(target=target, **choices)).roles.in_force()


def customers(n=1500):
    rng = np.random.default_rng(0)
    days = rng.integers(0, 700, n)
    return pd.DataFrame(
        {
            "signup_date": np.datetime64("2020-01-01") + days.astype("timedelta64[D]"),
            "region": (region := rng.choice(list("NESWC"), n)),
            "weight": rng.normal(75, 14, n),
            "count": rng.poisson(2, n),
            "y": rng.random(n) < 0.1 + 0.5 * days / 700 + 0.3 * (region == "N"),
        }
    )


def test_titanic_is_counted_and_its_outcome_guessed():
    found = splitwood.analyse(rdataset("datasets/Titanic"))
    assert (found.target, found.roles) == ("Survived", {"count": "Freq"})
    assert sum(group.n_rows for group in found.groups) == 2201
    assert found.drivers[0].column == "Sex"
    assert "73%" in found.drivers[0].text and "21%" in found.drivers[0].text


def test_the_department_accounts_for_the_gap_in_admissions():
    table = rdataset("datasets/UCBAdmissions")
    assert splitwood.analyse(table).target != "Freq"
    department, gender = splitwood.analyse(table, "Admit").drivers
    assert (department.column, gender.column) == ("Dept", "Gender")
    assert all(words in gender.text for words in ("45%", "30%", "Dept"))


def test_a_count_is_found_whatever_its_name():
    assert roles(rdataset("datasets/Titanic").rename(columns={"Freq": "z"}), "Survived") == {"count": "z"}


def test_a_survey_weight_is_found_and_not_guessed_as_the_outcome():
    table = rdataset("carData/CES11")
    assert roles(table, "abortion") == {"weight": "weight"}
    last = table[["province", "gender", "abortion", "weight"]]
    assert prepare(last, Choices()).target == "abortion"


def test_men_in_a_panel_are_checked_as_a_whole():
    table = rdataset("wooldridge/wagepan")
    found = splitwood.analyse(table, "union")
    assert found.roles == {"unit": "nr", "time": "year"}
    assert "nr" not in [driver.column for driver in found.drivers]
    assert 0 < found.score.low < found.score.high < splitwood.analyse(table, "union", unit=False).score.low


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (visits(0), {"unit": "patient_id"}),
        (visits(0).rename(columns={"patient_id": "z"}), {"unit": "z"}),
        (visits(0).drop(columns=["patient_id", "a"]), {"unit": ["age", "height", "postcode"]}),
        (
            visits(0, n_patients=15_000).drop(columns=["patient_id", "a"]),
            {"unit": ["age", "height", "postcode"]},
        ),
        (walks(0), {"time": "date"}),
        (walks(0).astype({"date": str}), {"time": "date"}),
        (walks(0)[["date", "y"]], {"time": "date"}),
        (shops(0), {"unit": "branch", "time": "date"}),
        (shops(0, n_shops=4, n_days=100), {"unit": "branch", "time": "date"}),
        (customers(), {}),
        (walks(0).assign(y=lambda frame: frame["y"].diff()), {}),
    ],
)
def test_roles_are_the_same_in_any_order_of_the_rows(frame, expected):
    assert roles(frame) == roles(frame.sample(frac=1, random_state=0).reset_index(drop=True)) == expected


@pytest.mark.parametrize(
    ("name", "target"),
    [("datasets/InsectSprays", "count"), ("datasets/chickwts", "feed"), ("datasets/mtcars", "mpg")],
)
def test_a_measured_count_or_weight_is_no_role(name, target):
    assert roles(rdataset(name), target) == {}


def test_a_count_that_is_measured_can_still_be_guessed_as_the_outcome():
    assert (
        prepare(
            rdataset("datasets/InsectSprays")[["spray", "count"]].assign(plot=[1, 2] * 36).iloc[:, [0, 2, 1]],
            Choices(),
        ).target
        == "count"
    )


def test_a_role_can_be_switched_off_and_waits_while_its_column_is_the_outcome():
    table = rdataset("datasets/Titanic")
    assert roles(table, "Survived", roles={"count": None}) == {}
    assert roles(table, "Survived", use={"Freq": True}) == {}
    assert roles(table, "Freq", roles={"count": "Freq"}) == {}


def test_an_unclear_weight_is_asked_about_and_not_applied_meanwhile():
    frame = customers().assign(weight=np.random.default_rng(0).lognormal(2, 1, 1500).round(1))
    study = prepare(frame, Choices(target="y"))
    assert (study.doubt.role, study.doubt.columns, study.roles.in_force()) == ("weight", ("weight",), {})
    for answer in ("weight", None):
        assert prepare(frame, Choices(target="y", roles={"weight": answer})).doubt is None


def test_purchases_that_share_a_week_and_its_prices_are_no_unit():
    assert roles(rdataset("ISLR/OJ"), "Purchase") == {}


def test_a_unit_with_no_id_is_explained_in_plain_words():
    study = prepare(visits(0).drop(columns=["patient_id", "a"]), Choices(target="y"))
    assert sentence(study) == (
        "480 rows; those with the same age, height and postcode are taken to be about one person or thing "
        "(120 in all); each is checked as a whole"
    )


def test_a_unit_is_a_person_only_if_it_has_one_sex():
    frame = visits(0).rename(columns={"patient_id": "id"})
    for sex, noun in ((frame["id"] % 2, "people"), (frame.index % 2, "units")):
        assert f"120 {noun} (id)" in sentence(prepare(frame.assign(sex=sex), Choices(target="y")))


def test_growth_does_not_hide_that_a_trees_rows_are_alike():
    assert roles(rdataset("datasets/Loblolly"), "height")["unit"] == "Seed"
