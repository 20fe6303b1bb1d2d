"""How often and how soon in the app: the offer, the controls, saving, edits and every page."""

import sqlite3

import numpy as np
import pytest

import splitwood
from core.analysis import Analysis, Source, saved, table_of
from core.data import generated
from core.export.query import TABLE, scoring_query
from tests.app_driver import checked, finding, open_analysis, open_app, press, words
from tests.app_reader import PAGES, tour, unreadable


@pytest.mark.parametrize(
    ("sample", "named"),
    [("claims", {"Driver's age", "Area"}), ("subscribers", {"Plan", "First week's visits"})],
)
def test_a_sample_names_what_was_planted_and_its_sql_gives_its_predictions(sample, named):
    frame = getattr(generated, sample)()
    result = splitwood.analyse(frame)
    assert {driver.column for driver in result.drivers} - {"Horsepower"} == named
    database = sqlite3.connect(":memory:")
    frame.to_sql(TABLE, database, index=False)
    scored = [
        row[-1]
        for row in database.execute(scoring_query(result.tree, "Tree", result._found.study.recipe, "sqlite"))
    ]
    database.close()
    assert np.allclose(scored, result.tree.predict(frame))


def test_an_offer_is_taken_in_one_click_and_the_header_goes_back():
    at = open_app("findings", frame=generated.claims(1_500).rename(columns={"Policy years": "Miles"}))
    assert "Compare groups by Claims per Miles?" in words(at)
    assert "Claims per 100 Miles" in finding(press(at, "Ask that"))
    assert "Compare groups" not in words(at)
    assert "per 100" not in finding(checked(at.selectbox("question.kind").select("plain").run()))


def test_the_horizon_moves_the_figures_and_is_saved():
    at = open_app("findings", sample="subscribers")
    before = finding(at)
    assert "within 6 months" in before
    after = finding(checked(at.number_input("question.horizon").set_value(12).run()))
    assert "within 12 months" in after
    assert finding(checked(at.number_input("question.horizon").set_value(600).run())) == after
    assert "at most the longest duration" in words(at)
    analysis = at.session_state["analysis"]
    assert finding(open_analysis(saved.load(saved.save(analysis, table_of(analysis))), "findings")) == after


@pytest.mark.parametrize(
    ("page", "score"), [("forest", "in the right order"), ("compare", "in the right order")]
)
def test_a_models_sentence_names_its_score(page, score):
    assert score in finding(open_app(page, frame=generated.subscribers(800)))


@pytest.mark.parametrize("sample", ["claims", "subscribers"])
def test_the_pages_that_give_plain_figures_are_readable(sample):
    """The sweep of all samples covers the other pages."""
    at = open_analysis(Analysis(Source.from_sample(sample)))
    for page in sorted({"findings", "tree", "predict", "report"}.intersection(PAGES)):
        for view in tour(at, page):
            assert (finding(at) != "", list(at.error), unreadable(at)) == (True, [], set()), view
