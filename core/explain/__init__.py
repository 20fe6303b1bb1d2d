"""Explanations that are written once and serve every model."""
