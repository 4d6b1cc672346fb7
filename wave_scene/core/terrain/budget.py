"""Spends a number of triangles where the shape needs them: greedy insertion (Garland and Heckbert 1995).

Each round adds the worst sample of the worst triangles, and triangulates again.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..errors import WaveSceneError
from .field import HeightField, grid_triangles
from .steps import Working
from .surfaces import spans

Delaunay = Callable[[Array, Array], Array]
"""From (n, 2) points and the (m, 2) edges that must stay, to (t, 3) triangles that face up."""


def simplified(
    field: HeightField, solid: Array, alternating: bool, budget: int, delaunay: Delaunay
) -> Working[Array]:
    """At most `budget` triangles of sample numbers, over the grid's triangles that `solid` marks."""
    rows, columns = field.heights.shape
    heights = field.heights.ravel()
    outline = _outline(field.heights.shape, solid, alternating)
    chosen = np.union1d(outline, [0, columns - 1, (rows - 1) * columns, rows * columns - 1]).astype(np.intp)
    known: dict[bytes, tuple[float, int]] = {}
    while True:
        row, column = np.divmod(chosen, columns)
        points = np.stack([column, row], axis=1)
        triangles = chosen[delaunay(points, np.searchsorted(chosen, outline))]
        triangles = triangles[solid[_grid_triangle_under(triangles, columns, alternating)]]
        if len(triangles) > budget:
            raise WaveSceneError(
                f"The terrain's outline and holes alone need {len(triangles):,} triangles. "
                "Raise the triangle budget, or set it to 0."
            )
        keys = np.sort(triangles, axis=1).view(f"V{3 * triangles.itemsize}").ravel().tolist()
        new = [index for index, key in enumerate(keys) if key not in known]
        if new:
            measured = zip(*(item.tolist() for item in _worst(heights, columns, triangles[new])), strict=True)
            known.update(zip((keys[index] for index in new), measured, strict=True))
        errors, samples = np.array([known[key] for key in keys]).T
        room = (budget - len(triangles)) // 2
        # Smaller rounds near the end leave no large error behind for want of room.
        count = min(len(triangles) // 7 + 1, max(room // 2, min(room, budget // 400 + 1)))
        worst = np.argsort(-errors)[:count]
        more = np.union1d(chosen, samples[worst[errors[worst] > 0]].astype(np.intp))
        if len(more) == len(chosen):
            return triangles
        chosen = more
        yield len(triangles) / budget


def _outline(shape: tuple[int, ...], solid: Array, alternating: bool) -> Array:
    """The (n, 2) edges between solid and missing triangles."""
    if solid.all():
        return np.empty((0, 2), np.intp)
    triangles = grid_triangles(shape, alternating)
    touches = np.zeros((2, shape[0] * shape[1]), bool)
    touches[0, triangles[solid]] = touches[1, triangles[~solid]] = True
    on_outline = touches.all(axis=0)
    near = on_outline[triangles].sum(axis=1) >= 2

    def edges(chosen: Array) -> Array:
        ends = np.sort(np.stack([chosen, np.roll(chosen, 1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
        return ends[:, 0].astype(np.int64) << 32 | ends[:, 1]

    shared = np.intersect1d(edges(triangles[near & solid]), edges(triangles[near & ~solid]))
    return np.stack([shared >> 32, shared & 0xFFFFFFFF], axis=1)


def _grid_triangle_under(triangles: Array, columns: int, alternating: bool) -> Array:
    """The number of the grid's triangle that holds each triangle's centre."""
    (south, up), (west, right) = (np.divmod(along.sum(axis=1), 3) for along in np.divmod(triangles, columns))
    second = np.where((west & 1) * alternating, right + up > 3, up > right)
    return 2 * (south * (columns - 1) + west) + second


def _worst(heights: Array, columns: int, triangles: Array) -> tuple[Array, Array]:
    """Each triangle's largest height error, and the sample that has it."""
    ordered = np.sort(triangles, axis=1).T
    (y, x), z = np.divmod(ordered, columns), heights[ordered].astype(float)
    owner, line = spans(y[2] - y[0] + 1)
    row = y[0][owner] + line

    def crossing(start: int, end: int, level: int) -> Array:
        """Where an edge meets each row; a level edge counts as its corner number `level`."""
        rise = (y[end] - y[start])[owner]
        along = (x[end] - x[start])[owner] * (row - y[start][owner]) / np.maximum(rise, 1)
        return np.where(rise > 0, x[start][owner] + along, x[level][owner])

    long, short = crossing(0, 2, 0), np.where(row < y[1][owner], crossing(0, 1, 1), crossing(1, 2, 1))
    west = np.ceil(np.minimum(long, short) - 1e-9).astype(np.intp)
    counts = np.floor(np.maximum(long, short) + 1e-9).astype(np.intp) - west + 1
    dx, dy, dz = x[1:] - x[0], y[1:] - y[0], z[1:] - z[0]
    area = dx[0] * dy[1] - dx[1] * dy[0]
    along_x, along_y = (dz[0] * dy[1] - dz[1] * dy[0]) / area, (dx[0] * dz[1] - dx[1] * dz[0]) / area
    start = z[0][owner] + along_x[owner] * (west - x[0][owner]) + along_y[owner] * line
    span, step = spans(counts)
    samples = (row * columns + west).take(span) + step
    errors = np.abs(start.take(span) + along_x[owner].take(span) * step - heights.take(samples))
    # The sample's number rides below the error, so that one maximum finds both.
    ranked = np.nan_to_num(errors.astype(np.float32)).view(np.int32).astype(np.int64) << 32 | samples
    sizes = np.bincount(owner, counts).astype(np.intp)
    best = np.maximum.reduceat(ranked, np.cumsum(sizes) - sizes)
    largest = (best >> 32).astype(np.int32).view(np.float32)
    return np.where(largest > 1e-9 * np.abs(z).max(axis=0), largest, 0), best & 0xFFFFFFFF
