"""The tufts of breaking crests in the open sea, and the spindrift that a gale tears from them."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, smoothstep
from ..cache import cached
from ..loops import recent_ticks
from ..particles.engine import uniforms
from ..water import storm, whitecaps
from ..water.components import components
from ..water.sea import Sea
from ..water.shore import Shore
from ..water.spectrum import SeaState
from ..water.surf import surf_at
from .jets import Jets

# Launches whose drops are in the air at once, and the tufts on each crest.
_LAUNCHES, _TUFTS = 6, 3
# Tufts last for this many launches, and spindrift for all.
_TUFT_LAUNCHES = 3
# In metres from the viewer: further spray is below a pixel. Crests are sought again after each stride.
_REACH, _STRIDE = 120.0, 12.0
_CREST_LENGTH = 4.5
_WINDS = (8.0, 22.0)
# The strongest waves, which give a crest's height.
_WAVES = 512
# The area of a tuft's drops in m²: in a gale, what a full storm adds to that, and that of its spindrift.
_TUFT, _TOPPLING, _SPINDRIFT = 0.6, 5.0, 6.0
_SPINDRIFT_MIST = 4.0


@cached(4 * _LAUNCHES)
def _peaks(breakers: whitecaps.Breakers, step: int) -> tuple[Array, Array]:
    """The places (n, 2) within the foam tile that break hardest at one instant, and their measures."""
    measure = whitecaps.breaking(breakers, step)
    is_peak = measure > 2.0
    for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
        is_peak &= measure >= np.roll(measure, shift, axis)
    rows, columns = np.nonzero(is_peak)
    return np.stack([columns, rows], axis=1) * whitecaps.SPACING, measure[rows, columns]


@cached(2 * _LAUNCHES)
def _launch(state: SeaState, step: int, east: int, north: int) -> Array:
    """Rows of x, y, strength and key, for a viewer who is that many strides from the origin."""
    breakers, period = whitecaps.Breakers.of(state), whitecaps.SIZE * whitecaps.SPACING
    (in_tile, measures), viewer = _peaks(breakers, step), np.array([east, north]) * _STRIDE
    offsets = (in_tile - viewer + period / 2) % period - period / 2
    distances, weight = np.hypot(*offsets.T), storm.crest_weight(state)
    margins = measures - whitecaps.threshold(state) - 0.2
    near = np.flatnonzero(
        (distances < _REACH + _STRIDE) & (margins + weight * state.significant_height / 2 > 0)
    )
    (x, y), margins = (offsets[near] + viewer).T, margins[near]
    if weight:
        waves = components(state)
        angles = waves.angles(x, y, np.full(len(x), step * breakers.step_seconds), _WAVES)
        margins += weight * (np.cos(angles) * waves.amplitudes[:_WAVES]).sum(axis=1)
    strengths = np.clip(margins, 0, 1)
    live = np.flatnonzero(strengths)
    return np.stack([x, y, strengths, near + step * 4096])[:, live]


@cached(2)
def _in_the_air(state: SeaState, shore: Shore | None, steps: tuple[int, ...], *strides: int) -> Array:
    """The rows of `_launch`, then which of `steps` each is from, and what the shore leaves of its wave."""
    found = [_launch(state, step, *strides) for step in steps]
    rows, launches = np.hstack(found), np.repeat(np.arange(len(steps)), [some.shape[1] for some in found])
    gains = surf_at(shore, state, rows[0], rows[1]).gain if shore and rows.size else np.ones(len(launches))
    return np.vstack([rows, launches, gains])


@dataclass
class _Breaking:
    """Crests that broke `ages` seconds ago, at one of the launches, which are `interval` apart."""

    state: SeaState
    interval: float
    keys: Array
    ages: Array
    places: Array
    heights: Array
    strengths: Array

    @property
    def downwind(self) -> complex:
        return cmath.rect(1, self.state.wind_direction)

    @property
    def lengths(self) -> Array:
        return _CREST_LENGTH * (1 + 0.6 * self.state.fury) * (0.3 + 0.7 * self.strengths)

    def tufts(self, vigour: float) -> Jets:
        state, downwind = self.state, self.downwind
        crests = np.repeat(np.flatnonzero(self.ages < (_TUFT_LAUNCHES + 1) * self.interval), _TUFTS)
        keys, strengths = self.keys[crests] + np.arange(len(crests)) % _TUFTS, self.strengths[crests]
        delay, aside, ahead, upward = uniforms(1, keys, 0, 4)
        return Jets(
            keys,
            self.ages[crests] - delay * self.interval,
            roots=self.places[crests]
            + downwind * (2 * delay - 0.5 + 1j * (aside - 0.5) * self.lengths[crests]),
            heights=self.heights[crests],
            throws=downwind * (2.0 + 2.5 * ahead) * (1 + state.fury),
            rises=(1.2 + 0.16 * state.wind_speed) * (0.5 + 0.5 * strengths) * (0.35 + 0.65 * upward**2),
            amounts=(_TUFT * vigour + _TOPPLING * state.fury) * strengths,
            spans=0.22j * self.lengths[crests] * downwind,
            pour=0.35,
            lasts=_TUFT_LAUNCHES * self.interval,
            carried=(3.0 + 4.0 * state.fury) * downwind,
            mist=0.12 * vigour,
            fingers=4,
        )

    def spindrift(self) -> Jets:
        wind, downwind, fury = self.state.wind_speed, self.downwind, math.sqrt(self.state.fury)
        delay, upward = uniforms(1, self.keys + _TUFTS, 0, 2)
        return Jets(
            self.keys + _TUFTS,
            self.ages - delay * self.interval,
            roots=self.places,
            heights=self.heights,
            throws=downwind * 0.75 * wind,
            rises=wind * (0.14 + 0.2 * upward),
            amounts=_SPINDRIFT * fury * self.strengths,
            spans=0.4j * self.lengths * downwind,
            pour=0.9,
            lasts=(_LAUNCHES - 1) * self.interval,
            carried=6.0 * downwind,
            scatter=0.1,
            mist=_SPINDRIFT_MIST * fury,
        )


def from_crests(sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    state = sea.state
    if not (vigour := smoothstep(*_WINDS, state.wind_speed)):
        return []
    interval = whitecaps.Breakers.of(state).step_seconds
    launches = _LAUNCHES if state.fury else _TUFT_LAUNCHES + 1
    steps, ages = recent_ticks(sea.time, interval, launches, state.loop_seconds)
    rows = _in_the_air(state, sea.shore, tuple(steps.tolist()), *(round(place / _STRIDE) for place in viewer))
    nearness = smoothstep(_REACH, 0.6 * _REACH, np.hypot(rows[0] - viewer[0], rows[1] - viewer[1]))
    if not nearness.any():
        return []
    x, y, strengths, keys, launched, gains = rows[:, nearness > 0]
    exposure = sea.exposure(x, y)
    east, north, heights = sea.in_the_open(x, y).T * (gains * exposure)
    breaking = _Breaking(
        state,
        interval,
        keys.astype(np.int64) * (_TUFTS + 1),
        ages[launched.astype(np.intp)],
        x + east + 1j * (y + north),
        sea.level + heights,
        strengths * gains * exposure**2 * nearness[nearness > 0],
    )
    found = [breaking.tufts(vigour), *([breaking.spindrift()] if state.fury else [])]
    return [jets for jets in found if len(jets.keys)]
