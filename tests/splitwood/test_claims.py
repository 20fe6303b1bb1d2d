"""The findings claim no more than the table shows."""

import re

import numpy as np
import pandas as pd
import pytest

import splitwood
from benchmarks.answer_tables import rdataset
from core import naming, wording
from core.condition_words import needs_exact_text
from core.data import generated
from core.data.screening.targets import guess_target


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def visits(rng, n_rows=600):
    frame = pd.DataFrame({"calls": rng.poisson(1, n_rows), "noise": rng.normal(size=n_rows)})
    return frame.assign(y=rng.normal(size=n_rows) + 3 * (frame["calls"] == 0))


def test_a_range_that_holds_only_the_lowest_value_is_called_by_it(rng):
    frame = visits(rng)
    assert splitwood.analyse(frame, "y").groups[0].text == "calls is 0"
    frame.loc[frame.index[frame["calls"] == 0][:50], "calls"] = -1
    assert splitwood.analyse(frame, "y").groups[0].text == "calls is 0 or less"


def test_a_new_value_below_the_lowest_calls_for_exact_words(rng):
    calls = splitwood.analyse(visits(rng), "y").tree.schema[0]
    with naming.using(naming.Names(lowest={"calls": 0})):
        assert needs_exact_text(calls, np.array([-1.0])) and not needs_exact_text(calls, np.array([0.0]))


def test_a_rate_gives_a_groups_share_of_the_exposure(rng):
    frame = pd.DataFrame({"age": ["young", "old"] * 100})
    is_young = frame["age"] == "young"
    frame["years"] = rng.uniform(1, 2, 200) * np.where(is_young, 10, 90)
    frame["claims"] = rng.poisson(frame["years"] * np.where(is_young, 0.3, 0.1))
    years, claims = (wording.percent(frame[c][is_young].sum() / frame[c].sum()) for c in ("years", "claims"))
    headline = splitwood.analyse(frame, "claims", exposure="years").headline
    assert f"They hold {years} of all years and {claims} of all claims" in headline


def test_a_gap_that_another_column_wipes_out_is_not_called_reversed(rng):
    frame = pd.DataFrame({"mark": rng.normal(size=300)})
    frame["offer"] = np.where(frame["mark"] + rng.normal(size=300) > 0, "made", "none")
    frame["y"] = (frame["offer"] == "made") * 1
    assert not re.search("reversed|× 10", splitwood.analyse(frame, "y").html())


@pytest.mark.parametrize(("side", "is_advised"), [("arm", True), ("ethnicity", False)])
def test_nobody_is_advised_to_choose_a_trait(rng, side, is_advised):
    frame = pd.DataFrame({side: ["a", "b"] * 150, "x": rng.normal(size=300)})
    frame["y"] = rng.normal(size=300) + (frame[side] == "b")
    page = splitwood.analyse(frame, "y", compare=side).html()
    assert (", choose " in page) == is_advised and "no sure way to predict the difference in y" in page


def test_age_and_education_alone_do_not_make_the_rows_people(rng):
    shops = visits(rng).assign(age=rng.integers(30, 60, 600), education=rng.integers(9, 16, 600))
    assert "people" not in splitwood.analyse(shops, "y").headline
    assert "people" in splitwood.analyse(shops.assign(sex=["f", "m"] * 300), "y").headline


def test_a_drivers_bars_show_a_step_that_few_rows_take(rng):
    frame = pd.DataFrame({"calls": rng.poisson(1.6, 3000)})
    frame["y"] = (rng.random(3000) < np.where(frame["calls"] > 3, 0.5, 0.1)) * 1
    assert (frame["calls"] > 3).mean() < 0.1
    assert "where calls is over 3" in splitwood.analyse(frame, "y").drivers[0].text


def test_the_tree_does_not_open_on_a_weak_column():
    found = splitwood.analyse(rdataset("AER/DoctorVisits"), "visits")
    assert found.drivers[0].column == found.tree.schema[found.tree.tree.column[0]].name == "reduced"


def test_an_amount_of_four_digits_has_its_comma():
    assert [naming.amount(each, "", 6) for each in (7440, -1234.5, 0.1234)] == ["7,440", "-1,234.5", "0.1234"]


def test_a_rare_class_is_scored_by_its_ranking_and_bands_have_commas(rng):
    frame = pd.DataFrame({"balance": rng.uniform(0, 4000, 4000).round(2)})
    frame["y"] = (rng.random(4000) < 0.4 * (frame["balance"] / 4000) ** 3) * 1
    page = splitwood.analyse(frame, "y").html()
    assert "Ranked right" in page and "Predicted right" not in page
    assert re.search(r">\d,\d{3} to \d,\d{3}<", page) and not re.search(r">\d{4} to \d{4}<", page)


def test_many_classes_start_from_the_commonest(rng):
    frame = pd.DataFrame({"x": rng.normal(size=100), "y": ["tea"] * 20 + ["coffee"] * 50 + ["milk"] * 30})
    assert "50 of the 100 rows (50%) are coffee, the largest of 3" in splitwood.analyse(frame, "y").html()


def test_an_experiments_settings_are_not_taken_for_its_outcome(rng):
    frame = pd.DataFrame({"len": rng.random(60), "supp": ["a", "b"] * 30, "heat": np.repeat([1, 2, 4], 20)})
    assert guess_target(frame).target == "len"
    assert guess_target(frame.assign(supp=rng.choice(["a", "b"], 60)).drop(columns="heat")).target == "supp"
    assert (
        guess_target(pd.DataFrame({"weight": rng.random(60), "feed": rng.choice([*"abc"], 60)})).target
        == "weight"
    )


def test_a_survival_tree_finds_the_planted_cut_and_no_other():
    found = splitwood.analyse(generated.subscribers())
    assert sorted(group.text for group in found.groups) == [
        f"Plan is {plan} and First week's visits is {visits}"
        for plan in ("monthly", "yearly")
        for visits in ("3 or less", "over 3")
    ]
