import io
import json
import random
import struct
import tracemalloc
import zipfile
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest

from core.analysis import Analysis, Source, saved, table_of
from core.analysis.choices import Choices
from core.data.reading import read_like
from core.errors import InputError
from tests.reading_helpers import contents
from tests.saved_files import places

FIGURE = json.dumps({"data": [{"type": "bar", "y": [1, 2]}], "layout": {}})
ANALYSIS = Analysis(
    Source("Zoë's table.csv", b"x;y\n1,5;\xe9\n" * 50),
    Choices(reading={"separator": ";"}, target="y", use={"x": True}, holdout_share=0.3),
    {"tree": {"max_depth": None, "criterion": "entropy"}},
    {"classification: y": {"tree": {"steps": [1, 0.1 + 0.2]}}},
    {"a": {"title": "<b>", "caption": "", "figure": FIGURE}},
    {"tree.tab": "Rules"},
)


MESSY = Analysis(
    Source("m.csv", b"Sales\n\nday,town,n,x,none\n01/02/2024,Ely,1,1.5,\n03/04/2024,NA,2,,\n,ayr,4,-9,\n"),
    Choices(reading={"missing": {"x": ["-9"]}}),
)


def member(name, analysis=ANALYSIS):
    return zipfile.ZipFile(io.BytesIO(saved.save(analysis))).read(name)


def description():
    return json.loads(member("splitwood.json"))


def packed(described, data=b"x,y\n", method=zipfile.ZIP_DEFLATED, arrow=None):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("splitwood.json", described if isinstance(described, str) else json.dumps(described))
        archive.writestr("data", data)
        archive.writestr("table.arrow", arrow or member("table.arrow"))
    return file.getvalue()


def test_all_but_the_view_comes_back():
    back = saved.load(saved.save(ANALYSIS))
    assert (back.source.name, back.source.raw) == (ANALYSIS.source.name, ANALYSIS.source.raw)
    for part in ("choices", "settings", "edits", "pins"):
        assert getattr(back, part) == getattr(ANALYSIS, part)
    assert back.view == {}
    assert saved.save(back) == saved.save(ANALYSIS)


def test_the_table_comes_back_with_its_types_notes_and_offers():
    table, back = table_of(MESSY), table_of(saved.load(saved.save(MESSY)))
    pd.testing.assert_frame_equal(back.frame, table.frame)
    assert table.doubts
    assert vars(back) | {"frame": None} == vars(table) | {"frame": None}
    assert contents(read_like(back, b"day,x\n05/06/2024,-9\n", "t")[0]) == {
        "day": ["2024-05-06"],
        "x": [None],
    }


def test_the_order_of_levels_and_unused_ones_come_back():
    table = table_of(MESSY)
    town = pd.Categorical(["low", "high", None], ["low", "mid", "high"], ordered=True)
    table = replace(table, frame=table.frame.assign(town=town), labels={"town": "Where?"})
    back = table_of(saved.load(saved.save(MESSY, table)))
    pd.testing.assert_frame_equal(back.frame, table.frame)
    assert back.labels == table.labels


def test_the_stored_table_holds_until_a_reading_choice_changes():
    as_once_read = replace(table_of(MESSY), frame=table_of(MESSY).frame.assign(n=[7, 8, 9]))
    analysis = saved.load(saved.save(MESSY, as_once_read))
    assert analysis.source.key != saved.load(saved.save(MESSY)).source.key
    analysis.choices = replace(analysis.choices, target="x")
    assert contents(table_of(analysis))["n"] == [7, 8, 9]
    analysis.choices = replace(analysis.choices, reading={})
    assert contents(table_of(analysis))["n"] == [1, 2, 4]
    analysis.choices = MESSY.choices
    assert contents(table_of(saved.load(saved.save(analysis))))["n"] == [7, 8, 9]


