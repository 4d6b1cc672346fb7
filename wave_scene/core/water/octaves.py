"""The sea as one periodic tile for each octave of wavelengths, each twice the size of the last.

A wave's phase and frequency never depend on the wind, so a change of weather causes no jump.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cache import cached
from ..loops import looped_frequency
from .dispersion import angular_frequency, group_speed
from .spectrum import SeaState, spreading

LEVELS = 10
TILE = 96
SPACINGS = 0.25 * 2.0 ** np.arange(LEVELS)
# An octave holds the waves from 4 to 8 of its cells long.
_MOST_CYCLES = TILE // 4
CENTRAL_WAVENUMBERS = 2 * np.pi / (4 * np.sqrt(2) * SPACINGS)
# Of the variance: a few millimetres of the longest waves, in a sea of metres.
_NEGLIGIBLE_SHARE = 3e-5
_STORM_SHARPENING, _MOST_CHOPPINESS = 0.35, 2.0
_SWELL_BANDWIDTH = 0.05
_SWELL_CONCENTRATION = 40.0


def _half_annulus() -> tuple[Array, Array]:
    x, y = np.meshgrid(np.arange(_MOST_CYCLES), np.arange(1 - _MOST_CYCLES, _MOST_CYCLES))
    radius = np.hypot(x, y)
    keep = (radius >= _MOST_CYCLES / 2) & (radius < _MOST_CYCLES) & ((x > 0) | (y > 0))
    return x[keep], y[keep]


# Each entry stands for two waves: one along its wave vector, and one against it.
CYCLES_X, CYCLES_Y = _half_annulus()
ANGLES = np.arctan2(CYCLES_Y, CYCLES_X) + np.array([0.0, np.pi])[:, None, None]
_WAVENUMBER_STEPS = (2 * np.pi / (TILE * SPACINGS))[:, None]
WAVENUMBERS = np.hypot(CYCLES_X, CYCLES_Y) * _WAVENUMBER_STEPS
_SIDEWAYS = (1j * np.stack([np.cos(ANGLES[0]), np.sin(ANGLES[0])])).astype(np.complex64)


@dataclass(frozen=True, eq=False)
class Waves:
    """Arrays of (levels, entries); `phasors` has a leading axis of two, along and against."""

    frequency: Array
    looped: Array
    energy_to_variance: Array
    phasors: Array


@cached(8)
def waves(seed: int, depth: float, loop_seconds: float) -> Waves:
    frequency = angular_frequency(WAVENUMBERS, depth)
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, (2, *WAVENUMBERS.shape))
    return Waves(
        frequency,
        looped_frequency(frequency, loop_seconds),
        group_speed(WAVENUMBERS, depth) / WAVENUMBERS * _WAVENUMBER_STEPS**2,
        np.exp(1j * phases).astype(np.complex64),
    )


@dataclass(frozen=True, eq=False)
class Oscillation:
    """Fourier coefficients that swing as `cosine · cos(ωt) + sine · sin(ωt)`."""

    cosine: Array
    sine: Array
    frequency: Array

    @classmethod
    def of(cls, amplitudes: Array, phasors: Array, frequency: Array) -> "Oscillation":
        along, against = amplitudes.astype(np.float32) * phasors
        return cls(along + against, -1j * (along - against), frequency)

    def at(self, time: float) -> Array:
        # Whole turns go in float64, so that frame 100,000 is as smooth as frame 10.
        turns = self.frequency * (time / (2 * np.pi))
        phase = (turns - np.floor(turns)).astype(np.float32) * np.float32(2 * np.pi)
        return self.cosine * np.cos(phase) + self.sine * np.sin(phase)

    def quarter_period_earlier(self) -> "Oscillation":
        return Oscillation(-self.sine, self.cosine, self.frequency)


def directional_shares(state: SeaState, frequency: Array) -> Array:
    """(2, levels, entries), per radian."""
    return spreading(ANGLES - state.wind_direction, state.concentration(frequency))


@cached(8)
def variances(state: SeaState) -> Array:
    """The variance of height in each wave: (2, levels, entries)."""
    fixed = waves(state.seed, state.depth, state.loop_seconds)
    frequency = fixed.frequency.astype(np.float32)
    energy = state.wind_energy(frequency) * fixed.energy_to_variance
    result = energy * directional_shares(state, frequency)
    if state.swell_height > 0:
        detuning = (frequency * state.swell_period / (2 * np.pi) - 1) / _SWELL_BANDWIDTH
        aim = _SWELL_CONCENTRATION * (np.cos(ANGLES - state.wind_direction - state.swell_angle) - 1)
        swell = np.exp(aim - 0.5 * detuning**2) * fixed.energy_to_variance
        result += swell * ((state.unbroken_swell_height / 4) ** 2 / swell.sum())
    return result


@cached(8)
def heights(state: SeaState) -> Oscillation:
    """The surface's height, for the levels up to the last that has waves."""
    fixed = waves(state.seed, state.depth, state.loop_seconds)
    amplitudes = np.sqrt(2 * variances(state))
    shares = variances(state).sum(axis=(0, 2))
    used = int(np.flatnonzero(shares > _NEGLIGIBLE_SHARE * shares.sum()).max(initial=0)) + 1
    return Oscillation.of(amplitudes[:, :used], fixed.phasors[:, :used], fixed.looped[:used])


