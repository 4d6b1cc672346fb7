"""Missing elevations: finding them, filling those inside the land and cutting away those round it."""

import numpy as np

from ..arrays import Array
from .rasters import blurred, border, sampled

# What surveys write for "no data" without always saying so.
_MARKERS = (-999999, -99999, -32768, -32767, -10000, -9999, -999, 9999, 32767, 65535, 99999)
_LARGEST_ELEVATION = 1e9
_SMALLEST_OUTSIDE = 0.005


def without_markers(heights: Array) -> Array:
    """NaN in place of customary markers that stand far from all other heights."""
    heights = np.where(np.abs(heights) < _LARGEST_ELEVATION, heights, np.float32(np.nan))
    marked = np.isin(heights, np.array(_MARKERS, heights.dtype))
    if not marked.any():
        return heights
    others = ~marked & ~np.isnan(heights)
    low, high = heights.min(initial=np.inf, where=others), heights.max(initial=-np.inf, where=others)
    margin = max((high - low) / 4, 500.0)
    heights[marked & ((heights < low - margin) | (heights > high + margin))] = np.nan
    return heights


def filled(heights: Array) -> Array:
    """Each NaN replaced by a membrane stretched from the heights round it, of which there must be one."""
    missing = np.isnan(heights)
    if not missing.any():
        return heights
    rows, columns = heights.shape
    blocks = np.pad(heights, ((0, rows % 2), (0, columns % 2)), "edge")
    quarters = np.array([blocks[row::2, column::2] for row in range(2) for column in range(2)])
    counts = (~np.isnan(quarters)).sum(axis=0, dtype=np.float32)
    coarse = filled(np.nansum(quarters, axis=0) / np.where(counts > 0, counts, np.nan))
    row, column = np.nonzero(missing)
    heights = heights.copy()
    heights[missing] = sampled(np.pad(coarse, (0, 1), "edge"), (row - 0.5) / 2, (column - 0.5) / 2)
    for _ in range(4):
        np.copyto(heights, blurred(heights), where=missing)
    return heights


def mended(heights: Array) -> Array:
    """Filled, but still NaN outside a clipped region. Every known height keeps a triangle to stand in."""
    missing = np.isnan(heights)
    if not missing.any():
        return heights
    ground = ~_outside(missing)
    south_west, north_east = ground[:-1, :-1], ground[1:, 1:]
    lower, upper = south_west & north_east & ground[:-1, 1:], south_west & north_east & ground[1:, :-1]
    lonely = ground.copy()
    lonely[:-1, :-1] &= ~(lower | upper)
    lonely[1:, 1:] &= ~(lower | upper)
    lonely[:-1, 1:] &= ~lower
    lonely[1:, :-1] &= ~upper
    row, column = (
        np.minimum(at, count - 2) for at, count in zip(np.nonzero(lonely), ground.shape, strict=True)
    )
    for up, right in np.ndindex(2, 2):
        ground[row + up, column + right] = True
    return np.where(ground, filled(heights), np.float32(np.nan))


def _outside(missing: Array) -> Array:
    """Voids that take a corner, or reach the edge and are large. A small one there is a gap in the survey."""
    starts = missing.copy()
    starts[:, 1:] &= ~missing[:, :-1]
    run = np.cumsum(starts, dtype=np.int32).reshape(missing.shape) * missing
    touching = missing[1:] & missing[:-1] & (starts[1:] | starts[:-1])
    one, other = run[1:][touching], run[:-1][touching]
    group = np.arange(run.max() + 1, dtype=np.int32)
    while (group[one] != group[other]).any():
        np.minimum.at(group, np.maximum(group[one], group[other]), np.minimum(group[one], group[other]))
        while not np.array_equal(group[group], group):
            group = group[group]
    region = group[run]
    is_large = np.bincount(region.ravel(), minlength=len(group)) > _SMALLEST_OUTSIDE * missing.size
    is_outside = np.zeros(len(group), bool)
    is_outside[region[border(missing.shape)]] = True
    is_outside &= is_large
    is_outside[region[[0, 0, -1, -1], [0, -1, 0, -1]]] = True
    return is_outside[region] & missing
