"""The parts of the mixture of experts page."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core import naming, wording
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.hme.equations import Equation, deciding_columns, equations, telling_rows
from core.methods.hme.model import MixtureModel
from core.methods.linear import LINEAR
from core.runtime.threads import Progress
from core.validation import metrics
from ui.shell import flow
from ui.shell.fits import Fit
from ui.widgets import charts, controls, downloads, table, text, viewer
from views import diagram, phrases
from views.cards import Card
from views.experts import pictures, words

_MOST_ROWS = 30


def equations_of(fit: Fit, of_class: int | None = None) -> list[Equation]:
    return fit.shared(("equations", of_class), lambda _: equations(fit.model, fit.study.data, of_class))


def plane(fit: Fit) -> Plane:
    """Pickers that open on the columns that the gates lean on. Call it within a row."""
    found = equations_of(fit)
    columns = deciding_columns(found) if fit.model.size[0] > 1 else []
    columns += [part.column for part in found[len(found) // 2].parts]
    return flow.plane(fit, "experts", list(dict.fromkeys(column.index for column in columns))[:2])


def hardened(fit: Fit) -> MixtureModel:
    """The model in view, with a slider for its gates. Call it within a row."""
    if fit.model.size[0] == 1:
        return fit.model
    help = (
        "At 100% each gate is an ordinary split, and each row goes to one expert. This changes only the view."
    )
    percent = controls.slide(
        "Harden the gates", 0, 100, "experts.hardness", 0, step=5, format="%d%%", width=170, help=help
    )
    return fit.model.hardened(percent / 100)


def finding(fit: Fit) -> None:
    flow.finding(fit, words.finding(fit.model, equations_of(fit)), flow.headline(fit))
    _offers(fit)


def _offers(fit: Fit) -> None:
    """Says where the fit did less than was asked, with a button to do it after all."""
    model, n_rows = fit.model, fit.study.data.n_cases()
    with st.container(horizontal=True, vertical_alignment="center"):
        if model.ridge is None:
            text.caption("On rows set aside, more experts did not clearly help, so only the first is in use.")
            st.button("Fit all the experts anyway", on_click=controls.set_setting, args=("hme", "ridge", 3))
        elif model.n_rows < n_rows:
            text.caption(f"Fitted to a random {model.n_rows:,} of the {n_rows:,} rows, to keep it quick.")
            st.button("Fit every row", on_click=controls.set_setting, args=("hme", "all_rows", True))


def picture(fit: Fit, model: MixtureModel, plane: Plane, key: str = "experts") -> None:
    caption = flow.slice_caption(fit, plane)
    if len(plane.axes) == 1 and model.ridge is not None:
        caption = f"An expert's line is thick where it has a large say. {caption}"
    title = f"Mixture of experts: {phrases.subject(model.outcome)}"
    if model.hardness:
        title += f", gates hardened to {wording.percent(model.hardness)}"
    charts.show(pictures.picture(model, plane, fit.study.data), key, title, caption)


def rivals(fit: Fit, model: MixtureModel) -> list[Card]:
    """The headline score of one linear model, and of the hardened gates."""
    linear = replace(fit, method=LINEAR, settings={}).evaluation.scores[0]
    cards = [
        Card("One formula alone", linear.show(linear.value), f"{linear.label.lower()} by a linear model")
    ]
    if model.hardness:
        cross = fit.cross

        def score(progress: Progress) -> metrics.Score:
            estimates = [
                (own.hardened(model.hardness) if isinstance(own, MixtureModel) else own).estimate(test.X)
                for own, _, test in cross.folds
            ]
            return metrics.evaluate(cross.judged, np.concatenate(estimates), cross.guesses).scores[0]

        hard = fit.result(("hardened", model.hardness), score)
        cards.append(Card("With hardened gates", hard.show(hard.value), hard.label.lower()))
    return cards


def gate_tree(fit: Fit, model: MixtureModel) -> None:
    found, outcome = equations_of(fit), model.outcome
    if outcome.width > 2:
        labels = outcome.labels
        help = "An expert has a score for each class. A class's chance is in proportion to e to the power of its score."
        place = controls.pick(
            "Equations for",
            range(len(labels)),
            "experts.class",
            outcome.positive,
            labels.__getitem__,
            width=220,
            help=help,
        )
        found, outcome = equations_of(fit, place), replace(outcome, positive=place)
    drawing = fit.result(
        ("gate tree", outcome.positive, naming.current()),
        naming.carried(lambda _: diagram.draw(words.cards(found, outcome))),
    )
    node = viewer.show_diagram(
        drawing, "experts", "Gates and experts", "A gate shares its rows between the two below it.", 620
    )
    n_gates = len(found) // 2
    node = n_gates if model.ridge is None else node  # The gates of a lone expert have nothing to show.
    equation = found[node]
    name = words.node_name(node, n_gates)
    left, right = st.columns(2, gap="large")
    with left:
        if node < n_gates:
            toward = words.node_name(2 * node + 2, n_gates)
            text.write(
                f"{name} adds up these terms. The higher the sum, the more of a row goes to {toward}; at 0, half."
            )
        else:
            text.write(f"{name} adds up these terms to get the {words.left_side(outcome)}.")
        terms = words.equation_table(equation)
        table.show(terms, "equation", words=["Column", "When"], height=400, compact=True)
        text.caption(words.equation_note(equation))
        downloads.button(
            "All equations as CSV", "equations.csv", partial(_equations_file, fit.model, fit.study.data)
        )
    with right:
        columns = [part.column.index for part in equation.parts[:2]]
        if node < n_gates:
            plane = flow.plane_along(
                fit.study, columns if equation.turning_point is None else columns[:1], flat=True
            )
            title = f"Mixture of experts: how {name} divides the rows"
            caption = plane.caption([part.column for part in equation.parts])
            charts.show(pictures.gate_figure(model, plane, node, toward), "experts-gate", title, caption)
        else:
            share, mean = wording.percent(equation.share), phrases.show_prediction(outcome)(equation.mean)
            remark = f"{phrases.subject(outcome)}, over its {share} of {phrases.all_rows()}"
            flow.figures([Card(f"{name}'s average prediction", mean, remark)])


def _equations_file(model: MixtureModel, data: Dataset) -> pd.DataFrame:
    labels = model.outcome.labels if model.outcome.width > 2 else []
    by_class = {label: equations(model, data, place) for place, label in enumerate(labels)}
    return words.equations_file(equations(model, data), by_class)


def lines(fit: Fit, model: MixtureModel, plane: Plane) -> None:
    """Each expert's line along any one column."""
    names = fit.study.schema.names
    column = controls.pick(
        "Column", range(len(names)), "experts.lines", plane.columns[0], names.__getitem__, width=220
    )
    picture(fit, model, flow.plane_along(fit.study, [column], flat=True), "experts-lines")


