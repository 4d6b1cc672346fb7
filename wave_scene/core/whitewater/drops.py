"""How many drops each clump gets, and how large, for one picture."""

import numpy as np

from ..arrays import Array
from .jets import Clumps

# Drops far finer than a pixel would only cost more, so there fewer and larger ones cover the same area.
_FINEST_PIXELS, _COARSEST_PIXELS = 0.33, 0.7
# A typical drop's radius, over that of a large one.
_TYPICAL = 0.24
_LEAST_IN_CLUMP, _MOST_IN_CLUMP, MOST = 90, 9000, 2_500_000
_MOST_PUFFS = 48


def thinned(clumps: Clumps, count: int) -> Clumps:
    """At most `count`, which carry the water of all; and no more puffs than a ray can pass through."""
    puffs = np.flatnonzero(clumps.mists)
    if len(puffs) > _MOST_PUFFS:
        keys = clumps.keys[puffs]
        clumps.mists[puffs] *= np.clip(4 * (1 - keys / np.partition(keys, _MOST_PUFFS)[_MOST_PUFFS]), 0, 1)
    if (present := len(clumps.keys)) > count:
        clumps = clumps[np.sort(np.argpartition(clumps.keys, count)[:count])]
        clumps.amounts *= min(present / count, 4.0)
    return clumps


def drops_in(clumps: Clumps, size: float, pixels: Array) -> tuple[Array, Array]:
    """Each one's typical radius and number of drops. `pixels` is the width of a pixel there, in metres."""
    radii = np.maximum(
        np.minimum(_TYPICAL * size, np.sqrt(clumps.amounts / (np.pi * _LEAST_IN_CLUMP))),
        _FINEST_PIXELS * pixels,
    )
    counts = np.minimum(clumps.amounts / (np.pi * radii * radii), _MOST_IN_CLUMP)
    counts *= min(MOST / (float(counts.sum()) + 1), 1.0)
    # A clump at the lens would otherwise be a few balls.
    largest = np.clip(_COARSEST_PIXELS * pixels, 1.3 * radii, 3 * radii)
    return np.minimum(np.sqrt(clumps.amounts / (np.pi * counts + 1e-9)), largest), counts
