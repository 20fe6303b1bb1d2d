"""AdaBoost: small trees in turn, each fitted with more weight on the rows that the earlier ones got wrong."""

from ui.ensembles import adaboost
from ui.shell import flow
from ui.widgets import text
from views.ensembles.adaboost import opening_sentence

study = flow.begin()
fit, top, line = flow.fit_with_controls("adaboost", study)
model = fit.model

with top:
    train, held_out = adaboost.curves(fit)
    curve = held_out or train
    rows = flow.judged_rows(fit.study, curve.n_rows)
    idea = "Each new tree works hardest on the rows that the others got wrong."
    flow.finding(fit, opening_sentence(model, curve, rows), idea)
    notes = [model.stop_reason] if model.stop_reason else []
    if model.has_only_stumps and (not fit.evaluation.beats_guessing or model.history.ending == "chance"):
        notes.append(
            "Trees of one question cannot see a pattern that needs two columns at once. More settings has deeper ones."
        )
    if notes:
        text.info(" ".join(notes))
with line:
    plane = flow.plane(fit, "adaboost")

adaboost.picture(fit, plane)
flow.scores(fit)
flow.finish(fit, "adaboost", adaboost.tabs(fit))
