"""The tufts of breaking crests in the open sea, and the spindrift that a gale tears from them."""

import cmath
import math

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
_TUFT, _TOPPLING, _SPINDRIFT = 0.6, 5.0, 5.0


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
    """Rows of x, y, height, strength and key, for a viewer who is that many strides from the origin."""
    breakers, period = whitecaps.Breakers.of(state), whitecaps.SIZE * whitecaps.SPACING
    (in_tile, measures), viewer = _peaks(breakers, step), np.array([east, north]) * _STRIDE
    offsets = (in_tile - viewer + period / 2) % period - period / 2
    distances, weight = np.hypot(*offsets.T), storm.crest_weight(state)
    margins = measures - whitecaps.threshold(state) - 0.2
    near = np.flatnonzero(
        (distances < _REACH + _STRIDE) & (margins + weight * state.significant_height / 2 > 0)
    )
    (x, y), waves = (offsets[near] + viewer).T, components(state)
    angles = waves.angles(x, y, np.full(len(x), step * breakers.step_seconds), _WAVES)
    heights = (np.cos(angles) * waves.amplitudes[:_WAVES]).sum(axis=1)
    strengths = np.clip(margins[near] + weight * heights, 0, 1)
    live = np.flatnonzero(strengths)
    return np.stack([x, y, heights, strengths, near + step * 4096])[:, live]


@cached(2)
def _in_the_air(state: SeaState, shore: Shore | None, steps: tuple[int, ...], *strides: int) -> Array:
    """The rows of `_launch` as the shore leaves them, and then which of `steps` each is from."""
    found = [_launch(state, step, *strides) for step in steps]
    rows = np.vstack([np.hstack(found), np.repeat(np.arange(len(steps)), [some.shape[1] for some in found])])
    if shore and rows.size:
        rows[2:4] *= surf_at(shore, state, *rows[:2]).gain
    return rows


def from_crests(sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    state = sea.state
    if not (vigour := smoothstep(*_WINDS, state.wind_speed)):
        return []
    interval = whitecaps.Breakers.of(state).step_seconds
    steps, ages = recent_ticks(sea.time, interval, _LAUNCHES, state.loop_seconds)
    x, y, heights, strengths, keys, launches = _in_the_air(
        state, sea.shore, tuple(steps.tolist()), *(round(place / _STRIDE) for place in viewer)
    )
    exposure, distances = sea.exposure(x, y), np.abs(x + 1j * y - complex(*viewer))
    strengths = strengths * exposure**2 * smoothstep(_REACH, 0.6 * _REACH, distances)
    downwind = cmath.rect(1, state.wind_direction)
    places = x + 1j * y + downwind * storm.lean(heights, state)
    ages, keys, heights = (
        ages[launches.astype(np.intp)],
        keys.astype(np.int64),
        sea.level + heights * exposure + storm.heap_height(state) / 2,
    )
    length, found = _CREST_LENGTH * (1 + 0.6 * state.fury), []

    crests = np.repeat(np.flatnonzero((strengths > 0) & (launches <= _TUFT_LAUNCHES)), _TUFTS)
    tufts = keys[crests] * (_TUFTS + 1) + np.arange(len(crests)) % _TUFTS
    delay, aside, ahead, upward = uniforms(1, tufts, 0, 4)
    found.append(
        Jets(
            tufts,
            ages[crests] - delay * interval,
            roots=places[crests] + downwind * (2 * delay - 0.5 + 1j * (aside - 0.5) * length),
            heights=heights[crests],
            throws=downwind * (2.0 + 2.5 * ahead) * (1 + state.fury),
            rises=(1.2 + 0.16 * state.wind_speed)
            * (0.5 + 0.5 * strengths[crests])
            * (0.35 + 0.65 * upward**2),
            amounts=(_TUFT * vigour + _TOPPLING * state.fury) * strengths[crests],
            spans=0.22j * length * downwind,
            pour=0.35,
            lasts=_TUFT_LAUNCHES * interval,
            carried=(3.0 + 4.0 * state.fury) * downwind,
            mist=0.12 * vigour,
            fingers=4,
        )
    )
    if state.fury:
        crests = np.flatnonzero(strengths > 0)
        veils = keys[crests] * (_TUFTS + 1) + _TUFTS
        delay, upward = uniforms(1, veils, 0, 2)
        found.append(
            Jets(
                veils,
                ages[crests] - delay * interval,
                roots=places[crests],
                heights=heights[crests] + 0.3,
                throws=downwind * 0.75 * state.wind_speed,
                rises=state.wind_speed * (0.14 + 0.2 * upward),
                amounts=_SPINDRIFT * math.sqrt(state.fury) * strengths[crests],
                spans=0.6j * length * downwind,
                pour=0.9,
                lasts=(_LAUNCHES - 1) * interval,
                carried=6.0 * downwind,
                scatter=0.1,
                mist=0.6 * math.sqrt(state.fury),
                fingers=5,
            )
        )
    return [jets for jets in found if len(jets.keys)]
