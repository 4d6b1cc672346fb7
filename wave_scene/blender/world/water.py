"""What other parts need to know about the scene's water."""

from collections.abc import Iterable

from bpy.types import Object

from ..engine.frame import Frame


def loop_seconds(frame: Frame) -> float:
    """The loop of the scene's first water, which everything that moves by itself shares; 0 for none."""
    waters = frame.objects("WATER")
    return waters[0].wave_scene.water.loop_seconds if waters else 0.0


def first_ocean(waters: Iterable[Object]) -> Object | None:
    return next((obj for obj in waters if obj.wave_scene.water.kind == "OCEAN"), None)
