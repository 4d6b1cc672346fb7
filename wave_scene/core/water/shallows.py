"""The surf on the vertices of a layout.

It is prepared for the layout's mooring, so that a moving camera needs that only every few metres.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cache import cached
from .layout import Layout, Mooring
from .shore import Shore
from .sites import Sites, longest_wave
from .spectrum import SeaState
from .surf import Surf


@cached(3)
def _sites(mooring: Mooring, shore: Shore, wavelength: float) -> tuple[Array, Sites]:
    """Those of its points that the shore reaches."""
    east, north = shore.centre.tolist()
    points = np.flatnonzero(np.maximum(np.abs(mooring.x - east), np.abs(mooring.y - north)) <= shore.reach)
    return points, Sites(shore, mooring.x[points], mooring.y[points], wavelength, mooring.spacing[points])


@cached(3)
def _moored(mooring: Mooring, shore: Shore, state: SeaState) -> tuple[Surf, Array, Array, Array]:
    """The surf, and for each point its gain, its depth, and which active point it is."""
    points, sites = _sites(mooring, shore, longest_wave(state))
    surf, count = Surf(sites, state), len(mooring.x)
    gains, depths = np.ones(count, np.float32), np.full(count, state.depth, np.float32)
    gains[points], depths[points] = surf.gain, surf.depth
    slots = np.full(count, -1)
    slots[points[surf.active]] = np.arange(len(surf.active))
    return surf, gains, depths, slots


@dataclass(frozen=True, eq=False)
class Shallows:
    """For each vertex. `slots` says which of the surf's active points it is, or is −1."""

    surf: Surf
    gain: Array
    depth: Array
    slots: Array

    @cached_property
    def liveliness(self) -> Array:
        """What is left of the short waves and their whitecaps, which the shallows spare longest."""
        return np.minimum(2 * self.gain, 1)

    @cached_property
    def _gain_xyz(self) -> Array:
        return np.repeat(self.gain, 3).reshape(-1, 3)

    def _on_vertices(self, values: Array, points: Array | slice) -> Array:
        """From `values` at some of the active points. Slot −1 reads the zeros at the end."""
        table = np.zeros((len(self.surf.active) + 1, *values.shape[1:]), np.float32)
        table[points] = values
        return table.take(self.slots, axis=0, mode="wrap")

    def break_waves(self, displacement: Array, time: float) -> tuple[Array, Array | None]:
        """In place, from the open sea's `displacement`. Returns the surf's foam, and any `Curl.looks`."""
        surge = self.surf.at(time)
        displacement *= self._gain_xyz
        if len(self.surf.active):
            displacement += self._on_vertices(surge.displacement, slice(-1))
        foam = self._on_vertices(np.minimum(surge.foam, 1), slice(len(surge.foam)))
        return foam, self._on_vertices(surge.curl.looks, surge.curl.points) if surge.curl else None


@cached(3)
def shallows(layout: Layout, shore: Shore, state: SeaState) -> Shallows:
    mooring, points = layout.moored
    surf, gains, depths, slots = _moored(mooring, shore, state)
    return Shallows(surf, gains.take(points), depths.take(points), slots.take(points))
