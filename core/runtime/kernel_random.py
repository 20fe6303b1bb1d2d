"""Random numbers inside kernels, with no state for threads to share."""

from core.runtime.compiling import inlined, unsigned


@inlined
def splitmix64(seed: int) -> int:
    """The next random number of SplitMix64."""
    state = unsigned(seed) + unsigned(0x9E3779B97F4A7C15)
    state = (state ^ (state >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return state ^ (state >> unsigned(31))
