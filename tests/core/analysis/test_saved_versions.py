"""The saved analyses in tests/data stand for the files that users hold. Never write them again."""

import copy
import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

import core
from core import methods, params
from core.analysis import saved, table_of
from core.analysis.study import prepare
from tests.saved_files import VERSION_1, VERSION_2, held_out_rows, places
from tests.workbook_files import zipped
from views.report import pinned

ARCHIVE = zipfile.ZipFile(io.BytesIO(VERSION_1))


def reopened(raw):
    """The study, the edited models and the pinned figures, by the steps that the app takes."""
    analysis = saved.load(raw)
    table = table_of(analysis)
    study, models = prepare(table.frame, analysis.choices), {}
    for method in map(methods.get, ("tree", "prim")):
        settings = params.usable(method.params, analysis.settings.get(method.name, {}), study.outcome.task)
        edits = analysis.edits.get(study.question, {}).get(method.name)
        models[method.name] = method.fit(study.data, settings).revised(study.data, edits)
    return study, models, [pinned.figure_of(pin) for pin in analysis.pins.values()]


def test_version_1_reopens_to_the_same_rows_settings_and_chart():
    study, models, (figure,) = reopened(VERSION_1)
    assert study.outcome.subject == "left = left"
    parts = [f"joined ({part})" for part in ("year", "month", "weekday")]
    assert study.schema.names == ["age", "town", "joined", "spend", *parts]
    assert len(held_out_rows(study)) == 72
    assert (models["tree"].recipe.growth.criterion, models["prim"].settings["peel_alpha"]) == ("entropy", 0.1)
    assert figure.data[0]["x"] == ["Ayr", "Ely"]


@pytest.mark.parametrize("method", ["tree", "prim"])
def test_version_1_reopens_to_the_same_leaves_and_boxes(method):
    study, models, _ = reopened(VERSION_1)
    table = pd.read_csv(
        ARCHIVE.open("data"), sep=";", decimal=",", encoding="cp1250", na_values={"age": [-1]}
    )
    late, listed = pd.to_datetime(table.joined, dayfirst=True) >= "2023", table.town.isin(["Ayr", "Łódź"])
    young, first_box = table.age <= 50, (table.age > 50) & listed
    masks = {
        "tree": [young & ~listed, young & listed, ~young & ~late, ~young & late],
        "prim": [first_box, ~first_box & (table.spend <= 80.5) & late],
    }[method]
    assert [rule.n_rows for rule in models[method].rules()] == [mask.sum() for mask in masks]
    chances = models[method].predict_proba(study.frame)[:, study.outcome.positive]
    for mask in masks:
        rate = (table.left[mask & table.index.isin(study.rows)] == "left").mean()
        assert chances[mask] == pytest.approx(np.full(mask.sum(), rate))


def test_version_2_reopens_to_the_same_rows_and_leaves():
    study, models, _ = reopened(VERSION_2)
    assert held_out_rows(study) == []  # It left the validation at its default.
    n_low = (study.frame["discount"] <= 15).sum()
    assert [(rule.text, rule.n_rows) for rule in models["tree"].rules()] == [
        ("discount is 15 or less", n_low),
        ("discount is over 15", 120 - n_low),
    ]


def test_any_value_in_any_place_gives_a_result_or_a_refusal():
    rng, refused = random.Random(0), 0
    whole = json.loads(ARCHIVE.read("splitwood.json"))
    whole["pins"]["towns"]["figure"] = json.loads(whole["pins"]["towns"]["figure"])
    values = [None, True, 0, -1, 2, 0.5, 1e300, 10**400, "", "age", "joined", [], [[]], ["x"], {}, {"a": {}}]
    names = [
        "raw",
        "name",
        "progress",
        "above",
        "task",
        "holdout",
        "leaves",
        "cut",
        "levels",
        "types",
        "type",
    ]
    for _ in range(250):
        described = copy.deepcopy(whole)
        holder, key = rng.choice(list(places(described)))
        holder[rng.choice(names) if isinstance(key, str) and rng.random() < 0.3 else key] = rng.choice(values)
        for pin, key in list(places(described)):
            if key == "figure":
                pin[key] = json.dumps(pin[key])
        raw = zipped({"splitwood.json": json.dumps(described), "data": ARCHIVE.read("data")})
        try:
            _, models, _ = reopened(raw)
            assert all(model.to_sql() for model in models.values())
        except core.InputError:
            refused += 1
    assert 60 < refused < 220
