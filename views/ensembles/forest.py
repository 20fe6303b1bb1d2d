"""A random forest in pictures: beside one tree, beside bagging, and its two kinds of importance."""

import math
from collections.abc import Sequence

import numpy as np

from core import wording
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.explain.importance import Importance
from core.explain.plane import Plane
from core.methods.forest.averaging import Averaging
from core.methods.forest.trials import Trial
from core.validation import staged_error
from views import phrases
from views.charts import figures, margins, pair, palette, surface
from views.charts.figure import Figure, Trace
from views.ensembles import curves

_MOST_BARS = 12
_BAGGING, _FOREST = palette.AMBER, palette.ACCENT


def beside_one_tree(plane: Plane, tree: Floats, forest: Floats, n_trees: int, train: Dataset) -> Figure:
    rows = train.sample(surface.MOST_DOTS)
    dots = surface.row_traces(plane, rows)
    left = pair.Panel("<b>One deep tree</b>", [*dots, pair.one_tree(plane, tree, train)])
    title = f"<b>A forest of {wording.count(n_trees, 'tree')}</b>"
    return pair.still(
        plane,
        train.outcome,
        left,
        pair.Panel(title, [*dots, surface.fit_trace(plane, forest, train, "Forest")]),
    )


def _names(forest: Trial, bagging: Trial) -> tuple[str, str]:
    return f"Forest (tries {forest.n_tried:,} of {bagging.n_tried:,} columns)", "Bagging (tries them all)"


def first_splits_sentence(schema: Schema, forest: Trial, bagging: Trial) -> str:
    top = int(bagging.first_splits.argmax())
    if not bagging.first_splits[top]:
        return "No tree found a split."
    return (
        f"With bagging, {bagging.first_splits[top]:,} of {wording.count(bagging.n_trees, 'tree')} start with "
        f"{wording.shorten(schema.names[top])}. In the forest {forest.first_splits[top]:,} do, and its trees "
        f"start with {wording.count(int((forest.first_splits > 0).sum()), 'different column')}."
    )


def first_splits_figure(schema: Schema, forest: Trial, bagging: Trial) -> Figure:
    both = forest.first_splits + bagging.first_splits
    shown = np.argsort(-both, kind="stable")[: min(_MOST_BARS, max(np.count_nonzero(both), 1))]
    markers = {"color": _FOREST}, {"color": _BAGGING, "pattern": palette.HATCHED}
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": trial.first_splits[shown],
            "name": name,
            "hoverinfo": "x+name",
        }
        | {"marker": marker}
        for trial, name, marker in zip((forest, bagging), _names(forest, bagging), markers, strict=True)
    ]
    yaxis = figures.named_rows([schema.names[j] for j in shown])
    xaxis = {"title": {"text": "Trees that start with the column"}}
    return figures.figure(traces, 110 + 34 * max(len(shown), 3), xaxis=xaxis, yaxis=yaxis)


def variance_sentence(forest: Averaging, bagging: Averaging) -> str:
    if not np.isfinite([forest.correlation, bagging.correlation]).all():
        return "A correlation needs several trees that make errors on rows they did not learn from."
    verdict = f"{'the forest' if forest.shared_loss < bagging.shared_loss else 'bagging'} is left with less"
    if math.isclose(forest.shared_loss, bagging.shared_loss, rel_tol=0.03):
        verdict = "the two are left with about the same"
    return (
        f"The errors of two trees in the forest have a correlation of {forest.correlation:.2f}, against "
        f"{bagging.correlation:.2f} with bagging. One forest tree has a squared error of "
        f"{wording.number(forest.tree_loss)}, against {wording.number(bagging.tree_loss)}. Averaging removes only "
        f"the part that the trees do not share, and here {verdict}."
    )


def variance_figure(trials: Sequence[Trial], found: Sequence[Averaging]) -> Figure:
    """The formula for the forest and for bagging, with dots for the first trees' own error."""
    last = max(trials[0].n_trees, 100)
    trees, some = staged_error.spread(last, 60), staged_error.spread(trials[0].n_trees, 12)
    traces = []
    for name, each, colour in zip(_names(*trials), found, (_FOREST, _BAGGING), strict=True):
        quiet = {"showlegend": False, "legendgroup": name}
        traces.append(curves.line(trees, each.expected_loss(trees), name, colour) | {"legendgroup": name})
        traces.append(
            curves.level([1, last], each.shared_loss, "Floor", colour) | quiet | {"hoverinfo": "skip"}
        )
        traces.append(
            curves.line(some, each.losses[some - 1], "Measured", colour) | quiet | {"mode": "markers"}
        )
    yaxis = curves.number_axis("Squared error") | {"rangemode": "tozero"}
    yaxis |= margins.worded_ticks(0, max(each.tree_loss for each in found))
    return curves.figure(traces, curves.count_axis("Trees averaged (B)", last, True), yaxis)


