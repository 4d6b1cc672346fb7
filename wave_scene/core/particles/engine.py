"""What all particles share: random numbers, ages and flight, none of which needs a history."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..loops import loop_time

# Below this the closed form with drag loses more to rounding than drag changes.
_LEAST_DRAG = 1e-3


def _mixed(bits: Array) -> Array:
    """The 32-bit finaliser of MurmurHash3 (Appleby 2011)."""
    bits = (bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35)
    return bits ^ (bits >> np.uint32(16))


def uniforms(seed: int, index: Any, life: Any, count: int) -> Array:
    """(count, ...) float32 numbers in [0, 1), fixed by the seed and the broadcast `index` and `life`."""
    bits = np.array([seed + 0x9E3779B9]).astype(np.uint32)
    for key in (index, life):
        bits = _mixed(_mixed(bits) + np.asarray(key, np.int64).astype(np.uint32))
    streams = np.arange(1, count + 1, dtype=np.uint32).reshape(-1, *(1,) * bits.ndim) * np.uint32(0x9E3779B9)
    return (_mixed(bits + streams) >> np.uint32(8)).astype(np.float32) * np.float32(2.0**-24)


@dataclass(frozen=True)
class Instant:
    """A time in seconds, split for motion blur.

    Which life a particle is in is decided at `held`, and it then flies on for `shutter`, which may be
    negative. So no particle is relaunched while the shutter is open.
    """

    held: float
    shutter: float = 0.0
    loop_seconds: float = 0.0

    def fitted(self, periods: Any) -> Array:
        """The nearest periods that go into the loop a whole number of times."""
        return self.loop_seconds / self._per_loop(periods) if self.loop_seconds > 0 else periods

    def cycles(self, periods: Any, phases: Any) -> tuple[Array, Array]:
        """The number of each life, and the share of it that has passed. `phases` are in lives."""
        turns = loop_time(self.held, self.loop_seconds) / self.fitted(periods) + phases
        lives = np.floor(turns)
        return self.wrapped(lives.astype(np.int64), periods), turns - lives

    def wrapped(self, lives: Array, periods: Any) -> Array:
        """Life numbers that repeat with the loop."""
        return lives % self._per_loop(periods) if self.loop_seconds > 0 else lives

    def _per_loop(self, periods: Any) -> Array:
        return np.maximum(np.round(self.loop_seconds / periods), 1).astype(np.int64)


def flight(age: Array, drag: float, step: float = 0.0) -> tuple[Array, Array]:
    """The factors of launch velocity and of acceleration in the distance flown at `age`.

    `drag` is the rate, per second, at which velocity decays. With a `step`, the result is that of a loop
    that adds acceleration, applies drag and then moves, once in each step of that many seconds.
    """
    if drag < _LEAST_DRAG:
        return age, (age + step) * age * 0.5
    return dragged_flight(age, drag, float(np.expm1(drag * step) / step) if step else drag)


def dragged_flight(age: Array, drag: Any, rate: Any) -> tuple[Array, Array]:
    """As `flight`, for drags above 0. With no steps, `rate` is the drag."""
    carried = np.expm1(age * -drag) * (-1 / rate)
    return carried, (age - carried) * (1 / rate)
