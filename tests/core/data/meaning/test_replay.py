"""Every method, fitted to columns with meanings, predicts from the user's own cells, in Python and in SQL."""

import numpy as np
import pandas as pd
import pytest

import core
from core import methods
from core.analysis import Analysis, Source, saved, table_of
from core.analysis.choices import Choices
from core.analysis.restating import with_step
from core.analysis.study import prepare
from core.data.preparing.steps import rename, within
from core.data.reading import read_like
from core.export import predictions
from core.tree.edit import records
from tests import databases
from views.report.provenance import data_facts

SIZES = ["S", "M", "L", "XL"]
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def survey(seed, n=900):
    rng = np.random.default_rng(seed)
    ticked = rng.random((n, 4)) < 0.5
    options = np.array(["O'Neil 5%", "Live chat", "chat", "Chat"])
    frame = pd.DataFrame(
        {
            "size": rng.choice([*SIZES, "Not sure"], n),
            "day": rng.choice(DAYS, n),
            "region_code": rng.integers(1, 7, n),
            "q": rng.choice([1, 2, 3, 4, 5, 99], n),
            "member": rng.choice(["Yes", "Y", "1", "No", "N"], n),
            "channels": [rng.choice([";", "; "]).join(options[row]) or None for row in ticked],
        }
    )
    y = frame["size"].isin(SIZES[2:]) * 2.0 + frame.day.isin(DAYS[2:5]) + frame.region_code % 2
    y += (frame.q % 99) / 2 + 2 * frame.member.isin(["No", "N"]) + ticked[:, [0, 2]] @ [1.5, 2]
    return frame.assign(y=y + rng.normal(0, 0.2, n))


@pytest.fixture(scope="module")
def study():
    return prepare(survey(0), Choices(target="y"))


@pytest.fixture(scope="module")
def new():
    rng, frame = np.random.default_rng(2), survey(1, 200).drop(columns="y")
    for name, unseen in {
        "size": "XXL",
        "region_code": 9,
        "member": "Perhaps",
        "channels": "Fax;chat",
    }.items():
        frame[name] = frame[name].mask(rng.random(200) < 0.1, unseen)
    return frame.mask(rng.random(frame.shape) < 0.1)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("tree", {}),
        ("tree", {"leaf": "linear", "max_leaf_nodes": 4}),
        ("prim", {}),
        ("mars", {}),
        ("boosting", {}),
    ],
)
def test_sql_and_predict_agree_on_raw_cells(study, new, method, settings):
    model = methods.get(method).fit(study.data, settings, 0)
    assert model.predict(survey(0).take(study.rows)) == pytest.approx(model.estimate(study.data.X)[:, 0])
    assert databases.same_predictions(model, new)


@pytest.mark.parametrize("dialect", ["postgres", "mysql"])
def test_on_a_server(study, new, dialect):
    model = methods.get("tree").fit(study.data, {"max_leaf_nodes": 40}, 0)
    assert all(word in model.to_sql(dialect) for word in ("NULLIF", "REPLACE"))
    assert databases.agrees(model, new, databases.evaluate(dialect, [model.to_sql(dialect)], new)[0])


@pytest.mark.parametrize("method", ["tree", "prim"])
def test_no_rule_skips_a_level_and_its_words_hold(study, method):
    model, raw = methods.get(method).fit(study.data, {}, 0), survey(0).take(study.rows)
    conditions = {c for rule in model.rules() for c in rule.conditions}
    assert any(c.column.scale for c in conditions)
    for condition in conditions:
        inside = condition.mask(study.data.X)
        if scale := condition.column.scale:
            assert (np.diff(np.flatnonzero(condition.passes(np.arange(float(scale.size))))) == 1).all()
        elif condition.column.option:
            answer = condition.text.split(" include", 1)[1].split(" ", 1)[1]
            listed = [answer in map(str.strip, cell.split(";")) for cell in raw.channels.fillna("")]
            assert inside.tolist() == [each != ("does not" in condition.text) for each in listed]


def test_a_second_file_is_scored_as_its_frame_is(study, new):
    first = core.read_table(survey(0).to_csv(index=False).encode(), "a.csv", merge_case=False)
    model = methods.get("tree").fit(prepare(first.frame, Choices(target="y")).data, {}, 0)
    second, _ = read_like(first, new.to_csv(index=False).encode(), "b.csv")
    scored = predictions.score(model, model, second.frame, study.data.baseline)
    assert scored.added["Predicted y"].tolist() == model.predict(new).tolist()
    with pytest.raises(core.InputError, match='needs "channels",'):
        model.predict(new.drop(columns="channels"))