def counts_sentence(outcome: Outcome, trials: Sequence[Trial], in_use: int) -> str:
    misses = {trial.n_tried: trial.out_of_bag.misses[-1] for trial in trials if trial.out_of_bag.n_rows}
    if in_use not in misses:
        return "No row was left out of a tree's sample, so there is nothing to compare."
    best = min(misses, key=lambda count: (misses[count], count != in_use))
    lowest = f"The error is lowest with {wording.count(best, 'column')}: {curves.miss_words(outcome, misses[best])}."
    if best == in_use:
        return f"{lowest} That is the number in use."
    return f"{lowest} With the {in_use:,} in use it is {curves.miss_words(outcome, misses[in_use])}."


def counts_figure(outcome: Outcome, trials: Sequence[Trial], in_use: int) -> Figure:
    counts = np.array([trial.n_tried for trial in trials])
    misses = np.array([trial.out_of_bag.misses[-1] for trial in trials])
    singles = np.array([trial.out_of_bag.tree_miss for trial in trials])
    ring = {"size": 16, "symbol": "circle-open", "line": {"width": 2}}
    traces = [
        curves.line(counts, misses, "The forest", _FOREST),
        curves.line(counts, singles, "One of its trees", palette.GREY, dash=palette.DASHED),
        curves.line(counts[counts == in_use], misses[counts == in_use], "In use", palette.ORANGE)
        | {"mode": "markers", "marker": ring, "hoverinfo": "skip"},
    ]
    xaxis = curves.count_axis("Columns tried per split (m)", counts[-1], True) | {"tickvals": counts}
    return curves.figure(traces, xaxis, curves.miss_axis(outcome))


def noise_sentence(shares: Floats, found: Importance) -> str:
    """What each measure makes of the last column, which is noise."""
    beaten = int((shares[:-1] < shares[-1]).sum())
    fooled = any(driver.column.index == len(shares) - 1 for driver in found.reliable)
    return (
        f"The random column takes {wording.percent(shares[-1])} of the impurity importance, more than "
        f"{beaten:,} of the {wording.count(len(shares) - 1, 'real column')}. "
        + ("Shuffling credits it too, by chance." if fooled else "Shuffling finds no reliable use for it.")
    )


def importances_figure(shares: Floats, found: Importance, has_noise: bool) -> Figure:
    """The columns in order of impurity importance, each with its permutation importance beside it."""
    shown = np.argsort(-shares, kind="stable")[:_MOST_BARS].tolist()
    noise = len(shares) - 1 if has_noise else None
    shown += [noise] if has_noise and noise not in shown else []
    by_column = {driver.column.index: driver for driver in found.drivers}
    drivers = [by_column[j] for j in shown]
    bars: Trace = {"type": "bar", "orientation": "h", "hovertemplate": "%{x:.1%}<extra></extra>"}
    bars |= {"marker": {"color": [palette.ORANGE if j == noise else _FOREST for j in shown]}}
    whiskers = {"array": [driver.high - driver.rise for driver in drivers], "color": palette.GREY, "width": 3}
    axis = {"tickformat": ",.1~%", "zeroline": True, "zerolinecolor": palette.GREY}
    return figures.figure(
        [
            bars | {"x": shares[shown]},
            bars | {"x": [d.rise for d in drivers], "error_x": whiskers, "xaxis": "x2"},
        ],
        120 + 27 * max(len(shown), 3),
        showlegend=False,
        annotations=pair.titles("<b>Impurity importance</b>", "<b>Permutation importance</b>"),
        xaxis=axis | {"domain": pair.DOMAINS[0], "title": {"text": "Share of all that the splits gained"}},
        xaxis2=axis
        | {"domain": pair.DOMAINS[1], "anchor": "y", "title": {"text": "Error added by shuffling"}},
        yaxis=figures.named_rows([phrases.column(driver.column) for driver in drivers]),
    )
