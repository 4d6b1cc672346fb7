"""White water that leaps where waves strike a steep shore, as each crest of the surf arrives."""

import math
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Array, smoothstep
from ..cache import cached
from ..particles.engine import uniforms
from ..water.sea import Sea
from ..water.shore import Grid, Shore
from ..water.spectrum import SeaState
from ..water.surf import Surf, surf_at
from .jets import Jets, wind_over

_TUFTS = 8
# A plume's speed over the root of the wave's height, and a tuft's drops over the area of the wave's face.
_LEAP, _COVER = 11.0, 1.8
# A cliff stalls the wind. Plumes start against it by this share, or it would blow them into the rock.
_STALLED = 0.3
_SHARE_OF_PERIOD, _LONGEST_SECONDS = 0.55, 5.0
# In metres from the viewer: every cliff bursts within the first, and none beyond the second.
_NEAR, _REACH, _STRIDE = 110.0, 600.0, 100.0
# Gentler shores take a wave as surf.
_LEAST_SLOPE, _SHEER_SLOPE = 0.3, 0.9
# Wave heights in metres.
_LEAST_HEIGHT, _FULL_HEIGHT, _HIGHEST = 0.8, 2.5, 8.0


@dataclass(frozen=True, eq=False)
class _Cliffs:
    """Places on a steep waterline, the directions out to sea, their steepness from 0 to 1, and their keys."""

    places: Array
    seawards: Array
    steepness: Array
    keys: Array


def _on_grid(shore: Shore, grid: Grid) -> _Cliffs:
    along_y, along_x = np.gradient(grid.depth, grid.cell)
    slope = np.hypot(along_x, along_y)
    is_cliff = (slope > _LEAST_SLOPE) & (np.abs(grid.depth) < 0.5 * grid.cell * slope)
    x, y = grid.places()
    cells, slope = (x + 1j * y)[is_cliff], slope[is_cliff]
    seawards = (along_x + 1j * along_y)[is_cliff] / slope
    places = cells - seawards * (grid.depth[is_cliff] / slope)
    # Where land is cut off by the terrain's edge, there is no rock to strike.
    around = places + 2 * grid.cell * np.array([1, 1j, -1, -1j])[:, None]
    is_rock = np.isfinite(shore.bed.height_at(around.real, around.imag)).all(axis=0)
    cells = (cells - complex(*shore.centre)) / grid.cell + 0.25 + 0.25j
    keys = np.round(cells.real).astype(np.int64) % 2048 * 2048 + np.round(cells.imag).astype(np.int64) % 2048
    steepness = smoothstep(_LEAST_SLOPE, _SHEER_SLOPE, slope)
    return _Cliffs(places[is_rock], seawards[is_rock], steepness[is_rock], keys[is_rock])


@cached(3)
def _around(shore: Shore, east: int, north: int) -> _Cliffs:
    """On the finest grids, for a viewer who is that many strides from the origin."""
    found = [
        _on_grid(shore, grid)
        for grid in shore.finest_around(east * _STRIDE, north * _STRIDE, _REACH + _STRIDE)
    ]
    found = found or [_Cliffs(*np.zeros((4, 0)))]
    columns = [np.concatenate([getattr(some, item.name) for some in found]) for item in fields(_Cliffs)]
    # Tiles overlap.
    once = np.unique(columns[-1], return_index=True)[1]
    return _Cliffs(*(column[once] for column in columns))


@cached(3)
def _surf_before(cliffs: _Cliffs, shore: Shore, state: SeaState) -> tuple[Array, Surf]:
    """The cliffs that surf reaches, and the surf just off them."""
    off = cliffs.places + cliffs.seawards * shore.cells[-1]
    surf = surf_at(shore, state, off.real, off.imag)
    return surf.active, surf


def from_cliffs(sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    shore, state = sea.shore, sea.state
    if not shore or shore.enclosed or state.significant_height < _LEAST_HEIGHT:
        return []
    cliffs, cell = _around(shore, round(viewer[0] / _STRIDE), round(viewer[1] / _STRIDE)), shore.cells[-1]
    if not len(cliffs.keys):
        return []
    reached, surf = _surf_before(cliffs, shore, state)
    if not len(reached):
        return []
    ages, heights = surf.arrivals(sea.time)
    lasts = min(_SHARE_OF_PERIOD * math.tau / surf.frequency, _LONGEST_SECONDS)
    lateness, luck = uniforms(state.seed, cliffs.keys[reached], 0, 2)
    # Gullies and ledges hold a wave back, each by a little more or less, and some funnel it.
    ages = ages + lasts * (0.3 - 0.35 * lateness**2)
    heights = heights * cliffs.steepness[reached] * (0.6 + 1.5 * luck**2)
    distances = np.abs(cliffs.places[reached] - complex(*viewer))
    vigour = smoothstep(_LEAST_HEIGHT, _FULL_HEIGHT, heights) * smoothstep(_REACH, 0.7 * _REACH, distances)
    # Further off, fewer and wider plumes do.
    share = np.minimum(_NEAR / (distances + 1e-3), 1)
    vigour *= np.clip(5 * (1 - lateness * 0.8 / share), 0, 1) / np.sqrt(share)
    live = np.flatnonzero((ages > 0) & (ages < lasts) & (vigour > 0))
    if not len(live):
        return []

    live, tuft = np.repeat(live, _TUFTS), np.tile(np.arange(_TUFTS), len(live))
    cliff, heights = reached[live], np.minimum(heights[live], _HIGHEST)
    keys = cliffs.keys[cliff] * _TUFTS + tuft
    delay, aside, upward, outward = uniforms(2, keys, 0, 4)
    out, sideways = cliffs.seawards[cliff], 2 * aside - 1
    # A plume is tallest in its middle, and most of its water stays low.
    speed = _LEAP * np.sqrt(heights) * (0.35 + 0.65 * upward) * (1 - 0.4 * np.abs(sideways))
    onshore = np.maximum(-(out * wind_over(sea).conjugate()).real, 0)
    jets = Jets(
        keys,
        ages[live] - 0.2 * lasts * delay,
        roots=cliffs.places[cliff] + out * (0.35 * heights + 1j * sideways * cell),
        heights=sea.level,
        throws=out * ((0.1 + 0.1 * outward + 0.2j * sideways) * speed + _STALLED * onshore),
        rises=speed,
        amounts=_COVER * vigour[live] * heights * cell,
        spans=0.4j * out * cell,
        pour=0.6,
        lasts=0.8 * lasts,
        scatter=0.1,
        mist=0.2,
        fingers=8,
    )
    return [jets]
