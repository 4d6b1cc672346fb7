"""Properties, operators, panels and menus.

A module may have `classes`, `HANDLERS` as (event, function), and a `register` and `unregister` of its own.
"""

from typing import Any

import bpy

from ..blender.output.render import safety
from ..blender.scenes import handlers
from . import (
    add_parts,
    baking,
    exporting,
    floating,
    in_water,
    nodes,
    panels,
    properties,
    rendering,
    scenes,
    sky,
    terrain,
    water,
)

_MODULES: tuple[Any, ...] = (
    *(properties, add_parts, scenes, sky, nodes, panels, water, terrain, floating, in_water),
    *(handlers, rendering, safety, baking, exporting),
)


def register() -> None:
    if hasattr(bpy.types.Object, "wave_scene"):
        return
    for module in _MODULES:
        for cls in getattr(module, "classes", ()):
            bpy.utils.register_class(cls)
        for event, handler in getattr(module, "HANDLERS", ()):
            getattr(bpy.app.handlers, event).append(handler)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    if not hasattr(bpy.types.Object, "wave_scene"):
        return
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for event, handler in getattr(module, "HANDLERS", ()):
            getattr(bpy.app.handlers, event).remove(handler)
        for cls in reversed(getattr(module, "classes", ())):
            bpy.utils.unregister_class(cls)
