"""Made-up tables in the layouts of survey tools, statistics offices, weather services and web analytics."""

import json
import random

import pytest

from tests.reading_helpers import column, contents, noted, read, read_column, written

ANSWERS = [
    [f"2024-03-{day:02} 10:00:00", 100 - day % 3, "ab"[day % 2], "xyz"[day % 3]] for day in range(1, 25)
]
NAMES = ["StartDate", "Progress", "Q1", "Q2"]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("has_import_ids", [True, False])
@pytest.mark.parametrize("n_lines", [0, 400])
def test_a_survey_s_wording_becomes_the_labels(separator, has_import_ids, n_lines):
    wording = ["Start Date", "Progress", "Which one?" + "\n\tprice\tsize" * n_lines, "Why, in a word?"]
    ids = [[json.dumps({"ImportId": name, "timeZone": "Z"}) for name in NAMES]] * has_import_ids
    table = read(written([NAMES, wording, *ids, *ANSWERS], separator))
    assert contents(table) == contents(read(written([NAMES, *ANSWERS])))
    assert (list(table.labels), table.labels["Q2"]) == (["StartDate", "Q1", "Q2"], "Why, in a word?")


def test_wording_that_repeats_many_of_the_names_is_no_answer():
    names, wording = [*NAMES, "Finished"], ["Start Date", "Progress", "Colour", "Size", "Finished"]
    assert len(read(written([names, wording, *([*row, "True"] for row in ANSWERS)])).frame) == 24


def test_a_survey_of_nothing_but_text_loses_its_further_header_rows():
    ids = [json.dumps({"ImportId": name}) for name in NAMES[2:]]
    table = read(written([NAMES[2:], ["Colour", "Size"], ids, *(row[2:] for row in ANSWERS)]))
    assert (len(table.frame), table.labels) == (24, {"Q1": "Colour", "Q2": "Size"})


def test_a_second_row_of_options_names_the_columns_of_each_question():
    questions = ["Respondent ID", "Do you cycle?", "Your age", "What do you own?", "", "Rate us", ""]
    options = ["", "Response", "Open-Ended Response", "A car", "A bike", "Speed", "Price"]
    rows = [
        [900 + n, ["Yes", "No"][n % 2], 20 + n, "A car" * (n % 3 > 0), "A bike" * (n % 4 > 1), n % 5, n % 3]
        for n in range(20)
    ]
    frame = read(written([questions, options, *rows])).frame
    owns = ["What do you own? - A car", "What do you own? - A bike"]
    assert list(frame) == [*questions[:3], *owns, "Rate us - Speed", "Rate us - Price"]
    assert (len(frame), list(frame["Do you cycle?"].cat.categories)) == (20, ["No", "Yes"])


def test_the_second_header_row_may_be_in_any_language():
    rows = [[900 + n, "ab"[n % 2], "xyz"[n % 3]] for n in range(30)]
    assert len(read(written([["ID", "Frage 1", "Frage 2"], ["", "Antwort", "Antwort"], *rows])).frame) == 30


def test_a_first_row_with_a_gap_and_a_rare_level_is_data():
    rows = [[900 + n, "ab"[n % 2], "xyz"[n % 3]] for n in range(30)]
    assert len(read(written([["ID", "one", "two"], ["", "c", "w"], *rows])).frame) == 31


def test_flagged_figures_are_numbers():
    lines = [
        "A,NR,T,AT\t78115 b\t: ",
        "A,NR,T,BE\t: c\t3.5 ep",
        "A,NR,T,CZ\t120 \t4.25 p",
        "A,NR,T,DE\t7 e\t1 ",
    ]
    table = read("\n".join(["freq,unit,sex,geo\\TIME_PERIOD\t2022 \t2023 ", *lines]))
    assert list(contents(table).values())[1:] == [[78115, None, 120, 7], [None, 3.5, 4.25, 1]]
    assert noted(table, "2022", "flag")


STATION = """Hill Farm
Location: 412300E 288100N, Lat 52.139 Lon -4.570, 133 metres up
A month with too few readings is marked by  ---.
Readings from the new sensor have a #, and estimates have a star.
   yyyy  mm   tmax      af     sun
              degC    days   hours
   2023  10   14.5     ---     ---
   2023  11    9.0*      3    57.2
  2023   12   -1.5      12    40.1#
   2024   1    6.5      10    44.0#  Provisional
   2024   2    7.5       8    60.5#  Moved to the upper field
Site closed
"""


def test_numbers_under_prose_are_the_table():
    table = read(STATION)
    assert contents(table) == {
        "yyyy": [2023, 2023, 2023, 2024, 2024],
        "mm": [10, 11, 12, 1, 2],
        "tmax": [14.5, 9, -1.5, 6.5, 7.5],
        "af": [None, 3, 12, 10, 8],
        "sun": [None, 57.2, 40.1, 44, 60.5],
    }
    assert noted(table, "rows 10 and 11", "Provisional")


def test_lined_up_text_under_prose_is_the_table():
    prose = "Readings from the hill farm\nA month with too few readings is left blank or is marked by  ---.\n"
    rows = "site        rain   sun\nAsh Hill    91.3\nEly         75.3  40.5\nRye               12.0\n"
    assert contents(read(prose + rows))["sun"] == [None, 40.5, 12]


