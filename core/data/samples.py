"""The gallery of samples. Each is CSV bytes, so it takes the same path as an upload."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from core.data import generated

_FOLDER = Path(__file__).parents[2] / "assets" / "samples"


@dataclass(frozen=True)
class Sample:
    title: str
    question: str
    credit: str = ""
    """Who made a published table, and its licence."""
    generate: Callable[[], pd.DataFrame] | None = None


SAMPLES = {
    "churn": Sample("Phone customers", "Which customers leave?", "MLC++, through modeldata (MIT)"),
    "penguins": Sample("Penguins", "What tells three species apart?", "Gorman, Palmer Station LTER (CC0)"),
    "homes": Sample("Home prices", "What makes a home sell high?", "SpatialKey, through modeldata (MIT)"),
    "concrete": Sample("Concrete", "Which mixes come out strongest?", "I-Cheng Yeh, through modeldata (MIT)"),
    "health": Sample("Health risk", "Who is at risk?", generate=generated.health_risk),
    "coupons": Sample("Coupon test", "Whom does a coupon win over?", generate=generated.coupon_test),
    "claims": Sample("Car insurance", "How often do drivers claim?", generate=generated.claims),
    "subscribers": Sample("Subscribers", "How soon do they cancel?", generate=generated.subscribers),
    "sine": Sample("Noisy wave", "Can steps follow a curve?", generate=generated.sine),
    "moons": Sample("Two moons", "Can boxes trace a curved border?", generate=generated.moons),
    "xor": Sample("Chequerboard", "What if no column helps alone?", generate=generated.xor),
    "diagonal": Sample("Diagonal", "How does a tree draw a slope?", generate=generated.diagonal),
    "bump": Sample("The bump", "Where is the hot spot?", generate=generated.bump),
    "lines": Sample("Four lines", "Where does the trend change?", generate=generated.four_lines),
    "spheres": Sample("Nested spheres", "Can weak rules add up?", generate=generated.spheres),
}


@cache
def sample_bytes(name: str) -> bytes:
    generate = SAMPLES[name].generate
    return generate().to_csv(index=False).encode() if generate else (_FOLDER / f"{name}.csv").read_bytes()
