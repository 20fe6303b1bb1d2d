"""Whether Findings is right: `python -m benchmarks.answers [tuning|aside|all] [draws]`.

R's partykit (`ctree`) stands beside it where Rscript has that package.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import product

import duckdb
import numpy as np
import pandas as pd
from scipy import stats

import splitwood
from benchmarks import answer_tables
from benchmarks.harness import Case, run_r
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.arrays import Floats
from core.validation.metrics import row_losses
from splitwood.result import Result

_MOST_SHUFFLED_ROWS = 1_500
_POPULATION = 50_000


def named(found: Result) -> set[str]:
    return {name for driver in found.drivers for name in (driver.column, *driver.shared_with)}


def plain_p_value(x: pd.Series, y: pd.Series, task: str) -> float:
    """What an analyst would run: a chi-square test, an analysis of variance, or a correlation."""
    x, y = x[x.notna()], y[x.notna()]
    is_number = x.dtype.kind in "iuf"
    if x.nunique() < 2 or y.nunique() < 2:
        return 1.0
    if task == "regression" and is_number:
        return float(stats.pearsonr(x, y).pvalue)
    if task == "regression" or is_number:
        values, levels = (x, y) if is_number else (y, x)
        return float(stats.f_oneway(*(part for _, part in values.groupby(levels))).pvalue)
    return float(stats.chi2_contingency(pd.crosstab(x, y)).pvalue)


def ctree_columns(cases: list[Case]) -> list[set[str]] | None:
    """The columns that each table's conditional inference tree splits on."""
    frames = {
        f"d{place}": case.frame.drop(columns=case.target)
        .set_axis(range(case.frame.shape[1] - 1), axis=1)
        .assign(y=case.frame[case.target])
        for place, case in enumerate(cases)
    }
    script = f"""suppressMessages(library(partykit))
    for (place in 0:{len(cases) - 1}) {{
      d <- get(paste0("d", place))
      d[] <- lapply(d, function(x) if (nlevels(x) > 12) as.integer(x) else x)  # It tries every subset of levels.
      tree <- ctree(y ~ ., d)
      inner <- setdiff(nodeids(tree), nodeids(tree, terminal=TRUE))
      for (node in nodeapply(tree, inner)) cat(sub("X", "", names(tree$data)[split_node(node)$varid]), "")
      cat("-1 ")
    }}"""
    try:
        printed = iter(run_r(script, **frames))
    except (OSError, subprocess.CalledProcessError):
        return None
    predictors = (case.frame.columns.drop(case.target) for case in cases)
    return [{names[int(place)] for place in iter(printed.__next__, -1)} for names in predictors]


def share(label: str, target: str, ours: list[bool], theirs: list[bool] | None = None) -> None:
    peer = f"; ctree {np.mean(theirs):.1%}" if theirs else ""
    print(f"{label}: {np.mean(ours):.1%} of {len(ours)} (target {target}){peer}", flush=True)


def real_drivers(cases: list[Case]) -> None:
    ours, theirs, same = [], [], []
    peer = ctree_columns(cases)
    for place, case in enumerate(cases):
        found = splitwood.analyse(case.frame, case.target)
        study = prepare(case.frame, Choices(target=case.target))
        for name in study.schema.names:
            if plain_p_value(case.frame[name], case.frame[case.target], case.task) * len(study.schema) < 0.01:
                ours.append(name in named(found))
                theirs += [] if peer is None else [name in peer[place]]
                if not ours[-1]:
                    print(f"  missed: {name} in {case.name}")
        again = splitwood.analyse(case.frame.sample(frac=1, random_state=0), case.target)
        same.append(
            (found.headline, found.groups, found.drivers) == (again.headline, again.groups, again.drivers)
        )
    share("A column tied to the outcome in a plain test is named", "97%", ours, theirs)
    share("The answer is the same after the rows are reordered", "100%", same)


def shuffled(cases: list[Case], n_draws: int) -> Iterator[Case]:
    """Real predictors, with the real outcome shuffled, or with a rare, skewed or many-class one."""
    for (place, case), draw in product(enumerate(cases), range(n_draws)):
        rng = np.random.default_rng([place, draw])
        frame = case.frame.sample(min(len(case.frame), _MOST_SHUFFLED_ROWS), random_state=draw)
        n_rows = len(frame)
        outcomes = (
            rng.permutation(frame[case.target].to_numpy()),
            rng.permutation(n_rows) < max(0.03 * n_rows, 3),
            rng.lognormal(0, 2, n_rows),
            np.char.add("class ", np.minimum(rng.geometric(0.35, n_rows), 8).astype(str)),
        )
        yield Case(case.name, frame.assign(**{case.target: outcomes[draw % 4]}), case.target, case.task)


