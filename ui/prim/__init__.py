"""The parts of the PRIM page."""
