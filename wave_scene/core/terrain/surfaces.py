"""The height of a triangle mesh under any points, seen from above."""

import numpy as np

from ..arrays import Array
from .field import HeightField

# Points on an edge belong to the mesh, whatever float32 rounding says.
_EDGE = 1e-3
_POINTS_AT_ONCE = 8192


def spans(counts: Array) -> tuple[Array, Array]:
    """For each i, the pairs (i, 0) … (i, counts[i] − 1), as two arrays."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts).take(owner)


class GridSurface:
    """A whole grid, split as `field.grid_triangles` splits it."""

    def __init__(self, field: HeightField, alternating: bool) -> None:
        self._field = field
        self._alternating = alternating

    def heights(self, x: Array, y: Array) -> Array:
        return self.values([self._field.heights.ravel()], x, y)[0]

    def values(self, layers: list[Array], x: Array, y: Array) -> list[Array]:
        """Values of the vertices at flat arrays of points; NaN off the grid."""
        field = self._field
        rows, columns = field.heights.shape
        column, row = (x - field.corner[0]) / field.cell[0], (y - field.corner[1]) / field.cell[1]
        inside = (
            (column >= -_EDGE) & (column <= columns - 1 + _EDGE) & (row >= -_EDGE) & (row <= rows - 1 + _EDGE)
        )
        column, row = np.where(inside, column, 0), np.where(inside, row, 0)
        west, south = np.minimum(column.astype(int), columns - 2), np.minimum(row.astype(int), rows - 2)
        right, up = column - west, row - south
        # A turned diagonal is the plain one in a mirror.
        turned = (west & 1) * self._alternating
        right = np.where(turned, 1 - right, right)
        start, across = south * columns + west + turned, 1 - 2 * turned
        middle, end = start + np.where(right > up, across, columns), start + across + columns
        far, near = np.maximum(right, up), np.minimum(right, up)
        first = np.where(inside, 1 - far, np.nan)
        return [flat[start] * first + flat[middle] * (far - near) + flat[end] * near for flat in layers]


class TriangleSurface:
    """Any triangles, sorted into a grid of buckets. Where they overlap, the highest counts."""

    def __init__(self, points: Array, triangles: Array) -> None:
        self.triangles = triangles
        self._z = points[:, 2].copy()
        self._relief = max(np.ptp(self._z) if len(points) else 0.0, 1e-6)
        x, y = (points[:, axis].take(triangles.T) for axis in range(2))
        self._low = points[:, :2].min(axis=0, initial=np.inf)
        self._count = max(int((len(triangles) / 3) ** 0.5), 1)
        self._bucket = np.maximum(points[:, :2].max(axis=0, initial=-np.inf) - self._low, 1e-9) / self._count
        west, east = self._buckets(x.min(axis=0), 0), self._buckets(x.max(axis=0), 0)
        south, north = self._buckets(y.min(axis=0), 1), self._buckets(y.max(axis=0), 1)
        wide = east - west + 1
        owner, place = spans(wide * (north - south + 1))
        row, column = np.divmod(place.astype(np.int32), wide.take(owner))
        buckets = (south * self._count + west).take(owner) + row * self._count + column
        self._members = owner.astype(np.int32).take(np.argsort(buckets, kind="stable"))
        self._sizes = np.bincount(buckets, minlength=self._count**2)
        self._starts = np.cumsum(self._sizes) - self._sizes
        x[1:] -= x[0]
        y[1:] -= y[0]
        area = x[1] * y[2] - x[2] * y[1]
        area[area == 0] = np.nan
        self._to_weights = np.stack(
            [x[0], y[0], y[2] / area, -x[2] / area, -y[1] / area, x[1] / area], axis=1
        )

    def _buckets(self, along: Array, axis: int) -> Array:
        place = np.nan_to_num((along - self._low[axis]) / self._bucket[axis])
        return np.clip(place, 0, self._count - 1).astype(np.int32)

    def locate(self, x: Array, y: Array) -> tuple[Array, Array]:
        """For flat arrays: the triangle under each point, or −1, and its corners' (n, 3) weights, or NaN."""
        found, weights = np.full(len(x), -1), np.full((len(x), 3), np.nan, np.float32)
        x, y = x.astype(np.float32), y.astype(np.float32)
        buckets = self._buckets(y, 1) * self._count + self._buckets(x, 0)
        for first in range(0, len(x), _POINTS_AT_ONCE):
            point, place = spans(self._sizes[buckets[first : first + _POINTS_AT_ONCE]])
            point += first
            triangle = self._members.take(self._starts.take(buckets.take(point)) + place)
            origin_x, origin_y, *rates = self._to_weights.take(triangle, 0).T
            right, up = x.take(point) - origin_x, y.take(point) - origin_y
            second, third = rates[0] * right + rates[1] * up, rates[2] * right + rates[3] * up
            hits = np.flatnonzero((second >= -_EDGE) & (third >= -_EDGE) & (second + third <= 1 + _EDGE))
            shares = np.stack([1 - second[hits] - third[hits], second[hits], third[hits]], axis=1)
            # A triangle that a point just misses gives way to the neighbour that it is in.
            missed = np.maximum(-shares.min(axis=1), 0) * self._relief
            order = np.argsort(self._blend(self._z, triangle[hits], shares) - 4 * missed)
            hits = hits[order]
            found[point[hits]], weights[point[hits]] = triangle[hits], shares[order]
        return found, weights

    def _blend(self, values: Array, triangle: Array, weights: Array) -> Array:
        """Values of the vertices, at the places that `locate` found."""
        if not len(self.triangles):
            return weights[:, 0]
        shares = values.take(self.triangles.take(triangle, 0)) * weights
        return shares[:, 0] + shares[:, 1] + shares[:, 2]

    def heights(self, x: Array, y: Array) -> Array:
        return self.values([self._z], x, y)[0]

    def values(self, layers: list[Array], x: Array, y: Array) -> list[Array]:
        found = self.locate(x, y)
        return [self._blend(values, *found) for values in layers]
