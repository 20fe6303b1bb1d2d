"""The finding, picture and tabs of the Gradient boosting page."""

from core import wording
from core.data.outcome import Outcome
from core.explain.plane import Plane
from core.methods.boosting import diagnostics
from core.tree.node_statistics import in_cases
from core.tree.tree import Tree
from ui.ensembles import members
from ui.explain import panels
from ui.report import exports
from ui.shell import fits, flow
from ui.shell.fits import Fit
from ui.widgets import charts, controls, text
from views import phrases
from views.charts import surface
from views.ensembles import boosting
from views.explain.importance import importance_sentence


def finding(fit: Fit) -> None:
    model, study = fit.model, fit.study
    built = boosting.build_sentence(model)
    if model.n_stages == 0:
        text.finding(built, phrases.SEE_FINDINGS + flow.first_look_note(fit))
    elif model.loss.name == "quantile":
        cross = fit.cross
        check = fit.result(
            ("quantile",), lambda _: diagnostics.check_quantile(model.loss.level, study.data, cross)
        )
        lead = boosting.quantile_sentence(model, check, study.judged_name)
        if check.beats_guessing:
            rest = (
                f"Its quantile loss is {wording.percent(check.saved)} below that of one value for all rows."
            )
        else:
            rest = "One value for all rows does about as well."
        text.finding(lead, f"{rest} The scores below judge it as an average, which it is not meant to be.")
    elif len(study.schema) == 1 or not panels.importance_of(fit).reliable:
        flow.finding(fit, built, flow.headline(fit))
    else:
        flow.finding(fit, importance_sentence(panels.importance_of(fit)), f"{built} {flow.headline(fit)}")


def picture(fit: Fit, plane: Plane) -> None:
    if fit.model.n_stages == 0:
        flow.picture(fit, plane, "boosting")
        return
    model, train = fit.model, fit.study.data
    figure = fit.shared(
        ("film", plane.columns),
        lambda _: boosting.film_figure(
            model, plane, diagnostics.film(model, train, plane, surface.MOST_DOTS)
        ),
        "Drawing",
    )
    caption = flow.slice_caption(fit, plane)
    charts.show(figure, "boosting", "Gradient boosting: one correction, and the fit so far", caption)


def loss(fit: Fit) -> None:
    study, model = fit.study, fit.model
    cross = fit.cross
    unseen = fit.result(("curve",), lambda _: diagnostics.cross_curve(cross), "Scoring each stage")
    caption = (
        "Lower is better. Where only the loss on the rows it learned from falls, trees are learning accidents. "
        f"The {flow.judged_rows(study, unseen.n_rows)} had no part in the choice: each is predicted by a refit "
        "that left it out, and that made these choices afresh."
    )
    text.write(boosting.tuning_sentence(model) + boosting.stopping_sentence(model))
    charts.show(
        boosting.loss_figure(model, unseen, study.judged_name),
        "loss",
        "Gradient boosting: the loss by stage",
        caption,
    )


def stages(fit: Fit, column: int) -> None:
    study, model, last = fit.study, fit.model, diagnostics.OVERLAID[-1]
    words = "The first stages catch the broad shape, and later ones add the detail."
    longer = model
    if model.n_stages < last:
        unstopped = {**model.settings, "early_stopping": False, "n_estimators": last}
        longer = fits.fit("boosting", study, unstopped).model
        words += f" This model stops after {model.n_stages:,}; the later curves show what going on would do."
    plane = flow.plane_along(study, [column])
    overlaid = longer.estimates_at(plane.grid(), diagnostics.OVERLAID)[..., study.outcome.positive]
    by_stage = dict(zip(diagnostics.OVERLAID, overlaid, strict=True))
    figure = boosting.overlay_figure(
        plane, study.data, by_stage, plane.surface(model.interest), model.n_stages
    )
    text.write(words)
    charts.show(figure, "stages", "Gradient boosting: early and late stages", flow.slice_caption(fit, plane))


def rates(fit: Fit) -> None:
    train = fit.study.data
    trials, n_rows = fit.result(
        ("rates",),
        lambda progress: diagnostics.rate_trials(train, fit.model.settings, fit.model.rate, progress),
        "Trying other learning rates",
    )
    if not trials:
        text.info("There are too few rows to set any aside, so learning rates cannot be compared.")
        return
    text.write(boosting.rates_sentence(trials))
    sample = f"a sample of {n_rows:,} of the" if n_rows < train.n_cases() else "the"
    caption = (
        "A dot marks each rate's best stage. Small steps take longer and usually end lower. "
        f"Fitted and checked within {sample} rows."
    )
    charts.show(
        boosting.rates_figure(fit.model, trials), "rates", "Gradient boosting: learning rates", caption
    )


def trees(fit: Fit) -> None:
    model, outcome = fit.model, fit.study.outcome
    with controls.row():
        stage, place = members.pick("Stage", model.n_stages, "boosting") + 1, outcome.positive
        if len(model.ensembles) > 1:
            label = controls.pick(
                "Tree for", outcome.labels, "boosting.class", outcome.labels[place], width=190
            )
            place = outcome.labels.index(label)
        exports.sql(fit)

    def build() -> Tree:
        return in_cases(diagnostics.corrections(model, stage, place), fit.study.data)

    members.show(fit, (stage, place), build, "boosting", Outcome("correction", "regression"))
    what = (
        f"score for {outcome.name} = {outcome.labels[place]}"
        if outcome.is_class
        else f"{'logarithm of the ' * (model.loss.name == 'poisson')}predicted {outcome.name}"
    )
    text.caption(
        f"A leaf's correction, times the learning rate of {wording.exact(model.rate)}, is added to the {what}."
    )
