"""Where a terrain's heights come from: its settings, or an imported grid that its mesh keeps."""

import zlib

import numpy as np
from bpy.types import Mesh

from ....core.cache import Recent
from ....core.errors import WaveSceneError
from ....core.terrain.field import HeightField
from ....core.terrain.landscape import Landscape, generate, stretched, surveyed, with_sea_bed
from ....core.terrain.settings import TerrainSettings

_HEIGHTS = "_terrain_heights"
_LAYOUT = "_terrain_layout"
_HAS_SEA = "_terrain_has_sea"
_LEAST_SEA_SHARE = 0.02
_surveys: Recent[Landscape] = Recent(2)


def store(mesh: Mesh, field: HeightField) -> None:
    """Keep the whole grid, so that a triangle budget or another height loses nothing."""
    heights = np.ascontiguousarray(field.heights, np.float32)
    mesh[_HEIGHTS] = heights.ravel()
    mesh[_HAS_SEA] = bool((heights == 0).mean() > _LEAST_SEA_SHARE)
    mesh[_LAYOUT] = [
        float(value) for value in (*heights.shape, *field.cell, *field.corner, zlib.crc32(heights))
    ]


def stored_field(mesh: Mesh) -> HeightField:
    rows, columns, cell_x, cell_y, west, south, _ = mesh[_LAYOUT]
    heights = np.array(memoryview(mesh[_HEIGHTS]), np.float32).reshape(int(rows), int(columns))
    return HeightField(heights, (cell_x, cell_y), (west, south))


def has_flat_sea(mesh: Mesh, settings: TerrainSettings) -> bool:
    return settings.shape == "IMPORTED" and not settings.sea_depth and mesh.get(_HAS_SEA, False)


def natural_size(field: HeightField) -> tuple[float, float]:
    """The settings `size` and `height` that leave `field` as it is, rounded as their properties round."""
    relief = np.nanmax(field.heights) - np.nanmin(field.heights)
    return float(np.float32(max(field.extent))), float(np.float32(relief))


def landscape_of(mesh: Mesh, settings: TerrainSettings) -> Landscape:
    if settings.shape != "IMPORTED":
        return generate(settings)
    if _LAYOUT not in mesh:
        raise WaveSceneError(
            "This terrain has no imported heights. Use File > Import, or choose another shape."
        )
    landscape = _surveys.get(tuple(mesh[_LAYOUT]), lambda: surveyed(stored_field(mesh)))
    size, height = natural_size(landscape.field)
    landscape = stretched(landscape, settings.size / size, settings.height / height if height else 1.0)
    return with_sea_bed(landscape, settings.sea_depth) if settings.sea_depth else landscape
