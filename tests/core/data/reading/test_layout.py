"""Finding the table in a text file, without ever losing a real row."""

import pytest

from core import InputError
from tests.reading_helpers import contents, noted, read

HEAD, ROWS = "town,people,area\n", "Ash,120,1.5\nBirch,80,2.25\nCedar,300,4\nDale,45,0.5\n"
PLAIN = HEAD + ROWS
EXPECTED = {
    "town": ["Ash", "Birch", "Cedar", "Dale"],
    "people": [120, 80, 300, 45],
    "area": [1.5, 2.25, 4, 0.5],
}

UNTIDY = {
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "bars": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", " "),
    "lined up": PLAIN.replace(",", "    "),
    "two colons": PLAIN.replace(",", "::"),
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in PLAIN.splitlines()),
    "tilde": PLAIN.replace(",", "~"),
    "title": "Towns of the valley\n\n" + PLAIN,
    "padded title": "Towns of the valley,,\n,,\n" + PLAIN,
    "title with commas": "Towns, villages and hamlets, 2024\n" + PLAIN,
    "long title": "Towns, villages, farms, and hamlets, of the valley\n" + PLAIN,
    "title with semicolons": "Towns; villages\n" + PLAIN,
    "export details": "Exported:,2024-01-05\nRows:,4\n\n" + PLAIN,
    "export details without a gap": "Exported,2024-01-05\nRows,4\n" + PLAIN,
    "comments": "# made by, a tool, today\n# version 2\n" + PLAIN,
    "many titles": "A line about the data\nAnd another one\n" * 20 + PLAIN,
    "group names": ",Size,\n" + PLAIN,
    "repeated group names": "Place,Size,Size\n" + PLAIN,
    "units": HEAD + ",(count),km²\n" + ROWS,
    "units that are dashes": HEAD + "-,-,-\n" + ROWS,
    "descriptions": HEAD + "Name of town,How many live there,Its surface\n" + ROWS,
    "empty rows": HEAD + "\n" + ROWS.replace("\nC", "\n,,\n  \nC") + "\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in PLAIN.splitlines()),
    "trailing separators in rows only": HEAD + ROWS.replace("\n", ",\n"),
    "padded cells": PLAIN.replace(",", " , "),
    "padded quotes": PLAIN.replace("Ash,120", ' "Ash" , "120"'),
    "repeated header": PLAIN.replace("Cedar", "\nThe north\n" + HEAD + "Cedar"),
    "source": PLAIN + "Source: the census\n",
    "source with commas": PLAIN + "Source: the census, 2020, table 4\n",
    "footnotes after a gap": PLAIN + "\nEstimates,,\nSee the guide,,\n",
    "footnote as a sentence": PLAIN + "All figures are rounded to whole numbers.\n",
    "source in two cells": PLAIN + "\nSource,The census\n",
    "row count": PLAIN + "(4 rows)\n",
    "total": PLAIN + "Total,545,8.25\n",
    "total of one column": PLAIN + "TOTAL:,545,\n",
    "unlabelled total": PLAIN + ",545,8.25\n",
    "total under any name": PLAIN + "Total of all towns,545,\n",
    "total, average and source": PLAIN + "Total,545,8.25\nAverage,136.25,2.06\n\nSource: the census\n",
    "total on top": HEAD + "Total,545,8.25\n" + ROWS,
    "subtotals": PLAIN.replace("Cedar", "West Total,200,3.75\nCedar")
    + "East Total,345,4.5\nGrand Total,545,8.25\n",
    "a second table": PLAIN + "\nRivers\nriver,length,depth\nElm,7,2\nFir,9,3\n",
    "whole lines in quotes": "".join(f'"{line}"\n' for line in PLAIN.splitlines()),
    "types under the names": HEAD + "string,continuous,continuous\n" + ROWS,
    "details under the names": HEAD
    + "Code,P1,A1\nSource,Census,Survey\nUnit,people,km\nDue,May,June\n"
    + ROWS,
    "a hash before lined-up names": "# " + PLAIN.replace(",", " "),
    "tags under the names": HEAD + "#town,#people,#area\n" + ROWS,
    "code fence": f"```csv\n{PLAIN}```\n",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in (HEAD + "---,--:,:-:\n" + ROWS).splitlines()
    ),
}


