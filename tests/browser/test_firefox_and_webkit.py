"""A short visit in each of the other two engines."""

import os
import shutil

import pytest

from benchmarks.browser_driver import SETTLED
from tests.other_browsers import Firefox, WebKit, wait_for

_VIEWER = (
    "[...document.querySelectorAll('[class*=st-key-viewer-] *')].find((each) => each.shadowRoot)?.shadowRoot"
)


@pytest.fixture(scope="module", params=[Firefox, WebKit])
def other(request, tmp_path_factory):
    if lacking := [program for program in request.param.NEEDS if not shutil.which(program)]:
        message = f"This test needs {' and '.join(lacking)} on PATH."
        pytest.fail(message) if os.environ.get("CI") == "true" else pytest.skip(message)
    with request.param.launch(tmp_path_factory.mktemp("home")) as browser:
        yield browser


def until(browser, expression):
    return wait_for(lambda: browser.evaluate(expression), expression)


def settle(browser):
    browser.evaluate(
        f"(window.isSettled = false, void ({SETTLED})(1000).then(() => (window.isSettled = true)))"
    )
    until(browser, "window.isSettled")


def click(browser, element, across=0.5, down=0.5):
    settle(browser)  # The click goes to a point, so the element must have stopped moving.
    box = until(browser, f"{element}?.getBoundingClientRect().toJSON()")
    browser.click(box["left"] + across * box["width"], box["top"] + down * box["height"])


def test_a_first_page_with_several_charts_draws_them_all(other, server):
    other.goto(f"{server.url}/prim?sample=churn")
    charts = "[...document.querySelectorAll('[class*=st-key-figure-]')]"
    until(other, f"{charts}.length > 1")
    settle(other)
    outcomes = f"{charts}.map((each) => each.querySelector('.main-svg') ? 'drawn' : each.innerText)"
    until(other, f"{outcomes}.every(Boolean)")
    assert set(other.evaluate(outcomes)) == {"drawn"}
    until(other, "document.querySelectorAll('.stamps > path').length > 1")


def test_a_node_takes_a_click_beside_its_text_and_a_tab_opens(other, server):
    other.goto(f"{server.url}/tree?sample=penguins")
    until(other, "!!document.querySelector('.main-svg')")
    loaded = "(face) => face.family.includes('Liberation') && face.status == 'loaded'"
    until(other, f"[...document.fonts].filter({loaded}).length == 2")
    summary = "document.querySelector('.node-summary')?.innerText"
    root = until(other, summary)
    click(other, f"{_VIEWER}?.querySelector('#n1 .box')", across=0.02, down=0.02)
    wait_for(lambda: other.evaluate(summary) not in (root, None), "the node's summary")
    assert other.evaluate(f"{_VIEWER}.querySelector('.selected').id") == "n1"

    click(
        other, "[...document.querySelectorAll('[role=radio]')].find((tab) => tab.innerText == 'Candidates')"
    )
    until(other, "document.querySelector('.views [aria-checked=true]').innerText == 'Candidates'")
    until(other, "location.search.includes('Candidates')")


def test_the_report_opens_from_a_file_and_draws_its_pinned_chart(other, visitor, tmp_path):
    visitor.open("predict?sample=penguins").click("Pin").go("Report")
    report = visitor.download("Download the report", tmp_path)
    other.goto(report.as_uri())
    until(other, "!!document.querySelector('[data-figure] .bars .point')")
    assert (
        other.evaluate("performance.getEntriesByType('resource').filter(({ name }) => /^http/.test(name))")
        == []
    )
