"""From a cost and a worth to a list of whom to act on, and a cut-off that other pages keep to."""

import sqlite3

import pandas as pd
import pytest

import splitwood
from benchmarks.browser_driver import ROOT

CHURN = ROOT / "assets/samples/churn.csv"


def enter(visitor, label, number):
    box = visitor.page.get_by_role("spinbutton", name=label)
    box.fill(str(number))
    box.press("Enter")
    visitor.settle()


@pytest.fixture
def planned(visitor):
    visitor.upload(CHURN).go("Act")
    assert "only an example" in visitor.finding
    enter(visitor, "An action costs", 10)
    enter(visitor, "Amount", 200)
    enter(visitor, "It works (%)", 30)
    return visitor


def test_the_list_is_that_of_the_library_keeps_to_a_budget_and_outlives_a_reload(planned, tmp_path):
    plan = splitwood.analyse(CHURN, "Churn").plan(cost=10, gain=200, success=0.3)
    assert "only an example" not in planned.finding
    whole = pd.read_csv(planned.download("to act on", tmp_path))
    assert whole["Expected value"].tolist() == pytest.approx(plan.rows["Expected value"].tolist(), rel=1e-5)

    enter(planned, "Budget", 1_000)
    planned.page.reload()
    within = pd.read_csv(planned.settle().download("Download the 100 to act on", tmp_path))
    assert len(whole) > 100
    pd.testing.assert_frame_equal(within, whole.head(100))


def test_the_chosen_cut_off_holds_in_the_sql_and_in_a_files_predictions(planned, tmp_path):
    planned.click("Cut-off", "tab").click("in Quality, Predict and the SQL")
    enter(planned, "Your cut-off (%)", 5)
    pd.read_csv(CHURN).to_sql("your_table", database := sqlite3.connect(":memory:"))
    scored = pd.read_sql(planned.go("Report").download("SQL", tmp_path).read_text(), database)

    planned.go("Predict").click("A whole file", "radio").page.locator("input[type=file]").set_input_files(
        CHURN
    )
    predicted = pd.read_csv(planned.download("Download with predictions", tmp_path))
    chance, is_flagged = predicted["Chance of yes"], predicted["Predicted Churn"] == "yes"
    assert chance.between(0.05, 0.5).any()
    assert is_flagged.tolist() == (chance > 0.05).tolist()
    assert scored["Predicted Churn"].tolist() == predicted["Predicted Churn"].tolist()
