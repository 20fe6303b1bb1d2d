"""The parts of the four pages on many trees."""
