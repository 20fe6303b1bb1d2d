"""Two arms or periods in the app: the offer, the header, every page, edits and a saved analysis."""

import pytest

import splitwood
from core.analysis import saved
from core.data import generated
from tests import app_driver as app
from tests.core.questions.test_difference import months

PAGES = ["tree", "pruning", "bagging", "forest", "adaboost", "boosting", "prim", "mars", "experts"]


def asked(frame):
    return app.press(app.open_app("findings", frame=frame), "Ask that")


def select(at, label, value):
    at.session_state["sides.open"] = True
    at.run()
    at.session_state["sides.open"] = True
    return app.checked(next(box for box in at.selectbox if box.label == label).set_value(value).run())


@pytest.fixture(scope="module")
def coupons():
    return asked(generated.coupon_test(3000))


def test_one_click_asks_what_is_offered():
    at = app.open_app("findings", sample="coupons")
    assert "Group looks like the arms of a test" in app.words(at)
    assert "for Coupon, against" in app.finding(app.press(at, "Ask that"))


@pytest.mark.parametrize("page", [*PAGES, "compare", "predict", "report", "data"])
def test_every_page_answers_it(coupons, page):
    at = app.go(coupons, page)
    assert not at.error
    assert page in ("report", "data") or app.finding(at)


@pytest.mark.slow
@pytest.mark.parametrize("page", [*PAGES, "compare", "data"])
def test_every_tab_answers_it(coupons, page):
    for label in app.tabs(app.go(coupons, page)):
        assert not app.open_tab(coupons, page, label).error


@pytest.mark.parametrize("page", ["findings", "tree", "forest", "prim", "predict", "data"])
def test_a_table_of_arms_and_outcomes_alone(page):
    assert not app.go(asked(generated.coupon_test(400)[["Group", "Bought"]]), page).error


def test_the_header_swaps_the_sides_and_moves_to_a_date_cut():
    at = asked(months())
    assert "in June, against" in app.finding(at)
    assert "in May, against" in app.finding(select(at, "Against", "June"))
    assert "from 1 Jun 2024, against" in app.finding(select(at, "Compare by", "day"))


def test_a_saved_analysis_keeps_the_question_and_the_trees_edits(tmp_path):
    at = app.press(app.go(asked(months()), "tree"), "Split once")
    file = tmp_path / "months.splitwood"
    file.write_bytes(saved.save(at.session_state["analysis"]))
    found = splitwood.analyse(file)
    assert found.difference.sides == ("May", "June")
    assert len(found.groups) == 2
