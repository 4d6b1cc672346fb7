"""Which waves throw a lip, and how far each has got: the time since it broke, and the kind of breaker."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..arrays import GRAVITY, Array, Bilinear, singles, smoothstep
from . import breaker, rays
from .rays import HEIGHT_LADDER, breaker_height
from .sites import Sites, lumps_at
from .spectrum import SeaState
from .swell import Swell
from .trains import coherence, mean_over
from .wash import swash_depth
from .waveform import waveforms

Section = Literal["drawn", "under_lip", "ridden"]

# The lowest and highest waves of a set, over the significant height.
_SET_HEIGHTS = (0.25, 1.4)
_LEAST_HEIGHT = 0.3
# In heights of a breaker: from a sudden shelf, its back reaches out over this depth.
_DEEPEST_BACK = 7.0
# A lip shows from the first number of cells in its height, and in full from the second.
_CELLS_IN_HEIGHT = (1.1, 2.2)
# In turns from its crest: a section is whole within the first, and ends before the next wave's begins.
_SECTION_TURNS = (0.3, 0.42)
# The beats by which parts of a lip lead or lag, and the metres after which they repeat.
_FRAYING, _FRAYING_TILE = 0.055, 24.0
# Likewise for longer stretches of a breaker, and how much those differ in height.
_STRETCHES, _STRETCH_TILE, _UNEVENNESS = 0.16, 190.0, 0.03
# What fraying does to the foam, how far from the tip it reaches, and the stages at which it begins.
_FRAYED_FOAM, _FRAYED_STATIONS, _FRAYING_STAGES = 0.45, 1.6, (-1.0, 1.0)
# The stations between which the lip gives way to the water that it lands on.
_UNDER_LIP = (1.0, 2.5)
# In heights of a breaker: the depth, beyond the wash, from which its section is whole.
_ROOM = 0.5
# Lumps are crowded on a burst barrel, and would be spikes at their full height.
_LUMPINESS = 0.5


@dataclass
class Crests:
    """The wave that is nearest to each of some `points`, and the seconds since it broke as it passes them.

    `plunging` is from 0 to 1, and `heights` are at breaking.
    """

    points: Array
    heights: Array
    plunging: Array
    seconds: Array

    @property
    def beats(self) -> Array:
        return np.sqrt(self.heights * np.float32(1 / GRAVITY))


@dataclass
class Curl:
    """What takes a `share` of the place of the plain wave at some `points`."""

    points: Array
    share: Array
    ahead: Array
    rise: Array
    lumpiness: Array
    """The height that scales the lumps of white water."""
    foam: Array
    looks: Array
    """(points, 3): how far the ripples slip along X and Y, and how thin the water is."""


class Plunge:
    """`points` are those of the sites' `near` ones where a wave of this sea may throw a lip.

    The arrays are at the `near` points: the gain of `Refraction`, and the highest wave's height.
    """

    def __init__(
        self, sites: Sites, state: SeaState, gain: Array, wavenumbers: Array, highest: Array
    ) -> None:
        self.points = np.zeros(0, np.intp)
        if state.significant_height < _LEAST_HEIGHT or not coherence(state):
            return
        low, high = (math.log(share * state.significant_height, HEIGHT_LADDER) for share in _SET_HEIGHTS)
        self._rungs = rungs = range(math.floor(low), math.ceil(high) + 1)

        ladder = partial(rays.ladder, state=state, rungs=rungs)
        depth, self._swash_depth = sites.depth[sites.near], swash_depth(state)
        sizes = breaker_height(highest, depth)
        is_fine = sites.spacing is None or sizes > _CELLS_IN_HEIGHT[0] * sites.spacing
        chosen = np.flatnonzero((depth >= self._swash_depth) & (depth < _DEEPEST_BACK * sizes) & is_fine)
        if not len(chosen):
            return
        # A vertex is in a section only between these turns from its crest, however high that wave is.
        sizes, period = sizes[chosen], math.tau / mean_over(state, lambda train: train.frequency)
        rung = np.clip(np.ceil(self._place(highest[chosen], gain[chosen])), 0, len(rungs) - 1).astype(np.intp)
        beats, latest = np.sqrt(sizes / GRAVITY), sites.reading(chosen).picked(ladder, rung).real
        reach = np.minimum(breaker.REACH / math.tau * wavenumbers[chosen] * sizes, _SECTION_TURNS[1])
        first = np.maximum((breaker.FIRST_STAGE * beats - latest) / period, -reach)
        chosen, first, reach, beats = (values[first < reach] for values in (chosen, first, reach, beats))
        if not len(chosen):
            return
        table = sites.reading(chosen)(ladder)
        table.imag *= coherence(state)
        last = np.minimum((breaker.LAST_STAGE * beats - table[0].real) / period, reach)
        kept = np.flatnonzero((first < last) & (table.imag.max(axis=0) > 0))
        self.points, self._table = chosen[kept], table.take(kept, 1)
        self._first, self._last = first[kept], last[kept]
        self._depth, self._gain = depth[self.points], gain[self.points]
        self._spacing = None if sites.spacing is None else sites.spacing[self.points]
        self._places = singles([sites.x[self.points], sites.y[self.points]])

    def _place(self, heights: Array, gain: Array) -> Array:
        """Among the rungs."""
        place: Array = np.log(heights / gain + 1e-9) * (1 / math.log(HEIGHT_LADDER)) - self._rungs[0]
        return place

    def _on_ladder(self, heights: Array, some: Array) -> Array:
        place = self._place(heights, self._gain[some])
        held = np.minimum(np.maximum(place, 0), len(self._rungs) - 1.001)
        rung, count = np.floor(held), self._table.shape[1]
        slots = rung.astype(np.intp) * count + some
        below = self._table.take(slots)
        found: Array = below + (self._table.take(slots + count) - below) * (held - rung)
        found.imag *= np.maximum(np.minimum(place, 0) + 1, 0)
        return found

    def crests(self, swell: Swell, slots: Array, turns: Array, time: float, some: Array) -> Crests:
        """At `some` of `points`. `slots` is where those are in `swell`, and so are the result's."""
        points = slots[some]
        heights = 2 * swell.at_crest(time, points, turns[points])
        found = self._on_ladder(heights, some)
        crests = Crests(points, breaker_height(heights, self._depth[some]) + 1e-6, found.imag, found.real)
        if self._spacing is not None:
            crests.plunging = crests.plunging * smoothstep(
                *_CELLS_IN_HEIGHT, crests.heights / self._spacing[some]
            )
        return crests

    def curl(self, swell: Swell, slots: Array, turns: Array, time: float, section: Section) -> Curl | None:
        own = turns.take(slots)
        some = np.flatnonzero((own > self._first) & (own < self._last))
        if not len(some):
            return None
        crests = self.crests(swell, slots, turns, time, some)
        turns, wavenumbers = turns[crests.points], swell.wavenumbers[crests.points]
        stages = (crests.seconds + turns * swell.period) / crests.beats
        stations = turns * -math.tau / (wavenumbers * crests.heights)
        is_in = (stages > breaker.FIRST_STAGE) & (stages < breaker.LAST_STAGE)
        is_in &= np.abs(stations) < breaker.REACH
        kept = np.flatnonzero(is_in & (crests.plunging > 0))
        if not len(kept):
            return None
        some, points, sizes, stages, stations = (
            values[kept] for values in (some, crests.points, crests.heights, stages, stations)
        )
        share = crests.plunging[kept] * breaker.presence(stages, stations)
        share *= smoothstep(*_SECTION_TURNS[::-1], np.abs(turns[kept]))
        share *= smoothstep(0.0, _ROOM, (self._depth[some] - self._swash_depth) / sizes)

        # Noise from where each ray broke is the same above and below the lip, and frays it as one.
        headings = swell.headings.take(points, 1)
        way = crests.seconds[kept] * swell.frequency / wavenumbers[kept]
        x, y = self._places.take(some, 1) - headings * way
        fraying, stretches = lumps_at(x, y, _FRAYING_TILE).real, lumps_at(x, y, _STRETCH_TILE)
        stages += stretches.real * _STRETCHES
        if section != "ridden":
            is_tip = smoothstep(_FRAYED_STATIONS, 0.0, np.abs(stations))
            stages += _FRAYING * fraying * is_tip * smoothstep(*_FRAYING_STAGES, stages)

        tables, sample = breaker.tables(), Bilinear(*breaker.cells(stages, stations))
        shift, looks = sample(getattr(tables, section)), sample(tables.looks)
        foam = looks.real * (1 + _FRAYED_FOAM * fraying * np.maximum(1 - looks.real, 0))
        # Where a lip is only half thrown, the water that it would land on is still far ahead.
        foam *= 1 + (share * share * share - 1) * smoothstep(*_UNDER_LIP, stations)
        slip = headings * (sample(tables.slip) * sizes * share)
        return Curl(
            points,
            share,
            ahead=shift.real * sizes,
            rise=(shift.imag * (1 + _UNEVENNESS * stretches.imag) + waveforms().trough) * sizes,
            lumpiness=_LUMPINESS * sizes * smoothstep(*breaker.BURSTING_STAGES, stages),
            foam=foam,
            looks=np.column_stack([*slip, looks.imag * share]),
        )
