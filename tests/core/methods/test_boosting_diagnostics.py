import numpy as np
import pytest
from sklearn import metrics

from core.data import generated
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.boosting import BOOSTING, diagnostics
from core.runtime.threads import quiet
from core.validation.crossfit import CrossFit
from core.validation.plan import Plan


def rows_of(frame, positive=None):
    return Dataset.from_frame(frame, frame.columns[-1], positive=positive)


@pytest.fixture(scope="module")
def wave():
    return rows_of(generated.sine())


def test_each_frames_tree_is_the_mean_of_the_residuals_drawn_beside_it(wave):
    model, plane = BOOSTING.fit(wave, {"tune": False}), Plane.through(wave, [0])
    film = diagnostics.film(model, wave, plane, len(wave))
    assert (film.stages[0], film.stages[-1]) == (1, model.n_stages)
    for stage, residuals, drawn in zip(film.stages, film.residuals, film.corrections, strict=True):
        tree = model.member(stage)
        leaves = tree.apply(wave.X)
        means = [residuals[leaves == leaf].mean() for leaf in tree.apply(plane.grid())]
        assert drawn == pytest.approx(means, abs=1e-5)


@pytest.mark.parametrize("positive", [0, 1])
def test_the_film_ends_on_the_model_and_corrects_toward_the_class_of_interest(positive):
    frame = generated.moons()
    data = rows_of(frame, rows_of(frame).outcome.classes[positive])
    model, plane = BOOSTING.fit(data), Plane.through(data, [0, 1], 9)
    film = diagnostics.film(model, data, plane, len(data))
    assert film.fits[-1] == pytest.approx(plane.surface(model.estimate))
    assert film.residuals[0] == pytest.approx(data.interest - data.interest.mean())
    assert (np.sign(film.corrections[0]) == np.sign(film.fits[0, ..., positive] - data.interest.mean())).all()


def crossed(data, settings):
    return CrossFit.of(lambda seen, *_: BOOSTING.fit(seen, settings), data, Plan(data).pairs)


def test_the_curve_runs_from_guessing_to_the_cross_fitted_loss():
    cross = crossed(rows_of(generated.moons()), {})
    assert len({fold.model.n_stages for fold in cross}) > 1
    assert diagnostics.cross_curve(cross).losses[[0, -1]] == pytest.approx(
        [metrics.log_loss(cross.judged.y, chances) for chances in (cross.guesses, cross.estimates)]
    )


def test_smaller_rates_take_more_stages_and_the_users_own_rate_is_among_them(wave):
    trials, n_rows = diagnostics.rate_trials(
        wave, {"learning_rate": 0.5, "early_stopping": False}, 0.5, quiet
    )
    assert [trial.rate for trial in trials] == [0.03, 0.1, 0.3, 0.5, 1]
    assert trials[0].best > trials[1].best > trials[-1].best
    assert trials[1].best == BOOSTING.fit(wave, {"tune": False}).n_stages
    assert n_rows == len(wave)


def test_a_quantile_is_judged_by_its_own_loss(wave):
    cross = crossed(wave, {"loss": "quantile", "alpha": 0.8})
    check = diagnostics.check_quantile(0.8, wave, cross)
    assert check.saved == pytest.approx(
        metrics.d2_pinball_score(cross.judged.y, cross.estimates[:, 0], alpha=0.8), abs=5e-3
    )
    assert check.below == (cross.judged.y <= cross.estimates[:, 0]).mean() == pytest.approx(0.8, abs=0.1)
    assert check.beats_guessing


@pytest.mark.parametrize("place", [0, 1])
def test_a_tree_is_read_toward_either_class_and_its_first_root_is_plainly_zero(place):
    data = rows_of(generated.moons())
    tree = diagnostics.corrections(BOOSTING.fit(data, {"tune": False}), 1, place)
    steps = tree.value[tree.apply(data.X), 0]
    assert steps[data.y == place].mean() > 0 > steps[data.y != place].mean()
    assert tree.value[0, 0] == 0
