"""Sunlight scattered once by air and haze over a round Earth. The air is after Hillaire (2020)."""

import numpy as np

from ..arrays import Array

# Lengths are in kilometres. Rows are air, haze and ozone; columns are red, green and blue.
# Ozone takes more red than at one wavelength, as over a camera's whole red band: it keeps twilight blue.
_EARTH = 6360.0
_TOP = _EARTH + 70.0
_EXTINCTION = np.array([[5.8, 13.56, 33.1], [3.9, 4.4, 5.1], [1.8, 2.2, 0.11]]) * 1e-3


def _march(radius: Array, upward: Array, steps: int) -> tuple[Array, Array]:
    """Distances to the middles of steps from `radius` out of the air, and the steps' lengths."""
    length = np.sqrt(_TOP**2 - radius**2 * (1 - upward**2)) - radius * upward
    edges = np.linspace(0, 1, steps + 1) ** 2
    return length[..., None] * (edges[1:] + edges[:-1]) / 2, length[..., None] * np.diff(edges)


def _radius_at(radius: Array, upward: Array, distance: Array) -> Array:
    return np.sqrt(radius[..., None] ** 2 + distance * (distance + 2 * (radius * upward)[..., None]))


def _densities(radius: Array, turbidity: float) -> Array:
    """(3, ...). Air goes on thickening below the ground, which gives the Earth a shadow with a soft edge."""
    height = radius - _EARTH
    air = np.exp(-np.maximum(height, -40) / 8)
    haze = turbidity * np.exp(-np.maximum(height, -6) / 1.2)
    return np.stack([air, haze, np.maximum(1 - np.abs(height - 25) / 15, 0)])


def _optical_depth(columns: Array) -> Array:
    return (columns[..., None] * _EXTINCTION.reshape(3, *[1] * (columns.ndim - 1), 3)).sum(axis=0)


def transmittance(height: Array, upward: Array, turbidity: float) -> Array:
    """(..., 3): the share of sunlight that reaches `height` km; `upward` is the sine of its elevation."""
    radius = _EARTH + height
    distance, step = _march(radius, upward, 14)
    columns = (_densities(_radius_at(radius, upward, distance), turbidity) * step).sum(axis=-1)
    return np.exp(-_optical_depth(columns))


def scattered(
    upward: Array, to_sun: Array, sun_upward: float, turbidity: float
) -> tuple[Array, Array, Array]:
    """For view rays, given by the sine of their elevation and the cosine of their angle to the sun.

    Returns, each (..., 3), the light from air and from haze before their phase functions, and the opacity.
    """
    eye = np.full(to_sun.shape, _EARTH + 0.05)
    distance, step = _march(eye, upward, 24)
    radius = _radius_at(eye, upward, distance)
    columns = _densities(radius, turbidity) * step
    own = _optical_depth(columns)
    through = np.exp(own - np.cumsum(own, axis=-2)) * -np.expm1(-own) / own
    local_sun = np.clip((eye[..., None] * sun_upward + distance * to_sun[..., None]) / radius, -1, 1)
    arriving = transmittance(radius - _EARTH, local_sun, turbidity) * through
    air, haze = ((arriving * columns[kind][..., None]).sum(axis=-2) * _EXTINCTION[kind] for kind in (0, 1))
    return air, haze, -np.expm1(-own.sum(axis=-2))
