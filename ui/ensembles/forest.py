"""The picture and tabs of the Random forest page. Comparisons refit smaller forests, once each."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core import wording
from core.analysis.study import Study
from core.arrays import Floats
from core.explain.importance import Importance, cross_importance
from core.explain.plane import Plane
from core.methods.forest import diagnostics, trials
from core.methods.forest.averaging import Averaging
from core.methods.forest.trials import Trial
from core.params import Settings
from core.runtime.threads import Progress, part_of
from core.validation.plan import Plan
from core.validation.staged_error import misses
from ui.ensembles import bagging
from ui.explain import panels
from ui.shell import cache, fits, flow
from ui.shell.fits import Fit
from ui.widgets import charts, controls, text
from views import phrases
from views.ensembles import forest

_ONE_COLUMN = "With only one column there is nothing to draw from, so this forest is the same as bagging."


def _deep_tree(fit: Fit) -> Fit:
    return replace(fit, method=trials.DEEP_TREE, settings={})


def deep_tree(fit: Fit) -> tuple[str, float]:
    """The name and the error of the tree that the picture sets beside the forest."""
    cross = _deep_tree(fit).cross
    return "one deep tree", cross.judged.mean(misses(fit.study.outcome, cross.judged.y, cross.estimates))


def finding(fit: Fit) -> None:
    n_tried, n_columns = fit.model.max_features, len(fit.study.schema)
    rest = "Each split tries every column, as in bagging."
    if n_tried < n_columns:
        rest = f"To make the trees differ, each split may use only a random {n_tried:,} of the {n_columns:,} columns."
    bagging.finding(fit, rest, deep_tree(fit))


def picture(fit: Fit, plane: Plane) -> None:
    study, model = fit.study, fit.model
    alone, together = _deep_tree(fit).surface(plane), fit.surface(plane)
    caption = "The tree on the left sees every row and column, and is not pruned."
    figure = forest.beside_one_tree(plane, alone, together, model.n_trees, study.data)
    title = f"One deep tree and a random forest: {phrases.subject(study.outcome)}"
    charts.show(figure, "forest", title, f"{caption} {flow.slice_caption(fit, plane)}")


def _trial_study(fit: Fit) -> Study:
    return fits.sampled(fit.study, trials.most_rows(fit.study.data))


def _trial_settings(fit: Fit) -> Settings:
    """The model's own, with what it chose, but for the columns tried."""
    growth = fit.model.growth
    settings = {name: value for name, value in fit.settings.items() if name != "max_features"}
    criterion = {"criterion": growth.criterion} if fit.study.outcome.is_class else {}
    return (
        settings | criterion | {"min_samples_leaf": growth.min_samples_leaf, "subsample": fit.model.subsample}
    )


def _trial(fit: Fit, n_tried: int) -> Trial:
    study, settings = _trial_study(fit), _trial_settings(fit)
    return cache.result(
        (study.key, "forest trial", settings, n_tried),
        partial(Trial.of, study.data, settings, n_tried),
        f"Growing a forest that tries {wording.count(n_tried, 'column')}",
    )


def _unseen(fit: Fit, trial: Trial) -> Averaging:
    study, settings = _trial_study(fit), _trial_settings(fit)
    key = (study.key, "forest trial", settings, trial.n_tried, "unseen")
    return cache.result(key, partial(trial.unseen, study.plan, settings), "Checking on unseen rows")


def _basis(fit: Fit, trial: Trial) -> str:
    rows = f"a sample of {trial.n_rows:,} rows" if trial.n_rows < fit.study.data.n_cases() else "all the rows"
    return f"Each forest here has {wording.count(trial.n_trees, 'tree')}, and comes from {rows}."


def _contrast(fit: Fit) -> tuple[Trial, Trial] | None:
    """A forest and bagging on the same samples, unless they cannot differ."""
    n_columns = len(fit.study.schema)
    if n_columns == 1:
        text.info(_ONE_COLUMN)
        return None
    n_tried = trials.contrasting_count(fit.model, fit.study.data)
    if n_tried != fit.model.max_features:
        text.caption(f"The forest above tries every column, as bagging does, so this one tries {n_tried:,}.")
    return _trial(fit, n_tried), _trial(fit, n_columns)


