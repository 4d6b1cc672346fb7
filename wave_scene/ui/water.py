"""The water's own buttons."""

from bpy.types import Object, UILayout

classes = ()


def draw(layout: UILayout, obj: Object) -> None:
    pass
