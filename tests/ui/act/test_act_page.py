"""The Act page, and the cut-off that it hands to other pages."""

import re
from unittest.mock import patch

import numpy as np
import pandas as pd

import splitwood
from benchmarks import act as designs
from tests.app_driver import card, checked, figure, finding, go, open_app, open_tab, press, words
from tests.databases import run
from ui.widgets import downloads

FRAME = designs.classes(np.random.default_rng(0), 500, gain="worth").frame


def enter(at, **values):
    for name, value in values.items():
        checked(at.number_input(key=f"act.{name}").set_value(value).run())
    return at


def test_the_page_gives_the_librarys_plan_and_keeps_the_terms():
    at = open_app("act", frame=FRAME)
    assert (
        "only an example" in finding(at)
        and figure(at, "act-profit")
        and not at.session_state["analysis"].plans
    )
    assert "only an example" in finding(checked(at.text_input(key="act.currency").set_value("€").run()))
    worth = at.selectbox(key="act.value")
    checked(worth.set_value(worth.options.index("worth")).run())
    at = go(go(enter(at, cost=4, gain=2, success=25), "data"), "act")
    plan = splitwood.analyse(FRAME, "y").plan(4, ("worth", 2), success=0.25, currency="€")
    assert plan.text.startswith(finding(at)) and card(at, "Act on") == str(len(plan.rows))
    assert at.dataframe[0].value["Row"].tolist() == (plan.rows.index + 1).tolist()
    assert card(enter(at, budget=40), "Act on") == "10"
    assert "only an example" in finding(press(at, "Forget this plan"))


def test_a_second_file_is_ranked_or_refused():
    at = open_app("act", frame=FRAME)
    checked(at.segmented_control(key="act.among").set_value("A second file").run())
    checked(at.file_uploader[0].upload("new.csv", b"a,b\n1,2\n3,4\n").run())
    assert "new.csv was not ranked. The model needs" in words(at) and not at.dataframe
    new = FRAME.head(60).drop(columns="y").to_csv(index=False).encode()
    checked(at.file_uploader[0].upload("new.csv", new).run())
    assert re.match(r"In the second file: Act on the top \d+ of 60", finding(at))


def test_the_cut_off_holds_elsewhere_only_once_it_is_chosen():
    def flagged():
        open_tab(go(at, "predict"), "predict", "A whole file")
        checked(at.file_uploader[0].upload("new.csv", FRAME.head(150).to_csv(index=False).encode()).run())
        shown = at.dataframe[0].value
        return shown["Predicted y"] == 1, shown["Chance of 1"]

    at = enter(open_app("act", frame=FRAME), cost=5, gain=50)
    is_flagged, chances = flagged()
    assert is_flagged.equals(chances > 0.5)
    checked(open_tab(go(at, "act"), "act", "Cut-off").button(key="act.use").click().run())
    is_flagged, chances = flagged()
    assert is_flagged.equals(chances > 0.1) and not is_flagged.equals(chances > 0.5)
    quality = words(open_tab(go(at, "mars"), "mars", "Quality"))
    assert "over 10%, as you chose" in quality and int(re.search(r"It flags (\d+)", quality)[1]) > 200
    with patch.object(downloads, "button") as offered:
        go(at, "report")
    query = next(call.args[2]() for call in offered.call_args_list if call.args[0] == "SQL")
    scored = run("sqlite", query, FRAME)
    assert ((scored["Predicted y"] == 1) == (scored["Chance of y = 1"] > 0.1)).all()
    assert scored["Chance of y = 1"].between(0.1, 0.5).any()
    press(go(at, "act"), "Back to the likeliest class")
    assert "as you chose" not in words(go(at, "mars"))


def test_a_table_of_costs_changes_the_decisions_between_many_classes():
    at = open_app(
        "act", frame=FRAME.assign(y=pd.qcut(FRAME["a"] + FRAME["b"], 3, labels=[*"lmh"])).drop(columns="b")
    )
    enter(at, cost=1)
    assert "is its likeliest class" in words(open_tab(at, "act", "Costs of mistakes"))
    (by_class,) = at.session_state["analysis"].plans.values()
    (plan,) = by_class.values()
    plan["terms"]["costs"] = {"h": {"l": 20, "m": 20}}
    assert "is not the likeliest class" in words(checked(at.run()))
    assert int(card(at, "The cheapest decisions cost")) < int(
        card(at, "The likeliest classes cost").replace(",", "")
    )
    assert (open_tab(at, "act", "The list").dataframe[0].value["Cheapest decision"] == "h").mean() > 0.5
