"""Analyses that earlier releases saved, in tests/data/saved. Never write them again.

Commit 53c6e79 saved those of format 1, and 38b6d47 those of format 2. expected.json has what that commit
itself showed: the task, the held-out rows, and for each edited leaf or box a 0 or a 1 for every row.
"""

import json
import zipfile
from pathlib import Path

import pytest

from benchmarks.answer_tables import rdataset
from core import methods, params
from core.analysis import Source, saved, table_of
from core.analysis.study import prepare
from tests.reading_helpers import noted
from tests.saved_files import held_out_rows
from tests.workbook_files import zipped

FOLDER = Path(__file__).parents[2] / "data" / "saved"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def opened(name):
    return saved.load((FOLDER / f"{name}.splitwood").read_bytes())


def shown(analysis):
    study = prepare(table_of(analysis).frame, analysis.choices)
    found = {"task": study.outcome.task, "rows": len(study.frame), "held out": held_out_rows(study)}
    X = study.schema.encode(study.frame)
    for name, edits in analysis.edits[study.question].items():
        method = methods.get(name)
        model = method.fit(study.data, params.usable(method.params, {}, study.outcome.task))
        rules = model.revised(study.data, edits).rules()
        found[name] = ["".join(map(str, rule.mask(X).astype(int))) for rule in rules]
    return found


def test_no_role_takes_a_column_that_old_edits_name():
    split = {"node": 0, "column": "Freq", "cut": 50, "missing": 0}
    source = Source("titanic.csv", rdataset("datasets/Titanic").to_csv(index=False).encode())
    described = {
        "version": 2,
        "name": source.name,
        "choices": {"target": "Survived"},
        "settings": {},
        "pins": {},
    }
    edited = saved.restore(
        described | {"edits": {"classification: Survived": {"tree": {"splits": [split]}}}}, source
    )
    assert sorted(leaf.count("1") for leaf in shown(edited)["tree"]) == [11, 21]
    plain = saved.restore(described | {"edits": {}}, source)
    assert prepare(table_of(plain).frame, plain.choices).roles.count == "Freq"


@pytest.mark.parametrize("name", EXPECTED)
def test_edits_select_the_rows_that_they_did_when_saved(name):
    first = opened(name)
    for analysis in (first, saved.load(saved.save(first))):
        found = shown(analysis)
        # Which rows are held out at random is not saved, but their share is.
        held, held_then = found.pop("held out"), EXPECTED[name].get("held out", [])
        assert len(held) == pytest.approx(len(held_then), abs=2)
        assert found == {part: then for part, then in EXPECTED[name].items() if part != "held out"}
        assert analysis.settings == {"tree": {"min_samples_leaf": 1}}
        assert analysis.pins["p"]["title"] == "Leaving by town"


@pytest.mark.parametrize("name", ["1-percentages", "2-resaved", "2-style-first"])
def test_cuts_on_a_percentage_are_rescaled_exactly(name):
    analysis = opened(name)
    edits = analysis.edits["classification: left"]
    assert [split["cut"] for split in edits["tree"]["splits"]] == [28, 7]
    assert (edits["prim"][0][0]["over"], edits["prim"][0][0]["at most"]) == (7, 55)
    assert table_of(analysis).frame["discount"].min() == 3
    assert noted(table_of(analysis), "discount", "rescaled")
    assert "edition" not in analysis.choices.reading


def test_a_threshold_on_a_percentage_is_rescaled_with_its_question():
    analysis = opened("1-percent-threshold")
    assert (analysis.choices.above, list(analysis.edits)) == (10, ["classification: margin above 10"])


def test_a_share_without_a_kind_of_hold_out_meant_a_random_one():
    assert opened("1-percentages").choices.holdout == "random"


def test_an_old_pins_caption_no_longer_asks_for_clicks():
    with zipfile.ZipFile(FOLDER / "2-resaved.splitwood") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    described = json.loads(members["splitwood.json"])
    kept = "A slice where Click rate is 3."
    described["pins"]["p"]["caption"] = f"Click to pick a size. {kept} Drag over the rows."
    raw = zipped(members | {"splitwood.json": json.dumps(described)})
    assert saved.load(raw).pins["p"]["caption"] == kept
