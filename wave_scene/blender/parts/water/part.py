"""The water part, of every kind."""

from bpy.types import Object, Scene

from ....core.water.settings import WaterSettings
from ...engine.frame import Frame
from ...engine.part import Part
from ...lib import meshes
from . import classic, ocean, quality


class Water(Part[WaterSettings]):
    name = "water"
    label = "Water"
    description = "Add an ocean or one of the classic water surfaces"
    icon = "MOD_OCEAN"
    settings_type = WaterSettings
    writes_mesh = True

    def build(self, obj: Object, scene: Scene) -> None:
        meshes.lock_interface(scene)
        settings = self.read(obj)
        if settings.kind == "OCEAN":
            ocean.build(obj, settings, scene)
        else:
            quality.remove(obj)
            classic.build(obj, settings)

    def maintain(self, obj: Object, scene: Scene) -> None:
        if self.group(obj).kind == "OCEAN":
            ocean.maintain(obj, self.read(obj), scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        if self.group(obj).kind == "OCEAN":
            ocean.animate(obj, frame)
        else:
            classic.animate(obj, frame.settings(self, obj), frame)


WATER = Water()
