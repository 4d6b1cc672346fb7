"""A motor yacht of 14 m. It is drawn facing +X with its waterline at 0, and turned to face +Y."""

import numpy as np

from .arrays import Array, smoothstep
from .modelling import Model, capped, joined, skin, tube

FINISHES = ("Gelcoat", "Topsides", "Antifouling", "Glass", "Steel", "Teak", "Cushion", "Rubber")
_WHITE, _NAVY, _RED, _GLASS, _STEEL, _TEAK, _CUSHION, _RUBBER = range(8)
_STERN = -6.3
# Shares of the way from the chine to the sheer, with the finish above each.
_STRAKES = (
    *((0.0, _NAVY), (0.16, _WHITE), (0.2, _NAVY), (0.32, _NAVY), (0.44, _NAVY), (0.55, _NAVY)),
    *((0.64, _WHITE), (0.7, _WHITE), (0.77, _WHITE), (0.84, _WHITE), (0.92, _WHITE)),
)
_PLAN_POINTS = 72
_MIRROR = np.array([1, -1, 1])


def _sheer(share: Array) -> Array:
    """The port edge of the deck, from the stern at 0 to the stem at 1."""
    breadth = 2.12 * (1 - share**4.4) ** 0.72 * (0.93 + 0.07 * smoothstep(0.0, 0.45, share))
    return np.stack([_STERN + 0.25 + 13.1 * share, breadth + 0.02, 1.22 + 0.72 * share**1.5], axis=-1)


def _deck(share: Array, inset: float, lift: float) -> Array:
    points = _sheer(share)
    points[..., 1] = np.maximum(points[..., 1] - inset, 0.004)
    points[..., 0] -= inset * 1.5 * share**8
    return points + np.array([0, 0, lift])


def _hull() -> Model:
    """A deep V with a hard chine, and a flared bow."""
    share = 1 - np.linspace(1, 0, 64) ** 1.35
    chine = np.stack(
        [_STERN + 12.1 * share, 1.88 * (1 - share**3.1) + 0.02, -0.06 + 0.78 * share**3], axis=-1
    )
    keel = chine * (1, 0, 0) + np.outer(-0.74 + 1.42 * np.maximum(share / 0.38 - 1.63, 0) ** 3.2, (0, 0, 1))
    lines = [keel + np.array([0, 0.004, 0]), chine * (1, 0.92, 1)]
    for height, _ in _STRAKES:
        line = chine + (_sheer(share) - chine) * height
        line[:, 1] = chine[:, 1] + (_sheer(share) - chine)[:, 1] * height ** (0.8 + 1.1 * share)
        lines.append(line)
    lines += [_deck(share, *step) for step in ((0, 0), (0.03, 0.09), (0.13, 0.09), (0.16, 0.0), (9, 0.05))]
    half = np.tile(
        [_RED, _RED, *(finish for _, finish in _STRAKES), _WHITE, _WHITE, _WHITE, _TEAK], (len(share) + 1, 1)
    )
    for first, last in ((17, 25), (26, 32), (33, 39)):
        half[first:last, 9:11] = _GLASS
    half[0] = _WHITE
    port = np.stack(lines, axis=1)
    edge = np.full((len(half), 1), _TEAK)
    return skin(
        capped(np.hstack([port, port[:, ::-1] * _MIRROR])),
        np.hstack([half, edge, half[:, ::-1], edge * 0 + _RED]),
    )


def _plan(aft: float, fore: float, half_width: float, height: float, nose: float, rise: float = 0.0) -> Array:
    """A level outline that is square aft, and as round forward as `nose` says: 1 is an ellipse."""
    angles = np.linspace(0, 2 * np.pi, _PLAN_POINTS, endpoint=False)
    cosine, sine = np.cos(angles), np.sin(angles)
    power = np.where(cosine > 0, nose, 0.22)
    along, across = (np.sign(values) * np.abs(values) ** power for values in (cosine, sine))
    return np.stack(
        [(aft + fore) / 2 + along * (fore - aft) / 2, across * half_width, height + rise * along], axis=-1
    )