def false_claims(cases: list[Case], n_draws: int) -> None:
    noise = list(shuffled(cases, n_draws))
    claims = [splitwood.analyse(case.frame, case.target).has_pattern for case in noise]
    share(
        "A pattern is claimed on a shuffled outcome",
        "5% at most",
        claims,
        [*map(bool, ctree_columns(noise) or ())],
    )
    padded = []
    for (place, case), draw in product(enumerate(cases), range(n_draws // 2)):
        rng, frame = (
            np.random.default_rng([place, draw, 1]),
            case.frame.sample(min(len(case.frame), _MOST_SHUFFLED_ROWS), random_state=0),
        )
        others = frame.drop(columns=case.target).columns
        decoys = {f"noise_{k}": rng.permutation(frame[rng.choice(others)].to_numpy()) for k in range(10)}
        padded.append(Case(case.name, frame.assign(**decoys), case.target, case.task))

    def has_noise(names: set[str]) -> bool:
        return any(name.startswith("noise_") for name in names)

    ours = [has_noise(named(splitwood.analyse(case.frame, case.target))) for case in padded]
    share(
        "One of ten noise columns is named beside the real ones",
        "5% at most",
        ours,
        [*map(has_noise, ctree_columns(padded) or ())],
    )


SIGNALS: dict[str, Callable[[Floats], Floats]] = {
    "step": lambda x: 1.0 * (x[0] > 0.5),
    "slopes": lambda x: 0.5 * x[0] + 0.3 * x[1] + 0.2 * x[2],
    "corner": lambda x: 1.5 * ((x[0] > 0) & (x[1] > 0)),
}


def simulated(kind: str, signal: str, rng: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
    """A population, and each row's true rate or mean."""
    x = rng.normal(size=(8, _POPULATION))
    effect = SIGNALS[signal](x)
    if kind == "number":
        truth, y = effect, effect + rng.normal(size=_POPULATION)
    elif kind == "skewed":
        truth, y = np.exp(effect + 0.5), np.exp(effect + rng.normal(size=_POPULATION))
    else:
        truth = 1 / (1 + np.exp((3 if kind == "rare" else 1) - effect))
        y = (rng.random(_POPULATION) < truth).astype(int)
    return pd.DataFrame(x.T).add_prefix("x").assign(y=y), truth


def ranges(n_draws: int) -> None:
    groups, widths, scores = [], [], []
    kinds = ("rate", "rare", "number", "skewed")
    for place, (kind, signal, n_rows, _) in enumerate(product(kinds, SIGNALS, (150, 1_000), range(n_draws))):
        population, truth = simulated(kind, signal, np.random.default_rng(place))
        frame, new = population[:n_rows], population[n_rows:]
        if frame["y"].nunique() < 2:
            continue
        found = splitwood.analyse(frame, "y")
        if found.has_pattern:
            top = found.groups[0]
            true_rate = (
                duckdb.from_df(population.assign(truth=truth)).filter(top.sql).mean("truth").fetchall()[0][0]
            )
            own = duckdb.from_df(frame).filter(top.sql).df()["y"]
            is_class = kind in ("rate", "rare")
            plain = (
                stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
                if is_class
                else stats.ttest_1samp(own, 0).confidence_interval()
            )
            groups.append(top.low <= true_rate <= top.high)
            widths.append((top.high - top.low) / (plain.high - plain.low))
        data = prepare(frame, Choices(target="y")).data
        X, y = data.schema.encode(new), data.outcome.encode(new["y"])
        losses = [
            row_losses(data.outcome, y, each).mean()
            for each in (found.model.estimate(X), np.tile(data.baseline, (len(y), 1)))
        ]
        scores.append(found.score.low <= 1 - losses[0] / losses[1] <= found.score.high)
    share("The top group's range holds its true rate", "90%", groups)
    print(f"  at {np.mean(widths):.2f} times the plain width on average (target 1.6 at most)")
    share("The score's range holds the model's true score", "90%", scores)


def main() -> None:
    half, n_draws = (*sys.argv[1:2], "all")[0], int((*sys.argv[2:3], "8")[0])
    cases = list(answer_tables.cases(half))
    real_drivers(cases)
    false_claims(cases, n_draws)
    ranges(n_draws)


if __name__ == "__main__":
    main()
