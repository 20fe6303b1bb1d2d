import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import core
from core.data import generated
from core.data.dataset import Dataset
from core.methods import linear
from core.methods.hme import HME, training
from core.methods.hme.equations import Slope, deciding_columns, equations
from tests import shared_data
from tests.awkward_tables import BARELY_FITTABLE
from tests.untidy_tables import odd_table


def fitted(frame, seed=0, task=None, **settings):
    data = Dataset.from_frame(frame, frame.columns[-1], task)
    return HME.fit(data, settings, seed), data


def mixed(labels=None):
    frame, y = odd_table(0, 500)
    return frame.assign(y=np.array(pd.qcut(y, len(labels), labels).tolist()) if labels else y)


def loss(model, data):
    estimates = model.estimate(data.X)
    if data.outcome.is_class:
        return -np.log(estimates[np.arange(len(data)), data.codes]).mean()
    return np.mean((estimates[:, 0] - data.y) ** 2)


@pytest.mark.parametrize("seed", range(10))
def test_four_lines_are_fitted_down_to_the_noise(seed):
    assert loss(*fitted(generated.four_lines(), seed)) <= 0.175


def test_the_experts_are_the_four_lines_and_the_gates_their_borders():
    model, data = fitted(generated.four_lines())
    found = equations(model, data)
    assert sorted(gate.turning_point for gate in found[:3]) == pytest.approx([-2, 0, 2], abs=0.3)
    lines = sorted((expert.parts[0].slope, expert.intercept) for expert in found[3:])
    assert np.array(lines) == pytest.approx(np.array([(-2, -4), (-1, 2.5), (0.5, 1), (1.5, -1.5)]), abs=0.4)


@pytest.mark.parametrize("ridge", [1e-4, 3])
@pytest.mark.parametrize("depth", [1, 2, 4])
@pytest.mark.parametrize("labels", [None, "ab", "abcd"])
def test_the_likelihood_never_falls(labels, depth, ridge):
    model, _ = fitted(mixed(labels and list(labels)), depth=depth, ridge=ridge, max_iter=20, n_init=1)
    assert np.diff(model.likelihoods).min() >= -1e-9
    assert model.likelihoods[-1] > model.likelihoods[0]


def test_the_likelihood_is_that_of_the_mixture_written_out():
    model, data = fitted(generated.four_lines(), depth=1, ridge=1e-4)
    Z, mixture = model.design.matrix(data.X), model.mixture
    second = expit(Z @ mixture.gates[0])
    means = model.centre + model.scale * (Z @ mixture.experts[:, :, 0].T)
    densities = norm.pdf(data.y[:, None], means, model.scale * np.sqrt(mixture.variances))
    expected = np.log((1 - second) * densities[:, 0] + second * densities[:, 1]).mean()
    assert model.likelihoods[-1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "name", ["titanic.csv", "hitters.csv", "carseats.csv", "bike_day.csv", "play_tennis.csv"]
)
def test_held_out_loss_is_no_worse_than_the_linear_model_s(name):
    data = Dataset.from_frame(*shared_data.table(name))
    held = np.arange(len(data)) % 5 == 4
    train, test = data.take(~held), data.take(held)
    assert loss(HME.fit(train), test) <= loss(linear.LINEAR.fit(train), test) * (1 + 1e-9)


@pytest.mark.parametrize("make", [generated.xor, generated.moons])
def test_borders_that_no_line_can_draw_are_learned(make):
    model, new = fitted(make())[0], make(seed=1)
    assert (model.predict(new) == new["Class"]).mean() > 0.92


def test_noise_keeps_one_expert():
    tables = (
        pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 4))).add_prefix("x") for seed in range(20)
    )
    assert sum(fitted(frame)[0].size == (1, "expert") for frame in tables) >= 18


@pytest.mark.parametrize("ridge", ["auto", 1e-4])
def test_a_perfect_line_leaves_the_likelihood_finite(ridge):
    frame = pd.DataFrame({"x": np.arange(12.0), "y": 2 * np.arange(12.0)})
    model, _ = fitted(frame, ridge=ridge)
    assert np.isfinite(model.likelihoods).all()
    assert model.predict(frame) == pytest.approx(frame.y, abs=0.01 if model.ridge else 1)
    assert model.ridge or model.used.tolist() == [True, False, False, False]


@pytest.mark.parametrize("labels", [None, ["a", "b", "c"]])
@pytest.mark.parametrize("hardness", [0, 0.5, 1])
def test_a_prediction_is_the_experts_weighted_by_the_product_of_their_gates(labels, hardness):
    model, data = fitted(mixed(labels), ridge=1, max_iter=5, n_init=1)
    model = model.hardened(hardness)
    top, left, right = model.gate_probabilities(data.X).T
    weights = np.column_stack([(1 - top) * (1 - left), (1 - top) * left, top * (1 - right), top * right])
    assert model.weights(data.X) == pytest.approx(weights)
    assert model.estimate(data.X) == pytest.approx((weights[:, :, None] * model.opinions(data.X)).sum(axis=1))
    assert np.isin(weights, [0, 1]).all() == (hardness == 1)


