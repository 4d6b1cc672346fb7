"""What a sea bed does to waves, worked out once: depth, shelter, and the trains of waves that run ashore."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bilinear, slope_limited, smoothstep
from ..cache import cached
from .dispersion import shoaling, wavenumber_at
from .eikonal import delays
from .spectrum import SeaState

_CELLS = 256
# The grid reaches this share of the terrain's size beyond it, for the lee.
_MARGIN = 0.35
# Beyond the terrain the bed falls at least this steeply.
_OUTER_SLOPE = 0.25
_LEAST_DEPTH = 0.25
# Land lower than this is washed over, and gives no shelter.
_SHELTERING_HEIGHT = 1.2
_LAND_SLOWNESS = 12.0
_CALMEST_LEE = 0.2
_PERIOD_LADDER = 1.2


@dataclass(frozen=True, eq=False)
class Bed:
    """World heights on a grid from `low` to `high` (x, y), with NaN where there is no terrain."""

    low: tuple[float, float]
    high: tuple[float, float]
    heights: Array
    checksum: int = 0

    @cached_property
    def lowest(self) -> float:
        return float(np.nanmin(self.heights, initial=np.inf))

    def height_at(self, x: Array, y: Array) -> Array:
        rows, columns = self.heights.shape
        u = (x - self.low[0]) / (self.high[0] - self.low[0])
        v = (y - self.low[1]) / (self.high[1] - self.low[1])
        heights = Bilinear(u * (columns - 1), v * (rows - 1), (rows, columns))(self.heights)
        return np.where((np.abs(u - 0.5) <= 0.5) & (np.abs(v - 0.5) <= 0.5), heights, np.float32(np.nan))


@dataclass(frozen=True)
class Train:
    """Regular waves that stand in for a part of the spectrum in shallow water."""

    frequency: float
    direction: float


def trains_of(state: SeaState) -> tuple[tuple[Train, ...], list[float]]:
    """The trains and their amplitudes. Each pair beats, which makes waves come in sets.

    The wind's trains have periods from a fixed ladder, so that a change of wind changes only amplitudes.
    """
    found = []
    if state.wind_wave_height > 0.02:
        rung, upper_share = divmod(math.log(state.wind_wave_period, _PERIOD_LADDER), 1.0)
        for step, share in sorted(
            ((rung, 1 - upper_share), (rung + 1, upper_share)), key=lambda item: item[0] % 2
        ):
            direction, weight = state.headings(0.12)[int(step) % 2]
            height = state.wind_wave_height * math.sqrt(share) * min(weight, 1.0)
            found.append((Train(2 * math.pi / _PERIOD_LADDER**step, direction), height))
    if state.swell_height > 0:
        for (direction, weight), detuning, share in zip(
            state.headings(0.03), (0.98, 1.1), (0.87, 0.13), strict=True
        ):
            train = Train(2 * math.pi / state.swell_period * detuning, direction + state.swell_angle)
            found.append((train, state.unbroken_swell_height * math.sqrt(share) * min(weight, 1.0)))
    return tuple(train for train, _ in found), [height / math.sqrt(8) for _, height in found]


class Shore:
    """A bed under water at `level`, on a square grid. `enclosed` water gets no waves from outside."""

    def __init__(self, bed: Bed, level: float, open_depth: float, enclosed: bool) -> None:
        self.bed, self.level, self.open_depth, self.enclosed = bed, level, open_depth, enclosed
        self.centre = (np.array(bed.low) + bed.high) / 2
        self.reach = float((np.array(bed.high) - bed.low).max()) * (0.5 + _MARGIN)
        self.cell = 2 * self.reach / (_CELLS - 1)
        steps = np.linspace(-self.reach, self.reach, _CELLS)
        self._x, self._y = np.meshgrid(self.centre[0] + steps, self.centre[1] + steps)
        known = level - bed.height_at(self._x, self._y).astype(np.float64)
        missing = np.isnan(known)
        rise = self.cell * max(_OUTER_SLOPE, 40.0 / self.reach)
        # Only the terrain's rim counts: shallows further in would show beyond a rim that lies deep.
        is_rim = ~missing & (slope_limited(~missing * 2.0, 1.0, 1.0) <= 1)
        beyond = slope_limited(np.where(is_rim, np.maximum(known, _LEAST_DEPTH), open_depth), rise, rise)
        self.depth = np.where(missing, beyond, known).astype(np.float32)
        from_border = 1 - np.abs(steps) / self.reach
        edge = smoothstep(0.0, 0.8 * _MARGIN / (0.5 + _MARGIN), from_border).astype(np.float32)
        self.influence = edge[:, None] * edge

    def sampler(self, x: Array, y: Array) -> Bilinear:
        column, row = (
            (value - middle + self.reach) / self.cell
            for value, middle in zip((x, y), self.centre, strict=True)
        )
        return Bilinear(column, row, self.depth.shape)

    def solve(self, trains: tuple[Train, ...]) -> tuple[Array, Array, Array, Array]:
        """(trains, y, x) each: phase, height factor, exposure, and the heading as a complex number."""
        frequency = np.array([train.frequency for train in trains])[:, None, None]
        directions = np.array([train.direction for train in trains])
        wet_depth = np.clip(self.depth, _LEAST_DEPTH, max(self.open_depth, _LEAST_DEPTH))
        open_wavenumber = wavenumber_at(frequency, self.open_depth)
        land = np.where(self.depth < -_SHELTERING_HEIGHT, _LAND_SLOWNESS, 1.0)
        slowness = np.concatenate(
            [wavenumber_at(frequency, wet_depth), np.broadcast_to(land, (len(trains), *land.shape))]
        )
        open_slowness = np.append(open_wavenumber, np.ones(len(trains)))
        lag, detour = np.split(
            delays(slowness * self.cell, np.tile(directions, 2), open_slowness * self.cell), 2
        )

        east, north = np.cos(directions)[:, None, None], np.sin(directions)[:, None, None]
        x, y = self._x - self.centre[0], self._y - self.centre[1]
        phase = open_wavenumber * (x * east + y * north) + lag
        rates_y, rates_x = np.gradient(phase, axis=(1, 2))
        heading = (rates_x + 1j * rates_y) / np.maximum(np.hypot(rates_x, rates_y), 1e-9)
        # Real crests are not endless: vary each along its length, in a way of its own.
        crest = open_wavenumber * (y * east - x * north) + 37.0 * frequency
        phase += 0.3 * np.sin(0.21 * crest) + 0.1 * np.sin(0.77 * crest + 1.0)
        height = shoaling(frequency, wet_depth, self.open_depth) * (
            1 + 0.18 * np.sin(0.53 * crest) * np.sin(0.31 * crest + 2.0)
        )
        shaded = 1 - np.exp(-np.maximum(detour, 0) / (0.025 * self.reach))
        exposure = 1 - (1 - _CALMEST_LEE) * shaded * self.influence
        return (
            phase.astype(np.float32),
            height.astype(np.float32),
            exposure.astype(np.float32),
            heading.astype(np.complex64),
        )


shore = cached(3)(Shore)
solved = cached(4)(Shore.solve)
