"""The ground under a water."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bilinear, singles

# In metres. Samples further apart would put the water's edge in the wrong place.
_WIDEST_SAMPLE = 1.5


@dataclass(frozen=True, eq=False)
class Bed:
    """World heights on a grid from `low` to `high` (x, y), with NaN where there is no terrain.

    `exact` gives them at any world x and y, and takes longer.
    """

    low: tuple[float, float]
    high: tuple[float, float]
    heights: Array
    checksum: int = 0
    exact: Callable[[Array, Array], Array] | None = None

    @cached_property
    def lowest(self) -> float:
        return float(np.nanmin(self.heights, initial=np.inf))

    @property
    def width(self) -> float:
        return max(self.high[0] - self.low[0], self.high[1] - self.low[1])

    def height_at(self, x: Array, y: Array) -> Array:
        rows, columns = self.heights.shape
        if self.exact and self.width > _WIDEST_SAMPLE * columns:
            return singles(self.exact(x, y))
        u = (x - self.low[0]) / (self.high[0] - self.low[0])
        v = (y - self.low[1]) / (self.high[1] - self.low[1])
        heights = Bilinear(u * (columns - 1), v * (rows - 1), (rows, columns))(self.heights)
        return np.where((np.abs(u - 0.5) <= 0.5) & (np.abs(v - 0.5) <= 0.5), heights, np.float32(np.nan))
