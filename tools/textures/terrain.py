"""Makes the tiles of sand, grass, rock and snow, their atlas, a type map, and noise for the material."""

import numpy as np
from PIL import Image

from wave_scene.core.arrays import Array, smoothstep
from wave_scene.files.bundled import TEXTURES

from .common import cells, noise, ramp, save

PADDING = 8
SIZE = 512 - 2 * PADDING
# Fewer levels than eight bits hold are lost in the grain, and halve the file.
LEVELS = 85


def lit(heights: Array) -> Array:
    """How much a point stands out from its surroundings, which shades hollows whatever the sun does."""
    around = sum(np.roll(heights, step, axis) for step in (-3, 3) for axis in (0, 1)) / 4
    return (heights - around) / (heights - around).std()


def warped(values: Array, random: np.random.Generator, pixels: float) -> Array:
    row, column = (
        np.round(axis + pixels * noise(random, SIZE, 3, 60, 1.8)).astype(int)
        for axis in np.indices(values.shape)
    )
    return values[row % SIZE, column % SIZE]


def sand(random: np.random.Generator) -> Array:
    ripples = noise(random, SIZE, 22, 30, 1.0, stretch=3.5) * smoothstep(-1, 1.5, noise(random, SIZE, 2, 6))
    tone = 0.35 * ripples + 0.35 * noise(random, SIZE, 4, 80, 1.2) + 0.5 * noise(random, SIZE, 120, None, 0.0)
    color = ramp(tone, {-3: (0.66, 0.57, 0.42), 0: (0.82, 0.74, 0.58), 3: (0.9, 0.85, 0.72)})
    nearest, _, kind = cells(random, SIZE, 48)
    grit = (nearest < 0.13) & (kind < 0.12)
    return np.where(grit[..., None], color * (0.55 + 5 * kind[..., None]), color)


def grass(random: np.random.Generator) -> Array:
    tufts = -warped(cells(random, SIZE, 26)[0], random, 4)
    blades = np.maximum(noise(random, SIZE, 90, None, 0.3, 3.0), noise(random, SIZE, 90, None, 0.3, 3.0).T)
    tone = 0.7 * (blades - 0.55) + 1.8 * (tufts + 0.42) + 0.35 * noise(random, SIZE, 5, 60)
    green = ramp(tone, {-2.5: (0.12, 0.17, 0.08), 0: (0.27, 0.34, 0.16), 2.5: (0.42, 0.49, 0.25)})
    straw = ramp(tone, {-2.5: (0.19, 0.17, 0.1), 0: (0.37, 0.36, 0.21), 2.5: (0.55, 0.52, 0.33)})
    return green + (straw - green) * smoothstep(-0.3, 2.2, noise(random, SIZE, 5, 120, 0.9))[..., None]


def rock(random: np.random.Generator) -> Array:
    tone = 0.5 * noise(random, SIZE, 3, 300, 1.1) + 0.4 * noise(random, SIZE, 7, 120, 1.0, stretch=5)
    for count, weight in ((5, 1.0), (13, 0.7), (31, 0.45)):
        nearest, second, shade = cells(random, SIZE, count)
        cracks = np.exp(-(second - nearest) * 130 / count) * smoothstep(-0.4, 1.0, noise(random, SIZE, 3, 30))
        tone += weight * warped(1.5 * (shade - 0.5) - 2.2 * cracks, random, 22 / count**0.7)
    tone += 0.2 * lit(tone)
    color = ramp(tone, {-3.0: (0.11, 0.1, 0.09), 0: (0.44, 0.41, 0.36), 2.4: (0.68, 0.64, 0.55)})
    stains = smoothstep(0.0, 2.0, noise(random, SIZE, 3, 100, 1.2, stretch=0.35))
    return color * (1 + stains[..., None] * np.array([0.02, -0.07, -0.19]))


def snow(random: np.random.Generator) -> Array:
    drifts = noise(random, SIZE, 5, 90, 1.6, stretch=2.5)
    tone = 0.6 * drifts + 0.3 * lit(np.abs(drifts))
    return ramp(tone, {-3: (0.82, 0.86, 0.92), 0: (0.92, 0.94, 0.96), 2: (0.97, 0.97, 0.98)})


def main() -> None:
    random = np.random.default_rng(4)
    padding = ((PADDING, PADDING), (PADDING, PADDING), (0, 0))
    tiles = {make.__name__: np.clip(make(random), 0, 1) for make in (sand, grass, rock, snow)}
    for name, tile in tiles.items():
        picture = Image.fromarray(np.round(tile * 255).astype(np.uint8))
        picture.save(TEXTURES / f"terrain_{name}.jpg", quality=88, subsampling=0)
    atlas = np.vstack([np.pad(tile, padding, "wrap") for tile in tiles.values()])
    save("terrain_tiles.png", np.round(atlas * LEVELS) / LEVELS)
    mottle = np.dstack([0.5 + 0.11 * noise(random, 512, 10, 200, 1.55) for _ in range(3)])
    Image.fromarray(np.round(np.clip(mottle, 0, 1) * 255).astype(np.uint8)).save(
        TEXTURES / "terrain_noise.jpg", quality=90, subsampling=0
    )
    ground = noise(random, 256, 3, 60, 1.9)
    save(
        "terrain_type.png",
        np.interp(ground, (-1.2, -0.7, 0.7, 1.2, 2.1, 2.5), (0, 0.25, 0.25, 0.5, 0.5, 0.75)),
    )


if __name__ == "__main__":
    main()
