"""A row of figures, each in a card."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from core.validation.metrics import Score
from views import phrases
from views.markup import Html, tag


class Card(NamedTuple):
    label: str
    value: str
    remark: str = ""
    help: str = ""


def of_score(score: Score) -> Card:
    likely = phrases.likely(score.low, score.high, score.show) if score.low < score.high else ""
    likely = "too few cases for a range" if math.isnan(score.low) else likely
    remark = phrases.remarks(f"{score.guess}: {score.show(score.baseline)}", likely)
    return Card(score.label, score.show(score.value), remark, f"{score.help} The range is a 95% interval.")


def row(cards: Iterable[Card]) -> Html:
    """As one piece of HTML: Streamlit's own cards would be a fifth of all that a click has to render."""
    return tag("div", *map(_card, cards), kind="score-cards")


def _card(card: Card) -> Html:
    hint = tag("span", tag("span", card.help, role="tooltip"), kind="hint", tabindex="0")
    label = tag("p", tag("span", card.label, kind="label"), hint if card.help else "")
    value, remark = tag("p", card.value, kind="value"), tag("p", card.remark, kind="remark")
    return tag("div", label, value, remark, kind="score-card")
