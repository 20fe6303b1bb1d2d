"""PRIM beside the EMA workbench: the time to find a box, and the box's quality on held-out rows.

The ratio is for our whole default fit (encoding, cross-validation, tidying and up to three boxes) against the
workbench's first box, which has no cross-validation. "One box" is ours with `max_boxes=1`. `--full` adds the
time for a million rows.
"""

import sys
import warnings
from functools import partial
from typing import Any

import pandas as pd
from ema_workbench.analysis import prim as peer
from ema_workbench.analysis.scenario_discovery_util import _in_box

import core
from benchmarks.harness import (
    Case,
    generated,
    geometric_mean,
    numeric,
    print_head,
    print_row,
    real_tables,
    timed,
)
from core.data.outcome import Outcome

_REAL = ("bryant_lempert_2010", "spam", "telco_churn")


def _peer_box(predictors: pd.DataFrame, is_case: Any) -> Any:
    return peer.Prim(predictors, is_case, threshold=0.0, peel_alpha=0.05, mass_min=0.05).find_box()


def _compare(case: Case) -> float:
    train, test = (numeric(part).dropna().reset_index(drop=True) for part in case.split())
    seconds, model = timed(partial(core.fit, "prim", train, case.target, case.task))
    one_box, _ = timed(partial(core.fit, "prim", train, case.target, case.task, max_boxes=1))
    outcome: Outcome = model.outcome
    is_case, held_is_case = (outcome.encode(part[case.target]) == outcome.positive for part in (train, test))
    predictors, held = (part.drop(columns=case.target).astype(float) for part in (train, test))
    peer_seconds, box = timed(partial(_peer_box, predictors, is_case))

    # The workbench leaves the choice of box to its user, so take its box that is nearest to ours in size.
    step = (box.peeling_trajectory["mass"] - model.n_rows[0] / len(train)).abs().argmin()
    ours, theirs = model.rules()[0].mask(model.schema.encode(test)), _in_box(held, box.box_lims[step])
    figures = [
        float(value) for inside in (ours, theirs) for value in (inside.mean(), held_is_case[inside].mean())
    ]
    print_row(
        case.name,
        len(train),
        predictors.shape[1],
        seconds,
        one_box,
        peer_seconds,
        peer_seconds / seconds,
        *figures,
    )
    return peer_seconds / seconds


def main() -> None:
    warnings.simplefilter("ignore")
    core.fit("prim", generated(500, "classification").frame, "y")
    print_head(
        "table",
        "rows",
        "columns",
        "seconds",
        "one box",
        "EMA seconds",
        "ratio",
        "support",
        "density",
        "EMA support",
        "EMA density",
    )
    cases = [generated(25_000, "classification"), *(case for case in real_tables() if case.name in _REAL)]
    ratios = [_compare(case) for case in cases]
    print()
    for n_rows in (10_000, 100_000, *([1_000_000] if "--full" in sys.argv else [])):
        seconds, _ = timed(partial(core.fit, "prim", generated(n_rows, "regression").frame, "y"))
        print(f"{n_rows:,} x 20: {seconds:.3f} s")
    print(
        f"At 20,000 x 20: {ratios[0]:.1f}x. Geometric mean {geometric_mean(ratios):.1f}x, worst {min(ratios):.1f}x."
    )


if __name__ == "__main__":
    main()
