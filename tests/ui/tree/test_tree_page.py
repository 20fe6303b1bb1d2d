import html
import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.data.samples import sample_bytes
from core.methods.cart import TREE
from tests.app_driver import (
    card,
    charts,
    checked,
    components,
    finding,
    go,
    open_app,
    open_tab,
    press,
    set_settings,
    words,
)
from tests.hand_trees import SPLITS, mixed

NODE_TABS = ["Region", "Split", "Candidates", "Rows"]
TABS = ["Groups", "Paths", "Columns", "Stability", "Growth", "Impurity", "Lessons"]
LESSONS = ["Tree or straight line", "The staircase", "Blind first split", "Logs change nothing"]


def view(at, **values):
    at.session_state["analysis"].view |= {name.replace("_", "."): value for name, value in values.items()}
    return checked(at.run())


def n_leaves(at):
    return int(card(at, "Size").replace(",", ""))


def edits(at):
    return at.session_state["analysis"].edits.get(at.session_state["question"], {}).get("tree")


def summary(at):
    body = next(each.proto.body for each in at.get("html") if "class='node-summary'" in each.proto.body)
    return html.unescape(re.sub("<[^>]+>", " ", body))


def by_hand(task="classification"):
    at = open_app("tree", frame=mixed(task))
    at.session_state["analysis"].edits[at.session_state["question"]] = {"tree": {"splits": SPLITS}}
    return checked(at.run())


def visit_everything(at, nodes=(0, 1)):
    for node in nodes:
        for tab in NODE_TABS:
            view(at, tree_node=node, node_tab=tab)
    for tab in TABS:
        open_tab(at, "tree", tab)
    for kind in ("Most accurate", "Most value"):
        view(at, tree_tab="Paths", paths_kind=kind)
    assert not at.error
    go(at, "pruning")
    view(at, pruning_axis="alpha", pruning_tab="Stopping early")
    view(at, pruning_leaves=1)
    assert not at.error


def test_the_page_opens_on_a_finding_and_a_small_tree():
    at = open_app("tree", sample="concrete")
    opening = finding(at)
    assert re.search(r"group of \d+ \w+, .+, against [\d.]+ overall\. .+ those where ", opening)
    assert n_leaves(at) <= 12
    assert "columns that matter beyond chance" in words(at)
    frame = pd.read_csv(io.BytesIO(sample_bytes("concrete")))
    plain = TREE.fit(prepare(frame, Choices()).data)
    assert n_leaves(press(at, "Plain CART")) == plain.tree.n_leaves > 12
    assert finding(press(at, "Reset")) == opening
    set_settings(at, "tree", n_folds=4)
    assert re.search(r"The fuller tree, with \d+, has \d+% less error in cross-validation", words(at))


def test_noise_gets_no_split_on_either_page():
    at = open_app(
        "tree", frame=pd.DataFrame(np.random.default_rng(0).random((400, 3)), columns=["a", "b", "y"])
    )
    assert finding(at).startswith("No split goes beyond chance.")
    assert finding(go(at, "pruning")).startswith("Pruning keeps no split.")


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        (
            "penguins",
            {"tree.categories": '"each"', "tree.leaf": '"smoothed"', "tree.risk": '"misclassification"'},
        ),
        ("homes", {"tree.leaf": '"linear"', "tree.cuts": '"quantile"'}),
        ("sine", {"tree.leaf": '"mode"', "tree.prune": "null"}),
    ],
)
def test_every_tab_draws_for_each_kind_of_tree(sample, settings):
    visit_everything(open_app("tree", sample=sample, **settings))


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 2], "y": [0, 1]},
        {"x": [1, 2, None, None], "y": [0, 0, 1, 1]},
        {"x": [1, 1, 2, 2], "y": [0, 1, 0, 1]},
        {"x": np.tile([1.5e-9, 2.5e-9, 3.5e-9], 20), "y": np.tile([1e12, 2e12, -4e12], 20) + np.arange(60)},
        {"R&D <5": ["![x](y)", "O'Neil", "=1+1"] * 50, "*b*": [f"<{n % 15}" for n in range(150)]},
    ],
    ids=["two rows", "missing against present", "no split helps", "tiny and huge", "markup and 15 classes"],
)
def test_every_tab_draws_for_awkward_tables(columns):
    visit_everything(open_app("tree", frame=pd.DataFrame(columns)))


