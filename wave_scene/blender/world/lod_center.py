"""Where an endless ocean is finest."""

import math

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import smoothstep
from ..engine import motion_history, pose_offset
from ..engine.frame import Frame

# Half the horizontal field of view of a 60 mm and a 135 mm lens.
_NORMAL_LENS, _LONG_LENS = 0.29, 0.133
_FARTHEST = 3000.0


def followed(obj: Object, scene: Scene) -> Object | None:
    return obj.wave_scene.water.follow or scene.camera


def lod_center(obj: Object, frame: Frame, level: float) -> tuple[float, float]:
    """Under the camera; for a long lens, at the nearest water that it sees."""
    target = followed(obj, frame.scene) or obj
    # Vertices must not change lattice points while the shutter is open, or motion blur would smear them.
    is_blurred = frame.is_render and frame.scene.render.use_motion_blur
    if is_blurred or pose_offset.has_offset(target):
        matrix = motion_history.world_matrices(target, frame, np.array([frame.exposed_number]))[0]
        is_aimed = all(item.type == "FOLLOW_PATH" for item in target.constraints)
    else:
        matrix, is_aimed = np.array(frame.matrix(target)), True
    x, y, z = matrix[:3, 3].tolist()
    if target.type == "CAMERA" and target.data.type != "PANO" and is_aimed:
        camera = frame.evaluated(target).data
        half_view = 0.0 if camera.type == "ORTHO" else camera.angle / 2
        reach = float(smoothstep(_NORMAL_LENS, _LONG_LENS, half_view))
        east, north, up = (-matrix[:3, 2]).tolist()
        ahead = math.hypot(east, north)
        if reach > 0 and ahead > 1e-6:
            half_height = max(half_view * 9 / 16, 1e-3)
            dip = max(math.atan2(-up, ahead), 0.0) + half_height
            distance = reach * min(max(z - level, 0.0) / math.tan(dip), _FARTHEST)
            x, y = x + east / ahead * distance, y + north / ahead * distance
    return x, y


def pixel_angle(frame: Frame) -> float:
    """The angle that one rendered pixel spans."""
    camera, render = frame.scene.camera, frame.scene.render
    is_lens = camera and camera.type == "CAMERA" and camera.data.type == "PERSP"
    view = 2 * math.tan(frame.evaluated(camera).data.angle / 2) if is_lens else 0.72
    return view * 100 / (max(render.resolution_x, render.resolution_y) * render.resolution_percentage)
