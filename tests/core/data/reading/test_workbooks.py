import datetime
import io
import re
import zipfile

import openpyxl
import pytest

import core
from tests.reading_helpers import contents, noted, read
from tests.workbook_files import ERROR, WRITERS, Percent, ods, ods_of, saved, xlsx, zipped


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("form", WRITERS)
def test_each_format_gives_the_same_table(form):
    rows = [
        ["Members"],
        [],
        ["town", "joined", "spend", "zip"],
        ["Łódź", datetime.date(2024, 1, 2), 1.234, "01234"],
        ["R&D <5", datetime.date(2023, 12, 31), ERROR, "98765"],
        ["Ayr", datetime.date(2024, 3, 4), -7, "00042"],
    ]
    table = core.read_table(WRITERS[form](rows), "t")
    assert contents(table) == {
        "town": ["Łódź", "R&D <5", "Ayr"],
        "joined": ["2024-01-02", "2023-12-31", "2024-03-04"],
        "spend": [1.234, None, -7],
        "zip": ["01234", "98765", "00042"],
    }
    assert (table.chosen["sheet"], table.chosen["header_row"]) == ("Data", 3)
    assert noted(table, "read as missing")


@pytest.mark.parametrize("form", WRITERS)
def test_a_workbook_that_is_cut_short_is_refused(form):
    with pytest.raises(core.InputError, match="damaged"):
        core.read_table(WRITERS[form]([["a"], [1]])[:400], "t")


SHARES = [["plain", "share"], *([x, Percent(x)] for x in (0.12, 0.07, 0.01234, 1, -1e-05))]
SHARES_AS_CSV = "plain,share\n0.12,12%\n0.07,7%\n0.01234,1.234%\n1,100%\n-1e-05,-0.001%\n"


@pytest.mark.parametrize(
    "raw", [xlsx(SHARES), xlsx(SHARES, "0.000%;[Red]-0.000%"), ods(SHARES)], ids=range(3)
)
def test_percentages_read_as_in_the_same_sheet_saved_as_csv(raw):
    table = core.read_table(raw, "t")
    assert contents(table) == contents(read(SHARES_AS_CSV))
    assert noted(table, "share", "12% is 12")


def test_a_percent_sign_that_is_only_printed_scales_nothing():
    found = contents(core.read_table(xlsx(SHARES, '0.0"%"'), "t"))
    assert found["share"] == found["plain"]


def test_a_stored_percentage_is_not_swayed_by_decimal_commas_beside_it():
    rows = [["typed", "share"], ["1,5", Percent(0.01234)], ["2,5", Percent(0.05678)]]
    assert contents(core.read_table(xlsx(rows), "t"))["share"] == [1.234, 5.678]


@pytest.mark.parametrize("form", ["xls", "xlsb"])
def test_where_formats_cannot_be_seen_a_note_says_so(form):
    table = core.read_table(WRITERS[form](SHARES), "t")
    assert contents(table)["share"][0] == 0.12
    assert noted(table, "12% is read as 0.12")


def test_thousands_typed_among_stored_whole_numbers_follow_the_other_columns():
    rows = [["price", "count"], ["1,5", "3.145"], ["2,25", 870], ["4,5", "1.200"]]
    assert contents(core.read_table(xlsx(rows), "t"))["count"] == [3145, 870, 1200]


def test_a_workbook_keeps_its_numbers_dates_and_codes():
    rows = [
        ["Quarterly report"],
        [],
        [None, "when", "ratio", "typed", "zip", "paid", 2024],
        [None, datetime.date(2024, 1, 2), 1.234, "1,5", "01234", True, 3],
        [None, datetime.datetime(2024, 3, 4, 5, 6), 5.678, "2,5", "98765", False, 4],
    ]
    assert contents(core.read_table(saved(workbook(Report=rows)), "t.xlsx")) == {
        "when": ["2024-01-02", "2024-03-04 05:06:00"],
        "ratio": [1.234, 5.678],
        "typed": [1.5, 2.5],
        "zip": ["01234", "98765"],
        "paid": ["TRUE", "FALSE"],
        "2024": [3, 4],
    }


def test_a_cover_sheet_is_passed_over_and_any_sheet_can_be_picked():
    raw = saved(workbook(Cover=[["Read me"]], Sales=[["a", "b"], [1, 2], [3, 5]], Costs=[["c", "d"], [7, 9]]))
    table = core.read_table(raw, "t.xlsx")
    assert (table.chosen["sheet"], table.sheets) == ("Sales", ["Cover", "Sales", "Costs"])
    assert noted(table, "Sales", "Costs")
    assert contents(core.read_table(raw, "t.xlsx", sheet="Costs")) == {"c": [7], "d": [9]}
    with pytest.raises(core.InputError, match="no sheet"):
        core.read_table(raw, "t.xlsx", sheet="Gone")


def test_errors_and_formulas_without_results_are_missing_with_a_note():
    rows = [["a", "b"], [1, 2], [3, "#DIV/0!"], [5, "=A4*2"], [7, 8]]
    table = core.read_table(saved(workbook(Other=[["x"]], Data=rows)), "t.xlsx")
    assert contents(table)["b"] == [2, None, None, 8]
    assert noted(table, "error", "row 3")
    assert noted(table, "formula", "B4")


