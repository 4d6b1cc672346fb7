"""Asks before a sky takes the place of the user's world."""

from bpy.types import Context, Operator, UILayout

from ..blender.engine import editing
from ..blender.engine.part import with_role
from ..blender.parts.sky import world
from ..blender.parts.sky.part import SKY, notice_deletion
from .operators import Action
from .rows import draw_text


def _is_sky_hidden(context: Context) -> bool:
    return not world.is_sky_world(context.scene.world) and bool(with_role(context.scene, SKY.role))


class WAVE_SCENE_OT_use_sky_world(Action, Operator):
    """Show the sky in place of the scene's world, which stays in the file"""

    bl_idname = "wave_scene.use_sky_world"
    bl_label = "Use the Sky's World"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Needs a sky in a scene that shows another world")
        return _is_sky_hidden(context)

    def run(self, context: Context) -> None:
        world.install(context.scene)
        editing.refresh(context.scene)


def draw_offer(layout: UILayout, context: Context) -> None:
    if _is_sky_hidden(context):
        box = layout.box()
        draw_text(box, "Your own world is showing, so the sky gives only its sun.", "INFO")
        box.operator("wave_scene.use_sky_world", icon="WORLD")


classes = (WAVE_SCENE_OT_use_sky_world,)
HANDLERS = (("depsgraph_update_post", notice_deletion),)
