"""How an analysis was made, as facts that a reader can check and repeat."""

from core import wording
from core.analysis import Source
from core.analysis.study import Study
from core.model import Method, Model
from core.params import Settings

_MOST_NAMES = 40
_MOST_NOTES = 8


def data_facts(source: Source, notes: list[str], study: Study) -> list[tuple[str, str]]:
    outcome, frame = study.outcome, study.frame
    kind = f"which is {wording.listing(outcome.labels, 'or', 8)}" if outcome.is_class else "a number"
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
    checks = f"The models learned from {wording.count(len(study.data), 'training row')}. {study.validation}"
    if study.test and len(study.judged) < len(study.test):
        checks += f" Scores come from a sample of {len(study.judged):,} of those."
    return [
        ("Data", f"{source.title}: {len(frame):,} rows and {frame.shape[1]:,} columns."),
        ("Reading", " ".join(notes)),
        ("Outcome", f"{outcome.name}, {kind}."),
        ("Columns used", f"{wording.listing(study.schema.names, most=_MOST_NAMES)}."),
        ("Not used", f"{wording.listing(left_out, most=_MOST_NAMES)}." if left_out else ""),
        ("Checking", f"{checks} A likely range is a 95% confidence interval."),
    ]


def model_fact(method: Method, settings: Settings, model: Model, edited: bool) -> str:
    """ "Decision tree with 9 leaves, with the default settings"."""
    changed = [
        f"{param.label}: {param.choices.get(settings[param.name]) or _value(settings[param.name])}"
        for param in method.params
        if param.name in settings
    ]
    number, parts = model.size
    words = f"{method.title}, {number:,} {parts}, with the default settings"
    words += f" except for these. {'; '.join(changed)}." if changed else "."
    return f"{words} The analyst then changed it by hand." if edited else words


def _value(value: float) -> str:
    return ("off", "on")[value] if isinstance(value, bool) else wording.exact(value)
