"""Waves near a shore, in closed form: they shoal, rear, break, roll on as bores and wash up the beach."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, smoothstep
from . import swell
from .froth import Froth, backwash
from .plunge import Curl, Plunge, Section
from .rays import BREAKER_INDEX, REARING
from .shore import Shore
from .sites import DEEP, Sites, longest_wave
from .spectrum import SeaState
from .trains import mean_over, trains_of, wind_share
from .wash import Wash, run_up, swash_depth
from .waveform import entries, turns_since_crest, waveforms

# From `DEEP` to this depth, in wavelengths, the trains take over from the open sea.
_SHALLOW = 0.17
# The share of a wind sea that stays as chop on its own trains. On those of a swell, all of it does.
_CHOP = 0.6
# Limits over the depth: the chop's significant height, that of enclosed water, and a bore's height.
_CHOP_HEIGHT, _ENCLOSED_HEIGHT, _BORE_INDEX = 0.115, 0.45, 0.36
# What the chop's limit gains with each significant height of depth.
_CHOP_OFFSHORE = 0.035
# A wave's *load* is its height over that at which it breaks. It peaks, whitens and turns to a bore by these.
_PEAKING, _WHITENING, _COLLAPSING = (0.22, 0.85), (0.88, 1.04), (1.0, 1.45)
# Clearances between which a bore that has crossed a shoal turns back into a smooth wave.
_REFORMING = (0.5, 0.8)
# Cells in a wavelength that a mesh needs: for any wave, for the wash to move, and for a sharp crest.
_RESOLVING, _WASHING, _SHARPENING = (2.0, 4.0), (3.0, 10.0), (7.0, 28.0)
# The lip or the roller makes up the rest of `REARING`.
_PLAIN_REARING = 1.1
# Between these slopes a shore turns the water's run into a rise and fall, but for this share.
_STEEP_SHORES, _LEAST_SWAY = (0.1, 0.4), 0.2
# The height of a sine wave with the energy of a peaked one, which a coarse mesh shows in its place.
_ROUNDED = 0.65
# In metres above the run-up. Higher land hides the water anyway.
_DRY_LAND = 1.5


@dataclass
class Surge:
    """What the surf adds at its active points. The shallow ones alone have `foam`."""

    displacement: Array
    foam: Array
    curl: Curl | None = None


@dataclass
class Passage:
    """The nearest crest at each shallow point, which passed `ages` seconds ago or is still to come.

    `white` is how hard it breaks, from 0 to 1. The last three are its `Crests`, as it passes.
    """

    ages: Array
    heights: Array
    white: Array
    sizes: Array
    plunging: Array
    stages: Array


class Surf:
    """The shore at some points in one sea state.

    `gain` multiplies the open sea's waves. `at` gives what is added to them, at the `active` points. The
    first of those are `shallow`, and they alone can break.
    """

    def __init__(self, sites: Sites, state: SeaState) -> None:
        height, wet = max(state.significant_height, 1e-6), np.maximum(sites.depth, 0)
        self.depth, self.frequency = sites.depth, math.tau / state.peak_period
        self.active = self.shallow = np.zeros(0, np.intp)
        if not trains_of(state) or sites.shore.enclosed:
            self.gain = 1 + sites.influence * (np.minimum(wet * (_ENCLOSED_HEIGHT / height), 1) - 1)
            return
        wavelength = mean_over(state, lambda train: train.wavelength)
        exposure = mean_over(state, sites.exposure)
        handover = smoothstep(DEEP * wavelength, _SHALLOW * wavelength, wet) * sites.influence
        chop = state.wind_wave_height * (1 - (1 - _CHOP) * wind_share(state))
        kept, room = 1 - handover * (1 - chop / height), wet / height
        limit = 1 + sites.influence * (np.minimum(room * (_CHOP_HEIGHT + _CHOP_OFFSHORE * room), 1) - 1)
        self.gain = np.minimum(kept * exposure, limit)
        if len(sites.near):
            # Regular waves with the energy that the open sea has handed over.
            amplitude = np.sqrt(np.maximum(1 - kept[sites.near] ** 2, 0)) * (height / math.sqrt(8))
            self._add_trains(sites, state, amplitude, exposure[sites.near])

    def _add_trains(self, sites: Sites, state: SeaState, amplitude: Array, exposure: Array) -> None:
        depth, highest = sites.depth[sites.near], swell.highest(sites, state, amplitude)
        gain = mean_over(state, lambda train: sites.arrival(train).gain)
        clearance = mean_over(state, lambda train: sites.arrival(train).clearance)
        vectors = mean_over(state, lambda train: sites.arrival(train).wave_vectors)
        per_load = np.maximum(depth * clearance * (BREAKER_INDEX / REARING / 2), 1e-6)
        stirred = backwash(sites.offing, depth, state.significant_height * exposure)
        self._plunge = Plunge(sites, state, gain, np.sqrt((vectors * vectors).sum(axis=0)), highest)

        is_washed = (depth < swash_depth(state)) & (depth > -run_up(state) - _DRY_LAND)
        is_shaped = (highest > 2 * _PEAKING[0] * per_load) | (stirred > 0)
        is_shaped[self._plunge.points] = True
        is_offshore = depth >= swash_depth(state)
        zones = is_washed, is_offshore & is_shaped, is_offshore & ~is_shaped & (amplitude > 0)
        # In this order each zone is a slice.
        washed, shaped, others = (np.flatnonzero(zone) for zone in zones)
        order = np.concatenate([washed, shaped, others])
        some, slots = order[: len(washed) + len(shaped)], np.zeros(len(depth), np.intp)
        slots[order] = np.arange(len(order))
        self.active, self.shallow = sites.near[order], sites.near[some]
        self._slots = slots[self._plunge.points]

        self.swell = swell.Swell(sites, state, order, amplitude[order], vectors.take(order, 1))
        self.frequency = self.swell.frequency
        is_steep = smoothstep(*_STEEP_SHORES, depth[order] / (sites.offing[order] + 1e-3))
        self._sway = min(state.choppiness, 1.0) * (1 - (1 - _LEAST_SWAY) * is_steep)
        self._shoaling = np.maximum(gain[order] / exposure[order], 1)
        self._per_load, self._goes_on = per_load[some], smoothstep(*_REFORMING, clearance[some])
        spacing = np.zeros(len(order), np.float32) if sites.spacing is None else sites.spacing[order]
        per_wave = math.tau / (self.swell.wavenumbers * spacing + 1e-9)
        self._resolved = smoothstep(*_RESOLVING, per_wave)
        self._sharp = smoothstep(*_SHARPENING, per_wave[: len(some)])
        self._unrounded = 0.5 - 0.5 * _ROUNDED * (1 - self._sharp)
        lumps = sites.lumps(some)
        self._froth = Froth(
            state, lumps, clearance[some], stirred[some], self._resolved[: len(some)], self._sharp
        )
        self._washed, self._strongest = slice(len(washed)), np.maximum(highest[washed] / 2, 1e-6)
        moving = smoothstep(*_WASHING, per_wave[self._washed])
        self._wash = Wash(state, depth[washed], exposure[washed], moving, lumps[:, self._washed])

    def _heights(self, amplitude: Array) -> tuple[Array, Array, Array]:
        """At the shallow points: the wave's load, its height, and how hard it breaks."""
        load = amplitude / self._per_load
        whole, inverse = np.minimum(load, 1), 1 / np.maximum(load, 1)
        inverse *= inverse
        inverse *= inverse
        # A broken wave soon falls to the height that a bore can keep.
        least = _BORE_INDEX / BREAKER_INDEX * (REARING / _PLAIN_REARING)
        share = least + (1 - least) * inverse * inverse
        height = self._per_load * whole * (2 + 2 * (_PLAIN_REARING - 1) * whole * whole) * share
        return load, height, smoothstep(*_WHITENING, load) * self._goes_on

    def at(self, time: float, section: Section = "drawn") -> Surge:
        surge = Surge(np.empty((len(self.active), 3), np.float32), np.zeros(0, np.float32))
        if not len(self.active):
            return surge
        rise, ahead = self.swell.at(time)
        ahead *= -1
        if count := len(self.shallow):
            self._shape(surge, time, section, ahead[:count], rise[:count])
        ahead[count:] *= self._resolved[count:] * self._sway[count:]
        rise[count:] *= self._resolved[count:]
        surge.displacement[:, 0], surge.displacement[:, 1] = self.swell.headings * ahead
        surge.displacement[:, 2] = rise
        return surge

    def _shape(self, surge: Surge, time: float, section: Section, ahead: Array, rise: Array) -> None:
        """In place, from linear theory's `ahead` and `rise` to those of peaked and broken waves."""
        forms, froth, count = waveforms(), self._froth, len(rise)
        amplitude, turns = np.sqrt(rise * rise + ahead * ahead + 1e-18), turns_since_crest(rise, -ahead)
        load, height, white = self._heights(amplitude)
        bore = smoothstep(*_COLLAPSING, load) * self._goes_on
        front = turns + froth.lobes(time) * bore * self.swell.wavenumbers[:count]
        entry = entries(front)

        shown, peaked = height * self._resolved[:count], smoothstep(*_PEAKING, load)
        plain = shown * (0.5 - peaked * self._unrounded) / amplitude
        peaked *= shown * self._sharp
        bore *= peaked
        peaked -= bore
        for values, first, second in zip((ahead, rise), forms.peaked, forms.bore, strict=True):
            values *= plain
            values += first.take(entry) * peaked
            values += second.take(entry) * bore
        ahead *= self._sway[:count]
        foam, lace = froth.foam(time, entry, load, white)

        if len(self._slots) and (curl := self._plunge.curl(self.swell, self._slots, turns, time, section)):
            curled = curl.ahead, curl.rise, curl.lumpiness, np.maximum(curl.foam, lace[curl.points])
            for values, own in zip((ahead, rise, height, foam), curled, strict=True):
                before = values[curl.points]
                values[curl.points] = before + (own - before) * curl.share
            surge.curl = curl
        if section != "ridden":
            froth.add_lumps(time, rise, height, foam)
        if (washed := self._washed).stop:
            self._wash.add(
                time, front[washed], amplitude[washed] / self._strongest, rise[washed], foam[washed]
            )
        surge.foam = foam * froth.strength

    def arrivals(self, time: float) -> tuple[Array, Array]:
        """At the active points: the seconds since the nearest crest passed, and its height offshore."""
        turns = turns_since_crest(*self.swell.at(time))
        heights = 2 * self.swell.at_crest(time, np.arange(len(turns)), turns)
        return turns * self.swell.period, heights / self._shoaling

    def passage(self, time: float, earliest: float, latest: float) -> Passage:
        """Only crests whose ages are between those two are said to plunge."""
        cosine, sine = self.swell.at(time, len(self.shallow))
        turns = turns_since_crest(cosine, sine)
        _, height, white = self._heights(np.sqrt(cosine * cosine + sine * sine))
        ages = turns * self.swell.period
        passage = Passage(
            ages, height, white * self._froth.strength, height.copy(), *np.zeros((2, len(ages)), np.float32)
        )
        if len(some := np.flatnonzero((ages[self._slots] > earliest) & (ages[self._slots] < latest))):
            crests = self._plunge.crests(self.swell, self._slots, turns, time, some)
            passage.sizes[crests.points], passage.plunging[crests.points] = crests.heights, crests.plunging
            passage.stages[crests.points] = crests.seconds / crests.beats
        return passage


def surf_at(shore: Shore, state: SeaState, x: Array, y: Array) -> Surf:
    return Surf(Sites(shore, x, y, longest_wave(state)), state)
