"""The Export panel and its operators."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Menu, Operator, Panel, UILayout

from ..blender.engine.part import role_of
from ..blender.output.export import gltf, loop, terrain
from ..blender.parts.terrain.part import TERRAIN
from ..blender.parts.water.part import WATER
from .operators import Action, LongAction, Steps, in_object_mode
from .sidebar import SidebarPanel


class _GltfExport:
    """Exports the active object, if it has `role`."""

    bl_options = {"REGISTER"}
    role: str
    filepath: StringProperty(
        name="File Path", description="The .glb file", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )
    filter_glob: StringProperty(default=f"*{gltf.SUFFIX}", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        if role_of(context.object) != cls.role:
            cls.poll_message_set(f"Select the {cls.role.lower()} first")
            return False
        return in_object_mode(cls, context)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        self.filepath = self.filepath or bpy.path.clean_name(context.object.name) + gltf.SUFFIX
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: Context) -> bool:
        """The file browser calls this as the name is typed."""
        typed = self.filepath
        if Path(typed).name and not typed.endswith(("/", "\\")):
            self.filepath = bpy.path.ensure_ext(typed, gltf.SUFFIX)
        return self.filepath != typed

    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))


class WAVE_SCENE_OT_export_water_loop(_GltfExport, LongAction, Operator):
    """Write one loop of the active water and its floaters to glTF, as morph targets and keyframes"""

    bl_idname = "wave_scene.export_water_loop"
    bl_label = "Export Water Loop"
    role = WATER.role
    poses_per_second: FloatProperty(
        name="Poses per Second",
        description="Morph targets for each second of the loop. More follow small waves, and cost space",
        default=12.0,
        min=1.0,
        max=60.0,
    )

    def execute(self, context: Context) -> set[str]:
        return self.start(context) if self.options.is_invoke else Action.execute(self, context)

    def steps(self, context: Context) -> Steps:
        path = self.path()
        floating = yield from loop.exporting(
            context.object, context.scene, context.view_layer, path, self.poses_per_second
        )
        self.report({"INFO"}, f"Wrote {path.name}, with {floating} floating objects.")


class WAVE_SCENE_OT_export_terrain(_GltfExport, Action, Operator):
    """Write the active terrain to glTF, with its colour baked to a texture"""

    bl_idname = "wave_scene.export_terrain"
    bl_label = "Export Terrain"
    role = TERRAIN.role
    texture_size: IntProperty(
        name="Texture Size", description="Pixels a side", default=2048, min=16, max=8192, subtype="PIXEL"
    )

    def run(self, context: Context) -> None:
        terrain.export(context.object, context.scene, self.path(), self.texture_size)
        self.report({"INFO"}, f"Wrote {self.path().name}.")


def _draw_gltf_exports(layout: UILayout, prefix: str = "") -> None:
    layout.operator("wave_scene.export_water_loop", text=f"{prefix}Water Loop (.glb)")
    layout.operator("wave_scene.export_terrain", text=f"{prefix}Terrain (.glb)")


def _draw_menu(menu: Menu, _context: Context) -> None:
    _draw_gltf_exports(menu.layout, "Wave Scene ")


class WAVE_SCENE_PT_export(SidebarPanel, Panel):
    bl_label = "Export"
    bl_order = 7
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: Context) -> None:
        column = self.layout.column(align=True)
        if bpy.app.build_options.alembic:
            column.operator("wm.alembic_export", text="Animation (.abc)")
        if bpy.app.build_options.usd:
            column.operator("wm.usd_export", text="Animation (.usd)").export_animation = True
        _draw_gltf_exports(column)


classes = (WAVE_SCENE_OT_export_water_loop, WAVE_SCENE_OT_export_terrain, WAVE_SCENE_PT_export)


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_draw_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_draw_menu)
