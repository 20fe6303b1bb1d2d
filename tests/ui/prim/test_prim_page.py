import json
import re

import numpy as np
import pandas as pd
import pytest

from core.analysis import table_of
from tests.app_driver import card, charts, checked, finding, go, open_app, open_tab, press, words
from tests.untidy_tables import untidy_box
from views.report import pinned

TABS = ["Limits", "All boxes", "Beside a tree", "Quality", "Drivers"]


def test_the_bump_is_found_and_worded():
    at = open_app("prim", "bump")
    assert finding(at).startswith("Y is unusually high where X1 is over 0.3")
    assert float(card(at, "When the search is repeated")) > 2.7
    assert "returns in 100% of resamples" in words(at)


@pytest.mark.parametrize("sample", ["churn", "penguins", "homes", "sine"])
def test_every_tab_draws_for_a_box_and_for_a_new_one(sample):
    at = open_app("prim", sample)
    for tab in TABS:
        assert charts(open_tab(at, "prim", tab))
    at.session_state["analysis"].view["prim.box"] = len(at.get("button_group")[0].options) - 1
    for tab in TABS[:3]:
        assert finding(open_tab(at, "prim", tab)).startswith("A new box")


def test_a_dropped_limit_is_kept_as_json_across_pages_until_it_is_undone():
    at = open_app("prim", "bump")
    automatic, size = finding(at), card(at, "Size")
    press(at, "Drop")
    assert "X1 is over" not in finding(at)
    assert card(at, "Size") != size
    assert "may flatter" in words(at)
    (saved,) = json.loads(json.dumps(at.session_state["analysis"].edits, allow_nan=False)).values()
    assert [limit["column"] for limit in saved["prim"][0]] == ["X1", "X2"]
    assert "X1 is over" not in finding(go(go(at, "start"), "prim"))
    assert finding(press(at, "Back to the automatic boxes")) == automatic


def test_moving_a_limit_recounts_the_box():
    at = open_app("prim", "bump")
    slider = next(each for each in at.select_slider if each.key.startswith("prim.range"))
    checked(slider.set_range(-np.inf, np.inf).run())
    assert "X1" not in finding(at)
    assert float(card(at, "Average in the box")) < 1.2


def test_levels_can_be_changed_and_an_empty_box_says_so():
    at = open_app("prim", "churn")
    checked(
        at.multiselect(next(m.key for m in at.multiselect if m.key.startswith("prim."))).set_value([]).run()
    )
    assert finding(at).startswith("No customer is in this box")
    for tab in TABS:
        open_tab(at, "prim", tab)


def test_removing_the_only_box_invites_a_new_one():
    at = press(open_tab(open_app("prim", "bump"), "prim", "All boxes"), "Remove box 1")
    assert finding(at).startswith("A new box, among the 1,000 rows")


def test_odd_names_gaps_and_dates_show_as_typed():
    at = open_app("prim", frame=untidy_box())
    assert all(
        name in finding(at)
        for name in ("target is unusually often <15", "![x](y) is over", "R&D <5 is", "day is 202")
    )
    for column in ("![x](y)", "R&D <5", "day"):
        checked(at.selectbox("view.prim.adjust").set_value(column).run())
    assert "![x](y) is over" in words(at)
    for tab in TABS:
        open_tab(at, "prim", tab)


def test_noise_is_called_noise():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=["a", "b", "c", "target"])
    at = open_app("prim", frame=frame)
    assert finding(at).startswith("PRIM finds no box")
    for tab in TABS:
        open_tab(at, "prim", tab)


def test_a_table_of_four_rows_draws():
    at = open_app("prim", frame=pd.DataFrame({"x": [1, 2, None, 4], "target": [0, 0, 1, 1]}))
    assert finding(at).startswith("PRIM finds no box") and len(charts(at)) == 2


def test_dropping_the_last_limit_can_be_undone():
    at, findings = open_app("prim", "bump"), []
    while any(button.label == "Drop" for button in at.button):
        findings.append(finding(at))
        press(at, "Drop")
    assert finding(at).startswith("A new box")
    assert [finding(press(at, "Undo")) for _ in findings] == findings[::-1]
    assert finding(press(at, "Redo")) == findings[1]


def test_the_pinned_box_has_its_rule_and_rate_even_without_rows_and_asks_for_no_drag():
    at = open_app("prim", "bump")
    assert "Drag over the rows" in words(at)
    (pin,) = checked(at.button("pin-prim-rows").click().run()).session_state["analysis"].pins.values()
    frame = table_of(at.session_state["analysis"]).frame
    (label,) = pinned.figure_of(pin, rows=False).layout["annotations"]
    rule, figure = re.match(r"Average Y where (.+): (.+), against ", pin["caption"]).groups()
    rows = frame
    for name, low, high in re.findall(r"(X\d+) is over ([\d.]+) and at most ([\d.]+)", rule):
        rows = rows[(rows[name] > float(low)) & (rows[name] <= float(high))]
    assert label["text"] == figure == f"{rows.Y.mean():.2f} in {len(rows)} rows"
    assert "Drag" not in pin["caption"]
