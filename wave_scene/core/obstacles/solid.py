"""An obstacle's shape, with few enough triangles to store and to cut on every frame."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..arrays import Array

_MOST_TRIANGLES = 12_000
# The finest grid on which vertices merge keeps the piles of a long pier.
_FINEST_CELLS, _COARSENING = 4096.0, 1.6
_DIRECTIONS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)], np.float32)


@dataclass(frozen=True, eq=False)
class Solid:
    """It need not be closed."""

    points: Array
    triangles: Array

    @classmethod
    def simplified(cls, points: Array, triangles: Array) -> "Solid":
        """By merging the vertices in each cell of a grid (Rossignac and Borrel 1993)."""
        low, size, cells = points.min(axis=0), np.ptp(points, axis=0).max() + 1e-9, _FINEST_CELLS
        while len(triangles) > _MOST_TRIANGLES:
            cell = ((points - low) * (cells / size)).astype(np.int64)
            _, merged = np.unique((cell[:, 0] << 26) + (cell[:, 1] << 13) + cell[:, 2], return_inverse=True)
            points = (
                np.stack([np.bincount(merged, axis) for axis in points.T], axis=1)
                / np.bincount(merged)[:, None]
            )
            triangles = merged[triangles]
            triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
            cells /= _COARSENING
        used, corners = np.unique(triangles, return_inverse=True)
        return cls(points[used].astype(np.float32), corners.reshape(-1, 3).astype(np.int32))

    def pack(self) -> dict[str, list[float]]:
        return {"points": self.points.ravel().tolist(), "triangles": self.triangles.ravel().tolist()}

    @classmethod
    def unpack(cls, numbers: dict[str, list[float]]) -> "Solid":
        points, triangles = np.array(numbers["points"], np.float32), np.array(numbers["triangles"], np.int32)
        return cls(points.reshape(-1, 3), triangles.reshape(-1, 3))

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.points, axis=0).max())

    def heights(self, matrices: Array) -> Array:
        """(matrices, 26): the world heights of its outermost points."""
        return np.einsum("tj,pj->tp", matrices[:, 2, :3], self._extremes) + matrices[:, 2, 3:]

    @cached_property
    def _extremes(self) -> Array:
        return self.points[[(self.points * step).sum(axis=1).argmax() for step in _DIRECTIONS]].astype(float)
