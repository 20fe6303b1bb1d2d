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


def held_rows(study):
    return np.sort(study.rows[study.plan.held_out])


def test_every_row_is_used_and_identifiers_are_left_out(frame):
    study = prepare(frame, Choices())
    assert study.outcome.subject == "churn = yes"
    assert (sorted(study.rows), study.plan.held_out) == (list(range(400)), None)
    assert list(study.left_out) == ["customer id"]
    assert study.data.X[:, study.schema["spend"].index].tolist() == frame["spend"][study.rows].tolist()


def test_the_rows_order_owes_nothing_to_the_files_or_to_the_choice_of_predictors(frame):
    study, shuffled = prepare(frame, Choices()), frame.sample(frac=1, random_state=0).reset_index(drop=True)
    assert np.array_equal(prepare(shuffled, Choices()).data.X, study.data.X)
    assert np.array_equal(prepare(frame, Choices(use={"spend": False})).rows, study.rows)


def test_a_stratified_quarter_can_be_held_out(frame):
    study = prepare(frame, Choices(holdout="random"))
    ((train, test),) = study.plan.pairs
    assert (len(study.data), len(train), len(test), study.data.interest[test].sum()) == (400, 300, 100, 10)


def test_the_user_overrules_the_screening(frame):
    study = prepare(frame, Choices(use={"customer id": True, "spend": False}))
    assert study.schema.names == ["customer id", "day", "part"]


def test_the_latest_rows_come_after_every_training_row(frame):
    study = prepare(frame, Choices(holdout="latest", holdout_column="day"))
    assert frame["day"].drop(held_rows(study)).max() < frame["day"][held_rows(study)].min()
    assert 90 <= len(held_rows(study)) <= 100


def test_a_column_can_mark_the_held_out_rows_and_is_then_no_predictor(frame):
    study = prepare(frame, Choices(holdout="column", holdout_column="part", holdout_value="south"))
    assert held_rows(study).tolist() == np.flatnonzero(frame["part"] == "south").tolist()
    assert "part" not in study.schema.names


def test_copies_of_a_row_stay_on_one_side(frame):
    copies = pd.concat([frame.drop(columns="customer id")] * 3, ignore_index=True)
    study = prepare(copies, Choices(holdout="random"))
    assert not set(copies["spend"].drop(held_rows(study))) & set(copies["spend"][held_rows(study)])
    assert "800 rows repeat" in study.cautions[0]


def test_above_a_value_replaces_the_numeric_outcome(frame):
    frame.loc[0, "spend"] = np.nan
    study = prepare(frame, Choices(target="spend", above=100))
    assert study.outcome.subject == "spend above 100 = yes"
    assert "spend" not in study.schema.names
    assert study.data.interest.sum() == (frame["spend"] > 100).sum()
    assert study.cautions == ['Left out for having no "spend": 1 row.']


def test_date_parts_are_derived(frame):
    derived = prepare(frame, Choices.parse({"date_parts": ["day"]})).frame
    assert derived["day (weekday)"].tolist() == frame["day"].dt.strftime("%a").tolist()
    assert derived["day (month)"].tolist() == frame["day"].dt.strftime("%b").tolist()


def test_a_class_with_one_row_is_learned_from(frame):
    for row in range(8):
        lone = frame.assign(churn=np.where(frame.index < row, "a", np.where(frame.index == row, "b", "c")))
        assert row not in held_rows(prepare(lone, Choices(target="churn", holdout="random")))


def test_a_small_table_is_cross_validated_even_if_a_hold_out_is_asked_for(frame):
    study = prepare(frame[:14], Choices(holdout="random"))
    assert study.plan.held_out is None
    assert "none can be held out" in study.validation


def test_a_table_of_one_column_points_to_the_separator(frame):
    with pytest.raises(InputError, match=r"only one column.*separator"):
        prepare(frame[["spend"]], Choices())


def test_a_constant_outcome_is_refused(frame):
    with pytest.raises(InputError, match="in every row"):
        prepare(frame.assign(churn="no"), Choices(target="churn"))
