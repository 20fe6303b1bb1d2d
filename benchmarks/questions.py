"""Rate and survival trees with cross-validated pruning, beside R's rpart: `python -m benchmarks.questions [ROWS...]`.

Both choose their size by ten folds. Scores are on every fifth row: the Poisson deviance explained, or the concordance.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import kl_div

from benchmarks.harness import Case, generated, print_head, print_row, run_r, timed
from core import methods
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.arrays import Floats
from core.questions.lifetimes import concordance

_QUESTIONS = {
    "poisson": ({"kind": "rate", "exposure": "time"}, "cbind(time, y)"),
    "exp": ({"kind": "survival", "duration": "time"}, "survival::Surv(time, y)"),
}
_RPART = """library(rpart)
run <- timed(function() {{
  fit <- rpart({response} ~ ., train, method = "{method}", cp = 0.0005, maxcompete = 0, maxsurrogate = 0)
  prune(fit, fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"]) }})
cat(run$seconds, predict(run$result, test))"""


def table(n_rows: int, method: str) -> Case:
    """Friedman's function as the log of a rate."""
    frame, rng = generated(n_rows, "regression", 10).frame, np.random.default_rng(1)
    rate, watched = 0.4 * np.exp((frame["y"] - frame["y"].mean()) / 7), rng.uniform(0.1, 3, n_rows)
    lives = rng.exponential(1 / rate)
    if method == "poisson":
        frame = frame.assign(time=watched, y=rng.poisson(rate * watched))
    else:
        frame = frame.assign(time=np.minimum(lives, watched), y=(lives <= watched) * 1)
    return Case(method, frame, "y", "regression")


def score(method: str, test: pd.DataFrame, predicted: Floats) -> float:
    time, events = test[["time", "y"]].to_numpy(np.float64).T
    if method == "exp":
        return concordance(time, events, predicted, np.ones(len(test)))[0]
    return float(
        1 - kl_div(events, predicted * time).sum() / kl_div(events, time * events.sum() / time.sum()).sum()
    )


def compare(n_rows: int, method: str) -> None:
    (question, response), (train, test) = _QUESTIONS[method], table(n_rows, method).split()
    data = prepare(train, Choices(target="y", question=dict(question))).data
    methods.get("tree").fit(data.sample(500))
    seconds, model = timed(lambda: methods.get("tree").fit(data, {"prune": "min"}))
    ours = model.predict(test) / getattr(data.outcome.recast, "scale", 1)
    peer_seconds, *theirs = run_r(_RPART.format(response=response, method=method), train=train, test=test)
    scores = score(method, test, ours), score(method, test, np.array(theirs))
    print_row(method, len(train), seconds, peer_seconds, peer_seconds / seconds, *scores)


if __name__ == "__main__":
    print_head("Question", "Rows", "Seconds", "rpart's", "Times faster", "Score", "rpart's")
    for size in map(int, sys.argv[1:] or ["5000", "50000"]):
        for name in _QUESTIONS:
            compare(size, name)
