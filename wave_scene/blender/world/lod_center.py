"""Where the viewer is, which is where an endless water is finest."""

import math

from bpy.types import Object

from ...core.arrays import smoothstep
from ..engine.frame import Frame

# Half the horizontal field of view of a 60 mm and a 135 mm lens.
_NORMAL_LENS, _LONG_LENS = 0.29, 0.133
_FARTHEST = 3000.0
# The width of a 50 mm lens's view over its distance.
_USUAL_VIEW = 0.72


def _half_view(camera: Object, frame: Frame) -> float:
    data = camera.data
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    return math.atan(sensor / 2 / frame.value(camera, "data.lens"))


def lod_center(target: Object, frame: Frame, level: float) -> tuple[float, float]:
    """Under `target`; for a camera with a long lens, at the nearest water that it sees."""
    # Vertices must not change lattice points within one picture, or motion blur would smear them.
    frame = frame.exposure
    matrix = frame.rest_matrix(target)
    x, y, z = matrix.translation[:]
    if target.type == "CAMERA" and target.data.type != "PANO":
        half_view = 0.0 if target.data.type == "ORTHO" else _half_view(target, frame)
        reach = float(smoothstep(_NORMAL_LENS, _LONG_LENS, half_view))
        east, north, up = -matrix.col[2].xyz
        ahead = math.hypot(east, north)
        if reach > 0 and ahead > 1e-6:
            half_height = max(half_view * 9 / 16, 1e-3)
            dip = max(math.atan2(-up, ahead), 0.0) + half_height
            distance = reach * min(max(z - level, 0.0) / math.tan(dip), _FARTHEST)
            x, y = x + east / ahead * distance, y + north / ahead * distance
    return x, y


def pixel_angle(frame: Frame) -> float:
    """The angle that one rendered pixel spans."""
    camera, render = frame.camera, frame.scene.render
    is_lens = camera and camera.type == "CAMERA" and camera.data.type == "PERSP"
    view = 2 * math.tan(_half_view(camera, frame)) if is_lens else _USUAL_VIEW
    return view * 100 / (max(render.resolution_x, render.resolution_y) * render.resolution_percentage)
