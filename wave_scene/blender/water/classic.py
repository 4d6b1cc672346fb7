"""Classic water as a mesh."""

from bpy.types import Object

from ...core.water.classic import ClassicWaterSettings
from ..frame import Frame


def build(obj: Object, settings: ClassicWaterSettings) -> None:
    pass


def animate(obj: Object, settings: ClassicWaterSettings, frame: Frame) -> None:
    pass