def test_every_lesson_draws():
    at = open_app("tree", sample="moons")
    for lesson in LESSONS:
        assert len(charts(view(at, tree_tab="Lessons", lesson=lesson))) > 1


def test_the_panel_describes_the_selected_node():
    at = view(by_hand(), tree_node=3)
    assert "size is over 5 and town is Ayr or Rye" in summary(at)
    assert re.search(r"× the overall .* The true figure is likely to be \d+% to", summary(at))


def test_a_linear_leaf_shows_its_line():
    at = open_app("tree", sample="lines", **{"tree.leaf": '"linear"', "view.tree.node": "1"})
    assert re.search(r"Predicts −?[\d.]+ [+−] [\d.]+ × \(x [+−] [\d.]+\)", summary(at))


def test_a_tree_is_built_from_a_bare_root_with_undo_and_redo():
    at = press(open_app("tree", sample="churn"), "Start bare")
    assert finding(at).startswith("All the rows are in one group.")
    assert n_leaves(press(at, "Split once")) == 2
    assert "automatic: " in words(at)
    grown = n_leaves(press(view(at, tree_node=1), "Grow branch"))
    assert 2 < grown < n_leaves(press(at, "Grow fully"))
    assert n_leaves(press(at, "Prune")) == 2
    assert n_leaves(press(press(at, "Undo"), "Undo")) == grown
    assert n_leaves(press(at, "Redo")) > grown


def test_cuts_levels_dates_and_gaps_are_edited_in_place():
    at = view(by_hand("regression"), node_tab="Split")
    checked(at.number_input(key="split.cut").set_value(6.25).run())
    checked(view(at, tree_node=2).multiselect(key="split.levels").unselect(0).run())
    checked(
        view(at, tree_node=1).date_input(key="split.day").set_value(pd.Timestamp("2020-03-04").date()).run()
    )
    checked(view(at, tree_node=2).selectbox(key="split.missing").set_value(0).run())
    first, second, third, *rest = edits(at)["splits"]
    assert (first["cut"], third["cut"], rest) == (6.25, "2020-03-04", SPLITS[3:])
    assert (second["groups"], second["missing"]) == ([["Rye"], ["Ayr", "Ely", "O'Neil"]], 0)

    assert "remove splits further down" in words(press(at, "A branch each"))
    assert len(edits(press(at, "Go ahead"))["splits"][-1]["groups"]) == 4
    checked(view(at, tree_node=0).selectbox(key="split.column").set_value(1).run())
    assert [split["column"] for split in edits(press(at, "Go ahead"))["splits"]] == ["visits"]


def test_a_cut_in_time_is_moved_to_the_second():
    times = pd.Timestamp("2024-05-01") + pd.to_timedelta(np.arange(200) * 37, "min")
    at = open_app("tree", frame=pd.DataFrame({"at": times, "y": np.arange(200) % 3 + 9.5 * (times.day > 3)}))
    assert "over time" in finding(go(at, "findings")) and "was 0.99 before" in finding(at)
    press(go(at, "tree"), "Plain CART")
    moment = pd.Timestamp("2024-05-02 10:30").to_pydatetime()
    checked(view(at, node_tab="Split").datetime_input(key="split.time").set_value(moment).run())
    assert edits(at)["splits"][0]["cut"] == "2024-05-02 10:30:00"


def test_a_cut_past_every_row_is_refused_in_words():
    at = view(by_hand(), node_tab="Split", tree_node=4)
    checked(at.number_input(key="split.cut").set_value(99).run())
    assert "same way" in at.toast[0].value
    assert edits(at) == {"splits": SPLITS}


