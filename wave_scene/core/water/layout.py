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
    def flat(self) -> Array:
        """The vertices of still water at height 0."""
        flat = self.rest.copy()
        flat[:, 2] = 0
        return flat

    def spacing(self, vertices: Array) -> Array:
        """The size of the cells there, without a step between rings."""
        return np.float32(SPACINGS[0]) * np.exp2(self.rest[:, 2].take(vertices))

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


def _ranges(counts: Array) -> tuple[Array, Array]:
    """All of range(count) for each count in a row: which count each belongs to, and the values."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
