"""The plan of each kind of landscape, before erosion. Lengths are shares of the terrain's side."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, smoothstep
from .erosion import BASE, Land
from .rasters import blurred, enlarged, noise

_COARSE = 64
_BEACH_WIDTH = 0.028
_HEADLAND_CUT = 0.03


@dataclass(frozen=True)
class Coast:
    distance: Array
    """To the waterline: positive on land."""
    rocky: Array
    """1 along cliffs, 0 along beaches."""


def plan(shape: str, seed: int, beaches: float) -> tuple[Land, Coast | None]:
    if shape in ("ISLAND", "LAKE"):
        return _coastal(shape == "ISLAND", seed, beaches)
    return {"MOUNTAINS": _mountains, "HILLS": _hills, "CANYON": _canyon}[shape](seed), None


def terraced(heights: Array) -> Array:
    """Turn slopes from 0 to 1 into the cliffs and benches of layered rock, under a plateau."""
    levels = (0.0, 0.02, 0.1, 0.12, 0.2, 0.225, 0.31, 0.34, 1.0)
    return np.interp(heights, levels, (0, 0.02, 0.17, 0.36, 0.47, 0.68, 0.78, 0.97, 1)).astype(np.float32)


def coordinates(count: int) -> tuple[Array, Array]:
    """x and y from −½, to broadcast."""
    along = np.arange(count, dtype=np.float32) / count - np.float32(0.5)
    return along[None, :], along[:, None]


def _away_from_edges(width: float) -> Array:
    x, y = coordinates(BASE)
    return smoothstep(0.5, 0.5 - width, np.abs(x)) * smoothstep(0.5, 0.5 - width, np.abs(y))


def _ridges(seed: int, low: float) -> Array:
    """Noise from about 0.2 to 1 whose tops form chains."""
    chains = np.exp(-np.abs(noise((seed, 10), BASE, low, 12, 2.4)))
    return np.clip(0.4 + 0.4 * chains + 0.13 * noise((seed, 11), BASE, low, 16), 0.15, 1.2)


def _mountains(seed: int) -> Land:
    # A range with straight sides would send its valleys straight out to them.
    radius = np.hypot(*coordinates(BASE)) + 0.04 * noise((seed, 13), BASE, 2, 8)
    massif = smoothstep(0.62, 0.15, radius) * _away_from_edges(0.12)
    uplift = _ridges(seed, 1.4) * (0.1 + 0.9 * massif) * 1.3
    return Land(0.12 * uplift**2, uplift, np.ones_like(uplift), hillside=5e-4)


def _hills(seed: int) -> Land:
    swell = np.exp(0.22 * noise((seed, 10), BASE, 2, 14, 2.2))
    uplift = 0.55 * swell * (0.25 + 0.75 * _away_from_edges(0.2))
    return Land(0.08 * uplift, uplift, np.ones_like(uplift), hillside=6e-4, rounding=6)


def _canyon(seed: int) -> Land:
    x, y = coordinates(_COARSE)
    angle = np.random.default_rng((seed, 12)).uniform(0, np.pi)
    across = x * np.cos(angle) + y * np.sin(angle) + 0.075 * noise((seed, 13), _COARSE, 1.4, 5)
    distance = np.abs(enlarged(_signed_distance(across), BASE)) - 0.012
    uplift = np.clip(0.85 + 0.12 * noise((seed, 10), BASE, 2, 16), 0.3, 1.3)
    heights = np.maximum(distance, 0) * uplift * 0.5
    return Land(heights, uplift, distance, hillside=1.2e-3, open_edges=False)


def _coastal(is_island: bool, seed: int, beaches: float) -> tuple[Land, Coast]:
    x, y = coordinates(_COARSE)
    angle = np.random.default_rng((seed, 12)).uniform(-0.6, 0.6)
    radius = np.hypot(
        (x * np.cos(angle) + y * np.sin(angle)) / 1.1, (y * np.cos(angle) - x * np.sin(angle)) / 0.9
    )
    bays = np.tanh(0.6 * noise((seed, 13), _COARSE, 2.8, 12, 2.1))
    # A lake floods valleys, so it has longer arms and headlands than an island.
    outline = (0.26 + 0.085 * bays if is_island else 0.22 + 0.17 * bays) - radius
    coarse = _signed_distance(outline if is_island else -outline)
    # Waves gather on headlands and cut cliffs there, and leave the sand in the bays.
    exposure = coarse - blurred(coarse, 3, 2)
    exposure = exposure / exposure.std() + 0.5 * noise((seed, 14), _COARSE, 2, 8)
    limit = np.quantile(exposure[np.abs(coarse) < 0.015], beaches) + 8 * (2 * beaches - 1) ** 9
    rocky = smoothstep(limit - 0.5, limit + 0.5, enlarged(exposure.astype(np.float32), BASE))
    distance = enlarged(coarse, BASE) + rocky * 0.0045 * noise((seed, 15), BASE, 14, 110, 1.45)
    inland = distance - _BEACH_WIDTH * (1 - rocky) + _HEADLAND_CUT * rocky
    foothills = 0.35 + 0.65 * np.maximum(smoothstep(0.0, 0.14, distance), 0.4 * rocky)
    uplift = _ridges(seed, 2.2) * foothills * 1.25
    if not is_island:
        uplift *= 0.3 + 0.7 * _away_from_edges(0.1)
    heights = uplift * np.tanh(np.maximum(inland, 0) * 6) * 0.1
    return Land(heights, uplift, inland, hillside=9e-4, open_edges=is_island), Coast(distance, rocky)


def _signed_distance(values: Array) -> Array:
    """From each cell to where `values` crosses 0, with the sign of `values`."""
    count = len(values)
    fine = enlarged(values.astype(np.float32), 2 * count)
    crossings = []
    for view, order in ((fine, 1), (fine.T, -1)):
        row, column = np.nonzero((view[:, 1:] > 0) != (view[:, :-1] > 0))
        here, there = view[row, column], view[row, column + 1]
        crossings.append(np.array([row, column + here / (here - there)], np.float32)[::order] / 2)
    rows, columns = np.square(np.hstack(crossings)[:, None] - np.arange(count, dtype=np.float32)[:, None])
    return np.copysign(np.sqrt([(row + columns).min(axis=1) for row in rows]) / count, fine[::2, ::2])
