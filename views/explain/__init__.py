"""Quality, importance, effects and contributions of any model."""
