"""From the floaters of format 3, whose `wake` set their foam too."""

from bpy.types import Object

from .part import FLOATER


def migrate(objects: list[Object]) -> None:
    for obj in filter(FLOATER.applies_to, objects):
        settings = FLOATER.group(obj)
        # A changed setting would make a bake stale.
        if settings.wake and not obj.wave_scene.is_baked:
            settings.wash = settings.wake
