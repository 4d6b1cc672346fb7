"""Which waves throw a lip, and how far each has got: the time since it broke, and the kind of breaker."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from . import breaker
from .rays import BREAKER_INDEX, HEIGHT_LADDER, REARING
from .shore import LEAST_DEPTH
from .sites import Sites
from .spectrum import SeaState
from .trains import trains_of

# Iribarren numbers between which spilling turns to plunging, and plunging to surging (Battjes 1974).
_PLUNGING, _SURGING = (0.38, 0.62), (2.9, 3.7)
# What the setting at either end does to that number.
_MOST_BIAS = 8.0
# The lowest and highest waves of a set, over the significant height.
_SET_HEIGHTS = (0.25, 1.35)
_LEAST_HEIGHT = 0.3
# In the shallows a wave grows as depth ** −¼, so it breaks at a depth that grows as its height to this power.
_DEPTH_POWER = 0.8
# A lip shows from the first number of cells in its height, and in full from the second.
_CELLS_IN_HEIGHT = (1.1, 2.2)


def breaker_height(height: Array, depth: Array) -> Array:
    """At breaking, of a wave that linear theory makes `height` high at `depth`."""
    limit = BREAKER_INDEX * np.maximum(depth, LEAST_DEPTH)
    found: Array = limit * (REARING * height / limit) ** _DEPTH_POWER
    return found


@dataclass
class Crests:
    """The wave that is nearest to each point: its height at breaking, and how much it plunges, from 0 to 1.

    `stages` is how far it has got, or had got, as its crest passes the point.
    """

    heights: Array
    plunging: Array
    stages: Array

    @property
    def beats(self) -> Array:
        return np.sqrt(self.heights * np.float32(1 / GRAVITY))


class Plunge:
    """`points` are those of the sites' `near` ones where any wave of this sea may throw a lip."""

    def __init__(self, sites: Sites, state: SeaState, gain: Array) -> None:
        self.points = np.zeros(0, np.intp)
        if state.significant_height < _LEAST_HEIGHT:
            return
        low, high = (math.log(share * state.significant_height, HEIGHT_LADDER) for share in _SET_HEIGHTS)
        self._rungs = rungs = range(math.floor(low), math.ceil(high) + 1)
        trains, table = trains_of(state), np.complex64(0)
        for train, share in trains.items():
            chosen, times = sites.breaking_times(train, rungs)
            table = table + times * (share / sum(trains.values()))
        heights = singles(HEIGHT_LADDER ** np.array(rungs))[:, None]
        depth, gain = sites.depth[sites.near[chosen]], gain[chosen]
        at_breaking = breaker_height(heights * gain, depth)

        # The slope is that between where one height breaks and where the next does.
        apart = np.maximum(np.diff(table.real, axis=0), 1e-3)
        fall = np.sqrt(at_breaking * (1 / (BREAKER_INDEX * GRAVITY))) * (
            _DEPTH_POWER * math.log(HEIGHT_LADDER)
        )
        wavelength = sum(train.wavelength * share for train, share in trains.items()) / sum(trains.values())
        steepness = fall * np.sqrt(wavelength / heights) * _MOST_BIAS**state.breaker_type
        behind, ahead = steepness / np.vstack([apart, apart[-1:]]), steepness / np.vstack([apart[:1], apart])
        # A wave surges only if the bed goes on rising. At the edge of a reef it plunges.
        plunging = table.imag * smoothstep(*_PLUNGING, behind) * smoothstep(*_SURGING[::-1], np.minimum(ahead, behind))

        # A vertex is in the section while the crest is within its reach.
        span = np.sqrt(at_breaking / GRAVITY) * (breaker.LAST_STAGE + breaker.REACH)
        is_met = ((table.real - span).min(axis=0) < 0) & ((table.real + span).max(axis=0) > 0)
        kept = np.flatnonzero(is_met & (plunging.max(axis=0) > 0))
        self.points, self.depth, self._gain = chosen[kept], depth[kept], gain[kept]
        self._table = (table.real + 1j * plunging).astype(np.complex64).take(kept, axis=1)
        self._spacing = None if sites.spacing is None else sites.spacing[self.points]

    def crests(self, heights: Array, some: Array) -> Crests:
        """At `some` of the points, for waves that linear theory makes `heights` high there."""
        place = np.log(heights / self._gain[some] + 1e-9) * (1 / math.log(HEIGHT_LADDER)) - self._rungs[0]
        is_high_enough = np.clip(place + 1, 0, 1)
        place = np.clip(place, 0, len(self._rungs) - 1.001)
        rung = np.floor(place)
        slots = rung.astype(np.intp) * len(self.points) + some
        below = self._table.take(slots)
        found = below + (self._table.take(slots + len(self.points)) - below) * (place - rung)
        crests = Crests(
            breaker_height(heights, self.depth[some]) + 1e-6, found.imag * is_high_enough, found.real
        )
        crests.stages = crests.stages / crests.beats
        if self._spacing is not None:
            crests.plunging *= smoothstep(*_CELLS_IN_HEIGHT, crests.heights / self._spacing[some])
        return crests
