import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import splitwood
from core import methods
from splitwood.sklearn import Classifier, Regressor

QUICK = ("tree", "prim", "mars")


@pytest.fixture
def mixed():
    """Text, dates and gaps, under an index that is not in order."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "y": np.where(random.random(300) < 0.1, np.nan, random.normal(size=300)),
            "town": random.choice(["Ayr", "Bath", "Cork"], 300),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 99, 300), "D"),
        },
        index=random.integers(0, 50, 300),
    )
    return X, np.where((X["town"] == "Bath") | (X["y"] > 1), "left", "stayed")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [Classifier, Regressor])
@pytest.mark.parametrize(
    "method",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in methods.NAMES],
)
def test_scikit_learns_own_checks(kind, method):
    repeats = {
        "check_sample_weight_equivalence_on_dense_data": "Size limits and folds count rows, not weight."
    }
    check_estimator(kind(method), expected_failed_checks=repeats)
    check_dataframe_column_names_consistency(kind.__name__, kind(method))


def test_a_frame_gives_the_model_that_fit_gives(mixed):
    X, y = mixed
    fitted = Classifier("tree", max_leaf_nodes=4, random_state=3).fit(X, y)
    model = splitwood.fit("tree", X.assign(outcome=y), "outcome", seed=3, max_leaf_nodes=4)
    np.testing.assert_array_equal(fitted.predict_proba(X), model.predict_proba(X))
    assert list(fitted.classes_) == model.classes
    assert any("town is Bath" in rule.text for rule in fitted.model_.rules())


def test_sample_weights_move_the_fit_and_a_zero_drops_its_row(mixed):
    X, y = mixed
    weights = np.where(X["town"] == "Cork", 0, np.where(y == "left", 3.0, 1.0))
    root = Classifier(max_depth=0).fit(X, y, weights)
    assert root.predict_proba(X)[0, 0] == pytest.approx(np.average(y == "left", weights=weights))
    kept = weights > 0
    one, other = (
        Classifier("mars").fit(X, y, weights),
        Classifier("mars").fit(X[kept], y[kept], 7 * weights[kept]),
    )
    assert one.predict_proba(X) == pytest.approx(other.predict_proba(X))
    for bad in (-weights, 0 * weights, weights[1:], np.where(kept, 1, np.nan)):
        with pytest.raises(ValueError, match="weight"):
            Classifier().fit(X, y, bad)


def test_rows_of_text_and_numbers_keep_their_numbers(mixed):
    X, y = mixed
    rows = X[["y", "town"]].to_numpy().tolist()
    fitted = Classifier().fit(rows, y)
    assert [column.kind for column in fitted.model_.schema] == ["number", "category"]
    assert fitted.score(rows, y) == 1


def test_probabilities_follow_classes_whatever_the_order_of_a_categorical(mixed):
    X, y = mixed
    fitted = Classifier().fit(X, pd.Series(pd.Categorical(y, ["stayed", "left"])))
    np.testing.assert_array_equal(fitted.classes_[fitted.predict_proba(X).argmax(axis=1)], y)


def test_a_search_in_a_pipeline_finds_the_method_and_depth_that_the_data_need():
    X = np.random.default_rng(0).normal(size=(400, 3))
    pipeline = make_pipeline(StandardScaler(), Regressor())
    grid = [{"regressor__max_depth": [1, 2]}, {"regressor__method": ["mars"]}]

    def best(y):
        return GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y).best_params_

    assert best(1.0 * ((X[:, 0] > 0) & (X[:, 1] > 0))) == {"regressor__max_depth": 2}
    assert best(X.sum(axis=1)) == {"regressor__method": "mars"}


def test_a_clone_has_its_own_parameters_and_a_misspelt_one_is_refused(mixed):
    first = Classifier("forest", max_depth=2)
    second = clone(first).set_params(max_dept=3)
    assert first.get_params() == {"method": "forest", "random_state": 0, "max_depth": 2}
    with pytest.raises(splitwood.InputError, match="no setting 'max_dept'"):
        second.fit(*mixed)
