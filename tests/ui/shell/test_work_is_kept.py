"""No file, choice or outcome is swapped unasked, and what the browser hands back is not trusted."""

import io
import json
from unittest.mock import patch
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from core.analysis import Analysis, Source, saved
from tests.app_driver import as_source, checked, finding, go, open_app, press, upload, words
from ui.shell import browser, kept, links


def members(seed=0, n=300):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 80, n)
    left = np.where(rng.random(n) < np.where(age < 40, 0.8, 0.1), "yes", "no")
    return pd.DataFrame({"age": age, "spend": rng.random(n).round(2), "left": left})


def analysis(at):
    return at.session_state["analysis"]


def expired_link(of):
    token = kept.new_token()
    link = dict(parse_qsl(links.query(of, token)))
    kept.forget(token)
    return link


def browser_holding(**stored):
    ask = browser.ask
    return patch.object(browser, "ask", lambda **question: ask(**question) | stored)


@pytest.mark.parametrize("page", ["start", "findings", "forest", "report"])
def test_a_link_to_a_lost_file_names_it_and_shows_no_sample(page):
    at = open_app(page, **expired_link(Analysis(as_source(members(), "*my* members.csv"))))
    assert "Drop *my* members.csv here again" in words(at)
    assert analysis(at) is None and at.file_uploader and not at.selectbox


def test_dropping_the_lost_file_restores_the_browsers_work_and_the_links_view():
    at = open_app("tree", frame=members())
    before = analysis(press(checked(at.selectbox(key="positive").select("no").run()), "Pin"))
    before.view["tree.node"] = 1
    with browser_holding(work=json.dumps(saved.describe(before))):
        again = open_app("tree", **expired_link(before))
        checked(again.file_uploader[0].upload("table.csv", before.source.raw).run())
    assert again.title[0].value == "Decision tree" and finding(again) == finding(at)
    assert before.pins and analysis(again).pins == before.pins and analysis(again).view["tree.node"] == 1


def test_another_file_of_the_same_name_takes_nothing_from_the_link():
    lost = Analysis(as_source(members()), settings={"tree": {"max_depth": 1}})
    at = upload(open_app(**expired_link(lost)), as_source(members(seed=1)))
    assert analysis(at).settings == {}
    assert "have changed" in at.toast[0].value


SOUND = saved.describe(Analysis(as_source(members()), settings={"tree": {"max_depth": 1}}))
DAMAGE = [
    {"version": 99},
    {"choices": {"nonsense": 1}},
    {"choices": {"reading": {"header_row": "x"}}},
    {"sheets": {"Q1": {"target": 3}}},
    {"sheets": [1]},
    {"edits": []},
    {"pins": {"a": {"title": "t", "caption": "", "figure": "[]"}}},
]


@pytest.mark.parametrize("work", [7, "{", "[]", "[" * 999, *(json.dumps(SOUND | each) for each in DAMAGE)])
def test_damaged_work_is_set_aside_and_the_file_opens(work):
    with browser_holding(work=work):
        at = upload(open_app(), as_source(members()))
    assert "could not be restored" in at.toast[0].value
    assert "age" in finding(at) and not analysis(at).has_work


def test_only_sound_entries_are_listed_and_a_return_visit_asks_for_the_latest():
    link = "name=%21%5Bx%5D%28y%29.csv&hash=0&kept=gone"
    sound = {"token": "t", "link": link, "outcome": "left", "pins": 2, "edited": False, "when": "today"}
    odd = [None, {}, sound | {"token": 1}, sound | {"token": "u", "link": "x"}, sound | {"pins": 10**400}]
    with browser_holding(entries=[*odd, sound, sound]):
        at = open_app()
    assert [button.key for button in at.button if "recent.open" in str(button.key)] == ["recent.open.t"]
    assert "Explains left · 2 pins · today" in words(at) and "Drop ![x](y).csv here again" in words(at)


def test_a_saved_analysis_is_kept_apart_from_the_work_on_its_table():
    table = as_source(members())
    file = Source("sent.splitwood", saved.save(Analysis(table)))
    link = expired_link(analysis(upload(open_app(), file)))
    assert link["name"] == "sent.splitwood" and link["hash"] != expired_link(Analysis(table))["hash"]


def test_a_replaced_analysis_is_one_click_away():
    at = press(open_app("tree", frame=members()), "Pin")
    first = analysis(at)
    go(upload(at, as_source(members(seed=1), "second.csv")), "tree")
    assert analysis(at).source.name == "second.csv"
    assert analysis(checked(at.button("way-back").click().run())) is first and first.pins


def test_a_letter_does_not_replace_the_table():
    letter = "Dear team,\nAs promised, here are the notes.\nSales were up, costs were down.\n"
    letter += "We meet on Friday, as usual.\nPlease bring your figures, and a pen.\nBest,\nAnn\n"
    at = upload(open_app(frame=members()), Source("letter.txt", letter.encode()))
    assert "letter.txt was not opened" in words(at) and analysis(at).source.name == "table.csv"


def test_a_late_request_from_start_does_not_strand_an_opened_file():
    at = open_app(frame=members())
    at.session_state["destination"] = "pages/findings.py"
    assert checked(at.run()).title[0].value == "Findings"
    assert go(at, "start").file_uploader


