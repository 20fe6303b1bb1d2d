import numpy as np
import pandas as pd
import pytest

from core.analysis.choices import Choices
from core.compare import trials
from tests import app_driver as app
from views.compare.experiments import EXPERIMENTS


def figures(at):
    return app.table_at(app.open_tab(at, "compare", "All the figures"), "compare").set_index("Method")


def steps(n=300):
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 20, (2, n))
    return pd.DataFrame({"*a*": a, "R&D <5": b, "target": 3.0 * ((a > 9) & (b > 9)) + rng.normal(size=n) / 3})


@pytest.mark.parametrize(("sample", "n_methods"), [("health", 10), ("penguins", 9), ("sine", 10)])
def test_every_method_and_tab_appears(sample, n_methods):
    at = app.open_app("compare", sample)
    assert "simpl" in app.finding(at)
    assert len(figures(at)) == n_methods and {"Guessing", "Linear model"} < set(figures(at).index)
    assert len(app.charts(app.open_tab(at, "compare", "Fits side by side"))) == 2
    for question in EXPERIMENTS:
        at.session_state["analysis"].view["compare.question"] = question
        assert "Here" in app.words(app.open_tab(at, "compare", "Forest against boosting"))


def test_steps_get_a_small_model_and_a_setting_changes_only_its_own_method():
    at = app.open_app("compare", frame=steps())
    assert app.finding(at).startswith(("Decision tree", "PRIM"))
    before = figures(at)
    at.session_state["analysis"].settings["mars"] = {"degree": 2}
    after = figures(at).loc[before.index]
    assert list(before.index[before["Variation explained"] != after["Variation explained"]]) == ["MARS"]
    assert "With your settings for MARS." in app.words(at)


@pytest.mark.parametrize("holdout", ["none", "random"])
def test_a_score_is_the_one_on_the_methods_own_page(holdout):
    at = app.open_app("start", frame=steps())
    at.session_state["analysis"].choices = Choices(target="target", holdout=holdout)
    compared = figures(app.go(at, "compare"))["Variation explained"]
    for title, page in (("MARS", "mars"), ("Decision tree", "pruning")):
        assert compared[title] == app.card(app.go(at, page), "Variation explained")


def test_noise_is_called_noise():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=[*"abc", "target"])
    assert app.finding(app.open_app("compare", frame=frame)).startswith("No method predicts")


def test_a_big_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(trials, "quick_rows", lambda data: 100)
    at = app.open_app("compare", frame=steps(400))
    assert "of the 400 rows" in app.words(at)
    at.selectbox("view.compare.rows").select(400).run()
    assert "On 400 rows" in app.words(app.checked(at))


def test_too_few_rows_get_a_reason():
    assert "at least 10" in app.words(
        app.open_app("compare", frame=pd.DataFrame({"x": [1, 3, 2, 2], "target": list("abab")}))
    )
