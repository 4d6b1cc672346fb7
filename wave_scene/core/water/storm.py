"""What a gale does to the sea beyond linear theory: high crests lean downwind, and it is they that break."""

import math

import numpy as np

from ..arrays import Array, smoothstep
from .spectrum import SeaState

# In standard deviations of the surface: where a crest begins to lean, and from where it leans in full.
_LEANING_HEIGHTS = (0.4, 1.9)
# In a full storm: how far a crest is then shifted downwind for each metre that it is higher.
_LEAN = 2.0
# What a standard deviation of height then adds to the measure of breaking, in its own deviations.
CREST_WEIGHT = 0.85
# A toppling crest's heap of white water over the significant height, its most metres, and how far it leans.
_HEAP, _HIGHEST_HEAP, _HEAP_LEAN = 0.2, 1.5, 2.0
# The foam, before it is clipped, at which a heap begins, and at which it is whole.
_HEAPING_FOAM = (0.15, 1.35)


def heap(tile: Array, foam: Array, state: SeaState) -> None:
    """In place: raise an octave's (3, y, x) tile where `foam`, on the same lattice, is fresh."""
    height = min(_HEAP * state.significant_height, _HIGHEST_HEAP) * math.sqrt(state.fury)
    heaps = smoothstep(*_HEAPING_FOAM, foam)
    heaps -= heaps.mean()
    way = (_HEAP_LEAN * math.cos(state.wind_direction), _HEAP_LEAN * math.sin(state.wind_direction), 1.0)
    for shifts, share in zip(tile, way, strict=True):
        shifts += heaps * (height * share)


def _lean(heights: Array, state: SeaState) -> Array:
    """How far downwind the water at these heights over still water is shifted."""
    low, high = (share * state.significant_height / 4 for share in _LEANING_HEIGHTS)
    above = np.maximum(heights - low, 0)
    bending = np.minimum(above, high - low)
    shifts: Array = bending * (above - bending / 2) * (_LEAN * state.fury / (high - low))
    return shifts


def topple(displacement: Array, state: SeaState) -> None:
    """In place, for (points, 3)."""
    if state.fury:
        shifts = _lean(displacement[:, 2], state)
        displacement[:, 0] += shifts * math.cos(state.wind_direction)
        displacement[:, 1] += shifts * math.sin(state.wind_direction)


def crest_weight(state: SeaState) -> float:
    """What each metre of height adds to the measure of breaking."""
    return CREST_WEIGHT * state.fury * 4 / state.significant_height if state.fury else 0.0
