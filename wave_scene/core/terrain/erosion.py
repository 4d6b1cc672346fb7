"""Carves valleys by the stream power law, from coarse grids to fine (Braun and Willett 2013; Steer 2021).

The terrain is one unit wide, and its steepest hillsides have a slope of about 1.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, smoothstep
from .drainage import Rivers
from .rasters import blurred, border, enlarged, noise, sampled
from .steps import Working

BASE = 256
"""Landforms are settled on a grid of this size whatever the resolution. Finer grids only add gullies."""

_ROUNDS = {32: 6, 64: 5, 128: 3, BASE: 2}


@dataclass(frozen=True)
class Land:
    """What is to be eroded, as (BASE, BASE) arrays."""

    heights: Array
    uplift: Array
    """How steep the hillsides stand, up to about 1."""
    inland: Array
    """Positive where rivers run; they end elsewhere, at height 0."""
    hillside: float = 6e-5
    """The area that gathers enough water to start a valley."""
    rounding: int = 0
    """Passes of soil creep, which rounds ridges."""
    open_edges: bool = True
    """Whether rivers also end at the terrain's edge, which then lies at height 0."""


@dataclass(frozen=True)
class Eroded:
    heights: Array
    areas: Array
    """The share of the terrain that drains through each cell."""
    sediment: Array
    """The depth of scree and valley fill."""


def erode(land: Land, seed: int, count: int) -> Working[Eroded]:
    """The landscape on a (count, count) grid. It has no pits. Yields the share that is done."""
    random = np.random.default_rng((seed, 1))
    heights = land.heights[:: BASE // 32, :: BASE // 32]
    for size, rounds in _ROUNDS.items():
        uplift = land.uplift[:: BASE // size, :: BASE // size]
        outlets = (land.inland[:: BASE // size, :: BASE // size] <= 0) | border(
            (size, size)
        ) & land.open_edges
        heights = _roughened(_bent(enlarged(heights, size), seed), uplift, seed)
        heights = np.maximum(heights, 0) * ~outlets
        for _ in range(rounds):
            rivers = Rivers(heights, outlets, random)
            areas = rivers.areas() * size**-2
            heights = _cut(heights, rivers, areas, uplift, land.hillside, 3.0 if size < 128 else 1.0)
    sediment = _valley_fill(heights, areas, land.uplift) * smoothstep(0.0, 0.02, land.inland)
    heights = blurred(heights + sediment, land.rounding)
    size = BASE
    while True:
        yield size / count / 2
        size = min(size * 2, count)
        heights, sediment = enlarged(heights, size), np.maximum(enlarged(sediment, size), 0)
        ashore = enlarged(land.inland, size) > 0
        outlets = ~ashore | border(ashore.shape)
        bare = enlarged(land.uplift, size) * smoothstep(1e-3, 0.0, sediment) / (1 + land.rounding)
        if size > BASE:
            heights = _roughened(heights, bare * ~outlets, seed)
        scree = _slumped(heights, 1.1 / size) - heights
        heights, sediment = heights + scree, sediment + np.maximum(scree, 0)
        heights = np.maximum(heights, 0) * ashore
        rivers = Rivers(heights, outlets, random)
        cells = rivers.areas()
        if size > BASE:
            heights = heights - np.minimum(
                bare * (0.5 / size) * np.minimum(np.log(cells) / 3, 1), heights / 2
            )
        if size == count:
            return Eroded(rivers.filled(heights, 4e-4 / size), cells * size**-2, sediment)


def _bent(heights: Array, seed: int) -> Array:
    """Warp the land, as the rivers of a coarser grid run straight along its eight directions."""
    size = len(heights)
    shifts = [noise((seed, 3, size, axis), size, size / 24, size / 9, 1.0) for axis in range(2)]
    reach = 1.5 if size < BASE else 0.7
    return sampled(heights, *(np.indices(heights.shape, np.float32) + reach * np.array(shifts)))


def _roughened(heights: Array, amount: Array, seed: int) -> Array:
    """Add the octave that a grid half this size could not hold: it bends the rivers and seeds new ones."""
    size = len(heights)
    return heights + noise((seed, 2, size), size, size / 10, size / 3.5, 1.5) * amount * (0.2 / size)


def _cut(heights: Array, rivers: Rivers, areas: Array, uplift: Array, hillside: float, time: float) -> Array:
    """One implicit step towards the slopes at which the rivers cut as fast as the land rises."""
    size = len(heights)
    power = np.sqrt(areas / hillside)
    lengths = rivers.lengths.reshape(heights.shape)
    rise = lengths * uplift / np.maximum(power, 1) / size
    pace = np.maximum(power, 1) * time * (lengths > 0)
    share = pace / (1 + pace)
    return rivers.climb(heights + share * (rise - heights), share)


def _valley_fill(heights: Array, areas: Array, uplift: Array) -> Array:
    """The depth of a level floor laid over each river, the deeper the larger the river is."""

    def spread(values: Array) -> Array:
        return blurred(blurred(values, 2), 2, 2)

    water = spread(areas)
    floor = spread(areas * heights) / water + uplift * (np.minimum(np.sqrt(water) * 0.12, 0.007) - 0.002)
    return np.maximum(floor - heights, 0) * smoothstep(1e-4, 1e-3, water)


def _slumped(heights: Array, step: float) -> Array:
    """Thermal erosion: what stands over `step` above a neighbour slides on to it (Musgrave et al. 1989)."""
    heights = heights.copy()
    for view in (heights, heights.T) * 2:
        drop = view[1:] - view[:-1]
        moved = (drop - np.clip(drop, -step, step)) * np.float32(0.25)
        view[1:] -= moved
        view[:-1] += moved
    return heights
