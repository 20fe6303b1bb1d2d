"""Numbers, dates, levels and the marks for missing."""

import pytest

from core.data.meaning import meaning_of
from tests.reading_helpers import column, contents, noted, read, read_column, values

NUMBERS = [
    (["1,5", "2,25", "-3"], [1.5, 2.25, -3]),
    (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
    (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
    (["1 234,5", "1\xa0000", "2\u202f000"], [1234.5, 1000, 2000]),
    (["1'234.5", "1’000", "7"], [1234.5, 1000, 7]),
    (["12,34,567", "1,000", "7"], [1234567, 1000, 7]),
    (["0,123", "1,234", "5,678"], [0.123, 1.234, 5.678]),
    (["$1,200", "-$5", "$-7.50"], [1200, -5, -7.5]),
    (["12,50 €", "1.200,00 €", "-3,00 €"], [12.5, 1200, -3]),
    (["USD 5", "USD 7.5", "9 USD"], [5, 7.5, 9]),
    (["12%", "+3.5 %", "-100%"], [12, 3.5, -100]),
    (["(12.50)", "$(4,533.75)", "($7)", "$-", "5-", "(3%)"], [-12.5, -4533.75, -7, 0, -5, -3]),
    (["−5", "+6", ".5", "7."], [-5, 6, 0.5, 7]),
    (["1e-300", "2.5E+10", "-1.5E3"], [1e-300, 2.5e10, -1500]),
    (["39.1 mm", "40mm", "7"], [39.1, 40, 7]),
    (["€110.5M", "€565K", "€0"], [110.5e6, 565e3, 0]),
    (["1,5", "2.5", "3"], [1.5, 2.5, 3]),
    (["12.5*", "1,200[3]", "7"], [12.5, 1200, 7]),
    (["1 year", "2 years", "10 years"], [1, 2, 10]),
    (["１２.５", "3", "4"], [12.5, 3, 4]),
    (["09:30", "1:15 PM", "12:00:36 am"], [9.5, 13.25, 0.01]),
    (["1700000000", "1700000001", "1700000002"], [1700000000, 1700000001, 1700000002]),
]


@pytest.mark.parametrize(("cells", "expected"), NUMBERS)
def test_numbers_as_people_write_them(cells, expected):
    assert column(cells) == pytest.approx(expected, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    "mark", ["NA", "n/a", "NULL", "None", "?", "-", ".", "..", "NaN", "#DIV/0!", "inf", "-Inf"]
)
def test_a_mark_among_numbers_is_missing_with_a_note(mark):
    table = read_column(["1.5", mark, "2", mark])
    assert values(table.frame["x"]) == [1.5, None, 2, None]
    assert noted(table, mark, "missing")


@pytest.mark.parametrize("late", ["1.7", "1.000", "NA", "inf", "1e999", "nan", "oops", "0x1F", "$3"])
@pytest.mark.parametrize("usual", ["2", "2.5"])
def test_one_late_cell_of_another_kind_is_seen(usual, late):
    table = read_column([usual] * 4321 + [late] + [usual] * 1000)
    expected = {"1.7": 1.7, "1.000": 1, "$3": 3}.get(late)
    assert values(table.frame["x"])[4320:4323] == [float(usual), expected, float(usual)]
    assert expected or noted(table, "missing")


def test_one_stray_word_becomes_missing_and_its_row_is_named():
    table = read_column(["1", "2", "oops", "4"])
    assert values(table.frame["x"]) == [1, 2, None, 4]
    assert noted(table, "row 4", "oops")


def test_a_frequent_word_among_measurements_is_missing():
    assert column([f"{n}.5" for n in range(20)] + ["not measured"] * 15)[19:21] == [19.5, None]


LEVELS = [
    ["007", "012", "345"],
    ["02134", "90210", "10001"],
    ["4111111111111111", "4111111111111112", "9007199254740993"],
    ["1", "2", "3", "4+"] * 10,
    ["9th", "10th", "11th"],
    ["12 Oak", "14 Oak", "3 Oak"],
    ["+4915112345678", "+4915112345679"],
    ["3G", "4G", "5G"],
    ["5 kg", "300 g", "2 lb"],
    ["850", "1.2 lakh", "3 lakh"],
    ["18-25", "26-35", "36-45"],
    ["2010-11", "2011-12", "2009-10"],
    ["1.2.10", "1.3.11", "2.1.12"],
    ["10.0.0.1", "192.168.100.200", "172.116.254.100"],
    ["10²", "10³", "10⁴"],
    ["May", "June", "July"],
    ["+", "-", "+"],
    ["a", "A", "b"],
    ["AA", "Aa", "aa"],
    ["Nan", "Null", "Bob"],
    [str(536000 + n) for n in range(200)] + ["C536901", "C536902", "C536903"],
]


@pytest.mark.parametrize("cells", LEVELS)
def test_codes_and_labels_stay_as_written(cells):
    assert column(cells) == cells


def test_a_day_of_the_month_is_a_number_despite_its_zero():
    assert column(["01", "02", "10"], "day") == [1, 2, 10]


def test_an_unclear_comma_is_noted_and_the_other_reading_is_offered():
    table = read_column(["1,234", "5,678"])
    assert values(table.frame["x"]) == [1234, 5678]
    (doubt,) = table.doubts
    assert column(["1,234", "5,678"], **doubt.overrides) == [1.234, 5.678]


def test_other_columns_settle_an_unclear_mark():
    assert contents(read("a;b\n1.234;1,5\n5.678;2,5\n"))["a"] == [1234, 5678]
    assert contents(read("a;b\n1,234;1.5\n5,678;2.5\n"))["a"] == [1234, 5678]
    assert contents(read("a\tb\n1,234\t1,5\n5,678\t2,5\n"))["a"] == [1.234, 5.678]
    assert contents(read("a;b\n1.234;x\n950;y\n"))["a"] == [1234, 950]


def test_one_slip_does_not_turn_thousands_into_decimals():
    assert column(["12,345"] * 100 + ["1,23"])[-2:] == [12345, None]


def test_three_decimals_in_a_comma_file_raise_no_doubt():
    table = read("a,b\n1.234,x\n5.678,y\n")
    assert (contents(table)["a"], table.notes) == ([1.234, 5.678], [])


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2024-01-31",
            "2024/1/31",
            "31/01/2024",
            "1/31/2024",
            "31.01.2024",
            "31.1.2024",
            "31-01-24",
            "1/31/24",
        ),
        *("31 Jan 2024", "31-Jan-24", "31JAN2024", "January 31, 2024", "Jan. 31st 2024", "Wed, 31 Jan 2024"),
        *("31. Januar 2024", "31 janv. 2024", "31 de enero de 2024", "2024年1月31日", "2024-01-31T00:00:00Z"),
    ],
)
def test_dates_in_the_usual_spellings(cell):
    assert column([cell, "", cell]) == ["2024-01-31", None, "2024-01-31"]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31 13:05:09",
        "1/31/2024 1:05:09 PM",
        "2024-01-31T13:05:09.000+01:00",
        "Wed Jan 31 13:05:09 UTC 2024",
    ],
)
def test_dates_with_times(cell):
    assert column([cell, cell]) == ["2024-01-31 13:05:09"] * 2


