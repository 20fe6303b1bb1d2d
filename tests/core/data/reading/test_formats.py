"""Compression, encodings, Parquet, limits, and a second file read like the first."""

import bz2
import datetime
import decimal
import gzip
import io
import json
import lzma

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import core
from core.data.reading import EncodingError, limits, read_like
from tests import workbook_files
from tests.reading_helpers import contents, noted, read

TEXT = "café,n\nGenève,1\nZürich,2\n"
EXPECTED = {"café": ["Genève", "Zürich"], "n": [1, 2]}


def zipped(raw):
    return workbook_files.zipped({"table.csv": raw})


def parquet(**columns):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream)
    return stream.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_a_packed_file_is_known_by_its_content(pack):
    assert contents(core.read_table(pack(TEXT.encode()), "anything")) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_unicode_and_western_text_need_no_help(encoding):
    assert contents(core.read_table(TEXT.encode(encoding), "t.csv")) == EXPECTED


@pytest.mark.parametrize("cell", ["a−b", "１ｘ", "№ 5 ℃", "✅"])
def test_valid_utf_8_is_never_taken_for_western_text(cell):
    assert contents(read(f"n,x\n1,{cell}\n2,b\n"))["x"] == [cell, "b"]


def test_a_word_that_may_be_central_european_is_offered_the_other_reading():
    raw = "town,n\nPlzeň,1\nBrno,2\n".encode("cp1250")
    (doubt,) = core.read_table(raw, "t.csv").doubts
    assert "read as Western" in doubt.note
    assert contents(core.read_table(raw, "t.csv", **doubt.overrides))["town"] == ["Plzeň", "Brno"]


@pytest.mark.parametrize(
    ("encoding", "city"),
    [
        ("cp932", "東京、大阪"),
        ("utf_16_le", "Paris"),
        ("cp1251", "Ђаково и Ќафа"),
    ],
)
def test_where_text_is_neither_unicode_nor_western_the_user_picks_the_encoding(encoding, city):
    raw = f"city,n\n{city},1\n{city},2\n".encode(encoding)
    with pytest.raises(EncodingError):
        core.read_table(raw, "t.csv")
    assert contents(core.read_table(raw, "t.csv", encoding=encoding))["city"] == [city, city]


def test_parquet_types_become_numbers_dates_and_levels():
    raw = parquet(
        whole=[1, None],
        real=[1.234, np.inf],
        single=pa.array([0.1, 1.234], pa.float32()),
        money=[decimal.Decimal("1.500"), decimal.Decimal("2.250")],
        day=[datetime.date(2024, 1, 2), None],
        stamp=pa.array([0, 3600], pa.timestamp("s", "Europe/Paris")),
        flag=[True, False],
        level=pa.array(["a", None]).dictionary_encode(),
        nothing=[None, None],
        nested=[[1], [2]],
    )
    table = core.read_table(raw, "t.parquet")
    assert contents(table) == {
        "whole": [1, None],
        "real": [1.234, None],
        "single": [0.1, 1.234],
        "money": [1.5, 2.25],
        "day": ["2024-01-02", None],
        "stamp": ["1970-01-01 01:00:00", "1970-01-01 02:00:00"],
        "flag": ["true", "false"],
        "level": ["a", None],
        "nothing": [None, None],
    }
    assert noted(table, "nested", "left out")


REFUSED = {
    "is empty": b"",
    "empty": b",,\n \n,,\n",
    "no rows": b"a,b,c\n",
    "binary": np.random.default_rng(0).bytes(5000),
    "PDF": b"%PDF-1.7\n1 0 obj",
    "picture": b"\x89PNG\r\n\x1a\n",
    "JSON": b'[{"a": 1, "b": 2},\n{"a": 3, "b"',
    "web page": b"<!DOCTYPE html>\n<html>",
    "cut short": gzip.compress(TEXT.encode() * 100)[:-20],
    "damaged": workbook_files.xlsx([["a"], [1]])[:-200],
    "Parquet": parquet(a=[1, 2])[:-9],
    "5,000 columns": (",".join(["x"] * 5001) + "\n").encode() * 3,
    "5,000,000 rows": b"a,b\n" + b"1,2\n" * 5_002_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(core.InputError, match=cause):
        core.read_table(REFUSED[cause], "t.csv")


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(core.InputError, match="unpacks to more than the limit of 1 MB"):
        core.read_table(pack(b"1,2\n" * limits.MEGABYTE), "t.gz")


@pytest.mark.parametrize(
    "overrides",
    [
        {"colour": 1},
        {"separator": '"'},
        {"header_row": -1},
        {"header_row": 99},
        {"types": {"n": []}},
        {"encoding": "hex"},
    ],
)
def test_an_unusable_override_is_refused(overrides):
    with pytest.raises(core.InputError):
        read(TEXT, **overrides)


def test_the_frame_can_be_written_to():
    frame = read("a,b,c,d\n1,1.5,2024-01-05,x\n2,2.5,2024-01-06,y\n").frame
    for place in range(4):
        frame.iloc[0, place] = frame.iloc[1, place]
    assert frame.duplicated().iloc[1]


def test_the_choices_made_are_json_and_give_the_same_table_as_overrides():
    text = "Title\nwhen;price\n01/02/2024;1,234\n03/04/2024;5,678\n"
    table = read(text)
    assert contents(read(text, **json.loads(json.dumps(table.chosen)))) == contents(table)


TRAINING = (
    "when;price;zip;plan;region;temp\n25/01/2024;1,5;01234;Gold;NA;-200\n26/01/2024;2,5;98765;Tin;EU;7\n"
)


def test_a_second_file_is_read_as_the_first_was():
    first = read(TRAINING, missing={"temp": ["-200"]})
    second = "WHEN;price;zip;plan;region;temp;extra\n01/02/2024;1.234;98765; GOLD;NA;-200;007\n"
    table, cells = read_like(first, second.encode(), "new.csv")
    assert table.frame.iloc[0, 1:5].tolist() == [1234, "98765", "Gold", "NA"]
    assert (contents(table)["when"], contents(table)["temp"]) == (["2024-02-01"], [None])
    assert cells.iloc[0].tolist() == ["01/02/2024", "1.234", "98765", " GOLD", "NA", "-200", "007"]
    assert list(cells) == list(table.frame)


def test_a_second_file_in_another_style_is_read_in_its_own():
    second = "price,temp,when\n1.234,2.5,01/31/2024\nlots,3.5,02/01/2024\n"
    table, _ = read_like(read(TRAINING), second.encode(), "new.csv")
    assert contents(table) == {
        "price": [1.234, None],
        "temp": [2.5, 3.5],
        "when": ["2024-01-31", "2024-02-01"],
    }
    assert noted(table, "row 3", "lots")


def test_a_second_file_keeps_rows_whose_numbers_are_all_words():
    table, cells = read_like(read(TRAINING), b"price,temp\nlots,cold\n1.5,2\n2.5,3\n", "new.csv")
    assert cells["price"].tolist() == ["lots", "1.5", "2.5"]
    assert contents(table)["temp"] == [None, 2, 3]
