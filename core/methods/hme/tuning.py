"""Short trial runs, which choose how far the experts may depart from the linear model, and the start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.weighting import variance_weights
from core.methods.hme.column_selection import free_columns
from core.methods.hme.em import Round, rounds
from core.methods.hme.problem import Problem
from core.methods.hme.starts import starting_gates
from core.runtime.threads import Progress, steps_of
from core.validation.plan import Pair, Plan

_N_FOLDS = 4
_ROWS_TO_JUDGE = 2_500
_WORK_TO_JUDGE = 30_000_000
_EARLY, _LATE = 8, 24
_TRIAL_ROUNDS = 12


@dataclass(frozen=True)
class Caution:
    ridge: float
    most_rounds: int | None = None
    """Set where further rounds did worse on unseen rows."""


@dataclass(frozen=True, eq=False)
class _Trial:
    """One fold, and the start that the other rows give."""

    seen: Problem
    unseen: Problem
    free: Ints
    gates: Floats

    @classmethod
    def of(cls, problem: Problem, pair: Pair, depth: int, seed: int) -> "_Trial":
        seen, unseen = map(problem.take, pair)
        free = free_columns(seen)
        return cls(seen, unseen, free, starting_gates(seen, free, depth, 0, np.random.default_rng(seed)))

    def losses(self, ridge: float, progress: Progress) -> list[Floats]:
        """Of the fold's rows, early and late."""
        run = _first_rounds(rounds(self.seen, self.free, self.gates, ridge), _LATE, progress)
        return [self.unseen.losses(mixture) for mixture, _ in (run[: _EARLY + 1][-1], run[-1])]


def choose_caution(
    data: Dataset, ridges: Sequence[float], depth: int, seed: int, progress: Progress
) -> Caution | None:
    """The most cautious choice within half a standard error of the best; None if none clearly beats a line."""
    problem, pairs = Problem.of(data, seed), Plan(data).folds(_N_FOLDS, seed)
    # Folds are tried until enough rows have been judged, or as many as a very wide table can afford.
    enough = min(_ROWS_TO_JUDGE, _WORK_TO_JUDGE / problem.design.width**2)
    before = np.cumsum([0, *(len(pair.test) for pair in pairs)])
    tried = [
        pair
        for pair, n_judged in zip(pairs, before, strict=False)
        if n_judged < enough and len(pair.train) > 1
    ]
    if not tried:
        return None
    trials = [_Trial.of(problem, pair, depth, seed) for pair in tried]
    linear = np.concatenate([each.unseen.losses(each.seen.lone_expert(depth)) for each in trials])
    judged = data.take(np.concatenate([pair.test for pair in tried]))
    is_worse = partial(_is_worse, judged)
    others, steps = list[Floats](), steps_of(progress, len(ridges) * len(trials))
    for ridge in ridges:
        others += [*np.hstack([each.losses(ridge, next(steps)) for each in trials])]
        # Once less caution has done harm, still less will not help.
        if len(others) > 2 and is_worse(
            min(others[-2:], key=judged.mean), min(others[:-2], key=judged.mean), 1
        ):
            break
    # Several choices get a try, and few rows give a poor standard error.
    margin = 2.3 + 8 / len(linear) ** 0.5
    sound = [place for place, losses in enumerate(others) if is_worse(linear, losses, margin)]
    if not sound:
        return None
    best = min(sound, key=lambda place: judged.mean(others[place]))
    ridge_place = next(place for place in sound if not is_worse(others[place], others[best], 0.5)) // 2
    overfits = is_worse(others[2 * ridge_place + 1], others[2 * ridge_place], 0.5)
    return Caution(ridges[ridge_place], _EARLY if overfits else None)


def choose_start(
    problem: Problem, free: Ints, depth: int, ridge: float, n_starts: int, seed: int, progress: Progress
) -> Floats:
    """The starting gates from which a few rounds reach the highest likelihood."""
    rng, trials = np.random.default_rng(seed), []
    for attempt, step in enumerate(steps_of(progress, n_starts)):
        gates = starting_gates(problem, free, depth, attempt, rng)
        _, likelihood = _first_rounds(rounds(problem, free, gates, ridge), _TRIAL_ROUNDS, step)[-1]
        trials.append((likelihood, gates))
    return max(trials, key=lambda trial: trial[0])[1]


def _first_rounds(run: Iterator[Round], most: int, progress: Progress) -> list[Round]:
    found = []
    for each in islice(run, most + 1):
        found.append(each)
        progress(len(found) / (most + 1))
    return found


def _is_worse(judged: Dataset, losses: Floats, rival: Floats, standard_errors: float) -> bool:
    excess = losses - rival
    mean = judged.mean(excess)
    error = (variance_weights(judged) @ (excess - mean) ** 2) ** 0.5 / judged.w.sum()
    return bool(mean > standard_errors * error + 1e-12)
