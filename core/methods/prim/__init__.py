"""PRIM, the patient rule induction method: boxes in which the outcome is unusually high or low."""

from core.methods.prim.covering import PRIM

__all__ = ["PRIM"]
