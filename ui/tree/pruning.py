"""The parts of the Pruning page. The step in view is the page's own until it is sent to the tree page."""

from functools import cached_property, partial
from typing import Any

import streamlit as st

from core import wording
from core.analysis import digest
from core.analysis.study import Study
from core.data.dataset import Dataset
from core.methods.cart import TREE, lessons
from core.methods.cart.curves import Contest, Errors, notable_steps, weakest_links
from core.params import Settings
from core.tree.edit import records
from core.validation.crossfit import CrossFit
from ui.shell import cache
from ui.shell.fits import Fit
from ui.tree import history, pictures, results, toolbar
from ui.widgets import charts, controls, downloads, table, text, viewer
from views.tree import pruning as views

choose_size = partial(controls.set_view, "pruning.leaves")

_LEVELS_IN_VIEW = 5


class _Recommended(Fit):
    """Plain CART where cross-validation stops, however large that is."""

    @cached_property
    def key(self) -> str:
        return digest(self.fitted_key, "recommended")

    @cached_property
    def model(self) -> Any:
        return self.fitted.at(self.fitted.step or 0)

    @cached_property
    def cross(self) -> CrossFit:
        return self.cross_fitted

    @property
    def is_opening(self) -> bool:
        return False


def at_chosen_size(study: Study, settings: Settings) -> Fit:
    """The fit at the step that the user has slid to. It opens where cross-validation stops."""
    fit: Fit = _Recommended(TREE, study, settings)
    size = controls.view("pruning.leaves")
    if type(size) is int and size > 0 and size != fit.model.tree.n_leaves:
        fit = Fit(TREE, study, settings, records.of_size(size))
    _ = fit.model, fit.fitted  # Read now, since cached work cannot.
    return fit


def back_button(fit: Fit) -> None:
    """A size that was slid to outlasts a change of settings, and so hides its effect."""
    if fit.edited:
        label = f"Back to {wording.count(fit.fitted.tree.n_leaves, 'group')}"
        st.button(label, help="The size that the settings give.", on_click=choose_size, args=(None,))


def send_button(fit: Fit) -> None:
    new = toolbar.edits_for_size(results.automatic(fit), fit.model.tree.n_leaves)
    with st.container(horizontal=True, horizontal_alignment="right", key="send-tree"):
        words = "Make this the tree on the Decision tree page, and everywhere else."
        st.button("Use this tree", type="primary", help=words, on_click=history.replace, args=(new,))


def leave_if_sent() -> None:
    """Go to the tree page once this page's tree has been taken over."""
    steps = history.current()
    if steps.changed_on == st.session_state["page"]:
        steps.changed_on = None
        st.switch_page("pages/tree.py")


def _errors(fit: Fit) -> Errors:
    """The path's own cross-validation already scores each size on unseen rows, unless others were chosen."""
    study, path = fit.study, fit.fitted.path
    cross = fit.cross_fitted if path.cv is None or study.plan.held_out is not None else None
    return cache.result((fit.fitted_key, "errors"), lambda _: Errors.of(path, study.data, cross))


def error_chart(fit: Fit, across: str) -> None:
    path, size = fit.fitted.path, fit.model.tree.n_leaves

    charts.show(
        views.path_figure(
            path,
            _errors(fit),
            notable_steps(path, size),
            fit.model.step,
            across,
            fit.study.outcome,
            fit.study.judged_name,
        ),
        "pruning.path",
        "Error along the pruning path",
        "The band is chance (one standard error).",
        hint="Click to pick a size.",
        on_click=lambda point: choose_size(point["value"]),
    )


def tree(fit: Fit) -> int:
    """Draw the tree, and return the selected node: after each step, the weakest link, unless it lies deep."""
    links = weakest_links(fit.model)
    if st.session_state.get("pruning.drawn") != fit.key or controls.view("pruning.node") is None:
        st.session_state["pruning.drawn"] = fit.key
        is_near_top = links and len(fit.model.tree.path(links[0])) <= _LEVELS_IN_VIEW
        viewer.select("pruning", links[0] if is_near_top else 0)
    return pictures.tree(fit, "pruning", 625, links, views.link_sentence(fit.model, links))


def steps(fit: Fit) -> None:
    path, errors = fit.fitted.path, _errors(fit)
    shown = notable_steps(path, fit.model.tree.n_leaves)
    sizes = path.leaves[shown][::-1].tolist()
    table.show(
        views.path_table(path, errors, fit.study.judged_name, shown).map(wording.number, digits=4),
        "steps",
        on_pick=lambda row: choose_size(sizes[row]),
        selected=sizes.index(fit.model.tree.n_leaves),
        to_top=True,
        height=480,
    )
    some = (
        f"{len(shown):,} of the {len(path):,} steps are shown; the file has all. "
        if len(shown) < len(path)
        else ""
    )
    text.caption(
        f"{some}Each tree is the best one from its own price per leaf up to that of the tree above it."
    )
    downloads.button(
        "The path as CSV", "pruning path.csv", partial(views.path_table, path, errors, fit.study.judged_name)
    )


def stopping_early(fit: Fit) -> None:
    path, rows, key, outcome = fit.fitted.path, fit.study.judged_name, fit.fitted_key, fit.study.outcome
    judged: CrossFit | Dataset
    sources = ["Your data", "A chequerboard"][path.cv is None or len(path) == 1 :]
    if controls.switch("Compare them on", sources, "pruning.contest") != "Your data":
        model, judged = cache.shared(("chequerboard",), lambda _: lessons.chequerboard_tree())
        path, rows, key, outcome = model.path, "new rows", "chequerboard", model.outcome
    else:
        judged = fit.cross_fitted
    contest = cache.result((key, "contest"), lambda _: Contest.of(path, judged))
    text.write(views.contest_sentence(contest, rows))
    charts.show(
        views.contest_figure(contest, outcome, path.risk),
        "pruning.contest",
        "Pruning against stopping early",
        f"Error on {rows}. Stopping early refuses any split that does not pay the price by itself; pruning keeps "
        "it if its whole branch pays. The grey line is the price that cross-validation picks.",
    )
