"""The chart and the tabs, which are our own components."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser_driver import RUN_APP, Visitor, serve

_STAMPED = """plot => [...plot.querySelectorAll(".subplot.xy .stamps > path")].flatMap((path) => {
  const { fill } = path.previousSibling.firstChild.style;
  return path.getAttribute("d").split("L")[1].split(" ").map((place) => [fill, ...place.split(",").map(Number)]);
})"""
_AXES = """plot => {
  const { width, height } = plot.querySelector(".nsewdrag").getBBox();
  return [[...plot.layout.xaxis.range, width], [...plot.layout.yaxis.range, height]];
}"""


def stamped(plot):
    """Each dot's colour, and where it lies on the axes."""
    dots = pd.DataFrame(plot.evaluate(_STAMPED), columns=["fill", "a", "b"])
    (left, right, width), (bottom, top, height) = plot.evaluate(_AXES)
    return dots.assign(a=left + dots.a / width * (right - left), b=top - dots.b / height * (top - bottom))


def assert_a_dot_a_row(dots, frame):
    gaps = np.abs(dots[["a", "b"]].to_numpy()[:, None] - frame[["a", "b"]].to_numpy()).max(axis=2)
    assert gaps.min(axis=1).max() < 0.001
    assert len(set(gaps.argmin(axis=1))) == len(dots) == len(frame)
    assert (frame.target.iloc[gaps.argmin(axis=1)].groupby(dots.fill.to_numpy()).nunique() == 1).all()


def test_each_row_is_a_dot_in_its_place_and_colour_also_when_zoomed(visitor, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).random((300, 2)).round(4), columns=["a", "b"])
    frame["target"] = np.where(frame.a > 0.2 + 0.2 * frame.b, "high", "low")
    frame.to_csv(tmp_path / "dots.csv", index=False)
    page = visitor.upload(tmp_path / "dots.csv").go("Random forest").page
    plot = page.locator(".js-plotly-plot").first
    assert_a_dot_a_row(stamped(plot), frame)

    area, whole = plot.locator(".nsewdrag").first.bounding_box(), plot.evaluate(_AXES)
    page.mouse.move(area["x"] + 50, area["y"] + 50)
    page.mouse.down()
    page.mouse.move(area["x"] + 250, area["y"] + 200, steps=5)
    page.mouse.up()
    visitor.settle()
    assert plot.evaluate(_AXES) != whole
    assert_a_dot_a_row(stamped(plot), frame)

    plot.locator(".legendtoggle").first.click()
    visitor.settle(1_000)
    assert stamped(plot).fill.nunique() == 1


def test_a_chart_keeps_nothing_of_the_one_that_it_replaces(visitor):
    page = visitor.open("bagging?sample=moons").click("Pin").page
    page.get_by_role("button", name="Pin").last.click()
    visitor.settle().page.get_by_text("Present").click()
    for title, has_dots in (
        ("one tree, and the trees together", True),
        ("the error as trees are added", False),
    ):
        while title not in visitor.settle(200).words:
            page.get_by_role("button", name="Next").click()
        assert bool(page.locator(".stamps").count()) == has_dots


def test_a_chart_follows_the_window(visitor):
    plot = visitor.open("forest?sample=moons").page.locator(".main-svg").first
    visitor.page.set_viewport_size({"width": 1024, "height": 768})
    visitor.settle()
    box = plot.bounding_box()
    assert 950 < box["x"] + box["width"] < 1024


def test_tabs_work_from_the_keyboard_and_survive_a_reload(visitor):
    page = visitor.open("bagging?sample=moons").page
    page.get_by_role("tab", name="Adding trees").press("ArrowLeft")
    expect(page.get_by_role("tab", name="Lessons")).to_be_focused()
    expect(page.get_by_text("Row to explain")).to_be_visible()
    page.get_by_role("radio", name="The vote").press("ArrowRight")
    visitor.settle().page.reload()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Lessons")
    expect(page.get_by_role("radio", name="Disagreement")).to_be_checked()


@pytest.mark.parametrize("path", ["/team/trees", "team/"])
def test_charts_load_below_a_base_path(browser, path):
    with serve([*RUN_APP, "--server.baseUrlPath", path]) as server:
        visitor = Visitor(browser, f"{server.url}/{path.strip('/')}").open("tree?sample=moons")
        expect(visitor.page.locator(".js-plotly-plot .stamps").first).to_be_attached()
        visitor.page.close()


def test_on_a_phone_a_films_headings_stay_apart_and_nothing_shows_through_the_header(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 390, "height": 800})
    headings = visitor.open("boosting?sample=moons").page.locator(".st-key-chart-boosting .annotation-text")
    expect(headings).to_have_count(2, timeout=120_000)
    left, right = (each.bounding_box() for each in headings.all())
    assert left["x"] + left["width"] < right["x"] < 390 - right["width"]

    header = page.get_by_test_id("stHeader")
    expect(header).to_have_css("background-color", "rgb(255, 255, 255)")
    assert header.bounding_box()["height"] <= page.locator("h1").bounding_box()["y"]
