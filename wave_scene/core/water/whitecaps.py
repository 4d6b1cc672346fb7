"""Foam that forms where crests break, and lingers, with no history.

Breaking is measured at fixed instants: how hard the waves from 4 to 32 m long squeeze the surface, in
standard deviations. Foam is the strongest recent measure, less a penalty for its age, above a threshold
that gives the wind's whitecap cover.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..cache import cached
from . import octaves, storm
from .spectrum import SeaState, spreading

LEVEL = 3
SIZE = 2 * octaves.TILE
SPACING = float(octaves.SPACINGS[LEVEL])
_LEVELS = slice(LEVEL - 1, LEVEL + 2)
_STEP_SECONDS = 0.45
_STEPS = 11
_AGES = np.arange(_STEPS) / _STEPS
# The steep end makes even the strongest foam fade before it leaves the window.
_PENALTIES = (0.7 * _AGES + 4.0 * _AGES**6).astype(np.float32)
_RAMP = 1.3
# The ramp adds more thin foam than it takes thick foam; this makes the mean and the area both near the cover.
_RAMP_OFFSET = 0.1
_COVERS = np.geomspace(2e-4, 0.5, 32)

# How often each of the three octaves' tiles goes into the foam's.
_REPEATS = np.array([[4], [2], [1]])
_synthesize = octaves.Synthesis(
    (octaves.CYCLES_X * _REPEATS).ravel(), (octaves.CYCLES_Y * _REPEATS).ravel(), SIZE
)


@dataclass(frozen=True)
class Breakers:
    """The part of a sea state that decides which crests break first. Wind speed only moves the threshold."""

    seed: int
    depth: float
    loop_seconds: float
    direction: float

    @classmethod
    def of(cls, state: SeaState) -> "Breakers":
        return cls(state.seed, state.depth, state.loop_seconds, state.wind_direction)

    @property
    def steps_per_loop(self) -> int:
        return max(round(self.loop_seconds / _STEP_SECONDS), 1)

    @property
    def step_seconds(self) -> float:
        return self.loop_seconds / self.steps_per_loop if self.loop_seconds else _STEP_SECONDS

    def wrapped(self, step: int) -> int:
        return step % self.steps_per_loop if self.loop_seconds else step


@cached(4)
def _squeeze(breakers: Breakers) -> octaves.Oscillation:
    fixed = octaves.waves(breakers.seed, breakers.depth, breakers.loop_seconds)
    wavenumber = octaves.WAVENUMBERS[_LEVELS]
    # Steepness is the same in each octave of a wind sea; the longer breakers leave more foam.
    variance = spreading(octaves.ANGLES - breakers.direction, 2.5) * wavenumber**-0.7
    variance /= np.hypot(octaves.CYCLES_X, octaves.CYCLES_Y) ** 2
    amplitudes = np.sqrt(2 * variance / variance.sum())
    return octaves.Oscillation.of(amplitudes, fixed.phasors[:, _LEVELS], fixed.looped[_LEVELS])


@cached(8 * _STEPS)
def breaking(breakers: Breakers, step: int) -> Array:
    """(y, x): the measure at one instant, which is `wrapped`."""
    return _synthesize(_squeeze(breakers).at(step * breakers.step_seconds).ravel())


@cached(12)
def _lingering(breakers: Breakers, step: int) -> Array:
    strongest = breaking(breakers, step).copy()
    for age in range(1, _STEPS):
        earlier = breaking(breakers, breakers.wrapped(step - age))
        np.maximum(strongest, earlier - _PENALTIES[age], out=strongest)
    return strongest


@cached(8)
def _thresholds(depth: float, loop_seconds: float) -> Array:
    """The measure that each of `_COVERS` of the surface exceeds: with no fury, and in a full storm.

    Seed and direction hardly matter.
    """
    samples = np.array([_lingering(Breakers(seed, depth, loop_seconds, 0.4), 0) for seed in range(3)])
    heights = np.random.default_rng(0).standard_normal(samples.shape, np.float32)
    return np.array(
        [np.quantile(samples + weight * heights, 1 - _COVERS) for weight in (0, storm.CREST_WEIGHT)]
    )


@cached(8)
def threshold(state: SeaState) -> float:
    """The measure at which foam is one half."""
    log_cover = math.log(max(state.whitecap_cover, 1e-12))
    # Beyond the table, follow the tail of a normal distribution.
    rarer = max(math.log(_COVERS[0]) - log_cover, 0.0) / 3.5 + _RAMP_OFFSET
    calm, furious = (
        np.interp(log_cover, np.log(_COVERS), row) for row in _thresholds(state.depth, state.loop_seconds)
    )
    # Deviations add as squares.
    return float(calm + (furious - calm) * state.fury**2) + rarer


def gather_on_crests(foam: Array, heights: Array, state: SeaState) -> None:
    """In place, before clipping: in a storm, foam goes where the water is high."""
    if state.fury:
        foam += heights * (storm.crest_weight(state) / _RAMP)


def foam_tile(state: SeaState, time: float) -> Array:
    """(y, x), periodic: foam before it is clipped to the range from 0 to 1."""
    breakers = Breakers.of(state)
    step, fraction = divmod(time / breakers.step_seconds, 1.0)
    before, after = (_lingering(breakers, breakers.wrapped(int(step) + ahead)) for ahead in (0, 1))
    tile = before * ((1 - fraction) / _RAMP)
    tile += after * (fraction / _RAMP)
    tile += 0.5 - threshold(state) / _RAMP
    return tile
