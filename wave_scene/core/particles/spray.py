"""Spray from breaking crests and from bows. Drops are launched at fixed instants, and need no history."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..cache import cached
from ..floating import wake
from ..floating.body import Body
from ..loops import loop_time
from ..settings import seed_setting, setting
from ..water import whitecaps
from ..water.sea import Sea
from .engine import Instant, flight, uniforms

# Launches whose drops are in the air at once, and the crests that each can throw spray from.
_LAUNCHES = 4
_CRESTS = 48
# Crests throw spray this far from the viewer, in metres; further drops are below a pixel.
_REACH = 110.0
_CREST_SHARE, _CLIFF_SHARE = 0.4, 0.35
_BOW_SECONDS = 0.9
_DRAG = 1.1
_WIND_SHARE = 0.55


@dataclass(frozen=True)
class SpraySettings:
    amount: float = setting(
        1.0, "How much spray there is, relative to what the wind and the hulls' speed give", min=0.0, max=4.0
    )
    count: int = setting(
        60_000, "The most drops in the air at once", min=1, max=2_000_000, soft_max=200_000, rebuilds=True
    )
    size: float = setting(0.014, "The radius of a large drop", unit="m", min=0.0005, max=0.5, soft_max=0.05)
    seed: int = seed_setting("Picks another set of drops")


@dataclass
class Drops:
    """World positions (n, 3), sizes relative to the largest, and ages from 0 to 1."""

    positions: Array
    sizes: Array
    ages: Array


def split(count: int) -> tuple[int, int]:
    """How many of the drops are for crests, and how many for cliffs. The rest are for bows."""
    together = _LAUNCHES * _CRESTS
    return int(count * _CREST_SHARE) // together * together, int(count * _CLIFF_SHARE) // together * together


def clumping(distance: Array) -> Array:
    """Further drops stand for clumps, which keeps them in sight."""
    return np.maximum(distance / 25.0, 1.0) ** 0.7


def singles(values: Any) -> Array:
    """One double among the operands would double the cost of the work on each drop."""
    return np.asarray(values, np.float32)


def fly(starts: Array, velocities: Array, wind: Array, seconds: Array) -> Array:
    """(3, ...) places after `seconds`, as drag hands each drop over to the wind."""
    carried, pulled = flight(seconds, _DRAG)
    return starts + velocities * carried + np.multiply.outer(singles([*(_DRAG * wind), -GRAVITY]), pulled)


def wind_over(sea: Sea) -> Array:
    direction = sea.state.wind_direction
    return _WIND_SHARE * sea.state.wind_speed * np.array([math.cos(direction), math.sin(direction)])


@cached(4 * _LAUNCHES)
def _crests(breakers: whitecaps.Breakers, step: int) -> tuple[Array, Array]:
    """The places (n, 2) within the foam tile that break hardest at one instant, and their measures."""
    measure = whitecaps.breaking(breakers, step)
    is_peak = measure > 2.0
    for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
        is_peak &= measure >= np.roll(measure, shift, axis)
    rows, columns = np.nonzero(is_peak)
    return np.stack([columns, rows], axis=1) * whitecaps.SPACING, measure[rows, columns]


def from_crests(
    settings: SpraySettings, count: int, sea: Sea, instant: Instant, viewer: tuple[float, float]
) -> Drops | None:
    """None when no crest in reach breaks hard enough."""
    state = sea.state
    vigour = settings.amount * float(smoothstep(8.0, 22.0, state.wind_speed))
    if not count or vigour <= 0:
        return None
    breakers, period = whitecaps.Breakers.of(state), whitecaps.SIZE * whitecaps.SPACING
    newest, fraction = divmod(loop_time(instant.held, state.loop_seconds) / breakers.step_seconds, 1.0)
    places, strengths = np.zeros((_LAUNCHES, _CRESTS, 2)), np.zeros((_LAUNCHES, _CRESTS))
    keys = np.zeros((_LAUNCHES, _CRESTS), np.int64)
    for age in range(_LAUNCHES):
        step = breakers.wrapped(int(newest) - age)
        in_tile, measures = _crests(breakers, step)
        offsets = (in_tile - viewer + period / 2) % period - period / 2
        distance = np.hypot(*offsets.T)
        strength = np.clip(measures - whitecaps.threshold(state) - 0.2, 0, 1) * smoothstep(
            _REACH, 0.6 * _REACH, distance
        )
        chosen = np.argsort(np.where(strength > 0, distance, np.inf), kind="stable")[:_CRESTS]
        places[age, : len(chosen)], strengths[age, : len(chosen)] = offsets[chosen] + viewer, strength[chosen]
        keys[age, : len(chosen)] = chosen + step * 4096
    live = np.flatnonzero(strengths.ravel() > 0)
    if not len(live):
        return None
    places, strengths = places.reshape(-1, 2)[live], strengths.ravel()[live, None]
    if surf := sea.surf(*places.T):
        strengths = strengths * surf.gain[:, None]

    each = count // (_LAUNCHES * _CRESTS)
    delay, aside, ahead, upward, scatter, size, shown = uniforms(
        settings.seed, np.arange(each), keys.ravel()[live, None], 7
    )
    since = (singles(live // _CRESTS + fraction)[:, None] - delay) * breakers.step_seconds
    ages = since / ((_LAUNCHES - 1) * breakers.step_seconds)
    east, north = math.cos(state.wind_direction), math.sin(state.wind_direction)
    downwind, crosswind, up = singles([(east, north, 0), (-north, east, 0), (0, 0, 1)])[..., None, None]
    strengths = singles(strengths)
    # Drops leave in tufts along the crest.
    tuft = 0.65 + 0.35 * np.sin(aside * 17.0 + singles(keys.ravel()[live, None] % 101))
    starts = (
        singles(sea.parcels(*places.T).T[:, :, None])
        + crosswind * (aside - 0.5) * 4.5
        + downwind * (ahead + 2.0 * delay - 1.0)
    )
    launch = (1.2 + 0.2 * state.wind_speed) * (0.5 + 0.5 * strengths) * tuft * (0.15 + upward**2)
    velocities = up * launch + downwind * (2.0 + 2.5 * ahead) + crosswind * (scatter - 0.5) * 2.0
    positions = fly(starts, velocities, wind_over(sea), np.maximum(since + instant.shutter, 0))
    sizes = (
        (0.3 + 0.7 * size**3)
        * smoothstep(0.0, 0.2, strengths * vigour - shown)
        * smoothstep(1.0, 0.6, ages)
        * (ages > 0)
    )
    sizes = sizes * clumping(singles(np.hypot(*(places - viewer).T)))[:, None]
    return Drops(positions.reshape(3, -1).T, sizes.ravel(), np.clip(ages, 0, 1).ravel())


def from_bow(
    settings: SpraySettings, slots: Array, sea: Sea, instant: Instant, body: Body, path: Array, height: float
) -> Drops:
    """`path` is as for `wake.add_wake`, and `height` is that of the waterline."""
    phases = uniforms(settings.seed, slots, -1, 1)[0]
    lives, ages = instant.cycles(_BOW_SECONDS, phases)
    along, side, upward, outward, size, shown = uniforms(settings.seed, slots, lives, 6)
    since = np.maximum(ages * instant.fitted(_BOW_SECONDS) + instant.shutter, 0)
    places = np.stack([np.interp(since, wake.AGES, path[:, axis]) for axis in (0, 1)])
    rates = -np.gradient(path, wake.AGES, axis=0)
    velocity = np.stack([np.interp(since, wake.AGES, rates[:, axis]) for axis in (0, 1)])
    speed = np.maximum(np.hypot(*velocity), 1e-6)
    forward = velocity / speed
    speed = np.minimum(speed, 25.0)
    outwards = np.stack([-forward[1], forward[0]]) * np.where(side < 0.5, 1, -1)
    beam, length = sorted(2 * body.half_size)
    aft = along**2
    starts = places + forward * length * (0.56 - 0.3 * aft) + outwards * beam * 0.5 * np.sqrt(aft)
    throw = forward * speed * (0.25 + 0.3 * upward) + outwards * speed * (0.1 + 0.3 * outward)
    rise = np.minimum(speed * 0.45, 4.0) * (0.25 + 0.75 * upward * (1 - 0.5 * aft))
    positions = fly(
        np.vstack([starts, np.full(len(slots), height)]),
        np.vstack([throw, rise]),
        0.4 * wind_over(sea),
        since,
    )
    vigour = settings.amount * smoothstep(2.0, 8.0, speed)
    sizes = (0.3 + 0.7 * size**3) * smoothstep(0.0, 0.1, vigour - shown) * smoothstep(1.0, 0.6, ages)
    return Drops(positions.T, sizes, ages)
