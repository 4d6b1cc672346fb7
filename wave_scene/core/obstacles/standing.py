"""Obstacles as they stand in one water: collars of foam, reflected ripples and the calm behind them."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from ..cache import cached
from ..floating.vessel import Stir
from ..loops import looped_frequency
from ..water import shelter
from ..water.layout import Layout
from ..water.sea import TOUCHING, Sea, Sheet
from ..water.shelter import Shelter
from ..water.spectrum import SeaState
from .waterline import Waterline

# Wave heights in metres, between which a collar grows from nothing to solid foam.
_CALM, _ROUGH = 0.04, 1.1
# The wavelengths of the two trains of ripples, as shares of the reach.
_RIPPLES = (0.27, 0.44)
_RIPPLE_STEEPNESS = 0.026


@dataclass(frozen=True)
class Standing:
    """A waterline in the world. `place` and the unit `heading` are complex numbers."""

    waterline: Waterline
    place: complex
    heading: complex
    stir: Stir
    key: int
    is_fixed: bool

    @property
    def points(self) -> Array:
        """Complex."""
        return (self.waterline.points[:, 0] + 1j * self.waterline.points[:, 1]) * self.heading + self.place

    def distances(self, points: Array) -> Array:
        """From (n, 3) world points."""
        x, y = points[:, 0] - self.place.real, points[:, 1] - self.place.imag
        cosine, sine = self.heading.real, self.heading.imag
        return self.waterline.distances_at(x * cosine + y * sine, y * cosine - x * sine)


def travel_of(state: SeaState) -> tuple[float, float]:
    """The direction and the length of the waves that carry the sea's energy."""
    swell, wind = state.unbroken_swell_height**2, state.wind_wave_height**2
    share = swell / (swell + wind + 1e-12)
    period = share * state.swell_period + (1 - share) * 0.8 * state.wind_wave_period
    direction = state.wind_direction + cmath.phase(cmath.rect(share, state.swell_angle) + 1 - share)
    return direction, max(
        GRAVITY * period**2 / math.tau * math.tanh(math.tau / period * math.sqrt(state.depth / GRAVITY)), 0.1
    )


