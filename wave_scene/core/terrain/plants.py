"""Trees, shrubs and boulders to scatter: a few hundred triangles each, in metres, standing on the origin."""

import numpy as np

from ..arrays import Array, grid_quads

KINDS = ("broadleaf", "conifer", "palm", "shrub", "boulder")
_BARK = (0.11, 0.08, 0.055)
_UP = np.array([0.0, 0.0, 1.0])

Model = tuple[Array, Array]
"""The corners of separate triangles, (n, 3, 3), and their linear colours, of the same shape."""


def models() -> list[Model]:
    """In the order of `KINDS`."""
    random = np.random.default_rng(7)
    trunk = _tube(np.array([(0, 0, -1), (0.1, 0, 2), (0, 0.2, 3.2)]), np.array([0.25, 0.17, 0.08]), 4, _BARK)
    broadleaf = _joined(trunk, _crown(random, (0, 0, 2.9), (2.5, 2.5, 2.1), 12, 22, 0.52))
    shrub = _crown(random, (0, 0, 0.3), (0.8, 0.8, 0.55), 10, 30, 0.1)
    return [broadleaf, _conifer(random), _palm(random), shrub, _boulder(random)]


def _joined(*parts: Model) -> Model:
    corners, colors = zip(*parts, strict=True)
    return np.concatenate(corners), np.concatenate(colors)


def _colored(corners: Array, color: object) -> Model:
    return corners, np.ones_like(corners) * color


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _outwards(angle: Array) -> Array:
    return np.stack([np.cos(angle), np.sin(angle), np.zeros_like(angle)], axis=-1)


def _skin(rings: Array) -> Array:
    index = np.arange(rings.size // 3).reshape(rings.shape[:2])
    quads = grid_quads(np.hstack([index, index[:, :1]]))
    return rings.reshape(-1, 3)[quads[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)]


def _tube(path: Array, radii: Array, sides: int, color: object) -> Model:
    return _colored(
        _skin(path[:, None] + radii[:, None, None] * _outwards(np.arange(sides) * 2 * np.pi / sides)), color
    )


def _crown(
    random: np.random.Generator,
    centre: tuple[float, ...],
    radii: tuple[float, ...],
    clumps: int,
    leaves: int,
    leaf: float,
) -> Model:
    """Clumps of sprays over a dome, round a dark heart that stops the light."""
    rise = np.linspace(0.95, -0.45, clumps)[:, None]
    towards = _outwards(np.arange(clumps) * 2.4) * np.sqrt(1 - rise**2) + _UP * rise
    middles = towards * radii * random.uniform(0.65, 1.05, (clumps, 1))
    facing = _unit(random.normal(size=(clumps, leaves, 3)) + 0.7 * towards[:, None] + 0.4 * _UP)
    places = middles[:, None] + facing * radii[0] * random.uniform(0.25, 0.47, (clumps, leaves, 1)) * (
        1,
        1,
        0.7,
    )
    normals = _unit(facing + 0.45 * random.normal(size=facing.shape) + 0.3 * _UP)
    along = _unit(np.cross(normals, random.normal(size=facing.shape)))
    across = np.cross(normals, along)
    corners = places[..., None, :] + leaf * np.stack(
        [along, 0.65 * across - 0.55 * along, -0.65 * across - 0.55 * along], axis=-2
    )
    light = (
        (0.8 + 0.3 * facing[..., 2:])
        * random.uniform(0.7, 1.3, (clumps, 1, 1))
        * random.uniform(0.8, 1.2, (clumps, leaves, 1))
    )
    sprays = _colored(corners.reshape(-1, 3, 3) + centre, light.reshape(-1, 1, 1) * (0.07, 0.115, 0.026))
    heart = _tube(
        np.outer((-0.45, 0.1, 0.7), _UP) * radii[2] + centre,
        np.array([0.1, 0.72, 0.1]) * radii[0],
        5,
        (0.025, 0.045, 0.012),
    )
    return _joined(sprays, heart)


def _conifer(random: np.random.Generator) -> Model:
    count = 170
    level = np.linspace(0.03, 0.97, count)[:, None] ** 1.25
    outwards = _outwards(np.arange(count) * 2.4)
    reach = (2.5 * (1 - level) + 0.2) * random.uniform(0.65, 1.15, (count, 1))
    root = _UP * (2.2 + 10 * level)
    tip = root + (outwards - 0.5 * _UP) * reach
    side = (np.cross(outwards, _UP) + _UP * random.uniform(-0.9, 0.9, (count, 1))) * reach * 0.27
    corners = np.stack(
        [tip, root + side + outwards * 0.15 * reach, root - side + outwards * 0.15 * reach], axis=1
    )
    shade = np.array([1.5, 0.6, 0.6])[:, None] * random.uniform(0.8, 1.2, (count, 1, 1))
    trunk = _tube(np.outer((-1, 12.6), _UP), np.array([0.25, 0.02]), 4, (0.04, 0.035, 0.02))
    return _joined(trunk, _colored(corners, shade * (0.028, 0.058, 0.024)))


def _palm(random: np.random.Generator) -> Model:
    up = np.linspace(-0.06, 1, 6)
    stem = np.stack([2.4 * up - 1.1 * up**2, 0 * up, 8.5 * up], axis=1)
    parts = [_tube(stem, 0.19 - 0.08 * up, 5, (0.24, 0.19, 0.14))]
    along = np.linspace(0.1, 1, 17)[:, None]
    for number, start in enumerate(np.linspace(1.3, -0.45, 19)):
        outwards, pitch = _outwards(np.array(number * 2.4)), start - 1.25 * along**1.6
        steps = (outwards * np.cos(pitch) + _UP * np.sin(pitch)) * random.uniform(0.19, 0.24)
        rib = stem[-1] + np.cumsum(steps, axis=0) - steps[0]
        length = 0.95 * np.sin(np.pi * (0.12 + 0.78 * along[1:]))
        color = np.array((0.075, 0.125, 0.022) if start > -0.3 else (0.17, 0.13, 0.04)) * random.uniform(
            0.8, 1.25
        )
        for side in (-1, 1):
            droop = _UP * random.uniform(0.3, 0.8, length.shape)
            tips = rib[1:] + _unit(side * np.cross(outwards, _UP) - droop + 2 * steps[1:]) * length
            parts.append(_colored(np.stack([rib[:-1], rib[1:], tips], axis=1), color))
    return _joined(*parts)


def _boulder(random: np.random.Generator) -> Model:
    """A ball with slices knocked off it."""
    rise = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 7))[:, None, None]
    rings = _outwards(np.arange(10) * np.pi / 5) * np.sqrt(1 - rise**2) + _UP * rise
    for normal in _unit(random.normal(size=(16, 3))):
        rings -= normal * np.maximum(
            (rings * normal).sum(axis=-1, keepdims=True) - random.uniform(0.55, 0.8), 0
        )
    shade = np.sin(7 * rings[..., :1] + 5 * rings[..., 1:2]) * 0.2 + random.uniform(0.7, 1.1, (7, 10, 1))
    return _skin(rings * (1.35, 1.0, 0.8)), _skin(shade * (0.15, 0.125, 0.095))
