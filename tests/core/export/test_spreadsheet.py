import csv
import io

import numpy as np
import pandas as pd
import pytest

from core.export.spreadsheet import file_name, to_csv


def written(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1", "\t1", "\r=1", "-2\n=1", "-x"])
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_formula_stays_text_in_cells_and_headers(cell, dtype):
    assert written(pd.DataFrame({cell: pd.Series([cell, "a"], dtype=dtype)})) == [
        [f"'{cell}"],
        [f"'{cell}"],
        ["a"],
    ]


@pytest.mark.parametrize(
    "cell", ["-1", "-1.5", "-1,5", "-$1,200", "-3e-5", "+4%", "-", "a=b", 'O\'Neil, "Zoë"\n東京', "007"]
)
def test_numbers_and_ordinary_text_are_unchanged(cell):
    assert written(pd.DataFrame({"x": [cell]}))[1] == [cell]


def test_numbers_dates_and_gaps_read_back():
    frame = pd.DataFrame(
        {
            "number": [-0.1 - 0.2, np.nan],
            "count": [-3, 2**60],
            "day": pd.to_datetime(["2024-02-29", None]),
            "mixed": [-1.5, "=x"],
            "level": pd.Categorical([None, "b"]),
        }
    )
    assert written(frame)[1:] == [
        ["-0.30000000000000004", "-3", "2024-02-29", "-1.5", ""],
        ["", str(2**60), "", "'=x", "b"],
    ]


def test_excel_is_told_that_the_file_is_utf_8():
    assert to_csv(pd.DataFrame({"é": []})) == '\ufeff"é"\n'.encode()


def test_file_names_hold_no_paths_or_punctuation():
    assert file_name('../R&D <5> "Zoë"\\new', "csv") == "r-d-5-zoë-new.csv"
    assert file_name("***", "svg") == "splitwood.svg"
    assert len(file_name("a" * 500, "sql")) == 64
