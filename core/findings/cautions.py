"""What a reader of the findings should beware of."""

from dataclasses import dataclass
from typing import Literal

from core import naming, wording
from core.analysis.study import Study

FEW_ROWS = 200
FEW_CASES = 30


@dataclass(frozen=True)
class Caution:
    kind: Literal["leak", "rows", "unstable", "tuned"]
    text: str


def cautions(study: Study, first_split_returns: float | None, tuned: bool) -> list[Caution]:
    """`first_split_returns` is the largest share of resamples whose best single split is on one column."""
    leaks = [flag for flag in study.flags if flag.kind == "leak" and flag.column in study.schema.names]
    found = [Caution("leak", _leak_sentence([naming.column(flag.column) for flag in leaks]))] if leaks else []
    found += [Caution("rows", words) for words in (*study.cautions, *_too_few(study))]
    if first_split_returns is not None and first_split_returns < 0.7:
        words = (
            f"Other trees would describe these {naming.rows()} as well: in a fresh sample, no column gives the "
            f"best first split more than {wording.percent(first_split_returns)} of the time."
        )
        found.append(Caution("unstable", words))
    if tuned:
        words = "A model was tuned or edited with its score in view, so its scores and ranges may flatter."
        found.append(Caution("tuned", words))
    return found


def _leak_sentence(names: list[str]) -> str:
    gives, it_is = ("each nearly give", "they are") if names[1:] else ("nearly gives", "it is")
    return (
        f"{wording.listing(names, most=4)} {gives} the outcome away. If {it_is} only known after the event, "
        "these results look better than they would be in use."
    )


def _too_few(study: Study) -> list[str]:
    data = study.data
    if data.n_cases() < FEW_ROWS:
        return [
            f"With only {naming.count(data.n_cases())}, every figure is rough, and a weak pattern can go unseen."
        ]
    if data.outcome.is_class and (n_cases := data.n_cases(data.interest > 0)) < FEW_CASES:
        which = f" of {data.outcome.labels[data.outcome.positive]}" * (data.outcome.width > 2)
        return [f"The rates{which} are rough, because they rest on only {wording.count(n_cases, 'case')}."]
    return []
