"""The classic waves: a strip of sines, rings, and bobbing points."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, grid_quads
from ..cache import cached
from ..loops import loop_time, looped_frequency
from ..settings import setting
from .kinds import CLASSIC, CommonWaterSettings

_BLENDS = {"BRIGHT": "Adds the colour to what is behind", "DARK": "Adds the colour squared"}


@dataclass(frozen=True)
class ClassicWaterSettings(CommonWaterSettings):
    amplitude: float = setting(
        0.5,
        "Height of a crest; more is worse weather",
        unit="m",
        min=0.0,
        max=1e3,
        soft_max=5.0,
        when=CLASSIC,
    )
    spacing: float = setting(
        2.0, "Distance between points along X", unit="m", min=1e-3, max=1e3, soft_max=10.0, when=CLASSIC
    )
    half_width: float = setting(
        30.0,
        "From the middle to each edge along Y",
        unit="m",
        min=1e-3,
        max=1e5,
        soft_max=200.0,
        when=CLASSIC,
    )
    half_count: int = setting(
        15, "Points on each side of the middle", min=1, max=500, soft_max=100, rebuilds=True, when=CLASSIC
    )
    speed: float = setting(
        1.5,
        "How fast the waves move, in radians a second",
        min=-1e3,
        max=1e3,
        soft_min=-10.0,
        soft_max=10.0,
        when=CLASSIC,
    )
    flow: float = setting(
        60.0,
        "The texture scrolls once across while the waves move this many radians; more is slower",
        min=0.01,
        soft_max=500.0,
        when=CLASSIC,
    )
    ring_center: tuple[float, float] = setting(
        (0.0, 0.0), "Where the rings start", unit="m", when={"kind": ("RADIAL",)}
    )
    blend: str = setting("BRIGHT", "How the texture adds to the picture", choices=_BLENDS, when=CLASSIC)
    tint: tuple[float, float, float] = setting(
        (1.0, 1.0, 1.0), "Multiplies the texture", unit="color", when=CLASSIC
    )
    repeats: int = setting(1, "How often the texture repeats across the water", min=1, max=1000, when=CLASSIC)
    facets: float = setting(0.5, "How much its slope shades each flat face", unit="factor", when=CLASSIC)
    murk: float = setting(
        0.0, "Dims what is behind the water, such as a sunlit bed", unit="factor", rebuilds=True, when=CLASSIC
    )
    gloss: float = setting(0.0, "Adds reflections of the scene", unit="factor", when=CLASSIC)


def grid_shape(settings: ClassicWaterSettings) -> tuple[int, int]:
    """Rows along +Y, and columns along +X."""
    columns = 2 * settings.half_count + 1
    return 2 if settings.kind == "LINEAR" else columns, columns


def _axes(settings: ClassicWaterSettings) -> tuple[Array, Array]:
    steps = np.arange(-settings.half_count, settings.half_count + 1)
    return steps * settings.spacing, np.linspace(-1, 1, grid_shape(settings)[0]) * settings.half_width


def _advance(settings: ClassicWaterSettings, rate: float, time: float) -> float:
    """`rate · time` in radians, with the rate rounded to fit the loop."""
    loop = settings.loop_seconds
    return float(looped_frequency(rate, loop)) * loop_time(time, loop)


@cached(8)
def _bobbing_phases(seed: int, shape: tuple[int, int]) -> Array:
    return np.random.default_rng(seed).uniform(0, 2 * np.pi, shape)


def _heights(settings: ClassicWaterSettings, row: Array, column: Array, time: float) -> Array:
    move = _advance(settings, settings.speed, time)
    if settings.kind == "LINEAR":
        angle = column - settings.half_count + move
    elif settings.kind == "RADIAL":
        (x, y), (center_x, center_y) = _axes(settings), settings.ring_center
        angle = np.hypot(x[column] - center_x, y[row] - center_y) / settings.spacing - move
    else:
        angle = _bobbing_phases(settings.seed, grid_shape(settings))[row, column] + move
    return settings.amplitude * np.sin(angle)


def positions(settings: ClassicWaterSettings, time: float) -> Array:
    """The (n, 3) vertices, row by row."""
    x, y = _axes(settings)
    points = np.empty((len(y), len(x), 3), np.float32)
    points[..., 0], points[..., 1] = x, y[:, None]
    points[..., 2] = _heights(settings, np.arange(len(y))[:, None], np.arange(len(x)), time)
    return points.reshape(-1, 3)


def triangles(rows: int, columns: int) -> Array:
    """Two for each cell, split from its lowest corner to its highest."""
    return grid_quads(np.arange(rows * columns).reshape(rows, columns))[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def texture_coordinates(rows: int, columns: int) -> Array:
    """(n, 2) for each vertex, before scrolling."""
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1).reshape(-1, 2)


def scroll(settings: ClassicWaterSettings, time: float) -> float:
    """What is added to u: `move / flow`, less whole repeats of the texture."""
    return _advance(settings, 2 * np.pi * settings.speed / settings.flow, time) / (2 * np.pi) % 1.0


def surface_height(settings: ClassicWaterSettings, x: Array, y: Array, time: float) -> Array:
    """The height of the mesh at points in its own space; NaN outside it."""
    rows, columns = grid_shape(settings)
    along = np.asarray(x, float) / settings.spacing + settings.half_count
    across = (np.asarray(y, float) / settings.half_width + 1) * (rows - 1) / 2
    is_inside = (along >= 0) & (along <= columns - 1) & (across >= 0) & (across <= rows - 1)
    along, across = np.where(is_inside, along, 0.0), np.where(is_inside, across, 0.0)
    column, row = np.minimum(along.astype(int), columns - 2), np.minimum(across.astype(int), rows - 2)
    along, across = along - column, across - row
    is_upper = across > along
    first = _heights(settings, row, column, time)
    corner = _heights(settings, row + is_upper, column + ~is_upper, time)
    last = _heights(settings, row + 1, column + 1, time)
    height = (
        first + (corner - first) * np.maximum(along, across) + (last - corner) * np.minimum(along, across)
    )
    return np.where(is_inside, height, np.nan)
