"""The difference between two arms or periods, and where it varies. docs/differences.md gives the methods."""
