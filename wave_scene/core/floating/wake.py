"""Kelvin's wake, by stationary phase, laid along the path that a hull has come (Lamb 1932, §256)."""

import math

import numpy as np

from ..arrays import GRAVITY, Array, Bilinear, smoothstep
from ..water.layout import Layout
from ..water.sea import Sheet
from .body import Body

SECONDS = 18.0
AGES = np.linspace(0.0, 1.0, 25) ** 1.5 * SECONDS
_WEDGE = 1 / math.sqrt(8)
_LEAST_SPEED = 0.3
# Faster than any boat: a cut to another place, which leaves no wake.
_MOST_SPEED = 90.0
_MAP_CELLS = 40


def _along_path(path: Array, x: Array, y: Array, values: Array) -> Array:
    """The distance to the left of the path, and `values` (k, points on it) at the nearest place."""
    starts, spans = path[:-1], np.diff(path, axis=0)
    lengths = np.maximum(np.hypot(*spans.T), 1e-9)
    east, north = x[:, None] - starts[:, 0], y[:, None] - starts[:, 1]
    shares = (east * spans[:, 0] + north * spans[:, 1]) / lengths**2
    held = np.clip(shares, 0, 1)
    gaps = (east - held * spans[:, 0]) ** 2 + (north - held * spans[:, 1]) ** 2
    nearest = gaps.argmin(axis=1)
    pick = np.arange(len(x)), nearest
    # The ends run on straight, ahead of the bow and behind the oldest wake.
    share = np.clip(
        shares[pick], np.where(nearest == 0, -np.inf, 0), np.where(nearest == len(spans) - 1, np.inf, 1)
    )
    left = (spans[nearest, 0] * north[pick] - spans[nearest, 1] * east[pick]) / lengths[nearest]
    away = np.hypot(east[pick] - share * spans[nearest, 0], north[pick] - share * spans[nearest, 1])
    return np.vstack([np.copysign(away, left), values[:, nearest] + np.diff(values)[:, nearest] * share])


def _kelvin(behind: Array, aside: Array, travel: Array, wavenumber: Array, smallest: Array) -> Array:
    """Relative height. `travel` is the transverse waves' phase; waves shorter than `smallest` fade."""
    ratio = np.maximum(aside / behind, 1e-3)
    inside = np.minimum(ratio, _WEDGE)
    root = np.sqrt(np.maximum(1 - 8 * inside * inside, 0))
    height = np.zeros_like(behind)
    for slant, weight, shift in (
        ((1 - root) / (4 * inside), 0.6, 0.8),
        ((1 + root) / (4 * inside), 1.0, -0.8),
    ):
        secant_squared = 1 + slant * slant
        phase = np.sqrt(secant_squared) * travel * (1 - ratio * slant) + shift * root
        height += (
            np.cos(phase)
            * weight
            * smoothstep(1.0, 0.45, smallest * wavenumber * secant_squared / (2 * np.pi))
        )
    # The two sets of waves meet at the cusp, and die away beyond it.
    cusp = (root * root + 0.12) ** -0.25 * np.exp(-((np.maximum(ratio - _WEDGE, 0) / 0.022) ** 2))
    return height * cusp * (1 + travel / 5) ** -0.42


def is_under_way(path: Array) -> bool:
    return bool((np.hypot(*np.diff(path, axis=0).T) > _LEAST_SPEED * np.diff(AGES)).any())


def add_wake(sheet: Sheet, layout: Layout, body: Body, path: Array, strength: float) -> None:
    """`path` is the hull's world (x, y) at each of `AGES` seconds ago."""
    steps = np.hypot(*np.diff(path, axis=0).T)
    speeds = steps / np.diff(AGES)
    unbroken = np.logical_and.accumulate(speeds < _MOST_SPEED) & (steps > 1e-4)
    if not unbroken.any():
        return
    kept = np.append(np.flatnonzero(unbroken), np.flatnonzero(unbroken)[-1] + 1)
    path, ages, steps, speeds = path[kept], AGES[kept], steps[unbroken], speeds[unbroken]
    beam, length = (float(size) for size in sorted(2 * body.half_size))
    bow = 0.45 * length
    wavenumbers = GRAVITY / np.maximum(speeds, 1.0) ** 2
    distances = bow + np.append(0, np.cumsum(steps))
    travels = bow * wavenumbers[0] + np.append(0, np.cumsum(steps * wavenumbers))
    speeds = np.concatenate([speeds[:1], (speeds[1:] + speeds[:-1]) / 2, speeds[-1:]])
    # A hull that has just set off leaves nothing behind its starting place.
    remains = smoothstep(SECONDS, 0.3 * SECONDS, ages)
    remains[-1] = 0

    widths = (0.42 * distances + length)[:, None]
    low, high = (path - widths).min(axis=0), (path + widths).max(axis=0)
    x, y = np.meshgrid(*np.linspace(low, high, _MAP_CELLS).T)
    maps = _along_path(path, x.ravel(), y.ravel(), np.stack([distances, travels, speeds, remains, ages]))
    maps = maps.astype(np.float32).reshape(-1, _MAP_CELLS, _MAP_CELLS)

    _, vertices = layout.within(((low + high) / 2)[None], ((high - low) / 2)[None])
    column, row = (
        (layout.rest[vertices, axis] - low[axis]) * ((_MAP_CELLS - 1) / (high - low)[axis]) for axis in (0, 1)
    )
    sample = Bilinear(column, row, x.shape)
    aside, behind = np.abs(sample(maps[0])), sample(maps[1])
    touched = np.flatnonzero((behind > -0.1 * length) & (aside < 0.42 * behind + beam))
    vertices, aside, behind = vertices[touched], aside[touched], np.maximum(behind[touched], 1e-3)
    sample = Bilinear(column[touched], row[touched], x.shape)
    travel, speed, fade, age = (np.maximum(sample(item), 0) for item in maps[2:])
    fade = np.minimum(fade, 1) * strength * smoothstep(_LEAST_SPEED, 1.5, speed)

    spacing, wavenumber = layout.spacing(vertices), GRAVITY / np.maximum(speed, 1.0) ** 2
    amplitude = np.minimum(
        0.075 * beam * np.minimum(speed / math.sqrt(0.2 * GRAVITY * length), 1) ** 2, 0.2 / wavenumber
    )
    waves = _kelvin(behind, aside, travel, wavenumber, np.maximum(2.2 * spacing, 0.25 * beam))
    sheet.positions[vertices, 2] += waves * amplitude * fade * smoothstep(0.0, 0.25 * length, behind)

    vigour = fade * smoothstep(0.5, 5.0, speed)
    half_width = np.minimum(0.45 * behind, 0.55 * beam) + 0.16 * age * math.sqrt(beam)
    width = np.maximum(half_width, spacing)
    trail = np.exp(-((aside / width) ** 4)) * half_width / width * (0.42 + 0.5 * np.exp(-age / 3.0))
    arms = np.exp(
        -(((aside - 0.3 * behind - 0.2 * beam) / (0.2 * beam + 0.04 * behind + 0.5 * spacing)) ** 2)
    )
    arms *= np.exp(-age / 2.5) * (0.75 + 0.15 * waves) * smoothstep(0.0, 0.1 * length, behind)
    sheet.add_churn(vertices, np.maximum(trail, arms) * vigour)