def adding_trees(fit: Fit) -> None:
    bagging.adding_trees(fit, deep_tree(fit))


def first_splits(fit: Fit) -> None:
    if both := _contrast(fit):
        text.write(forest.first_splits_sentence(fit.study.schema, *both))
        caption = f"Drawing columns at random gives the weaker ones a turn. {_basis(fit, both[0])}"
        figure = forest.first_splits_figure(fit.study.schema, *both)
        charts.show(figure, "first-splits", "The column that each tree starts with", caption)


def variance(fit: Fit) -> None:
    if both := _contrast(fit):
        found = [_unseen(fit, trial) for trial in both]
        text.write(forest.variance_sentence(*found))
        st.markdown(
            "**Error of B trees = ρ s² + (1 − ρ) s² / B**, for correlation ρ and one tree's error s²."
        )
        rows = flow.judged_rows(fit.study, found[0].n_rows)
        caption = (
            f"Lines are the formula, with ρ and s² measured on {rows}. Dashes are its floor, ρ s², which includes "
            f"the noise that no model can predict. Dots are the measured error of the first B trees. "
            + _basis(fit, both[0])
        )
        figure = forest.variance_figure(both, found)
        charts.show(figure, "variance", "Why less alike trees average better", caption)


def columns_tried(fit: Fit) -> None:
    if len(fit.study.schema) == 1:
        text.info(_ONE_COLUMN)
        return
    outcome, in_use = fit.study.outcome, fit.model.max_features
    found = [_trial(fit, count) for count in trials.counts_to_try(fit.model)]
    text.write(forest.counts_sentence(outcome, found, in_use))
    caption = (
        "Measured on the rows that each tree left out (out of bag); small differences are chance. At the right "
        f"end the forest is bagging. {_basis(fit, found[0])}"
    )
    figure = forest.counts_figure(outcome, found, in_use)
    charts.show(figure, "columns-tried", "Random forest: the error by columns tried", caption)


def importances(fit: Fit) -> None:
    study = fit.study
    has_noise = controls.toggle(
        "Add a column of pure noise",
        "forest.noise",
        help="Refits the forest with one more column, of random numbers. A fair measure gives it nothing.",
    )
    if has_noise:
        shares, found, basis = fit.result(
            ("noise",), partial(_with_noise, fit, _trial_study(fit).plan), "Refitting with noise"
        )
        text.write(forest.noise_sentence(shares, found))
    else:
        work = partial(diagnostics.impurity_importance, fit.model, study.data)
        (shares, n_trees), found = (
            fit.result(("impurity",), work, "Adding up the splits"),
            panels.importance_of(fit),
        )
        basis = f"Impurity is summed over {wording.count(n_trees, 'tree')}."
        text.write("Impurity importance favours columns with many possible cuts, even if they mean nothing.")
    caption = f"{basis} {found.note(study.judged_adjective)} Whiskers are 95% intervals."
    figure = forest.importances_figure(shares, found, has_noise)
    charts.show(figure, "importances", "Random forest: two measures of importance", caption)


def _with_noise(fit: Fit, plan: Plan, progress: Progress) -> tuple[Floats, Importance, str]:
    rows, n_tried = trials.with_noise(plan.data, 1), fit.model.max_features
    settings = _trial_settings(fit)
    model = trials.refit(rows, settings, n_tried, part_of(progress, 0, 0.1))
    cross = trials.cross_refit(replace(plan, data=rows), settings, n_tried, part_of(progress, 0.1, 0.7))
    shares, n_trees = diagnostics.impurity_importance(model, rows)
    basis = f"From {wording.count(n_trees, 'tree')} grown on {wording.count(rows.n_cases(), 'row')}."
    return shares, cross_importance(cross, 0, part_of(progress, 0.7, 1)), basis
