"""MARS in pictures and words."""
