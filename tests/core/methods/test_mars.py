import itertools
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import core
from core.data.dataset import Dataset
from core.methods.mars import MARS, forward, knot_grid
from core.methods.mars.terms import Hinge, Switch, columns_of, design
from core.runtime import threads
from tests import shared_data


def mixed(n=300, seed=0):
    rng = np.random.default_rng(seed)
    a, b, c = rng.integers(0, 30, n) * 1.0, rng.normal(size=n).round(1), rng.integers(0, 12, n) * 1.0
    kind = rng.choice(list("pqrst"), n)
    y = np.abs(a - 12) / 3 + np.maximum(b, 0) * c / 2 + 3 * np.isin(kind, ["q", "t"]) + rng.normal(size=n)
    gaps = rng.random(n) < 0.2
    return pd.DataFrame({"a": np.where(gaps, np.nan, a), "b": b, "c": c, "kind": kind, "y": y + 2 * gaps})


def fitted(frame, **settings):
    data = Dataset.from_frame(frame, "y")
    return data, MARS.fit(data, settings)


def refit_error(terms, data):
    """The squared error of a least-squares fit from scratch, as a share of the constant's."""
    targets, basis = forward.targets_of(data).T, design(tuple(terms), data.X)
    residuals = targets - basis @ np.linalg.lstsq(basis, targets)[0]
    return (residuals**2).sum() / ((targets - targets.mean(axis=0)) ** 2).sum()


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("n_classes", [0, 2, 5])
def test_the_gain_promised_for_each_step_is_that_of_a_full_refit(degree, n_classes, monkeypatch):
    frame = mixed()
    if n_classes:
        frame["y"] = pd.qcut(frame["y"], n_classes).astype(str)
    promised, accept = [], forward.ForwardPass._accept

    def noting(self, parent, j):
        promised.append(parent.candidates[j, forward.search.GAIN])
        accept(self, parent, j)

    monkeypatch.setattr(forward.ForwardPass, "_accept", noting)
    data, model = fitted(frame, degree=degree, max_terms=25, min_gain=0)
    errors = [refit_error(model.path.terms[:size], data) for size in model.path.sizes]
    assert len(promised) > 8
    np.testing.assert_allclose(promised, -np.diff(errors), atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_each_step_takes_the_best_of_all_parents_columns_and_knots(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 10, (400, 3)) * 1.0
    y = np.abs(X[:, 0] - 4) * np.maximum(X[:, 1] - 3, 0) + np.sin(X[:, 2]) * 3 + rng.normal(size=400)
    data, model = fitted(pd.DataFrame(X, columns=list("abc")).assign(y=y), degree=2, max_terms=13, min_gain=0)

    def charged(terms, before):
        """The error, plus the price of the terms that are not already spanned."""
        price = 2 * refit_error(before, data) / (400 - 1 - 2.5 * (len(before) - 1))
        return refit_error(terms, data) + 2.5 * price * np.linalg.matrix_rank(design(tuple(terms), data.X))

    for size, next_size in itertools.pairwise(model.path.sizes[:5]):
        before, tried = list(model.path.terms[:size]), []
        for parent, column, knot in itertools.product(before, data.schema, range(10)):
            values = data.X[design((parent,), data.X)[:, 0] != 0, column.index]
            ends = min((values < knot).sum(), (values > knot).sum())
            may_join = len(parent) < 2 and column.index not in columns_of(parent)
            if may_join and (knot == 0 or ends >= (26 if parent else 8)):
                pair = [(*parent, Hinge(column, knot, side)) for side in (1, -1)]
                tried.append(charged(before + pair, before))
        assert charged(model.path.terms[:next_size], before) == pytest.approx(min(tried), abs=1e-10)


def test_the_backward_pass_drops_the_term_that_a_refit_misses_least():
    data, model = fitted(mixed().drop(columns="kind"), degree=2, min_gain=0)
    path = model.path
    for before, step in itertools.pairwise(path.steps[len(path.sizes) - 1 :]):
        without = [[path.terms[k] for k in before.kept if k != gone] for gone in before.kept[1:]]
        assert step.error == pytest.approx(min(refit_error(terms, data) for terms in without), abs=1e-10)
    assert list(path.steps[-1].kept) == [0]


@pytest.mark.parametrize(("degree", "penalty"), [(1, 2), (2, 3)])
def test_the_size_of_least_gcv_is_kept(degree, penalty):
    data, model = fitted(mixed().drop(columns="kind"), degree=degree, min_gain=0)
    n, gcv = len(data), {}
    for step in model.path.steps[len(model.path.sizes) - 1 :]:
        size = len(step.kept)
        gcv[size] = step.error / (1 - (size + penalty * (size - 1) / 2) / n) ** 2
        assert step.gcv == pytest.approx(gcv[size] * (1 - 1 / n) ** 2)
    assert len(model.terms) == min(gcv, key=gcv.get) < len(model.path.terms)


def test_every_step_replays_its_least_squares_coefficients():
    data, model = fitted(mixed(), degree=2)
    for place, step in enumerate(model.path.steps):
        basis = design(tuple(model.path.terms[k] for k in step.kept), data.X)
        expected = np.linalg.lstsq(basis, data.y)[0]
        np.testing.assert_allclose(model.path.coefficients(place)[:, 0], expected, atol=1e-8)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_get_a_ridge_logistic_fit_of_the_chosen_terms(n_classes):
    frame = mixed()
    data, model = fitted(frame.assign(y=pd.qcut(frame["y"], n_classes, list("xyz"[:n_classes]))))
    basis = design(model.terms[1:], data.X)
    basis = (basis - basis.mean(axis=0)) / basis.std(axis=0)
    peer = LogisticRegression(C=1, tol=1e-10, max_iter=2000).fit(basis, data.codes)
    np.testing.assert_allclose(model.estimate(data.X), peer.predict_proba(basis), atol=2e-4)


def test_the_class_of_interest_changes_no_prediction():
    frame = mixed()
    frame["y"] = np.where(frame["y"] > 5, "yes", "no")
    first, second = (core.fit("mars", frame, "y", positive=each) for each in ("no", "yes"))
    np.testing.assert_allclose(first.predict_proba(frame), second.predict_proba(frame), atol=1e-9)
    assert (first.predict(frame) == frame["y"]).mean() > 0.8


def test_one_bend_is_found_exactly():
    x = np.arange(41.0)
    model = core.fit("mars", pd.DataFrame({"x": x, "y": 3 * np.maximum(0, x - 20)}), "y")
    assert model.formula(6).splitlines() == ["0", "+ 3 * max(0, x - 20)"]
    assert model.predict(pd.DataFrame({"x": [-5, 20, 50]})) == pytest.approx([0, 0, 90], abs=1e-9)


def test_evaluating_the_printed_formula_gives_the_predictions():
    frame = mixed().dropna().assign(b=lambda rows: rows["b"] - 3)
    model = core.fit("mars", frame, "y", degree=3)

    def as_python(found):
        return f"(kind in {re.split(', | or ', found[1])})"

    code = re.sub(r"\[kind is (.*?)\]", as_python, model.formula()).replace("\n", " ")
    by_hand = [eval(code, {}, row) for row in frame.to_dict("records")]
    np.testing.assert_allclose(by_hand, model.predict(frame), atol=1e-10)


def test_a_straight_line_stays_straight_beyond_the_data():
    x = np.arange(5.0, 17)
    model = core.fit("mars", pd.DataFrame({"x": x, "y": 2 * x}), "y")
    assert model.predict(pd.DataFrame({"x": [-10, 100]})) == pytest.approx([-20, 200])


def test_knots_are_short_numbers_away_from_the_ends():
    rng = np.random.default_rng(0)
    x = rng.random(2_000)
    model = core.fit("mars", pd.DataFrame({"x": x, "y": np.sin(9 * x) + 50 * (x == x.max())}), "y")
    knots = [factor.knot for term in model.path.terms for factor in term if factor.side]
    assert len(knots) > 3
    assert all(knot == round(knot, 3) and min((x < knot).sum(), (x > knot).sum()) >= 7 for knot in knots)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_a_term_has_at_most_degree_columns_each_once(degree):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((1_000, 4))).add_prefix("x")
    model = core.fit("mars", frame.assign(y=frame.prod(axis=1)), "y", degree=degree, max_terms=30)
    assert max(map(len, model.path.terms)) == degree and len(model.path.terms) <= 30
    assert all(len(set(columns_of(term))) == len(term) for term in model.path.terms)