def test_reloads_of_one_upload_push_out_nobody_else(monkeypatch):
    monkeypatch.setattr(kept, "MOST_BYTES", 1000)
    kept.put("other", Analysis(Source("other.csv", b"a" * 200)))
    for turn in range(200):
        kept.put(f"reload {turn}", Analysis(kept.interned(Source("big.csv", b"b" * 400))))
    assert kept.get("reload 0")
    assert kept.get("other")
    kept.put("third", Analysis(Source("third.csv", b"c" * 900)))
    assert kept.get("third") and not kept.get("other") and not kept.get("reload 0")


def test_a_suggested_outcome_stays_when_the_table_changes():
    rng = np.random.default_rng(0)
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=700), "warmth": rng.random(700).round(2)})
    at = open_app("data", frame=days.assign(rides=(days["warmth"] * 900 + rng.normal(0, 40, 700)).round()))
    assert at.selectbox(key="target").value == "rides"
    analysis(at).view["data.column"] = "day"
    checked(at.run().toggle("column.parts").set_value(True).run())
    assert at.selectbox(key="target").value == "rides" and len(analysis(at).choices.steps) == 3


def test_a_suggested_outcome_stays_when_its_type_would_make_another_the_suggestion():
    at = open_app("data", frame=members(n=600).drop(columns="left").assign(sales=np.arange(600) * 7 % 150))
    assert at.selectbox(key="target").value == "sales"
    checked(at.button_group("column.type").set_value("category").run())
    assert at.selectbox(key="target").value == "sales"


def test_an_outcome_that_leaves_the_table_is_replaced_with_a_word_and_comes_back():
    at = open_app("data", frame=members())
    checked(at.selectbox(key="target").select("spend").run())
    analysis(at).view["data.tab"] = "How the file is read"
    assert 'no longer has a column "spend"' in words(
        at.run().number_input("read.header_row").set_value(0).run()
    )
    assert at.number_input("read.header_row").set_value(1).run().selectbox(key="target").value == "spend"


def test_choices_belong_to_their_sheet_also_in_a_saved_file():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        members().to_excel(writer, sheet_name="North", index=False)
        south = members(seed=1, n=200)
        south.assign(left=south["left"].map({"yes": "gone", "no": "here"})).to_excel(
            writer, sheet_name="South", index=False
        )
    at = go(upload(open_app(), Source("book.xlsx", book.getvalue())), "data")
    checked(at.selectbox(key="positive").select("no").run())
    analysis(at).view["data.column"] = "age"
    north = analysis(checked(at.run().button_group("column.type").set_value("category").run())).choices
    checked(at.selectbox(key="read.sheet").select("South").run())
    assert not at.error and analysis(at).choices.changed() == {"reading": {"sheet": "South"}}
    at = go(upload(open_app(), Source("book.splitwood", saved.save(analysis(at)))), "data")
    assert analysis(checked(at.selectbox(key="read.sheet").select("North").run())).choices == north
    assert north.positive == "no" and north.reading == {"types": {"age": "category"}}


def two_sheets():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for seed, name in enumerate(["North", "South"]):
            members(seed).to_excel(writer, sheet_name=name, index=False)
    return Source("book.xlsx", book.getvalue())


def tree_on(at, sheet):
    checked(go(at, "data").selectbox(key="read.sheet").select(sheet).run())
    return finding(go(at, "tree"))


def test_an_edit_on_one_sheet_leaves_the_tree_of_another_with_the_same_outcome_alone():
    at = upload(open_app(), two_sheets())
    south, north = tree_on(at, "South"), tree_on(at, "North")
    bare = finding(press(at, "Start bare"))
    assert bare not in (north, south)
    assert tree_on(at, "South") == south
    assert next(button for button in at.button if button.label == "Undo").disabled
    at = upload(open_app(), Source("book.splitwood", saved.save(analysis(at))))
    assert tree_on(at, "North") == bare


def test_edits_that_sheets_shared_in_format_2_are_there_on_each():
    edits = {"classification: left": {"tree": {"splits": []}}}
    described = {"version": 2, "name": "book.xlsx", "choices": {}, "settings": {}, "edits": edits, "pins": {}}
    at = upload(open_app(), Source("book.splitwood", saved.save(saved.restore(described, two_sheets()))))
    for sheet in ("North", "South"):
        assert "All the rows are in one group" in tree_on(at, sheet)


def test_a_scored_file_does_not_follow_to_another_table_and_can_be_removed():
    at = open_app("predict", frame=members())
    analysis(at).view["predict.tab"] = "A whole file"
    at.run().file_uploader[0].upload("new.csv", as_source(members(seed=1)).raw).run()
    assert "new.csv predicted" in finding(at)
    upload(at, as_source(members().rename(columns={"age": "years"}), "other.csv"))
    analysis(at).view["predict.tab"] = "A whole file"
    assert not go(at, "predict").error and "for new rows" in finding(at)
    assert at.file_uploader[0].upload("new.csv", as_source(members()).raw).run().error
    assert not checked(at.button("second.remove").click().run()).error
