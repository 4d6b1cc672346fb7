"""The calm behind something large, which fills in again as waves bend round its ends."""

import math

import numpy as np

from ..arrays import Array, Bilinear, smoothstep
from .layout import Layout

_STRIPS, _ACROSS, _ALONG = 32, 48, 96
# In widths of the obstacle: how far the calm reaches behind it, and to either side.
_LENGTH, _FLANK = 4.0, 0.9
# Waves hardly notice a width under the first share of their length, and the second stops them.
LEAST_WIDTH, _FULL_WIDTH = 0.08, 0.5
_MOST_STOPPED = 0.92
# The shadow's edge blurs by diffraction, and as the sea's waves differ in direction.
_DIFFRACTION, _DIRECTIONAL_SPREAD = 0.16, 0.17


class Shelter:
    """From (n, 2) world points on a waterline, `spacing` apart, in waves that travel towards `direction`."""

    def __init__(self, points: Array, spacing: float, direction: float, wavelength: float) -> None:
        self.key = (points.sum(), len(points), direction, wavelength)
        self._axes = np.array(
            [[math.cos(direction), math.sin(direction)], [-math.sin(direction), math.cos(direction)]]
        )
        along, across = (points[:, None] * self._axes).sum(axis=-1).T
        first, width = across.min(), np.ptp(across) + spacing
        fine, strip = ((across - first) / spacing).astype(np.intp), width / _STRIPS
        is_blocked = np.bincount(fine) > 0
        places = (np.arange(_STRIPS * 8) + 0.5) * (strip / 8 / spacing)
        solidity = is_blocked.take(places.astype(np.intp), mode="clip").reshape(_STRIPS, -1).mean(axis=1)
        faces = np.full(len(is_blocked), np.inf)
        np.minimum.at(faces, fine, along)
        faces = faces.take(places.astype(np.intp), mode="clip").reshape(_STRIPS, -1).min(axis=1)
        faces = np.minimum(faces, along.max())

        self._low = np.array([along.min(), first - _FLANK * width])
        self._size = np.array([np.ptp(along) + _LENGTH * width, (1 + 2 * _FLANK) * width])
        shares = np.linspace(0, 1, _ALONG)[:, None] ** 2, np.linspace(0, 1, _ACROSS)
        behind = np.maximum(self._low[0] + shares[0] * self._size[0] - faces, 0)
        blur = _DIFFRACTION * np.sqrt(wavelength * behind) + _DIRECTIONAL_SPREAD * behind + 0.7 * strip
        aside = (
            self._low[1]
            + shares[1][:, None, None] * self._size[1]
            - (first + (np.arange(_STRIPS) + 0.5) * strip)
        )
        weights = (
            solidity
            * smoothstep(0.0, 0.04 * wavelength + spacing, behind)
            * strip
            / (blur * math.sqrt(math.tau))
        )
        stopped = (np.exp(-0.5 * (aside / blur) ** 2) * weights).sum(axis=-1)
        stopped *= smoothstep(1.0, 0.6, shares[0].T) * smoothstep(0.5, 0.35, np.abs(shares[1] - 0.5))[:, None]
        strength = smoothstep(LEAST_WIDTH, _FULL_WIDTH, width * solidity.mean() / wavelength)
        self._gains = (1 - _MOST_STOPPED * strength * np.minimum(stopped, 1)).astype(np.float32)

    def gain(self, x: Array, y: Array) -> Array:
        """What is left of the waves' height."""
        along, across = (
            (x * east + y * north - low) / size
            for (east, north), low, size in zip(
                self._axes.tolist(), self._low.tolist(), self._size.tolist(), strict=True
            )
        )
        # Cells are finest at the obstacle.
        column = np.sqrt(np.maximum(along, 0)) * (_ALONG - 1)
        return Bilinear(column, across * (_ACROSS - 1), self._gains.shape)(self._gains)

    def vertices_of(self, layout: Layout) -> Array:
        corners = self._low + self._size * [(0, 0), (1, 0), (1, 1), (0, 1)]
        return layout.inside((corners[:, :, None] * self._axes).sum(axis=1))
