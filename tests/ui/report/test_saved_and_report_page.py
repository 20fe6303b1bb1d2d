from pathlib import Path

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from core.analysis import Source
from tests.app_driver import ENTRY, checked, finding, go, open_app, upload, words
from tests.report_reader import report_of
from tests.report_reader import words as report_words

VERSION_1 = Path(__file__).parents[2] / "data" / "version-1.splitwood"


def test_a_saved_file_opens_from_the_start_page_with_its_edits_and_pins():
    at = open_app("findings", file=VERSION_1)
    report = report_words(report_of(at))
    assert "joined: 2023-01-01 or later" in report
    assert "changed it by hand" in report
    assert "may flatter" in report
    checked(next(each for each in at.button if each.label == "Leaving by town").click().run())
    assert not checked(at.button("unpin.towns").click().run()).session_state["analysis"].pins


def test_a_saved_file_opens_from_the_command_line(monkeypatch):
    monkeypatch.setenv("SPLITWOOD_FILE", str(VERSION_1))
    at = checked(AppTest.from_file(str(ENTRY), default_timeout=180).run())
    assert "members.csv" in words(at)
    assert "In one group of 102 members, 71% left" in finding(at)


def test_a_damaged_file_is_refused_and_what_was_loaded_stays():
    at = upload(open_app(sample="penguins"), Source("cut.splitwood", VERSION_1.read_bytes()[:900]))
    assert "cut.splitwood was not opened. This saved analysis is damaged" in words(at)
    assert at.session_state["analysis"].source.sample == "penguins"


def test_the_report_holds_rows_only_on_request():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.uniform(size=300).round(2), "z": [7654.321, *rng.normal(size=299).round(2)]}
    )
    raw = frame.eval("y = x > 0.5").to_csv(index=False) + "Source: a private remark\n"
    at = upload(open_app(), Source("table.csv", raw.encode()))
    report = report_words(report_of(at))
    assert "Skipped row 302" in report
    assert "7654.321" not in report
    assert "private" not in report
    at.toggle("view.report.rows").set_value(True).run()
    assert "7654.321" in report_words(report_of(at))


def test_each_exported_model_offers_what_it_has():
    at = go(open_app(sample="health"), "report")
    for method, has_rules in {"tree": True, "prim": True, "mars": False, "boosting": False}.items():
        checked(at.selectbox("view.report.model").select(method).run())
        labels = {button.proto.label for button in at.get("download_button")}
        assert {"SVG", "PNG", "DOT", "SQL"} <= labels
        assert ("Rules as CSV" in labels) == has_rules


def test_a_chart_that_has_changed_can_be_pinned_again():
    at = open_app("predict", "sine")
    pin, value = "pin-what-if", "predict.value.number.x"
    at.number_input(value).set_value(1.5).run().button(pin).click().run()
    assert at.button(pin).label == "Pinned"
    assert at.number_input(value).set_value(4.5).run().button(pin).label == "Pin"
    assert len(at.button(pin).click().run().session_state["analysis"].pins) == 2
    assert len(at.button(pin).click().run().session_state["analysis"].pins) == 1