class Synthesis:
    """Sums waves over a periodic square by inverse FFT, and skips the columns that hold none."""

    def __init__(self, cycles_x: Array, cycles_y: Array, size: int) -> None:
        self._size = size
        self._columns = int(cycles_x.max()) + 1
        self._slots = cycles_y % size * self._columns + cycles_x
        # A real transform counts every column twice but the first.
        self._scale = (np.where(cycles_x == 0, 1.0, 0.5) * size**2).astype(np.float32)

    def __call__(self, coefficients: Array) -> Array:
        """(..., entries) complex amplitudes to (..., y, x) values."""
        spectrum, rows = _zeros(coefficients.shape, self._size, self._columns)
        spectrum.reshape(*coefficients.shape[:-1], -1)[..., self._slots] = coefficients * self._scale
        rows[..., : self._columns] = np.fft.ifft(spectrum, axis=-2)
        return np.fft.irfft(rows, self._size).astype(np.float32, copy=False)


@cached(8)
def _zeros(shape: tuple[int, ...], size: int, columns: int) -> list[Array]:
    """Buffers whose unused part stays zero: padding here is twice as fast as leaving it to the transform."""
    return [np.zeros((*shape[:-1], size, width), np.complex64) for width in (columns, size // 2 + 1)]


synthesize = Synthesis(CYCLES_X, CYCLES_Y, TILE)


def displacement_tiles(state: SeaState, time: float) -> Array:
    """(3, levels, y, x): how far the water that rests at each lattice point has moved."""
    height = heights(state).at(time)
    choppiness = min(state.choppiness * (1 + _STORM_SHARPENING * state.fury), _MOST_CHOPPINESS)
    return synthesize(np.concatenate([_SIDEWAYS * (choppiness * height), height[None]]))


class Stencil:
    """Catmull-Rom interpolation of every level's tile at some points. Results are (..., points, levels)."""

    def __init__(self, x: Array, y: Array, levels: int) -> None:
        self._spacings = SPACINGS[:levels].astype(np.float32)
        cells = np.stack([x, y])[:, :, None] / SPACINGS[:levels]
        whole = np.floor(cells)
        self._fraction = (cells - whole).astype(np.float32)
        columns, rows = (whole.astype(np.intp)[:, None] + np.arange(-1, 3)[:, None, None]) % TILE
        self._taps = ((rows + np.arange(levels) * TILE) * TILE)[:, None] + columns
        t = self._fraction
        self._weights = np.stack(
            [t * ((2 - t) * t - 1), t * t * (3 * t - 5) + 2, t * ((4 - 3 * t) * t + 1), t * t * (t - 1)],
            axis=1,
        ) / np.float32(2)

    def _gather(self, tiles: Array) -> Array:
        return tiles.reshape(*tiles.shape[:-3], -1).take(self._taps, axis=-1)

    def values(self, tiles: Array) -> Array:
        across, along = self._weights
        return _weighted(_weighted(self._gather(tiles), across), along)

    def values_and_slopes(self, tiles: Array) -> Array:
        """(3, points, levels) for one channel: its value, and its derivatives along X and Y."""
        (across, along), (across_rate, along_rate) = self._weights, self._rates
        taps = self._gather(tiles)
        rows, row_slopes = _weighted(taps, across), _weighted(taps, across_rate)
        return np.stack([_weighted(rows, along), _weighted(row_slopes, along), _weighted(rows, along_rate)])

    @cached_property
    def _rates(self) -> Array:
        t = self._fraction
        rates = [(4 - 3 * t) * t - 1, t * (9 * t - 10), (8 - 9 * t) * t + 1, t * (3 * t - 2)]
        return np.stack(rates, axis=1) / (2 * self._spacings)


def _weighted(taps: Array, weights: Array) -> Array:
    return np.einsum("...tpl,tpl->...pl", taps, weights)
