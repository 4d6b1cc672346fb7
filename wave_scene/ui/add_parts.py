"""One `add_<part>` operator for each part, the Add menu, and Rebuild."""

from typing import Any

import bpy
from bpy.types import Context, Menu, Operator

from ..blender.engine import editing, registry
from ..blender.engine.part import Part, read_settings
from ..blender.parts.particles.spray import SPRAY
from ..blender.scenes.registry import PARTS
from ..core.settings import defaults_of_kind, following_kind
from . import terrain
from .operators import Action, in_object_mode, select_only, setting_arguments
from .rows import draw_settings


def active_part(context: Context) -> Part[Any] | None:
    return registry.part_of(context.object)


class _AddPart(Action):
    part: Part[Any]
    kind_before: str
    poll = classmethod(in_object_mode)

    def _follow_kind(self) -> None:
        """What was not given takes the default of the kind, and does so again in the redo panel."""
        settings = read_settings(self.part.settings_type, self)
        for name, value in following_kind(settings, self.kind_before).items():
            if self.kind_before or not self.properties.is_property_set(name):
                setattr(self, name, value)
        self.kind_before = settings.kind

    def run(self, context: Context) -> None:
        if hasattr(self, "kind_before"):
            self._follow_kind()
        settings = read_settings(self.part.settings_type, self)
        obj = editing.add(
            self.part, context.scene, context.collection, settings, context.scene.cursor.location
        )
        if self.part.brings_spray:
            SPRAY.offer(context.scene)
        select_only(context, obj)
        editing.refresh(context.scene)

    def draw(self, _context: Context) -> None:
        draw_settings(self.layout, self, self.part.settings_type)


def _add_operator(part: Part[Any]) -> type:
    members: dict[str, Any] = {
        "bl_idname": f"wave_scene.add_{part.name}",
        "bl_label": f"Add {part.label}",
        "bl_description": part.description,
        "part": part,
        "__annotations__": setting_arguments(part.settings_type),
    }
    if defaults_of_kind(part.settings_type, ""):
        members["__annotations__"]["kind_before"] = bpy.props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    mixins = terrain.ADD_MIXINS.get(part.name, ())
    return type(f"WAVE_SCENE_OT_add_{part.name}", (*mixins, _AddPart, Operator), members)


class WAVE_SCENE_OT_rebuild(Action, Operator):
    """Make the active part again from its settings, in place of any edits to its mesh"""

    bl_idname = "wave_scene.rebuild"
    bl_label = "Rebuild"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_part(context) is not None and in_object_mode(cls, context)

    def run(self, context: Context) -> None:
        editing.rebuild(context.object, context.scene)
        editing.refresh(context.scene)


class WAVE_SCENE_MT_add(Menu):
    bl_label = "Wave Scene"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_menu_enum(
            "wave_scene.add_water_scene", "preset", text="Water Scene", icon="WORLD"
        )
        self.layout.separator()
        for part in PARTS:
            self.layout.operator(f"wave_scene.add_{part.name}", text=part.label, icon=part.icon)


def _add_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.menu("WAVE_SCENE_MT_add", icon="MOD_OCEAN")


classes = (*map(_add_operator, PARTS), WAVE_SCENE_OT_rebuild, WAVE_SCENE_MT_add)


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(_add_menu_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(_add_menu_entry)
