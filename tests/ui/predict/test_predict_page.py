import numpy as np
import pandas as pd
import pytest

from core import methods
from tests.app_driver import checked, finding, go, open_app, open_tab, words

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"age": RNG.integers(20, 80, 400), "plan": RNG.choice(["basic", "plus"], 400)})
FRAME["note"] = RNG.normal(size=400).round(3)
FRAME["churn"] = np.where((FRAME.age > 50) & (FRAME.plan == "basic"), "yes", "no")


def age(at):
    return at.number_input("predict.value.number.age")


def predicted(at, raw):
    open_tab(at, "predict", "A whole file").file_uploader[0].upload("new.csv", raw).run()
    return checked(at)


def test_changing_values_changes_the_prediction_and_its_path():
    at = open_app("predict", frame=FRAME)
    at.selectbox("predict.value.category.plan").select("basic").run()
    assert finding(age(at).set_value(30).run()).startswith("Predicted churn: no.")
    assert finding(age(at).set_value(70).run()).startswith(
        "Predicted churn: yes. The chance of churn is 100%"
    )
    assert any("age is over 50" in element.proto.body for element in at.get("html"))
    assert age(go(go(at, "findings"), "predict")).value == 70
    assert "Outside the range of the table's rows: age" in words(age(at).set_value(300).run())


def test_picking_another_row_shows_its_own_values():
    at = open_app("predict", frame=FRAME)
    age(at).set_value(300).run().number_input("predict.row").set_value(57).run()
    assert age(at).value == FRAME.age[56]
    assert f"Its actual churn is {FRAME.churn[56]}" in words(at)
    assert age(at.selectbox("predict.start").select("An empty row").run()).value is None


@pytest.mark.parametrize("method", methods.NAMES)
def test_every_method_predicts_a_row_and_a_file(method):
    at = open_app("predict", frame=FRAME)
    assert finding(checked(at.selectbox("view.predict.method").select(method).run())).startswith(
        "Predicted churn"
    )
    shown = predicted(at, b"plan,note,age\nbasic,0,75\nplus,0,25\n").dataframe[0].value
    assert shown["Predicted churn"].tolist() == ["yes", "no"]


def test_a_file_comes_back_with_its_own_cells_and_unseen_levels_are_counted():
    at = predicted(open_app("predict", frame=FRAME), b"id;plan;age;note\n007;BASIC;75,0;\n008;gold;25;1\n")
    shown = at.dataframe[0].value
    assert shown[["id", "plan", "age"]].to_numpy().tolist() == [
        ["007", "BASIC", "75,0"],
        ["008", "gold", "25"],
    ]
    assert shown["Predicted churn"].tolist() == ["yes", "no"]
    assert 'plan has a level not seen in training in 1 row: "gold"' in words(at)


def test_a_missing_column_is_named():
    at = predicted(open_app("predict", frame=FRAME), b"plan,note\nbasic,1\nplus,2\n")
    assert 'The model needs "age"' in words(at)
    assert not at.get("download_button")
