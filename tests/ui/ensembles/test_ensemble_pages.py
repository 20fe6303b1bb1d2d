import numpy as np
import pandas as pd
import pytest

from core.model import Method
from tests.app_driver import (
    charts,
    checked,
    components,
    finding,
    open_app,
    open_tab,
    panels,
    set_settings,
    words,
)

OWN_TABS = {
    "bagging": ["Adding trees", "Single trees", "The vote", "Disagreement"],
    "forest": [
        "Adding trees",
        "Single trees",
        "Two importances",
        "First splits",
        "Why it helps",
        "Columns tried",
    ],
    "adaboost": ["By round", "Hardest rows", "Single trees", "Margins"],
}
PAGES = list(OWN_TABS)


def awkward_tables():
    rng = np.random.default_rng(0)
    level, x = rng.integers(0, 15, 300), rng.normal(size=300)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 200, 300), "D")
    return {
        "two rows": pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]}),
        "a gap": pd.DataFrame({"x": [1, 2, None, 4], "y": [0, 0, 1, 1]}),
        "15 classes": pd.DataFrame(
            {"kind": [f"k{k}" for k in level], "x": x, "y": [f"<{k}" for k in (level + (x > 1)) % 15]}
        ),
        "dates, tiny numbers": pd.DataFrame(
            {"day": days, "Weight": x.round(1), "y": (x + days.month) * 1e-9}
        ),
    }


def visit_own_tabs(at, page):
    for label in [label for label in panels(at) if label in OWN_TABS[page]]:
        open_tab(at, page, label)
        assert not at.error, label
        assert "nan" not in words(at).lower().split(), label


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("sample", ["penguins", "sine", "churn"])
def test_a_page_opens_with_a_finding_and_a_picture_and_every_tab_draws(page, sample):
    at = open_app(page, sample)
    assert " unseen " in finding(at) and ", against " in finding(at)
    assert "xaxis2" in charts(at)[0]["layout"]
    assert len(components(at, "chart")[0].bytes) < 2_000_000
    expected = [label for label in OWN_TABS[page] if sample != "sine" or label != "Margins"]
    assert [label for label in panels(at) if label in OWN_TABS[page]] == expected
    visit_own_tabs(at, page)


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("name", awkward_tables())
def test_awkward_tables_draw(page, name):
    visit_own_tabs(open_app(page, frame=awkward_tables()[name]), page)


@pytest.mark.parametrize("page", PAGES)
def test_a_single_tree_draws(page):
    visit_own_tabs(set_settings(open_app(page, "health"), page, n_estimators=1), page)


@pytest.mark.parametrize("page", PAGES)
def test_noise_is_called_noise(page):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcy"))
    assert "this model does not predict" in finding(open_app(page, frame=frame))


@pytest.mark.parametrize("page", PAGES)
def test_the_slider_over_trees_never_refits(page, monkeypatch):
    at = open_tab(open_app(page, "health"), page, "Single trees")
    monkeypatch.setattr(Method, "fit", lambda *_, **__: pytest.fail("refitted"))
    checked(at.slider(key=f"view.{page}.member").set_value(37).run())
    assert "Tree 37 has" in words(at)


def test_the_bagging_film_shows_each_row_as_drawn_or_left_out():
    figure = charts(open_app("bagging", "sine"))[0]
    assert [frame["name"] for frame in figure["film"]["frames"]][:3] == ["1", "2", "3"]
    assert figure["film"]["frames"][-1]["name"] == "100"
    assert "Left out" in [trace["name"] for trace in figure["data"]]


def test_majority_vote_is_named_and_counted():
    at = set_settings(open_app("bagging", "health"), "bagging", voting="majority", min_samples_leaf=5)
    assert "The vote of 100 trees" in finding(at)
    assert "of 100 votes" in words(open_tab(at, "bagging", "The vote"))


def test_the_noise_switch_exposes_impurity_importance():
    at = open_tab(open_app("forest", "churn"), "forest", "Two importances")
    checked(at.toggle(key="view.forest.noise").set_value(True).run())
    assert "Shuffling finds no reliable use for it" in words(at)
    assert "more than 0 of" not in words(at)
    assert "Pure noise" in charts(at)[1]["layout"]["yaxis"]["ticktext"]


def test_adaboost_says_why_it_stopped():
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": [0, 0, 1, 1]})
    assert "stopped after 1 round: that tree makes no error" in words(open_app("adaboost", frame=frame))


def test_stumps_that_find_nothing_point_to_deeper_trees():
    at = open_app("adaboost", "xor")
    assert " 400 unseen rows" in finding(at)
    assert "needs two columns at once" in words(set_settings(at, "adaboost", max_depth=1))
