"""Corals and sponges to scatter on a sea bed: smooth quads, in metres, standing on the origin."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, grid_quads

_UP = np.array([0.0, 0.0, 1.0])

Skin = tuple[Array, Array]
"""A grid of points that closes round its second axis, (rings, sides, 3), and its linear colours."""


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _circle(sides: int) -> Array:
    angle = np.arange(sides) * 2 * np.pi / sides
    return np.stack([np.cos(angle), np.sin(angle), np.zeros(sides)], axis=-1)


def _lumps(random: np.random.Generator, points: Array, frequency: float) -> Array:
    """Smooth noise of deviation 1."""
    waves = _unit(random.normal(size=(12, 3))) * frequency * random.uniform(0.7, 1.4, (12, 1))
    return (
        np.sin((points[..., None, :] * waves).sum(-1) + random.uniform(0, 7, 12)).sum(-1, keepdims=True)
        / 6**0.5
    )


def _shaded(share: Array, low: tuple[float, ...], high: tuple[float, ...]) -> Array:
    return low + np.clip(share, 0, 1) * np.subtract(high, low)


def _dome(sides: int) -> Array:
    rise = np.linspace(-1.25, np.pi / 2, sides // 2)[:, None, None]
    return _circle(sides) * np.cos(rise) + _UP * np.sin(rise)


def _mound(random: np.random.Generator) -> Iterator[Skin]:
    """Lobe coral: swellings with creases between them."""
    dome = _dome(84)
    lobes, knobs = np.abs(_lumps(random, dome, 3.5)), np.abs(_lumps(random, dome, 13.0))
    points = dome * (0.55 + 0.13 * np.sqrt(lobes) + 0.045 * np.sqrt(knobs)) * (1.15, 1.0, 0.85)
    yield points, _shaded(np.minimum(lobes * 1.5, knobs + 0.35), (0.1, 0.07, 0.02), (0.62, 0.42, 0.13))


def _brain(random: np.random.Generator) -> Iterator[Skin]:
    dome = _dome(120)
    ridges = np.abs(np.tanh(1.4 * _lumps(random, dome, 24.0)))
    points = dome * (0.4 + 0.02 * _lumps(random, dome, 3.0) + 0.014 * ridges)
    yield points, _shaded(ridges, (0.1, 0.13, 0.04), (0.58, 0.46, 0.22))


def _limb(start: Array, end: Array, radius: float) -> Array:
    """It tapers a little, to a round tip."""
    axis = _unit(end - start)
    across = _unit(np.cross(axis, (0.3, 0.9, 0.1)))
    ring = _circle(5)[:, :1] * across + _circle(5)[:, 1:2] * np.cross(axis, across)
    centres = np.array([start, end, end + 0.6 * radius * axis, end + 0.85 * radius * axis])
    return centres[:, None] + radius * np.array([1.0, 0.8, 0.55, 0.0])[:, None, None] * ring


def _branches(
    random: np.random.Generator,
    start: Array,
    heading: Array,
    length: float,
    radius: float,
    forks: int,
    spread: Array,
) -> Iterator[Array]:
    yield _limb(start, start + heading * length, radius)
    for _ in range(random.integers(2, 4) if forks else 0):
        turned = _unit(heading + random.normal(size=3) * spread + 0.15 * _UP)
        fork = start + heading * length * random.uniform(0.55, 0.95)
        yield from _branches(
            random, fork, turned, length * random.uniform(0.65, 0.9), radius * 0.8, forks - 1, spread
        )


def _staghorn(random: np.random.Generator) -> Iterator[Skin]:
    for outwards in _circle(9):
        heading = _unit(outwards * random.uniform(0.3, 1.5) + _UP)
        for limb in _branches(random, outwards * 0.1 - 0.05 * _UP, heading, 0.3, 0.032, 3, np.full(3, 0.5)):
            reach = np.linalg.norm(limb, axis=-1, keepdims=True)
            yield limb, _shaded(reach * 2 - 0.5, (0.4, 0.17, 0.06), (0.85, 0.62, 0.45))


def _fan(random: np.random.Generator) -> Iterator[Skin]:
    for lean in (-0.9, -0.3, 0.3, 0.9):
        heading = _unit(np.array([lean, 0.0, 1.0]))
        for limb in _branches(random, -0.05 * _UP, heading, 0.3, 0.014, 5, np.array([0.45, 0.04, 0.1])):
            yield limb, _shaded(limb[..., 2:], (0.45, 0.04, 0.14), (0.85, 0.16, 0.3))


def _plates(random: np.random.Generator) -> Iterator[Skin]:
    """Table coral: a stalk, a thin plate, and a knobbly top."""
    reaches = np.array([0.2, 0.15, 0.5, 0.97, *np.linspace(1.0, 0.0, 16)])[:, None, None]
    heights = np.array([-0.5, -0.2, -0.08, 0.0, *np.linspace(0.03, -0.02, 16)])[:, None, None]
    for outwards, size, height in zip(_circle(3), (0.62, 0.48, 0.36), (0.2, 0.34, 0.48), strict=True):
        rim = _circle(72) * (
            1 + 0.08 * _lumps(random, _circle(72), 3.0) + 0.035 * _lumps(random, _circle(72), 12.0)
        )
        points = rim * reaches * size + _UP * (heights + height) + outwards * 0.3
        knobs = _lumps(random, points, 60.0)
        yield (
            points + _UP * 0.008 * knobs,
            _shaded(reaches**6 + 0.15 * knobs, (0.3, 0.24, 0.12), (0.7, 0.6, 0.5)),
        )


def _sponges(random: np.random.Generator) -> Iterator[Skin]:
    radii = np.array([0.04, 0.055, 0.065, 0.068, 0.06, 0.045, 0.04])[:, None, None]
    along = np.array([-0.1, 0.25, 0.55, 0.85, 1.0, 0.98, 0.4])[:, None, None]
    for outwards in _circle(7):
        tip = (outwards * random.uniform(0.1, 0.45) + _UP) * random.uniform(0.25, 0.7)
        points = outwards * 0.08 + tip * along + _circle(10) * radii
        points += 0.006 * _lumps(random, points, 30.0)
        yield points, _shaded(along + 0 * points, (0.2, 0.05, 0.25), (0.55, 0.22, 0.65))


KINDS = {_mound: 0.3, _brain: 0.1, _staghorn: 0.27, _plates: 0.16, _fan: 0.08, _sponges: 0.09}
"""Each with its share of a reef."""


def models() -> tuple[Array, Array, Array, Array]:
    """All kinds in one mesh: points, quads, and each point's colour and the number of its kind."""
    random, points, quads, colors, kinds, count = np.random.default_rng(11), [], [], [], [], 0
    for kind, make in enumerate(KINDS):
        for grid, color in make(random):
            numbers = count + np.arange(grid.size // 3).reshape(grid.shape[:2])
            count += numbers.size
            quads.append(grid_quads(np.hstack([numbers, numbers[:, :1]])))
            points.append(grid.reshape(-1, 3))
            colors.append(np.broadcast_to(color, grid.shape).reshape(-1, 3))
            kinds.append(np.full(numbers.size, kind))
    return np.concatenate(points), np.concatenate(quads), np.concatenate(colors), np.concatenate(kinds)
