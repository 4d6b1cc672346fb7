"""Where an obstacle cuts still water, in its own level axes."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Array, Bilinear, singles
from ..cache import cached
from ..floating.lines import Waterplane
from .solid import Solid

# In metres, for a waterline of any size.
_LEAST_REACH, _MOST_REACH = 1.6, 7.0
_FINEST_CELL, _MOST_CELLS, _REACH_CELLS = 0.04, 90_000, 36


class Waterline:
    """`points` lie along it, at most one in each cell. `distances` is a grid from `low`, up to `reach`."""

    def __init__(self, segments: Array, draft: float, freeboard: float) -> None:
        self.draft, self.freeboard = draft, freeboard
        low, high = segments.min(axis=(0, 1)), segments.max(axis=(0, 1))
        self.size = float(np.hypot(*(high - low)))
        self.middle = complex(*(low + high) / 2)
        self.reach = min(_LEAST_REACH + 0.8 * self.size, _MOST_REACH)
        extent = high - low + 2 * self.reach
        self.cell = max(_FINEST_CELL, self.reach / _REACH_CELLS, math.sqrt(extent.prod() / _MOST_CELLS))
        self.reach = max(self.reach, 3 * self.cell)
        self.low = low - self.reach - self.cell
        self._shape = tuple((((high - low + 2 * self.reach) / self.cell).astype(int) + 4)[::-1])

        counts = (np.hypot(*(segments[:, 1] - segments[:, 0]).T) * (2 / self.cell)).astype(np.intp) + 1
        owners = np.repeat(np.arange(len(counts)), counts)
        shares = (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners] + 0.5) / counts[owners]
        points = segments[owners, 0] + (segments[:, 1] - segments[:, 0])[owners] * shares[:, None]
        columns, rows = np.round((points - self.low) / self.cell).astype(np.intp).T
        self._cells, first = np.unique(rows * self._shape[1] + columns, return_index=True)
        self.points = points[first]

    @cached_property
    def _is_marked(self) -> Array:
        marks = np.zeros(self._shape, bool)
        marks.ravel()[self._cells] = True
        return marks

    @cached_property
    def distances(self) -> Array:
        """To either side, so that a wall with no thickness has them too."""
        columns, most = np.arange(self._shape[1], dtype=np.float32), math.ceil(self.reach / self.cell)
        before = np.maximum.accumulate(np.where(self._is_marked, columns, np.float32(-most)), axis=1)
        after = np.minimum.accumulate(np.where(self._is_marked, columns, columns[-1] + most)[:, ::-1], axis=1)
        in_row = np.minimum(columns - before, after[:, ::-1] - columns) ** 2
        squares = in_row.copy()
        for step in range(1, most):
            np.minimum(squares[step:], in_row[:-step] + step * step, out=squares[step:])
            np.minimum(squares[:-step], in_row[step:] + step * step, out=squares[:-step])
        return singles(np.minimum(np.sqrt(squares) * self.cell, self.reach))

    def distances_at(self, x: Array, y: Array) -> Array:
        column, row = (x - float(self.low[0])) / self.cell, (y - float(self.low[1])) / self.cell
        beyond = np.hypot(column - np.clip(column, 0, self._shape[1]), row - np.clip(row, 0, self._shape[0]))
        return Bilinear(column, row, self._shape)(self.distances) + beyond * self.cell

    @cached_property
    def plan(self) -> Waterplane:
        """About `middle`. What lies between two of its sides counts as solid."""
        is_inside = np.ones(self._shape, bool)
        for axis in (0, 1):
            is_inside &= np.logical_or.accumulate(self._is_marked, axis)
            is_inside &= np.flip(np.logical_or.accumulate(np.flip(self._is_marked, axis), axis), axis)
        cells = np.argwhere(is_inside)[:, ::-1] * self.cell + self.low - (self.middle.real, self.middle.imag)
        return Waterplane(cells, np.full(2, self.cell), np.full(len(cells), self.freeboard))


@cached(128)
def waterline(solid: Solid, axes: tuple[float, ...], level: float) -> Waterline | None:
    """`axes` is the 3 × 3 matrix that scales and tilts it, row by row. None if it is all dry or under."""
    points = np.einsum("ij,pj->pi", np.reshape(axes, (3, 3)), solid.points)
    heights = points[:, 2] - level
    starts, ends = solid.triangles, np.roll(solid.triangles, 1, axis=1)
    is_above = heights > 0
    is_cut = is_above[starts] != is_above[ends]
    if not is_cut.any():
        return None
    # Two edges of each triangle are cut, or none.
    starts, ends = starts[is_cut], ends[is_cut]
    shares = heights[starts] / (heights[starts] - heights[ends])
    cuts = points[starts, :2] + (points[ends, :2] - points[starts, :2]) * shares[:, None]
    return Waterline(cuts.reshape(-1, 2, 2), max(-float(heights.min()), 1e-3), float(heights.max()))
