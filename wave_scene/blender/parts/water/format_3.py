"""Gives the oceans of format 3 the attributes for breakers and an impact's rings, and their backdrop."""

from bpy.types import Object

from . import attributes, quality
from .part import WATER


def migrate(objects: list[Object]) -> None:
    for obj in objects:
        if WATER.applies_to(obj) and WATER.is_ocean(obj):
            for owner in filter(None, (obj, quality.render_twin(obj))):
                attributes.add_attributes(owner.data)
            if not obj.library:
                quality.paint_backdrop(obj)
