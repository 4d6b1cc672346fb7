"""An ocean to the horizon: nested square rings, each with twice the spacing of the one inside it.

Each ring snaps to its own lattice, so waves stay fixed in the world as the rings follow the camera. A strip
of triangles, one or two cells wide as the snapping has it, joins a ring to the next.
"""

from functools import cached_property

import numpy as np

from ..arrays import Array, grid_quads, singles, smoothstep
from ..cache import cached
from .casing import FLOOR_GAP, fold
from .lattice import cascade
from .layout import Grids, Layout, Mooring
from .octaves import LEVELS, SPACINGS

HORIZON = 100_000.0
# A ring strays up to this many cells from the centre of detail, and its own octave must end inside that.
_RIM = 2.5
_FADE_START = 0.6
# Within this distance the chart is true to scale, and beyond it logarithmic.
_CHART_METRES = 20.0
# A mooring serves a square of this many metres, in which each ring strays up to this many of its cells.
_MOORING_STRIDE = 3.0
_PLAY = np.ceil(_MOORING_STRIDE / 2 / SPACINGS).astype(np.intp) + 1
# Finer rings are for renders. They are moored where they stand, so that their detail changes with no step.
_MOST_PLAYED_CELLS = 200
# About the size of the cells at some distance from the centre, over that distance, for rings of one cell.
_SPACING_GROWTH = 3.6
_SKIRT = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def _widths(cells: int) -> tuple[int, int]:
    """Cells across a ring's band and across its hole, three fine cells wider than the ring inside."""
    band = max(round((cells - 3) / 4), 8)
    return band, 2 * band + 3


@cached(4)
def _numbers(cells: int) -> Array:
    """(levels, y, x) vertex numbers, with -1 in the holes."""
    band, hole = _widths(cells)
    exists = np.ones((LEVELS, *(2 * band + hole + 1,) * 2), bool)
    exists[1:, band + 1 : band + hole, band + 1 : band + hole] = False
    return np.where(exists, np.cumsum(exists, dtype=np.int32).reshape(exists.shape) - 1, np.int32(-1))


@cached(4)
def _sources(cells: int) -> tuple[Array, Array]:
    """Where each vertex's displacement and foam are, in windows of (levels, 4, y, x)."""
    numbers = _numbers(cells)
    area = numbers[0].size
    level, cell = np.divmod(np.flatnonzero(numbers >= 0), area)
    # The skirt's corners copy the last ring's first vertex, where every wave has faded out.
    first = np.append(level * 4 * area + cell, [(LEVELS - 1) * 4 * area] * len(_SKIRT))
    return first[:, None] + np.arange(3) * area, first + 3 * area


def _sides(square: Array) -> list[Array]:
    return [square[0], square[:, -1], square[-1, ::-1], square[::-1, 0]]


def _zip(inner: Array, outer: Array) -> Array:
    """Triangles between two parallel rows of vertices, both running anticlockwise."""
    along = np.concatenate([(np.arange(len(row) - 1) + 0.5) / (len(row) - 1) for row in (inner, outer)])
    on_inner = np.argsort(along, kind="stable") < len(inner) - 1
    inner_after, outer_after = np.cumsum(on_inner), np.cumsum(~on_inner)
    third = np.where(on_inner, inner[inner_after], outer[outer_after])
    return np.stack([inner[inner_after - on_inner], outer[outer_after - ~on_inner], third], axis=1)


def topology(cells: int) -> tuple[int, Array, Array]:
    """The number of vertices, the quads and the triangles."""
    numbers = _numbers(cells)
    band, hole = _widths(cells)
    count = int(numbers.max()) + 1
    quads = np.concatenate([grid_quads(ring) for ring in numbers])
    holes = [ring[band : band + hole + 1, band : band + hole + 1] for ring in numbers[1:]]
    holes.append(count + np.array([[0, 1], [3, 2]]))
    strips = [
        _zip(inner, outer)
        for ring, around in zip(numbers, holes, strict=True)
        for inner, outer in zip(_sides(ring), _sides(around), strict=True)
    ]
    return count + len(_SKIRT), quads[quads.min(axis=1) >= 0], np.concatenate(strips)


def vertex_count(cells: int) -> int:
    return len(_sources(cells)[1])


def chart(cells: int) -> Array:
    """The vertices in the unit square, with about as much room for each ring. Any `cells` agree on it."""
    spread = np.arcsinh(Rings(cells, 0.0, 0.0).rest[:, :2].astype(float) / _CHART_METRES)
    spread[-len(_SKIRT) :] = _SKIRT * np.arcsinh(HORIZON / _CHART_METRES)
    return spread / (2 * spread[-1, 1]) + 0.5


@cached(2)
def _windows(cells: int) -> Array:
    """Scratch space: fresh memory of this size would cost more than filling it."""
    side = _numbers(cells).shape[1]
    return np.empty((LEVELS, 4, side, side), np.float32)


