"""The leaves that are worth a line of their own."""

import numpy as np

from core.tree.inspect.segments import Segment, Segments

_MOST_A_SIDE, _MOST_CLASSES = 3, 6
_LEAST_GAP = 0.25
"""Past the first on its side, a leaf must be this share of the first one's distance from the overall figure."""


def extremes(segments: Segments) -> list[Segment]:
    """The highest and the lowest leaves, highest first."""
    leaves = segments.tree.leaves[segments.tree.n_rows[segments.tree.leaves] > 0]
    gaps = segments.rates[leaves] - segments.rates[0]
    # Less two standard errors, so that a handful of lucky rows does not outrank a solid group.
    sure_gaps = segments.sure_gaps(2)[leaves]
    order, found = np.argsort(-sure_gaps, kind="stable"), []
    for side in (gaps > 0, gaps < 0):
        picked = order[side[order]][:_MOST_A_SIDE].tolist()
        least = _LEAST_GAP * sure_gaps[picked].max(initial=0)
        found += [segments[leaves[each]] for each in picked if each == picked[0] or sure_gaps[each] > least]
    return sorted(found, key=lambda segment: -segment.rate)


def by_class(segments: Segments) -> list[tuple[Segments, Segment]]:
    """For each common class that has one, the leaf that holds most of it beyond its share."""
    tree, found = segments.tree, []
    for place in np.argsort(-tree.value[0], kind="stable")[:_MOST_CLASSES].tolist():
        own = segments.of_class(place)
        excess = (own.rates - own.rates[0])[tree.leaves] * tree.n_rows[tree.leaves]
        if (best := own[tree.leaves[excess.argmax()]]).low > own.rates[0]:
            found.append((own, best))
    return found