def test_the_selection_stays_on_its_node_when_the_size_changes():
    at = view(press(open_app("tree", sample="churn"), "Plain CART"), tree_node=4)
    before = summary(at)
    assert summary(checked(at.select_slider(key="tree.size").set_value(12).run())) == before


@pytest.mark.parametrize("route", ["slider", "Reset", "Start bare", "Use this tree"])
def test_hand_edits_are_replaced_only_after_a_question(route):
    def attempt():
        if route == "slider":
            return checked(at.select_slider(key="tree.size").set_value(2).run())
        return press(go(at, "pruning") if route == "Use this tree" else at, route)

    at = by_hand()
    assert "edited by hand" in words(attempt())
    assert "edited by hand" not in words(press(at, "Keep my edits"))
    assert edits(at) == {"splits": SPLITS}
    assert edits(press(attempt(), "Go ahead")) != {"splits": SPLITS}
    assert edits(press(go(at, "tree"), "Undo")) == {"splits": SPLITS}


def test_hand_edits_outlast_a_setting_a_page_and_a_column_left_out():
    at = by_hand()
    at.session_state["analysis"].settings["tree"] = {"max_depth": 1}
    assert n_leaves(go(go(at, "pruning"), "tree")) == 6

    analysis = at.session_state["analysis"]
    analysis.choices = type(analysis.choices)(use={"town": False})
    assert "set aside" in words(checked(at.run()))
    assert "edited by hand" in words(press(at, "Prune"))
    assert edits(at) == {"splits": SPLITS}


def test_the_pruning_page_walks_the_path_and_hands_its_tree_over():
    at = open_app("pruning", sample="churn")
    assert re.match(r"\d+ groups \(leaves\) are enough, of the \d+ that were grown", finding(at))
    assert n_leaves(checked(at.select_slider(key="pruning.size").set_value(2).run())) == 2
    assert "Next to go (dashed, if in view): the split “Day minutes is" in words(at)
    assert edits(at) is None
    press(at, "Use this tree")
    assert (at.title[0].value, n_leaves(at)) == ("Decision tree", 2)


@pytest.mark.parametrize("edit", [{"leaves": 2}, {"splits": SPLITS}], ids=["a size", "splits"])
def test_settings_that_an_edit_overrides_are_offered(edit):
    at = by_hand()
    at.session_state["analysis"].edits[at.session_state["question"]] = {"tree": edit}
    assert "overrides the settings" not in words(checked(at.run()))
    assert "They would give 8 groups" in words(set_settings(at, "tree", prune=None, max_depth=3))
    press(at, "Apply the settings")
    assert n_leaves(press(at, "Go ahead") if "splits" in edit else at) == 8


def test_the_list_of_levels_keeps_its_side_while_it_is_edited():
    codes = np.arange(400) % 10
    frame = pd.DataFrame(
        {"town": [f"t{code}" for code in codes], "y": 5 * (codes < 5) + np.arange(400) / 400}
    )
    at = view(open_app("tree", frame=frame), node_tab="Split")
    before = at.multiselect(key="split.levels")
    label, levels = before.label, before.value
    added = min(set(range(10)).difference(levels))
    after = checked(before.select(added).run()).multiselect(key="split.levels")
    assert (len(levels), after.label, set(after.value)) == (5, label, {*levels, added})


@pytest.mark.parametrize(
    ("link", "tab", "panel"),
    [
        ({"tree.tab": "Effects"}, "Drivers", "Effects"),
        ({"tree.tab": "Growth"}, "Lessons", "Growth"),
        ({"tree.tab": "Lessons", "lesson": "The staircase"}, "Lessons", "The staircase"),
    ],
)
def test_a_link_to_a_folded_panel_opens_it(link, tab, panel):
    at = open_app("tree", "penguins", **{f"view.{key}": json.dumps(value) for key, value in link.items()})
    bar = json.loads(components(at, "tabs")[-1].json)
    assert (bar["tab"], bar["view"]) == (tab, panel)
    assert list(bar["tabs"]) == ["Groups", "Paths", "Stability", "Quality", "Drivers", "Lessons"]
