"""The Act page."""
