"""Array types and the small functions that every part uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Vector3 = tuple[float, float, float]

GRAVITY = 9.81


def smoothstep(low: Any, high: Any, value: Any) -> Any:
    """0 at `low`, 1 at `high` and a smooth ramp between; `low` may be the larger."""
    ramp = (value - low) / (high - low)
    # For a number or a short array, `np.clip` takes longer than all the rest.
    ramp = min(max(ramp, 0.0), 1.0) if isinstance(ramp, float) else np.minimum(np.maximum(ramp, 0.0), 1.0)
    return ramp * ramp * (3.0 - 2.0 * ramp)


def singles(values: Any) -> Array:
    """One double among the operands would double the cost of the work on each point."""
    return np.asarray(values, np.float32)


def grid_quads(index: Array) -> Array:
    """The (n, 4) quads of a grid of vertex numbers, facing up when rows run along +Y and columns along +X."""
    return np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)


def slope_limited(grid: Array, rise_x: float, rise_y: float) -> Array:
    """Each cell no greater than any other plus the rise of each step between them."""
    for rise in (rise_y, rise_x):
        ramp = np.arange(len(grid))[:, None] * rise
        forwards = np.minimum.accumulate(grid - ramp) + ramp
        grid = np.minimum(forwards, np.minimum.accumulate((grid + ramp)[::-1])[::-1] - ramp).T
    return grid


class Bilinear:
    """Interpolates grids of `shape` (rows, columns) at some points, given in cells and held to the edges."""

    def __init__(self, column: Array, row: Array, shape: tuple[int, ...]) -> None:
        self._columns = shape[1]
        column, row = np.clip(column, 0, shape[1] - 1), np.clip(row, 0, shape[0] - 1)
        left, below = np.minimum(np.floor(column), shape[1] - 2), np.minimum(np.floor(row), shape[0] - 2)
        self._first = below.astype(np.intp) * shape[1] + left.astype(np.intp)
        self._right, self._above = singles(column - left), singles(row - below)

    def __call__(self, grid: Array, layer: Any = None) -> Array:
        """`grid` may be a stack of grids, of which `layer` picks one for each point."""
        first = self._first if layer is None else self._first + layer * (grid.shape[-2] * grid.shape[-1])
        flat = grid.ravel()
        a, b, c, d = (flat[step:].take(first) for step in (0, 1, self._columns, self._columns + 1))
        for low, high, share in ((a, b, self._right), (c, d, self._right), (a, c, self._above)):
            high -= low
            high *= share
            low += high
        return a
