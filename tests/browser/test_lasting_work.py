"""The analysis follows the user through reloads, new tabs, lost connections and restarts."""

import time
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser_driver import Visitor, serve

SLOW_FIT = "adaboost.n_estimators=5000&adaboost.max_depth=12&adaboost.learning_rate=0.001"
NOTE_SOCKET = """window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); window.lastSocket = this; }
};"""


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    age, visits = rng.integers(18, 80, 4000), rng.poisson(5, 4000)
    left = rng.random(4000) < 0.15 + 0.5 * (age < 40) + 0.25 * (visits < 4)
    frame = pd.DataFrame({"age": age, "visits": visits, "spend": rng.random(4000), "left": left})
    frame.to_csv(tmp_path / "mine.csv", index=False)
    return tmp_path / "mine.csv"


def edit_and_pin(visitor):
    """Returns the edited tree, as `tree` reads it."""
    automatic = tree(visitor)
    visitor.page.locator("#n1").click()
    visitor.settle().click("Prune").click("Pin")
    assert tree(visitor) != automatic
    return tree(visitor)


def tree(visitor):
    nodes = visitor.go("Decision tree").page.locator(".canvas [aria-label]")
    return nodes.evaluate_all("nodes => nodes.map(node => node.ariaLabel)")


def assert_intact(visitor, edited, name):
    assert tree(visitor) == edited and name in visitor.words
    outline = visitor.go("Report").page.locator("[class*=st-key-part-]")
    assert outline.filter(has_text="The tree's regions").count() == 1


def drop(visitor, file):
    visitor.page.locator(".st-key-drop input[type=file]").set_input_files(file)
    visitor.page.locator(".finding").first.wait_for()
    return visitor.settle()


def token(address):
    return dict(parse_qsl(urlsplit(address).query)).get("kept")


def test_an_upload_with_edits_and_pins_survives_a_reload_a_dropped_session_and_a_restart(browser, file):
    with serve(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1") as first:
        visitor = Visitor(browser, first.url)
        page = visitor.page
        page.add_init_script(NOTE_SOCKET)
        edited = edit_and_pin(visitor.upload(file))

        page.goto(f"{page.url}&{SLOW_FIT}")
        visitor.settle().link("AdaBoost").click()
        page.get_by_text("Fitting: AdaBoost").wait_for()
        page.reload()
        page.get_by_text("Fitting: AdaBoost").wait_for()
        assert "mine.csv" in visitor.words
        assert_intact(visitor, edited, "mine.csv")

        before = token(page.url)
        page.context.set_offline(True)
        page.evaluate("lastSocket.close()")
        time.sleep(3)  # Past the session's time to live.
        page.context.set_offline(False)
        page.wait_for_url(lambda address: token(address) not in (before, None))
        assert_intact(visitor.settle().go("Data"), edited, "mine.csv")
        assert "Traceback" not in first.log.read_text()

    with serve(STREAMLIT_SERVER_PORT=str(urlsplit(first.url).port)) as second:
        page.get_by_text("mine.csv here again").wait_for()
        assert "mine.csv here again" in visitor.settle().go("Pruning").words
        page.reload()
        assert "mine.csv here again" in visitor.settle().words
        drop(visitor, file.rename(file.with_name("moved.csv")))
        assert page.get_by_role("heading", level=1).inner_text() == "Pruning"
        assert_intact(visitor, edited, "moved.csv")
        assert "Traceback" not in second.log.read_text()
    assert visitor.errors == []
    page.close()


def test_every_link_and_history_entry_names_the_analysis(visitor, file):
    page = visitor.upload(file).go("Data").page
    addresses = page.get_by_test_id("stSidebarNavLink").evaluate_all("links => links.map(link => link.href)")
    assert {token(address) for address in addresses} == {token(page.url)} != {None}
    with page.context.expect_page() as opened:
        visitor.link("Pruning").click(button="middle")
    expect(opened.value.get_by_test_id("stMain")).to_contain_text("mine.csv", timeout=120_000)
    for title in ("Findings", "See what drives"):
        page.go_back()
        assert title in visitor.settle().page.get_by_role("heading", level=1).inner_text()
        assert "mine.csv" in visitor.words and token(page.url)


def test_work_on_a_sample_comes_back_from_the_browser_until_it_is_forgotten(visitor):
    edited = edit_and_pin(visitor.open("tree?sample=churn"))
    visitor.open("?sample=penguins").page.locator(".st-key-sample-churn button").click()
    assert_intact(visitor.settle(), edited, "(sample)")
    assert "edited by hand · 1 pin" in visitor.open().words
    assert visitor.page.get_by_role("button", name="Forget", exact=False).count() == 2
    visitor.click("Forget all").click("Forget them")
    assert "Recent" not in visitor.open().words
    assert tree(visitor) != edited


def test_a_return_visit_opens_the_latest_file_and_the_one_before_is_a_click_away(visitor, file, tmp_path):
    edited = edit_and_pin(visitor.upload(file))
    other = tmp_path / "other.csv"
    other.write_text(file.read_text().replace("spend", "cost"))
    visitor.upload(other)
    assert "other.csv" in visitor.open("data").words
    assert_intact(visitor.go("Start").click("mine.csv"), edited, "mine.csv")
    assert "other.csv" in visitor.click("Back to other.csv").words


def test_a_browser_without_storage_still_works_and_says_so(visitor, file):
    visitor.page.add_init_script(
        "indexedDB.open = () => { throw new DOMException('Denied', 'SecurityError'); };"
    )
    visitor.upload(file).page.get_by_text("could not keep your work").wait_for()
    assert "mine.csv" in visitor.settle().words


def test_back_during_the_tour_shows_that_pages_stop(visitor):
    first = visitor.open().click("five-minute tour").words
    visitor.click("Next").page.go_back()
    assert "Tour, 1 of 9" in first and visitor.settle().words == first
