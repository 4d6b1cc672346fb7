"""The sidebar's buttons for the parts, and the active part's settings."""

from bpy.types import Context, Panel

from ..blender.engine.linking import is_frozen
from ..blender.engine.problems import problem_of, refusal_of
from ..blender.scenes.registry import PARTS
from . import terrain, water
from .add_parts import active_part
from .rows import draw_settings, draw_text
from .sidebar import SidebarPanel

# What a part draws above its settings, as a function of the layout and the object.
_EXTRAS = {water.WATER.name: water.draw, terrain.TERRAIN.name: terrain.draw}


class WAVE_SCENE_PT_parts(SidebarPanel, Panel):
    bl_label = "Parts"
    bl_order = 1

    def draw(self, _context: Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for part in PARTS:
            grid.operator(f"wave_scene.add_{part.name}", text=part.label, icon=part.icon)


class WAVE_SCENE_PT_settings(SidebarPanel, Panel):
    bl_label = ""
    bl_order = 2

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_part(context) is not None

    def draw_header(self, context: Context) -> None:
        self.layout.label(text=context.object.name, icon=active_part(context).icon)

    def draw(self, context: Context) -> None:
        obj, part, layout = context.object, active_part(context), self.layout
        if obj.wave_scene.is_baked:
            draw_text(layout, "Baked. Free the bake to change it.", "LOCKED")
            layout.enabled = False
        if problem := problem_of(obj):
            box = layout.box()
            box.alert = True
            draw_text(box, problem, "ERROR")
            if is_frozen(obj):
                box.operator("wave_scene.fix_render", text="Make Local", icon="UNLINKED").check = "LINKED"
            else:
                box.operator("wave_scene.rebuild", icon="FILE_REFRESH")
        if refusal := refusal_of(obj):
            draw_text(layout.box(), refusal, "CANCEL")
        if part.name in _EXTRAS:
            _EXTRAS[part.name](layout, obj)
        draw_settings(layout, part.group(obj), part.settings_type)


classes = (WAVE_SCENE_PT_parts, WAVE_SCENE_PT_settings)
