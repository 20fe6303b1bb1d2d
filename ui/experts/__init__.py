"""The parts of the Mixture of experts page."""