def _block(
    aft: float,
    fore: float,
    half_width: float,
    bottom: float,
    top: float,
    finish: int,
    y: float = 0.0,
    nose: float = 0.22,
) -> Model:
    """With rounded edges."""
    edge = min(0.06, (top - bottom) / 2.5, half_width / 2)
    steps = (
        (0.3 * edge, bottom),
        (0, bottom + edge),
        (0, top - edge),
        (0.3 * edge, top - 0.3 * edge),
        (edge, top),
    )
    rings = np.array(
        [_plan(aft + inset, fore - inset, half_width - inset, height, nose) for inset, height in steps]
    )
    return skin(capped(rings + np.array([0, y, 0])), finish)


def _house() -> list[Model]:
    saloon = [
        (-3.3, 3.5, 1.62, 1.25, 0.62, 0.14),
        (-3.2, 3.0, 1.6, 1.98, 0.6, 0.1),
        (-3.17, 2.92, 1.57, 2.0, 0.6, 0.1),
        (-3.1, 2.25, 1.53, 2.45, 0.57, 0.04),
        (-3.0, 1.45, 1.45, 2.86, 0.52, 0.0),
    ]
    glazing = np.full((len(saloon) + 1, _PLAN_POINTS), _WHITE)
    glazing[3:5] = _GLASS
    glazing[1:3, 35:37] = _GLASS
    for pillar in (8, 29, 30, 31, 32, 33):
        glazing[3:5, [pillar, -1 - pillar]] = _WHITE
    roof = [
        (-4.7, 1.5, 1.5, 2.85, 0.52),
        (-4.95, 1.85, 1.68, 2.91, 0.52),
        (-4.95, 1.85, 1.68, 2.96, 0.52),
        (-4.7, 1.4, 1.56, 3.04, 0.52),
    ]
    bridge = [
        (-3.9, 1.1, 1.45, 3.0, 0.6, 0.0),
        (-3.7, 0.45, 1.42, 3.36, 0.6, 0.12),
        (-3.66, 0.38, 1.38, 3.41, 0.6, 0.13),
        (-3.6, 0.3, 1.32, 3.38, 0.6, 0.13),
        (-3.58, 0.28, 1.3, 3.08, 0.6, 0.0),
    ]
    coachroof = [
        (1.0, 5.6, 1.42, 1.55, 0.9, 0.16),
        (1.0, 5.3, 1.32, 1.88, 0.9, 0.1),
        (1.0, 5.05, 1.16, 1.98, 0.9, 0.07),
    ]
    models = [skin(capped(np.array([_plan(*row) for row in saloon])), glazing)]
    models += [
        skin(capped(np.array([_plan(*row) for row in rows])), _WHITE) for rows in (roof, bridge, coachroof)
    ]
    foot, top = (
        np.roll(_plan(*row), 17, axis=0)[:35]
        for row in ((-3.66, 0.38, 1.38, 3.41, 0.6, 0.13), (-3.7, 0.1, 1.3, 3.55, 0.6, 0.3))
    )
    models += [skin(np.stack([foot, top, top - (0.01, 0, 0.01)], axis=1), _GLASS), tube(top, 0.014, _STEEL)]
    for x in (-1.2, -0.3):
        for side in (_MIRROR, 1):
            ends = [_plan(*row)[:18] for row in saloon[2:]]
            posts = [
                (x - 0.25 * step, np.interp(x, ring[::-1, 0], ring[::-1, 1]) + 0.004, ring[-1, 2])
                for step, ring in enumerate(ends)
            ]
            models.append(tube(np.array(posts) * side, 0.018, _RUBBER))
    return models


