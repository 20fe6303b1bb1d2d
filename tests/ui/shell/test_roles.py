"""The line under the title that says what a row is, its control and its question."""

import numpy as np

import splitwood
from benchmarks.answer_tables import rdataset
from core.analysis import saved
from tests import app_driver as app
from tests.role_tables import visits, walks


def opened(frame):
    at = app.open_app("data", frame=frame)
    at.session_state["roles.open"] = True
    return at.run()


def test_a_count_is_said_switched_off_and_saved():
    at = opened(rdataset("datasets/Titanic"))
    assert "2,201 cases in 32 rows, counted by Freq" in app.words(at)
    at.selectbox(key="roles.count").set_value(None).run()
    assert "2,201" not in app.words(at)
    assert saved.load(saved.save(at.session_state["analysis"])).choices.roles == {"count": None}


def test_a_refused_role_says_why_and_leaves_the_others():
    at = opened(visits(0).drop(columns="pressure"))
    at.selectbox(key="roles.weight").set_value("a").run()
    assert "it is negative" in app.words(at)
    assert "records from 120 patients (patient_id); each patient is checked as a whole" in app.words(at)


def test_a_doubtful_weight_is_asked_about_once():
    frame = walks(0).drop(columns="date")
    frame.insert(0, "weight", np.random.default_rng(0).lognormal(2, 1, 300).round(1))
    at = opened(frame)
    assert 'Is "weight" a survey weight' in app.words(at)
    at.button(key="role.yes").click().run()
    assert "a survey weight," not in app.words(at)
    assert "weighted by weight" in app.words(at)


def test_the_report_has_the_line_and_the_course_over_time():
    report = splitwood.analyse(walks(0, effect=1), "y").html()
    for words in ("300 rows in order of date", "y over time", "data:image/svg+xml", "Same as last time"):
        assert words in report
