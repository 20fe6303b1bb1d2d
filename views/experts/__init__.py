"""Mixtures of experts in pictures and words."""
