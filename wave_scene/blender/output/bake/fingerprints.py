"""Keys that change with whatever a bake was made from, and not with the frame or with names."""

import zlib
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ....core.settings import Setting, declarations
from ...engine import registry
from ...engine.frame import Frame
from ...engine.part import Part
from ...engine.sources import Sources
from ...lib import units
from ...lib.keyframes import is_animated

_RENDER_INPUTS = (
    *("use_motion_blur", "frame_map_old", "frame_map_new"),
    *("resolution_x", "resolution_y", "resolution_percentage"),
)
_BLUR_INPUTS = ("motion_blur_shutter", "motion_blur_position")
_CAMERA_INPUTS = ("type", "lens", "sensor_width", "sensor_height", "sensor_fit")


def parts_with_settings(obj: Object) -> list[Part[Any]]:
    """Those that it has now, and those that a setting could give it."""
    others = [part for part in registry.parts if not part.saved_id and declarations(part.settings_type)]
    return [*filter(None, [registry.part_of(obj)]), *others]


def _is_untouched(obj: Object, path: str, declared: Setting) -> bool:
    return not is_animated(obj, path) and np.allclose(obj.path_resolve(path), declared.default, atol=0)


def of_object(obj: Object, frame: Frame) -> str:
    sources = Sources(frame.scene).add_pose(obj).add_value(obj, "hide_render")
    for part in parts_with_settings(obj):
        for name, declared in declarations(part.settings_type).items():
            if not (declared.is_late and _is_untouched(obj, part.path + name, declared)):
                sources.add_value(obj, part.path + name)
    rendered = [frame.is_in_rendered_layer(obj)]
    for part in registry.parts_on(obj):
        for other, bone, has_mesh in part.inputs(obj, frame):
            sources.add_pose(other, bone)
            if has_mesh:
                sources.add_shape(other)
        for other in part.measured(obj, frame):
            sources.add_pose(other).add_shape(other).add_value(other, "hide_render")
            rendered.append(frame.is_in_rendered_layer(other))
    return f"{sources.key} {zlib.crc32(bytes(rendered))}"


def of_render(scene: Scene) -> str:
    sources = Sources(scene)
    for name in (*_RENDER_INPUTS, *(_BLUR_INPUTS if scene.render.use_motion_blur else ())):
        sources.add_value(scene, f"render.{name}")
    return f"{sources.key} {units.metres(scene)}"


def of_cameras(frame: Frame) -> str:
    sources = Sources(frame.scene)
    cuts = sorted(frame.cuts, key=lambda cut: cut[0])
    for camera in [camera for _, camera in cuts] or frame.cameras:
        sources.add_pose(camera)
        for name in _CAMERA_INPUTS if camera.type == "CAMERA" else ():
            sources.add_value(camera.data, name)
    return f"{sources.key} {[number for number, _ in cuts]}"
