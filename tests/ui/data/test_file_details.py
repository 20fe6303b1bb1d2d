"""What a file says of itself reaches the page."""

import openpyxl

from core.analysis import Source
from tests.app_driver import go, open_app, table_at, upload, words
from tests.workbook_files import saved


def test_a_question_s_wording_stands_beside_its_name():
    rows = "".join(f"{20 + n % 17},{'ab'[n % 2]},{'xyz'[n % 3]}\n" for n in range(60))
    raw = f"age,Q1,Q2\nAge,Which one?,Why is that?\n{rows}".encode()
    at = go(upload(open_app(), Source("survey.csv", raw)), "data")
    assert table_at(at, "columns")["Column"].tolist() == ["age", "Q1: Which one?", "Q2: Why is that?"]
    assert "Why is that" in words(at)


def test_the_header_names_the_sheet_where_there_are_several():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Orders")
    for row in [["x", "y"], *([n % 7, n % 5] for n in range(60))]:
        sheet.append(row)
    at = go(upload(open_app(), Source("book.xlsx", saved(book))), "data")
    assert "sheet Orders · 60 rows" in words(at)