def rounds(fit: Fit, plane: Plane) -> None:
    model = fit.model
    if model.ridge is None:
        return text.write("One formula is fitted in a single step, so there are no rounds to play.")
    coarse = flow.plane_along(fit.study, plane.columns, pictures.FILM_STEPS if len(plane.axes) == 2 else 120)
    left, right = st.columns([2.2, 1], gap="medium")
    with left:
        caption = (
            "Round 0 is the start: a small tree's splits, softened. Press Play to watch the experts settle."
        )
        charts.show(pictures.film(model, coarse, fit.study.data), "experts-film", caption=caption)
    with right:
        caption = f"The fit to the rows over {wording.count(len(model.likelihoods) - 1, 'round')}, less the "
        caption += f"penalty for a caution of {wording.exact(model.ridge)}. It never falls."
        charts.show(
            pictures.likelihood_figure(model),
            "experts-likelihood",
            "Mixture of experts: the likelihood",
            caption,
        )
    return None


def rows(fit: Fit, model: MixtureModel) -> None:
    study = fit.study
    data, known = study.data, study.row_numbers
    numbers = controls.view("experts.rows")
    if not isinstance(numbers, list):
        telling = fit.result(("telling rows",), lambda _: telling_rows(fit.model, data))
        numbers = known[study.rows[telling]].tolist()
    typed = (str(number).strip().replace(",", "") for number in numbers)
    numbers = list(dict.fromkeys(int(n) for n in typed if n.isdecimal() and len(n) < 12 and int(n) in known))
    shown = [str(number) for number in numbers[:_MOST_ROWS]]
    st.multiselect(
        f"Rows, by their number in your table ({known[0]:,} to {known[-1]:,})",
        shown,
        accept_new_options=True,
        max_selections=_MOST_ROWS,
        placeholder="Type a row number",
        help="It opens on a typical row for each expert, and the row on which they are most divided.",
        **controls.bound("view.experts.rows", shown, partial(controls.set_view, "experts.rows")),
    )
    if shown:
        X, y = study.encoded(known.searchsorted(numbers[:_MOST_ROWS]).tolist())
        cells, says = words.rows_table(model, X, y, numbers[:_MOST_ROWS])
        table.show(cells, "says", words=["Actual"], bars=says)
        text.caption(
            f"The blend is each expert's prediction of {phrases.subject(model.outcome)}, weighted by its say."
        )
