import numpy as np
import pandas as pd
import pytest

from core.methods.hme import training
from tests.app_driver import card, charts, checked, finding, open_app, open_tab, press, table_at, words
from tests.untidy_tables import untidy_box

TABS = ["Gates and experts", "Experts' lines", "Round by round", "Who predicts a row", "Quality"]


def score(at, label):
    return float(card(at, label).rstrip("%"))


def test_four_lines_beat_one_formula_and_survive_hardening():
    at = open_app("experts", "lines")
    assert finding(at).startswith("A blend of 4 formulas predicts y; which one leads depends most on x.")
    assert score(at, "Variation explained") > 85 > 15 > score(at, "One formula alone")
    checked(at.slider("view.experts.hardness").set_value(100).run())
    assert score(at, "With hardened gates") > 80
    table = table_at(open_tab(at, "experts", "Who predicts a row"), "says")
    assert set(table.filter(like="say").to_numpy().ravel()) == {"0%", "100%"}


@pytest.mark.parametrize("sample", ["health", "penguins", "homes"])
def test_every_tab_and_node_draws(sample):
    at = open_app("experts", sample)
    at.session_state["analysis"].settings["hme"] = {"ridge": 1, "max_iter": 10}
    for tab in TABS:
        assert charts(open_tab(at, "experts", tab))
    at.session_state["analysis"].view["experts.node"] = 6
    assert "Expert 4 adds up" in words(open_tab(at, "experts", TABS[0]))


def test_chosen_rows_are_listed_and_nonsense_is_passed_over():
    at = open_app("experts", "lines")
    at.session_state["analysis"].view["experts.rows"] = ["3", "abc", "9999", 17, "-1"]
    table = table_at(open_tab(at, "experts", "Who predicts a row"), "says")
    assert table["Row"].tolist() == ["3", "17"]
    says = table.filter(like="say").map(lambda cell: int(cell.removesuffix("%")))
    assert says.sum(axis=1).tolist() == pytest.approx([100, 100], abs=2)


def test_where_one_formula_will_do_the_page_says_so_and_offers_more():
    frame = pd.DataFrame({"x": np.arange(12.0) ** 1.5, "target": 2 * np.arange(12.0) ** 1.5})
    at = open_app("experts", frame=frame.assign(target=frame.target + np.resize([1, -1, 0], 12)))
    assert finding(at).startswith("One straight-line formula")
    for tab in TABS:
        open_tab(at, "experts", tab)
    assert card(press(at, "Fit all the experts anyway"), "Size") != "1"


def test_a_fit_to_a_sample_is_declared_and_the_full_one_offered(monkeypatch):
    monkeypatch.setattr(training, "_affordable", lambda data: 300)
    at = open_app("experts", "diagonal")
    at.session_state["analysis"].settings["hme"] = {"ridge": 7}
    assert "random 300 of the 500 rows" in words(checked(at.run()))
    assert "random 300" not in words(press(at, "Fit every row"))


def test_odd_names_gaps_and_dates_draw():
    at = open_app("experts", frame=untidy_box())
    assert "![x](y)" in finding(at)
    at.session_state["analysis"].view["experts.node"] = 6
    assert "score for <15" in words(open_tab(at, "experts", TABS[0]))
    for tab in TABS:
        open_tab(at, "experts", tab)


def test_noise_is_called_noise():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=["a", "b", "c", "target"])
    assert "this model does not predict" in finding(open_app("experts", frame=frame))


def test_of_many_classes_any_one_can_be_read():
    at = open_app("experts", "penguins")
    at.session_state["analysis"].settings["hme"] = {"ridge": 1, "max_iter": 10}
    at.session_state["analysis"].view |= {"experts.node": 6, "experts.class": 2}
    assert "to get the score for Gentoo" in words(open_tab(at, "experts", TABS[0]))
    assert "predicts Species;" in finding(at)
