"""Sums the octaves on windows of their lattices, from coarse to fine, with slices alone."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from . import whitecaps

# Coarse cells that a finer window needs around it.
MARGIN = 2
Corner = tuple[int, int]


def _midpoints(a: Array, b: Array, c: Array, d: Array, out: Array) -> None:
    """The four-point rule of Dubuc (1986), which Catmull-Rom interpolation shares."""
    inner = b + c
    inner *= 9
    inner -= a
    inner -= d
    np.multiply(inner, 1 / 16, out=out)


def refine(coarse: Array, coarse_corner: Corner, fine: Array, corner: Corner) -> None:
    """Fill `fine` (channels, y, x) from the lattice of twice its spacing. Corners are in their own cells."""
    height, width = fine.shape[1:]
    x, y = (corner[axis] // 2 - coarse_corner[axis] for axis in (0, 1))
    odd_x, odd_y = corner[0] % 2, corner[1] % 2
    source = coarse[: len(fine), y - 1 : y + (height + odd_y) // 2 + 2]
    rows = np.empty((*source.shape[:2], width), np.float32)
    copies, between = rows[:, :, odd_x::2], rows[:, :, 1 - odd_x :: 2]
    copies[...] = source[:, :, x + odd_x : x + odd_x + copies.shape[2]]
    _midpoints(*(source[:, :, x + tap : x + tap + between.shape[2]] for tap in range(-1, 3)), out=between)
    copies, between = fine[:, odd_y::2], fine[:, 1 - odd_y :: 2]
    copies[...] = rows[:, 1 + odd_y : 1 + odd_y + copies.shape[1]]
    _midpoints(*(rows[:, tap : tap + between.shape[1]] for tap in range(4)), out=between)


def _runs(start: int, count: int, period: int) -> Iterator[tuple[slice, slice]]:
    done = 0
    while done < count:
        offset = (start + done) % period
        length = min(period - offset, count - done)
        yield slice(done, done + length), slice(offset, offset + length)
        done += length


def copy_periodic(tile: Array, corner: Corner, out: Array) -> None:
    """Fill `out` (..., y, x) with the window at `corner` of a tile that repeats."""
    columns = list(_runs(corner[0], out.shape[-1], tile.shape[-1]))
    for to_rows, from_rows in _runs(corner[1], out.shape[-2], tile.shape[-2]):
        for to_columns, from_columns in columns:
            out[..., to_rows, to_columns] = tile[..., from_rows, from_columns]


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
