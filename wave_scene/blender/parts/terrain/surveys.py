"""Imports elevation files, each in its place beside the tiles of the same survey that the scene has."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from bpy.types import Collection, Object, Scene

from ....core.arrays import Array
from ....core.terrain.field import HeightField
from ....core.terrain.steps import Working, stage
from ....core.terrain.surfaces import GridSurface
from ....files.heightmaps import reading, tiles
from ....files.heightmaps.raster import ImportOptions, Raster
from ...engine.part import with_role
from ...lib import images
from . import source
from .part import TERRAIN
from .transfer import adding_field

# On the mesh: the name of its coordinate system, and the matrix from that to its space as imported.
_SYSTEM, _TO_SPACE = "_terrain_system", "_terrain_to_space"


def importing(
    scene: Scene, collection: Collection, paths: list[Path], options: ImportOptions
) -> Working[tuple[list[Object], list[str]]]:
    """The new terrains, and what the user should be told."""
    rasters, terrains, notes = [], [], []
    for path in paths:
        yield 0.4 * len(rasters) / len(paths)
        rasters.append(reading.read_scaled(path, options, images.decode))
    joined = tiles.mosaic(rasters) if len(rasters) > 1 else None
    files = [(paths[0], joined)] if joined else list(zip(paths, rasters, strict=True))
    for path, raster in files:
        share = 0.6 / len(files)
        adding = _adding(scene, collection, path, raster, options, notes)
        terrains.append(
            (yield from stage(adding, 0.4 + share * len(terrains), 0.4 + share * (len(terrains) + 1)))
        )
    return terrains, list(dict.fromkeys(notes))


def _tile(obj: Object) -> tiles.Tile:
    field = source.stored_field(obj.data)
    box = np.array([field.corner, np.add(field.corner, field.extent)])
    to_space = np.reshape(obj.data[_TO_SPACE], (2, 3))
    return tiles.Tile(obj.data[_SYSTEM], to_space, box, GridSurface(field, False).heights)


def _adding(
    scene: Scene, collection: Collection, path: Path, raster: Raster, options: ImportOptions, notes: list[str]
) -> Working[Object]:
    # A cell size of the user's own leaves the file's coordinates meaningless.
    place = None if options.cell_size else raster.place
    surveyed = [obj for obj in with_role(scene, TERRAIN.role) if _SYSTEM in obj.data and place]
    known = {_tile(obj): obj for obj in surveyed if TERRAIN.group(obj).shape == "IMPORTED"}
    name = path.name.split(".")[0]
    if home := tiles.neighbour_of(raster, list(known)):
        field, more = _beside(path, raster, options, home, list(known))
        obj = yield from _adding_like(scene, collection, name, field, known[home])
        to_space: Array | None = home.to_space
        more.append(f"Placed it beside '{known[home].name}'.")
    else:
        field, more = reading.field_of(path, raster, options)
        # Its z stays 0, so that world z is the elevation.
        obj = yield from adding_field(scene, collection, name, field, (*scene.cursor.location.xy, 0.0))
        obj.rotation_euler.z = raster.place.angle(raster.values.shape) if raster.place else 0.0
        to_space = place.to_ground(raster.values.shape) if place else None
    if place and to_space is not None:
        obj.data[_SYSTEM], obj.data[_TO_SPACE] = place.system.name, to_space.ravel().tolist()
    notes += more
    return obj


def _beside(
    path: Path, raster: Raster, options: ImportOptions, home: tiles.Tile, known: list[tiles.Tile]
) -> tuple[HeightField, list[str]]:
    """In the space of `home`, so that textures run on across the seam."""
    others = [tile for tile in known if np.array_equal(tile.to_space, home.to_space)]
    raster, box = tiles.reaching(raster, home, others)
    field, notes = reading.field_of(path, raster, options)
    return tiles.stitched(replace(field, corner=tuple(box[0].tolist())), others), notes


def _adding_like(
    scene: Scene, collection: Collection, name: str, field: HeightField, home: Object
) -> Working[Object]:
    """Moved and stretched as the user has `home`."""
    settings = TERRAIN.read(home)
    (size, height), (home_size, home_height) = map(
        source.natural_size, (field, source.stored_field(home.data))
    )
    options = {
        "size": size * settings.size / home_size,
        "height": height * (settings.height / home_height if home_height else 1.0),
        **{name: getattr(settings, name) for name in ("snow_line", "tile_size", "forest", "sea_depth")},
    }
    obj = yield from adding_field(scene, collection, name, field, home.location, **options)
    obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = (
        home.parent,
        home.matrix_parent_inverse,
        home.matrix_basis,
    )
    return obj
