"""A sea bed on grids: one for all of it, and on a long coast finer tiles, made where they are asked for.

Tiles are fixed in the world, and overlap. So the surf does not depend on where the camera is, or has been.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Bilinear, singles, slope_limited, smoothstep
from ..cache import Memo, cached
from ..terrain.rasters import blurred, steepness
from .bed import Bed

LEAST_DEPTH = 0.25
_CELLS = 256
# A small bed gets fewer, of this many metres, and is solved sooner.
_FEWEST_CELLS, _FINEST_WHOLE_CELL = 96, 2.5
# The grid reaches this share of the terrain's size beyond it, for the lee.
_MARGIN = 0.35
# Beyond the terrain the bed falls at least this steeply.
_OUTER_SLOPE = 0.25
# In metres: cells that need no tiles, and those of the finest tiles.
_FINE_ENOUGH, _FINEST_CELL = 6.5, 3.0
# In cells: from a tile to the next, what it adds on each side, and half the way over which two blend.
_STRIDE, _OVERLAP, _HALF_BLEND = 128, 28, 14
# With cells this many times larger, a parent's overlap holds the whole of any tile whose middle it has.
_LEAST_REFINEMENT = (_STRIDE / 2 + _OVERLAP) / _OVERLAP
# A tile has nothing to add unless it has water shallower than this many metres.
_FELT_DEPTH = 20.0
# A mesh whose cells are this many of a tile's does not read it; and from here on it reads no coarser grid.
_UNREAD, _READ_ALONE = 1.35, 0.7
_TILES_IN_NEIGHBOURHOOD = 4
_FAR_OFFING = 100.0
# A frame reads up to about 60 tiles, and a dozen fields for each train.
_TILES_KEPT, _FIELDS_KEPT, _LADDERS_KEPT = 96, 72, 7


class Grid:
    """Depths on a square whose first sample is at `corner`. A tile refines its `parent`."""

    def __init__(self, shore: "Shore", corner: Array, cell: float, cells: int, parent: "Grid | None") -> None:
        self.corner, self.cell, self.parent = corner, cell, parent
        self.open_depth, self.reach = shore.open_depth, shore.reach
        self.shape = cells, cells
        x, y = self.places()
        known = shore.level - shore.bed.height_at(x, y)
        beyond = parent.sampler(x, y)(parent.depth) if parent else self._beyond(known)
        self.depth: Array = singles(np.where(np.isnan(known), beyond, known))
        self.fields: Memo[Any] = Memo(_FIELDS_KEPT)
        self.ladders: Memo[Array] = Memo(_LADDERS_KEPT)
        """They are large, and a slider makes many."""

    def _beyond(self, known: Array) -> Array:
        is_known = ~np.isnan(known)
        rise = self.cell * max(_OUTER_SLOPE, 40.0 / self.reach)
        # Only the terrain's rim counts: shallows further in would show beyond a rim that lies deep.
        is_rim = is_known & (slope_limited(is_known * 2.0, 1.0, 1.0) <= 1)
        return slope_limited(np.where(is_rim, np.maximum(known, LEAST_DEPTH), self.open_depth), rise, rise)

    @property
    def wet_depth(self) -> Array:
        return np.clip(self.depth, LEAST_DEPTH, max(self.open_depth, LEAST_DEPTH))

    @cached_property
    def offing(self) -> Array:
        """The metres to the nearest land, roughly."""
        straight = self.depth / (steepness(self.depth, (self.cell, self.cell)) + 1e-6)
        near = np.where(straight < self.cell, np.maximum(straight, -self.cell), _FAR_OFFING)
        return singles(np.maximum(blurred(slope_limited(near, self.cell, self.cell)), 0))

    def places(self) -> list[Array]:
        return list(np.meshgrid(*(start + self.cell * np.arange(self.shape[0]) for start in self.corner)))

    def sampler(self, x: Array, y: Array) -> Bilinear:
        column, row = (
            (value - start) / self.cell for value, start in zip((x, y), self.corner.tolist(), strict=True)
        )
        return Bilinear(column, row, self.shape)


class Shore:
    """A bed under water at `level`. `enclosed` water gets no waves from outside."""

    def __init__(self, bed: Bed, level: float, open_depth: float, enclosed: bool) -> None:
        self.bed, self.level, self.open_depth, self.enclosed = bed, level, open_depth, enclosed
        self.centre = (np.array(bed.low) + bed.high) / 2
        self.reach = bed.width * (0.5 + _MARGIN)
        wanted = max(round(2 * self.reach / _FINEST_WHOLE_CELL), _FEWEST_CELLS)
        cells = _CELLS if enclosed else min(wanted, _CELLS)
        self.whole = Grid(self, self.centre - self.reach, 2 * self.reach / (cells - 1), cells, None)
        coarseness = self.whole.cell / _FINEST_CELL
        needs_tiles = self.whole.cell > _FINE_ENOUGH and not enclosed
        steps = max(math.floor(math.log(coarseness, _LEAST_REFINEMENT)), 1) if needs_tiles else 0
        self.cells = [self.whole.cell / coarseness ** (step / max(steps, 1)) for step in range(steps + 1)]
        """Of each tier of grids, from the whole to the finest tiles."""
        self._tiles: Memo[Grid] = Memo(_TILES_KEPT)

    def influence(self, x: Array, y: Array) -> Array:
        """1, but for the rim of the whole grid, where the open sea takes over."""
        east, north = (
            smoothstep(self.reach, self.reach - 0.8 * _MARGIN * self.bed.width, np.abs(value - middle))
            for value, middle in zip((x, y), self.centre.tolist(), strict=True)
        )
        return singles(east * north)

    def tile(self, tier: int, column: int, row: int) -> Grid:
        """Or, where that would add nothing, a coarser grid."""

        def make() -> Grid:
            cell = self.cells[tier]
            middle = np.array([column, row]) * (_STRIDE * cell)
            if np.abs(middle).max() > self.bed.width / 2 + _STRIDE * cell:
                return self.whole
            parent = self.tile(tier - 1, *np.round(middle / (_STRIDE * self.cells[tier - 1])).astype(int))
            half = _STRIDE // 2 + _OVERLAP
            grid = Grid(self, self.centre + middle - half * cell, cell, 2 * half + 1, parent)
            return grid if grid.depth.min() < _FELT_DEPTH and grid.depth.max() > -_FELT_DEPTH else parent

        return self._tiles.get((tier, column, row), make) if tier else self.whole

    def neighbourhoods(self, x: Array, y: Array) -> list[Array]:
        """The points in groups, each of which needs only a few tiles."""
        if len(self.cells) == 1 or not len(x):
            return [np.arange(len(x))]
        side = _TILES_IN_NEIGHBOURHOOD * _STRIDE * self.cells[-1]
        keys = np.floor(x / side) + 1j * np.floor(y / side)
        order = np.argsort(keys, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)

    def finest_around(self, x: float, y: float, reach: float) -> list[Grid]:
        """The grids of the last tier that come within `reach` of a place, and have a coast."""
        tier = len(self.cells) - 1
        if not tier:
            return [self.whole]
        steps = np.linspace(-reach, reach, 9)
        east, north = np.meshgrid(x + steps, y + steps)
        grids = (
            self.tile(tier, *place) for place, _, _ in self.tiles_under(tier, east.ravel(), north.ravel())
        )
        return [grid for grid in grids if grid.cell == self.cells[-1]]

    def tiles_under(self, tier: int, x: Array, y: Array) -> Iterator[tuple[tuple[int, int], Array, Array]]:
        """Each tile's column and row, the points that it has a share in, and those shares."""
        stride = _STRIDE * self.cells[tier]
        column, row = (
            (value - middle) / stride for value, middle in zip((x, y), self.centre.tolist(), strict=True)
        )
        outer, inner = 0.5 + _HALF_BLEND / _STRIDE, 0.5 - _HALF_BLEND / _STRIDE
        for east in _touched(column, outer):
            strip = np.flatnonzero(np.abs(column - east) < outer)
            for north in _touched(row[strip], outer):
                chosen = strip[np.abs(row[strip] - north) < outer]
                across, along = (
                    smoothstep(outer, inner, np.abs(offset))
                    for offset in (column[chosen] - east, row[chosen] - north)
                )
                yield (east, north), chosen, singles(across * along)


