"""Spray that a strong wind tears from breaking crests."""

import cmath

import numpy as np

from ..arrays import Array, smoothstep
from ..cache import cached
from ..loops import recent_ticks
from ..particles.engine import uniforms
from ..water import whitecaps
from ..water.sea import Sea
from .jets import Jets

# Launches whose drops are in the air at once, the crests that each can throw from, and the tufts on each.
_LAUNCHES, _CRESTS, _TUFTS = 4, 48, 4
# In metres from the viewer; further spray is below a pixel.
_REACH = 110.0
_CREST_LENGTH = 4.5
_WINDS = (8.0, 22.0)


@cached(4 * _LAUNCHES)
def _peaks(breakers: whitecaps.Breakers, step: int) -> tuple[Array, Array]:
    """The places (n, 2) within the foam tile that break hardest at one instant, and their measures."""
    measure = whitecaps.breaking(breakers, step)
    is_peak = measure > 2.0
    for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
        is_peak &= measure >= np.roll(measure, shift, axis)
    rows, columns = np.nonzero(is_peak)
    return np.stack([columns, rows], axis=1) * whitecaps.SPACING, measure[rows, columns]


def from_crests(sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    state = sea.state
    if not (vigour := smoothstep(*_WINDS, state.wind_speed)):
        return []
    breakers, period = whitecaps.Breakers.of(state), whitecaps.SIZE * whitecaps.SPACING
    found = []
    for step, age in zip(
        *recent_ticks(sea.time, breakers.step_seconds, _LAUNCHES, state.loop_seconds), strict=True
    ):
        in_tile, measures = _peaks(breakers, int(step))
        breaking = np.flatnonzero(measures > whitecaps.threshold(state) + 0.2)
        in_tile, measures = in_tile[breaking], measures[breaking]
        offsets = (in_tile - viewer + period / 2) % period - period / 2
        distance = np.hypot(*offsets.T)
        strength = np.clip(measures - whitecaps.threshold(state) - 0.2, 0, 1) * smoothstep(
            _REACH, 0.6 * _REACH, distance
        )
        live = np.flatnonzero(strength)
        chosen = live[np.argsort(distance[live], kind="stable")[:_CRESTS]]
        found.append(
            np.column_stack(
                [
                    offsets[chosen] + viewer,
                    strength[chosen],
                    breaking[chosen] + step * 4096,
                    np.full(len(chosen), age),
                ]
            )
        )
    x, y, strengths, keys, ages = np.concatenate(found).T
    if not len(x):
        return []
    if surf := sea.surf(x, y):
        strengths = strengths * surf.gain
    crests = np.repeat(np.arange(len(x)), _TUFTS)
    east, north, heights = sea.parcels(x, y)[crests].T
    strengths = (strengths * sea.exposure(x, y) ** 2)[crests]
    keys = keys[crests].astype(np.int64) * _TUFTS + np.arange(len(crests)) % _TUFTS
    delay, aside, ahead, upward = uniforms(1, keys, 0, 4)
    downwind = cmath.rect(1, state.wind_direction)
    jets = Jets(
        keys,
        ages[crests] - delay * breakers.step_seconds,
        roots=east + 1j * north + downwind * (2 * delay - 0.5 + 1j * (aside - 0.5) * _CREST_LENGTH),
        heights=heights,
        throws=downwind * (2.0 + 2.5 * ahead),
        rises=(1.2 + 0.16 * state.wind_speed) * (0.5 + 0.5 * strengths) * (0.35 + 0.65 * upward**2),
        amounts=0.45 * vigour * strengths,
        spans=0.16j * _CREST_LENGTH * downwind,
        pour=0.35,
        lasts=(_LAUNCHES - 1) * breakers.step_seconds,
        carried=3.0 * downwind,
        mist=0.12 * vigour,
        fingers=4,
    )
    return [jets]
