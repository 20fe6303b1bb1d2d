"""A chosen cut-off or table of costs decides alike in Python and in SQL, and is saved."""

import functools

import numpy as np
import pandas as pd
import pytest

import core
import splitwood
from core.act import kept
from core.act.decision import Decision, decided
from core.analysis import Analysis, Source, saved
from core.analysis.restating import with_step
from core.analysis.study import prepare
from core.data.preparing import Prepared, Step
from core.errors import InputError
from core.export.query import scoring_query
from tests.databases import RUN, agrees, run

COSTS = {"a": {"b": 0.2}, "b": {"a": 6, "b": -0.5}}


def table(n_classes):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 2)).round(2), columns=["u", "v"])
    score = frame["u"] + frame["v"] + rng.normal(size=400)
    return frame.assign(y=pd.qcut(score, n_classes, labels=[*"abc"][:n_classes]).astype(str))


@functools.cache
def fitted(method, n_classes, positive):
    name, _, loss = method.partition(" ")
    settings = (
        {"n_estimators": 8, "learning_rate": 0.4, "early_stopping": False} if name == "boosting" else {}
    )
    settings |= {"loss": loss} if loss else {}
    return core.fit(name, table(n_classes), "y", positive=positive, **settings)


def test_the_decision_follows_the_chances():
    model, frame = fitted("mars", 3, "b"), table(3)
    chances = pd.DataFrame(model.predict_proba(frame), columns=[*"abc"])
    expected = chances[["a", "c"]].idxmax(axis=1).mask(chances["b"] > 0.25, "b")
    assert decided(model, Decision(0.25)).predict(frame).tolist() == expected.tolist()
    a, b, c = chances.to_numpy().T
    paid = pd.DataFrame({"a": 6 * b + c, "b": 0.2 * a - 0.5 * b + c, "c": a + b})
    assert decided(model, Decision(costs=COSTS)).predict(frame).tolist() == paid.idxmin(axis=1).tolist()


@pytest.mark.parametrize("database", RUN)
@pytest.mark.parametrize(("n_classes", "positive"), [(2, "a"), (2, "b"), (3, "b")])
@pytest.mark.parametrize("method", ["tree", "prim", "mars", "boosting", "boosting exponential"])
def test_the_sql_decides_as_the_model_does(method, n_classes, positive, database):
    frame, plain = table(n_classes).drop(columns="y"), fitted(method, n_classes, positive)
    n_changed = 0
    for decision in (Decision(0.17), Decision(0.97), Decision(1.0), Decision(costs=COSTS)):
        model = decided(plain, decision)
        query = scoring_query(model, "", Prepared.of(frame).recipe, database)
        assert agrees(model, frame, run(database, query, frame)["Predicted y"])
        n_changed += (model.predict(frame) != plain.predict(frame)).sum()
    assert n_changed


def test_it_is_saved_follows_a_new_name_and_holds_only_where_it_was_chosen(tmp_path):
    frame = table(2)
    analysis = Analysis(Source("t.csv", frame.to_csv(index=False).encode()))
    analysis.choices = analysis.choices.parse({"target": "y", "positive": "b"})
    study, file = prepare(frame, analysis.choices), tmp_path / "t.splitwood"
    kept.keep_decision(analysis, study, Decision(0.1))
    file.write_bytes(saved.save(analysis))
    model = splitwood.analyse(file).model
    assert (model.predict(frame) == "b").tolist() == (model.predict_proba(frame)[:, 1] > 0.1).tolist()
    other = prepare(frame, analysis.choices.parse({"target": "y", "positive": "a"}))
    assert kept.decision_of(analysis, other) is None
    renamed = with_step(analysis, Step('"y"', "z", replaces="y"), "y")
    assert kept.decision_of(renamed, prepare(frame, renamed.choices)) == Decision(0.1)
    kept.keep_decision(analysis, study, None)
    assert not analysis.plans


def test_making_a_plan_changes_no_prediction():
    found, frame = splitwood.analyse(table(2), "y"), table(2)
    before, plan = found.model.predict(frame), found.plan(1, 10, model="linear")
    assert (found.model.predict(frame) == before).all() and (plan.model.predict(frame) != before).mean() > 0.2


@pytest.mark.parametrize(
    "plan",
    [{"terms": {"cost": -1}}, {"terms": {"price": 1}}, {"terms": []}, {"decision": {"cutoff": 2}}, {"x": {}}],
)
def test_a_damaged_plan_is_refused(plan):
    source = Source("t.csv", b"")
    with pytest.raises(InputError, match='"plans" cannot be read'):
        saved.restore(saved.describe(Analysis(source)) | {"plans": {"q": {"": plan}}}, source)
