"""A pool's basin: rectangles from the floor up the wall, over the coping and out across the deck."""

import numpy as np

from ..arrays import Array, grid_quads

# Each rectangle's distance outside the water's edge, and its height over the water; None is the floor's.
_PROFILE = (
    *((0.0, None), (0.0, 0.14)),
    *((-0.025, 0.14), (-0.035, 0.15), (-0.035, 0.175), (-0.025, 0.185), (0.32, 0.185), (0.32, 0.18)),
    *((2.4, 0.18), (2.4, None)),
)
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
VERTICES = len(_PROFILE) * len(_CORNERS)


def positions(width: float, length: float, depth: float) -> Array:
    rows = [
        np.column_stack(
            [_CORNERS * (np.array([width, length]) / 2 + out), [-depth if up is None else up] * 4]
        )
        for out, up in _PROFILE
    ]
    return np.concatenate(rows).astype(np.float32)


def faces() -> tuple[Array, Array]:
    """The quads, and which of them are paved and not tiled."""
    numbers = np.arange(VERTICES).reshape(-1, len(_CORNERS))
    quads = np.vstack([numbers[:1], grid_quads(np.hstack([numbers, numbers[:, :1]]))[:, ::-1]])
    return quads, quads.min(axis=1) >= len(_CORNERS)
