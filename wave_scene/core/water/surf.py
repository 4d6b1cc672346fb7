"""Waves near a shore, in closed form: they shoal, rear, break, roll on as bores and wash up the beach."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..arrays import Array, Bilinear, singles, smoothstep
from ..loops import looped_frequency
from . import breaker
from .plunge import Crests, Plunge
from .rays import BREAKER_INDEX, REARING
from .shore import Shore
from .sites import DEEP, Sites, longest_wave, lumps_at
from .spectrum import SeaState
from .trains import BANDS, trains_of
from .wash import Wash, run_up, swash_depth
from .waveform import LACE, entries, turns_since_crest, waveforms

Section = Literal["drawn", "under_lip", "ridden"]

# From `DEEP` to this depth, in wavelengths, the trains take over from the open sea.
_SHALLOW = 0.17
# Limits over the depth: the open sea's significant height, and a bore's height.
_CHOP_HEIGHT, _ENCLOSED_HEIGHT, _BORE_INDEX = 0.17, 0.45, 0.36
# A wave's *load* is its height over that at which it breaks. It begins to peak at this one.
_FIRST_PEAKING = 0.25
_FIRST_LACE, _FIRST_FOAM, _ALL_FOAM, _ALL_BORE = 0.55, 0.97, 1.12, 1.45
# In radians a second: how fast fine and broad lumps turn over, and the lobes of a front.
_TUMBLING = (4.4, 1.7, 0.23)
# The lumps on white water over the wave's height, and the metres by which a front is ahead or behind.
_LUMPS, _LOBES = (0.085, 0.075), (0.16, 0.5)

# How far old foam gathers into broad lumps, and into patches.
_PATCHES = (0.2, 0.28)
# The beats by which parts of a lip lead or lag, and the metres after which they repeat.
_FRAYING, _FRAYING_TILE = 0.085, 31.0
# Likewise for whole sections of a breaker, and how much they differ in height.
_SECTIONS, _SECTION_TILE, _UNEVENNESS = 0.16, 190.0, 0.03


@dataclass
class Surge:
    """What the surf adds at its active points. The first of them alone have `foam`.

    The points that are `curled` have a `curl`: how far their ripples slip along X and Y, and their thinness.
    """

    displacement: Array
    foam: Array
    curled: Array = field(default_factory=lambda: np.zeros(0, np.intp))
    curl: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))


@dataclass
class Passage:
    """The wave that passed each point last, `ages` seconds ago. `white` is how hard it breaks, from 0 to 1."""

    ages: Array
    heights: Array
    white: Array
    crests: Crests


class Surf:
    """The shore at some points in one sea state.

    `gain` multiplies the open sea's waves. `at` gives what is added to them, at the `active` points. The
    first of those are `shallow`, and they alone can break.
    """

    def __init__(self, sites: Sites, state: SeaState) -> None:
        trains, height = trains_of(state), max(state.significant_height, 1e-6)
        wet = np.maximum(sites.depth, 0)
        self.depth, self.frequency = sites.depth, math.tau / state.peak_period
        self.active = self.shallow = np.zeros(0, np.intp)
        if not trains or sites.shore.enclosed:
            self.gain = 1 + sites.influence * (np.minimum(wet * (_ENCLOSED_HEIGHT / height), 1) - 1)
            return

        def mean(of: Any) -> Any:
            return sum(of(train) * (share / sum(trains.values())) for train, share in trains.items())

        wavelength, exposure = mean(lambda train: train.wavelength), mean(sites.exposure)
        handover = smoothstep(DEEP * wavelength, _SHALLOW * wavelength, wet) * sites.influence
        kept = 1 - handover * (1 - 0.6 * state.wind_wave_height / height)
        limit = 1 + sites.influence * (np.minimum(wet * (_CHOP_HEIGHT / height), 1) - 1)
        self.gain = np.minimum(kept * exposure, limit)
        if not len(near := sites.near):
            return

        self.frequency, self._loop_seconds = mean(lambda train: train.frequency), state.loop_seconds
        arrivals = {train: sites.arrival(train) for train in trains}
        gain, clearance = (
            mean(lambda train, name=name: getattr(arrivals[train], name)) for name in ("gain", "clearance")
        )
        # The amplitude of regular waves with the energy that the open sea has handed over.
        amplitude = np.sqrt(1 - kept[near] ** 2) * (height / math.sqrt(8))
        most = amplitude * gain * (1.8 * sum(math.sqrt(share) for share in trains.values()))
        per_load = np.maximum(wet[near] * clearance * (BREAKER_INDEX / REARING / 2), 1e-6)
        self._plunge = Plunge(sites, state, gain)

        # The swash zone comes first, then where waves can peak, so that each is a slice.
        zones = np.where(most > _FIRST_PEAKING * per_load, np.int8(1), np.int8(2))
        zones[self._plunge.points] = 1
        zones[wet[near] < swash_depth(state)] = 0
        zones[(amplitude == 0) & (zones == 2) | (sites.depth[near] < -run_up(state) - 1.5)] = 3
        washed, shaped, count = ((zones <= zone).sum() for zone in range(3))
        order = np.argsort(zones, kind="stable")
        self._plunging = (
            np.argsort(order, kind="stable")[self._plunge.points] if len(self._plunge.points) else order[:0]
        )
        order, some = order[:count], order[:shaped]
        self.active, self._washed, self._shaped = near[order], slice(washed), slice(shaped)
        self.shallow = near[some]

        self._phasors = np.vstack(
            [arrivals[train].phasors.take(order, 1) * math.sqrt(share) for train, share in trains.items()]
        )
        self._phasors *= amplitude[order]
        frequencies = [train.frequency * detuning for train in trains for detuning, _ in BANDS]
        self._frequencies = looped_frequency(np.array(frequencies), state.loop_seconds)
        east, north = mean(lambda train: arrivals[train].wave_vectors).take(order, 1)
        self.wavenumbers = np.hypot(east, north) + 1e-6
        self.headings = np.stack([east, north]) / self.wavenumbers
        self._shoaling = np.maximum(gain[order] / exposure[self.active], 1)
        self._places = singles([sites.x[some], sites.y[some]])
        self._sway = min(state.choppiness, 1.0)
        self._per_load, self._clearance = per_load[some], clearance[some]
        self._strongest = np.maximum(most[order[:washed]] / 1.25, 1e-6)
        self._strength = float(smoothstep(0.05, 0.5, height)) * min(state.foam, 1.0)
        self._lace = float(0.75 + 0.6 * smoothstep(1.0, 4.8, height))

        spacing = np.zeros(count, np.float32) if sites.spacing is None else sites.spacing[order]
        per_wave = math.tau / (self.wavenumbers * spacing + 1e-9)
        self._resolved = smoothstep(2.0, 4.0, per_wave)
        self._sharp = smoothstep(7.0, 28.0, per_wave[:shaped])
        self._lumps = sites.lumps.take(some, 1) * np.stack(
            [smoothstep(2 * cell, cell / 2, spacing[:shaped]) for cell in (0.5, 2.0, 9.0)]
        )
        moving = smoothstep(3.0, 10.0, per_wave[:washed])
        self._wash = Wash(state, sites.depth[self.active[:washed]], exposure[self.active[:washed]], moving)

    def _phase(self, time: float, some: Any = slice(None), *, of_rate: bool = False) -> Array:
        """The sum of the trains, as an amplitude times the cosine and the sine of a phase; or its rate."""
        turning = np.exp(-1j * self._frequencies * time) * (-1j * self._frequencies if of_rate else 1)
        weights = singles([[turning.real, -turning.imag], [turning.imag, turning.real]]).swapaxes(1, 2)
        phasors = self._phasors[:, some] if isinstance(some, slice) else self._phasors.take(some, 1)
        total: Array = np.einsum("ot,tp->op", weights.reshape(2, -1), phasors)
        return total

    def _tumbling(self, time: float) -> list[Array]:
        """Fine and broad noise that turns over quickly, and then every size as it changes from wave to wave."""
        fine, broad, slow = np.exp(
            1j * looped_frequency(np.array(_TUMBLING), self._loop_seconds) * time
        ).tolist()
        return [
            (self._lumps[size] * turn).real
            for size, turn in ((0, fine), (1, broad), (0, slow), (1, slow), (2, slow))
        ]

    def _heights(self, amplitude: Array) -> tuple[Array, Array, Array]:
        """At the shaped points: the wave's load, its height, and how hard it breaks."""
        load = amplitude / self._per_load
        inverse = 1 / np.maximum(load, 1)
        whole = np.minimum(load, 1)
        inverse *= inverse
        # A broken wave soon falls to the height that a bore can keep.
        share = _BORE_INDEX / BREAKER_INDEX + (1 - _BORE_INDEX / BREAKER_INDEX) * inverse * inverse * inverse
        height = self._per_load * whole * (2 + 2 * (REARING - 1) * whole * whole) * share
        # Over deeper water a bore turns back into a smooth wave.
        white = smoothstep(_FIRST_FOAM, _ALL_FOAM, load) * np.clip(3.5 * self._clearance - 1.75, 0, 1)
        return load, height, white

    def at(self, time: float, section: Section = "drawn") -> Surge:
        displacement = np.empty((len(self.active), 3), np.float32)
        if not len(self.active):
            return Surge(displacement, np.zeros(0, np.float32))
        forms, shaped, washed = waveforms(), self._shaped, self._washed
        rise, ahead = self._phase(time)
        cosine, sine = rise[shaped], ahead[shaped]
        amplitude = np.sqrt(cosine * cosine + sine * sine + 1e-18)
        turns = turns_since_crest(cosine, sine)
        load, height, white = self._heights(amplitude)
        fine, broad, *lobes = self._tumbling(time)
        bore = smoothstep(1.0, _ALL_BORE, load) * np.clip(3.5 * self._clearance - 1.75, 0, 1)
        front = turns + (_LOBES[0] / math.tau * lobes[0] + _LOBES[1] / math.tau * lobes[1]) * (
            bore * self.wavenumbers[shaped]
        )
        entry = entries(front)

        plain = (1j * cosine - sine) * (0.5 / amplitude)
        form = forms.peaked.take(entry)
        form += (forms.bore.take(entry) - form) * bore
        form = (plain + (form - plain) * (smoothstep(_FIRST_PEAKING, 1.0, load) * self._sharp)) * height
        foam = forms.blurred_foam.take(entry)
        foam += (forms.foam.take(entry) - foam) * self._sharp
        foam = 0.5 + (foam - 0.5) * self._resolved[shaped]
        patchiness = np.clip(1 + _PATCHES[0] * lobes[1] + _PATCHES[1] * lobes[2], 0.1, 1.7)
        lace = patchiness * (LACE * self._lace) * smoothstep(_FIRST_LACE, _ALL_FOAM, load * self._clearance)
        foam = np.maximum(foam - LACE, 0) * white
        foam += lace + (LACE - lace) * np.minimum(1.5 * foam, 1)

        throws = self._throws(time, turns, cosine, sine)
        ahead *= -self._sway
        ahead[shaped], rise[shaped] = form.real * self._sway, form.imag
        ahead *= self._resolved
        rise *= self._resolved
        surge = Surge(displacement, foam)
        if throws:
            self._curl(surge, section, throws, turns, ahead, rise, height, lace)
        billows = _LUMPS[0] * (np.abs(fine) * 1.5 - 0.6) + _LUMPS[1] * broad
        rise[shaped] += billows * height * np.clip(2.2 * foam - 1.3, 0, 1)
        strength = np.minimum(amplitude[washed] / self._strongest, 1.2)
        self._wash.add(
            front[washed] + 0.06, strength, [lobe[washed] for lobe in lobes], rise[washed], foam[washed]
        )
        foam *= self._strength
        displacement[:, 0], displacement[:, 1] = self.headings * ahead
        displacement[:, 2] = rise
        return surge

    def _throws(
        self, time: float, turns: Array, cosine: Array, sine: Array, reach: float = 0.42
    ) -> tuple[Array, Crests] | None:
        """The points within `reach` turns of a crest that may plunge, and those crests."""
        some = np.flatnonzero(np.abs(turns.take(self._plunging)) < reach)
        if not len(some):
            return None
        points = self._plunging[some]
        at_crest = self._at_crest(time, points, turns[points], cosine[points], sine[points])
        return points, self._plunge.crests(2 * at_crest, some)

    def _at_crest(self, time: float, points: Any, turns: Array, cosine: Array, sine: Array) -> Array:
        """The amplitude as the crest passes. One wave has one height, though its set swells meanwhile."""
        cosine_rate, sine_rate = self._phase(time, points, of_rate=True)
        now = np.sqrt(cosine * cosine + sine * sine + 1e-18)
        growth = (cosine * cosine_rate + sine * sine_rate) / now
        found: Array = np.maximum(now - growth * turns * np.float32(math.tau / self.frequency), 0)
        return found

    def _curl(
        self,
        surge: Surge,
        section: Section,
        throws: tuple[Array, Crests],
        turns: Array,
        ahead: Array,
        rise: Array,
        height: Array,
        lace: Array,
    ) -> None:
        """Put the breaker's section in the place of the plain wave."""
        points, crests = throws
        turns = turns[points]
        stages = crests.stages + turns * np.float32(math.tau / self.frequency) / crests.beats
        stations = turns * -math.tau / (self.wavenumbers[points] * crests.heights)
        share = crests.plunging * breaker.presence(stages, stations) * smoothstep(0.42, 0.3, np.abs(turns))
        share *= smoothstep(0.0, 0.5, self.depth[self.active[points]] / crests.heights)
        some = np.flatnonzero(share > 0)
        points, share, size = points[some], share[some], crests.heights[some]
        stages, stations, headings = stages[some], stations[some], self.headings.take(points, 1)
        # Noise from where each ray broke is the same above and below the lip, and frays it as one.
        since = (crests.stages * crests.beats)[some] * self.frequency / self.wavenumbers[points]
        broke = self._places.take(points, 1) - headings * since
        fraying, sections = lumps_at(*broke, _FRAYING_TILE).real, lumps_at(*broke, _SECTION_TILE)
        stages += sections.real * _SECTIONS
        stages += fraying * _FRAYING * smoothstep(1.6, 0.0, np.abs(stations)) * smoothstep(-1.0, 1.0, stages)
        tables, sample = breaker.tables(), Bilinear(*breaker.cells(stages, stations))
        shift, looks = sample(getattr(tables, section)), sample(tables.looks)
        ahead[points] += (shift.real * size - ahead[points]) * share
        rise[points] += (
            (shift.imag * (1 + _UNEVENNESS * sections.imag) + waveforms().trough) * size - rise[points]
        ) * share
        height[points] += (size * smoothstep(*breaker.BURSTING_STAGES, stages) - height[points]) * share
        foam = looks.real * (1 + 0.45 * fraying * np.maximum(1 - looks.real, 0))
        surge.foam[points] += (np.maximum(foam, lace[points]) - surge.foam[points]) * share
        slip = headings * (sample(tables.slip) * size * share)
        surge.curled, surge.curl = points, np.column_stack([*slip, looks.imag * share])

    def arrivals(self, time: float) -> tuple[Array, Array]:
        """At the active points: the seconds since the nearest crest passed, and its height were it unbroken."""
        cosine, sine = self._phase(time)
        turns = turns_since_crest(cosine, sine)
        at_crest = self._at_crest(time, slice(None), turns, cosine, sine)
        return turns * np.float32(math.tau / self.frequency), 2 * at_crest / self._shoaling

    def passage(self, time: float) -> Passage:
        """At the shallow points."""
        cosine, sine = self._phase(time, self._shaped)
        amplitude, turns = np.sqrt(cosine * cosine + sine * sine + 1e-18), turns_since_crest(cosine, sine)
        _, height, white = self._heights(amplitude)
        crests = Crests(height.copy(), np.zeros_like(height), np.zeros_like(height))
        if throws := self._throws(time, turns, cosine, sine, 0.5):
            points, found = throws
            crests.heights[points], crests.plunging[points] = found.heights, found.plunging
            crests.stages[points] = found.stages
        return Passage(turns * np.float32(math.tau / self.frequency), height, white * self._strength, crests)


def surf_at(shore: Shore, state: SeaState, x: Array, y: Array) -> Surf:
    return Surf(Sites(shore, x, y, longest_wave(state)), state)
