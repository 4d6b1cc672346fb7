"""A preset's camera, to and from a Blender camera."""

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ...core.arrays import Vector3
from ...files.presets import CameraSettings
from ..lib.datablocks import key_of, stamp

# Past the corners of an ocean that reaches 200 km.
CLIP_END = 300_000.0
# Any nearer, and distant shores flicker in a 24-bit depth buffer.
CLIP_START = 0.3
_SENSOR_WIDTH = 36.0
_RIG = "camera rig"


def add_camera(
    collection: Collection,
    settings: CameraSettings,
    target: Vector3 | None,
    followed: Object | None,
    metres: float,
) -> Object:
    """With `followed`, the location, rotation and target are relative to its place and heading."""
    data = bpy.data.cameras.new("Wave Camera")
    data.lens, data.clip_start, data.clip_end = settings.lens, CLIP_START / metres, CLIP_END / metres
    data.dof.use_dof = settings.focus_distance > 0
    # Blender takes the aperture's size in metres for a size in units.
    data.dof.aperture_fstop, data.display_size = settings.f_stop * metres, 1 / metres
    if data.dof.use_dof:
        data.dof.focus_distance = settings.focus_distance / metres
    camera = stamp(bpy.data.objects.new("Wave Camera", data), "camera")
    camera.location, camera.rotation_euler = Vector(settings.location) / metres, settings.rotation
    if target:
        camera.rotation_euler = (
            (Vector(settings.location) - Vector(target)).to_track_quat("Z", "Y").to_euler()
        )
    collection.objects.link(camera)
    if followed:
        camera.parent = _add_rig(collection, followed)
    return camera


def _add_rig(collection: Collection, followed: Object) -> Object:
    rig = stamp(bpy.data.objects.new("Wave Camera Rig", None), _RIG)
    collection.objects.link(rig)
    rig.constraints.new("COPY_LOCATION").target = followed
    heading = rig.constraints.new("COPY_ROTATION")
    heading.target = followed
    heading.use_x = heading.use_y = False
    return rig


def followed_by(camera: Object) -> Object | None:
    rig = camera.parent
    return getattr(rig.constraints[0], "target", None) if key_of(rig) == _RIG and rig.constraints else None


def capture_camera(camera: Object, followed: Object | None, metres: float) -> CameraSettings:
    data, matrix = camera.data, camera.matrix_world
    focus_distance = data.dof.focus_distance
    if data.dof.focus_object:
        focus_distance = abs(
            (matrix.normalized().inverted() @ data.dof.focus_object.matrix_world).translation.z
        )
    if followed:
        matrix = camera.matrix_local
    return CameraSettings(
        location=(matrix.translation * metres)[:],
        rotation=matrix.to_euler()[:],
        lens=data.lens * _SENSOR_WIDTH / data.sensor_width,
        focus_distance=focus_distance * metres if data.dof.use_dof else 0.0,
        f_stop=data.dof.aperture_fstop / metres,
        follow=followed.name if followed else "",
    )
