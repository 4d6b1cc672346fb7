"""Makes textures/crate.png: weathered, sawn pine with its grain along the rows."""

import numpy as np

from .common import noise, ramp, save

SIZE = 512
_RINGS = 46
_KNOTS = 7


def main() -> None:
    random = np.random.default_rng(5)
    y, x = np.indices((SIZE, SIZE)) / SIZE
    rings = y * _RINGS + 1.5 * noise(random, SIZE, 3, 14, 1.5, stretch=5)
    knots = np.zeros((SIZE, SIZE))
    for center_x, center_y, radius in random.random((_KNOTS, 3)):
        along, across = (x - center_x + 0.5) % 1 - 0.5, (y - center_y + 0.5) % 1 - 0.5
        radius = 0.008 + 0.01 * radius
        distance = np.hypot(along / 1.5, across) / radius
        # The grain parts around a knot.
        rings -= across * _RINGS * 1.6 * np.exp(-((along / radius / 5) ** 2) - (across / radius / 2.5) ** 2)
        knots += np.exp(-(distance**4)) * (0.8 + 0.2 * np.cos(9 * distance)) + 0.25 * np.exp(-distance / 2)
    growth = rings % 1
    latewood = growth**3 * np.clip((1 - growth) * 6, 0, 1)
    fibres = noise(random, SIZE, 40, 220, 0.3, stretch=16)
    splits = np.clip(noise(random, SIZE, 30, 150, 0.3, stretch=30) - 2.3, 0, 1)
    stains = noise(random, SIZE, 3, 30, 1.2, stretch=3)
    value = 0.66 - 0.36 * latewood + 0.05 * fibres + 0.06 * stains - 0.5 * knots - 0.7 * splits
    stops = {0.0: (0.2, 0.13, 0.08), 0.4: (0.52, 0.38, 0.24), 0.7: (0.69, 0.56, 0.39), 1.0: (0.8, 0.71, 0.56)}
    save("crate.png", ramp(np.round(value * 48) / 48, stops))


if __name__ == "__main__":
    main()
