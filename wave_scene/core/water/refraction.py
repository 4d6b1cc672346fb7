"""What a bed does to one train of waves, worked out once: it slows, turns, shoals and shelters them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, singles
from .dispersion import shoaling, wavenumber_at
from .eikonal import delays
from .shore import Grid
from .trains import Train

# Land lower than this is washed over, and gives no shelter.
_SHELTERING_HEIGHT = 1.2
_LAND_SLOWNESS = 12.0
_CALMEST_LEE = 0.2
# The way round land that leaves a third of the waves: a share of the shore's reach, and the most metres.
_SHADING_DETOUR, _LONGEST_DETOUR = 0.025, 250.0


@dataclass(frozen=True, eq=False)
class Refraction:
    """(y, x) each. `lag` is the phase over that in open water, and `detour` the metres added by land."""

    grid: Grid
    train: Train
    lag: Array
    detour: Array

    @cached_property
    def exposure(self) -> Array:
        detour = min(_SHADING_DETOUR * self.grid.reach, _LONGEST_DETOUR)
        return _CALMEST_LEE + (1 - _CALMEST_LEE) * np.exp(np.maximum(self.detour, 0) / -detour)

    @cached_property
    def gain(self) -> Array:
        """A wave's height over its height in open water, were it never to break."""
        return (
            singles(shoaling(self.train.frequency, self.grid.wet_depth, self.grid.open_depth)) * self.exposure
        )

    @cached_property
    def wave_vectors(self) -> Array:
        """(2, y, x)"""
        east, north = open_wave_vector(self.train, self.grid.open_depth)
        along_y, along_x = np.gradient(self.lag, np.float32(self.grid.cell))
        return np.stack([along_x + east, along_y + north])


def open_wave_vector(train: Train, open_depth: float) -> tuple[float, float]:
    wavenumber = float(wavenumber_at(train.frequency, open_depth))
    return wavenumber * math.cos(train.direction), wavenumber * math.sin(train.direction)


def refraction(grid: Grid, train: Train) -> Refraction:
    def solve() -> Refraction:
        known = None
        if grid.parent:
            coarse, sample = refraction(grid.parent, train), grid.parent.sampler(*grid.places())
            known = np.stack([sample(coarse.lag), sample(coarse.detour)])
        land = np.where(grid.depth < -_SHELTERING_HEIGHT, _LAND_SLOWNESS, 1.0)
        slowness = np.stack([wavenumber_at(train.frequency, grid.wet_depth), land])
        in_the_open = np.array([wavenumber_at(train.frequency, grid.open_depth), 1.0])
        found = delays(slowness * grid.cell, np.full(2, train.direction), in_the_open * grid.cell, known)
        return Refraction(grid, train, *np.ascontiguousarray(found, np.float32))

    solved: Refraction = grid.fields.get(("refraction", train), solve)
    return solved
