"""The terrain's own buttons, and its entries in the File menu."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Menu, Object, Scene, UILayout

from ...blender.output.render import software_gl
from ...blender.parts.terrain import material
from ...blender.parts.terrain.part import TERRAIN
from . import files
from .adding import AddTerrain

classes = files.classes
# Classes mixed into a part's add operator, by part name.
ADD_MIXINS: dict[str, tuple[type, ...]] = {TERRAIN.name: (AddTerrain,)}


def draw(layout: UILayout, obj: Object) -> None:
    row = layout.row(align=True)
    row.operator("wave_scene.import_heightmap", text="Import", icon="IMPORT")
    row.operator("wave_scene.export_heightmap", text="Export", icon="EXPORT")
    layout.label(text=f"{len(obj.data.polygons):,} faces", icon="MESH_DATA")


def _import_entries(menu: Menu, _context: Context) -> None:
    menu.layout.operator("wave_scene.import_heightmap", text="Heightmap (.tif, .png, .hgt, .asc, …)")
    menu.layout.operator("wave_scene.import_level", text="Terrain Level (.xml)")


def _export_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("wave_scene.export_heightmap", text="Heightmap (.png, .r16, .exr)")


@persistent
def _before_save(*_arguments: Any) -> None:
    material.pack_painted()


@persistent
def _before_render(scene: Scene, *_arguments: Any) -> None:
    software_gl.prepare_render(scene)


HANDLERS = (("render_init", _before_render), ("save_pre", _before_save))


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_import_entries)
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
    bpy.types.TOPBAR_MT_file_import.remove(_import_entries)
