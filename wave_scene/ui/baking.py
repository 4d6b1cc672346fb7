"""The Bake panel and its operators."""

import bpy
from bpy.types import Context, Operator, Panel

from ..blender.output.bake import channels, state
from ..core.errors import WaveSceneError
from .operators import Action, LongAction, Steps, in_object_mode
from .rows import draw_text
from .sidebar import SidebarPanel


class WAVE_SCENE_OT_bake(LongAction, Operator):
    """Record the frame range beside the .blend, so that it plays and renders without the add-on"""

    bl_idname = "wave_scene.bake"
    bl_label = "Bake"
    poll = classmethod(in_object_mode)

    def steps(self, context: Context) -> Steps:
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        yield from state.baking(context.scene, context.view_layer)
        self.report({"INFO"}, "Baked. Save the file to keep the bake.")


class WAVE_SCENE_OT_free_bake(Action, Operator):
    """Return to the live scene. The bake's files are deleted once no saved file plays from them"""

    bl_idname = "wave_scene.free_bake"
    bl_label = "Free Bake"
    poll = classmethod(in_object_mode)

    def run(self, context: Context) -> None:
        if not state.is_baked(context.scene):
            raise WaveSceneError("The scene is not baked.")
        if state.free(context.scene, context.view_layer):
            self.report({"INFO"}, "The bake's files go when you save, unless another file plays from them.")


class WAVE_SCENE_PT_bake(SidebarPanel, Panel):
    bl_label = "Bake"
    bl_order = 6
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        is_baked, marker = state.is_baked(scene), state.marker_of(scene)
        if stale := state.staleness(scene):
            draw_text(layout.box(), stale, "ERROR")
        elif marker:
            size = channels.size_text(marker["bytes"])
            draw_text(layout, f"Baked frames {marker['first']} to {marker['last']}: {size}", "CHECKMARK")
        if stale or not is_baked:
            size = channels.size_text(channels.most_bytes(scene))
            draw_text(layout, f"Frames {scene.frame_start} to {scene.frame_end}: up to {size}", "DISK_DRIVE")
        if not bpy.data.filepath:
            draw_text(layout, "The bake goes in a folder beside the .blend.")
            layout.operator("wm.save_as_mainfile", text="Save the File First", icon="FILE_TICK")
            return
        row = layout.row(align=True)
        row.operator("wave_scene.bake", text="Bake Again" if is_baked else "Bake", icon="REC")
        if is_baked:
            row.operator("wave_scene.free_bake", icon="X")


classes = (WAVE_SCENE_OT_bake, WAVE_SCENE_OT_free_bake, WAVE_SCENE_PT_bake)


def register() -> None:
    for event, handler in state.HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in state.HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
