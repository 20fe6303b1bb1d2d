import pytest

import splitwood
from core.analysis import digest, saved
from core.analysis.outline import ordered
from core.errors import InputError
from tests.app_driver import checked, open_app, words
from tests.office_reader import slides_in, texts, titles
from tests.report_reader import report_of, sections
from tests.report_reader import words as report_words


def name(key):
    return digest(key)[:10]


def test_one_outline_feeds_the_report_present_and_the_slides_and_is_saved(tmp_path):
    at = open_app("report", "penguins")
    at.text_input("outline.title").set_value("Our birds").run()
    at.text_area("outline.recommendation").set_value("Measure bills.\nStart on Monday.").run()
    at.checkbox(f"outline.shown.{name('summary')}").uncheck().run()
    at.button(f"outline.up.{name('ranking')}").click().run()
    at.button(f"outline.open.{name('ranking')}").click().run()
    at.text_area(f"outline.heading.{name('ranking')}").set_value("Size <b>matters").run()
    checked(at.text_area(f"outline.note.{name('ranking')}").set_value("As we thought.").run())
    assert "The findings now say" in words(at)
    assert at.selectbox(f"outline.place.{name('ranking')}").value == 1
    at.selectbox(f"outline.place.{name('ranking')}").set_value(0).run()
    assert at.session_state["analysis"].outlines["classification: Species"]["order"][0] == "ranking"
    at.button(f"outline.open.{name('ranking')}").click().run()

    report = report_of(at)
    first = report_words(report.find(".//section"))
    assert report.findtext(".//h1") == "Our birds"
    assert first.startswith("What matters most Size <b>matters") and first.endswith("As we thought.")

    (file := tmp_path / "a.splitwood").write_bytes(saved.save(at.session_state["analysis"]))
    splitwood.analyse(file).save(tmp_path / "a.pptx")
    slides = slides_in(tmp_path / "a.pptx")
    assert titles(slides)[:2] == ["Our birds", "Size <b>matters"] and "As we thought." in texts(slides[1])
    assert "Start on Monday." in texts(slides[titles(slides).index("Measure bills")])

    assert list(sections(at.toggle("view.present").set_value(True).run())) == ["Our birds"]
    assert "Size <b>matters" in sections(at.button("present.next").click().run())["What matters most"]


def test_an_emptied_heading_follows_the_findings_again_and_leaves_no_work_behind():
    at = open_app("report", "penguins").button(f"outline.open.{name('tree')}").click().run()
    suggested = at.text_area(key := f"outline.heading.{name('tree')}").value
    assert at.text_area(key).set_value("Mine").run().session_state["analysis"].has_work
    assert at.text_area(key).set_value(" ").run().text_area(key).value == suggested
    assert not at.session_state["analysis"].has_work
    at.text_input("outline.title").set_value("Mine").run().button("outline.reset").click().run()
    assert not at.session_state["analysis"].has_work


def test_a_new_part_follows_its_usual_neighbour():
    assert ordered(["a", "b", "new", "c"], ["c", "gone", "b", "a", "c"]) == ["c", "b", "new", "a"]


@pytest.mark.parametrize("outline", [[], {"title": 3}, {"order": [1]}, {"parts": {"tree": {"shown": "no"}}}])
def test_a_damaged_outline_is_refused(outline):
    described = {"version": 3, "name": "", "choices": {}, "settings": {}, "edits": {}, "pins": {}}
    with pytest.raises(InputError, match='"outlines" cannot be read'):
        saved.restore(described | {"outlines": {"q": outline}}, None)
