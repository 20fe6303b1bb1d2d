"""The Quality tab: how any model's predictions compare with rows that it has not seen."""

from dataclasses import replace

import streamlit as st

from core import naming, wording
from core.explain.quality import ClassQuality, Flagged, class_quality, number_quality
from ui.act import decision
from ui.shell.fits import Fit
from ui.widgets import charts, controls, text
from views import phrases
from views.charts.figure import Figure
from views.explain import quality as views


def show(fit: Fit) -> None:
    outcome = fit.study.outcome
    (_classes if outcome.is_class else _groups if outcome.recast else _numbers)(fit)
    rows = naming.count(fit.cross.judged.n_cases(), fit.study.judged_adjective)
    is_weighted = fit.study.roles.weight is not None
    weighted = " The counts in these pictures are weighted." * is_weighted
    text.caption(f"Measured on {rows}, each predicted by a refit that left it out.{weighted}")


def _classes(fit: Fit) -> None:
    cross, chosen = fit.cross, decision.chosen(fit.study)
    outcome = chosen.applied(fit.study.outcome) if chosen else fit.study.outcome
    judged = replace(cross.judged, outcome=outcome)
    quality = fit.result(("quality", chosen), lambda _: class_quality(judged, cross.estimates))
    if chosen:
        text.info(decision.remark(fit.study))
    if outcome.width > 2:
        text.write(views.confusion_sentence(quality.confusion, outcome))
        given = "the class that your choice picks" if chosen else "its most likely class"
        caption = f"Each row is given {given}. Right answers lie on the diagonal."
        _chart(fit, "Classes mixed up", views.confusion_figure(quality.confusion, outcome), caption)
        text.write(f"Below, {phrases.subject(outcome)} is set against all the other classes.")
    if chosen:
        flagged = quality.decided(outcome.positive)
        text.write(views.decided_sentence(flagged, outcome))
        _class_charts(fit, quality, flagged, "as you chose to decide")
        return
    with controls.row():
        percent = controls.slide(
            "Threshold for flagging a row",
            0,
            100,
            "quality.threshold",
            50,
            format="%d%%",
            width=280,
            help="A lower threshold catches more cases and raises more false alarms. It changes these pictures "
            "only. The Act page finds the one that pays best, and can apply it to predictions.",
        )
        text.write(views.flagged_sentence(quality, percent, outcome))
    _class_charts(fit, quality, quality.by_percent[percent], f"at a threshold of {percent}%")


def _class_charts(fit: Fit, quality: ClassQuality, flagged: Flagged, rule: str) -> None:
    outcome, ranking = fit.study.outcome, quality.ranking
    left, right = st.columns(2, gap="large")
    with left:
        caption = f"Rows by actual and predicted class, {rule} (confusion matrix)."
        _chart(fit, "Right and wrong", views.flagged_figure(flagged, outcome), caption)
    with right:
        caption = "Near the dashed line, the chances can be taken at face value (calibration)."
        _chart(fit, "Do the chances come true?", views.calibration_figure(quality.calibration), caption)
    if ranking is None:
        text.info(f"The ROC and gains curves need rows both with and without {phrases.subject(outcome)}.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        caption = (
            f"The most likely 20% of the rows hold {wording.percent(ranking.gain(0.2))} of all those with "
            f"{phrases.subject(outcome)} (gains curve)."
        )
        _chart(fit, "Working down the list", views.gains_figure(ranking, flagged), caption)
    with right:
        area = wording.percent(ranking.area, 1)
        caption = f"The nearer to the top left corner, the better. The area below it is {area} (ROC curve)."
        _chart(fit, "Catches against false alarms", views.roc_figure(ranking, flagged), caption)


def _numbers(fit: Fit) -> None:
    outcome, cross = fit.study.outcome, fit.cross
    quality = fit.result(("quality",), lambda _: number_quality(cross.judged, cross.estimates))
    text.write(views.misses_sentence(quality, outcome))
    sampled = len(quality.actual) < quality.n_rows
    dots = f"The dots are a sample of {len(quality.actual):,} rows" if sampled else "Each dot is a row"
    left, middle, right = st.columns(3, gap="medium")
    with left:
        caption = f"{dots}. The nearer to the dashed line, the better."
        _chart(fit, "Actual against predicted", views.predicted_figure(quality, outcome), caption)
    with middle:
        caption = "A bend in the average means a pattern that the model has missed (residuals)."
        _chart(fit, "Where it misses", views.residual_figure(quality, outcome), caption)
    with right:
        caption = "Right of zero, the prediction was too low. The outer bars include the rows beyond them."
        _chart(fit, "How large the misses are", views.miss_histogram(quality), caption)


def _groups(fit: Fit) -> None:
    """Single values of a working outcome say nothing, so only bands of rows are drawn."""
    outcome, cross = fit.study.outcome, fit.cross
    quality = fit.result(("quality",), lambda _: number_quality(cross.judged, cross.estimates))
    caption = "Rows are banded by their prediction. Near the dashed line, it can be taken at face value."
    _chart(fit, "Do the predictions come true?", views.bands_figure(quality.bands, outcome), caption)


def _chart(fit: Fit, heading: str, figure: Figure, caption: str) -> None:
    with st.container(gap=None):
        st.markdown(f"**{heading}**")
        charts.show(figure, f"quality {heading}", f"{fit.method.title}: {heading}", caption)
