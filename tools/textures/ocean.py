"""Makes the ocean's three data textures: python -m tools.textures.ocean"""

import numpy as np

from wave_scene.core.arrays import Array, Bilinear
from wave_scene.core.water.ripples import TEXTURE_RANGE, WAVES_PER_TEXTURE

from .common import cells, noise, save

SIZE = 512


def ripples(random: np.random.Generator) -> Array:
    """The slopes of a band of waves that travel along +X: real X and Y, then imaginary X and Y."""
    cycles = np.fft.fftfreq(SIZE, 1 / SIZE)
    x, y = np.meshgrid(cycles, cycles)
    radius = np.maximum(np.hypot(x, y), 1e-6)
    variance = (
        np.exp(-0.5 * (np.log(radius / WAVES_PER_TEXTURE) / 0.33) ** 2 + 2.4 * (x / radius - 1)) / radius**2
    )
    waves = np.sqrt(variance) * np.exp(2j * np.pi * random.random((SIZE, SIZE)))
    slopes = np.fft.ifft2(np.stack([x, y]) / radius * waves)
    slopes /= np.sqrt((slopes.real**2).sum(axis=0).mean())
    # A picture's first row is its top.
    return np.concatenate([slopes.real, slopes.imag]).transpose(1, 2, 0)[::-1] / TEXTURE_RANGE + 0.5


def _evened(field: Array) -> Array:
    """Values replaced by their rank, so that a threshold is a share of the area."""
    return field.ravel().argsort().argsort().reshape(field.shape) / field.size


def _webs(random: np.random.Generator, holes: int, warp: float) -> Array:
    """What is left between round holes of many sizes, stirred a little."""
    y, x = np.indices((SIZE, SIZE)) + warp * np.stack([noise(random, SIZE, 4, 60, 1.7) for _ in range(2)])
    nearest = np.full((SIZE, SIZE), np.inf)
    for column, row, size in random.random((holes, 3)):
        east, north = (
            (value - place * SIZE + SIZE / 2) % SIZE - SIZE / 2 for value, place in ((x, column), (y, row))
        )
        nearest = np.minimum(nearest, (east**2 + north**2) / (0.5 + size) ** 2)
    return _evened(nearest)


def foam(random: np.random.Generator) -> Array:
    """Red is lace, green is normal noise of ±4 deviations in small blots, and blue is broad patches."""
    lace = _webs(random, 130, 7.0) + 0.75 * _webs(random, 900, 3.5) + 0.2 * noise(random, SIZE, 6, 200, 0.9)
    blots = noise(random, SIZE, 12, 75, 0.45) / 8 + 0.5
    return np.stack([_evened(lace), blots, noise(random, SIZE, 4, 14) / 6 + 0.5], axis=-1)


def _veins(random: np.random.Generator, count: int, warp: float) -> Array:
    """1 on the walls between holes, and 0 in their middles. The whole is stirred."""
    nearest, second, size = cells(random, SIZE, count)
    walls = (nearest / second) ** (0.8 + 1.4 * size)
    y, x = np.indices((SIZE, SIZE)) + warp * np.stack([noise(random, SIZE, 3, 50, 1.75) for _ in range(2)])
    return Bilinear(x % SIZE, y % SIZE, (SIZE + 1, SIZE + 1))(np.pad(walls, (0, 1), mode="wrap"))


def froth(random: np.random.Generator) -> Array:
    """Red and green are the slope of heaped foam along X and Y. Blue is thin veins, with a mean of 2/7."""
    veins = _veins(random, 8, 11.0) + 0.7 * _veins(random, 21, 6.0) + 0.4 * _veins(random, 52, 3.0)
    veins += 0.07 * noise(random, SIZE, 5, 220, 0.7)
    heaps = (
        -weight * cells(random, SIZE, count)[0] ** 2 for count, weight in ((17, 1.0), (40, 0.4), (90, 0.12))
    )
    height = sum(heaps, 0.1 * noise(random, SIZE, 5, 150, 1.2) + 0.25 * veins)
    across, down = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0))
    scale = 6 * across.std()
    return np.stack([across / scale + 0.5, 0.5 - down / scale, _evened(veins) ** 2.5], axis=-1)


if __name__ == "__main__":
    save("ripples.png", ripples(np.random.default_rng(1)))
    save("foam.png", foam(np.random.default_rng(2)))
    save("froth.png", froth(np.random.default_rng(3)))
