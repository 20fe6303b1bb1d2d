"""The parts of the MARS page."""
