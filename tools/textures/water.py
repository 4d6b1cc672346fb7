"""Makes textures/water.png: rippled blue water under a net of caustics."""

import numpy as np

from .common import noise, ramp, save

SIZE = 512
_RAYS_PER_PIXEL = 3


def _caustics(random: np.random.Generator, low: float, high: float, bend: float) -> np.ndarray:
    """Where light lands after random ripples bend it, with a mean of 1."""
    fine = SIZE * _RAYS_PER_PIXEL
    surface = noise(random, fine, low, high, falloff=2.0)
    slopes = np.stack([np.roll(surface, -1, axis) - np.roll(surface, 1, axis) for axis in (0, 1)])
    rows, columns = (
        (np.indices((fine, fine)) + slopes / slopes.std() * bend * fine) // _RAYS_PER_PIXEL % SIZE
    ).astype(int)
    light = np.bincount((rows * SIZE + columns).ravel(), minlength=SIZE**2).reshape(SIZE, SIZE).astype(float)
    for axis in (0, 1, 0, 1):
        light = (2 * light + np.roll(light, 1, axis) + np.roll(light, -1, axis)) / 4
    return light / light.mean()


def main() -> None:
    random = np.random.default_rng(11)
    light = 0.6 * _caustics(random, 13, 22, 0.009) + 0.4 * _caustics(random, 24, 38, 0.005)
    value = 0.2 * light**0.9 + 0.04 * noise(random, SIZE, 2, 9)
    stops = {
        0.0: (0.01, 0.2, 0.34),
        0.2: (0.04, 0.35, 0.48),
        0.5: (0.25, 0.58, 0.66),
        1.0: (0.75, 0.92, 0.94),
    }
    save("water.png", ramp(np.round(value * 96) / 96, stops))


if __name__ == "__main__":
    main()
