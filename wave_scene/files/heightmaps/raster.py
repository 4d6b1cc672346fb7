"""What every reader is given and returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.settings import setting
from .systems import System

MAX_SAMPLES = 16385**2

Decode = Callable[[Path], Array]
"""Reads an image as (rows, columns, RGBA) data, top row first, with integers scaled to their type's range."""


@dataclass(frozen=True)
class ImportOptions:
    cell_size: float = setting(
        0.0, "From one sample to the next. 0: as the file states", unit="m", min=0.0, soft_max=100.0
    )
    height: float = setting(
        0.0,
        "From black to white, in files that hold shades and not elevations. 0: a fifth of the width",
        unit="m",
        min=0.0,
        soft_max=5000.0,
    )
    resolution: int = setting(
        2049,
        "A file with more samples than a square of this side is resampled",
        label="Largest Mesh",
        min=2,
        max=4097,
    )
    colors: str = setting(
        "AUTO",
        "What the colours of a picture stand for",
        choices={
            "AUTO": "Tell from the picture",
            "BRIGHTNESS": "Brighter is higher",
            "TERRAIN_RGB": "Metres, in Mapbox's code",
            "TERRARIUM": "Metres, in Mapzen's code",
        },
    )
    table: str = setting(
        "AUTO",
        "What a CSV file holds",
        choices={
            "AUTO": "Tell from the file",
            "GRID": "A row of heights on each line",
            "POINTS": "x, y and z on each line",
        },
    )
    raw_width: int = setting(0, "Samples in a row. 0: the file is square", min=0, panel="RAW")
    raw_type: str = setting(
        "AUTO",
        "The type of each sample",
        choices={
            "AUTO": "Tell from the suffix, the size and the samples",
            "UINT8": "8-bit integers",
            "UINT16": "16-bit integers",
            "INT16": "16-bit integers with a sign",
            "FLOAT32": "32-bit floats",
        },
        panel="RAW",
    )
    raw_order: str = setting(
        "AUTO",
        "The order of the bytes of a sample",
        choices={"AUTO": "Tell from the samples", "LITTLE": "Windows", "BIG": "Mac"},
        panel="RAW",
    )


@dataclass(frozen=True, eq=False)
class Place:
    system: System
    transform: Array
    """(2, 3): from a sample's column, row and 1 to its coordinates."""

    def _centre(self, shape: tuple[int, ...]) -> Array:
        return self.transform @ ((shape[1] - 1) / 2, (shape[0] - 1) / 2, 1)

    def angle(self, shape: tuple[int, ...]) -> float:
        """Of its rows, anticlockwise from east."""
        east, north = self.transform[:, 0] * self.system.metres_per_unit(self._centre(shape)[1])
        return math.atan2(north, east)

    def to_ground(self, shape: tuple[int, ...]) -> Array:
        """(2, 3): from coordinates and 1 to metres from the grid's middle, along its own axes."""
        centre, angle = self._centre(shape), self.angle(shape)
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        linear = turn * self.system.metres_per_unit(centre[1])
        return np.column_stack([linear, -linear @ centre])


@dataclass(frozen=True)
class Raster:
    values: Array
    """(rows, columns) float32, northern row first; NaN where there is no data."""
    is_elevation: bool
    """Metres, or else shades from 0 to 1."""
    cell: tuple[float, float] | None = None
    """Metres east and north, if the file says."""
    is_whole: bool = False
    """The format cannot be clipped, so even a void at the edge is to be filled."""
    notes: list[str] = field(default_factory=list)
    place: Place | None = None


def check_shape(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise WaveSceneError(f"It has {columns} × {rows} samples, and a terrain needs at least 2 × 2.")
    if rows * columns > MAX_SAMPLES:
        raise WaveSceneError(
            f"It has {columns:,} × {rows:,} samples, over the limit of 16,385². Crop or reduce it first."
        )


def cut_short() -> WaveSceneError:
    return WaveSceneError("It is cut short. Copy or download it again.")


def from_floats(values: Array) -> Raster:
    """Floats with no unit: shades if they stay near 0 to 1, as paint programs write them, else metres."""
    return Raster(values, bool((np.abs(values[np.isfinite(values)]) > 1.5).any()))
