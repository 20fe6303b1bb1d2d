"""Parameters of which `make test` takes a few, and `make test-slow` the rest."""

import pytest


def sweep(every, quick):
    """`quick` is the values to take each time, or how many of the first."""
    every = list(every)
    quick = every[:quick] if isinstance(quick, int) else quick
    assert set(quick) <= set(every)
    return [pytest.param(value, marks=() if value in quick else pytest.mark.slow) for value in every]


quick_then_whole = pytest.mark.parametrize("whole", sweep([False, True], 1))
"""For a test that loops over its own cases."""