def test_a_product_is_found_where_neither_factor_helps_alone():
    a, b = np.tile([0, 0, 1, 1], 50), np.tile([0, 1, 0, 1], 50)
    frame = pd.DataFrame({"a": a, "b": b, "y": a ^ b})
    assert (core.fit("mars", frame, "y", degree=2).predict(frame) == frame["y"]).all()


@pytest.mark.parametrize(
    ("x_unit", "x_shift", "y_unit"), [(1, 1.7e9, 1), (1e-150, 0, 1e-9), (1e200, 0, 1e200)]
)
def test_units_do_not_change_the_fit(x_unit, x_shift, y_unit):
    x = np.arange(41.0)
    frame = pd.DataFrame({"x": x * x_unit + x_shift, "y": np.abs(x - 20) * y_unit})
    model = core.fit("mars", frame, "y", task="regression")
    np.testing.assert_allclose(model.predict(frame) / y_unit, np.abs(x - 20), atol=1e-6)


def test_being_missing_is_a_term():
    frame = pd.DataFrame({"x": [*range(30), *[np.nan] * 10], "y": [0.0] * 30 + [5.0] * 10})
    model = core.fit("mars", frame, "y", task="regression")
    assert model.formula(6).splitlines()[1:] == ["+ 5 * [x is missing]"]


