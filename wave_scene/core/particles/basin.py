"""A round stone basin for a fountain, with its water level at the start point."""

import numpy as np

from ..arrays import Array, grid_quads

_SEGMENTS = 64
# Outlines from the outside in, as (radius, height) over the basin's radius. The foot reaches into the ground.
_WALL = (
    *((1.26, -0.6), (1.26, -0.2), (1.25, -0.19), (1.13, -0.19), (1.12, -0.17), (1.1, -0.15), (1.1, -0.01)),
    *((1.12, 0.01), (1.15, 0.02), (1.16, 0.04), (1.15, 0.06), (1.13, 0.07), (1.0, 0.07), (0.98, 0.06)),
    *((0.97, 0.04), (0.98, 0.02), (1.0, 0.01), (1.0, -0.05)),
)
_NOZZLE = ((0.12, -0.05), (0.1, 0.0), (0.06, 0.02), (0.05, 0.05), (0.075, 0.08), (0.06, 0.09), (0.04, 0.0))
_WATER = ((1.01, -0.01), (0.01, -0.01))


def basin(radius: float) -> tuple[Array, Array, Array]:
    """Vertices, quads, and for each quad whether it is water."""
    angles = np.linspace(0, 2 * np.pi, _SEGMENTS, endpoint=False)
    positions, quads, is_water = [], [], []
    first = 0
    for outline in (_WALL, _NOZZLE, _WATER):
        radii, heights = np.array(outline).T[..., None] * radius
        rings = np.stack(
            np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1
        )
        index = first + np.arange(len(outline) * _SEGMENTS).reshape(-1, _SEGMENTS)
        first += index.size
        positions.append(rings.reshape(-1, 3))
        quads.append(grid_quads(np.hstack([index, index[:, :1]])))
        is_water.append(np.full(len(quads[-1]), outline is _WATER))
    return np.concatenate(positions), np.concatenate(quads), np.concatenate(is_water)
