"""The ocean's Beaufort picker and its read-out."""

import bpy
from bpy.types import Context, Menu, Object, Operator, UILayout

from ..blender.engine import editing
from ..blender.engine.frame import Frame
from ..blender.engine.part import role_of
from ..blender.engine.quiet import quietly
from ..blender.parts.water.part import WATER
from ..blender.world import atmosphere
from ..core.water.spectrum import BEAUFORT, SeaState, beaufort
from .operators import Action

_FORCES = (
    *(
        "Calm",
        "Light Air",
        "Light Breeze",
        "Gentle Breeze",
        "Moderate Breeze",
        "Fresh Breeze",
        "Strong Breeze",
    ),
    *("Near Gale", "Gale", "Strong Gale", "Storm", "Violent Storm", "Hurricane"),
)


class WAVE_SCENE_OT_set_beaufort(Action, Operator):
    """Set the active ocean's wind speed and fetch from the Beaufort scale"""

    bl_idname = "wave_scene.set_beaufort"
    bl_label = "Beaufort"

    force: bpy.props.IntProperty(
        name="Force", description="The force, from 0 to 12", min=0, max=12, default=4
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an ocean first")
        return role_of(context.object) == WATER.role and WATER.group(context.object).kind != "POOL"

    def run(self, context: Context) -> None:
        water = WATER.group(context.object)
        with quietly():
            water.wind_speed, water.fetch = beaufort(self.force)
        editing.refresh(context.scene)


class WAVE_SCENE_MT_beaufort(Menu):
    """Set the wind speed and fetch from the Beaufort scale"""

    bl_label = "Beaufort"

    def draw(self, _context: Context) -> None:
        for force, (name, (wind, _)) in enumerate(zip(_FORCES, BEAUFORT, strict=True)):
            self.layout.operator(
                "wave_scene.set_beaufort", text=f"{force}: {name}, {wind:g} m/s"
            ).force = force


def draw(layout: UILayout, obj: Object) -> None:
    settings = WATER.read(obj)
    if settings.kind != "OCEAN":
        return
    state = SeaState.of(settings, atmosphere.weather(Frame(bpy.context.scene)))
    force = min(range(len(BEAUFORT)), key=lambda force: abs(BEAUFORT[force][0] - state.wind_speed))
    column = layout.column(align=True)
    column.menu("WAVE_SCENE_MT_beaufort", text=f"Beaufort {force}: {_FORCES[force]}")
    column.box().label(text=f"Waves {state.significant_height:.2f} m high, every {state.peak_period:.1f} s")


classes = (WAVE_SCENE_OT_set_beaufort, WAVE_SCENE_MT_beaufort)