@pytest.mark.parametrize("style", UNTIDY)
def test_an_untidy_file_gives_the_plain_table_and_a_note(style):
    table = read(UNTIDY[style])
    assert contents(table) == EXPECTED
    assert table.notes


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_tidy_file_has_no_notes(separator, line_end):
    table = read(PLAIN.replace(",", separator).replace("\n", line_end))
    assert (contents(table), table.notes) == (EXPECTED, [])


REAL_ROWS = {
    "a firm named Total": "Total,77,3.1\n",
    "a name that holds the word": "Total Recall,77,\n",
    "a name with no values": "Elm,,\n",
    "a long name with no values": "Saint Elm Cross,,\n",
    "two words for its numbers": "Elm,pending,absent\n",
    "a short row": "Elm\n",
    "a name and one word": "Elm,pending\n",
    "no name": ",77,3.1\n",
    "one cell that happens to be the sum": "Elm,545,3.1\n",
    "a row after a gap": "\nElm,77,3.1\n",
    "words for its numbers": "Elm,unknown,n/a\n",
    "a name like a footnote": "Key West,77,3.1\n",
    "a name with a star": "*Elm,77,3.1\n",
    "a name with a hash": "# Elm,77,3.1\n",
    "a town named Mean": "Mean,77,3.1\n",
}


@pytest.mark.parametrize("kind", REAL_ROWS)
def test_an_odd_real_row_is_kept_at_either_end(kind):
    for text in (PLAIN + REAL_ROWS[kind], HEAD + REAL_ROWS[kind] + ROWS):
        frame = read(text).frame
        assert (list(frame), len(frame)) == (list(EXPECTED), 5)


def test_first_rows_that_all_wait_for_their_numbers_are_kept():
    waiting = "".join(f"Town {letter},pending,pending\n" for letter in "ABCDE")
    frame = read(HEAD + waiting + ROWS * 5).frame
    assert (list(frame), len(frame)) == (list(EXPECTED), 25)


def test_a_level_named_total_is_kept():
    assert (
        len(read("year,sex,n\n2020,Male,4\n2020,Female,6\n2020,Total,10\n2021,Male,1\n2021,Total,1\n").frame)
        == 5
    )


def test_a_skipped_total_can_be_had_back():
    (doubt,) = read(UNTIDY["total"]).doubts
    assert "row 6" in doubt.note
    assert contents(read(UNTIDY["total"], **doubt.overrides))["town"][-1] == "Total"


def test_a_total_that_does_not_add_up_is_kept_with_an_offer():
    text = PLAIN + REAL_ROWS["a firm named Total"]
    (doubt,) = read(text).doubts
    assert contents(read(text, **doubt.overrides)) == EXPECTED


def test_a_second_table_can_be_read_instead():
    (doubt,) = read(UNTIDY["a second table"]).doubts
    assert contents(read(UNTIDY["a second table"], **doubt.overrides))["length"] == [7, 9]


