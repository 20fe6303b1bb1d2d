"""One small table for each question, in which `kind` drives the answer and `noise` does not."""

import numpy as np
import pandas as pd

CHOICES = {
    "rate": {"kind": "rate", "exposure": "span"},
    "survival": {"kind": "survival", "duration": "span"},
    "difference": {"kind": "difference", "column": "arm"},
}
ARGUMENTS = {"rate": {"exposure": "span"}, "survival": {"duration": "span"}, "difference": {"compare": "arm"}}


def table(question, n_rows=1_200, seed=0, effect=1.0):
    """Few distinct values, so that equal rows can be counted. With an `effect` of 0, `kind` drives nothing."""
    rng = np.random.default_rng(seed)
    is_b, span = rng.random(n_rows) < 0.3, rng.integers(1, 7, n_rows)
    frame = pd.DataFrame({"kind": np.where(is_b, "b", "a"), "noise": rng.integers(0, 12, n_rows)})
    rates = 0.1 * (1 + 2 * effect * is_b)
    if question == "rate":
        return frame.assign(span=span, y=rng.poisson(rates * span))
    if question == "survival":
        lives = np.ceil(rng.exponential(1 / rates)).astype(int)
        return frame.assign(span=np.minimum(lives, span), y=(lives <= span) * 1)
    is_treated = rng.random(n_rows) < 0.4
    chances = 0.2 + is_treated * (0.05 + 0.45 * effect * is_b)
    return frame.assign(arm=np.where(is_treated, "treated", "control"), y=(rng.random(n_rows) < chances) * 1)
