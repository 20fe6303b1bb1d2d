import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.analysis.choices import Choices
from core.analysis.study import prepare


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "customer id": [f"C{i:05}" for i in range(400)],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 200, 400), "D"),
            "spend": rng.gamma(2, 50, 400),
            "part": rng.choice(["north", "south"], 400),
            "churn": np.where(np.arange(400) % 10 == 0, "yes", "no"),
        }
    )


def test_a_stratified_quarter_is_held_out_and_identifiers_are_left_out(frame):
    study = prepare(frame, Choices())
    assert study.outcome.subject == "churn = yes"
    assert (len(study.data), len(study.test), study.test.interest.sum()) == (300, 100, 10)
    assert sorted([*study.rows, *study.test_rows]) == list(range(400))
    assert list(study.left_out) == ["customer id"]
    assert study.test.X[:, study.schema["spend"].index].tolist() == frame["spend"][study.test_rows].tolist()


def test_the_user_overrules_the_screening(frame):
    study = prepare(frame, Choices(use={"customer id": True, "spend": False}))
    assert study.schema.names == ["customer id", "day", "part"]


def test_the_latest_rows_come_after_every_training_row(frame):
    study = prepare(frame, Choices(holdout="latest", holdout_column="day"))
    assert frame["day"][study.rows].max() < frame["day"][study.test_rows].min()
    assert 90 <= len(study.test) <= 100


def test_a_column_can_mark_the_held_out_rows_and_is_then_no_predictor(frame):
    study = prepare(frame, Choices(holdout="column", holdout_column="part", holdout_value="south"))
    assert study.test_rows.tolist() == np.flatnonzero(frame["part"] == "south").tolist()
    assert "part" not in study.schema.names


def test_copies_of_a_row_stay_on_one_side(frame):
    copies = pd.concat([frame.drop(columns="customer id")] * 3, ignore_index=True)
    study = prepare(copies, Choices())
    assert not set(copies["spend"][study.rows]) & set(copies["spend"][study.test_rows])
    assert "800 rows repeat" in study.cautions[0]


def test_above_a_value_replaces_the_numeric_outcome(frame):
    frame.loc[0, "spend"] = np.nan
    study = prepare(frame, Choices(target="spend", above=100))
    assert study.outcome.subject == "spend above 100 = yes"
    assert "spend" not in study.schema.names
    assert study.data.interest.sum() + study.test.interest.sum() == (frame["spend"] > 100).sum()
    assert study.cautions == ['Left out for having no "spend": 1 row.']


def test_date_parts_are_derived(frame):
    derived = prepare(frame, Choices(date_parts=["day"])).frame
    assert derived["day (weekday)"].tolist() == frame["day"].dt.strftime("%a").tolist()
    assert derived["day (month)"].tolist() == frame["day"].dt.strftime("%b").tolist()


def test_a_class_with_one_row_is_learned_from(frame):
    for row in range(8):
        lone = frame.assign(churn=np.where(frame.index < row, "a", np.where(frame.index == row, "b", "c")))
        assert row in prepare(lone, Choices(target="churn")).train_rows


def test_a_small_table_is_used_whole_with_a_caution(frame):
    study = prepare(frame[:14], Choices())
    assert study.test is None
    assert "none can be held out" in study.cautions[0]


def test_a_table_of_one_column_points_to_the_separator(frame):
    with pytest.raises(InputError, match=r"only one column.*separator"):
        prepare(frame[["spend"]], Choices())


def test_a_constant_outcome_is_refused(frame):
    with pytest.raises(InputError, match="in every row"):
        prepare(frame.assign(churn="no"), Choices(target="churn"))