HEADERS = {
    "years": ("town,2019,2020\nAsh,1,2\nBirch,3,4\nCedar,5,6\n", ["town", "2019", "2020"]),
    "one year": ("town,2019\nAsh,1.5\nBirch,3\nCedar,5\n", ["town", "2019"]),
    "only years": ("2019,2020,2021\n1,7,2\n3,9,4\n5,5,6\n", ["2019", "2020", "2021"]),
    "counted": ("0,1,2\n1.5,7,2\n3.5,9,4\n5.5,5,6\n", ["0", "1", "2"]),
    "counted after an index": (",0,1\n0,1.5,7.5\n1,3.5,9.5\n2,5.5,5.5\n", ["Column 1", "0", "1"]),
    "a cross table": (",1.5,2.25,4\n9,0,1,2\n8,3,1,0\n7,2,2,5\n", ["Column 1", "1.5", "2.25", "4"]),
    "over a row that counts": (",x,y\nQuito,0,1\nRome,0.4,279\nParis,0.5,374\n", ["Column 1", "x", "y"]),
    "none over row names": (",text\nV1,one two\nV2,three\nV3,four\n", ["Column 1", "text"]),
    "dates": ("town,1/22/20,1/23/20\nAsh,1,2\nBirch,3,4\nCedar,5,6\n", ["town", "1/22/20", "1/23/20"]),
    "one word among numbers": ("nm,400,402.5,410\n1,.1,.2,.3\n2,.4,.5,.6\n3,.7,.8,.9\n", ["nm", "400", "402.5", "410"]),
    "numbered questions": ("Q10,Q11\nA1,B2\nA2,B1\nA1,B1\n", ["Q10", "Q11"]),
    "all text": ("colour,size\nred,big\nred,small\nblue,big\n", ["colour", "size"]),
    "a name that is also a level": ("spam,text\nspam,win now\nham,hello\nspam,free\n", ["spam", "text"]),
    "a hash": ("#,name,power\n1,a,5\n2,b,6\n3,c,8\n", ["#", "name", "power"]),
    "commented out": ("# x,y\n1,2.5\n2,3.5\n3,1.5\n", ["# x", "y"]),
    "repeated and empty": ("a,a,,a (2)\n1,2,3,4\n5,6,7,8\n1,1,1,1\n", ["a", "a (3)", "Column 3", "a (2)"]),
    "line breaks": ('"net\nweight",b\n1,2\n3,4\n5,7\n', ["net weight", "b"]),
    "row names from R": ('"a","b"\n"r1",1,2\n"r2",3,4\n"r3",5,7\n', ["Column 1", "a", "b"]),
    "two rows": ("name,2020,,2021,\n,m,f,m,f\nA,1,2,3,4\nB,5,6,7,8\nC,1,1,2,2\n",
                 ["name", "2020 m", "2020 f", "2021 m", "2021 f"]),
    "markup": ('R&D <5,C:\\new,size 6",$a$,*b*,![x](y)\n1,2,3,4,5,6\n2,3,4,5,6,8\n0,1,0,1,0,1\n',
               ["R&D <5", "C:\\new", 'size 6"', "$a$", "*b*", "![x](y)"]),
    "names like marks": ("NA,None,x\n1,2,3\n4,5,7\n7,8,8\n", ["NA", "None", "x"]),
    "names like values": ("1st,2 bed,10%\n1,2,3\n4,5,7\n7,8,8\n", ["1st", "2 bed", "10%"]),
    "mostly unnamed": (",,,y\n1,2,3,4\n4,5,7,1\n7,8,8,2\n", ["Column 1", "Column 2", "Column 3", "y"]),
    "over a sparse table": ("a,b,c,d\n1,,,\n,2,,\n,,3,4\n", ["a", "b", "c", "d"]),
    "one column": ("city\nNew York\nSan Jose\nLos Angeles\n", ["city"]),
    "one column with commas": ("name\nSmith, John\nDoe, Jane\nRoe, Ann\n", ["name"]),
    "one column of decimal commas": ("net weight\n1,5\n2,25\n3,5\n", ["net weight"]),
    "one column of times": ("seen at\n2024-01-05 10:00\n2024-01-06 11:30\n2024-01-07 09:15\n", ["seen at"]),
    "lined up, with spaces in cells": ("full name   age\nAnn Lee     31\nBo Li       4\nCy Orr      50\n",
                                       ["full name", "age"]),
    "commas inside semicolons": ("name;price, net\nLee, Ann;1,5\nLi, Bo;2,5\nOrr, Cy;3,5\n", ["name", "price, net"]),
    "lists inside commas": ("id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", ["id", "tags"]),
}  # fmt: skip


@pytest.mark.parametrize("kind", HEADERS)
def test_the_header_is_found(kind):
    text, names = HEADERS[kind]
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, 3)


