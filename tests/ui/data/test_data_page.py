"""The Data page: each choice on it reaches the table or the study that the other pages use."""

import numpy as np
import pandas as pd
import pytest

import core
from core.analysis import Source
from core.analysis.study import prepare
from tests import app_driver
from tests.app_driver import checked, finding, open_tab, press, table_at, words

N = 120


def orders():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "order_id": np.arange(N) + 500,
            "placed": [f"{row % 12 + 1:02}/{row // 12 + 1:02}/2024" for row in range(N)],
            "floors": rng.integers(1, 4, N),
            "weight": np.where(np.arange(N) < 9, -200, rng.integers(1, 50, N)),
            "part": np.where(np.arange(N) % 4, "train", "test"),
            "profit": rng.normal(100, 20, N).round(2),
        }
    )


@pytest.fixture
def at():
    return app_driver.open_app("data", frame=orders())


def table(at):
    analysis = at.session_state["analysis"]
    return core.read_table(analysis.source.raw, analysis.source.name, **analysis.choices.reading)


def study(at):
    return prepare(table(at).frame, at.session_state["analysis"].choices)


def listed(at):
    return table_at(at, "columns").set_index("Column")


def select(at, name):
    return checked(at.selectbox(key="view.data.column").select(name).run())


def test_each_column_is_listed_with_its_type_spread_gaps_and_use(at):
    assert finding(at) == "Read 120 rows and 6 columns. 3 columns may explain profit; 2 are left out."
    columns = listed(at)
    assert columns["Type"].tolist() == ["Number", "Date", "Number", "Number", "Category", "Number"]
    assert columns["Used"].tolist() == ["No: identifier", "Yes", "Yes", "Yes", "No: split", "Outcome"]
    assert len(columns.loc["floors", "Spread"]) == 3
    assert at.dataframe[0].value["profit"].tolist() == orders()["profit"].tolist()


def test_a_note_offers_the_other_reading_and_it_can_be_taken_back(at):
    assert "Dates were read month first" in words(at)
    press(at, "Read them day first")
    assert table(at).frame["placed"][1] == pd.Timestamp("2024-01-02")
    press(open_tab(at, "data", "How the file is read"), "Back to automatic")
    assert table(at).frame["placed"][1] == pd.Timestamp("2024-02-01")


def test_a_value_can_be_declared_missing_by_name(at):
    assert listed(at).loc["weight", "Missing"] == "7.5%"
    checked(select(at, "floors").multiselect(key="column.missing").select("3").run())
    assert table(at).frame["floors"].max() == 2
    press(at, "Also in every other column")
    assert not (table(at).frame["weight"] == 3).any()


def test_a_type_can_be_changed_and_the_column_stays_selected(at):
    checked(select(at, "floors").button_group(key="column.type").set_value("category").run())
    assert study(at).schema["floors"].kind == "category"
    assert at.selectbox(key="view.data.column").value == "floors"


def test_a_change_that_leaves_no_outcome_is_taken_back_with_the_reason(at):
    checked(at.selectbox(key="target").select("part").run())
    checked(select(at, "part").button_group(key="column.type").set_value("number").run())
    assert "was not applied" in words(at)
    assert listed(at).loc["part", "Type"] == "Category"


def test_a_left_out_column_gives_its_reason_and_has_a_way_back_in(at):
    assert "is a row number" in words(select(at, "order_id"))
    checked(at.toggle(key="column.use").set_value(True).run())
    assert "order_id" in study(at).schema.names


def test_year_month_and_weekday_can_be_derived(at):
    checked(select(at, "placed").toggle(key="column.parts").set_value(True).run())
    assert listed(at).loc["placed (weekday)", "Used"] == "Yes"
    assert "rows" in words(select(at, "placed (month)"))


def test_a_numeric_outcome_can_become_above_a_value(at):
    checked(at.selectbox(key="task").select("above").run())
    checked(at.number_input(key="above").set_value(110.0).run())
    assert study(at).outcome.name == "profit above 110"
    assert (study(at).frame["profit above 110"] == "yes").sum() == (orders()["profit"] > 110).sum()


def test_the_held_out_rows_can_be_the_latest_or_marked_by_a_column(at):
    checked(
        open_tab(at, "data", "How scores are checked")
        .button_group(key="holdout.way")
        .set_value("latest")
        .run()
    )
    latest = study(at)
    dates, held = latest.frame["placed"].take(latest.rows), latest.plan.held_out
    assert dates[held].min() > dates[~held].max()
    checked(at.button_group(key="holdout.way").set_value("column").run())
    assert sorted(study(at).rows[study(at).plan.held_out]) == list(range(0, N, 4))


def test_each_reading_choice_can_be_overridden(at):
    open_tab(at, "data", "How the file is read")
    assert at.selectbox(key="read.separator").value == "Automatic: Comma"
    checked(at.selectbox(key="read.date_order").select("Day first").run())
    checked(at.selectbox(key="read.na_is_missing").select("Levels").run())
    checked(at.number_input(key="read.header_row").set_value(2).run())
    assert at.session_state["analysis"].choices.reading == {
        "date_order": "dmy",
        "na_is_missing": False,
        "header_row": 2,
    }
    assert finding(at).startswith("Read 119 rows")


def test_a_table_with_no_usable_outcome_can_still_be_mended_here(at):
    app_driver.upload(at, Source("odd.txt", b"a#b\n1#x\n2#y\n3#x\n"))
    press(at, "Open it on the Data page anyway")
    app_driver.go(at, "data")
    assert finding(at) == "Read 3 rows and 1 column."
    assert open_tab(at, "data", "How the file is read").selectbox(key="read.separator").options


def test_a_refused_file_leaves_the_loaded_table(at):
    assert "PDF" in words(app_driver.upload(at, Source("report.pdf", b"%PDF-1.7")))
    assert finding(app_driver.go(at, "data")).startswith("Read 120 rows")


def test_names_in_notes_are_shown_as_typed():
    frame = orders().rename(columns={"weight": "![x](y) *b*"})
    at = app_driver.open_app("data", frame=frame)
    assert '"![x](y) *b*": -200 recurs' in words(at)
    assert not any("![x](y)" in element.value for element in at.markdown)
