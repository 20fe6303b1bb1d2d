"""Changing a tree by hand, and recording the changes."""
