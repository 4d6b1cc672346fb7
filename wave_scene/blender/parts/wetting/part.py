"""The wetting part: it coats an object's materials, and tells them where the water is."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Material, Object, Scene

from ....core.settings import setting
from ...engine import problems
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import stock
from ...lib.nodes import Graph, Socket
from ...world import water
from ...world.bodies import buoyancy
from ...world.wetness import set_waterline, switch_off
from . import coat

# How high the band reaches: in metres, and in wave heights on what stands and on what rides the waves.
_LEAST_BAND, _STANDING_BAND, _RIDING_BAND = 0.05, 0.8, 0.16
_STEP = 0.02


@dataclass(frozen=True)
class WettingSettings:
    enabled: bool = setting(
        False,
        "Its materials have a wet band and the sky's haze",
        label="Wet and Hazy",
        rebuilds=True,
        is_late=True,
    )


@stock.material("Wave Scene Unpainted")
def _unpainted(graph: Graph) -> Socket:
    """As Blender shows an object with no material."""
    return graph.node("BsdfPrincipled").out


def materials_of(obj: Object) -> list[Material]:
    return [slot.material for slot in obj.material_slots if slot.material]


class Wetting(Part[WettingSettings]):
    name = "wetting"
    label = "Wet and Hazy"
    description = (
        "Give the selected objects' materials a wet band at the water and the sky's haze, or take them off"
    )
    icon = "MATFLUID"
    settings_type = WettingSettings
    phase = Phase.WATER_MESH

    def applies_to(self, obj: Object) -> bool:
        return obj.is_property_set("wave_scene") and obj.wave_scene.wetting.enabled

    def build(self, obj: Object, scene: Scene) -> None:
        slots = getattr(obj.data, "materials", None)
        if self.applies_to(obj):
            self.write(obj, self.read(obj))
            if slots is not None and not (len(slots) or obj.data.library):
                slots.append(_unpainted())
            for material in materials_of(obj):
                if not material.library:
                    coat.put_on(material)
            return
        problems.clear_part(obj, self.name)
        switch_off(obj)
        needed = {
            used for other in bpy.data.objects if self.applies_to(other) for used in materials_of(other)
        }
        for material in set(materials_of(obj)) - needed:
            coat.take_off(material)
        is_shared = any(other.data == obj.data and self.applies_to(other) for other in bpy.data.objects)
        if (
            slots
            and len(slots) == 1
            and slots[0]
            and stock.recipe_of(slots[0]) == _unpainted
            and not is_shared
        ):
            slots.clear()

    def animate(self, obj: Object, frame: Frame) -> None:
        x, y = np.array([frame.rest_matrix(obj).translation.xy]).T
        surface = next((surface for surface in water.surfaces(frame) if surface.covers(x, y)[0]), None)
        if surface is None:
            set_waterline(obj, None)
            return
        waterlines, carrier = frame.memo("waterlines", lambda: buoyancy().waterlines(frame)), obj
        while carrier and carrier not in waterlines:
            carrier = carrier.parent
        height = surface.sea.state.significant_height if surface.sea else 0.0
        band = round(height * (_RIDING_BAND if carrier else _STANDING_BAND) / _STEP) * _STEP + _LEAST_BAND
        set_waterline(obj, waterlines[carrier] if carrier else float(surface.levels(x, y)[0]), band)


WETTING = Wetting()
