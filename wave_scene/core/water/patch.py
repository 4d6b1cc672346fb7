"""A bounded rectangle of ocean, for a lake or a pool."""

import math

import numpy as np

from ..arrays import Array, Bilinear, grid_quads, smoothstep
from ..cache import cached
from ..errors import WaveSceneError
from .casing import WALL_GAP, fold
from .lattice import MARGIN, cascade
from .layout import Grids, Layout
from .octaves import LEVELS, SPACINGS

Vector2 = tuple[float, float]

_SEALED_CELLS = 6
# Three halvings of the shortest waves' lattice: a pool's reflections show no facets.
_FINEST_LEVEL = -3


def _numbers(cells: int) -> Array:
    return np.arange((cells + 1) ** 2, dtype=np.int32).reshape(cells + 1, -1)


def topology(cells: int) -> tuple[int, Array]:
    return (cells + 1) ** 2, grid_quads(_numbers(cells))


class Patch(Layout):
    """The rectangle is `centre` ± `across` / 2 ± `along` / 2, in the world."""

    def __init__(self, cells: int, centre: Vector2, across: Vector2, along: Vector2) -> None:
        self.key = (cells, centre, across, along)
        axes = np.array([across, along]).T
        if abs(axes[0, 0] * axes[1, 1] - axes[0, 1] * axes[1, 0]) < 1e-8:
            raise WaveSceneError("The water has no area from above. Clear its scale, or lay it flat.")
        steps = np.linspace(-0.5, 0.5, cells + 1)
        u, v = (grid.ravel() for grid in np.meshgrid(steps, steps))
        x, y = (centre[axis] + u * across[axis] + v * along[axis] for axis in (0, 1))
        detail = math.log2(np.hypot(*axes).max() / cells / SPACINGS[0])
        self._level = min(max(round(detail), _FINEST_LEVEL), LEVELS - 1)
        self.rest = np.stack([x, y, np.full_like(x, max(detail, self._level))], axis=1).astype(np.float32)

        spacing = SPACINGS[0] * 2.0**self._level
        low = np.floor([x.min() / spacing, y.min() / spacing]).astype(np.int64)
        high = np.ceil([x.max() / spacing, y.max() / spacing]).astype(np.int64) + 1
        if (high - low).max() > 4 * cells + 8:
            raise WaveSceneError("The water is too large to be bounded. Scale it down, or turn Bounded off.")
        self._sample = Bilinear(x / spacing - low[0], y / spacing - low[1], tuple(high - low + 1)[::-1])
        self._corners, self._shapes = [], []
        for _ in range(self._level, LEVELS):
            self._corners.append((int(low[0]), int(low[1])))
            self._shapes.append((4, *(high - low + 1)[::-1]))
            low, high = low // 2 - MARGIN, high // 2 + MARGIN + 1

        # The edges only rise and fall, so that they stay against a pool's walls.
        from_edge = (0.5 - np.maximum(np.abs(u), np.abs(v))) * cells
        self._freedom = smoothstep(0, _SEALED_CELLS, from_edge).astype(np.float32)
        inverse = np.linalg.inv(axes) * cells
        offset = cells / 2 - (inverse * centre).sum(axis=1)
        self.grids = Grids(_numbers(cells)[None], np.column_stack([inverse, offset])[None])

    def displace(self, tiles: Array, foam: Array) -> tuple[Array, Array]:
        windows = [np.empty(shape, np.float32) for shape in self._shapes]
        cascade(tiles, foam, self._level, self._corners, windows, None)
        x, y, z, foam = (self._sample(channel) for channel in windows[0])
        return np.stack([x * self._freedom, y * self._freedom, z], axis=1), foam

    def casing(self, depth: float) -> Array:
        axes = np.array(self.key[2:])
        rim = axes * (1 + 2 * WALL_GAP / np.hypot(*axes.T))[:, None]
        return fold(self.grids.numbers[0], len(self.rest), axes, rim, depth, has_skirt=False)

    @property
    def casing_key(self) -> tuple[object, ...]:
        return self.key[0], *self.key[2:]


patch = cached(6)(Patch)
