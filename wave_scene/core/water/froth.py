"""The white water of surf: how much foam each wave leaves, and the lumps and lobes of a bore."""

import cmath
import math
from typing import Any

import numpy as np

from ..arrays import Array, smoothstep
from ..loops import looped_frequency
from .spectrum import SeaState
from .waveform import LACE, waveforms

# In radians a second: how fast fine and broad lumps turn over, and how fast lobes and patches change.
_TUMBLING, _DRIFTING = (4.4, 1.7), 0.23
# The lumps on white water over the wave's height: fine ones and broad ones. They rise between these foams.
_LUMPS, _LUMPY_FOAM = (0.13, 0.075), (0.6, 1.05)
_HIGHEST_LUMP = 0.2
# By size of lump: the metres by which a front leads or lags, and how far old foam gathers.
_LOBES, _PATCHES = (0.16, 0.5, 0.0), (0.0, 0.2, 0.28)
# The loads between which old foam appears.
_LACING = (0.55, 1.12)
# The foam at the foot of a cliff, and how far out it reaches: in wave heights, and at most in metres.
_BACKWASH, _BACKWASH_REACH, _WIDEST_BACKWASH = 0.8, 9.0, 90.0


def backwash(offing: Array, depth: Array, heights: Array) -> Array:
    """The foam that waves of some significant `heights` leave off a steep shore."""
    is_steep = smoothstep(0.06, 0.2, depth / (offing + 1e-3))
    near = np.maximum(1 - offing / np.minimum(_BACKWASH_REACH * heights, _WIDEST_BACKWASH), 0)
    foam: Array = _BACKWASH * near * is_steep * smoothstep(0.3, 3.0, heights)
    return foam


class Noise:
    """Complex `lumps` as real noise that changes at some `rate`, and loops."""

    def __init__(self, lumps: Array, rate: float, loop_seconds: float) -> None:
        self._real, self._imaginary = lumps.real.copy(), lumps.imag.copy()
        self._rate = float(looped_frequency(rate, loop_seconds))

    def at(self, time: float, points: Array | slice = slice(None)) -> Array:
        turn = cmath.rect(1, self._rate * time)
        return self._real[points] * turn.real + self._imaginary[points] * turn.imag


def drifting(lumps: Array, weights: tuple[float, ...], state: SeaState) -> Noise:
    """A sum of the sizes of `Sites.lumps`, which differs from one wave to the next."""
    total: Any = sum(
        (size * weight for size, weight in zip(lumps, weights, strict=True) if weight), np.complex64(0)
    )
    return Noise(total, _DRIFTING, state.loop_seconds)


class Froth:
    """`resolved` and `sharp` are 0 where a mesh is too coarse for any wave, and for a bore's front."""

    def __init__(
        self, state: SeaState, lumps: Array, clearance: Array, stirred: Array, resolved: Array, sharp: Array
    ) -> None:
        height = state.significant_height
        self.strength = float(smoothstep(0.05, 0.5, height)) * min(state.foam, 1.0)
        # Large breakers leave more foam than can clear before the next.
        self._lace = LACE * float(0.75 + 0.6 * smoothstep(1.8, 5.5, height))
        self._clearance, self._stirred = clearance, stirred
        self._sharp, self._blurred, self._mean = (
            resolved * sharp,
            resolved * (1 - sharp),
            (0.5 - LACE) * (1 - resolved),
        )
        self.lobes = drifting(lumps, tuple(metres / math.tau for metres in _LOBES), state).at
        """For a time: times the wavenumber, the turns by which a front is early."""
        self._patches = drifting(lumps, _PATCHES, state)
        self._lumps = [
            Noise(size, rate, state.loop_seconds) for size, rate in zip(lumps, _TUMBLING, strict=False)
        ]

    def foam(self, time: float, entry: Array, load: Array, white: Array) -> tuple[Array, Array]:
        """All of it, and what earlier waves have left. `entry` is that of the waveforms."""
        lace = np.maximum(self._lace * smoothstep(*_LACING, load * self._clearance), self._stirred)
        lace *= np.minimum(np.maximum(1 + self._patches.at(time), 0.1), 1.7)
        fresh = (
            waveforms().foam.take(entry) * self._sharp + waveforms().blurred_foam.take(entry) * self._blurred
        )
        fresh += self._mean
        fresh *= white
        return fresh + lace + (LACE - lace) * np.minimum(1.5 * fresh, 1), lace

    def add_lumps(self, time: float, rise: Array, heights: Array, foam: Array) -> None:
        least, most = _LUMPY_FOAM
        points = np.flatnonzero(foam > least)
        fine, broad = (noise.at(time, points) for noise in self._lumps)
        # Heaps are round, and meet in creases. The highest level off.
        lumps = np.minimum(_LUMPS[0] * (np.abs(fine) - 0.8) + _LUMPS[1] * broad, _HIGHEST_LUMP)
        lumps -= np.maximum(lumps, 0) ** 2 * (0.5 / _HIGHEST_LUMP)
        rise[points] += lumps * heights[points] * np.minimum((foam[points] - least) / (most - least), 1)
