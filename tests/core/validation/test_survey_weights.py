"""Weighted rates, ranges and tests against R's `survey`."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

import splitwood
from benchmarks.answer_tables import rdataset
from benchmarks.harness import run_r
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.findings.evidence import Evidence
from core.validation import association, metrics


@pytest.fixture(scope="module")
def survey():
    """Runs R with `d` as the table, and gives the numbers that it prints."""
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(survey)"], check=False).returncode
    ):
        pytest.skip("R's survey package is absent (Debian: r-cran-survey)")
    return lambda script, frame: run_r(
        f"suppressMessages(library(survey)); options(digits=12)\n{script}", d=frame
    )


def households(seed, effect=0.0, n=600):
    """The heavier a row's weight, the more its outcome varies."""
    rng = np.random.default_rng(seed)
    home = rng.integers(0, n // 3, n)
    w, x = rng.lognormal(0, 0.9, n), rng.normal(size=n // 3)[home] + rng.normal(size=n)
    y = effect * (x > 0) + rng.normal(size=n // 3)[home] + np.sqrt(w) * rng.normal(size=n)
    return pd.DataFrame({"home": home, "w": w, "high": (x > 0) * 1, "z": rng.normal(size=n), "y": y})


def test_the_groups_of_a_real_survey_have_its_weighted_rates_and_ranges(survey):
    table = rdataset("carData/CES11")
    found = splitwood.analyse(table, "abortion")
    X = found.tree.schema.encode(table)
    rules = {rule.text: rule for rule in found.tree.rules()}
    table["leaf"] = sum(place * rules[group.text].mask(X) for place, group in enumerate(found.groups))
    script = """d$yes <- as.numeric(d$abortion == "Yes")
    by <- svyby(~yes, ~leaf, svydesign(~1, weights=~weight, data=d), svymean)
    cat(coef(by), SE(by))"""
    rates, errors = np.reshape(survey(script, table), (2, -1))
    assert len(rates) > 2
    assert [group.value for group in found.groups] == pytest.approx(rates)
    assert [group.n_rows for group in found.groups] == np.bincount(table["leaf"]).tolist()
    # A picked group's range is wider than the plain one, by a bounded factor.
    widths = np.array([group.high - group.low for group in found.groups]) / (2 * metrics.Z * errors)
    assert ((widths > 0.97) & (widths < 1.65)).all()


@pytest.mark.parametrize("unit", [None, "home"])
def test_a_mean_its_range_and_a_test_match(survey, unit):
    frame = households(0, effect=0.6)
    script = f"""design <- svydesign(~{unit or 1}, weights=~w, data=d)
    cat(confint(svymean(~y, design), df=degf(design)), svyttest(y ~ high, design)$statistic)"""
    low, high, t = survey(script, frame)
    data = prepare(frame, Choices(target="y", roles={"weight": "w", "unit": unit})).data
    assert metrics.mean_interval(data.y, data) == pytest.approx((low, high))
    response = association.Response(np.arange(len(data)), data.y)
    p_value = association.Tester(association.Binned(data), response).test(data.schema["high"].index).p_value
    assert -ndtri(p_value / 2) == pytest.approx(abs(t), rel=0.15)


def test_few_false_claims_under_weights_and_real_effects_found():
    def named(frame):
        data = prepare(frame, Choices(target="y", roles={"weight": "w", "unit": "home"})).data
        return [data.schema[column].name for column in Evidence(data).columns]

    assert sum(bool(named(households(seed))) for seed in range(60)) <= 6
    assert sum("high" in named(households(seed, effect=2)) for seed in range(10)) >= 9
