"""Hierarchical mixtures of experts: a tree of logistic gates over linear or logistic models."""

from core.methods.hme.training import HME

__all__ = ["HME"]
