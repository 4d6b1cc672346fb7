"""Waves near a shore, in closed form: they shoal, break into lines of foam and wash up the beach."""

import math
from typing import Any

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
# Foam begins at this share of the breaking height, and this many radians ahead of the crest.
_FIRST_FOAM = 0.9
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
        exposure: Any = sum(share * item for share, item in zip(shares, sites.exposures, strict=True))
        handover = smoothstep(_DEEP * wavelength, _SHALLOW * wavelength, wet) * sites.influence
        kept = 1 - handover * (1 - 0.6 * state.wind_wave_height / height)
        limit = 1 + sites.influence * (np.minimum(wet * (_CHOP_HEIGHT / height), 1) - 1)
        self.gain = np.minimum(kept * exposure, limit)

        self._run_up = run_up(state)
        active = np.flatnonzero((handover > 0) & (sites.depth > -self._run_up - 1.5))
        weight = np.sqrt(1 - kept[active] ** 2)
        phasors = [
            item[active] * (weight * size) for item, size in zip(sites.phasors, amplitudes, strict=True)
        ]
        # The swash zone comes first, then where waves can break, so that each is a slice.
        swash_depth = min(0.8 * self._run_up, 0.35)
        can_break = np.abs(phasors).sum(axis=0) > _FIRST_FOAM * _BREAKING_AMPLITUDE * wet[active]
        zones = np.where(wet[active] < swash_depth, 0, 2 - can_break).astype(np.int8)
        order = np.argsort(zones, kind="stable")
        self._washed, self._foaming = (slice(int((zones <= zone).sum())) for zone in (0, 1))
        self.active = active = active[order]
        depth = wet[active]

        self._phasors = np.array([part[order] for item in phasors for part in (item.real, item.imag)])
        self._frequencies = looped_frequency(
            np.array([train.frequency for train in trains]), state.loop_seconds
        )
        heading = sum(share * item[active] for share, item in zip(shares, sites.headings, strict=True))
        self._sway = np.stack([heading.real, heading.imag]) * -min(state.choppiness, 1.0)
        self._limit = np.maximum(depth * _BREAKING_AMPLITUDE, 1e-6)
        self._bed = -sites.depth[active[self._washed]]
        self._swash = smoothstep(swash_depth, 0.0, depth[self._washed])
        self._reach = self._run_up * exposure[active[self._washed]]
        self._strength = float(smoothstep(0.05, 0.5, height)) * min(state.foam, 1.0)
        # Large breakers leave more foam than can clear before the next.
        self._leftover = float(smoothstep(2.2, 4.8, height)) * 0.62
        self._resolved = np.ones_like(depth)
        if spacing is not None:
            length = np.minimum(state.peak_period * np.sqrt(GRAVITY * np.maximum(depth, 0.5)), wavelength)
            self._resolved = smoothstep(2.0, 4.0, length / spacing[active])

    def at(self, time: float) -> tuple[Array, Array]:
        """The (active, 3) displacement, and the foam of the first active points, which alone have any."""
        displacement = np.empty((len(self.active), 3), np.float32)
        if not len(self.active):
            return displacement, np.zeros(0, np.float32)
        c, s = np.cos(self._frequencies * time), np.sin(self._frequencies * time)
        turn = np.array([[c, s], [-s, c]], np.float32).swapaxes(1, 2).reshape(2, -1)
        cosine, sine = np.einsum("ot,tp->op", turn, self._phasors)
        envelope = np.sqrt(cosine * cosine + sine * sine + 1e-18)
        cosine /= envelope
        sine /= envelope
        overload = envelope / self._limit
        nearness = np.minimum(overload, 1)
        amplitude = nearness * self._limit * self._resolved
        # A second harmonic peaks the crest and pitches it forwards as the wave nears breaking.
        height = (((0.52 * cosine - 0.5 * sine) * cosine - 0.26) * nearness + cosine) * amplitude

        age = _turns_since_front(cosine[self._foaming], sine[self._foaming])
        foam = self._breaking_foam(age, overload[self._foaming])
        self._wash(age[self._washed], height[self._washed], foam[self._washed])
        foam *= self._strength
        amplitude *= sine
        displacement[:, 0], displacement[:, 1] = self._sway * amplitude
        displacement[:, 2] = height
        return displacement, foam

    def _breaking_foam(self, age: Array, overload: Array) -> Array:
        arrival, trail = np.minimum(age * np.float32(2 * np.pi / _FOAM_FRONT), 1), 1 - age
        fresh = trail * trail
        line = 0.45 + (arrival * trail * (0.35 + 1.3 * fresh * fresh) - 0.38) * self._resolved[self._foaming]
        np.maximum(line, self._leftover, out=line)
        onset = np.clip((overload - _FIRST_FOAM) * 2, 0, 1)
        # A wave that is far past breaking is a low bore, with less foam.
        bore = np.maximum(1.05 - 0.03 * overload, 0.85)
        return np.minimum(onset, bore) * line

    def _wash(self, age: Array, height: Array, foam: Array) -> None:
        """Adds a sheet that runs up fast and drains slowly, and thins towards its foaming edge."""
        trail = 1 - age
        front = self._reach * (
            0.45 + (np.sqrt(age) * trail * trail * 3.5 - 0.45) * self._resolved[self._washed]
        )
        floor = np.maximum(self._bed, 0)
        height += self._swash * np.minimum(floor + _SHEET_THICKNESS * (front - floor), front)
        edge = np.clip(1 - (front - self._bed) / (0.4 * self._run_up), 0, 1)
        np.maximum(foam * (1 - 0.35 * self._swash), edge * self._swash * (0.55 + 0.45 * trail), out=foam)


def _turns_since_front(cosine: Array, sine: Array) -> Array:
    """The share of a period since the foot of the crest passed, to 1.2%: an arctangent costs too much."""
    quarters = np.copysign(1 - cosine / (np.abs(cosine) + np.abs(sine) + 1e-12), sine)
    turns = np.float32(_FOAM_FRONT / (2 * np.pi)) - quarters / 4
    return turns - np.floor(turns)


def surf_at(shore: Shore, state: SeaState, x: Array, y: Array) -> Surf:
    return Surf(Sites(shore, trains_of(state)[0], x, y), state)
