import numpy as np
import pandas as pd
import pytest

import core
from core.export import predictions

RNG = np.random.default_rng(0)
TRAIN = pd.DataFrame({"x": RNG.integers(0, 100, 400), "plan": RNG.choice(["a", "b"], 400)})
TRAIN["y"] = np.where((TRAIN.x > 60) & (TRAIN.plan == "a"), "yes", "no")
TREE = core.fit("tree", TRAIN, "y")
NEW = pd.DataFrame({"plan": ["a", "c", "b", "c", "d"], "other": 0, "x": [90, 90, np.nan, 5, 5]})


def scored(model, frame):
    return predictions.score(model, TREE, frame, np.array([0.8, 0.2]))


@pytest.mark.parametrize("method", ["tree", "prim", "boosting"])
def test_each_row_gets_the_models_prediction_and_a_rule_that_holds(method, monkeypatch):
    monkeypatch.setattr(predictions, "_BATCH", 2)
    model = core.fit(method, TRAIN, "y")
    added = scored(model, NEW).added
    assert added["Predicted y"].tolist() == model.predict(NEW).tolist()
    assert added[["Chance of no", "Chance of yes"]].to_numpy() == pytest.approx(model.predict_proba(NEW))
    expected = np.full(len(NEW), "None of the rules", object)
    for rule in (TREE if method == "boosting" else model).rules():
        expected[rule.mask(model.schema.encode(NEW))] = rule.exact_text
    assert added.iloc[:, -1].tolist() == expected.tolist()
    assert len(set(expected)) > 1


def test_unseen_levels_and_new_gaps_are_counted():
    assert scored(TREE, NEW).remarks == [
        "x is missing in 1 row, and never was in training.",
        'plan has a level not seen in training in 3 rows: "c" and "d".',
    ]


def test_rows_unlike_training_are_marked_and_familiar_files_keep_the_short_words():
    assert scored(TREE, NEW).added[predictions.UNLIKE_TRAINING].tolist() == ["", "plan", "x", "plan", "plan"]
    familiar = scored(TREE, TRAIN).added
    assert predictions.UNLIKE_TRAINING not in familiar
    assert set(familiar["Rule"]) == {rule.text for rule in TREE.rules()}


def test_a_missing_column_is_named():
    with pytest.raises(core.InputError, match='"plan"'):
        scored(TREE, NEW.drop(columns="plan"))


def test_a_file_with_the_outcome_is_checked_on_the_rows_that_have_one():
    assert scored(TREE, NEW).evaluation is None
    evaluation = scored(TREE, NEW.assign(y=["yes", None, "maybe", "no", "yes"])).evaluation
    assert (evaluation.n_rows, evaluation.scores[0].value) == (3, pytest.approx(2 / 3))


def test_scoring_a_scored_file_keeps_its_earlier_predictions():
    result = scored(TREE, NEW)
    twice = result.beside(result.beside(NEW))
    assert twice.columns.is_unique
    assert twice["Predicted y (new)"].tolist() == twice["Predicted y"].tolist()
