"""The water part, of every kind."""

from bpy.types import Object, Scene

from ...core.water.settings import WaterSettings
from .. import meshes
from ..frame import Frame
from ..part import Part
from . import classic


class Water(Part[WaterSettings]):
    name = "water"
    label = "Water"
    description = "Add an ocean or one of the classic water surfaces"
    icon = "MOD_OCEAN"
    settings_type = WaterSettings
    writes_mesh = True

    def build(self, obj: Object, scene: Scene) -> None:
        meshes.lock_interface(scene)
        classic.build(obj, self.read(obj))

    def animate(self, obj: Object, frame: Frame) -> None:
        classic.animate(obj, frame.settings(self, obj), frame)


WATER = Water()