def test_levels_enter_as_a_set_and_an_unseen_level_stays_with_the_majority():
    kind = np.repeat(list("abcdefgh"), 20)
    model = core.fit(
        "mars", pd.DataFrame({"k": kind, "y": 4.0 * np.isin(kind, ["b", "g"])}), "y", "regression"
    )
    assert model.formula(6).splitlines()[1:] == ["+ 4 * [k is b or g]"]
    assert model.predict(pd.DataFrame({"k": ["new", None]})) == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_many_levels_do_not_win_by_chance(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 2_000)
    flag = np.where(rng.random(2_000) < 0.65, y, 1 - y)
    model = core.fit(
        "mars", pd.DataFrame({"code": rng.integers(0, 500, 2_000).astype(str), "flag": flag, "y": y}), "y"
    )
    assert [factor.column.name for term in model.terms for factor in term] == ["flag"]


def test_many_levels_enter_where_they_matter_even_past_the_limit_on_cells(monkeypatch):
    monkeypatch.setattr(knot_grid, "MOST_LEVELS", 90)
    rng = np.random.default_rng(0)
    code = rng.integers(0, 100, 5_000)
    frame = pd.DataFrame({"code": code.astype(str), "y": (code % 3 == 0) * 5 + rng.normal(size=5_000) / 10})
    model = core.fit("mars", frame, "y")
    assert isinstance(model.terms[1][0], Switch)
    assert np.median(np.abs(model.predict(frame) - frame["y"])) < 0.2


@pytest.mark.parametrize("degree", [1, 3])
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 2], "y": [0, 1]},
        {"x": [1, 2, None, 4], "y": [0, 0, 1, 1]},
        {"x": [1, 1, 1, 1], "y": [0.5, 0.1, 1, 2]},
        {"x": [np.nan] * 4, "z": [None] * 4, "y": [0, 0, 1, 1]},
        {"x": range(31), "y": ["a"] * 15 + ["b"] * 15 + ["alone"]},
        {"x": range(300), "z": range(300), "y": np.repeat(list("abcdefghijklmno"), 20)},
        {"town": np.repeat(np.arange(100), 3).astype(str), "y": np.tile(list("abc"), 100)},
        {"x": [-1e308, 1e308, *range(40)], "z": [1e-320, 0] * 21, "y": np.arange(42) / 2},
    ],
)
def test_awkward_tables_fit(columns, degree):
    frame = pd.DataFrame(columns)
    model = core.fit("mars", frame, "y", degree=degree)
    assert np.isfinite(model.estimate(model.schema.encode(frame))).all()


def test_a_chosen_size_is_a_step_of_the_same_path():
    automatic, short = (fitted(mixed(), **settings)[1] for settings in ({}, {"kept_terms": 3}))
    assert len(short.terms) == 3 and set(short.terms) < set(automatic.terms)
    assert fitted(mixed(), kept_terms=301)[1].terms == automatic.path.terms


def test_threads_change_nothing_and_progress_rises():
    data, shares = Dataset.from_frame(mixed(120_000), "y"), []
    model = MARS.fit(data, {"degree": 2}, progress=shares.append)
    with threads.single_thread():
        np.testing.assert_array_equal(MARS.fit(data, {"degree": 2}).coefficients, model.coefficients)
    assert shares == sorted(shares) and shares[-1] > shares[0]


def test_a_basis_too_large_is_refused_unless_the_size_is_automatic(monkeypatch):
    monkeypatch.setattr(forward, "BASIS_BYTES", 8 * 300 * 6)
    assert len(fitted(mixed())[1].path.terms) == 5
    with pytest.raises(core.InputError, match="At most 5 fit"):
        fitted(mixed(), max_terms=50)


def test_spam_matches_earth_with_a_logistic_refit():
    train, test, target = shared_data.published_split("spam.csv")
    assert (core.fit("mars", train, target, degree=2).predict(test) != test[target]).mean() <= 0.063


def test_california_matches_earth():
    frame, target, _ = shared_data.table("california_housing.csv")
    held = np.arange(len(frame)) % 5 == 4
    model, truth = core.fit("mars", frame[~held], target, degree=2, max_terms=41), frame[held][target]
    assert 1 - ((model.predict(frame[held]) - truth) ** 2).mean() / truth.var() >= 0.73


def test_a_product_that_would_overflow_is_not_formed():
    a, b = np.random.default_rng(0).random((2, 200))
    frame = pd.DataFrame({"a": a * 1e-200, "b": b * 1e-200, "y": a * b})
    model = core.fit("mars", frame, "y", degree=2)
    assert max(map(len, model.terms)) == 1 and np.corrcoef(model.predict(frame), a * b)[0, 1] > 0.9