def test_times_in_several_zones_are_made_comparable():
    assert column(["2024-01-31 13:00+01:00", "2024-01-31 13:00-05:00"]) == [
        "2024-01-31 12:00:00",
        "2024-01-31 18:00:00",
    ]


def test_one_late_date_decides_the_order_for_the_whole_column():
    assert column(["01/02/2024"] * 3000 + ["13/02/2024"])[0] == "2024-02-01"
    assert column(["01/02/2024"] * 3000 + ["02/13/2024"])[0] == "2024-01-02"


def test_an_unclear_order_is_noted_and_the_other_is_offered():
    cells = ["01/02/2024", "03/04/2024"]
    table = read_column(cells)
    assert values(table.frame["x"]) == ["2024-01-02", "2024-03-04"]
    (doubt,) = table.doubts
    assert "month first" in doubt.note
    assert column(cells, **doubt.overrides) == ["2024-02-01", "2024-04-03"]


def test_another_column_or_even_spacing_settles_an_unclear_order():
    assert contents(read("a,b\n01/02/2024,25/02/2024\n03/04/2024,26/02/2024\n"))["a"][0] == "2024-02-01"
    monthly = [f"01/{month:02}/{year}" for year in (2022, 2023) for month in range(1, 13)]
    assert column(monthly)[1] == "2022-02-01"


