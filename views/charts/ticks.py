"""Round marks for an axis that no browser will work out."""

import math
from collections.abc import Sequence

from views.charts.margins import round_step


def around(low: float, high: float, most_steps: int = 6) -> list[float]:
    """Even, round steps, from `low` or before it to `high` or beyond."""
    step = float(round_step(high - low or abs(high) or 1, most_steps))
    first = math.floor(low / step + 1e-9)
    return [place * step for place in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def number_code(marks: Sequence[float], is_share: bool) -> str:
    """The Office number format that tells even marks apart. Those that may be years get no comma."""
    decimals = max(-math.floor(math.log10((marks[1] - marks[0]) * (100 if is_share else 1)) + 1e-9), 0)
    whole = "0" if 1500 <= marks[0] < marks[-1] <= 2500 else "#,##0"
    return whole + f".{'0' * decimals}" * bool(decimals) + "%" * is_share


def date_code(days: float) -> str:
    """The Office format for marks on an axis of that many days."""
    return "mmm yyyy" if days > 360 else "d mmm yyyy" if days > 6 else "d mmm hh:mm"
