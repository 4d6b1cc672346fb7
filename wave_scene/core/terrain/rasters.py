"""Noise, blur and resampling of two-dimensional arrays."""

import numpy as np

from ..arrays import Array


def noise(seed: tuple[int, ...], count: int, low: float, high: float, falloff: float = 2.0) -> Array:
    """(count, count) noise of deviation 1, from `low` to `high` cycles across, the same at any `count`.

    It is a sum of waves in all directions, so unlike lattice noise it favours no axis.
    """
    reach = int(high)
    along_y, along_x = np.arange(-reach, reach + 1)[:, None], np.arange(reach + 1)
    frequency = np.hypot(along_y, along_x).astype(np.float32)
    amplitude = np.maximum(frequency, low) ** -falloff * ((frequency >= low) & (frequency <= high))
    amplitude[: reach + 1, 0] = 0
    phase = np.random.default_rng(seed).random(amplitude.shape, np.float32) * np.float32(2 * np.pi)
    waves = amplitude / np.sqrt(np.square(amplitude).sum() / 2) * (np.cos(phase) + 1j * np.sin(phase))
    kept = min(reach, (count - 1) // 2)
    spectrum = np.zeros((count, kept + 1), np.complex64)
    spectrum[np.arange(-kept, kept + 1)] = waves[reach - kept : reach + kept + 1, : kept + 1] / 2
    spectrum[:, 0] *= 2
    return np.fft.irfft2(spectrum, (count, count), norm="forward").astype(np.float32)


def blurred(values: Array, passes: int = 1, step: int = 1) -> Array:
    """Binomial blur between cells `step` apart."""
    for _ in range(passes):
        wide = np.pad(values, step, "edge")
        rows = wide[: -2 * step] + wide[2 * step :] + 2 * wide[step:-step]
        values = (rows[:, : -2 * step] + rows[:, 2 * step :] + 2 * rows[:, step:-step]) * 0.0625
    return values


def enlarged(values: Array, count: int) -> Array:
    """A square array at another size, with sample i at i / count, by Catmull-Rom splines."""
    if count == len(values):
        return values
    at = np.arange(count) * (len(values) / count)
    first = at.astype(np.intp)
    t = (at - first).astype(np.float32)
    weights = (
        t * ((2 - t) * t - 1) / 2,
        (t * t * (3 * t - 5) + 2) / 2,
        t * ((4 - 3 * t) * t + 1) / 2,
        t * t * (t - 1) / 2,
    )
    values = np.pad(values, (1, 2), "reflect", reflect_type="odd")
    for _ in range(2):
        # Whole rows are quick to gather, so each pass works on the transpose.
        rows = np.ascontiguousarray(values.T)
        values = rows.take(first, 0)
        values *= weights[0][:, None]
        part = np.empty_like(values)
        for tap in range(1, 4):
            rows.take(first + tap, 0, out=part, mode="clip")
            part *= weights[tap][:, None]
            values += part
    return values


def sampled(values: Array, row: Array, column: Array) -> Array:
    """Bilinear values at fractional rows and columns, which are clamped to the array."""
    rows, columns = values.shape
    row, column = np.clip(row, 0, rows - 1), np.clip(column, 0, columns - 1)
    south, west = np.minimum(row.astype(np.int32), rows - 2), np.minimum(column.astype(np.int32), columns - 2)
    up, right = (row - south).astype(np.float32), (column - west).astype(np.float32)
    flat, corner = values.ravel(), south.astype(np.intp) * columns + west
    lower = flat[corner] * (1 - right) + flat[1:][corner] * right
    upper = flat[columns:][corner] * (1 - right) + flat[columns + 1 :][corner] * right
    return lower * (1 - up) + upper * up


def steepness(heights: Array, cell: tuple[float, float]) -> Array:
    """Rise over run, for cells of (x, y) size."""
    along_y, along_x = np.gradient(heights, np.float32(cell[1]), np.float32(cell[0]))
    return np.sqrt(along_x * along_x + along_y * along_y)


def border(shape: tuple[int, ...]) -> Array:
    mask = np.ones(shape, bool)
    mask[1:-1, 1:-1] = False
    return mask


def resized(values: Array, shape: tuple[int, ...]) -> Array:
    """Bilinear, with the corners in place."""
    if values.shape == shape:
        return values
    row, column = (np.linspace(0, old - 1, new) for old, new in zip(values.shape, shape, strict=True))
    return sampled(values, row[:, None], column[None, :])
