import numpy as np
import pandas as pd
import pytest

from tests import app_driver as app

TABS = ["Bends in words", "Formula", "Pairs", "Term by term", "Move a knot", "Beside a tree"]
SHARED_TABS = ["Quality", "Drivers", "Effects", "One row"]


def untidy(n=300):
    rng = np.random.default_rng(0)
    size, day, kind = rng.normal(size=n), rng.integers(0, 400, n), rng.choice(["O'Neil", "<b>", "*c*"], n)
    y = np.abs(size) * (1 + 2 * (kind == "<b>")) + np.abs(day - 150) / 100 + rng.normal(size=n) / 10
    dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    columns = {"![x](y)": np.where(rng.random(n) < 0.1, np.nan, size), "$a$": dates, "R&D <5": kind}
    return pd.DataFrame(columns | {"target": y})


@pytest.mark.parametrize("sample", ["churn", "penguins", "sine", None])
def test_every_tab_draws(sample):
    at = app.set_settings(app.open_app("mars", sample, None if sample else untidy()), "mars", degree=2)
    assert "The predicted" in app.finding(at)
    for tab in TABS + SHARED_TABS:
        assert not app.open_tab(at, "mars", tab).error


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 2, None, 4], "target": [0, 0, 1, 1]},
        {"a": list("pq") * 30, "b": list("rst") * 20, "target": list("yn") * 30},
        {"x": np.arange(300) % 60 / 2, "target": [f"class {k % 60 // 4}" for k in range(300)]},
    ],
)
def test_every_tab_draws_on_awkward_tables(columns):
    at = app.open_app("mars", frame=pd.DataFrame(columns))
    for tab in TABS:
        assert not app.open_tab(at, "mars", tab).error


def test_the_bend_is_in_the_finding_and_the_formula():
    x = np.tile(np.arange(41), 5)
    wobble = np.repeat([-0.02, -0.01, 0, 0.01, 0.02], 41)
    at = app.open_app("mars", frame=pd.DataFrame({"x": x, "target": 3 * np.maximum(x - 20, 0) + wobble}))
    assert app.finding(at).endswith("Up to 20, it is flat; above 20, each unit adds 3.")
    assert "+ 3 * max(0, x - 20)" in app.open_tab(at, "mars", "Formula").code[0].value


def test_noise_is_called_noise():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 5)), columns=[*"abcd", "target"])
    assert "this model does not predict" in app.finding(app.open_app("mars", frame=frame))


def test_one_click_allows_pairs():
    at = app.open_tab(app.open_app("mars", frame=untidy()), "mars", "Pairs")
    next(button for button in at.button if "combine two" in button.label).click().run()
    assert at.session_state["analysis"].settings["mars"] == {"degree": 2}
    assert app.charts(app.checked(at))[1]["data"][0]["type"] == "heatmap"
    assert "![x](y)" in app.words(at)


def test_the_film_opens_on_the_formula_that_is_kept():
    at = app.open_tab(
        app.set_settings(app.open_app("mars", "concrete"), "mars", kept_terms=4), "mars", "Term by term"
    )
    film = app.charts(at)[1]["film"]
    assert film["frames"][film["opening"]]["name"].endswith(": 4 terms")
    assert "you asked it to stop at 4 terms" in app.words(at)


def test_the_longest_film_stays_under_two_megabytes():
    at = app.set_settings(app.open_app("mars", "churn"), "mars", degree=2, max_terms=201, min_gain=0)
    assert len(app.components(app.open_tab(at, "mars", "Term by term"), "chart")[1].bytes) < 2_000_000
