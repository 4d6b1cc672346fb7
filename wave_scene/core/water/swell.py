"""The sum of the trains at some points, as linear theory has it: one wave whose height swells and ebbs."""

import math
from typing import Any

import numpy as np

from ..arrays import Array, singles
from ..loops import looped_frequency
from .sites import Sites
from .spectrum import SeaState
from .trains import BANDS, mean_over, trains_of


def highest(sites: Sites, state: SeaState, amplitude: Array) -> Array:
    """At the `near` points, the height of a wave for which all the trains add up."""
    found: Any = sum(
        sites.arrival(train).most * math.sqrt(share) for train, share in trains_of(state).items()
    )
    return 2 * amplitude * found


class Swell:
    """At the `chosen` of the sites' `near` points. `amplitude` is in open water; `vectors` are (2, n)."""

    def __init__(
        self, sites: Sites, state: SeaState, chosen: Array, amplitude: Array, vectors: Array
    ) -> None:
        trains = trains_of(state)
        self.frequency: float = mean_over(state, lambda train: train.frequency)
        self.period = math.tau / self.frequency
        self._phasors = np.vstack(
            [
                sites.arrival(train).phasors.take(chosen, 1) * (amplitude * math.sqrt(share))
                for train, share in trains.items()
            ]
        )
        frequencies = [train.frequency * detuning for train in trains for detuning, _ in BANDS]
        self._frequencies = looped_frequency(np.array(frequencies), state.loop_seconds)
        self._phases = np.tile(
            np.random.default_rng((state.seed, 5)).uniform(0, math.tau, len(BANDS)), len(trains)
        )
        self.wavenumbers = np.sqrt((vectors * vectors).sum(axis=0)) + 1e-6
        self.headings = vectors / self.wavenumbers

    def _weights(self, time: float) -> Array:
        """(4, 2 × bands): for the cosine, the sine, and then the rate of each."""
        turning = np.exp(1j * (self._phases - self._frequencies * time))
        both = np.stack([turning, -1j * self._frequencies * turning])[:, :, None] * [1, 1j]
        return singles(np.stack([both.real, both.imag], axis=1).reshape(4, -1))

    def at(self, time: float, count: int | None = None) -> Array:
        """The amplitude times the cosine of the phase, and times its sine, at the first `count` points."""
        total: Array = np.einsum("ot,tp->op", self._weights(time)[:2], self._phasors[:, :count])
        return total

    def at_crest(self, time: float, points: Array, turns: Array) -> Array:
        """The amplitude as the crest passed, `turns` ago. So one wave has one height from back to trough."""
        cosine, sine, cosine_rate, sine_rate = np.einsum(
            "ot,tp->op", self._weights(time), self._phasors.take(points, 1)
        )
        now = np.sqrt(cosine * cosine + sine * sine + 1e-18)
        growth = (cosine * cosine_rate + sine * sine_rate) / now
        found: Array = np.maximum(now - growth * turns * self.period, 0)
        return found