NO_HEADER = {
    "numbers": "1,2,3\n4,5,6\n7,8,9\n1,5,9\n",
    "mixed": ROWS,
    "decimal commas": "1,5;2,5\n3,5;4,25\n5,5;6\n1;2\n",
    "levels": "red,big,yes\nred,small,no\nblue,big,yes\nblue,small,yes\n",
    "a gap in the first row": "?,2,a\n4,5,b\n7,8,a\n1,5,b\n",
    "a column of years": "2019,5\n2020,7\n2021,2\n2022,9\n",
    "dates": "2024-01-05,a\n2024-01-06,b\n2024-01-07,c\n2024-01-08,d\n",
    "a title": "Towns of the valley\n" + ROWS,
    "a rare first level": "x,1.5,2\na,2.5,3\na,3.5,1\na,4.5,7\n",
    "quotes among spaces": '18.0   8\t"buick skylark"\n15.0   8\t"ford torino"\n9.0   6\t"amc"\n11.5   4\t"vw bug"\n',
    "labelled sentences": "ham\tsee you at the pub\nspam\twin a big prize now\nham\tok\nham\tyes\n",
    "doubled tabs": "1.5\t2\t3\n4.5\t\t5\t6\n7.5\t8\t9\n1.5\t5\t9\n",
    "a first row that counts": "0.0,1\n84.7,1\n85.1,2\n86.5,2\n",
    "addresses": "Ann,ann@a.example\nBo,bo@b.example\nCy,cy@a.example\nDi,di@c.example\n",
    "codes": "Ann,K-17\nBo,K-05\nCy,M-40\nDi,K-22\n",
    "levels among names": "Ann,Lee,Ayr,red,yes\nBo,Li,Ely,red,no\nCy,Orr,Rye,blue,yes\nDi,Fox,Wye,blue,no\n",
    "one column": "5\n7\n2\n9\n",
}


@pytest.mark.parametrize("kind", NO_HEADER)
def test_without_a_header_the_first_row_is_data(kind):
    table = read(NO_HEADER[kind])
    assert (table.frame.columns[0], len(table.frame)) == ("Column 1", 4)
    assert noted(table, "no header")


def test_a_header_of_only_numbers_is_noted_and_can_be_read_as_data():
    text, _ = HEADERS["only years"]
    (doubt,) = read(text).doubts
    assert len(read(text, **doubt.overrides).frame) == 4


def test_a_first_row_that_nothing_sets_apart_is_noted_and_can_be_read_as_data():
    text = "Ann,Ayr\nBo,Ely\nCy,Rye\n"
    (doubt,) = read(text).doubts
    assert contents(read(text, **doubt.overrides))["Column 1"] == ["Ann", "Bo", "Cy"]
    assert not read("colour,size\n" + "red,big\nblue,small\n" * 10).notes


def test_two_colons_separate_cells_that_hold_other_separators():
    table = read("1::Up: Part 2::Comedy|Family\n2::Man, The::Drama|Crime|War\n3::Heat::Crime\n")
    assert table.frame.iloc[0].tolist() == [1, "Up: Part 2", "Comedy|Family"]
    assert read("1,std::map\n2,std::set\n3,std::list\n").frame.iloc[0, 1] == "std::map"


LINED_UP = (
    "id  town        n  area\n1   Ash Hill    3   1.5\n2               4 100.0\n3   Cedar           4.0\n"
)


def test_blank_cells_in_lined_up_text_shift_nothing():
    table = read("Towns of the valley\n" + LINED_UP + "444 Dale on Wye 7 200.5\n")
    assert contents(table) == {
        "id": [1, 2, 3, 444],
        "town": ["Ash Hill", None, "Cedar", "Dale on Wye"],
        "n": [3, 4, None, 7],
        "area": [1.5, 100, 4, 200.5],
    }


TOUCHING = {
    "line 3": "id  town    area\n1   Ash      1.5\n2   Birchwo100.0\n3   Elm      4.0\n4   Fir     14.0\n",
    "line 2": "  12.5  -3.2   1.0\n-112.5-113.2   2.0\n   2.5   3.2   3.0\n   4.5   1.2   4.0\n",
    "line 1": "0001Ash     012M\n0002Birch   340F\n0003Cedar   007M\n",
}


