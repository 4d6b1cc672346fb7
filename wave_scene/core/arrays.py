"""Array types and the small functions that every part uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Vector3 = tuple[float, float, float]

GRAVITY = 9.81


def smoothstep(low: Any, high: Any, value: Any) -> Any:
    """0 at `low`, 1 at `high` and a smooth ramp between; `low` may be the larger."""
    ramp = np.clip((value - low) / (high - low), 0.0, 1.0)
    return ramp * ramp * (3.0 - 2.0 * ramp)


def grid_quads(index: Array) -> Array:
    """The (n, 4) quads of a grid of vertex numbers, facing up when rows run along +Y and columns along +X."""
    return np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
