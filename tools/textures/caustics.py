"""Makes the net of light under ripples, by following rays: python -m tools.textures.caustics"""

import numpy as np

from wave_scene.core.arrays import Array
from wave_scene.core.water.optics import CAUSTIC_PEAK, CAUSTIC_STEPS, CAUSTIC_WAVES

from .common import save

TILE = 256
_RAYS_PER_TEXEL = 3
# How far a ray lands from where it would under flat water, in wavelengths: just past the first focus.
_STRAY = 0.135
# The sun's disc, in texels.
_BLUR = 0.9


def _strays(random: np.random.Generator) -> Array:
    """(2, rows, columns) in texels. The phase turns once along the strip, so each tile is a step on."""
    size = TILE * _RAYS_PER_TEXEL
    x, y = np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 2)
    radius = np.maximum(np.hypot(x, y), 1e-6)
    variance = np.exp(-0.5 * (np.log(radius / CAUSTIC_WAVES) / 0.3) ** 2 + 0.5 * x / radius) / radius**2
    waves = np.sqrt(variance) * np.exp(2j * np.pi * random.random((size, size)))
    slopes = np.tile(np.fft.ifft2(np.stack([x, y]) / radius * waves), (1, CAUSTIC_STEPS, 1))
    turn = np.exp(-2j * np.pi * np.arange(size * CAUSTIC_STEPS) / (size * CAUSTIC_STEPS))
    slopes = (slopes * turn[:, None]).real
    return slopes / slopes.std() * _STRAY * TILE / CAUSTIC_WAVES


def caustics(random: np.random.Generator) -> Array:
    across, along = _strays(random)
    shape = (TILE * CAUSTIC_STEPS, TILE)
    row, column = (np.indices(across.shape) + 0.5) / _RAYS_PER_TEXEL + np.stack([along, across])
    light = np.zeros(shape[0] * shape[1])
    for down, right in np.ndindex(2, 2):
        texel = (np.floor(row) + down) % shape[0] * TILE + (np.floor(column) + right) % TILE
        share = np.abs(1 - down - row % 1) * np.abs(1 - right - column % 1)
        light += np.bincount(texel.astype(np.intp).ravel(), share.ravel(), len(light))
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(TILE))
    light = np.fft.irfft2(np.fft.rfft2(light.reshape(shape)) * np.exp(-2 * (np.pi * _BLUR * frequency) ** 2))
    light = np.clip(light / light.mean(), 0, CAUSTIC_PEAK)
    # A picture's first row is its top.
    return np.sqrt(light / light.mean() / CAUSTIC_PEAK)[::-1]


if __name__ == "__main__":
    save("caustics.png", caustics(np.random.default_rng(3)))