def _rails() -> list[Model]:
    shares, models = 1 - np.linspace(0.8, 0, 40) ** 1.3, []
    rising = smoothstep(shares[0], shares[0] + 0.07, shares)[:, None] * (0, 0, 1)
    for side in (_MIRROR, 1):
        for height, radius in ((0.66, 0.017), (0.33, 0.009)):
            models.append(tube((_deck(shares, 0.06, 0.08) + height * rising) * side, radius, _STEEL))
        for share in shares[5::4]:
            ends = [_deck(share - 0.012, 0.08, 0.08), _deck(share, 0.06, 0.74)]
            models.append(tube(np.array(ends) * side, 0.013, _STEEL))
        models.append(tube(_deck(1 - np.linspace(1, 0, 64) ** 1.35, -0.012, 0.0) * side, 0.028, _STEEL))
        for share in (0.05, 0.45, 0.88):
            cleat = _deck(np.array(share), 0.08, 0.15) + np.outer([-0.15, -0.06, 0.06, 0.15], (1, 0, 0))
            models.append(tube(cleat * side, np.array([0.01, 0.02, 0.02, 0.01]), _STEEL))
            models += [
                tube(np.array([point, point - (0, 0, 0.08)]) * side, 0.014, _STEEL) for point in cleat[1:3]
            ]
        models.append(tube(np.array([(-4.2, 1.7, 1.25), (-4.5, 1.5, 2.88)]) * side, 0.025, _STEEL))
        models.append(
            tube(
                np.array([(-3.7, 1.4, 3.3), (-4.55, 1.42, 3.55), (-4.7, 1.3, 3.55), (-4.72, 0, 3.55)]) * side,
                0.016,
                _STEEL,
            )
        )
        models.append(tube(np.array([(-4.6, 1.4, 3.0), (-4.6, 1.4, 3.55)]) * side, 0.013, _STEEL))
        models.append(
            tube(np.array([(-3.6, 1.0, 4.35), (-4.1, 1.0, 6.0)]) * side, np.array([0.013, 0.005]), _WHITE)
        )
    return models


def _fittings() -> list[Model]:
    angles = np.linspace(0, np.pi, 25)
    height = np.abs(np.sin(angles)) ** 0.4
    arch = np.stack(
        [
            -2.5 - 1.0 * height,
            1.42 * np.sign(np.cos(angles)) * np.abs(np.cos(angles)) ** 0.5,
            3.25 + 1.1 * height,
        ],
        -1,
    )
    points, quads, finishes = tube(arch, 0.05, _WHITE)
    # A wing in section.
    middles = np.repeat(capped(arch[:, None])[:, 0, 0], len(points) // (len(arch) + 2))
    points[:, 0] += (points[:, 0] - middles) * 4
    dome = np.linspace(0.25, np.pi - 0.05, 9)
    models = [
        (points, quads, finishes),
        tube(
            np.outer(-0.2 * np.cos(dome), (0, 0, 1)) + np.array([-3.5, 0.5, 4.56]),
            0.22 * np.sin(dome) ** 0.6,
            _WHITE,
        ),
        _block(-3.75, -3.25, 0.25, 4.38, 4.55, _WHITE, -0.35),
        tube(np.array([(-3.5, 0, 4.35), (-3.65, 0, 5.1)]), 0.018, _STEEL),
        # The bathing platform, the cockpit's settee and table, the helm's seats and a sun pad.
        _block(-7.2, -6.1, 1.75, 0.26, 0.38, _WHITE),
        _block(-7.13, -6.2, 1.68, 0.37, 0.395, _TEAK),
        _block(-6.05, -5.75, 1.6, 1.2, 1.95, _WHITE),
        _block(-5.8, -5.15, 1.45, 1.2, 1.55, _WHITE),
        _block(-4.9, -4.25, 0.6, 1.88, 1.93, _TEAK),
        tube(np.array([(-4.57, 0, 1.25), (-4.57, 0, 1.9)]), 0.04, _STEEL),
        _block(-0.35, 0.2, 0.7, 3.1, 3.66, _WHITE),
        tube(
            np.array([(6.3, 0, 2.02), (7.1, 0, 1.98), (7.2, 0, 1.8), (6.98, 0, 1.62)]),
            np.array([0.03, 0.04, 0.09, 0.01]),
            _STEEL,
        ),
    ]
    for y in (-0.96, 0.0, 0.96):
        models += [
            _block(-5.7, -5.12, 0.47, 1.54, 1.67, _CUSHION, y),
            _block(-5.78, -5.62, 0.47, 1.67, 2.03, _CUSHION, y),
        ]
    for y in (-0.45, 0.45):
        models += [
            _block(-1.5, -0.95, 0.3, 3.1, 3.5, _CUSHION, y),
            _block(-1.6, -1.44, 0.3, 3.4, 3.98, _CUSHION, y),
            _block(3.15, 4.5, 0.42, 1.96, 2.12, _CUSHION, y, nose=0.35),
        ]
    return models


def yacht() -> Model:
    points, quads, finishes = joined([_hull(), *_house(), *_rails(), *_fittings()])
    return points[:, [1, 0, 2]] * (-1, 1, 1), quads, finishes
