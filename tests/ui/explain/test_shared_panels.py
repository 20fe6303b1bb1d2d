import json

import numpy as np
import pandas as pd
import pytest

from tests.app_driver import charts, checked, figure, open_app, open_tab, table_at, words

TABS = ("Quality", "Drivers", "Effects", "One row")


def awkward_table(kind):
    rng = np.random.default_rng(0)
    x = rng.random(520)
    tables = {
        "26 classes": {"x": x, "z": rng.random(520), "y": [chr(65 + int(26 * each)) for each in x]},
        "one category": {"x": np.where(x > 0.5, "a", "b"), "y": (x > 0.5) + rng.normal(size=520) / 9},
        "dates and gaps": {
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta((300 * x).round(), "D"),
            "gappy": np.where(rng.random(520) < 0.9, np.nan, x),
            "y": 1e-9 * np.sin(9 * x),
        },
        "four rows": {"x": [1, 2, None, 4], "y": [0, 0, 1, 1]},
    }
    return pd.DataFrame(tables[kind])


@pytest.mark.parametrize("kind", ["26 classes", "one category", "dates and gaps", "four rows"])
def test_every_tab_draws_on_an_awkward_table(kind):
    at = open_app("boosting", frame=awkward_table(kind))
    for tab in ("Loss", "Stages", "Learning rates", "Single trees", *TABS):
        open_tab(at, "boosting", tab)
        assert not at.error
        assert len(charts(at)) > (tab != "Single trees")
        assert " nan" not in words(at)


@pytest.mark.parametrize("page", ["tree", "forest", "adaboost", "prim", "mars", "experts"])
def test_every_method_explains_a_row_and_says_whether_that_is_exact(page):
    at = open_tab(open_app(page, "health"), page, "One row")
    assert (
        "estimated by sampling" if page in ("prim", "mars", "experts") else "worked out exactly"
    ) in words(at)


def test_the_threshold_moves_the_counts():
    at = open_tab(open_app("tree", "churn"), "tree", "Quality")
    assert "a chance of over 50%" in words(at)
    checked(at.slider(key="view.quality.threshold").set_value(100).run())
    assert "No customer has a chance of over 100%" in words(at)
    assert figure(at, "Right and wrong")["data"][1]["text"][0] == "<b>0</b><br>caught"


def test_two_columns_give_a_map_that_says_what_it_averages():
    at = open_tab(open_app("tree", "homes"), "tree", "Effects")
    checked(at.selectbox(key="view.effects.second").select_index(1).run())
    assert figure(at, "effects")["data"][0]["type"] == "heatmap"
    assert "An average over a sample of 400 of the" in words(at)


def test_any_row_can_be_explained_by_its_number():
    frame = awkward_table("one category")
    frame.loc[6, "y"] = np.nan
    at = open_tab(open_app("tree", frame=frame), "tree", "One row")
    at.session_state["analysis"].view["row.which"] = "By row number"
    checked(at.run().number_input(key="view.row.number").set_value(7).run())
    assert "Row 7. Its y is not known." in words(at)
    assert f"x is {frame.x[6]}" in words(at)


def test_on_noise_no_column_is_called_a_driver():
    frame = pd.DataFrame(np.random.default_rng(0).random((400, 21))).add_prefix("x")
    at = open_tab(open_app("forest", frame=frame), "forest", "Drivers")
    assert "lean clearly on no single column." in words(at)
    at.session_state["drivers.all"] = True
    assert table_at(at.run(), "drivers")["Clearly leans on it"].tolist() == ["No"] * 20


def test_names_stay_text_in_every_tab():
    x = np.random.default_rng(0).random(200)
    frame = pd.DataFrame({"<b>R&D</b> ![x](y)": x, "*y*": np.where(x > 0.5, "<15", "$a$ %{x}")})
    at = open_app("boosting", frame=frame)
    for tab in ("Stages", *TABS):
        open_tab(at, "boosting", tab)
        drawn = json.dumps(charts(at))
        assert "&lt;b&gt;R&amp;D" in drawn
        assert not any(markup in drawn for markup in ("<b>R&D", "<15"))
        assert not any("![x]" in element.value for element in [*at.markdown, *at.caption])