def _touched(places: Array, reach: float) -> list[int]:
    """The whole numbers within `reach`, which is under 1, of any of `places`."""
    if not len(places):
        return []
    first = math.floor(places.min() - reach)
    counts = sum(
        np.bincount(
            (np.floor(places + shift) - first).astype(np.intp), minlength=int(places.max() - first) + 3
        )
        for shift in (reach, 1 - reach)
    )
    return (np.flatnonzero(counts) + first).tolist()


class Reading:
    """Interpolates a shore's grids at some points. `spacing` is a mesh's there; without it, all is finest."""

    def __init__(self, shore: Shore, x: Array, y: Array, spacing: Array | None = None) -> None:
        self._count = len(x)
        self._parts: list[tuple[Grid, Array, Array, Bilinear]] = []
        self._only = (shore.whole, shore.whole.sampler(x, y)) if len(shore.cells) == 1 else None
        left = np.ones(len(x), np.float32)
        for tier, cell in reversed(list(enumerate(shore.cells))) if not self._only else ():
            shares = left
            if tier and spacing is not None:
                shares = left * smoothstep(_UNREAD * cell, _READ_ALONE * cell, spacing)
            some = np.flatnonzero(shares > 1e-6)
            tiles = shore.tiles_under(tier, x[some], y[some]) if tier else [((0, 0), slice(None), 1)]
            for place, chosen, weights in tiles:
                grid, points = shore.tile(tier, *place), some[chosen]
                self._parts.append(
                    (grid, points, shares[points] * weights, grid.sampler(x[points], y[points]))
                )
            left = left - shares

    def picked(self, field: Callable[[Grid], Array], layers: Array) -> Array:
        """As a call, but of one layer for each point."""
        if self._only:
            return self._only[1](field(self._only[0]), layers)
        total = np.zeros(self._count, field(self._parts[0][0]).dtype)
        for grid, points, weights, sample in self._parts:
            total[points] += sample(field(grid), layers[points]) * weights
        return total

    def __call__(self, field: Callable[[Grid], Array]) -> Array:
        """`field` gives a stack of layers on a grid. The result is (layers, points)."""
        if self._only:
            grid, sample = self._only
            return np.array([sample(layer) for layer in field(grid)])
        stacks = [field(grid) for grid, *_ in self._parts]
        total = np.zeros((len(stacks[0]), self._count), stacks[0].dtype)
        for layers, (_, points, weights, sample) in zip(stacks, self._parts, strict=True):
            for sums, layer in zip(total, layers, strict=True):
                sums[points] += sample(layer) * weights
        return total


shore = cached(3)(Shore)
