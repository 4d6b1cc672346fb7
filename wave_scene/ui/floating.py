"""Make Float, and the active floater's settings."""

from dataclasses import replace

from bpy.types import Context, Object, Operator, Panel

from ..blender.engine import editing, registry
from ..blender.engine.frame import Frame
from ..blender.engine.part import check_format
from ..blender.engine.problems import problem_of
from ..blender.engine.quiet import quietly
from ..blender.parts.floating import hulls
from ..blender.parts.floating.part import FLOATER
from ..blender.parts.floating.rest_pose import body_of
from ..blender.world.water import Water
from ..core.errors import WaveSceneError
from ..core.floating.settings import FloaterSettings
from .operators import Action, in_object_mode, setting_arguments
from .rows import draw_settings, draw_text
from .sidebar import SidebarPanel

_ARGUMENTS = {name: item for name, item in setting_arguments(FloaterSettings).items() if name != "enabled"}


def _rides_on(obj: Object, chosen: list[Object]) -> bool:
    return obj.parent is not None and (obj.parent in chosen or _rides_on(obj.parent, chosen))


class WAVE_SCENE_OT_make_float(Action, Operator):
    bl_idname = "wave_scene.make_float"
    bl_label = "Make Float"
    bl_description = FLOATER.description
    __annotations__ = _ARGUMENTS
    poll = classmethod(in_object_mode)

    def run(self, context: Context) -> None:
        selected = [
            obj for obj in context.selected_objects if all(part.can_float for part in registry.parts_on(obj))
        ]
        chosen = [obj for obj in selected if not _rides_on(obj, selected)]
        if not chosen:
            raise WaveSceneError("Nothing to float. Select a mesh, or a parent with mesh children.")
        frame = Frame(context.scene, context.evaluated_depsgraph_get())
        with quietly():
            for obj in chosen:
                try:
                    if obj.library:
                        raise WaveSceneError("It is linked from another file. Make it local first.")
                    check_format(obj)
                    FLOATER.measure(obj, frame)
                except WaveSceneError as error:
                    for other in chosen:
                        if not FLOATER.applies_to(other):
                            hulls.discard(other)
                    raise WaveSceneError(f"'{obj.name}': {error}") from None
            for obj in chosen:
                values = {name: getattr(self, name) for name in _ARGUMENTS}
                FLOATER.make_float(obj, context.scene, replace(FloaterSettings(enabled=True), **values))
        editing.refresh(context.scene)
        if not frame.carrying(Water):
            self.report({"INFO"}, "It will float once the scene has water")


class WAVE_SCENE_PT_floating(SidebarPanel, Panel):
    bl_label = "Floating"
    bl_order = 3

    def draw(self, context: Context) -> None:
        obj, layout = context.object, self.layout
        if not obj or not FLOATER.applies_to(obj):
            layout.operator("wave_scene.make_float", icon=FLOATER.icon)
            return
        layout.enabled = not obj.wave_scene.is_baked
        if problem := problem_of(obj):
            draw_text(layout, problem, "ERROR")
        elif body := body_of(obj):
            afloat = f"draft {body.draft:.2f} m, bobs every {body.heave_period:.1f} s"
            draw_text(layout.box(), f"{body.mass:,.0f} kg, {'sinks' if body.sinks else afloat}")
        draw_settings(layout, FLOATER.group(obj), FloaterSettings)


classes = (WAVE_SCENE_OT_make_float, WAVE_SCENE_PT_floating)
