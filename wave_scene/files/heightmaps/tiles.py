"""Joins the tiles of one survey: those that are read together, and a new one to those in the scene."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Array
from ...core.terrain import voids
from ...core.terrain.field import HeightField
from ...core.terrain.rasters import border
from .raster import Place, Raster, check_shape

# In cells: how far from one lattice the samples of two tiles may lie.
_MISFIT = 0.05
# A mosaic with more room than this for each sample is of tiles that are far apart.
_SPARSEST = 4
# In widths of a tile: any further off, and a file is taken for a landscape of its own.
_FARTHEST = 2.0


def mosaic(rasters: Sequence[Raster]) -> Raster | None:
    """None unless all lie on one lattice, near each other."""
    first, places = rasters[0].place, [raster.place for raster in rasters if raster.place]
    if (
        not first
        or len(places) < len(rasters)
        or any(place.system.name != first.system.name for place in places)
    ):
        return None
    to_cells = np.linalg.inv(np.vstack([first.transform, (0, 0, 1)]))
    maps = np.array([to_cells[:2] @ np.vstack([place.transform, (0, 0, 1)]) for place in places])
    sizes, starts = np.array([raster.values.shape[::-1] for raster in rasters]), np.rint(maps[:, :, 2])
    misfit = np.abs(maps[:, :, :2] - np.eye(2)).max() * sizes.max() + np.abs(maps[:, :, 2] - starts).max()
    corner = starts.min(axis=0)
    columns, rows = ((starts + sizes).max(axis=0) - corner).tolist()
    is_one_kind = len({raster.is_elevation for raster in rasters}) == 1
    if (
        misfit > _MISFIT
        or not is_one_kind
        or not sizes.prod(axis=1).max() < rows * columns <= _SPARSEST * sizes.prod(axis=1).sum()
    ):
        return None
    check_shape(int(rows), int(columns))
    values = np.full((int(rows), int(columns)), np.nan, np.float32)
    for raster, (column, row), (width, length) in zip(
        rasters, (starts - corner).astype(int), sizes, strict=True
    ):
        tile = voids.filled(raster.values) if raster.is_whole else raster.values
        np.copyto(values[row : row + length, column : column + width], tile, where=~np.isnan(tile))
    place = Place(first.system, np.column_stack([first.transform[:, :2], first.transform @ (*corner, 1)]))
    steps = np.abs(place.to_ground(values.shape)[:, :2] @ place.transform[:, :2])
    notes = list(dict.fromkeys(note for raster in rasters for note in raster.notes))
    return Raster(
        values, rasters[0].is_elevation, (float(steps[0, 0]), float(steps[1, 1])), notes=notes, place=place
    )


@dataclass(frozen=True, eq=False)
class Tile:
    """A terrain that is in the scene. Its space is in metres, as it was imported."""

    system: str
    to_space: Array
    """(2, 3): from coordinates and 1."""
    box: Array
    """(2, 2): the least x and y of its samples, and the greatest."""
    heights: Callable[[Array, Array], Array]


def _box(raster: Raster, to_space: Array) -> Array | None:
    """Of the raster's samples, unless it lies askew there."""
    assert raster.place
    rows, columns = raster.values.shape
    mapping = to_space @ np.vstack([raster.place.transform, (0, 0, 1)])
    is_askew = abs(mapping[0, 1]) * rows + abs(mapping[1, 0]) * columns > _MISFIT * mapping[0, 0]
    return None if is_askew else np.array([mapping @ (0, rows - 1, 1), mapping @ (columns - 1, 0, 1)])


def _gaps(box: Array, other: Array) -> Array:
    """Along x and y; negative where they overlap."""
    return np.maximum(box[0] - other[1], other[0] - box[1])


def neighbour_of(raster: Raster, tiles: Sequence[Tile]) -> Tile | None:
    """The nearest tile of the same survey. One that covers the same ground is a copy, and no neighbour."""
    near = {}
    for tile in tiles:
        is_related = raster.place and raster.is_elevation and tile.system == raster.place.system.name
        if is_related and (box := _box(raster, tile.to_space)) is not None:
            size = box[1] - box[0]
            gaps = _gaps(box, tile.box) / size
            if gaps.max() < _FARTHEST and np.clip(-gaps, 0, 1).prod() < 0.5:
                near[tile] = gaps.max()
    return min(near, key=near.__getitem__, default=None)


def reaching(raster: Raster, home: Tile, tiles: Sequence[Tile]) -> tuple[Raster, Array]:
    """The raster in the space of `home`, and its box there.

    Samples lie in the middle of their cells, so it gets one more line on each side where a tile abuts.
    """
    box = _box(raster, home.to_space)
    assert box is not None
    cell = (box[1] - box[0]) / (np.array(raster.values.shape[::-1]) - 1)
    grows = np.zeros((2, 2), int)
    for tile in tiles:
        gaps = _gaps(box, tile.box) / cell
        if gaps.min() < -0.5 and 0.25 < gaps.max() < 1.5:
            axis = gaps.argmax()
            grows[int(tile.box[0, axis] > box[0, axis]), axis] = 1
    (west, south), (east, north) = grows
    # `stitched` replaces these guesses, but for a corner whose own tile has yet to come.
    values = np.pad(raster.values, ((north, south), (west, east)), "reflect", reflect_type="odd")
    return replace(raster, values=values, cell=tuple(cell.tolist())), box + grows * cell * [[-1], [1]]


def stitched(field: HeightField, tiles: Sequence[Tile]) -> HeightField:
    """With the heights of `tiles` wherever its rim lies on them."""
    heights, rim = field.heights.copy(), border(field.heights.shape)
    x, y = (along[rim] for along in np.meshgrid(*field.axes()))
    for tile in tiles:
        found = tile.heights(x, y)
        heights[rim] = np.where(np.isnan(found) | np.isnan(heights[rim]), heights[rim], found)
    return replace(field, heights=heights)
