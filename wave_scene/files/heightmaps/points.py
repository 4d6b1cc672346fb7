"""Puts a list of points on a grid."""

from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.terrain.voids import without_markers
from .places import grid_transform, placed, system_beside
from .raster import Raster, check_shape, cut_short
from .text import as_heights

# A lattice with more places than this for each point is only the rounding of scattered coordinates.
_SPARSEST = 8


def looks_like_points(table: Array) -> bool:
    """Three columns can also be a very narrow grid, but not if they are long or their coordinates repeat."""
    return len(table) > 8 or len(np.unique(table[:, 0])) * len(np.unique(table[:, 1])) == len(table) > 3


def gridded(path: Path, points: Array) -> Raster:
    """Points of a grid, in any order, keep their heights. Scattered ones are averaged in cells."""
    points = points[(np.abs(points[:, :2]) < 1e12).all(axis=1)]
    if len(points) < 3 or not np.ptp(points[:, :2], axis=0).min() > 1e-12:
        raise WaveSceneError("Its points cover no area. A terrain needs at least two rows of two.")
    x, y, heights = points[:, 0], points[:, 1], without_markers(as_heights(points[:, 2]))
    columns, rows = _lattice(x), _lattice(y)
    is_scattered = not 0 < rows * columns <= _SPARSEST * len(points)
    if is_scattered:
        spacing = np.sqrt(np.ptp(x) * np.ptp(y) / len(points))
        columns, rows = (int(np.clip(np.ptp(along) / spacing + 1, 2, len(points))) for along in (x, y))
    check_shape(rows, columns)
    cell = float(np.ptp(x)) / (columns - 1), float(np.ptp(y)) / (rows - 1)
    row, column = np.rint((y.max() - y) / cell[1]).astype(int), np.rint((x - x.min()) / cell[0]).astype(int)
    if not is_scattered and _ends_early(row, column, rows, columns):
        raise cut_short()
    known = ~np.isnan(heights)
    places = (row * columns + column)[known]
    counts = np.bincount(places, minlength=rows * columns)
    grid = np.bincount(places, heights[known], rows * columns) / np.where(counts > 0, counts, np.nan)
    notes = [f"Averaged its {len(points):,} scattered points on a grid."] * is_scattered
    raster = Raster(grid.astype(np.float32).reshape(rows, columns), True, is_whole=is_scattered, notes=notes)
    return placed(raster, grid_transform(cell, x.min(), y.max()), system_beside(path))


def _lattice(along: Array) -> int:
    """How many evenly spaced lines the coordinates lie on, allowing for rounding; 0 if they do not."""
    lines = np.unique(along)
    gaps = np.diff(lines)
    steps = np.rint(gaps / np.median(gaps[gaps < 1.5 * gaps.min()])).sum()
    if not steps < 1e7:
        return 0
    places = (lines - lines[0]) / (lines[-1] - lines[0]) * steps
    return int(steps) + 1 if np.abs(places - np.rint(places)).max() < 0.25 else 0


def _ends_early(row: Array, column: Array, rows: int, columns: int) -> bool:
    """Whether the list is a whole grid, line by line, but for the end of its last line."""
    for line, length, count in ((row, columns, rows), (column, rows, columns)):
        last = len(line) - (count - 1) * length
        if (
            count > 2
            and 0 < last < length
            and (line == line[-1]).sum() == last
            and (line[-last:] == line[-1]).all()
        ):
            return True
    return False
