"""Terrains from heightmaps and levels, and heightmaps from terrains."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Image, Object, Scene

from ....core.arrays import Array
from ....core.errors import WaveSceneError
from ....core.terrain.field import HeightField
from ....core.terrain.rasters import sampled
from ....core.terrain.settings import TerrainSettings
from ....core.terrain.steps import Working
from ....core.terrain.surfaces import GridSurface, TriangleSurface
from ....files import levels
from ....files.heightmaps import writing
from ...engine.frame import Frame
from ...lib import images, meshes, units
from ...world.ground import rendered_mesh, surface_of
from . import material, records, source
from .part import TERRAIN


def adding_field(
    scene: Scene, collection: Collection, name: str, field: HeightField, location: object, **options: object
) -> Working[Object]:
    size, height = source.natural_size(field)
    resolution = min(max(field.heights.shape), 2049)
    settings = TerrainSettings(shape="IMPORTED", size=size, height=height, resolution=resolution)
    mesh = bpy.data.meshes.new(name)
    source.store(mesh, field)
    return TERRAIN.creating(scene, collection, replace(settings, **options), location, mesh)


def adding_level_terrain(
    scene: Scene, collection: Collection, terrain: levels.LevelTerrain
) -> Working[Object]:
    """Without its collider, which cannot be taken back if a later terrain fails."""
    textures = {kind: _packed(path, is_data=kind == "typeMap") for kind, path in terrain.textures.items()}
    names = {
        key: textures[kind].name
        for key, kind in (("atlas", "tileMap"), ("type_map", "typeMap"))
        if kind in textures
    }
    options = {"diagonals": "ALTERNATING", "blend": "CLASSIC", "holes": True, **names}
    location = np.divide(terrain.location, units.metres(scene))
    obj = yield from adding_field(scene, collection, terrain.name, terrain.field, location, **options)
    if "kdMap" in textures and "tileMap" not in textures:
        obj.data.materials[0] = obj.data.materials[1] = material.draped(textures["kdMap"])
    return obj


def _packed(path: Path, *, is_data: bool) -> Image:
    image = images.load(path, is_data=is_data)
    image.pack()
    return image


def export_heightmap(obj: Object, frame: Frame, path: Path, engine: str, overwrite: bool) -> str:
    """Write the visible surface along the object's axes, at its scale and altitude. Returns the advice."""
    with rendered_mesh(obj, frame) as mesh:
        return _export_mesh(obj, mesh, frame, path, engine, overwrite)


def _export_mesh(
    obj: Object, mesh: bpy.types.Mesh, frame: Frame, path: Path, engine: str, overwrite: bool
) -> str:
    if not len(mesh.polygons):
        raise WaveSceneError(f"'{obj.name}' has no faces to export. Undo, or press Rebuild.")
    points, surface = meshes.read(mesh), surface_of(obj, frame)
    (west, south), (east, north) = points[:, :2].min(axis=0).tolist(), points[:, :2].max(axis=0).tolist()
    rows, columns = writing.shape_for(engine, records.spanned_shape(obj.data))
    x, y = (
        along.ravel()
        for along in np.meshgrid(np.linspace(west, east, columns), np.linspace(south, north, rows))
    )
    heights = surface.heights(x, y).reshape(rows, columns)
    matrix = frame.matrix(obj)
    scale = [abs(factor) for factor in matrix.to_scale()]
    cell = scale[0] * (east - west) / (columns - 1), scale[1] * (north - south) / (rows - 1)
    if np.isnan(heights).all() or not min(cell) > 0:
        raise WaveSceneError(f"'{obj.name}' covers no area seen from above. Check its scale and its mesh.")
    field = HeightField(heights * scale[2] + matrix.translation.z, cell, (0.0, 0.0))
    types = _types(obj, mesh, surface, x, y).reshape(rows, columns)
    written = writing.write_heightmap(
        path, field, types, obj.wave_scene.terrain.tile_count, images.encode, engine, overwrite=overwrite
    )
    return writing.advice(written, path.suffix)


def _types(
    obj: Object, mesh: bpy.types.Mesh, surface: GridSurface | TriangleSurface, x: Array, y: Array
) -> Array:
    """The type map as the material sees it: the paint, over what the terrain made."""
    if "type" not in mesh.attributes or not records.has_records(mesh):
        return np.zeros(len(x), np.float32)
    made, up, right = np.nan_to_num(surface.values([meshes.read(mesh, "type"), *records.places(mesh)], x, y))
    image = material.type_map_of(obj)
    if image is None or not image.size[0]:
        return made
    pixels, (rows, columns) = (
        np.pad(images.pixels_of(image), ((0, 1), (0, 1), (0, 0)), "edge"),
        records.grid_shape(obj.data),
    )
    row, column = up / (rows - 1) * image.size[1] - 0.5, right / (columns - 1) * image.size[0] - 0.5
    painted, amount = (sampled(pixels[..., channel], row, column) for channel in (0, -1))
    return made + (painted - made) * amount
