"""A plan against the best possible list, and its forecast against the truth: `python -m benchmarks.act [DRAWS]`.

Each design knows every row's true expected gain, so a list's true profit is a sum, with no luck in it.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import splitwood
from benchmarks.harness import TABLES
from core.arrays import Floats


@dataclass(frozen=True)
class Trial:
    frame: pd.DataFrame
    gains: Floats
    """What acting on each row truly earns, before its cost."""
    terms: dict[str, Any]
    asking: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Measured:
    best: float
    earned: float
    forecast: float
    is_in_range: bool
    share_acted: float


def _columns(rng: np.random.Generator, n_rows: int) -> tuple[pd.DataFrame, Floats]:
    """Eight columns, half of them noise, and a score with a slope, a step, a curve and an interaction."""
    frame = pd.DataFrame(rng.normal(size=(n_rows, 6)).round(2), columns=[*"abcdef"])
    frame["plan"], frame["region"] = rng.choice([*"xyz"], n_rows), rng.choice([*"nesw"], n_rows)
    a, b, c, is_x = frame["a"], frame["b"], frame["c"], frame["plan"] == "x"
    score = 0.9 * a + 1.0 * (b > 0.5) + 0.3 * c**2 + 0.7 * is_x + 0.6 * is_x * a
    return frame, (score - score.mean()).to_numpy()


def classes(
    rng: np.random.Generator, n_rows: int, shift: float = -1.8, slope: float = 1, **terms: Any
) -> Trial:
    frame, score = _columns(rng, n_rows)
    chances, terms = expit(shift + slope * score), {"cost": 10, "gain": 50} | terms
    frame["y"] = rng.binomial(1, chances)
    if terms["gain"] == "worth":
        frame["worth"] = rng.lognormal(3.7, 0.7, n_rows).round(2)
    return Trial(frame, chances * np.asarray(frame.get("worth", terms["gain"])), terms)


def number(rng: np.random.Generator, n_rows: int) -> Trial:
    frame, score = _columns(rng, n_rows)
    means = 30 * np.exp(score / 3)
    return Trial(frame.assign(y=rng.gamma(2, means / 2).round(2)), 0.3 * means, {"cost": 10, "gain": 0.3})


def rate(rng: np.random.Generator, n_rows: int) -> Trial:
    frame, score = _columns(rng, n_rows)
    frame["years"] = rng.uniform(0.2, 3, n_rows).round(2)
    means = (0.15 * np.exp(score / 2) * frame["years"]).to_numpy()
    return Trial(
        frame.assign(y=rng.poisson(means)), 40 * means, {"cost": 10, "gain": 40}, {"exposure": "years"}
    )


def survival(rng: np.random.Generator, n_rows: int) -> Trial:
    frame, score = _columns(rng, n_rows)
    hazards = 0.02 * np.exp(0.7 * score)
    lives, watched = rng.exponential(1 / hazards), rng.uniform(1, 36, n_rows)
    frame = frame.assign(months=np.minimum(lives, watched), y=(lives <= watched) * 1)
    asking = {"duration": "months", "horizon": 12}
    return Trial(frame, -40 * np.expm1(-12 * hazards), {"cost": 10, "gain": 40}, asking)


def uplift(rng: np.random.Generator, n_rows: int) -> Trial:
    frame, score = _columns(rng, n_rows)
    effects = (0.25 * (frame["d"] > 0.3) + 0.1 * (frame["plan"] == "y") - 0.03).to_numpy()
    treated = rng.random(n_rows) < 0.5
    chances = 0.05 + 0.5 * expit(score - 1) + effects * treated
    frame = frame.assign(arm=np.where(treated, "treated", "control"), y=rng.binomial(1, chances))
    return Trial(frame, 100 * effects, {"cost": 10, "gain": 100}, {"compare": "arm"})


DESIGNS: dict[str, Callable[[np.random.Generator], Trial]] = {
    "Two classes, 5,000 rows": lambda rng: classes(rng, 5_000),
    "Rare outcome (3%), 20,000 rows": lambda rng: classes(rng, 20_000, shift=-4.7, gain=300),
    "Worth from a column, 5,000 rows": lambda rng: classes(rng, 5_000, gain="worth"),
    "Budget for 5%, 5,000 rows": lambda rng: classes(rng, 5_000, budget=2_500),
    "Small table, 500 rows": lambda rng: classes(rng, 500),
    "Weak pattern, 5,000 rows": lambda rng: classes(rng, 5_000, shift=-1.5, slope=0.35),
    "A number, 5,000 rows": lambda rng: number(rng, 5_000),
    "A rate, 5,000 rows": lambda rng: rate(rng, 5_000),
    "Time to an event, 5,000 rows": lambda rng: survival(rng, 5_000),
    "Uplift, 10,000 rows": lambda rng: uplift(rng, 10_000),
    "Noise, 2,000 rows": lambda rng: classes(rng, 2_000, shift=-1.1, slope=0),
}


def measure(trial: Trial) -> Measured:
    plan = splitwood.analyse(trial.frame, "y", **trial.asking).plan(**trial.terms)
    values, cost = trial.gains - trial.terms["cost"], trial.terms["cost"]
    affordable = int(trial.terms.get("budget", cost * len(values)) // cost)
    best, earned = np.sort(values)[::-1][:affordable].clip(0).sum(), values[plan.rows.index].sum()
    return Measured(best, earned, plan.profit, plan.low <= earned <= plan.high, len(plan.rows) / len(values))


def print_telco() -> None:
    """A real table with assumed terms. Lists are priced by their rows' outcomes."""
    frame = pd.read_csv(TABLES / "telco_churn.csv")
    plan = splitwood.analyse(frame, "Churn").plan(cost=50, gain=("MonthlyCharges", 12), success=0.3)
    earned = 0.3 * 12 * frame["MonthlyCharges"] * (frame["Churn"] == "Yes") - 50
    chances = plan.ranking.filter(like="Chance").iloc[:, 0]
    lists = {
        "The list": plan.rows.index,
        "Over a half": chances.index[chances > 0.5],
        "Everyone": frame.index,
    }
    print(f"\nTelco: the forecast is {plan.profit:,.0f}.")
    for name, rows in lists.items():
        print(f"{name}: {len(rows):,} customers earn {earned[rows].sum():,.0f}.")


def main(n_draws: int) -> None:
    print("| Design | Of the best profit | Worst | Forecast's bias | Within 15% | In range | All or nobody |")
    print("| --- |" + " ---: |" * 6)
    for name, design in DESIGNS.items():
        runs = pd.DataFrame([measure(design(np.random.default_rng(seed))) for seed in range(n_draws)])
        shares, misses = runs["earned"] / runs["best"], runs["forecast"] - runs["earned"]
        figures = [
            f"{shares.mean():.0%}",
            f"{shares.min():.0%}",
            f"{misses.sum() / runs['earned'].sum():+.1%}",
        ]
        counts = [misses.abs() <= 0.15 * runs["earned"], runs["is_in_range"], runs["share_acted"] % 1 == 0]
        print(
            "|",
            " | ".join([name, *figures, *(f"{each.sum()}/{n_draws}" for each in counts)]),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
    if TABLES.exists():
        print_telco()
