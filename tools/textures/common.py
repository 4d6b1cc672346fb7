"""What the texture scripts share: noise that tiles, and saving. Arrays are (rows, columns), top row first."""

from pathlib import Path

import numpy as np
from PIL import Image

from wave_scene.core.arrays import Array
from wave_scene.files.bundled import TEXTURES


def noise(
    random: np.random.Generator,
    size: int,
    low: float = 1.0,
    high: float | None = None,
    falloff: float = 1.0,
    stretch: float = 1.0,
) -> Array:
    """Seamless noise of mean 0 and deviation 1, with features from `low` to `high` cycles across.

    Amplitude falls as frequency ** -falloff; `stretch` above 1 draws features out along the rows.
    """
    cycles = np.fft.fftfreq(size, 1 / size)
    frequency = np.maximum(np.hypot(cycles[:, None], cycles * stretch), 1e-6)
    band = (1 - np.exp(-((frequency / low) ** 4))) * np.exp(-((frequency / (high or size)) ** 2))
    field = np.fft.ifft2(np.fft.fft2(random.standard_normal((size, size))) * band / frequency**falloff).real
    return (field - field.mean()) / field.std()


def cells(random: np.random.Generator, size: int, count: int) -> tuple[Array, Array, Array]:
    """Seamless cellular noise, `count` cells across (Worley 1996).

    Returns the distances to the nearest and the second nearest point, in cells, and the nearest point's
    random number from 0 to 1.
    """
    jitter, shade = random.random((2, count, count)), random.random((count, count))
    y, x = (np.indices((size, size)) + 0.5) * count / size
    distances, shades = [], []
    for step_y, step_x in np.ndindex(3, 3):
        row, column = y.astype(int) + step_y - 1, x.astype(int) + step_x - 1
        home = row % count, column % count
        distances.append(np.hypot(row + jitter[0][home] - y, column + jitter[1][home] - x))
        shades.append(shade[home])
    nearest, second = np.sort(distances, axis=0)[:2]
    return nearest, second, np.take_along_axis(np.array(shades), np.argmin(distances, axis=0)[None], 0)[0]


def ramp(value: Array, stops: dict[float, tuple[float, float, float]]) -> Array:
    """(rows, columns, 3) colours, interpolated between the stops, which rise."""
    channels = np.array(list(stops.values())).T
    return np.stack([np.interp(value, list(stops), channel) for channel in channels], axis=-1)


def save(filename: str, pixels: Array) -> Path:
    """Write grey, RGB or RGBA values from 0 to 1 to textures/ as an 8-bit PNG, with no colour conversion."""
    TEXTURES.mkdir(exist_ok=True)
    path = TEXTURES / filename
    Image.fromarray(np.round(np.clip(pixels, 0, 1) * 255).astype(np.uint8)).save(path, optimize=True)
    return path