def test_a_cell_merged_down_belongs_to_each_of_its_rows():
    book = workbook(Data=[["region", "n"], ["North", 1], [None, 2], ["South", 4]])
    book["Data"].merge_cells("A2:A3")
    assert contents(core.read_table(saved(book), "t.xlsx"))["region"] == ["North", "North", "South"]


def test_a_cell_merged_down_in_an_ods_file_belongs_to_each_of_its_rows():
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" office:string-value="{text}" {more}/>'

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        cell("region") + cell("n"),
        cell("North", 'table:number-rows-spanned="2"') + cell(1),
        "<table:covered-table-cell/>" + cell(2),
        cell("South") + cell(4),
    ]
    above = '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    raw = ods_of(above + "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows))
    assert contents(core.read_table(raw, "t.ods")) == {"region": ["North", "North", "South"], "n": [1, 2, 4]}


def test_only_cells_with_values_count_towards_the_reach_of_an_ods_file():
    one = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-cell table:number-columns-repeated="1000"/>'
    rows = f"<table:table-row>{one}{gap}</table:table-row>" * 3
    rows += f'<table:table-row table:number-rows-repeated="50000">{gap}</table:table-row>'
    assert core.read_table(ods_of(rows), "t.ods").frame.shape == (3, 1)
    with pytest.raises(core.InputError, match="stray cells"):
        core.read_table(ods_of(f"{rows}<table:table-row>{gap}{one}</table:table-row>"), "t.ods")


def test_a_stray_cell_in_the_far_corner_is_refused_before_room_is_made_for_it():
    book = workbook(Data=[["a", "b"], [1, 2]])
    book["Data"]["XFD1048576"] = 1
    with pytest.raises(core.InputError, match="stray cells"):
        core.read_table(saved(book), "t.xlsx")


def rewritten(raw, pattern, replacement):
    archive = zipfile.ZipFile(io.BytesIO(raw))
    return zipped({name: re.sub(pattern, replacement, archive.read(name)) for name in archive.namelist()})


@pytest.mark.parametrize("cell", [rb"<c \2 \1>", rb"<c \2>"], ids=["address last", "no address"])
def test_percentages_are_seen_however_a_cell_is_written(cell):
    raw = rewritten(xlsx(SHARES), rb'<c (r="\w+") ([^>]*)>', cell)
    assert contents(core.read_table(raw, "t")) == contents(read(SHARES_AS_CSV))


def test_formulas_with_zero_for_a_result_that_was_never_calculated():
    raw = rewritten(
        saved(workbook(Data=[["a", "b"], [1, "=A2*2"], [3, "=A3*2"]])), rb"<v ?/>|<v></v>", b"<v>0</v>"
    )
    table = core.read_table(raw, "t")
    assert contents(table)["b"] == [None, None]
    assert noted(table, "never calculated", "B2")
    calculated = rewritten(raw, rb'fullCalcOnLoad="1"', b"")
    assert contents(core.read_table(calculated, "t"))["b"] == [0, 0]


def test_hidden_rows_are_noted_and_can_be_skipped():
    book = workbook(Data=[["a", "b"], [1, 2], [3, 4], [7, 9]])
    book["Data"].row_dimensions[3].hidden = True
    table = core.read_table(saved(book), "t")
    assert len(table.frame) == 3
    assert contents(core.read_table(saved(book), "t", **table.doubts[0].overrides))["a"] == [1, 7]


def test_dates_before_1900():
    rows = [
        ["born"],
        [datetime.date(1850, 3, 4)],
        [datetime.datetime(1812, 2, 7, 6)],
        [datetime.date(1950, 1, 2)],
    ]
    assert contents(core.read_table(xlsx(rows), "t"))["born"] == [
        "1850-03-04",
        "1812-02-07 06:00:00",
        "1950-01-02",
    ]


def test_a_binary_workbook_says_that_it_cannot_give_dates_before_1900():
    rows = [["n", "born"], [1, datetime.date(1850, 3, 4)], [5, datetime.date(1950, 1, 2)]]
    table = core.read_table(WRITERS["xlsb"](rows), "t")
    assert contents(table)["born"] == [None, "1950-01-02"]
    assert noted(table, "before 1900", "row 2")


def test_a_summary_sheet_gives_way_to_the_data_and_is_on_offer():
    raw = saved(workbook(Summary=[["a", "b"], [1, 2], [3, 5]], Data=[["c", "d"], *[[7, 9]] * 100]))
    table = core.read_table(raw, "t")
    assert table.chosen["sheet"] == "Data"
    assert list(core.read_table(raw, "t", **table.doubts[0].overrides).frame) == ["a", "b"]


def test_a_stray_far_cell_in_a_binary_workbook_is_refused():
    rows = [["a", "b"], [1, 2], *[[]] * 40_000, [1] * 1000]
    with pytest.raises(core.InputError, match="stray cells"):
        core.read_table(WRITERS["xlsb"](rows), "t")
