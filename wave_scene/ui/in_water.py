"""Make Obstacle, Wet and Hazy, and the panel for the user's own objects in the water."""

import contextlib

from bpy.props import BoolProperty
from bpy.types import Context, Object, Operator, Panel

from ..blender.engine import editing, registry
from ..blender.engine.frame import Frame
from ..blender.engine.problems import problem_of
from ..blender.engine.quiet import quietly
from ..blender.lib.datablocks import key_of
from ..blender.parts.floating import solids
from ..blender.parts.floating.members import SOLID_TYPES, members
from ..blender.parts.floating.obstacle import OBSTACLE
from ..blender.parts.floating.part import FLOATER
from ..blender.parts.particles.spray import SPRAY
from ..blender.parts.wetting.part import WETTING, WettingSettings, materials_of
from ..core.errors import WaveSceneError
from ..core.floating.settings import ObstacleSettings
from . import floating
from .operators import Action, in_object_mode, outermost, setting_arguments, tried
from .rows import draw_settings, draw_text
from .sidebar import SidebarPanel

_ARGUMENTS = {name: item for name, item in setting_arguments(ObstacleSettings).items() if name != "enabled"}


def _shows_faces(obj: Object, frame: Frame) -> bool:
    return any(member.type in SOLID_TYPES or member.instance_collection for member in members(obj, frame))


class WAVE_SCENE_OT_make_obstacle(Action, Operator):
    bl_idname = "wave_scene.make_obstacle"
    bl_label = "Make Obstacle"
    bl_description = OBSTACLE.description
    __annotations__ = _ARGUMENTS
    poll = classmethod(in_object_mode)

    def run(self, context: Context) -> None:
        scene, frame = context.scene, Frame(context.scene, context.evaluated_depsgraph_get())
        selected = [obj for obj in context.selected_objects if _shows_faces(obj, frame)]
        chosen = outermost([obj for obj in selected if not registry.part_of(obj)] or selected)
        if not chosen:
            raise WaveSceneError(
                "Nothing can stand in the water. Select a mesh, or a parent with mesh children."
            )
        settings = ObstacleSettings(enabled=True, **{name: getattr(self, name) for name in _ARGUMENTS})
        with quietly():
            with contextlib.ExitStack() as steps:
                for obj in chosen:
                    steps.enter_context(tried(OBSTACLE, obj, solids.discard))
                    try:
                        OBSTACLE.maintain(obj, frame)
                    except WaveSceneError as error:
                        raise WaveSceneError(f"'{obj.name}': {error}") from None
            for obj in chosen:
                OBSTACLE.write(obj, settings)
            SPRAY.offer(scene)
        editing.refresh(scene)


def _wettable(context: Context) -> list[Object]:
    """The selection with its children. Parts have their own wet band and haze."""
    family = (item for obj in context.selected_objects for item in (obj, *obj.children_recursive))
    return [
        obj
        for obj in dict.fromkeys(family)
        if obj.type in SOLID_TYPES and not (registry.part_of(obj) or key_of(obj))
    ]


class WAVE_SCENE_OT_make_wet(Action, Operator):
    bl_idname = "wave_scene.make_wet"
    bl_label = WETTING.label
    bl_description = WETTING.description
    poll = classmethod(in_object_mode)

    remove: BoolProperty(
        name="Remove", description="Take the wet band and the haze off again", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        chosen = [obj for obj in _wettable(context) if not self.remove or WETTING.applies_to(obj)]
        if not chosen:
            raise WaveSceneError("Nothing to change. Select meshes of your own.")
        with quietly():
            with contextlib.ExitStack() as steps:
                for obj in chosen:
                    steps.enter_context(tried(WETTING, obj, lambda _obj: None))
                    if not self.remove and (linked := [item for item in materials_of(obj) if item.library]):
                        raise WaveSceneError(
                            f"The material '{linked[0].name}' is linked. Make it local first."
                        )
            for obj in chosen:
                WETTING.write(obj, WettingSettings(enabled=not self.remove))
            for obj in chosen:
                WETTING.build(obj, context.scene)
        editing.refresh(context.scene)


class WAVE_SCENE_PT_floating(SidebarPanel, Panel):
    bl_label = "In the Water"
    bl_order = 3

    def draw(self, context: Context) -> None:
        obj, layout = context.object, self.layout
        floats, stands, is_wet = (bool(obj) and part.applies_to(obj) for part in (FLOATER, OBSTACLE, WETTING))
        layout.enabled = not ((floats or stands or is_wet) and obj.wave_scene.is_baked)
        column = layout.column(align=True)
        if not (floats or stands):
            column.operator("wave_scene.make_float", icon=FLOATER.icon)
            column.operator("wave_scene.make_obstacle", icon=OBSTACLE.icon)
        if obj and not is_wet:
            is_wet = any(map(WETTING.applies_to, obj.children))
        if not registry.part_of(obj):
            column.operator("wave_scene.make_wet", icon=WETTING.icon, depress=is_wet).remove = is_wet
        if (floats or stands) and (problem := problem_of(obj)):
            draw_text(layout, problem, "ERROR")
        if floats:
            floating.draw(layout, obj)
        if stands:
            draw_settings(layout, OBSTACLE.group(obj), ObstacleSettings)


classes = (WAVE_SCENE_OT_make_obstacle, WAVE_SCENE_OT_make_wet, WAVE_SCENE_PT_floating)
