"""The picture and tabs of the Bagging page. The Random forest page shares some."""

from functools import partial

from core import naming, wording
from core.data.statements import statement
from core.explain.plane import Plane
from core.methods.forest import averaging, diagnostics
from core.methods.forest.averaging import Averaging
from ui.ensembles import members
from ui.shell import flow
from ui.shell.fits import Fit
from ui.widgets import charts, controls, text
from ui.widgets.row_picker import pick_row
from views.cards import Card
from views.charts import surface
from views.ensembles import bagging, curves
from views.explain import contributions


def out_of_bag(fit: Fit) -> Averaging:
    work = partial(averaging.out_of_bag, fit.model, fit.study.data)
    return fit.result(("out of bag",), work, "Scoring the left-out rows")


def unseen(fit: Fit) -> Averaging:
    work = partial(averaging.cross_fitted, fit.cross, fit.model.n_trees)
    return fit.result(("unseen",), work, "Scoring each tree")


def one_tree(fit: Fit) -> tuple[str, float]:
    """The name and the error of one of the model's trees."""
    return bagging.ONE_TREE, unseen(fit).tree_miss


def card(fit: Fit, name: str, miss: float) -> Card:
    return curves.miss_card(fit.cross, name, miss)


def finding(fit: Fit, rest: str, alone: tuple[str, float] | None = None) -> None:
    """The error of the trees together, against a named one, or else that of one of them."""
    if fit.study.outcome.recast or flow.telling_ranking(fit):
        lead = f"This model averages {wording.count(fit.model.n_trees, 'tree')}. {flow.headline(fit)}"
    else:
        found = unseen(fit)
        rows = flow.judged_rows(fit.study, found.n_rows)
        lead = bagging.gain_sentence(fit.model, found, rows, alone or one_tree(fit))
    flow.finding(fit, lead, rest)


def picture(fit: Fit, plane: Plane) -> None:
    train = fit.study.data
    film = fit.result(
        ("film", plane.columns),
        lambda _: diagnostics.film(fit.model, train, plane, surface.MOST_DOTS),
        "Drawing",
    )
    caption = "Larger dots were drawn twice or more for the tree on the left, and rings were left out."
    title = f"{fit.method.title}: one tree, and the trees together"
    figure = bagging.film_figure(fit.model, plane, film)
    charts.show(figure, "bagging", title, f"{caption} {flow.slice_caption(fit, plane)}")


def adding_trees(fit: Fit, *rivals: tuple[str, float]) -> None:
    found, outcome = out_of_bag(fit), fit.study.outcome
    caption = (
        "Each tree leaves some of the rows out of its sample, and so can be checked on them. "
        "A row counts from the first tree that leaves it out. Only those trees judge it, so that line "
        "tends to settle later."
    )
    if found.n_rows:
        rows = naming.count(found.n_rows)
        verdict = curves.verdict(outcome, found.misses[-1])
        text.write(f"Of {rows}, each judged only by the trees that left it out, {verdict}.")
    figure = bagging.adding_figure(outcome, found, unseen(fit), fit.study.judged_name, rivals)
    charts.show(figure, "adding", f"{fit.method.title}: the error as trees are added", caption)


def vote(fit: Fit) -> None:
    study, model = fit.study, fit.model
    row = pick_row(fit, diagnostics.rows_by_agreement, "vote")
    said = model.ensemble.values(row.X)[:, 0]
    text.write(bagging.vote_sentence(model, said))
    shown = [study.schema[j] for j in fit.leading_columns[:4]]
    values = wording.listing([statement(column, column.show(row.X[0, column.index])) for column in shown])
    caption = f"{row.words}: {values}. {contributions.actual_sentence(row.actual, study.outcome)}"
    title = f"{fit.method.title}: what the trees say for row {row.place + 1:,}"
    charts.show(bagging.vote_figure(study.outcome, said, row.actual), "vote", title, caption)


def disagreement(fit: Fit, plane: Plane) -> None:
    outcome = fit.study.outcome
    amounts = fit.result(
        ("disagreement", plane.columns), lambda _: plane.surface(partial(diagnostics.disagreement, fit.model))
    )
    measure = (
        "share of trees that vote against the winner" if outcome.is_class else "trees' standard deviation"
    )
    text.write(
        f"Where the trees disagree, the prediction depends on which rows happened to be drawn. "
        f"This shows the {measure}."
    )
    dots = surface.row_traces(plane, fit.study.data.sample(surface.MOST_DOTS))
    caption = (
        flow.slice_caption(fit, plane) if len(plane.axes) == 2 else plane.caption(fit.study.schema.columns)
    )
    figure = bagging.disagreement_figure(outcome, plane, amounts, dots)
    charts.show(figure, "disagreement", f"{fit.method.title}: where the trees disagree", caption)


def trees(fit: Fit) -> None:
    key, train = fit.method.name, fit.study.data
    with controls.row():
        place = members.pick("Tree", fit.model.n_trees, key)
    tree = members.show(fit, place, lambda: fit.model.tree(place, train), key)
    text.caption(
        f"Tree {place + 1:,} has {wording.count(tree.n_leaves, 'leaf', 'leaves')}. Its sample holds "
        f"{tree.n_rows[0]:,} of the {train.n_cases():,} rows. A row that was drawn twice counts once in a "
        "box's rows, and twice in its figure." + bagging.stretch_sentence(fit.model)
    )
