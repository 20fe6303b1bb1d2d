import numpy as np
import pandas as pd
import pytest

from core.data import generated
from tests import shared_data
from tests.app_driver import as_source, checked, finding, go, open_app, tabs, upload
from tests.report_reader import report_of, sections, words

HEADINGS = {
    "How predictable it is",
    "What matters most",
    "Which way each points",
    "Where it is highest and lowest",
    "Keep in mind",
}


@pytest.mark.parametrize("sample", ["churn", "penguins", "homes"])
def test_a_sample_gets_every_section_and_a_report_to_download(sample):
    at = open_app("findings", sample)
    assert set(sections(at)) == HEADINGS
    assert [button.proto.label for button in at.get("download_button")] == ["Download the report"]


def test_an_upload_lands_on_the_findings():
    assert "is highest where" in finding(upload(open_app(), as_source(generated.bump())))


def test_noise_has_no_reliable_pattern_no_drivers_and_no_segments():
    at, quiet = open_app(), 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
        frame["outcome"] = rng.choice(["no", "yes"], 400) if seed % 2 else rng.normal(size=400)
        if finding(upload(at, as_source(frame))).startswith("No reliable pattern."):
            assert set(sections(at)) == {"How predictable it is", "Keep in mind"}
            quiet += 1
    assert quiet >= 18
    assert "cannot be reliably predicted" in words(report_of(at))


def test_a_pattern_that_only_many_trees_find_is_not_called_noise():
    at = open_app("findings", "churn", **{"tree.min_samples_split": "100000"})
    assert finding(at).startswith("No simple rule describes Churn.")
    assert "tuned or edited" in sections(at)["Keep in mind"]


def test_a_leak_is_a_caution_in_the_reports_summary_until_it_is_left_out():
    at = open_app("findings", file=shared_data.path("titanic.csv"))
    warning = "boat nearly gives survived away"
    assert warning in words(report_of(at).find(".//section[@class='summary']"))
    checked(at.button("leak.out.0").click().run())
    assert warning not in words(report_of(at))


def test_few_rows_are_cautioned_and_claim_no_score():
    at = open_app("findings", frame=pd.DataFrame({"dose": np.arange(24) * 7 % 24 / 2}).eval("y = dose > 5"))
    assert "With only 24 rows" in sections(at)["Keep in mind"]
    assert "no telling how well y can be predicted" in sections(at)["How predictable it is"]
    assert "Not checked" in sections(at)["Where it is highest and lowest"]


def test_two_columns_that_tie_for_the_first_split_make_the_tree_unstable():
    rng = np.random.default_rng(0)
    half = pd.DataFrame(rng.uniform(size=(300, 2)).round(3), columns=["a", "b"])
    frame = pd.concat([half, half.rename(columns={"a": "b", "b": "a"})]).eval("y = a + b")
    assert "unstable" in sections(open_app("findings", frame=frame))["Keep in mind"]
    assert "unstable" not in sections(open_app("findings", frame=frame.eval("y = 5 * a + b")))["Keep in mind"]


@pytest.mark.parametrize(
    ("label", "page", "tab"),
    [("Every group", "tree", "Groups"), ("Every column, ranked", "boosting", "Drivers")],
)
def test_a_link_opens_the_tab_that_shows_the_finding(label, page, tab):
    at = checked(open_app("findings", "penguins").button(f"link.{label}").click().run())
    assert at.session_state["analysis"].view[f"{page}.tab"] == tab
    assert tab in tabs(at)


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
