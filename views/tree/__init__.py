"""A tree in pictures and words."""
