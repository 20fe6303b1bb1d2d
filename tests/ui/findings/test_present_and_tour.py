import numpy as np
import pandas as pd

from core.data import generated
from tests.app_driver import checked, go, open_app, words
from tests.report_reader import sections
from ui.shell.tour import STOPS


def story(at):
    checked(at.toggle("view.present").set_value(True).run())
    headings = list(sections(at))
    while not at.button("present.next").disabled:
        assert not at.selectbox
        headings += sections(checked(at.button("present.next").click().run()))
    return headings


def start_tour(at):
    return checked(next(b for b in go(at, "start").button if "tour" in b.label).click().run())


def test_the_story_runs_from_the_question_to_the_method_with_pinned_charts():
    at = open_app("predict", "penguins")
    # Whether a caution applies is tested with the findings.
    headings = [each for each in story(at.button("pin-what-if").click().run()) if each != "Keep in mind"]
    beginnings = ["What drives", "In short", "The starting point", "What matters most"]
    beginnings += ["Flipper length", "Bill length", "Bill depth", "Sex", "Where each", "The tree"]
    beginnings += [
        "Decision tree: what is behind",
        "How predictable",
        "The tree's",
        "How it was",
    ]
    assert [heading[: len(start)] for heading, start in zip(headings, beginnings, strict=True)] == beginnings
    assert checked(next(b for b in at.button if b.label == "Stop presenting").click().run()).selectbox


def test_the_story_on_noise_has_no_tree_and_no_drivers():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "y"])
    at = open_app("findings", frame=frame)
    assert story(at) == [
        "What drives y?",
        "In short",
        "The starting point",
        "How predictable it is",
        "How it was made",
    ]


def test_the_tour_visits_nine_pages_and_gives_the_users_analysis_back():
    at = open_app(frame=generated.bump())
    own, titles = at.session_state["analysis"], []
    start_tour(at)
    for stop in STOPS:
        assert at.session_state["analysis"].source.sample == stop["sample"]
        assert stop["idea"] in words(at)
        assert not at.error
        titles.append(at.title[0].value)
        go(at, stop["page"])  # AppTest does not stay on a page that the app switched to.
        checked(at.button("tour.end" if stop is STOPS[-1] else "tour.next").click().run())
    assert len(set(titles)) == 9
    assert at.session_state["analysis"] is own
