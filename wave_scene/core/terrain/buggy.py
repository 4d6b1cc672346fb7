"""The rally car's shape. It faces +Y, and its origin, which is its centre of mass, is level with the hubs."""

import numpy as np

from ..arrays import Array
from ..modelling import Model, capped, joined, skin

WHEEL_RADIUS = 0.56
HUBS = tuple((x, y, 0.0) for x in (-1.2, 1.2) for y in (-1.45, 1.45))
FINISHES = ("Paint", "Glass", "Rubber", "Metal")
_PAINT, _GLASS, _RUBBER, _METAL = range(4)


def _hull(stations: list[tuple[float, float, float, float]], finishes: Array | int, x: float = 0.0) -> Model:
    """A closed shell through sections of (y, half-width, bottom, top), with chamfered corners."""
    outline = np.array(
        [
            (0.8, 0),
            (-0.8, 0),
            (-1, 0.2),
            (-0.95, 0.8),
            (-0.75, 1),
            (-0.14, 1),
            (0.14, 1),
            (0.75, 1),
            (0.95, 0.8),
            (1, 0.2),
        ]
    )
    rings = np.array(
        [
            [(x - across * half, y, low + up * (high - low)) for across, up in outline]
            for y, half, low, high in stations
        ]
    )[:, ::-1]
    return skin(capped(rings), finishes)


def body() -> Model:
    striped = np.array([_PAINT, _PAINT, _PAINT, _METAL, _PAINT, _PAINT, _PAINT, _RUBBER, _RUBBER, _RUBBER])
    cabin = np.tile(np.where(np.arange(10) % 6 == 0, _GLASS, striped), (6, 1))
    cabin[[1, 4], 2:5] = _GLASS
    models = [
        _hull(
            [
                (-2.0, 0.8, 0.55, 0.92),
                (-1.5, 0.93, 0.3, 1.0),
                (0, 0.98, 0.22, 1.0),
                (1.4, 0.92, 0.28, 0.92),
                (1.95, 0.8, 0.45, 0.78),
                (2.08, 0.62, 0.53, 0.68),
            ],
            striped,
        ),
        _hull(
            [
                (-1.5, 0.8, 0.85, 1.0),
                (-0.85, 0.8, 0.85, 1.5),
                (-0.3, 0.82, 0.85, 1.55),
                (0.25, 0.8, 0.85, 1.5),
                (0.95, 0.8, 0.8, 0.95),
            ],
            cabin,
        ),
        _hull([(-2.15, 0.95, 1.4, 1.43), (-1.75, 0.95, 1.3, 1.35)], _RUBBER),
    ]
    for side in (-1, 1):
        models.append(_hull([(-1.95, 0.025, 0.9, 1.37), (-1.78, 0.025, 0.9, 1.32)], _RUBBER, side * 0.55))
        models.append(_hull([(1.85, 0.15, 0.66, 0.84), (2.04, 0.15, 0.66, 0.82)], _METAL, side * 0.5))
        # Tail lights, mirrors, mud flaps and sills.
        models.append(_hull([(-2.03, 0.16, 0.72, 0.84), (-1.9, 0.18, 0.72, 0.86)], _METAL, side * 0.52))
        models.append(_hull([(0.55, 0.11, 1.02, 1.15), (0.66, 0.07, 1.04, 1.12)], _RUBBER, side * 0.93))
        models.append(_hull([(-2.22, 0.24, -0.1, 0.5), (-2.17, 0.24, 0.0, 0.56)], _RUBBER, side * 1.16))
        models.append(_hull([(-0.8, 0.12, 0.16, 0.3), (0.75, 0.12, 0.16, 0.3)], _RUBBER, side * 1.0))
    # The bumper, and an air scoop.
    models.append(_hull([(-2.12, 0.75, 0.42, 0.56), (-1.7, 0.88, 0.3, 0.6)], _RUBBER))
    models.append(_hull([(-0.5, 0.16, 1.5, 1.55), (0.1, 0.22, 1.48, 1.63)], _RUBBER))
    for x, y, _ in HUBS:
        arch = [
            (y - 0.72, 0.3, 0.5, 0.56),
            (y - 0.42, 0.33, 0.84, 0.93),
            (y + 0.4, 0.33, 0.84, 0.93),
            (y + 0.62, 0.3, 0.64, 0.7),
        ]
        models += [
            _hull(arch, _RUBBER, 0.92 * x),
            _hull([(y - 0.1, 0.5, 0.1, 0.35), (y + 0.1, 0.5, 0.1, 0.35)], _RUBBER, x / 2),
        ]
    return joined(models)


def wheel() -> Model:
    """A knobbly tyre on a spoked rim, turning about X."""
    half = [(0.12, 0.001), (0.13, 0.18), (0.1, 0.5), (0.2, 0.57), (0.22, 0.8), (0.19, 0.97), (0.06, 1.0)]
    x, radius = np.array([*half, *((-x, radius) for x, radius in half[::-1])]).T[..., None]
    step = np.arange(48)
    knobs = (radius > 0.9) * ((step // 2 + (x > 0)) % 2) * 0.06
    angle, radius = -step * 2 * np.pi / 48, (radius - knobs) * WHEEL_RADIUS
    finishes = np.full((len(x) - 1, 48), _RUBBER)
    finishes[[0, 2, -3, -1]] = _METAL
    finishes[[1, -2]] = np.where(step % 8 < 3, _METAL, _RUBBER)
    return skin(
        np.stack(np.broadcast_arrays(x, radius * np.cos(angle), radius * np.sin(angle)), axis=-1), finishes
    )