@pytest.mark.parametrize("columns", [{"x": [1.5]}, {"x": [[1]], "y": [1]}, {"x": [1.5], "y": ["a"]}, {}])
def test_cells_that_are_not_the_described_table_are_called_damaged(columns):
    file = io.BytesIO()
    with pa.ipc.new_file(file, pa.table(columns).schema) as writer:
        writer.write_table(pa.table(columns))
    with pytest.raises(InputError, match=r'damaged.*"table"'):
        saved.load(packed(description(), arrow=file.getvalue()))


def test_a_value_of_the_wrong_type_anywhere_in_the_table_is_refused():
    written, arrow = member("splitwood.json", MESSY), member("table.arrow", MESSY)
    for index in range(len(list(places(json.loads(written)["table"])))):
        described = json.loads(written)
        holder, key = list(places(described["table"]))[index]
        holder[key] = [{"a": 0.5}]
        with pytest.raises(InputError, match="damaged"):
            saved.load(packed(described, arrow=arrow))


def test_a_saved_file_is_known_by_its_name_or_its_start():
    assert saved.is_saved(Source("renamed.zip", saved.save(ANALYSIS)))
    assert saved.is_saved(Source("EMPTY.SPLITWOOD", b""))
    assert not saved.is_saved(ANALYSIS.source)


def test_a_newer_file_asks_for_an_update_whatever_else_it_holds():
    with pytest.raises(InputError, match=r"newer Splitwood, in format 4.*update"):
        saved.load(packed({"version": 4}))


@pytest.mark.parametrize(
    "change",
    [
        {"version": "1"},
        {"name": None},
        {"table": None},
        {"name": "\ud800"},
        {"settings": {"tree": 3}},
        {"settings": {"tree": {"ccp_alpha": float("nan")}}},
        {"edits": []},
        {"edits": {"y": {"tree": json.loads("[" * 200 + "]" * 200)}}},
        {"pins": {"a": {"title": "", "caption": ""}}},
        {"pins": {"a": {"title": "", "caption": "", "figure": '{"data": [1], "layout": {}}'}}},
    ],
)
def test_a_wrong_description_is_called_damaged(change):
    with pytest.raises(InputError, match="damaged"):
        saved.load(packed(description() | change))


@pytest.mark.parametrize(
    "raw",
    [b"", b"x,y\n1,2\n", packed("[]"), packed("[" * 100_000), packed("{}", method=zipfile.ZIP_BZIP2)],
    ids=["empty", "csv", "list", "deep", "bzip2"],
)
def test_other_files_are_called_damaged(raw):
    with pytest.raises(InputError, match="damaged"):
        saved.load(raw)


@pytest.mark.parametrize("reading", [{"progress": 1}, {"name": None}, []])
def test_only_reading_choices_reach_the_reader(reading):
    with pytest.raises(InputError, match='"reading"'):
        saved.load(packed(description() | {"choices": {"reading": reading}}))


def test_a_file_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setitem(saved.MOST_BYTES, "data", 2**20)
    with pytest.raises(InputError, match="at most 1 MB of data"):
        saved.load(packed(description(), bytes(2**20 + 1)))


def test_a_false_size_does_not_get_past_the_limit():
    size = 40 * 2**20
    raw = packed(description(), bytes(size)).replace(struct.pack("<I", size), struct.pack("<I", 100))
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        saved.load(raw)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 10


def test_damaged_bytes_give_the_same_analysis_or_a_refusal():
    rng, whole, refused = random.Random(0), saved.save(ANALYSIS), 0
    for _ in range(1_000):
        raw, start = bytearray(whole), rng.randrange(len(whole))
        length = rng.choice([1, 1, 2, 4, len(whole)])
        raw[start : start + length] = rng.randbytes(rng.choice([0, length, length]))
        try:
            assert saved.save(saved.load(bytes(raw))) == whole
        except InputError:
            refused += 1
    assert 500 < refused < 1_000