@cached(256)
def _shelter(standing: Standing, direction: float, wavelength: float) -> Shelter | None:
    points, spacing = standing.points, 2 * standing.waterline.cell
    across = (points * cmath.rect(1, -direction)).imag
    if len(np.unique(across // spacing)) * spacing < shelter.LEAST_WIDTH * wavelength:
        return None
    return Shelter(np.stack([points.real, points.imag], axis=1), spacing, direction, wavelength)


@cached(8)
def shelters(standing: tuple[Standing, ...], state: SeaState) -> tuple[Shelter, ...]:
    direction, wavelength = travel_of(state)
    large = (
        item
        for item in standing
        if item.is_fixed and item.stir.waves and item.waterline.size > shelter.LEAST_WIDTH * wavelength
    )
    return tuple(filter(None, (_shelter(item, direction, wavelength) for item in large)))


class _Atlas:
    """The grids of distance in one array, with what a lookup needs of each obstacle."""

    def __init__(self, standing: tuple[Standing, ...]) -> None:
        lines = [item.waterline for item in standing]
        grids = {line: line.distances for line in lines}
        starts = dict(zip(grids, np.cumsum([0, *(grid.size for grid in grids.values())]), strict=False))
        self.distances = np.concatenate([grid.ravel() for grid in grids.values()])
        self.starts = np.array([starts[line] for line in lines])
        self.rows, self.columns = np.array([line.distances.shape for line in lines]).T
        cells, headings = (
            np.array([line.cell for line in lines]),
            np.array([item.heading for item in standing]),
        )
        self.corners = np.array([complex(*line.low) for line in lines]) * headings + [
            item.place for item in standing
        ]
        self.to_cells = headings.conjugate() / cells
        halves = (self.columns + 1j * self.rows) * cells / 2
        centres = self.corners + halves * headings
        self.centres = np.stack([centres.real, centres.imag], axis=1)
        spans = np.stack([halves * headings, halves.conjugate() * headings])
        self.spans = np.stack([np.abs(spans.real).max(axis=0), np.abs(spans.imag).max(axis=0)], axis=1)
        self.reaches, self.sizes = (
            singles([getattr(line, name) for line in lines]) for name in ("reach", "size")
        )
        self.waves, self.wash, _ = singles([item.stir for item in standing]).T


_atlas = cached(4)(_Atlas)


class _Surroundings:
    """Each vertex that rests within an obstacle's reach, once for each."""

    def __init__(self, layout: Layout, atlas: _Atlas) -> None:
        owners, vertices = layout.within(atlas.centres, atlas.spans)
        self._choose(atlas, owners, vertices.astype(np.intp))
        x, y = layout.rest[vertices, :2].T
        is_near = self.distances(x, y) < atlas.reaches.take(owners)
        self._choose(atlas, owners[is_near], self.vertices[is_near])
        self.spacing, self.reaches = layout.spacing(self.vertices), atlas.reaches.take(self.owners)

    def _choose(self, atlas: _Atlas, owners: Array, vertices: Array) -> None:
        self.owners, self.vertices, self._grids = owners, vertices, atlas.distances
        values = (
            atlas.corners.real,
            atlas.corners.imag,
            atlas.to_cells.real,
            atlas.to_cells.imag,
            atlas.columns - 1.001,
            atlas.rows - 1.001,
        )
        self._constants = singles(values).take(owners, axis=1)
        self._starts, self._columns = atlas.starts.take(owners), atlas.columns.take(owners)

    def distances(self, x: Array, y: Array) -> Array:
        left, bottom, cosine, sine, last_column, last_row = self._constants
        x, y = x - left, y - bottom
        column = np.minimum(np.maximum(x * cosine - y * sine, 0), last_column)
        row = np.minimum(np.maximum(x * sine + y * cosine, 0), last_row)
        whole_column, whole_row = np.floor(column), np.floor(row)
        first = self._starts + whole_row.astype(np.intp) * self._columns + whole_column.astype(np.intp)
        column -= whole_column
        below, above = (
            (left := self._grids.take(at)) + (self._grids.take(at + 1) - left) * column
            for at in (first, first + self._columns)
        )
        return below + (above - below) * (row - whole_row)


_surroundings = cached(4)(_Surroundings)


def disturb(sheet: Sheet, layout: Layout, sea: Sea, standing: tuple[Standing, ...], ways: Array) -> None:
    """`ways` is each one's `Course.way`. Obstacles stay put, while the water slides past them."""
    atlas, height = _atlas(standing), sea.state.significant_height
    near = _surroundings(layout, atlas)
    owners, vertices = near.owners, near.vertices
    distance = near.distances(*sheet.places(vertices))
    outwards, stillness = distance / near.reaches, singles(1 - ways)
    # A crest breaks on it, and the trough drains the foam away.
    surge = np.clip((sheet.positions.take(vertices * 3 + 2) - sea.level) * (2 / max(height, 1e-3)), -1, 1)

    roughness = smoothstep(_CALM, _ROUGH, height) ** 0.4
    widths = np.minimum(
        (0.25 + 0.55 * height) * (0.35 + 0.65 * np.tanh(atlas.sizes / 3)), 0.3 * atlas.reaches
    )
    width = widths.take(owners)
    spread = np.maximum(width, near.spacing)
    collar = (0.85 + 0.25 * surge) / (1 + (distance / spread) ** 2) * np.sqrt(width / spread) + 0.2 * (
        1 - outwards
    )
    amounts = roughness * stillness * atlas.wash**0.6
    sheet.add_churn(vertices, collar * np.minimum(2.5 - 2.5 * outwards, 1) * amounts.take(owners))

    ripples = np.zeros_like(distance)
    for share in _RIPPLES:
        lengths = share * atlas.reaches
        frequencies = looped_frequency(
            np.sqrt(math.tau * GRAVITY / lengths.astype(float)), sea.state.loop_seconds
        )
        phases = singles(frequencies * sea.time % math.tau).take(owners)
        resolved = np.clip(near.reaches / near.spacing * (share / 2.5) - 1, 0, 1)
        ripples += np.cos(outwards * (math.tau / share) - phases + surge) * resolved * share
    heights = (
        _RIPPLE_STEEPNESS
        * atlas.reaches
        * min(height, 1.0) ** 0.6
        * np.tanh(atlas.sizes)
        * atlas.waves
        * stillness
    )
    sheet.lift(vertices, ripples * (1 - outwards) ** 2 * heights.take(owners))
    sheet.add_hull(vertices, np.maximum(distance, TOUCHING))
