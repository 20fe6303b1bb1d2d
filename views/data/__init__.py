"""The Data page's tables and pictures."""