@pytest.mark.parametrize("labels", [None, ["yes", "zero"], ["no", "yes"]])
def test_the_equations_are_the_model(labels):
    model, data = fitted(mixed(labels), ridge=1, max_iter=5, n_init=1)

    def evaluate(equation):
        total = np.full(len(data), equation.intercept)
        for part in equation.parts:
            values = data.X[:, part.column.index]
            if isinstance(part, Slope):
                total += np.where(np.isnan(values), part.if_missing, part.slope * (values - part.origin))
            else:
                total += part.shifts[np.nan_to_num(values, nan=-1).astype(int)]
        return total

    values = np.column_stack([evaluate(equation) for equation in equations(model, data)])
    assert expit(values[:, :3]) == pytest.approx(model.gate_probabilities(data.X))
    opinions = model.opinions(data.X)[:, :, data.outcome.positive]
    in_range = (values[:, 3:] > data.y.min()) & (values[:, 3:] < data.y.max()) | bool(labels)
    assert in_range.mean() > 0.9
    assert (expit(values[:, 3:]) if labels else values[:, 3:])[in_range] == pytest.approx(opinions[in_range])


def test_the_gates_find_the_column_that_switches_the_trend():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.normal(size=500), "other": rng.normal(size=500), "kind": rng.choice(["a", "b"], 500)}
    )
    model, data = fitted(
        frame.assign(y=np.where(frame.kind == "a", 1, -1) * frame.x + rng.normal(0, 0.2, 500)), depth=1
    )
    assert [column.name for column in deciding_columns(equations(model, data))] == ["kind"]


def test_an_odd_row_cannot_send_an_expert_further_than_the_linear_model():
    model, data = fitted(generated.four_lines())
    far = np.array([[-1e3], [1e3], [1e300]])
    bound = np.maximum(np.abs(linear.LINEAR.fit(data).estimate(far)), np.abs(data.y).max())
    assert (np.abs(model.estimate(far)) <= bound * (1 + 1e-9)).all()


@pytest.mark.parametrize("size", [1e-9, 1e150])
def test_units_change_nothing(size):
    frame = generated.four_lines()
    assert fitted(frame * size)[0].predict(frame * size) / size == pytest.approx(
        fitted(frame)[0].predict(frame), abs=1e-4
    )


def test_a_large_table_is_sampled_unless_every_row_is_asked_for(monkeypatch):
    monkeypatch.setattr(training, "_affordable", lambda data: 300)
    frame = generated.four_lines()
    assert (fitted(frame)[0].n_rows, fitted(frame, all_rows=True)[0].n_rows) == (300, 600)
    monkeypatch.setattr(linear, "MOST_CELLS", 3_000)
    with pytest.raises(core.InputError, match="memory"):
        fitted(frame, all_rows=True)


@pytest.mark.parametrize("frame", BARELY_FITTABLE)
@pytest.mark.parametrize("settings", [{}, {"ridge": 1e-4, "depth": 4, "max_iter": 10, "n_init": 1}])
def test_awkward_tables_fit(frame, settings):
    model, data = fitted(frame, **settings)
    assert np.isfinite(model.estimate(data.X)).all()
    assert np.isfinite(model.likelihoods).all()
    assert model.shares.sum() == pytest.approx(1)
    assert all(np.isfinite(equation.intercept) for equation in equations(model, data))


def wide(outcome, n_rows=2_000):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 120))
    return pd.DataFrame(X).add_prefix("x").assign(y=outcome(X, rng) + rng.normal(0, 0.3, n_rows))


def test_a_wide_table_s_gates_and_experts_keep_to_the_columns_that_matter():
    frame = wide(lambda X, rng: np.sign(X[:, 70]) * X[:, 110] + X[:, 5])
    model, new = fitted(frame[:1_500])[0], frame[1_500:]
    departs = (model.mixture.experts != model.mixture.linear).any(axis=(0, 2))
    assert departs[[1 + 5, 1 + 70, 1 + 110]].all()
    assert departs.sum() < 40
    assert not model.mixture.gates[:, ~departs].any()
    assert np.mean((model.predict(new) - new.y) ** 2) < 0.4


def test_every_column_stays_free_where_each_matters_a_little():
    frame = wide(lambda X, rng: np.sign(X[:, 0]) * (X[:, 1:] @ rng.choice([-0.1, 0.1], 119)))
    model, _ = fitted(frame, ridge=30, max_iter=2, n_init=1)
    assert model.mixture.gates.any(axis=0).all()