@pytest.mark.parametrize("line", TOUCHING)
def test_lined_up_cells_that_touch_are_refused_by_their_line(line):
    with pytest.raises(InputError, match=f"fixed widths, and in {line} "):
        read(TOUCHING[line])


def test_a_short_row_among_cells_that_are_not_lined_up_is_no_refusal():
    towns = ["Ash", "Elm", "Birch", "Fir", "Oak", "Cedar", "Yew", "Maple"]
    rows = [f"{town}  {place}  1.5\n" for place, town in enumerate(towns * 3)]
    rows[5] = "Cedar  5\n"
    assert read("town  n  area\n" + "".join(rows)).frame.shape == (24, 3)


def test_single_quotes_may_hold_separators_and_quotes():
    cells = ["'Birch, Upper'", "'O''Neil'", "'it\\'s'", "'6\" pipe'", "bare"]
    table = read("name,n\n" + "".join(f"{cell},{place}\n" for place, cell in enumerate(cells)))
    assert contents(table)["name"] == ["Birch, Upper", "O'Neil", "it's", '6" pipe', "bare"]


def test_apostrophes_are_not_quotes():
    names = ["'s-Hertogenbosch", "Jones'", "'t Zand", "'Twas", "5'"]
    assert contents(read("a,b\n" + "".join(f"{name},{name}\n" for name in names)))["b"] == names


def test_the_header_row_and_the_separator_can_be_overridden():
    assert list(read("junk,more\n" + PLAIN, header_row=2).frame) == list(EXPECTED)
    assert len(read(PLAIN, header_row=0).frame) == 5
    assert read(PLAIN, separator="").frame.shape == (4, 1)
    assert contents(read(PLAIN.replace(",", "#"), separator="#")) == EXPECTED


def test_short_rows_are_kept_in_order_and_named():
    table = read("a,b,c\n1,2,3\n4,5\n6,7,8\n9\n1,1,1\n")
    assert contents(table) == {"a": [1, 4, 6, 9, 1], "b": [2, 5, 7, None, 1], "c": [3, None, 8, None, 1]}
    assert noted(table, "fewer cells", "rows 3 and 5")


def test_a_long_row_is_kept_and_its_extra_cells_are_named():
    table = read(PLAIN + "Elm,7,1.5,stray\n" + ROWS)
    assert table.frame.shape == (9, 3)
    assert noted(table, "row 6", "stray")


def test_an_unquoted_separator_in_a_text_does_not_shift_the_numbers():
    assert list(read(HEAD + "Elm, Upper,7,1.5\n" + ROWS).frame) == list(EXPECTED)
    table = read(PLAIN + "Elm, Upper,7,1.5\n" + ROWS)
    assert table.frame.iloc[4].tolist() == ["Elm, Upper", 7, 1.5]
    assert noted(table, "row 6")


QUOTED = {
    '"one, two"': "one, two",
    '"line\nbreak"': "line\nbreak",
    '"say ""hi"""': 'say "hi"',
    '"say \\"hi\\", twice"': 'say "hi", twice',
    '"say "hi" twice"': 'say "hi" twice',
    '6" pipe': '6" pipe',
    '"Big" Al': '"Big" Al',
    '"never closed': '"never closed',
    '"C:\\dir\\"': "C:\\dir\\",
}


@pytest.mark.parametrize("cell", QUOTED)
def test_quotes_never_swallow_rows(cell):
    found = contents(read(PLAIN.replace("Birch", cell).replace("Dale", '"Dale"')))
    assert found == EXPECTED | {"town": ["Ash", QUOTED[cell], "Cedar", "Dale"]}


def test_ditto_marks_do_not_pair_up_over_rows():
    table = read(PLAIN.replace("Birch", '"').replace("Dale", '"'))
    assert contents(table)["people"] == EXPECTED["people"]
    assert noted(table, "quote", "3 and 5")


def test_two_rows_are_a_table():
    assert contents(read("x,y\n1,a\n2,b")) == {"x": [1, 2], "y": ["a", "b"]}
    assert contents(read("x,y\n1,a")) == {"x": [1], "y": ["a"]}
