"""Sums the octaves on windows of their lattices, from coarse to fine, with slices alone."""

from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array
from ..cache import cached
from . import whitecaps

# Coarse cells that a finer window needs around it.
MARGIN = 2
Corner = tuple[int, int]


def _midpoints(values: Array, step: int) -> Array:
    """Between each value and the one `step` on, by the four-point rule of Dubuc (1986).

    It runs over the whole array as one row, which is several times faster than row by row. The results
    in the first row or column along that axis, and in the last two, mean nothing.
    """
    flat, result = values.ravel(), np.empty_like(values)
    inner = np.add(flat[step : -2 * step], flat[2 * step : -step], out=result.ravel()[step : -2 * step])
    inner *= 9
    inner -= flat[: -3 * step]
    inner -= flat[3 * step :]
    inner *= 1 / 16
    return result


def _interleave(copies: Array, between: Array, is_odd: int, out: Array) -> None:
    """Along the second axis from the end. Both sources start one coarse cell before the output."""
    at_points, at_gaps = out[..., is_odd::2, :], out[..., 1 - is_odd :: 2, :]
    at_points[...] = copies[..., 1 + is_odd : 1 + is_odd + at_points.shape[-2], :]
    at_gaps[...] = between[..., 1 : 1 + at_gaps.shape[-2], :]


def refine(coarse: Array, coarse_corner: Corner, fine: Array, corner: Corner) -> None:
    """Fill `fine` (channels, y, x) from the lattice of twice its spacing. Corners are in their own cells."""
    height, width = fine.shape[1:]
    x, y = corner[0] // 2 - coarse_corner[0], corner[1] // 2 - coarse_corner[1]
    odd_x, odd_y = corner[0] % 2, corner[1] % 2
    source = coarse[
        : len(fine), y - 1 : y + (height + odd_y) // 2 + 2, x - 1 : x + (width + odd_x) // 2 + 2
    ].copy()
    rows = np.empty((*source.shape[:2], width), np.float32)
    _interleave(source[..., None], _midpoints(source, 1)[..., None], odd_x, rows[..., None])
    _interleave(rows, _midpoints(rows, width), odd_y, fine)


@cached(256)
def _blocks(corner: Corner, shape: tuple[int, ...], period: int) -> list[tuple[Any, Any]]:
    """Indices into a window and into a tile that repeats, for each block that they share."""
    runs = []
    for start, count in zip(corner[::-1], shape, strict=True):
        edges = sorted({0, count, *range(-start % period, count, period)})
        firsts = [(start + edge) % period for edge in edges]
        runs.append(
            [
                (slice(a, b), slice(first, first + b - a))
                for a, b, first in zip(edges, edges[1:], firsts, strict=False)
            ]
        )
    return [((..., rows[0], columns[0]), (..., rows[1], columns[1])) for rows, columns in product(*runs)]


def copy_periodic(tile: Array, corner: Corner, out: Array) -> None:
    """Fill `out` (..., y, x) with the window at `corner` of a tile that repeats."""
    for target, source in _blocks(corner, out.shape[-2:], tile.shape[-1]):
        out[target] = tile[source]


def _copy_foam(foam: Array, level: int, corner: Corner, out: Array) -> None:
    # Far rings cannot draw a whitecap, and need only the right share of foam: a wider stride would lose it.
    stride = min(2 ** (level - whitecaps.LEVEL), 2)
    copy_periodic(foam[::stride, ::stride], corner, out)


def cascade(
    tiles: Array,
    foam: Array,
    first_level: int,
    corners: list[Corner],
    windows: list[Array],
    fades: Array | None,
) -> None:
    """Fill each (4, y, x) window, one a level from `first_level` up, with displacement and foam.

    A window holds its own octave, times its fade, and all coarser ones.
    """
    levels = tiles.shape[1]
    for index in reversed(range(len(windows))):
        level, corner, window = first_level + index, corners[index], windows[index]
        if level >= whitecaps.LEVEL:
            _copy_foam(foam, level, corner, window[3])
        if level < whitecaps.LEVEL:
            refine(windows[index + 1], corners[index + 1], window, corner)
        elif level + 1 < levels:
            refine(windows[index + 1], corners[index + 1], window[:3], corner)
        else:
            window[:3] = 0
        if 0 <= level < levels:
            own = np.empty_like(window[:3])
            copy_periodic(tiles[:, level], corner, own)
            if fades is not None:
                own *= fades[index]
            window[:3] += own
