"""From a bake of format 2, whose water had its colour and clarity only in a uniform."""

from bpy.types import Object

from ...parts.water import object_color, uniforms
from . import curves


def migrate(objects: list[Object]) -> None:
    for obj in objects:
        for curve in curves.ours(obj):
            if curve.data_path == f'["{uniforms.WATER_COLOR.name}"]':
                channel = curve.array_index
                keys = [
                    (point.co.x, object_color.recolored(obj, channel, point.co.y))
                    for point in curve.keyframe_points
                ]
                curves.play(obj, "color", channel, [keys])
