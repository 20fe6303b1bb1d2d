"""Loading files, choosing the outcome, and links."""

from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from core.analysis import Analysis, Source
from core.analysis.choices import Choices
from tests.app_driver import as_source, checked, finding, go, open_app, upload, words
from ui.shell import kept, links


def shop(n=400, seed=0):
    rng = np.random.default_rng(seed)
    plan, age = rng.choice(["basic", "plus"], n), rng.integers(18, 80, n)
    left = rng.random(n) < np.where(plan == "basic", 0.8, 0.1)
    columns = {
        "customer id": [f"C{i:06}" for i in range(n)],
        "plan": plan,
        "churn": np.where(left, "yes", "no"),
    }
    return pd.DataFrame(columns).assign(age=age, spend=(3 * age + rng.normal(0, 9, n)).round(2), country="UK")


def test_an_upload_leads_straight_to_a_finding_without_its_identifier():
    at = upload(open_app(), as_source(shop()))
    assert "plan" in finding(at)
    assert at.selectbox(key="target").value == "churn"
    assert "customer id (identifier)" in words(at)


def test_the_outcome_and_settings_follow_the_user_across_pages():
    at = open_app("tree", frame=shop())
    checked(at.selectbox(key="target").select("spend").run())
    at = go(go(at, "data"), "tree")
    assert (at.selectbox(key="target").value, at.selectbox(key="task").value) == ("spend", "regression")
    assert "age" in finding(at)


def test_the_class_of_interest_can_be_changed():
    at = open_app("tree", frame=shop())
    assert "basic" in finding(at)
    checked(at.selectbox(key="positive").select("no").run())
    assert "plus" in finding(at)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not opened"),
        (b"a,b\n1,2\n", "At least 2 rows"),
        (b" \n", "empty"),
        (
            b"Hello,\nAs promised, the notes.\nSales rose, costs fell.\nCome on Friday.\nBest,\nAnn\n",
            "not opened",
        ),
    ],
)
def test_a_file_that_cannot_be_used_gets_a_message_and_the_table_stays(raw, cause):
    at = upload(open_app(frame=shop()), Source("bad.csv", raw))
    assert cause in words(at)
    assert "table.csv" in words(go(at, "tree"))


def test_a_constant_outcome_gets_a_message_and_the_old_outcome_stays():
    at = open_app("tree", frame=shop())
    checked(at.selectbox(key="target").select("country").run())
    assert '"country" is UK in every row' in words(at)
    assert at.selectbox(key="target").value == "churn"
    assert "plan" in finding(at)


def test_rows_with_no_outcome_are_counted():
    frame = shop()
    frame.loc[:6, "churn"] = None
    assert 'no "churn": 7 rows' in words(open_app("tree", frame=frame))


def test_a_tiny_table_gets_its_tree_and_a_score():
    at = open_app("tree", frame=shop(30))
    assert "plan" in finding(at)
    assert "Scored on 30 unseen customers" in words(at)


@pytest.mark.parametrize(("page", "lead"), [("findings", "No difference in play"), ("tree", "No split goes")])
def test_a_tiny_table_claims_no_split_that_it_cannot_vouch_for(page, lead):
    frame = pd.DataFrame({"wind": [1, 2, 3, 4, 5, 6, 7, 8], "play": list("nnynyyny")})
    at = open_app(page, frame=frame)
    assert finding(at).startswith(lead)


def test_two_large_uploads_one_cell_apart_get_their_own_results():
    frame = pd.DataFrame({"x": np.arange(200_000) % 7, "y": np.arange(200_000) % 7 > 3})
    at = open_app("tree", frame=frame)
    assert 'no "y"' not in words(at)
    frame["y"] = frame["y"].mask(frame.index == 123_456)
    assert 'no "y": 1 row' in words(go(upload(at, as_source(frame)), "tree"))


def test_a_link_to_a_sample_carries_choices_settings_and_view_without_a_token():
    sent = Analysis(Source.from_sample("penguins"), Choices(target="Sex", use={"Island": False}))
    sent.settings["tree"], sent.view["tree.node"] = {"max_depth": 2}, 1
    link = dict(parse_qsl(links.query(sent, kept.new_token())))
    got = links.follow(link)
    assert "kept" not in link
    assert (got.source.key, got.choices, got.settings, got.view) == (
        sent.source.key,
        sent.choices,
        sent.settings,
        sent.view,
    )


def test_a_link_to_an_upload_gives_a_copy_and_an_unknown_token_nothing():
    sent = Analysis(as_source(shop()), edits={"q": {"tree": {"step": 1}}})
    link = dict(parse_qsl(links.query(sent, kept.new_token())))
    got = links.follow(link)
    assert got.source is sent.source and got.edits == sent.edits and got.edits["q"] is not sent.edits["q"]
    assert links.follow(link | {"kept": kept.new_token()}) is None


def test_mangled_parameters_in_a_link_fall_back_to_the_defaults():
    mangled = {
        "target": "{",
        "holdout_share": "7",
        "tree.max_depth": '"deep"',
        "view.tree.node": "[1]",
        "x": "1",
    }
    assert finding(open_app("tree", "penguins", **mangled)) == finding(open_app("tree", "penguins"))


def test_all_predictors_can_be_cleared_on_the_way_to_picking_one():
    def picked(names):
        at.session_state["predictors.open"] = True
        box = at.run().multiselect("predictors")
        at.session_state["predictors.open"] = True
        return checked(box.set_value(names).run()).multiselect("predictors").value

    at = open_app("tree", frame=shop())
    assert picked([]) == [] and not at.error
    assert "plan" in finding(at)
    assert picked(["age"]) == ["age"]
    assert "plan (your choice)" in words(at)


def test_long_names_that_begin_alike_are_told_apart_in_the_pickers():
    ask = "How satisfied are you with the"
    at = open_app("data", frame=shop().rename(columns={"age": f"{ask} price", "spend": f"{ask} service"}))
    for key in ("target", "view.data.column"):
        assert len({label[:20] for label in at.selectbox(key=key).options}) == 6
