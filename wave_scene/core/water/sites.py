"""The shore at some points, for any strength of wind or swell."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Bilinear, singles, smoothstep
from ..cache import Memo, cached
from ..terrain.rasters import noise
from . import rays
from .refraction import open_wave_vector, refraction
from .shore import Grid, Reading, Shore
from .spectrum import SeaState
from .trains import BANDS, Train, trains_of

# No wave feels a bed deeper than this many of its lengths, or land higher than this many metres.
DEEP, _HIGHEST_LAND = 0.3, 2.5
_NOISE_CELLS = 128
# The metres after which fine lumps, broad ones and patches repeat. Each has from 10 to 22 in that way.
_LUMP_TILES = (23.0, 97.0, 431.0)
_CELLS_IN_LUMP_TILE = (22.0, 70.0)


@dataclass(frozen=True, eq=False)
class Arrival:
    """One train at the `near` points of some sites."""

    exposure: Array
    gain: Array
    clearance: Array
    wave_vectors: Array
    phasors: Array
    """(2 × bands, points): each band's real and imaginary part, for an amplitude of 1 in open water."""

    @cached_property
    def most(self) -> Array:
        """The sum of the bands' amplitudes."""
        squares = self.phasors * self.phasors
        found: Array = np.sqrt(squares[::2] + squares[1::2]).sum(axis=0)
        return found


@cached(1)
def _lump_tile() -> Array:
    real, imaginary = (noise((part, 41), _NOISE_CELLS, 10, 22, 1.0) for part in range(2))
    return np.pad((real + 1j * imaginary).astype(np.complex64), (0, 1), "wrap")


def lumps_at(x: Array, y: Array, metres: float) -> Array:
    """Complex noise that repeats after `metres`, and whose parts have a deviation of 1."""
    column, row = ((turns - np.floor(turns)) * _NOISE_CELLS for turns in (x * (1 / metres), y * (1 / metres)))
    return Bilinear(column, row, _lump_tile().shape)(_lump_tile())


class Sites:
    """`spacing` is a mesh's there. Waves up to `wavelength` long feel the bed at the `near` points."""

    def __init__(
        self, shore: Shore, x: Array, y: Array, wavelength: float, spacing: Array | None = None
    ) -> None:
        self.shore, self.wavelength = shore, wavelength
        self.depth = np.float32(shore.level) - shore.bed.height_at(x, y)
        off = np.flatnonzero(np.isnan(self.depth))
        self.depth[off] = shore.whole.sampler(x[off], y[off])(shore.whole.depth)
        self.influence = shore.influence(x, y)
        self._everywhere = x, y
        self.near = near = np.flatnonzero((self.depth < DEEP * wavelength) & (self.depth > -_HIGHEST_LAND))
        self.x, self.y, self.spacing = x[near], y[near], None if spacing is None else spacing[near]
        self._memo: Memo[Any] = Memo(12)

    @cached_property
    def _reading(self) -> Reading:
        return Reading(self.shore, self.x, self.y, self.spacing)

    @cached_property
    def offing(self) -> Array:
        """At the `near` points."""
        found: Array = self._reading(lambda grid: grid.offing[None])[0]
        return found

    def exposure(self, train: Train) -> Array:
        """At every point."""

        def read() -> Array:
            whole = self.shore.whole
            found = whole.sampler(*self._everywhere)(refraction(whole, train).exposure)
            if len(self.near):
                fine = smoothstep(DEEP, DEEP / 2, self.depth[self.near] / self.wavelength)
                found[self.near] += (self.arrival(train).exposure - found[self.near]) * fine
            return 1 + (found - 1) * self.influence

        found: Array = self._memo.get(("exposure", train), read)
        return found

    def arrival(self, train: Train) -> Arrival:
        def layers(grid: Grid) -> Array:
            def stack() -> Array:
                solved = refraction(grid, train)
                own = solved.lag, solved.exposure, solved.gain, rays.clearance(grid, train)
                return np.stack([*own, *solved.wave_vectors])

            found: Array = grid.fields.get(("arrival", train), stack)
            return found

        def read() -> Arrival:
            lag, exposure, gain, clearance, *vectors = self._reading(layers)
            east, north = open_wave_vector(train, self.shore.open_depth)
            x, y = (value - middle for value, middle in zip((self.x, self.y), self.shore.centre, strict=True))
            phase, crest = singles(x * east + y * north) + lag, singles(y * east - x * north)
            return Arrival(exposure, gain, clearance, np.array(vectors), _bands(phase, crest, train) * gain)

        found: Arrival = self._memo.get(("arrival", train), read)
        return found

    def reading(self, chosen: Array) -> Reading:
        """At some of the `near` points."""
        return Reading(
            self.shore, self.x[chosen], self.y[chosen], None if self.spacing is None else self.spacing[chosen]
        )

    def lumps(self, chosen: Array) -> Array:
        """(3, chosen) of `lumps_at`: fine, broad and patches. Each is 0 where a mesh is too coarse for it."""
        found = np.zeros((len(_LUMP_TILES), len(chosen)), np.complex64)
        for lumps, metres in zip(found, _LUMP_TILES, strict=True):
            shown = np.ones(len(chosen), np.float32)
            if self.spacing is not None:
                shown = smoothstep(*_CELLS_IN_LUMP_TILE, metres / self.spacing[chosen])
            some = np.flatnonzero(shown)
            lumps[some] = lumps_at(self.x[chosen[some]], self.y[chosen[some]], metres) * shown[some]
        return found


def _bands(phase: Array, crest: Array, train: Train) -> Array:
    """Real crests are not endless. Each band wanders and swells along `crest`, in a way of its own."""
    crest = crest + np.float32(37.0 * train.frequency)
    slow, middling, quick = (np.sin(crest * rate + rate * 9) for rate in (0.31, 1.13, 2.7))
    rows = []
    for number, (detuning, share) in enumerate(BANDS):
        if number:
            turn, height = crest * (0.9 * (-1.3) ** number) + slow * number, math.sqrt(share)
        else:
            turn = 0.3 * slow + 0.07 * middling
            height = (1 + 0.1 * middling + 0.045 * quick + 0.08 * slow * middling) * math.sqrt(share)
        turn += phase * detuning
        rows += [np.cos(turn) * height, np.sin(turn) * height]
    return np.array(rows)


def longest_wave(state: SeaState) -> float:
    """In metres. It changes only in steps, so that sites outlast a change of wind."""
    return max((train.wavelength for train in trains_of(state)), default=0.0)