def test_two_digit_years_may_come_first():
    assert column([f"{year}-03-{day:02}" for year in (23, 24) for day in range(1, 29)])[0] == "2023-03-01"


def test_a_day_that_does_not_exist_is_missing_and_named():
    table = read_column(["2024-01-31", "2023-02-29", "2024-02-29"])
    assert values(table.frame["x"]) == ["2024-01-31", None, "2024-02-29"]
    assert noted(table, "row 3", "2023-02-29")


def test_numbers_become_dates_only_by_name_or_on_request():
    assert column(["20240131", "20240201"], "order_date") == ["2024-01-31", "2024-02-01"]
    assert column(["45322", "45323"], "Date") == ["2024-01-31", "2024-02-01"]
    assert noted(read_column(["45322", "45323"], "created_at"), "could be dates")
    assert column(["45322", "45323"], "income") == [45322, 45323]
    assert column(["45322", "45323"], "sales_to_date") == [45322, 45323]
    assert column(["1706659200", "1706745600"], types={"x": "date"}) == ["2024-01-31", "2024-02-01"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Yes", "yes", " Yes ", "No"], ["Yes", "Yes", "Yes", "No"]),
        (["Genève", "Gene\u0300ve", "GENÈVE", "Genève"], ["Genève"] * 4),
        (["M", "m", "F", "M"], ["M", "M", "F", "M"]),
        (["NY", "ny", "NY", "CA"], ["NY", "NY", "NY", "CA"]),
        (["Gold", "Ｇｏｌｄ", "Gold", "Tin"], ["Gold", "Gold", "Gold", "Tin"]),
        ([">50K", ">50K.", ">50K", "<=50K"], [">50K", ">50K", ">50K", "<=50K"]),
    ],
)
def test_spellings_of_one_level_are_merged_with_a_note(cells, expected):
    table = read_column(cells)
    assert values(table.frame["x"]) == expected
    assert noted(table, "merged")


def test_merging_by_case_can_be_switched():
    assert column(["Yes", "yes"], merge_case=False) == ["Yes", "yes"]
    assert column(["a", "A", "a"], merge_case=True) == ["a", "a", "a"]


def test_na_and_none_among_levels_stay_levels():
    text = "region,band,sales\nNA,None,1\nEU,Low,\nAS,High,3\n"
    table = read(text)
    assert (contents(table)["region"][0], contents(table)["band"][0]) == ("NA", "None")
    assert noted(table, '"NA" was kept as a level')
    assert contents(read(text, **table.doubts[0].overrides))["region"][0] is None


def test_na_is_missing_where_the_numbers_use_it_for_their_gaps():
    text = "region,band,sales\nNA,None,1\nEU,Low,NA\nAS,High,3\n"
    table = read(text)
    assert (contents(table)["region"][0], contents(table)["band"][0]) == (None, "None")
    assert noted(table, "region", '"NA" was read as missing')
    assert contents(read(text, na_is_missing=False)) == contents(table) | {"region": ["NA", "EU", "AS"]}


def test_declared_values_are_missing_however_they_are_spelled():
    assert column(["1,5", "-200", "-200,0"], missing={"x": ["-200"]}) == [1.5, None, None]
    assert column(["1.5", "-200", "2"], missing={"x": [-200]}) == [1.5, None, 2]
    assert column(["a", "unknown", "Unknown"], missing={"x": ["unknown"]}) == ["a", None, None]
    assert column(["1", "2", "refused", "refused"], missing={"x": ["refused"]}) == [1, 2, None, None]
    assert column(["2024-01-05", "1/1/1900", "2024-01-06"], missing={"x": ["1900-01-01"]})[1] is None


def test_a_likely_stand_in_for_missing_is_kept_until_meanings_are_applied():
    cells = [*map(str, range(20)), "-999", "-999"]
    table = read_column(cells)
    assert values(table.frame["x"])[-1] == -999
    assert meaning_of(table.frame["x"]).codes == (-999,)


def test_a_type_can_be_overridden():
    assert column(["1", "2", "1"], types={"x": "category"}) == ["1", "2", "1"]
    assert column(["007", "x", "y"], types={"x": "number"}) == [7, None, None]
    assert read_column(["a", "b"], types={"x": "date"}).frame["x"].dtype.kind == "M"
