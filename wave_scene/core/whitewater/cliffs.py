"""White water that leaps where waves strike a steep shore, as each crest of the surf arrives."""

import math

import numpy as np

from ..arrays import Array, smoothstep
from ..cache import cached
from ..particles.engine import Instant, uniforms
from ..water.sea import Sea
from ..water.shore import Shore, Train, trains_of
from ..water.surf import Sites
from .jets import Jets

_AT_ONCE, _TUFTS = 32, 12
# A plume's speed over the root of the wave's height.
_LEAP = 10.0
# Each place is quiet for most of a period, so more are watched than can burst at once.
_WATCHED = 4 * _AT_ONCE
_SHARE_OF_PERIOD, _LONGEST_SECONDS = 0.4, 4.4
# Gentler shores take a wave as surf.
_LEAST_SLOPE, _SHEER_SLOPE = 0.3, 0.9
# Wave heights in metres.
_LEAST_HEIGHT, _FULL_HEIGHT = 0.8, 2.5


@cached(3)
def _cliffs(shore: Shore) -> tuple[Array, Array, Array]:
    """Places (n, 2) on a steep waterline, the directions out to sea, and their steepness from 0 to 1."""
    falls = np.stack(np.gradient(shore.depth, shore.cell)[::-1], axis=-1)
    slope = np.hypot(falls[..., 0], falls[..., 1])
    rows, columns = np.nonzero((slope > _LEAST_SLOPE) & (np.abs(shore.depth) < 0.5 * shore.cell * slope))
    slope, depth = slope[rows, columns], shore.depth[rows, columns]
    seawards = falls[rows, columns] / slope[:, None]
    places = np.stack([columns, rows], axis=1) * shore.cell - shore.reach + shore.centre
    places -= seawards * (depth / slope)[:, None]
    # Where land is cut off by the terrain's edge, there is no rock to strike.
    is_rock = np.isfinite(shore.bed.height_at(*(places + 2 * shore.cell * seawards).T))
    return places[is_rock], seawards[is_rock], smoothstep(_LEAST_SLOPE, _SHEER_SLOPE, slope[is_rock])


@cached(3)
def _arrivals(shore: Shore, trains: tuple[Train, ...]) -> tuple[Array, Array, Array]:
    """The train that each cliff answers to, that train's phase there in periods, and its exposure."""
    places, seawards, _ = _cliffs(shore)
    sites = Sites(shore, trains, *(places + seawards * shore.cell).T)
    each = np.arange(len(places))
    chosen = each % len(trains)
    phasors, exposures = np.array(sites.phasors)[chosen, each], np.array(sites.exposures)[chosen, each]
    # Gullies and ledges hold a wave back, each by a little more or less.
    lateness = 0.35 * uniforms(0, each, 0, 1)[0] ** 2
    return chosen, np.angle(phasors) / (2 * math.pi) + lateness, exposures


def from_cliffs(sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    instant = Instant(sea.seconds, loop_seconds=sea.state.loop_seconds)
    shore, (trains, amplitudes) = sea.shore, trains_of(sea.state)
    heights = np.array(amplitudes) * math.sqrt(8)
    if not shore or shore.enclosed or not (heights > _LEAST_HEIGHT).any():
        return []
    places, seawards, steepness = _cliffs(shore)
    if not len(places):
        return []
    distances = np.hypot(*(places - viewer).T)
    near = np.argsort(distances, kind="stable")[:_WATCHED]
    train, phases, exposure = (values[near] for values in _arrivals(shore, trains))
    periods = 2 * math.pi / np.array([item.frequency for item in trains])[train]
    lives, shares = instant.cycles(periods, -phases)
    since, lasts = shares * instant.fitted(periods), np.minimum(_SHARE_OF_PERIOD * periods, _LONGEST_SECONDS)
    luck = uniforms(sea.state.seed, near, lives, 1)[0]
    height = heights[train] * exposure * steepness[near] * (0.15 + 1.6 * luck**2)
    vigour = smoothstep(_LEAST_HEIGHT, _FULL_HEIGHT, height)
    if len(places) > _WATCHED:
        # A moving viewer changes which are watched, so the furthest fade.
        vigour *= smoothstep(1.0, 0.8, np.arange(_WATCHED) / _WATCHED)
    live = np.flatnonzero((since < lasts) & (vigour > 0))[:_AT_ONCE]
    if not len(live):
        return []

    live, tuft = np.repeat(live, _TUFTS), np.tile(np.arange(_TUFTS), len(live))
    cliff, height, lasts = near[live], height[live], lasts[live]
    keys = (cliff + lives[live] * len(places)) * _TUFTS + tuft
    delay, aside, upward, outward = uniforms(2, keys, 0, 4)
    out, sideways = seawards[cliff, 0] + 1j * seawards[cliff, 1], 2 * aside - 1
    # A plume is tallest in its middle, and most of its water stays low.
    speed = _LEAP * np.sqrt(height) * (0.4 + 0.6 * upward) * (1 - 0.5 * np.abs(sideways))
    jets = Jets(
        keys,
        since[live] - 0.25 * lasts * delay,
        roots=places[cliff, 0] + 1j * places[cliff, 1] + out * (height + 1j * sideways * shore.cell),
        heights=sea.level,
        throws=out * (0.05 + 0.25 * outward + 0.2j * sideways) * speed,
        rises=speed,
        amounts=1.1 * vigour[live] * height * shore.cell**0.5,
        spans=0.25j * out * shore.cell,
        pour=0.5,
        lasts=0.75 * lasts,
        mist=0.15,
        fingers=10,
    )
    return [jets]
