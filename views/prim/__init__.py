"""PRIM in pictures and words."""
