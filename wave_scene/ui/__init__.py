"""Properties, operators, panels and menus. A module has `classes`, and may have `(un)register`."""

from typing import Any

import bpy

from ..blender import handlers
from . import add_parts, baking, exporting, floating, panels, properties, rendering, scenes, terrain, water

_MODULES: tuple[Any, ...] = (
    *(properties, add_parts, scenes, panels, water, terrain, floating),
    *(rendering, baking, exporting, handlers),
)


def register() -> None:
    if hasattr(bpy.types.Object, "wave_scene"):
        return
    for module in _MODULES:
        for cls in getattr(module, "classes", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    if not hasattr(bpy.types.Object, "wave_scene"):
        return
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(getattr(module, "classes", ())):
            bpy.utils.unregister_class(cls)
