import io
import json
import random
import struct
import tracemalloc
import zipfile

import pytest

from core.analysis import Analysis, Source, saved
from core.analysis.choices import Choices
from core.errors import InputError

FIGURE = json.dumps({"data": [{"type": "bar", "y": [1, 2]}], "layout": {}})
ANALYSIS = Analysis(
    Source("Zoë's table.csv", b"x;y\n1,5;\xe9\n" * 50),
    Choices(reading={"separator": ";"}, target="y", use={"x": True}, holdout_share=0.3),
    {"tree": {"max_depth": None, "criterion": "entropy"}},
    {"classification: y": {"tree": {"steps": [1, 0.1 + 0.2]}}},
    {"a": {"title": "<b>", "caption": "", "figure": FIGURE}},
    {"tree.tab": "Rules"},
)


def description():
    return json.loads(zipfile.ZipFile(io.BytesIO(saved.save(ANALYSIS))).read("splitwood.json"))


def packed(described, data=b"x,y\n", method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("splitwood.json", described if isinstance(described, str) else json.dumps(described))
        archive.writestr("data", data)
    return file.getvalue()


def test_all_but_the_view_comes_back():
    back = saved.load(saved.save(ANALYSIS))
    assert (back.source.name, back.source.raw) == (ANALYSIS.source.name, ANALYSIS.source.raw)
    for part in ("choices", "settings", "edits", "pins"):
        assert getattr(back, part) == getattr(ANALYSIS, part)
    assert back.view == {}
    assert saved.save(back) == saved.save(ANALYSIS)


def test_a_saved_file_is_known_by_its_name_or_its_start():
    assert saved.is_saved(Source("renamed.zip", saved.save(ANALYSIS)))
    assert saved.is_saved(Source("EMPTY.SPLITWOOD", b""))
    assert not saved.is_saved(ANALYSIS.source)


def test_a_newer_file_asks_for_an_update_whatever_else_it_holds():
    with pytest.raises(InputError, match=r"newer Splitwood, in format 3.*update"):
        saved.load(packed({"version": 3}))


@pytest.mark.parametrize(
    "change",
    [
        {"version": "1"},
        {"name": None},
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
    for _ in range(4_000):
        raw, start = bytearray(whole), rng.randrange(len(whole))
        length = rng.choice([1, 1, 2, 4, len(whole)])
        raw[start : start + length] = rng.randbytes(rng.choice([0, length, length]))
        try:
            assert saved.save(saved.load(bytes(raw))) == whole
        except InputError:
            refused += 1
    assert 2_000 < refused < 4_000
