"""The score tests against scipy's, and their size on noise of awkward kinds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.data.dataset import Dataset
from core.validation import association
from core.validation.association import Binned, Response


def p_values(frame, groups=None):
    data = Dataset.from_frame(frame, "y")
    data = Dataset(data.schema, data.outcome, data.X, data.y, groups)
    response = Response(data.codes) if data.outcome.is_class else Response.of_number(data.y, by_ranks=True)
    tester = association.Tester(Binned(data), response)
    return np.array([tester.test(column).p_value for column in range(len(data.schema))])


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_levels_against_classes_is_the_more_cautious_of_pearsons_and_the_g_test(n_classes, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.choice(list("abc"), 500), "y": rng.choice(list("pqrs")[:n_classes], 500)})
    frame.loc[(frame["x"] == "a") & (rng.random(500) < 0.2), "y"] = "p"
    table = pd.crosstab(frame["x"], frame["y"])
    least = min(
        stats.chi2_contingency(table, lambda_=kind).statistic for kind in ("pearson", "log-likelihood")
    )
    assert p_values(frame)[0] == pytest.approx(stats.chi2.sf(least * 499 / 500, 2 * (n_classes - 1)))


def test_a_trend_is_about_as_sure_as_by_spearman():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    frame = pd.DataFrame({"x": x, "y": np.exp(0.4 * x + 2 * rng.normal(size=400))})
    assert np.log10(p_values(frame)[0] / 4) == pytest.approx(
        np.log10(stats.spearmanr(x, frame["y"]).pvalue), abs=0.5
    )


def test_a_u_shape_and_a_telling_gap_are_found():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-1, 1, 300), rng.normal(size=300)
    frame = pd.DataFrame({"u": x, "gap": np.where(y > 0.8, np.nan, rng.random(300)), "y": y + 3 * x**2})
    assert (p_values(frame) < 1e-6).all()


@pytest.mark.parametrize("kind", ["rare", "mostly zero", "many classes"])
def test_noise_is_quiet_far_into_the_tail(kind):
    rng = np.random.default_rng(0)
    columns = {f"level {j}": rng.geometric(0.4, 600).astype(str) for j in range(300)}
    columns |= {f"amount {j}": rng.exponential(size=600) * (rng.random(600) < 0.05) for j in range(300)}
    y = {
        "rare": np.arange(600) < 8,
        "mostly zero": rng.lognormal(0, 2, 600) * (np.arange(600) < 20),
        "many classes": rng.geometric(0.5, 600).astype(str),
    }[kind]
    found = p_values(pd.DataFrame({**columns, "y": y}))
    assert found.min() > 1e-4
    assert (found < 0.05).mean() < 0.07


def test_copies_of_rows_are_no_further_evidence():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 200))).assign(y=rng.random(100) < 0.3)
    copies = pd.concat([frame] * 5)
    assert (p_values(copies) < 0.05).mean() > 0.4
    assert (p_values(copies, np.tile(np.arange(100), 5)) < 0.05).mean() < 0.07
