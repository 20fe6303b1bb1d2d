"""Steps made by pointing and clicking reach the study, are listed, and can be undone."""

import json
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from core.analysis import table_of
from core.analysis.study import prepare
from tests.app_driver import checked, go, open_app, press, table_at, unescaped, words
from tests.app_reader import PAGES, tour
from ui.widgets import downloads

N = 240


def orders():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "town": rng.choice(["Ayr", "Ely", "Rye"], N),
            "placed": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 20, N), "D"),
            "sent": pd.Timestamp("2024-02-01") + pd.to_timedelta(rng.integers(0, 20, N), "D"),
            "made": rng.integers(0, 30, N),
            "good parts": rng.integers(0, 30, N),
        }
    )
    return frame.assign(profit=(50 * (frame.town == "Ayr") + rng.normal(100, 5, N)).round(2))


ORDERS = orders()


@pytest.fixture
def at():
    return open_app("data", frame=ORDERS)


def analysis(at):
    return at.session_state["analysis"]


def study(at):
    return prepare(table_of(analysis(at)).frame, analysis(at).choices)


def fill(at, form, way, boxes):
    """`boxes` are by label, in the order in which they appear."""
    press(at, form)
    if way:
        next(group for group in at.button_group if group.key.startswith("prepare.")).set_value(way).run()
    for label, value in boxes.items():
        widgets = [
            *at.selectbox,
            *at.multiselect,
            *at.text_input,
            *at.number_input,
            *at.date_input,
            *at.checkbox,
        ]
        next(w for w in widgets if w.label == label and w.key.startswith("prepare.")).set_value(value).run()
    return at


def apply(at, form, way, boxes):
    return checked(press(fill(at, form, way, boxes), "Apply"))


def errors(at):
    return " ".join(unescaped(error.value) for error in at.error)


@pytest.mark.parametrize(
    ("way", "boxes", "expected"),
    [
        (
            "Ratio",
            {"Column": "good parts", "Divided by": "made", "Leave those missing": True},
            ORDERS["good parts"] / ORDERS.made.where(ORDERS.made > 0),
        ),
        ("Difference", {"Column": "made", "Minus": "good parts"}, ORDERS.made - ORDERS["good parts"]),
        ("Days between", {"From": "placed", "To": "sent"}, (ORDERS.sent - ORDERS.placed).dt.days),
        ("Threshold", {"Column": "made", "Is above": 9.0}, np.where(ORDERS.made > 9, "yes", "no")),
        (
            "Bands",
            {"Column": "made", "A new band starts at": "10, 1,000"},
            np.where(ORDERS.made < 10, "under 10", "10 to under 1000"),
        ),
        ("Formula", {"Formula": '"good parts" * 2'}, ORDERS["good parts"] * 2),
    ],
)
def test_each_kind_of_new_column(at, way, boxes, expected):
    apply(at, "New column", way, boxes | {"Name": "*new*"})
    assert study(at).frame["*new*"].dropna().tolist() == pd.Series(expected).dropna().tolist()
    assert "New column *new*: " in words(at) and "*new*" in table_at(at, "columns")["Column"].tolist()
    assert "*new*" in at.selectbox(key="target").options


@pytest.mark.parametrize(
    ("boxes", "said", "kept"),
    [
        ({"Column": "town", "Test": "is not", "Levels": ["Ely"]}, "town is not Ely", ORDERS.town != "Ely"),
        ({"Column": "made", "At least": 5.0}, "made is 5 or more", ORDERS.made >= 5),
        (
            {"Column": "placed", "To": "2024-01-10"},
            "placed is before 2024-01-11",
            ORDERS.placed <= "2024-01-10",
        ),
    ],
)
def test_a_filter_is_stated_and_undone(at, boxes, said, kept):
    boxes = {label: pd.Timestamp(value).date() if label == "To" else value for label, value in boxes.items()}
    apply(at, "Other filters", None, boxes)
    assert (study(at).row_numbers - 1).tolist() == ORDERS.index[kept].tolist()
    assert f"Only rows where {said}." in words(at) and f"{said}: {kept.sum()} left" in words(at)
    assert "Only rows" not in words(checked(press(at, "Undo"))) and not analysis(at).choices.steps


