import json

import numpy as np
import pandas as pd
import pytest

from core.methods.boosting import BOOSTING
from core.methods.boosting.run import Run
from tests.app_driver import checked, figure, finding, open_app, open_tab, set_settings, words
from views.charts import figures
from views.report import pinned


def line_names(at, key):
    return [trace["name"] for trace in figure(at, key)["data"] if trace["mode"].startswith("lines")]


def test_the_page_opens_on_the_drivers_and_a_film_of_the_stages():
    at = open_app("boosting", "homes")
    assert finding(at).startswith("This model's predictions lean most on Square feet")
    film = figure(at, "boosting")["film"]
    assert film["frames"][0]["name"] == "1"
    assert f"adds up {film['frames'][-1]['name']} small corrections" in finding(at)
    assert len(json.dumps(film)) < 2_000_000


def test_the_loss_curve_marks_the_best_stage_and_says_how_many_the_model_keeps():
    at = open_app("boosting", "churn")
    best = figure(at, "loss")["layout"]["shapes"][0]["x0"]
    kept = round(1.2 * best)
    assert f"least after {best} stages. More rows can support more stages, so {kept} were" in words(at)
    assert f"adds up {kept} small corrections" in finding(at)
    assert line_names(at, "loss") == [
        "Rows it learned from",
        "Rows set aside to choose the stages",
        "Unseen customers",
    ]
    assert "sizes tried, trees of" in words(at)
    assert "In cross-validation" in words(set_settings(at, "boosting", early_stopping="cv"))
    assert "still falling at the limit of 5 stages" in words(set_settings(at, "boosting", n_estimators=5))
    assert "keeps all its 100 stages" in words(set_settings(at, "boosting", early_stopping=False))


def test_stages_1_5_20_and_100_are_overlaid_even_where_the_model_stops_sooner():
    at = open_tab(
        set_settings(open_app("boosting", "sine"), "boosting", early_stopping=False, n_estimators=7),
        "boosting",
        "Stages",
    )
    after = ["After 1 stage", "After 5 stages", "After 20 stages", "After 100 stages"]
    assert line_names(at, "stages") == [*after, "This model (7 stages)"]


def test_learning_rates_are_compared():
    at = set_settings(open_app("boosting", "sine"), "boosting", learning_rate=0.1)
    at = open_tab(at, "boosting", "Learning rates")
    assert line_names(at, "rates") == ["Rate 0.03", "Rate 0.1 (this model's)", "Rate 0.3", "Rate 1"]


def test_moving_through_the_trees_never_refits(monkeypatch):
    at = open_tab(open_app("boosting", "penguins"), "boosting", "Single trees")
    monkeypatch.delattr(Run, "advance")
    checked(at.slider(key="view.boosting.member").set_value(4).run())
    checked(at.selectbox(key="view.boosting.class").select("Gentoo").run())
    assert "= Gentoo." in words(at)


@pytest.mark.parametrize(("task", "sample"), [("regression", "sine"), ("classification", "moons")])
def test_every_loss_finds_the_pattern_from_either_start(task, sample):
    at = open_app("boosting", sample)
    for loss in next(param for param in BOOSTING.params if param.name == "loss").choices_for(task):
        if loss == "poisson":  # The wave goes below zero.
            continue
        assert "Findings tests" not in finding(
            set_settings(at, "boosting", loss=loss, init="zero", subsample=0.5)
        )
        assert figure(at, "boosting")["film"]


def test_the_poisson_loss_fits_an_amount_and_refuses_negative_values():
    at = set_settings(open_app("boosting", "homes"), "boosting", loss="poisson")
    assert "Square feet" in finding(at)
    assert "logarithm of the predicted" in words(open_tab(at, "boosting", "Single trees"))
    at = set_settings(open_app("boosting", "sine"), "boosting", loss="poisson")
    assert "has values below zero" in words(at)


def test_a_far_quantile_is_not_taken_for_a_bad_average():
    rng = np.random.default_rng(0)
    x = rng.random(3000)
    at = open_app("boosting", frame=pd.DataFrame({"x": x, "y": x * rng.normal(size=3000)}))
    assert "Findings tests that directly" in finding(at)
    assert finding(set_settings(at, "boosting", loss="quantile")).startswith(
        "This model predicts the value of y that 90%"
    )


@pytest.mark.parametrize("sample", ["churn", "homes"])
def test_the_pinned_picture_keeps_its_maps_in_a_report_without_rows(sample):
    at = open_app("boosting", sample)
    at.button("pin-boosting").click().run()
    (pin,) = at.session_state["analysis"].pins.values()
    assert any(trace.get("meta") == "rows" for trace in pinned.figure_of(pin).data)
    traces = pinned.figure_of(pin, rows=False).data
    assert any(trace["type"] == "heatmap" for trace in traces)
    assert all(trace.get("meta") != figures.ROWS for trace in traces)