def _corners(cells: int, x: float, y: float) -> Array:
    """(levels, 2): each ring's first lattice point."""
    side, (band, _) = _numbers(cells).shape[1], _widths(cells)
    corners = [np.floor(np.array([x, y]) / SPACINGS[0] - side / 2 + 1).astype(np.int64)]
    for _ in range(LEVELS - 1):
        corners.append((corners[-1] - 1) // 2 - band)
    return np.array(corners)


@cached(2)
def _widened(cells: int) -> tuple[Array, Array, Array]:
    """As `_numbers`, for rings that are wider both ways by their play; each vertex's slot and level."""
    numbers, (band, _) = _numbers(cells), _widths(cells)
    side = numbers.shape[1]
    steps = np.arange(side + 2 * _PLAY[0]) - _PLAY[0]
    inset = np.minimum(steps, side - 1 - steps)
    inset = np.minimum(inset[:, None], inset)
    exists = inset >= -_PLAY[:, None, None]
    exists[1:] &= inset <= band + _PLAY[1:, None, None]
    level, row, column = np.nonzero(numbers >= 0)
    slots = np.ravel_multi_index((level, row + _PLAY[0], column + _PLAY[0]), exists.shape)
    return np.where(exists, np.cumsum(exists).reshape(exists.shape) - 1, -1), slots, level


@cached(3)
def _mooring(cells: int, x: float, y: float) -> Mooring:
    level, row, column = np.nonzero(_widened(cells)[0] >= 0)
    east, north = singles(
        (_corners(cells, x, y)[level].T + np.stack([column, row]) - _PLAY[0]) * SPACINGS[level]
    )
    # It is the same for both rings at a seam, wherever that lies.
    spacing = np.maximum(np.abs(east - np.float32(x)), np.abs(north - np.float32(y)))
    return Mooring(east, north, np.maximum(spacing * (_SPACING_GROWTH / cells), np.float32(SPACINGS[0])))


class Rings(Layout):
    def __init__(self, cells: int, x: float, y: float) -> None:
        self.key = (cells, x, y)
        self._cells, self._centre = cells, (x, y)
        numbers = _numbers(cells)
        side = numbers.shape[1]
        lod_center, corners = np.array([x, y]), _corners(cells, x, y)
        self._corners = [(int(corner[0]), int(corner[1])) for corner in corners]

        lines = (corners[:, :, None] + np.arange(side)) * SPACINGS[:, None, None]
        distance = np.abs(lines - lod_center[:, None]) / SPACINGS[:, None, None]
        fade = smoothstep(side / 2 - _RIM, _FADE_START * side / 2, distance).astype(np.float32)
        self._fades = fade[:, 1, :, None] * fade[:, 0, None, :]

        windows = _windows(cells)
        windows[:, 0], windows[:, 1] = lines[:, 0, None, :], lines[:, 1, :, None]
        np.subtract(np.arange(1, LEVELS + 1, dtype=np.float32)[:, None, None], self._fades, out=windows[:, 2])
        self.rest = windows.take(_sources(cells)[0], mode="wrap")
        self.rest[-len(_SKIRT) :, :2] = lines[-1, :, side // 2] + _SKIRT * HORIZON

        to_cells = np.zeros((LEVELS, 2, 3))
        to_cells[:, 0, 0] = to_cells[:, 1, 1] = 1 / SPACINGS
        to_cells[:, :, 2] = -corners
        self.grids = Grids(numbers, to_cells)

    @cached_property
    def moored(self) -> tuple[Mooring, Array]:
        centre = list(self._centre)
        if self._cells <= _MOST_PLAYED_CELLS:
            centre = [round(place / _MOORING_STRIDE) * _MOORING_STRIDE for place in centre]
        numbers, slots, levels = _widened(self._cells)
        east, north = (np.array(self._corners) - _corners(self._cells, *centre)).T
        shifts = (north * numbers.shape[2] + east).take(levels)
        points = numbers.take(slots + shifts)
        # The skirt is as far from any shore as the last ring's corner.
        return _mooring(self._cells, *centre), np.append(points, [points[-1]] * len(_SKIRT))

    def displace(self, tiles: Array, foam: Array) -> tuple[Array, Array]:
        windows = _windows(self._cells)
        cascade(tiles, foam, 0, self._corners, list(windows), self._fades)
        displacement_sources, foam_sources = _sources(self._cells)
        return windows.take(displacement_sources, mode="wrap"), windows.take(foam_sources, mode="wrap")

    def casing(self, depth: float) -> Array:
        outermost, square = _numbers(self._cells)[-1], np.identity(2)
        width = (len(outermost) - 1) * SPACINGS[-1]
        offsets = fold(outermost, len(self.rest), square * width, square * 2 * HORIZON, depth, has_skirt=True)
        offsets[-len(_SKIRT) :] = [(*(-HORIZON * (corner + 1)), -depth - FLOOR_GAP) for corner in _SKIRT]
        return offsets

    @property
    def casing_key(self) -> tuple[object, ...]:
        return (self._cells,)


rings = cached(3)(Rings)
