import numpy as np
import pandas as pd
import pytest

from core.data import generated
from tests import shared_data
from tests.app_driver import as_source, checked, finding, go, open_app, tabs, upload
from tests.report_reader import headline_chips, report_of, sections, words

HEADINGS = {
    "How predictable it is",
    "What matters most",
    "Which way each points",
}


@pytest.mark.parametrize(
    ("sample", "groups"),
    [
        ("churn", "Where it is highest and lowest"),
        ("penguins", "Where each class gathers"),
        ("homes", "Where it is highest and lowest"),
    ],
)
def test_a_sample_gets_every_section_and_a_report_to_download(sample, groups):
    at = open_app("findings", sample)
    assert set(sections(at)) - {"Keep in mind"} == HEADINGS | {groups}
    assert sample != "penguins" or "Keep in mind" not in sections(at)
    assert [button.proto.label for button in at.get("download_button")] == ["Download the report"]


def test_an_upload_lands_on_the_findings():
    at = upload(open_app(), as_source(generated.bump()))
    assert finding(at).startswith("In one group of ")
    assert {chip.partition(":")[0] for chip in headline_chips(at)} == {"X1", "X2"}


def test_noise_has_no_drivers_and_its_best_splits_are_marked_as_chance():
    at, quiet = open_app(), 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
        frame["outcome"] = rng.choice(["no", "yes"], 400) if seed % 2 else rng.normal(size=400)
        if finding(upload(at, as_source(frame))).startswith(
            "No difference in outcome beyond chance in these 400 rows."
        ):
            assert set(sections(at)) == {"How predictable it is"}
            assert "could well be chance" in at.warning[0].value
            quiet += 1
    assert quiet >= 18
    assert "no sure way to predict" in words(report_of(at))


def test_settings_that_leave_the_tree_bare_do_not_deny_the_pattern():
    at = open_app("findings", "churn", **{"tree.min_samples_split": "100000"})
    assert "matters most" in finding(at)
    assert "tuned or edited" in sections(at)["Keep in mind"]


def test_a_leak_is_a_caution_in_the_reports_summary_until_it_is_left_out():
    at = open_app("findings", file=shared_data.path("titanic.csv"))
    assert "boat and body each nearly give the outcome away" in words(
        report_of(at).find(".//section[@class='summary']")
    )
    checked(at.button("leak.out.0").click().run())
    page = words(report_of(at))
    assert "body nearly gives" in page and "each nearly give" not in page and "boat nearly" not in page


def test_few_rows_are_cautioned_and_still_get_their_findings():
    at = open_app("findings", frame=pd.DataFrame({"dose": np.arange(24) * 7 % 24 / 2}).eval("y = dose > 5"))
    assert "With only 24 rows" in sections(at)["Keep in mind"]
    assert "dose is the only column" in sections(at)["What matters most"]


def test_two_columns_that_tie_for_the_first_split_make_the_tree_unstable():
    rng = np.random.default_rng(0)
    half = pd.DataFrame(rng.uniform(size=(300, 2)).round(3), columns=["a", "b"])
    frame = pd.concat([half, half.rename(columns={"a": "b", "b": "a"})]).eval("y = a + b")
    assert "Other trees would" in sections(open_app("findings", frame=frame))["Keep in mind"]
    assert "Other trees would" not in str(sections(open_app("findings", frame=frame.eval("y = 5 * a + b"))))


def test_a_link_opens_the_tab_that_shows_the_finding():
    at = checked(open_app("findings", "penguins").button("link.Every group").click().run())
    assert at.session_state["analysis"].view["tree.tab"] == "Groups"
    assert "Groups" in tabs(at)


def test_skew_is_said_and_medians_are_one_click_away():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"segment": rng.choice(["a", "b"], 600), "y": rng.lognormal(5, 1.5, 600)})
    frame.loc[frame["segment"] == "a", "y"] *= 5
    at, high = open_app("findings", frame=frame), frame["y"][frame["segment"] == "a"]
    assert f"the average y is {high.mean():,.0f}," in finding(at)
    assert any("extreme values pull" in caption.value for caption in at.caption)
    assert f"median y is {high.median():,.0f}," in finding(
        checked(at.toggle("view.findings.medians").set_value(True).run())
    )


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]}),
        pd.DataFrame({"x": [1.5, 2.5, 4.5, None] * 30, "y": [1e-9, 1e-9, 2e-9, -3e-9] * 30}),
        pd.DataFrame({"x": np.arange(520) % 26 / 2, "y": [chr(97 + k % 26) for k in range(520)]}),
        pd.DataFrame({"x": np.arange(60) * 7 % 60 / 2, "y": ["rare"] + ["usual"] * 59}),
        pd.DataFrame({"day": pd.date_range("2024", periods=50).repeat(6), "y": np.arange(300) // 100 * 1.5}),
    ],
    ids=["two rows", "tiny numbers", "26 classes", "one case", "dates"],
)
def test_odd_tables_get_findings_a_prediction_and_a_report(frame):
    at = open_app("findings", frame=frame)
    assert not at.error
    assert not {"nan", "n/a", "inf"} & set(words(report_of(at)).lower().split())
    assert finding(go(at, "predict")).startswith("Predicted y:")