@pytest.mark.parametrize(
    ("form", "way", "boxes", "message"),
    [
        ("New column", "Ratio", {"Column": "profit", "Divided by": "made"}, "made is 0 in"),
        ("New column", "Formula", {"Formula": "mad + 1"}, "Did you mean made?"),
        ("New column", "Bands", {"Column": "made", "A new band starts at": "ten"}, "as a number"),
        ("Other filters", "Formula", {"Keep the rows where": "made > 99"}, "made runs from 0 to 29"),
        ("Other filters", "Formula", {"Keep the rows where": f"profit = {ORDERS.profit[0]}"}, '"profit"'),
        ("Rename a column", None, {}, "Fill in"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(at, form, way, boxes, message):
    at.selectbox(key="target").select("made").run().selectbox(key="target").select("profit").run()
    before = analysis(at).choices
    fill(at, form, way, boxes).button(key="prepare.apply").click().run()
    assert message in errors(at) and analysis(at).choices == before and not at.exception


def test_a_step_that_a_later_one_needs_stays(at):
    apply(at, "Merge levels", None, {"Column": "town", "Levels to merge, or one to rename": ["Ely", "Rye"]})
    assert "In town, Ely and Rye become Ely or Rye" in words(at)
    checked(at.selectbox(key="prepare.level").select("town is Ely or Rye").run())
    assert len(study(at).frame) == (ORDERS.town != "Ayr").sum()
    at.button(key="prepare.undo.1").click().run()
    assert "Step 1 cannot be undone by itself" in errors(at) and len(analysis(at).choices.steps) == 2


def test_choices_and_edits_follow_a_renamed_column(at):
    split = {"node": 0, "column": "made", "cut": 9.5, "missing": 1}
    analysis(at).edits = before = {"regression: profit": {"tree": {"splits": [split]}}}
    apply(at, "Rename a column", None, {"Column": "profit", "New name": "margin"})
    apply(at, "Rename a column", None, {"Column": "made", "New name": "batch"})
    assert analysis(at).edits[study(at).question] == {"tree": {"splits": [split | {"column": "batch"}]}}
    assert (
        at.selectbox(key="target").value == "margin" and at.button_group(key="column.type").value == "number"
    )
    checked(press(press(at, "Undo"), "Undo"))
    assert analysis(at).edits == before and at.selectbox(key="target").value == "profit"


def test_a_broken_step_from_a_link_can_be_undone():
    at = open_app("data", sample="penguins", steps=json.dumps([{"formula": "beak > 3"}]))
    assert 'no column "beak"' in errors(at) and not at.exception
    assert not errors(press(at, "Undo"))


def test_an_old_link_s_date_parts_become_steps():
    at = open_app("data", sample="penguins", date_parts='["day"]')
    assert "Add the year, month and weekday of day" in words(at) and not errors(at)


def test_look_only_at_a_group_and_back(at):
    split = {"node": 0, "column": "town", "groups": [["Ayr"], ["Ely", "Rye"]], "missing": 1, "other": 1}
    analysis(at).edits = {"regression: profit": {"tree": {"splits": [split]}}}
    analysis(at).view["tree.node"] = 2
    checked(press(go(at, "tree"), "Look only at this group"))
    assert "Only rows where town is Ely or Rye." in words(at)
    first = int(ORDERS.index[ORDERS.town != "Ayr"][0]) + 1
    assert checked(go(at, "predict")).number_input(key="predict.row").value == first
    checked(press(at, "Use all rows"))
    assert study(at).question in analysis(at).edits and len(study(at).frame) == N


def test_the_report_page_s_downloads_state_the_filter(at):
    at.selectbox(key="prepare.level").select("town is Ayr").run()
    files = {}
    with patch.object(
        downloads.st, "download_button", lambda _, make, name, *a, **k: files.update({name: make})
    ):
        go(at, "report")
    stating = {name.rpartition(".")[2] for name, make in files.items() if "town is Ayr" in str(make())}
    assert stating >= {"html", "csv", "sql", "dot", "svg"}


@pytest.mark.slow
def test_every_page_and_tab_shows_a_prepared_table_with_its_filter(at):
    apply(at, "Other filters", "Formula", {"Keep the rows where": "made > 5"})
    apply(at, "New column", "Bands", {"Column": "made", "A new band starts at": "10, 20"})
    apply(at, "Rename a column", None, {"Column": "town", "New name": "place"})
    for page in PAGES[1:]:
        for view in tour(at, page):
            assert not errors(at) and "Only rows where made is over 5." in words(at), view
