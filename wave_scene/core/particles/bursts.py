"""White water that leaps where waves strike a steep shore, as each crest of the surf arrives."""

import math

import numpy as np

from ..arrays import Array, smoothstep
from ..cache import cached
from ..water.sea import Sea
from ..water.shore import Shore, Train, trains_of
from ..water.surf import Sites
from .engine import Instant, uniforms
from .spray import Drops, SpraySettings, clumping, fly, singles, wind_over

_AT_ONCE = 32
# Each place is quiet for most of a period, so more are watched than can burst at once.
_WATCHED = 4 * _AT_ONCE
_SHARE_OF_PERIOD, _LONGEST_SECONDS = 0.4, 3.2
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


def from_cliffs(
    settings: SpraySettings, count: int, sea: Sea, instant: Instant, viewer: tuple[float, float]
) -> Drops | None:
    """None when no wave is striking one."""
    shore, (trains, amplitudes) = sea.shore, trains_of(sea.state)
    heights = np.array(amplitudes) * math.sqrt(8)
    if not (count and shore) or shore.enclosed or not (heights > _LEAST_HEIGHT).any():
        return None
    places, seawards, steepness = _cliffs(shore)
    if not len(places):
        return None
    distances = np.hypot(*(places - viewer).T)
    near = np.argsort(distances, kind="stable")[:_WATCHED]
    train, phases, exposure = (values[near] for values in _arrivals(shore, trains))
    periods = 2 * math.pi / np.array([item.frequency for item in trains])[train]
    lives, shares = instant.cycles(periods, -phases)
    since, lasts = shares * instant.fitted(periods), np.minimum(_SHARE_OF_PERIOD * periods, _LONGEST_SECONDS)
    luck = uniforms(settings.seed, near, lives, 1)[0]
    height = heights[train] * exposure * steepness[near] * (0.15 + 1.6 * luck**2)
    vigour = settings.amount * smoothstep(_LEAST_HEIGHT, _FULL_HEIGHT, height)
    if len(places) > _WATCHED:
        # A moving viewer changes which are watched, so the furthest fade.
        vigour *= smoothstep(1.0, 0.8, np.arange(_WATCHED) / _WATCHED)
    live = np.flatnonzero((since < lasts) & (vigour > 0))[:_AT_ONCE, None]
    if not len(live):
        return None

    cliff = near[live]
    since, lasts, height, vigour = (singles(values[live]) for values in (since, lasts, height, vigour))
    delay, aside, upward, outward, scatter, shown = uniforms(
        settings.seed, np.arange(count // _AT_ONCE), cliff + lives[live] * len(places), 6
    )
    flown = since - 0.35 * lasts * delay
    ages = flown / (0.65 * lasts)
    out = np.moveaxis(singles(seawards[cliff]), -1, 0)
    along, sideways = np.stack([-out[1], out[0]]), aside + scatter - 1
    starts = np.moveaxis(singles(places[cliff]), -1, 0) + out * height + along * sideways * 1.3 * shore.cell
    # A plume is tallest in its middle, and most of its water stays low.
    speed = 14.0 * np.sqrt(height) * (0.12 + 0.88 * upward) * (1 - 0.7 * np.abs(sideways))
    throw = (out * (0.05 + 0.3 * outward) + along * 0.15 * sideways) * speed
    positions = fly(
        np.concatenate([starts, np.full((1, *ages.shape), sea.level, np.float32)]),
        np.concatenate([throw, speed[None]]),
        0.5 * wind_over(sea),
        np.maximum(flown + instant.shutter, 0),
    )
    sizes = (
        (1.1 - 0.7 * outward)
        * (1 - 0.8 * upward)
        * smoothstep(0.0, 0.2, vigour - shown)
        * smoothstep(1.0, 0.4, ages)
    )
    sizes *= 3.7 * clumping(singles(distances[cliff])) * (ages > 0)
    return Drops(positions.reshape(3, -1).T, sizes.ravel(), np.clip(ages, 0, 1).ravel())
