"""What a wave has met on its way to each cell, and is about to: where it breaks, and the shoals behind it.

Each cell knows where its ray is after 1, 2, 4 … steps, so a few passes cover a long way.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import GRAVITY, Array, Bilinear, singles, smoothstep
from ..cache import cached
from ..terrain.rasters import blurred
from .dispersion import wavenumber_at
from .refraction import Refraction, refraction
from .shore import LEAST_DEPTH, Grid
from .spectrum import SeaState
from .trains import Train, mean_over, trains_of

# A wave breaks when its height is this share of the depth (McCowan 1894).
BREAKER_INDEX = 0.78
# It has then grown this much higher than linear theory has it.
REARING = 1.2
# The heights in open water for which breaking is worked out are powers of this, in metres.
HEIGHT_LADDER = 1.3
# In the shallows a wave grows as depth ** −¼, so it breaks at a depth that grows as its height to this power.
_DEPTH_POWER = 0.8
# Iribarren numbers between which spilling turns to plunging, and plunging to surging (Battjes 1974).
_PLUNGING, _SURGING = (0.38, 0.62), (2.9, 3.7)
# What the setting at either end does to that number.
_MOST_BIAS = 8.0
_DOUBLINGS = 6
_SHORTEST_STEP = 2.5
# Behind a shoal, waves regain their height as if the bed fell this steeply.
_RECOVERY = 0.03
# Breaking is clean while it runs along the crest no more than this many times slower than the crest moves.
_SLOWEST_PEEL = (3.0, 6.0)


@dataclass(frozen=True, eq=False)
class _Leaps:
    """For 1, 2, 4 … steps along the rays: where each cell's ends, and the seconds that it takes."""

    ends: list[Bilinear]
    seconds: list[Array]


def _step(grid: Grid) -> float:
    return max(grid.cell, _SHORTEST_STEP)


@cached(4)
def _leaps(solved: Refraction, sense: int) -> _Leaps:
    """`sense` is 1 with the waves, and −1 against them."""
    grid, frequency = solved.grid, solved.train.frequency
    east, north = solved.wave_vectors
    way = (east + 1j * north) * (sense * _step(grid) / grid.cell / (np.hypot(east, north) + 1e-9))
    row, column = np.indices(grid.shape, np.float32)
    leaps = _Leaps([], [singles(wavenumber_at(frequency, grid.wet_depth) * (_step(grid) / frequency))])
    for _ in range(_DOUBLINGS):
        leaps.ends.append(end := Bilinear(column + way.real, row + way.imag, grid.shape))
        leaps.seconds.append(leaps.seconds[-1] + end(leaps.seconds[-1]))
        way = way + end(way)
    return leaps


def clearance(grid: Grid, train: Train) -> Array:
    """The share of the depth that limits a wave's height. It is under 1 behind a bar or a reef."""

    def trace() -> Array:
        least = depth = singles(grid.wet_depth)
        for doubling, end in enumerate(_leaps(refraction(grid, train), -1).ends):
            least = np.minimum(least, end(least) + _RECOVERY * _step(grid) * 2**doubling)
        return blurred(least / depth)

    found: Array = grid.fields.get(("clearance", train), trace)
    return found


def _breaking_times(grid: Grid, train: Train, rung: int) -> Array:
    """For a wave `HEIGHT_LADDER ** rung` high in open water, as it passes each cell.

    The real part is the seconds since it broke, which are negative before it does. The imaginary part is 1
    where the rays around agree on that, and 0 where the breaking has no clean edge.
    """

    def trace() -> Array:
        solved = refraction(grid, train)
        ahead, behind = _leaps(solved, 1), _leaps(solved, -1)
        step = ahead.seconds[0]
        load = np.log(solved.gain * (HEIGHT_LADDER**rung * REARING / BREAKER_INDEX) / singles(grid.wet_depth))
        # The share of the step through a cell that lies past the break.
        broken = np.clip(0.5 + 2 * load / (np.abs(ahead.ends[0](load) - behind.ends[0](load)) + 1e-4), 0, 1)
        until, is_whole = (1 - broken) * step, 1 - broken
        for end in ahead.ends:
            until, is_whole = until + is_whole * end(until), is_whole * end(is_whole)
        since, has_broken = broken * step, broken
        for end, seconds in zip(behind.ends, behind.seconds, strict=False):
            earlier = end(has_broken)
            since = end(since) + earlier * seconds + (1 - earlier) * since
            has_broken = has_broken + earlier * (1 - has_broken)
        times = blurred(since - until * np.clip(2 - since / step, 0, 1), 2)

        pace = (ahead.ends[0](times) - behind.ends[0](times)) / (2 * step)
        steepest = np.hypot(*np.gradient(times)) * (_step(grid) / grid.cell) / step
        is_clean = smoothstep(0.75, 0.4, np.abs(pace - 1)) * smoothstep(*_SLOWEST_PEEL[::-1], steepest)
        return (times + 1j * blurred(is_clean, 2)).astype(np.complex64)

    found: Array = grid.fields.get(("breaking", train, rung), trace)
    return found


def breaker_height(height: Array, depth: Array) -> Array:
    """At breaking, of a wave that linear theory makes `height` high at `depth`."""
    limit = BREAKER_INDEX * np.maximum(depth, LEAST_DEPTH)
    return limit * np.exp(np.log(REARING * height / limit + 1e-9) * _DEPTH_POWER)


def _ladder(grid: Grid, train: Train, rungs: range, breaker_type: float) -> Array:
    """(rungs, y, x): the seconds since each wave broke, and as the imaginary part how much it plunges.

    The bed's slope is that between where one height breaks and where the next does.
    """

    def classify() -> Array:
        table = np.stack([_breaking_times(grid, train, rung) for rung in rungs])
        heights = singles(HEIGHT_LADDER ** np.array(rungs))[:, None, None]
        depths = breaker_height(heights * refraction(grid, train).gain, grid.wet_depth) / BREAKER_INDEX
        # The fall in depth from one break to the next, over the wave's speed.
        fall = np.sqrt(depths / GRAVITY) * (_DEPTH_POWER * math.log(HEIGHT_LADDER))
        apart = np.maximum(np.diff(table.real, axis=0), 1e-3)
        per_slope = np.sqrt(train.wavelength / heights) * _MOST_BIAS**breaker_type
        table.imag *= smoothstep(*_PLUNGING, fall / np.vstack([apart, apart[-1:]]) * per_slope)
        # A wave surges only if the bed goes on rising to the land. At the edge of a reef it plunges.
        table.imag *= 1 - smoothstep(*_SURGING, grid.wet_depth / (grid.offing + 1e-3) * per_slope)
        return table

    return grid.ladders.get((train, rungs, breaker_type), classify)


def ladder(grid: Grid, state: SeaState, rungs: range) -> Array:
    """The mean of `_ladder` over a sea's trains."""
    return grid.ladders.get(
        (tuple(trains_of(state).items()), rungs, state.breaker_type),
        lambda: mean_over(state, lambda train: _ladder(grid, train, rungs, state.breaker_type)),
    )