DATES = "\n# Start date: 20240401\n# End date: 20240404\n"
BY_DAY = "Nth day,{}\n0000,24\n0001,32\n0002,2\n0003,9\n"
BY_PAGE = 'Page,Views,Bounce Rate\n/a,"1,200",40%\n/b,900,35%\n/c,150,50%\n'


def test_the_first_of_several_tables_is_read_and_the_others_are_on_offer():
    text = "# ------\n# Overview\n# ------" + DATES.join(
        ["", BY_DAY.format("Users"), BY_DAY.format("New"), BY_PAGE]
    )
    table = read(text)
    assert contents(table) == {"Nth day": [0, 1, 2, 3], "Users": [24, 32, 2, 9]}
    others = [read(text, **doubt.overrides).frame for doubt in table.doubts]
    assert [(frame.columns[-1], len(frame)) for frame in others] == [("New", 4), ("Bounce Rate", 3)]


def test_an_empty_table_among_several_joins_none_of_them():
    text = DATES.join(["", BY_DAY.format("Users"), BY_PAGE, "Event,Count\n", BY_DAY.format("New")])
    pages, _, new = (doubt.overrides for doubt in read(text).doubts)
    assert (len(read(text, **pages).frame), len(read(text, **new).frame)) == (3, 4)


def test_a_short_table_is_not_drowned_by_a_long_one_after_it():
    days = "".join(f"4/{day % 28 + 1}/15,{day}\n" for day in range(300))
    table = read(f'# Landing pages\n\n{BY_PAGE},"2,250",39%\n\nDay Index,Sessions\n{days}')
    assert contents(table)["Views"] == [1200, 900, 150]


@pytest.mark.parametrize("time", ["23", "2359", "235901"])
def test_a_date_with_its_time_in_one_number(time):
    clock = f"{time[:2]}:{time[2:4] or '00'}:{time[4:] or '00'}"
    assert column([f"20240416{time}", f"20240417{time}"], "Date + hour")[0] == f"2024-04-16 {clock}"


NUMBERS = [
    (["66.71K", "1.2M", "950", "3B"], [66_710, 1_200_000, 950, 3e9]),
    (["3,31B", "412,5M"], [3.31e9, 412.5e6]),
    (["66.71K", "70.2K"], [66_710, 70_200]),
    (["1.2 k", "850", "2 bn"], [1200, 850, 2e9]),
    ([f"{n}K" for n in range(40, 52)], list(range(40_000, 52_000, 1000))),
    (["1.5 m", "2 m"], [1.5, 2]),
    (["45:00", "1:30:00", "30:00"], [0.75, 1.5, 0.5]),
    (["12:00", "1:30:00", "6:00"], [0.2, 1.5, 0.1]),
    (["13:30", "9:15:00", "17:45:00"], [13.5, 9.25, 17.75]),
    (["PT31H30M00S", "08:15:00", "120:30:00"], [31.5, 8.25, 120.5]),
    (["<0.5", "0.7", "3.1", ">200"], [0.25, 0.7, 3.1, 201]),
    (["< 0.5", "0.2", "3.1"], [0.1, 0.2, 3.1]),
]


@pytest.mark.parametrize(("cells", "expected"), NUMBERS)
def test_multiples_durations_and_censored_values_are_numbers(cells, expected):
    assert column(cells) == pytest.approx(expected)


LEVELS = [
    ["12A", "12B", "14B", "14C"],
    ["1B", "2B", "3B"],
    ["3M", "6M", "12M"],
    ["5K", "10K", "5K"],
    ["<=50K", ">50K", "<=50K"],
    ["<18", "18-29", "30-44", "> 60"],
    ["1", "2", "3", ">3"] * 5,
]


@pytest.mark.parametrize("cells", LEVELS)
def test_labels_that_look_like_those_stay_as_written(cells):
    assert column(cells) == cells


def test_a_house_number_is_no_billion():
    assert column([*range(1, 30), "12B"])[-2:] == [29, None]


def test_censored_values_can_be_read_as_missing_instead():
    cells = ["<0.5", "0.7", "3.1"]
    (doubt,) = read_column(cells).doubts
    assert column(cells, **doubt.overrides) == [None, 0.7, 3.1]


CELLS = {
    "town": ["Ash Hill", "Ely", "Dale on Wye"],
    "full name": ["Ann Lee", "Bo Li", "Di van Fox"],
    "plan": ["One year", "Two year"],
    "address": ["12 Oak Rd", "7 Elm St", "140 High Street"],
    "code": ["AB 12", "CD 34"],
    "ok": ["yes", "no"],
    "n": ["7", "45", "300"],
    "net weight": ["1.5", "20.25", "300.5"],
}


def test_columns_one_space_apart_are_read_right_or_with_a_doubt():
    n_right = 0
    for seed in range(120):
        rng = random.Random(seed)
        names, pad = rng.sample(list(CELLS), rng.randint(3, 6)), rng.choice([str.ljust, str.rjust])
        rows = [names, *([rng.choice(CELLS[name]) for name in names] for _ in range(rng.choice([8, 40])))]
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        table = read("".join(" ".join(map(pad, row, widths)) + "\n" for row in rows))
        is_right = contents(table) == contents(read(written(rows)))
        assert is_right or noted(table, "unclear"), seed
        n_right += is_right
    assert n_right > 110
