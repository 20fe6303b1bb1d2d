"""SPSS, Stata, SAS, JSON, and Parquet as pandas writes it."""

import contextlib
import datetime
import json
import random

import pandas as pd
import pyreadstat
import pytest

import core
from core.analysis import Analysis, Source, saved, table_of
from core.data.reading import read_like
from tests.reading_helpers import contents, noted, read
from tests.workbook_files import zipped

PLAIN = pd.DataFrame({"AGE": [31.5, None, 50], "TOWN": ["Ayr", "", "Ely"]})
WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda *given, **more: pyreadstat.write_sav(*given, compress=True, **more),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old dta": lambda *given, **more: pyreadstat.write_dta(*given, version=10, **more),
    "xpt": pyreadstat.write_xport,
}


@pytest.fixture
def write(tmp_path):
    def written(form, frame, **about):
        WRITERS[form](frame, str(tmp_path / "file"), **about)
        return (tmp_path / "file").read_bytes()

    return written


@pytest.fixture
def survey(write):
    frame = pd.DataFrame(
        {
            "q1": [3.0, 1, 2, 9],
            "sex": [2.0, 1, 1, 2],
            "age": [31.0, 99, 45, 50],
            "pay": [10.5, -1, -8, 20],
            "born": [datetime.date(1990, 1, day) for day in (1, 2, 3, 4)],
        }
    )
    return write(
        "sav",
        frame,
        variable_value_labels={
            "q1": {1: "None", 2: "Some", 3: "A lot", 9: "Refused"},
            "sex": {1: "Male", 2: "Female"},
            "age": {99: "Not given"},
        },
        variable_measure={"q1": "ordinal", "sex": "nominal"},
        missing_ranges={"q1": [9], "pay": [{"lo": -9, "hi": -1}]},
    )


@pytest.mark.parametrize("form", WRITERS)
def test_each_statistical_format_gives_the_table_and_its_variable_labels(form, write):
    table = core.read_table(write(form, PLAIN, column_labels=["Age in years", None]), "t")
    assert contents(table) == {"AGE": [31.5, None, 50], "TOWN": ["Ayr", None, "Ely"]}
    assert table.labels == {"AGE": "Age in years"}


def test_value_labels_keep_their_order_and_user_missing_values_are_missing(survey):
    table = core.read_table(survey, "t")
    assert contents(table) == {
        "q1": ["A lot", "None", "Some", None],
        "sex": ["Female", "Male", "Male", "Female"],
        "age": [31, 99, 45, 50],
        "pay": [10.5, None, None, 20],
        "born": [f"1990-01-0{day}" for day in (1, 2, 3, 4)],
    }
    assert table.frame["q1"].dtype == pd.CategoricalDtype(["None", "Some", "A lot"], ordered=True)
    assert (list(table.frame["sex"].cat.categories), table.frame["sex"].cat.ordered) == (
        ["Male", "Female"],
        False,
    )
    assert noted(table, "pay", "-9 to -1 missing")
    back = table_of(saved.load(saved.save(Analysis(Source("t", survey)))))
    pd.testing.assert_frame_equal(back.frame, table.frame)


def test_labels_give_way_to_the_user_s_choices(survey):
    (doubt,) = core.read_table(survey, "t").doubts
    assert "Not given" in doubt.note
    choices = doubt.added_to({"types": {"q1": "number"}, "missing": {"sex": ["Male"]}})
    table = core.read_table(survey, "t", **choices)
    found = contents(table)
    assert (found["q1"], found["age"][1], found["sex"][:2]) == ([3, 1, 2, None], None, ["Female", None])
    assert contents(read_like(table, survey, "t")[0]) == found


def test_stata_s_value_labels_and_extended_missing_values(write):
    frame = pd.DataFrame({"q": pd.Series([2, 1, "a"], dtype=object)})
    about = {"variable_value_labels": {"q": {1: "Low", 2: "High"}}, "missing_user_values": {"q": ["a"]}}
    assert contents(core.read_table(write("dta", frame, **about), "t")) == {"q": ["High", "Low", None]}


@pytest.mark.parametrize("form", ["sav", "dta", "xpt"])
def test_a_damaged_statistical_file_gives_a_table_or_a_refusal(form, write):
    whole, rng = write(form, PLAIN), random.Random(0)
    with pytest.raises(core.InputError, match="damaged"):
        core.read_table(whole[:200], "t")
    for _ in range(100):
        at = rng.randrange(len(whole))
        with contextlib.suppress(core.InputError):
            assert len(core.read_table(whole[:at] + rng.randbytes(1) + whole[at + 1 :], "t").frame)


RECORDS = [
    {"n": 1, "x": 1.234, "ok": True, "at": {"town": "Ayr"}, "tags": ["a", "b"], "on": "2024-01-05"},
    {"n": 2, "ok": False, "at": None, "tags": [], "on": None, "parts": [{"id": 1}]},
]
JSON_FORMS = {
    "list": json.dumps(RECORDS, indent=1),
    "lines": "\n".join(map(json.dumps, RECORDS)) + "\n",
    "pasted": f"```json\n// Members\n{json.dumps(RECORDS)}\n```",
    "wrapped": json.dumps({"count": 2, "result": {"rows": RECORDS}}),
}


@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_records(form):
    table = read(JSON_FORMS[form])
    assert contents(table) == {
        "n": [1, 2],
        "x": [1.234, None],
        "ok": ["true", "false"],
        "at.town": ["Ayr", None],
        "tags": ["a; b", None],
        "on": ["2024-01-05", None],
    }
    assert noted(table, "parts", "left out")


@pytest.mark.parametrize("text", ["[[1, 2], [3, 4]]", '{"a": 1}', '{"a":' * 5000, '[{"a": "\\ud800"}]'])
def test_other_json_is_refused(text):
    with pytest.raises(core.InputError, match="JSON"):
        read(text)


def test_parquet_is_read_as_pandas_meant_it():
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2020-01", periods=3, freq="M"),
            "size": pd.Categorical(["L", "S", None], ["S", "L"], ordered=True),
            "band": pd.arrays.IntervalArray.from_tuples([(0, 4), (4, 10), (4, 10)]),
        },
        index=[7, 3, 9],
    )
    table = core.read_table(frame.to_parquet(), "t")
    assert contents(table) == {
        "month": ["2020-01-01", "2020-02-01", "2020-03-01"],
        "size": ["L", "S", None],
        "band": ["(0, 4]", "(4, 10]", "(4, 10]"],
    }
    assert table.frame["size"].dtype == frame["size"].dtype
    by_month = core.read_table(frame.set_index("month").to_parquet(), "t")
    assert contents(by_month) == contents(table)


def test_a_mac_s_own_files_in_an_archive_are_passed_over():
    raw = zipped({"d/.DS_Store": bytes(6000), "__MACOSX/d/._t.csv": bytes(500), "d/t.csv": "a,b\n1,2\n"})
    assert contents(core.read_table(raw, "d.zip")) == {"a": [1], "b": [2]}
