"""Models of quads, skinned over rings of points."""

import numpy as np

from .arrays import Array, grid_quads
from .transforms import normalised

Model = tuple[Array, Array, Array]
"""Points, quads, and the finish of each quad."""


def skin(rings: Array, finishes: Array | int) -> Model:
    """Quads between closed rings of points, (rings, points, 3)."""
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    quads = grid_quads(np.hstack([index, index[:, :1]]))
    return rings.reshape(-1, 3), quads, np.broadcast_to(finishes, (len(rings) - 1, rings.shape[1])).ravel()


def capped(rings: Array) -> Array:
    """With a tiny ring at either end, which closes the skin."""
    first, last = (ring.mean(axis=0) + 1e-3 * (ring - ring.mean(axis=0)) for ring in rings[[0, -1]])
    return np.array([first, *rings, last])


def tube(path: Array, radius: Array | float, finish: int) -> Model:
    """Along (n, 3) points."""
    along = normalised(np.gradient(path, axis=0))
    across = normalised(np.cross(along, np.eye(3)[np.abs(along).max(axis=0).argmin()]))
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)[:, None]
    spokes = np.cos(angles) * across[:, None] + np.sin(angles) * np.cross(along, across)[:, None]
    return skin(capped(path[:, None] + spokes * np.reshape(radius, (-1, 1, 1))), finish)


def joined(models: list[Model]) -> Model:
    points, quads, finishes = zip(*models, strict=True)
    starts = np.cumsum([0, *map(len, points)])[:-1]
    return (
        np.vstack(points),
        np.vstack([part + start for part, start in zip(quads, starts, strict=True)]),
        np.hstack(finishes),
    )
