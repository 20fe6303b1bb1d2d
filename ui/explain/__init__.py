"""The tabs that explain any model."""
