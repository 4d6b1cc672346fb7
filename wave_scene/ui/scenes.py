"""The picker of presets, Add Water Scene, and saving a scene as a preset."""

import math
import zlib
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Area, Context, Event, Operator, Panel

from ..blender.engine.part import NO_ROLE, role_of
from ..blender.lib import units
from ..blender.parts.water.part import WATER
from ..blender.scenes import cameras, preset_library, presets
from ..core.cache import cached
from ..core.errors import WaveSceneError
from . import nodes, sky
from .operators import Action, in_object_mode, select_only
from .rows import draw_text
from .sidebar import SidebarPanel

_thumbnails: Any = None
# Blender does not keep the strings of a dynamic enum alive.
_items: list[tuple[Any, ...]] = []


@cached(1024)
def _description(path: Path, _modified: int) -> str:
    try:
        return preset_library.load_preset(path).shot.description
    except (WaveSceneError, OSError) as error:
        return str(error)


def _thumbnail(preset: Path) -> int | str:
    for path in (preset.with_suffix(".jpg"), preset.with_suffix(".png")):
        if str(path) in _thumbnails:
            return _thumbnails[str(path)].icon_id
        if path.is_file():
            return _thumbnails.load(str(path), str(path), "IMAGE").icon_id
    return "WORLD"


def _preset_items(_owner: Any, _context: Context | None) -> list[tuple[Any, ...]]:
    """The first is the default. Numbers follow names, so that a choice stays put when presets are added."""
    items = [
        (
            name,
            name.replace("_", " ").title() if name.islower() else name,
            _description(path, path.lstat().st_mtime_ns),
            _thumbnail(path),
            index and zlib.crc32(name.encode()) % 2**24 + 1,
        )
        for index, (name, path) in enumerate(preset_library.preset_paths().items())
    ]
    if items != _items:
        _items[:] = items
    return _items


def _look_through_camera(context: Context) -> None:
    views = [area for area in context.screen.areas if area.type == "VIEW_3D"] if context.screen else []
    for area in [context.area] if context.area in views else views:
        space = area.spaces.active
        if space.shading.type != "RENDERED":
            space.shading.type = "MATERIAL"
        space.shading.use_scene_world = space.shading.use_scene_lights = True
        space.clip_start = max(space.clip_start, cameras.CLIP_START / units.metres(context.scene))
        space.clip_end = max(space.clip_end, cameras.CLIP_END / units.metres(context.scene))
        # These would be drawn all over the sea.
        overlay = space.overlay
        overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
        overlay.show_relationship_lines = overlay.show_extras = False
        space.use_local_camera = False
        space.region_3d.view_perspective = "CAMERA"
        _fit_beside_sidebar(area)


def _fit_beside_sidebar(area: Area) -> None:
    widths = {region.type: region.width for region in area.regions}
    covered = widths["UI"] / widths["WINDOW"] if widths["WINDOW"] >= area.width - 2 > 0 else 0.0
    share = 0.84 * max(1 - covered, 0.3)
    view = area.spaces.active.region_3d
    # Blender shows the camera's frame at (√2 + zoom / 50)² / 4 of the view's width.
    view.view_camera_zoom = 50 * (2 * math.sqrt(share) - math.sqrt(2))
    view.view_camera_offset = (covered / (4 * share), 0.0)


class WAVE_SCENE_OT_add_water_scene(Action, Operator):
    """Add a finished, animated scene in a new collection, and look through its camera"""

    bl_idname = "wave_scene.add_water_scene"
    bl_label = "Add Water Scene"
    poll = classmethod(in_object_mode)

    preset: EnumProperty(
        name="Preset",
        description="A bundled preset or one of your own",
        items=_preset_items,
        options={"SKIP_SAVE"},
    )
    filepath: StringProperty(
        name="File",
        description="A preset file to use in place of the named one",
        subtype="FILE_PATH",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def run(self, context: Context) -> None:
        preset = preset_library.load_preset(
            Path(bpy.path.abspath(self.filepath)) if self.filepath else self.preset
        )
        collection, notes = presets.add_preset(context.scene, preset)
        parts = [obj for obj in collection.objects if role_of(obj) != NO_ROLE]
        if parts:
            # Active for its settings, but with no outline across the picture.
            select_only(context, min(parts, key=lambda obj: role_of(obj) != WATER.role))
            context.view_layer.objects.active.select_set(False)
        _look_through_camera(context)
        if notes:
            self.report({"INFO"}, " ".join(notes))


class WAVE_SCENE_OT_save_preset(Action, Operator):
    """Save the scene's parts, camera and frame range as a preset of your own"""

    bl_idname = "wave_scene.save_preset"
    bl_label = "Save as Preset"
    bl_options = {"REGISTER"}

    name: StringProperty(name="Name", description="The preset's name, and its file's", default="My Scene")
    summary: StringProperty(name="Description", description="One line, for the picker")
    overwrite: BoolProperty(
        name="Overwrite", description="Replace your preset of the same name", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, _event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        context.view_layer.update()
        preset, lost = presets.capture_preset(context.scene, self.name.strip(), self.summary)
        path = preset_library.save_preset(preset, overwrite=self.overwrite)
        context.window_manager.wave_scene_preset = path.stem
        if lost:
            self.report({"WARNING"}, f"Saved {path}, without what a preset cannot hold: {', '.join(lost)}")
        else:
            self.report(
                {"INFO"}, f"Saved {path}, with settings and places, and no edits to meshes or materials"
            )


class WAVE_SCENE_PT_scenes(SidebarPanel, Panel):
    bl_label = "Scenes"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, manager = self.layout, context.window_manager
        chosen = manager.wave_scene_preset
        column = layout.column(align=True)
        column.template_icon_view(manager, "wave_scene_preset", show_labels=True, scale=6.0, scale_popup=7.0)
        column.prop(manager, "wave_scene_preset", text="")
        row = layout.row()
        row.scale_y = 1.8
        button = row.operator("wave_scene.add_water_scene", icon="MOD_OCEAN")
        if chosen:
            button.preset = chosen
            draw_text(layout, next(item[2] for item in _items if item[0] == chosen))
        sky.draw_offer(layout, context)
        nodes.draw_offer(layout)
        row = layout.row(align=True)
        row.operator("wave_scene.save_preset", icon="FILE_TICK")
        if (folder := preset_library.user_folder()).is_dir():
            row.operator("wm.path_open", text="", icon="FILE_FOLDER").filepath = str(folder)


classes = (WAVE_SCENE_OT_add_water_scene, WAVE_SCENE_OT_save_preset, WAVE_SCENE_PT_scenes)


def register() -> None:
    global _thumbnails
    _thumbnails = bpy.utils.previews.new()
    bpy.types.WindowManager.wave_scene_preset = EnumProperty(
        name="Preset", description="The scene to add", items=_preset_items
    )


def unregister() -> None:
    del bpy.types.WindowManager.wave_scene_preset
    bpy.utils.previews.remove(_thumbnails)
