"""Offers a release's new nodes for the materials and groups that the user has edited."""

from bpy.types import Context, Operator, UILayout

from ..blender.lib import stock
from .operators import Action
from .rows import draw_text


class WAVE_SCENE_OT_use_new_nodes(Action, Operator):
    """Give the Wave Scene nodes that you edited this release's, and keep your edits in copies"""

    bl_idname = "wave_scene.use_new_nodes"
    bl_label = "Use the New Nodes"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        cls.poll_message_set("All of Wave Scene's nodes in this file are up to date")
        return bool(stock.held_back())

    def run(self, _context: Context) -> None:
        if kept := stock.replace_edits():
            self.report({"INFO"}, f"Your edits are kept in {', '.join(kept)}")


def draw_offer(layout: UILayout) -> None:
    if held_back := stock.held_back():
        box = layout.box()
        names = ", ".join(f"'{block.name}'" for block in held_back)
        draw_text(box, f"To keep your edits, these still have their old nodes: {names}.", "INFO")
        box.operator("wave_scene.use_new_nodes", icon="NODETREE")


classes = (WAVE_SCENE_OT_use_new_nodes,)
