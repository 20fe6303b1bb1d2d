"""Meanings on the pages: each is noted, undone and applied again with a click."""

import numpy as np
import pandas as pd
import pytest

from core.analysis import table_of
from core.analysis.study import prepare
from tests import app_driver
from tests.app_driver import checked, finding, press, table_at, words

N = 200


def survey(*names):
    rng = np.random.default_rng(0)
    columns = {
        "effort": rng.choice(["Low", "Medium", "High"], N),
        "zip_code": rng.integers(10_001, 10_006, N),
        "channels": rng.choice(["Email", "Post", "Email; Post", "Post; Fax", "Fax"], N),
        "member": rng.choice(["Yes", "Y", "No"], N),
        "ease": rng.choice([1, 2, 3, 99], N),
        "piece": rng.choice(["Pawn", "Rook", "King"], N),
    }
    wait = rng.uniform(0, 10, N)
    stars = (5.4 - wait / 2.5 + rng.normal(0, 0.5, N)).round().clip(1, 5)
    return pd.DataFrame({**{name: columns[name] for name in names}, "wait": wait, "stars": stars})


def study(at):
    analysis = at.session_state["analysis"]
    return prepare(table_of(analysis).frame, analysis.choices)


@pytest.mark.parametrize(
    ("name", "note", "undo", "redo"),
    [
        ("effort", "Low, Medium, High", "Ignore the order", "Put them in order"),
        ("zip_code", "look like codes", "Keep as numbers", "Take as codes"),
        ("channels", "several answers", "Keep whole cells", "Split the answers"),
        ("member", "spellings of one answer", "Keep them apart", "Merge them"),
        ("ease", "99 recurs far", "Keep as numbers", "Read as missing"),
    ],
)
def test_a_meaning_is_noted_undone_and_applied_again(name, note, undo, redo):
    at = app_driver.open_app("data", frame=survey(name))
    meant, listed = study(at).schema, table_at(at, "columns")
    assert note in words(at)
    press(at, undo)
    assert study(at).schema != meant
    assert not table_at(at, "columns").equals(listed)
    press(at, redo)
    assert study(at).schema == meant


def test_levels_are_put_in_order_by_hand():
    at = app_driver.open_app("data", frame=survey("piece"))
    checked(at.selectbox(key="view.data.column").select("piece").run())
    checked(at.toggle(key="column.ordered").set_value(True).run())
    for key in ("order.down.0", "order.up.2"):
        checked(at.button(key=key).click().run())
    assert study(at).schema["piece"].levels == ("Pawn", "Rook", "King")
    checked(at.button(key="order.off.0").click().run())
    column = study(at).schema["piece"]
    assert (column.levels, column.scale.size) == (("Rook", "King", "Pawn"), 2)


def test_a_rating_is_a_number_with_its_top_one_click_away():
    at = app_driver.open_app("findings", frame=survey())
    assert "the average stars is" in finding(at)
    checked(at.selectbox(key="task").select("4 or more").run())
    assert "stars 4 or more" in finding(at)


def test_a_weak_guess_says_so_until_an_outcome_is_picked():
    at = app_driver.open_app("findings", frame=survey("piece").rename(columns={"stars": "q7"}))
    assert '"q7" is a guess' in words(at)
    press(at, "wait")
    assert (study(at).target, "is a guess" in words(at)) == ("wait", False)
