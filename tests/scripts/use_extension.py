"""Turns the installed extension off and on, and renders with it in the background."""

import sys

import bpy

NAME = "bl_ext.user_default.wave_scene"


def descendants(cls):
    return [child for direct in type.__subclasses__(cls) for child in (direct, *descendants(direct))]


def traces():
    """All that Blender holds of the add-on."""
    classes = [cls for cls in descendants(bpy.types.bpy_struct) if getattr(cls, "is_registered", False)]
    handlers = [item for items in bpy.app.handlers if isinstance(items, list) for item in items]
    entries = [item for cls in classes for item in getattr(getattr(cls, "draw", None), "_draw_funcs", ())]
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager)
    names = [item.identifier for owner in owners for item in owner.bl_rna.properties]
    properties = [name for name in names if "wave_scene" in name]
    ours = [item.__qualname__ for item in (*classes, *handlers, *entries) if item.__module__.startswith(NAME)]
    return sorted([*ours, *properties, *dir(bpy.ops.wave_scene)])


assert not traces()
bpy.ops.preferences.addon_enable(module=NAME)
enabled = traces()
assert {"WAVE_SCENE_PT_render", "_on_frame", "_add_menu_entry", "wave_scene"} <= set(enabled)
bpy.ops.preferences.addon_disable(module=NAME)
assert not traces(), traces()
bpy.ops.preferences.addon_enable(module=NAME)
assert traces() == enabled

import tifffile  # noqa: E402

assert tifffile.__file__.startswith(bpy.utils.user_resource("EXTENSIONS"))

bpy.ops.wave_scene.add_water_scene(preset="classic")
scene = bpy.context.scene
scene.frame_start, scene.frame_end = 1, 2
scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising = 1, False
scene.render.resolution_percentage = 3
scene.render.filepath = sys.argv[-1]
# The preferences were not saved, so the other Blender starts with the extension off.
bpy.ops.wave_scene.render_in_background()
