"""Dividing rows, scoring predictions, and testing patterns against chance."""
