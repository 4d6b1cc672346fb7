"""A grid of heights, and the one triangulation that its mesh, collider and height queries share."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True)
class HeightField:
    heights: Array
    """(rows, columns) float32 metres; NaN where there is no ground."""
    cell: tuple[float, float]
    corner: tuple[float, float]
    """The x and y of the first sample."""

    @property
    def extent(self) -> tuple[float, float]:
        """From the first sample to the last, along x and y."""
        rows, columns = self.heights.shape
        return self.cell[0] * (columns - 1), self.cell[1] * (rows - 1)

    def axes(self) -> tuple[Array, Array]:
        """The x of each column and the y of each row."""
        rows, columns = self.heights.shape
        return (
            self.corner[0] + np.arange(columns) * self.cell[0],
            self.corner[1] + np.arange(rows) * self.cell[1],
        )

    def positions(self) -> Array:
        """(rows · columns, 3)."""
        x, y = self.axes()
        points = np.empty((*self.heights.shape, 3), np.float32)
        points[..., 0], points[..., 1], points[..., 2] = x, y[:, None], self.heights
        return points.reshape(-1, 3)


def centred(heights: Array, cell: tuple[float, float]) -> HeightField:
    rows, columns = heights.shape
    return HeightField(heights, cell, (-cell[0] * (columns - 1) / 2, -cell[1] * (rows - 1) / 2))


def grid_triangles(shape: tuple[int, ...], alternating: bool) -> Array:
    """(n, 3) sample numbers, facing up. An alternating grid turns the diagonal at every second step in x."""
    rows, columns = shape
    corners = np.empty((columns - 1, 6), np.int32)
    corners[:] = (0, 1, columns + 1, 0, columns + 1, columns)
    if alternating:
        corners[1::2] = (0, 1, columns, 1, columns + 1, columns)
    corners += np.arange(columns - 1, dtype=np.int32)[:, None]
    return (corners.ravel() + np.arange(rows - 1, dtype=np.int32)[:, None] * columns).reshape(-1, 3)


def grid_edges(shape: tuple[int, ...], alternating: bool) -> tuple[Array, Array]:
    """The (n, 2) edges of `grid_triangles`, and the edge that leaves each of their corners."""
    index = np.arange(shape[0] * shape[1], dtype=np.int32).reshape(shape)
    pairs = (index[:, :-1], index[:, 1:]), (index[:-1], index[1:]), (index[:-1, :-1], index[1:, 1:])
    ends = [np.stack(pair, axis=-1) for pair in pairs]
    starts = np.cumsum([0, *(pair[0].size for pair in pairs)])
    across, along, slant = (
        np.arange(start, end, dtype=np.int32).reshape(pair[0].shape)
        for start, end, pair in zip(starts, starts[1:], pairs, strict=False)
    )
    south, north, west, east = across[:-1], across[1:], along[:, :-1], along[:, 1:]
    leaving = np.stack([south, east, slant, slant, north, west], axis=-1)
    if alternating:
        ends[2][:, 1::2] += np.array([1, -1], np.int32)
        leaving[:, 1::2] = leaving[:, 1::2, (0, 2, 5, 1, 4, 2)]
    return np.concatenate([edges.reshape(-1, 2) for edges in ends]), leaving.ravel()


def has_ground(heights: Array, triangles: Array) -> Array:
    """Which triangles have a height at all three corners."""
    missing = np.isnan(heights).ravel()
    if not missing.any():
        return np.ones(len(triangles), bool)
    return ~(missing[triangles[:, 0]] | missing[triangles[:, 1]] | missing[triangles[:, 2]])
