"""Each question through the whole product: edits, SQL, Predict, the report, Present and a saved analysis."""

import sqlite3

import numpy as np
import pytest

import splitwood
from core import methods
from core.analysis import Analysis, saved
from core.analysis.choices import Choices
from core.analysis.fit import Fit
from core.export import predictions
from core.export.query import TABLE, scoring_query
from core.methods.prim import inspection
from core.validation.metrics import evaluate
from tests import app_driver as app
from tests.app_reader import PAGES, shown, texts, tour, unreadable
from tests.question_tables import ARGUMENTS, CHOICES, table

pytestmark = pytest.mark.parametrize("question", list(CHOICES))


def opened(question, page):
    choices = Choices(target="y", question=CHOICES[question])
    return app.open_analysis(Analysis(app.as_source(table(question)), choices=choices), page)


def analysed(question):
    return splitwood.analyse(table(question), "y", **ARGUMENTS[question])


def study_of(question):
    return analysed(question)._found.study


def said(at):
    return " ".join(texts(shown(at)))


def test_an_edit_reaches_the_saved_file_the_report_and_present(question, tmp_path):
    at = app.press(app.press(opened(question, "tree"), "Prune"), "Split once")
    analysis = at.session_state["analysis"]
    assert any(analysis.edits.values())
    (file := tmp_path / "saved.splitwood").write_bytes(saved.save(analysis))
    result = splitwood.analyse(file)
    assert [group.value for group in result.groups] == [group.value for group in analysed(question).groups]
    figure = result._found.study.outcome.question.show(result.groups[0].value)
    assert figure in app.finding(at)
    assert figure in result.html()
    assert figure in said(app.go(at, "findings"))
    slides = [said(app.press(at, "Present"))]
    while not next(button for button in at.button if button.label == "Next").disabled:
        slides.append(said(app.press(at, "Next")))
        assert not unreadable(at)
    assert any(figure in slide for slide in slides)


@pytest.mark.parametrize("method", ["tree", "prim", "mars", "boosting"])
def test_sql_gives_the_predictions(question, method):
    study, frame, database = study_of(question), table(question, 200, seed=1), sqlite3.connect(":memory:")
    model = Fit(methods.get(method), study).fitted
    frame.to_sql(TABLE, database, index=False)
    scored = [row[-1] for row in database.execute(scoring_query(model, method, study.recipe, "sqlite"))]
    database.close()
    assert np.ptp(scored) > 0
    assert np.allclose(scored, model.predict(frame))


def test_a_second_file_is_scored_against_its_events_if_it_has_them(question):
    result, second = analysed(question), table(question, 2_000, seed=1)
    study, tree = result._found.study, result.tree

    def scored(frame):
        return predictions.score_file(
            tree, tree, frame, study.data.baseline, study.recipe, question=study.asked.choice
        )

    own = splitwood.analyse(second, "y", **ARGUMENTS[question])._found.study.data
    (expected,) = evaluate(own, tree.estimate(own.X), study.data.baseline).scores
    (score,) = scored(second).evaluation.scores
    assert score.low > score.baseline
    assert score.value == pytest.approx(expected.value, abs=0.005)
    bare = scored(second[["kind", "noise"]])
    assert (bare.evaluation, bare.n_predicted) == (None, 2_000)


def test_predict_takes_a_second_file(question):
    at = opened(question, "predict")
    at.session_state["second"] = app.as_source(table(question, 500, seed=1), "new.csv")
    at.session_state["second.reading"] = {}
    at.session_state["analysis"].view["predict.tab"] = "A whole file"
    assert "This file has the outcome too" in app.words(app.checked(at.run()))


@pytest.mark.parametrize("method", methods.NAMES)
def test_every_method_beats_guessing(question, method):
    settings = {"n_estimators": 20} if method in ("bagging", "forest", "adaboost") else {}
    assert Fit(methods.get(method), study_of(question), settings).evaluation.skill.value > 0.02


def test_prims_box_has_the_figure_of_the_same_group_in_findings(question):
    result = analysed(question)
    data = result._found.study.data
    model = methods.get("prim").fit(data)
    box, peeling = inspection.segments(model, data)[0], inspection.shown_peeling(model, data, 0)
    assert (box.n_rows, box.rate) == (result.groups[0].n_rows, result.groups[0].value)
    assert box.share == peeling.figures["support"][1] == pytest.approx(box.n_rows / len(data))
    assert peeling.figures["mean"][:2] == pytest.approx([data.outcome.question.figure(data), box.rate])


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_every_view_is_readable(question, page):
    at = opened(question, "start")
    for view in tour(at, page):
        assert (list(at.error), unreadable(at)) == ([], set()), view
        assert "verage miss" not in said(at), view
