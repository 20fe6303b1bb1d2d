"""The mixture's parameters, and the fit: trial runs on a sample, then EM to the end."""

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.design import design_width
from core.errors import InputError
from core.linear import rows_that_fit
from core.methods.hme.em import Problem, expect, rounds
from core.methods.hme.mixture import Mixture
from core.methods.hme.model import MixtureModel
from core.methods.hme.tuning import Caution, choose_caution, choose_start
from core.model import Method
from core.params import Param, Settings
from core.threads import Progress, part_of

PARAMS = (
    Param(
        "depth",
        "Levels of gates",
        "Each level doubles the experts: 2, 4, 8 or 16.",
        2,
        low=1,
        high=4,
        whole=True,
        stops=(1, 2, 3, 4),
        main=True,
    ),
    Param(
        "ridge",
        "Caution",
        "How strongly each expert is drawn towards the one linear model, and each gate towards an even split "
        "(the ridge penalty). Automatic picks it on rows set aside, and keeps one expert if more do no better.",
        "auto",
        choices={"auto": "Automatic"},
        low=1e-4,
        high=1e6,
        stops=(0.01, 0.1, 0.3, 1, 3, 10, 30, 100),
    ),
    Param(
        "max_iter",
        "Most rounds",
        "The most rounds of expectation-maximisation (EM). It stops sooner once the fit no longer improves.",
        100,
        low=1,
        high=2_000,
        whole=True,
        stops=(10, 25, 50, 100, 200, 500),
    ),
    Param(
        "n_init",
        "Starts to try",
        "Each start is another tree's partition of the rows. The most promising one is run to the end.",
        4,
        low=1,
        high=50,
        whole=True,
        stops=(1, 2, 4, 8, 16),
    ),
    Param(
        "all_rows",
        "Fit every row",
        "A very large table is otherwise sampled: to 100,000 rows, or fewer if it has very many columns or classes.",
        False,
    ),
)

_RIDGES = (30.0, 3.0, 0.3, 0.01)
_TOLERANCE = 5e-5
"""The least rise in the likelihood per row for which EM goes on."""
_KEPT_ROUNDS = frozenset(np.geomspace(1, 2_000, 45).round().astype(int).tolist()) | {0}


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> MixtureModel:
    depth, sample = settings["depth"], data.sample(_rows_to_fit(data, settings), seed)
    caution = _caution(sample, settings, seed, part_of(progress, 0, 0.35))
    if caution is None:
        # One expert is cheap, so it need not make do with the sample.
        problem = Problem.of(data.sample(max(len(sample), rows_that_fit(data, 6 * 2**depth)), seed), seed)
        history = {0: problem.lone_expert(depth)}
        likelihoods = [expect(problem, history[0], 0.0)[1]]
    else:
        problem = Problem.of(sample, seed)
        trial = problem.take(np.random.default_rng(seed).permutation(len(sample))[: _trial_rows(data)])
        gates = choose_start(
            trial, depth, caution.ridge, settings["n_init"], seed, part_of(progress, 0.35, 0.5)
        )
        most = min(settings["max_iter"], caution.most_rounds or settings["max_iter"])
        history, likelihoods = _run(problem, gates, caution.ridge, most, part_of(progress, 0.5, 1))
    return MixtureModel(
        data.schema,
        data.outcome,
        problem.design,
        problem.centre,
        problem.scale,
        history,
        np.array(likelihoods) - np.log(problem.scale),
        history[max(history)].weights(problem.Z).mean(axis=1),
        caution.ridge if caution else None,
        len(problem.Z),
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


def _run(
    problem: Problem, gates: Floats, ridge: float, most: int, progress: Progress
) -> tuple[dict[int, Mixture], list[float]]:
    history, likelihoods = {}, []
    for at, (mixture, likelihood) in enumerate(rounds(problem, gates, ridge)):
        progress(at / most)
        likelihoods.append(likelihood)
        is_last = at == most or (at > 5 and likelihood - likelihoods[-2] < _TOLERANCE)
        if is_last or at in _KEPT_ROUNDS:
            history[at] = mixture
        if is_last:
            break
    return history, likelihoods


def _trial_rows(data: Dataset) -> int:
    return max(_affordable(data) // 8, 2_000)


def _affordable(data: Dataset) -> int:
    """The rows that a fit takes in some seconds. A row costs the design's width squared, and more by class."""
    width, n_classes = design_width(data), data.outcome.width
    return int(np.clip(4e8 / (width * (width + 200 * n_classes * (n_classes > 2))), 5_000, 100_000))


def _rows_to_fit(data: Dataset, settings: Settings) -> int:
    most = rows_that_fit(data, more_columns=6 * 2 ** settings["depth"])
    if not settings["all_rows"]:
        return min(most, _affordable(data))
    if len(data) > 3 * most:
        raise InputError(
            f"With these columns and this depth, memory allows a fit to {3 * most:,} rows, not to all "
            f'{len(data):,}. Turn "Fit every row" off, or use fewer columns or levels of gates.'
        )
    return len(data)


HME = Method("hme", "Mixture of experts", PARAMS, _train, first_look_rows=1_000)
