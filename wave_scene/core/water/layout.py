"""Where an ocean's vertices rest: what the rings and the bounded patch have in common."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from .octaves import SPACINGS


@dataclass(frozen=True)
class Grids:
    """Square grids of vertex numbers (-1: none); `to_cells` is (grids, 2, 3), from world x, y, 1."""

    numbers: Array
    to_cells: Array


@dataclass(frozen=True, eq=False)
class Mooring:
    """Points that hold all of a layout's vertices, and serve it for as long as it moves only a little."""

    x: Array
    y: Array
    spacing: Array


class Layout:
    """`rest` is (vertices, 3): world x and y, and the level of detail, in octaves above the finest."""

    rest: Array
    grids: Grids
    key: tuple[object, ...]

    def displace(self, tiles: Array, foam: Array) -> tuple[Array, Array]:
        """Each vertex's (vertices, 3) displacement, and its foam before clipping."""
        raise NotImplementedError

    def casing(self, depth: float) -> Array:
        """The offsets of `core.water.casing`."""
        raise NotImplementedError

    @property
    def casing_key(self) -> tuple[object, ...]:
        """All else that they depend on."""
        raise NotImplementedError

    @cached_property
    def moored(self) -> tuple[Mooring, Array]:
        """Its mooring, and which of those points each vertex is."""
        vertices = np.arange(len(self.rest))
        return Mooring(self.rest[:, 0], self.rest[:, 1], self.spacing(vertices)), vertices

    @cached_property
    def flat(self) -> Array:
        """The vertices of still water at height 0."""
        flat = self.rest.copy()
        flat[:, 2] = 0
        return flat

    def spacing(self, vertices: Array) -> Array:
        """The size of the cells there, without a step between rings."""
        return np.float32(SPACINGS[0]) * np.exp2(self.rest.take(vertices * 3 + 2))

    def within(self, centres: Array, reaches: Array) -> tuple[Array, Array]:
        """The vertices that rest in each of some boxes, as two arrays: which box, and which vertex.

        `centres` and `reaches`, the half-sizes along X and Y, are (boxes, 2).
        """
        numbers, to_cells = self.grids.numbers, self.grids.to_cells
        side = numbers.shape[1]
        middle = (to_cells[:, :, :2] * centres[:, None, None]).sum(-1) + to_cells[:, :, 2]
        half = (np.abs(to_cells[:, :, :2]) * reaches[:, None, None]).sum(-1)
        low = np.ceil(np.clip(middle - half, 0, side)).astype(np.intp).reshape(-1, 2)
        high = np.floor(np.clip(middle + half, -1, side - 1)).astype(np.intp).reshape(-1, 2)
        widths, heights = np.maximum(high - low + 1, 0).T
        pair_of_row, row = _ranges(heights * (widths > 0))
        box, grid = np.divmod(pair_of_row, len(numbers))
        starts = (grid * side + low[pair_of_row, 1] + row) * side + low[pair_of_row, 0]
        row_of_cell, column = _ranges(widths[pair_of_row])
        vertices = numbers.ravel()[starts[row_of_cell] + column]
        exists = vertices >= 0
        return box[row_of_cell[exists]], vertices[exists]

    def inside(self, corners: Array) -> Array:
        """The vertices that rest in a convex polygon, whose (n, 2) corners are in order."""
        numbers, to_cells = self.grids.numbers, self.grids.to_cells
        side = numbers.shape[1]
        cells = (to_cells[:, :, :2] * corners[:, None, None]).sum(-1) + to_cells[:, :, 2]
        first = np.ceil(np.clip(cells[..., 1].min(axis=0), 0, side)).astype(np.intp)
        last = np.floor(np.clip(cells[..., 1].max(axis=0), -1, side - 1)).astype(np.intp)
        grid, row = _ranges(np.maximum(last - first + 1, 0))
        row += first[grid]
        x, y = cells[:, grid, 0], cells[:, grid, 1]
        following = np.arange(1 - len(corners), 1)
        share = (row - y) / (y[following] - y + 1e-9)
        crossings, is_crossed = x + share * (x[following] - x), np.abs(share - 0.5) <= 0.5
        low = np.ceil(np.clip(np.where(is_crossed, crossings, side).min(axis=0), 0, side)).astype(np.intp)
        high = np.floor(np.clip(np.where(is_crossed, crossings, -1).max(axis=0), -1, side - 1)).astype(
            np.intp
        )
        counts = np.maximum(high - low + 1, 0)
        starts = (grid * side + row) * side + low - (np.cumsum(counts) - counts)
        vertices = numbers.take(np.repeat(starts, counts) + np.arange(counts.sum()))
        return vertices[vertices >= 0].astype(np.intp)


def _ranges(counts: Array) -> tuple[Array, Array]:
    """All of range(count) for each count in a row: which count each belongs to, and the values."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