def test_saved_edits_name_labels_so_they_outlast_a_new_order(study, new):
    model = methods.get("tree").fit(study.data, {"max_leaf_nodes": 30}, 0)
    edits = records.of_tree(model.tree, study.schema)
    assert all("groups" in split for split in edits["splits"] if split["column"] in ("size", "day"))
    for meanings in ({}, {"size": SIZES[::-1], "day": False}):
        schema = prepare(survey(0), Choices(target="y", meanings=meanings)).schema
        routed = records.read_tree(edits, schema, 1).apply(schema.encode(new))
        assert routed.tolist() == model.tree.apply(study.schema.encode(new)).tolist()


def test_steps_see_the_meanings_and_a_filter_does_not_change_them(new):
    frame = survey(0)
    steps = [{"formula": "q > 3", "name": "high"}, {"formula": "member = 'Yes' AND size IN ('S', 'L')"}]
    study = prepare(frame, Choices(steps=steps, target="y"))
    kept = frame[frame.member.isin(["Yes", "Y", "1"]) & frame["size"].isin(["S", "L"])]
    assert study.frame.high.isna().tolist() == (kept.q == 99).tolist()
    assert study.schema["size"].levels == ("S", "L")
    assert study.recipe.filter_words == "member is Yes and size is S or L"
    assert study.recipe.replay(frame).kept.sum() == len(kept)


def test_the_top_of_a_rating_or_a_scale_leaves_out_non_answers():
    frame = survey(0)
    for target, above, name, top, rest in (
        ("q", 3, "q 4 or more", [4, 5], [1, 2, 3]),
        ("size", 1, "size L or higher", ["L", "XL"], ["S", "M"]),
    ):
        study = prepare(frame, Choices(target=target, above=above))
        assert study.outcome.subject == f"{name} = yes"
        assert (study.data.y.sum(), len(study.data)) == tuple(
            frame[target].isin(v).sum() for v in (top, top + rest)
        )


def test_looking_only_at_a_group_keeps_its_rows_and_its_words(study):
    rules = methods.get("tree").fit(study.data, {"max_leaf_nodes": 30}, 0).rules()
    assert {"q", "member", "size", "channels"} <= {c.column.source for rule in rules for c in rule.conditions}
    for rule in rules:
        kept = prepare(survey(0), Choices(steps=[within(rule).to_json()], target="y"))
        assert sorted(kept.prepared.places) == sorted(study.rows[rule.mask(study.data.X)])
        assert kept.recipe.filter_words == rule.text


def test_an_analysis_of_an_earlier_release_opens_with_no_meaning_applied():
    frame = survey(0).assign(stars=lambda rows: rows.y.round().clip(2, 6).astype(int)).drop(columns="y")
    splits = [
        {"node": 0, "column": "q", "cut": 50, "missing": 0},
        {"node": 1, "column": "region_code", "cut": 2.5, "missing": 0},
        {"node": 2, "column": "member", "groups": [["Y"], ["Yes", "1", "No", "N"]], "missing": 0, "other": 1},
    ]
    edits = {"classification: stars": {"tree": {"splits": splits}}}
    described = {"version": 2, "name": "a.csv", "choices": {"target": "stars"}, "settings": {}, "pins": {}}
    analysis = saved.restore(
        described | {"edits": edits}, Source("a.csv", frame.to_csv(index=False).encode())
    )
    analysis = saved.load(saved.save(analysis))
    study = prepare(table_of(analysis).frame, analysis.choices)
    model = (
        methods.get("tree").fit(study.data, {}, 0).revised(study.data, analysis.edits[study.question]["tree"])
    )
    answered, low, short = frame.q < 99, frame.region_code <= 2, frame.member == "Y"
    masks = [answered & low, answered & ~low, ~answered & short, ~answered & ~short]
    assert [rule.n_rows for rule in model.rules()] == [mask.sum() for mask in masks]
    assert (study.meanings.applied, len(study.meanings.undone)) == ({}, 6)


def test_meanings_and_edits_follow_a_column_to_its_new_name():
    split = {
        "node": 0,
        "column": "channels includes chat",
        "groups": [["no"], ["yes"]],
        "missing": 0,
        "other": 0,
    }
    choices = Choices(target="q", above=3, meanings={"size": SIZES[::-1]})
    edits = {"classification: q 4 or more": {"tree": {"splits": [split]}}}
    analysis = Analysis(Source("a.csv", b""), choices, edits=edits)
    for old, new in (("size", "shirt"), ("channels", "contact"), ("q", "ease")):
        analysis = with_step(analysis, rename(old, new), analysis.choices.target)
    study = prepare(survey(0), analysis.choices)
    tree = records.read_tree(analysis.edits[study.question]["tree"], study.schema, 2)
    assert tree.rule(2, study.schema).text == "contact includes chat"
    assert study.schema["shirt"].levels[:4] == tuple(SIZES[::-1])
    assert len(study.data) == (survey(0).q < 99).sum()


def test_the_report_says_what_was_read_as_missing(study):
    assert '"q": 99 recurs far' in dict(data_facts(Source("a.csv", b""), [], study))["Meanings"]
