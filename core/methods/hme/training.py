"""Fitting a mixture: trial runs on a sample, then EM to the end."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from core.data.dataset import Dataset
from core.data.design_matrix import design_width
from core.errors import InputError
from core.methods.hme.column_selection import free_columns
from core.methods.hme.em import Round, linear_likelihood, rounds
from core.methods.hme.mixture import Mixture
from core.methods.hme.model import MixtureModel
from core.methods.hme.problem import Problem
from core.methods.hme.settings import PARAMS
from core.methods.hme.tuning import Caution, choose_caution, choose_start
from core.methods.linear import reserve_design, rows_that_fit
from core.model import FirstLook, Method
from core.params import Settings
from core.runtime.threads import Progress, part_of

_RIDGES = (30.0, 3.0, 0.3, 0.01)
_KEPT_ROUNDS = frozenset(np.geomspace(1, 2_000, 45).round().astype(int).tolist()) | {0}


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> MixtureModel:
    depth, sample = settings["depth"], data.sample(_rows_to_fit(data, settings), seed)
    reserve_design(sample, _columns_of_nodes(data, depth))
    caution = _caution(sample, settings, seed, part_of(progress, 0, 0.35))
    if caution is None:
        # One expert is cheap, so it need not make do with the sample.
        sample = data.sample(max(len(sample), rows_that_fit(data)), seed)
        reserve_design(sample)
        problem = Problem.of(sample, seed)
        history = {0: problem.lone_expert(depth)}
        likelihoods = [linear_likelihood(problem)]
    else:
        problem = Problem.of(sample, seed)
        trial = problem.take(np.random.default_rng(seed).permutation(len(sample))[: _trial_rows(data)])
        free = free_columns(problem)
        gates = choose_start(
            trial, free, depth, caution.ridge, settings["n_init"], seed, part_of(progress, 0.35, 0.5)
        )
        most = min(settings["max_iter"], caution.most_rounds or settings["max_iter"])
        history, likelihoods = _run(
            rounds(problem, free, gates, caution.ridge), most, part_of(progress, 0.5, 1)
        )
    return MixtureModel(
        data.schema,
        data.outcome,
        problem.design,
        problem.centre,
        problem.scale,
        history,
        np.array(likelihoods) - np.log(problem.scale),
        np.average(history[max(history)].weights(problem.Z), axis=1, weights=sample.weights),
        caution.ridge if caution else None,
        sample.n_cases(),
    )


def _caution(data: Dataset, settings: Settings, seed: int, progress: Progress) -> Caution | None:
    if settings["ridge"] != "auto":
        return Caution(settings["ridge"])
    trial = data.sample(_trial_rows(data), seed)
    caution = choose_caution(trial, _RIDGES, settings["depth"], seed, part_of(progress, 0, 0.7))
    if caution is None and len(data) > 2 * len(trial):
        # A gain that the sample is too small to show may show on all the rows.
        return choose_caution(data, _RIDGES[1:2], settings["depth"], seed, part_of(progress, 0.7, 1))
    return caution


def _run(run: Iterator[Round], most: int, progress: Progress) -> tuple[dict[int, Mixture], list[float]]:
    history, likelihoods = {}, []
    for at, (mixture, likelihood) in enumerate(islice(run, most + 1)):
        progress(at / most)
        likelihoods.append(likelihood)
        history[at] = mixture
        if at - 1 not in _KEPT_ROUNDS:
            history.pop(at - 1, None)
    return history, likelihoods


def _trial_rows(data: Dataset) -> int:
    return max(_affordable(data) // 8, 2_000)


def _affordable(data: Dataset) -> int:
    """The rows that a fit takes in some seconds. A row costs the design's width squared, and more by class."""
    width, n_classes = design_width(data), data.outcome.width
    return int(np.clip(4e8 / (width * (width + 200 * n_classes * (n_classes > 2))), 5_000, 100_000))


def _columns_of_nodes(data: Dataset, depth: int) -> int:
    """What the gates and experts hold for each row: their estimates, weights and posteriors."""
    return (6 + data.outcome.width) * 2**depth


def _rows_to_fit(data: Dataset, settings: Settings) -> int:
    most = rows_that_fit(data, _columns_of_nodes(data, settings["depth"]))
    if not settings["all_rows"]:
        return min(most, _affordable(data))
    if len(data) > 3 * most:
        raise InputError(
            f"With these columns and this depth, memory allows a fit to {3 * most:,} rows, not to all "
            f'{len(data):,}. Turn "Fit every row" off, or use fewer columns or levels of gates.'
        )
    return len(data)


_FIRST_LOOK = FirstLook(3_000, {"ridge": 3, "n_init": 2, "max_iter": 30}, least_rows_a_column=4)
HME = Method("hme", "Mixture of experts", PARAMS, _train, _FIRST_LOOK)
