"""The Report page and the downloads of a model."""
