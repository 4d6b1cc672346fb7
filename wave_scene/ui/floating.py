"""Make Float, and the active floater's settings."""

import contextlib

from bpy.types import Context, Object, Operator, UILayout

from ..blender.engine import editing, registry
from ..blender.engine.frame import Frame
from ..blender.engine.quiet import quietly
from ..blender.parts.floating import grouping, hulls
from ..blender.parts.floating.obstacle import OBSTACLE
from ..blender.parts.floating.part import FLOATER
from ..blender.parts.floating.rest_pose import body_of
from ..blender.parts.particles.spray import SPRAY
from ..blender.world.water import Water
from ..core.errors import WaveSceneError
from ..core.floating.settings import FloaterSettings
from .operators import Action, in_object_mode, outermost, setting_arguments, tried
from .rows import draw_settings, draw_text

_ARGUMENTS = {
    name: item
    for name, item in setting_arguments(FloaterSettings).items()
    if name not in ("enabled", "floats_with")
}


def _tried(obj: Object) -> contextlib.AbstractContextManager[None]:
    return tried(FLOATER, obj, hulls.discard, floats_with="")


def _assemble(boats: dict[Object, list[Object]], frame: Frame) -> None:
    """Tie each hull's pieces to it and measure it; or else change nothing."""
    with contextlib.ExitStack() as steps:
        for hull, pieces in boats.items():
            steps.enter_context(_tried(hull))
            for piece in pieces:
                if not piece.library and grouping.can_adopt(hull, piece, frame):
                    steps.enter_context(grouping.adopted(hull, piece, frame))
                else:
                    steps.enter_context(_tried(piece))
                    FLOATER.group(piece).floats_with = hull
        assembled = Frame(frame.scene, frame.depsgraph)
        for hull in boats:
            try:
                FLOATER.measure(hull, assembled)
            except WaveSceneError as error:
                raise WaveSceneError(f"'{hull.name}': {error}") from None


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
        chosen = outermost(selected)
        if not chosen:
            raise WaveSceneError("Nothing to float. Select a mesh, or a parent with mesh children.")
        scene, values = context.scene, {name: getattr(self, name) for name in _ARGUMENTS}
        settings, frame = (
            FloaterSettings(enabled=True, **values),
            Frame(scene, context.evaluated_depsgraph_get()),
        )
        with quietly():
            boats = grouping.boats(chosen, frame)
            _assemble(boats, frame)
            for hull in boats:
                FLOATER.write(hull, settings)
                if OBSTACLE.applies_to(hull):
                    OBSTACLE.group(hull).enabled = False
                    OBSTACLE.build(hull, scene)
            SPRAY.offer(scene)
            editing.maintain(Frame(scene))
        if count := sum(map(len, boats.values())):
            names = ", ".join(f"'{hull.name}'" for hull, pieces in boats.items() if pieces)
            self.report(
                {"INFO"}, f"{count} more {'objects float' if count > 1 else 'object floats'} with {names}"
            )
        editing.refresh(context.scene)
        if not frame.carrying(Water):
            self.report({"INFO"}, "It will float once the scene has water")


def draw(layout: UILayout, obj: Object) -> None:
    if FLOATER.group(obj).floats_with:
        layout.use_property_split = True
        for name in ("enabled", "floats_with"):
            layout.prop(FLOATER.group(obj), name)
        return
    if body := body_of(obj):
        afloat = f"draft {body.draft:.2f} m, bobs every {body.heave_period:.1f} s"
        draw_text(layout.box(), f"{body.mass:,.0f} kg, {'sinks' if body.sinks else afloat}")
    draw_settings(layout, FLOATER.group(obj), FloaterSettings)


classes = (WAVE_SCENE_OT_make_float,)
