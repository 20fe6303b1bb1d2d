"""Whom to act on: the best model's calibrated predictions, priced by what an action costs and earns."""
