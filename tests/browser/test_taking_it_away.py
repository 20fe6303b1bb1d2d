"""Downloads, as the browser gets them."""

import json
import sqlite3
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pygraphviz
import pytest
from playwright.sync_api import expect

from core.analysis import Analysis, Source, saved
from tests import shared_data

NAME, LEVEL = "R&D <5 ![x](y) </script>", "=1+1"


@pytest.fixture
def offline(browser):
    """Opens a file with the network off. The test fails if it asks for anything else, or logs an error."""
    context, faults = browser.new_context(offline=True), []

    def open_file(file):
        page = context.new_page()
        page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type != "error" or faults.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_file
    context.close()
    assert faults == []


@pytest.fixture
def odd_file(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({NAME: rng.choice([LEVEL, "O'Neil"], 400), "x": rng.normal(size=400).round(2)})
    frame["y"] = np.where((frame[NAME] == LEVEL) & (frame.x > -0.5), "<15", "more")
    frame.to_csv(file := tmp_path / "odd.csv", index=False)
    return file


def test_one_click_from_an_upload_to_a_report_that_opens_offline_and_prints(visitor, offline, tmp_path):
    visitor.upload(shared_data.path("telco_churn.csv"))
    report = offline(visitor.download("Download the report", tmp_path))
    assert report.inner_text(".headline").startswith(visitor.finding.splitlines()[0].strip(". "))
    assert "Month-to-month" in report.text_content(".tree svg")
    assert report.locator("script").count() == 0
    assert 3 <= report.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") <= 5


def test_a_pinned_chart_is_drawn_and_a_saved_analysis_reopens_to_the_same_report(
    visitor, offline, odd_file, tmp_path
):
    visitor.upload(odd_file).go("Predict").click("Pin").go("Report")
    report = visitor.download("Download the report", tmp_path)
    page = offline(report)
    assert NAME in page.inner_text(".headline")
    page.locator("[data-figure] .bars .point").first.wait_for()
    first, analysis = report.read_bytes(), visitor.download("Save the analysis", tmp_path)
    visitor.open("?sample=penguins").upload(analysis)
    assert visitor.download("Download the report", tmp_path).read_bytes() == first


def test_a_film_is_pinned_at_the_frame_in_view(visitor, offline, tmp_path):
    page = visitor.open("boosting?sample=moons").page
    chart = page.locator(".st-key-chart-boosting")
    slider, label, heading = (chart.locator(each).last for each in ("input", "output", ".annotation-text"))
    pin, headings = chart.get_by_role("button", name="Pin").first, []

    def pin_it():
        pin.click()
        expect(pin).to_contain_text("Pinned", timeout=60_000)
        visitor.settle()
        headings.append(heading.text_content())

    slider.press("End")
    last = label.inner_text()
    pin_it()
    expect(label).to_have_text(last)

    slider.press("Home")
    expect(pin).not_to_contain_text("Pinned", timeout=60_000)
    chart.get_by_role("button", name="Play").click()
    expect(slider).not_to_have_value("0")
    pin_it()  # In mid-play.
    assert headings[0] != headings[1]

    report = offline(visitor.go("Report").download("Download the report", tmp_path))
    charts = report.locator("[data-figure]").all()[-2:]
    assert [each.locator(".annotation-text").last.text_content() for each in charts] == headings
    assert f"{last}." in report.inner_text("main")


def test_a_saved_chart_cannot_load_anything_or_link_anywhere(visitor, offline, odd_file, tmp_path):
    address = f"{visitor.url}/never-asked-for.png"
    text = f'<a href="{address}">a link</a> <span style="cursor:url({address})">styled</span>'
    image = {"source": address, "sizex": 1, "sizey": 1, "x": 0, "y": 1}
    figure = {
        "data": [{"type": "bar", "y": [1, 2], "text": [text, text]}, {"type": "image", "source": address}],
        "layout": {"images": [image], "title": {"text": text}, "template": {"layout": {"images": [image]}}},
    }
    pins = {
        "a": {"title": f"![x]({address})", "caption": f'<img src="{address}">', "figure": json.dumps(figure)}
    }
    analysis = Analysis(Source("odd.csv", odd_file.read_bytes()), pins=pins)
    (file := tmp_path / "sent.splitwood").write_bytes(saved.save(analysis))
    visitor.upload(file).go("Report").page.get_by_role("button", name="never-asked-for.png)").first.click()
    for page in (visitor.settle().page, offline(visitor.download("Download the report", tmp_path))):
        page.locator(".js-plotly-plot .bars .point").first.wait_for()
        assert page.locator(".js-plotly-plot a, .js-plotly-plot image").count() == 0
        assert "<a href=" in page.text_content(".gtitle")
    assert address not in visitor.requests


def test_the_trees_files_rules_sql_and_predictions_keep_odd_names(visitor, odd_file, tmp_path):
    frame = pd.read_csv(odd_file)
    visitor.upload(odd_file).go("Report")
    assert "R&D <5" in " ".join(ElementTree.parse(visitor.download("SVG", tmp_path)).getroot().itertext())
    assert visitor.download("PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    assert len(pygraphviz.AGraph(visitor.download("DOT", tmp_path)).nodes()) == 5
    rules = pd.read_csv(visitor.download("Rules as CSV", tmp_path))
    frame.to_sql("your_table", database := sqlite3.connect(":memory:"))
    for condition, prediction in zip(rules.SQL, rules.Prediction, strict=True):
        assert pd.read_sql(f"SELECT y FROM your_table WHERE {condition}", database).y.mode()[0] == prediction
    scored = pd.read_sql(visitor.download("SQL", tmp_path).read_text(), database)

    visitor.go("Predict").click("A whole file", "radio").page.locator("input[type=file]").set_input_files(
        odd_file
    )
    predicted = pd.read_csv(visitor.download("Download with predictions", tmp_path))
    assert predicted["Predicted y"].tolist() == scored["Predicted y"].tolist()
    pd.testing.assert_frame_equal(predicted[frame.columns], frame.replace(LEVEL, f"'{LEVEL}"))


def test_the_tour_leads_back_to_the_users_file_even_after_a_reload(visitor, odd_file):
    visitor.upload(odd_file).go("Start").click("five-minute tour").click("Next")
    visitor.page.reload()
    assert "Tour, 2 of 9" in visitor.settle().words
    assert "Loaded now: odd.csv" in visitor.click("End the tour").words


def test_the_answer_fits_a_laptops_first_screen(visitor):
    visitor.page.set_viewport_size({"width": 1366, "height": 768})
    visitor.upload(shared_data.path("telco_churn.csv"))
    for part in (".finding .who", ".frame", "section:has(h2:text('What matters most')) .bars"):
        box = visitor.page.locator(part).first.bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= 768, part
