"""MARS beside R's earth: held-out accuracy, and time at equal settings.

    python -m benchmarks.mars [--full]

Both run on one thread, from a data frame to a fitted model, with a logistic refit for classes. earth takes
no missing values, so both get each gap filled beforehand, outside the timing. earth fits one logistic
model for each of many classes. Its default fits of degree 2 to the largest tables need --full.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import core
from benchmarks import harness
from benchmarks.harness import Case
from core.model import Model
from core.runtime.threads import single_thread

EQUAL = {"max_terms": 41, "min_gain": 0.001}
_EARTH = """
suppressMessages(library(earth)); options(warn = -1)
if ({is_class}) rows$y <- factor(rows$y)
held <- seq_len(nrow(rows)) %% 5 == 0; train <- rows[!held, ]; test <- rows[held, ]
family <- if ({is_class}) list(family = binomial)
score <- function(model) {{
  if ({is_class}) mean(as.character(predict(model, test, type = "class")) == as.character(test$y))
  else 1 - mean((predict(model, test) - test$y)^2) / mean((mean(train$y) - test$y)^2)
}}
equal <- timed(function() earth(y ~ ., train, degree = {degree}, nk = {max_terms}, thresh = {min_gain},
                                glm = family, Get.leverages = FALSE))
default <- if ({defaults}) score(earth(y ~ ., train, degree = {degree}, glm = family)) else NaN
cat(equal$seconds, score(equal$result), default)
"""


def without_gaps(case: Case) -> Case:
    """Dates as days, a missing number as the median, a missing level as a level; the outcome named y."""
    frame = case.frame.copy()
    for name, values in case.frame.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            frame[name] = values.astype(object).fillna("(missing)").astype("category")
        else:
            numbers = harness.numeric(values.to_frame())[name]
            frame[name] = numbers.fillna(numbers.median())
    names = ["y" if name == case.target else f"x{place}" for place, name in enumerate(frame)]
    return replace(case, frame=frame.set_axis(names, axis=1), target="y")


def score(model: Model, case: Case) -> float:
    """Accuracy, or R² against the training mean."""
    train, test = case.split()
    predicted, truth = model.predict(test), test["y"].to_numpy()
    if case.task == "classification":
        return float(np.mean(predicted == truth))
    return float(1 - np.mean((predicted - truth) ** 2) / np.mean((train["y"].mean() - truth) ** 2))


def cases(full: bool) -> Iterator[Case]:
    yield from harness.real_tables(least_rows=100)
    for n_rows in (1_000, 20_000, 200_000) if full else (1_000, 20_000):
        yield harness.generated(n_rows, "regression")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add earth's slowest cases")
    full = parser.parse_args().full
    heads = ["table", "rows", "degree", "ours, s", "earth, s", "times faster", "our score", "earth's"]
    harness.print_head(*heads, "ours by default", "earth's by default")
    ratios, leads, default_leads = [], [], []
    for case in map(without_gaps, cases(full)):
        for degree in (1, 2):
            fit = partial(core.fit, "mars", case.split()[0], "y", case.task, degree=degree)
            with single_thread():
                fit(max_terms=5)
                seconds, model = harness.timed(partial(fit, **EQUAL))
            is_class = str(case.task == "classification").upper()
            defaults = str(full or degree == 1 or len(case.frame) < 40_000).upper()
            script = _EARTH.format(is_class=is_class, degree=degree, defaults=defaults, **EQUAL)
            their_seconds, theirs, their_default = harness.run_r(script, rows=case.frame)
            ours, our_default = score(model, case), score(fit(), case)
            ratios.append(their_seconds / seconds)
            leads.append(ours - theirs)
            default_leads.append(our_default - their_default)
            timings = (seconds, their_seconds, ratios[-1])
            harness.print_row(
                case.name, len(case.frame), degree, *timings, ours, theirs, our_default, their_default
            )
    for name, values in (("equal settings", leads), ("defaults", default_leads)):
        print(f"Lead in score at {name}: median {np.nanmedian(values):+.4f}, worst {np.nanmin(values):+.4f}")
    print(f"Times faster: geometric mean {harness.geometric_mean(ratios):.1f}, worst {min(ratios):.1f}")


if __name__ == "__main__":
    main()
