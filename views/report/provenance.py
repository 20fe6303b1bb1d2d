"""How an analysis was made, as facts that a reader can check and repeat."""

from core import wording
from core.analysis import Source
from core.analysis.fit import Fit
from core.analysis.study import Study
from views.data import meanings
from views.data.preparing import listed

_MOST_NAMES = 40
_MOST_NOTES = 8


def data_facts(source: Source, notes: list[str], study: Study) -> list[tuple[str, str]]:
    outcome, frame = study.outcome, study.frame
    kind = f"which is {wording.listing(outcome.labels, 'or', 8)}" if outcome.is_class else "a number"
    if outcome.recast:
        kind = f"which is what the models predict. A group's figure is its plain {outcome.recast.measure}"
    left_out = [f"{name} ({why})" for name, why in study.left_out.items()]
    # A note on a skipped row goes on to quote it, and a report carries no rows.
    notes = [
        note.partition(': "')[0].removesuffix(".") + "." if note.startswith("Skipped") else note
        for note in notes
    ]
    if len(notes) > _MOST_NOTES:
        notes = [
            *notes[:_MOST_NOTES],
            f"The Data page has {wording.count(len(notes) - _MOST_NOTES, 'more note')}.",
        ]
    recipe = study.prepared.recipe
    steps = [line for _, line in listed([each.step for each in recipe.steps], recipe)]
    return [
        ("Data", f"{source.title}: {len(frame):,} rows and {frame.shape[1]:,} columns."),
        ("Reading", " ".join(notes)),
        ("Preparing", " ".join(f"{wording.shorten(line, 300)}." for line in steps)),
        ("Meanings", " ".join(note.text for note in meanings.notes(study.meanings)[:_MOST_NAMES])),
        ("Outcome", f"{outcome.name}, {kind}."),
        ("Columns used", f"{wording.listing(study.schema.names, most=_MOST_NAMES)}."),
        ("Not used", f"{wording.listing(left_out, most=_MOST_NAMES)}." if left_out else ""),
        (
            "Drivers",
            "A column is named if a score test on all rows ties it to the outcome, "
            "allowing for the number of columns tried.",
        ),
        (
            "Checking",
            f"Counts and rates are of all {wording.count(study.data.n_cases(), 'row')} with an outcome. "
            f"{study.validation} A likely range is a 95% confidence interval.",
        ),
    ]


def model_fact(fit: Fit) -> str:
    """ "Decision tree, with the default settings"."""
    method, settings = fit.method, fit.settings
    changed = [
        f"{param.label}: {param.choices.get(settings[param.name]) or _value(settings[param.name])}"
        for param in method.params
        if param.name in settings
    ]
    words = f"{method.title}, with the default settings"
    words += f" except for these. {'; '.join(changed)}." if changed else "."
    return f"{words} The analyst then changed it by hand." if fit.edited else words


def _value(value: float) -> str:
    return ("off", "on")[value] if isinstance(value, bool) else wording.exact(value)
