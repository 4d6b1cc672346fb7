"""Waves near a shore, in closed form: they shoal, break into lines of foam and wash up the beach."""

import math

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..loops import looped_frequency
from .shore import Shore, Train, solved, trains_of
from .spectrum import SeaState

# Between these depths, in wavelengths, the trains take over from the open sea.
_DEEP, _SHALLOW = 0.3, 0.17
# Limits over the depth: the trains' amplitude, and the open sea's significant height.
_BREAKING_AMPLITUDE = 0.15
_CHOP_HEIGHT = 0.17
_ENCLOSED_HEIGHT = 0.45
_SHEET_THICKNESS = 0.4
_FOAM_FRONT = 0.9


def run_up(state: SeaState) -> float:
    """How far above still water the wash climbs."""
    return min(0.32 * state.significant_height, 0.9)


class Sites:
    """The shore at some points, for any strength of wind."""

    def __init__(self, shore: Shore, trains: tuple[Train, ...], x: Array, y: Array) -> None:
        self.shore = shore
        sample = shore.sampler(x, y)
        exact = np.float32(shore.level) - shore.bed.height_at(x, y)
        self.depth = np.where(np.isnan(exact), sample(shore.depth), exact)
        self.influence = sample(shore.influence)
        self.phasors, self.exposures, self.headings = [], [], []
        if trains and not shore.enclosed:
            for phases, heights, exposures, headings in zip(*solved(shore, trains), strict=True):
                phase, exposure = sample(phases), sample(exposures)
                self.phasors.append((np.cos(phase) + 1j * np.sin(phase)) * (sample(heights) * exposure))
                self.exposures.append(exposure)
                self.headings.append(sample(headings))


class Surf:
    """The shore at some points in one sea state. `spacing` is the mesh's there, which limits the detail.

    `gain` multiplies the open sea's waves. `at` gives what is added to them, at the `active` points.
    """

    def __init__(self, sites: Sites, state: SeaState, spacing: Array | None = None) -> None:
        trains, amplitudes = trains_of(state)
        height = max(state.significant_height, 1e-6)
        wet = np.maximum(sites.depth, 0)
        self.depth = sites.depth
        self.frequency = 2 * math.pi / state.peak_period
        if not sites.phasors:
            self.gain = 1 + sites.influence * (np.minimum(wet * (_ENCLOSED_HEIGHT / height), 1) - 1)
            self.active = np.zeros(0, np.intp)
            return

        shares = [
            amplitude**2 / max(sum(other**2 for other in amplitudes), 1e-18) for amplitude in amplitudes
        ]
        wavelength = sum(
            share * 2 * math.pi * GRAVITY / train.frequency**2
            for share, train in zip(shares, trains, strict=True)
        )
        exposure = sum(share * item for share, item in zip(shares, sites.exposures, strict=True))
        handover = smoothstep(_DEEP * wavelength, _SHALLOW * wavelength, wet) * sites.influence
        kept = 1 - handover * (1 - 0.6 * state.wind_wave_height / height)
        limit = 1 + sites.influence * (np.minimum(wet * (_CHOP_HEIGHT / height), 1) - 1)
        self.gain = np.minimum(kept * exposure, limit)

        self._run_up = run_up(state)
        self.active = active = np.flatnonzero((handover > 0) & (sites.depth > -self._run_up - 1.5))
        depth, weight = wet[active], np.sqrt(1 - kept[active] ** 2)
        self._phasors = [
            item[active] * (weight * size) for item, size in zip(sites.phasors, amplitudes, strict=True)
        ]
        self._frequencies = [looped_frequency(train.frequency, state.loop_seconds) for train in trains]
        heading = sum(share * item[active] for share, item in zip(shares, sites.headings, strict=True))
        self._sway = heading * min(state.choppiness, 1.0)
        self._limit = np.maximum(depth * _BREAKING_AMPLITUDE, 1e-6)
        self._bed = -sites.depth[active]
        self._swash = smoothstep(min(0.8 * self._run_up, 0.35), 0.0, depth)
        self._reach = self._run_up * exposure[active]
        self._strength = float(smoothstep(0.05, 0.5, height)) * min(state.foam, 1.0)
        self._resolved = np.float32(1)
        if spacing is not None:
            length = np.minimum(state.peak_period * np.sqrt(GRAVITY * np.maximum(depth, 0.5)), wavelength)
            self._resolved = smoothstep(2.0, 4.0, length / spacing[active])

    def at(self, time: float) -> tuple[Array, Array]:
        """The (active, 3) displacement, and the foam."""
        if not len(self.active):
            return np.zeros((0, 3), np.float32), np.zeros(0, np.float32)
        wave = sum(
            phasor * np.complex64(np.exp(-1j * frequency * time))
            for phasor, frequency in zip(self._phasors, self._frequencies, strict=True)
        )
        envelope = np.maximum(np.abs(wave), 1e-9)
        cosine, sine = wave.real / envelope, wave.imag / envelope
        overload = envelope / self._limit
        amplitude = np.minimum(envelope, self._limit) * self._resolved
        # A second harmonic peaks the crest and pitches it forwards as the wave nears breaking.
        harmonic = np.minimum(overload, 1) * (0.26 * (2 * cosine * cosine - 1) - 0.5 * sine * cosine)
        height = amplitude * (cosine + harmonic)

        # In turns since the foot of the crest passed.
        age = (_FOAM_FRONT - np.arctan2(sine, cosine)) * np.float32(1 / (2 * np.pi))
        age -= np.floor(age)
        arrival = np.minimum(age * np.float32(2 * np.pi / _FOAM_FRONT), 1)
        trail = 1 - age
        line = 0.45 + (arrival * trail * (0.45 + trail**4) - 0.3) * self._resolved
        # A wave that is far past breaking is a low bore, with less foam.
        foam = smoothstep(0.9, 1.4, overload) * np.maximum(1.05 - 0.06 * overload, 0.65) * line
        foam *= self._strength

        # The wash runs up fast and drains slowly, as a sheet that thins towards its edge.
        front = self._reach * (0.45 + (np.sqrt(age) * trail * trail * 3.5 - 0.45) * self._resolved)
        floor = np.maximum(self._bed, 0)
        sheet = np.minimum(floor + _SHEET_THICKNESS * (front - floor), front)
        height += self._swash * sheet
        edge = smoothstep(0.45 * self._run_up, 0.0, front - self._bed)
        foam = np.maximum(foam * (1 - 0.35 * self._swash), edge * (0.35 + 0.55 * trail) * self._strength)

        sway = self._sway * (-amplitude * sine)
        return np.stack([sway.real, sway.imag, height], axis=1), foam
