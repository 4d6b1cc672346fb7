"""A four-wheel-drive car. Its transform is where it starts, and its drive is keyframed on top of that."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Euler, Matrix

from ....core.arrays import Array
from ....core.cache import Recent
from ....core.errors import WaveSceneError
from ....core.settings import setting
from ....core.terrain import buggy
from ...engine import caches
from ...engine.frame import Frame, OtherFrame
from ...engine.part import Input, Part, Phase
from ...lib import helper_objects, keyframes, meshes
from ...lib.datablocks import scratch
from ...world import ground
from . import drive, looks

_DRIVEN_PATHS = ("delta_location", "delta_rotation_euler")
_DRIVE = "wave_scene_drive"
_WHEELS = ("Rear Left Wheel", "Front Left Wheel", "Rear Right Wheel", "Front Right Wheel")
_LONGEST_SECONDS = 600
# In the car's own metres a second. Any faster, and a wheel would turn half a circle between two poses.
_TOP_SPEED = 36.0
_TRAIL_POINTS = 200


@dataclass(frozen=True)
class CarSettings:
    speed: float = setting(
        9.0, "How fast the motors drive it along its +Y axis", unit="m/s", min=-30.0, max=30.0, rebuilds=True
    )
    softness: float = setting(0.5, "How far the springs give under its weight", unit="factor", rebuilds=True)


_grounds_unchanged: Recent[bool] = caches.recent(64)


class Car(Part[CarSettings]):
    name = "car"
    label = "Car"
    description = "Add a car that drives over the terrain, on rigid bodies and motors"
    icon = "AUTO"
    settings_type = CarSettings
    saved_id = 9
    phase = Phase.BODIES
    own_curves = _DRIVEN_PATHS

    def build(self, obj: Object, scene: Scene) -> None:
        """Stand the car on the ground and record its drive, so that any frame can be rendered by itself."""
        # Blender may not have evaluated a hidden ground, or one that a script has just moved.
        frame, settings = OtherFrame(Frame(scene), scene.frame_current_final), self.read(obj)
        seconds = (scene.frame_end + 1 - scene.frame_start) / frame.fps
        if seconds > _LONGEST_SECONDS:
            raise WaveSceneError(
                f"A drive lasts {_LONGEST_SECONDS // 60} minutes at most. Shorten the scene."
            )
        start = _start_of(obj, frame)
        place, turn, scales = start.decompose()
        if not 0.01 <= min(scales[:]) > 0.99 * max(scales[:]):
            raise WaveSceneError("A car needs one scale, of 0.01 or more, on all axes. Scale it evenly.")
        hubs = meshes.transformed(start, np.array(buggy.HUBS))
        gaps = _ground(frame, hubs[:, :2]) + 1.15 * buggy.WHEEL_RADIUS * scales.z - hubs[:, 2]
        place.z += 0.0 if np.isnan(gaps).all() else np.nanmax(gaps)
        # The world is brought to the car, whose springs and masses suit one size.
        to_world = Matrix.LocRotScale(place, None, [scales.z] * 3)
        with scratch():
            poses = drive.simulate(
                turn.to_matrix().to_4x4(),
                [
                    (_mesh_copy(other, frame), to_world.inverted() @ frame.matrix(other))
                    for other in _colliders(obj, frame)
                ],
                np.clip(settings.speed / scales.z, -_TOP_SPEED, _TOP_SPEED),
                settings.softness,
                math.ceil(seconds * drive.POSES_PER_SECOND) + 1,
            )
        if not len(obj.data.polygons):
            looks.fill(obj.data, buggy.body())
        numbers = scene.frame_start + np.arange(len(poses)) * frame.fps / drive.POSES_PER_SECOND
        path = [to_world @ pose[0] for pose in poses]
        _key_chassis(obj, frame, numbers, path)
        for index, name in enumerate(_WHEELS, 1):
            _key_wheel(obj, name, numbers, [pose[0].inverted() @ pose[index] for pose in poses])
        trail = np.array([matrix.translation.xy for matrix in path[:: len(path) // _TRAIL_POINTS + 1]])
        obj[_DRIVE] = {
            "start": np.array(start).ravel().tolist(),
            "fps": frame.fps,
            "last": scene.frame_end,
            "trail": np.column_stack([trail, _ground(frame, trail)]).ravel().tolist(),
        }

    def animate(self, obj: Object, frame: Frame) -> None:
        if _DRIVE not in obj or not helper_objects.by_key(obj).keys() >= set(_WHEELS):
            raise WaveSceneError("The car has lost a wheel. Press Rebuild.")
        record = obj[_DRIVE]
        has_moved = not np.allclose(record["start"], np.array(_start_of(obj, frame)).ravel(), atol=1e-3)
        if has_moved or not _is_ground_unchanged(frame, np.reshape(record["trail"], (-1, 3))):
            raise WaveSceneError("The car or its terrain has changed since it drove. Press Rebuild.")
        if frame.scene.frame_end > record["last"] or not math.isclose(frame.fps, record["fps"]):
            raise WaveSceneError("The scene's length or frame rate no longer fits the drive. Press Rebuild.")

    def inputs(self, obj: Object, frame: Frame) -> Iterable[Input]:
        return ground.inputs(frame)

    def placement(self, obj: Object, frame: Frame) -> Matrix:
        return _start_of(obj, frame)


CAR = Car()


def _start_of(car: Object, frame: Frame) -> Matrix:
    """Where the user put the car."""
    own = frame.evaluated(car)
    # The drive's turn is added to Euler angles only.
    turn = own.rotation_euler if "Z" in own.rotation_mode else own.matrix_basis.to_quaternion()
    return frame.parent_matrix(car) @ Matrix.LocRotScale(own.location, turn, own.scale)


def _colliders(car: Object, frame: Frame) -> list[Object]:
    """The ground, and passive rigid bodies that the car does not carry."""
    carried = {car, *car.children_recursive}
    passive = [
        obj
        for obj in frame.scene.objects
        if obj.type == "MESH"
        and obj.rigid_body
        and obj.rigid_body.type == "PASSIVE"
        and not ground.provider_of(obj)
    ]
    return [obj for obj in (*ground.grounds(frame), *passive) if obj not in carried]


def _mesh_copy(obj: Object, frame: Frame) -> Mesh:
    with ground.rendered_mesh(obj, frame) as mesh:
        return mesh.copy()


def _ground(frame: Frame, points: Array) -> Array:
    """The highest terrain at each of (n, 2) points, or NaN."""
    return ground.top_of(ground.grounds(frame), frame)(points[:, 0], points[:, 1])


def _is_ground_unchanged(frame: Frame, trail: Array) -> bool:
    terrains = tuple(
        (ground.shape_key(obj, frame), np.array(frame.matrix(obj)).tobytes()) for obj in ground.grounds(frame)
    )
    return _grounds_unchanged.get(
        (trail.tobytes(), terrains),
        lambda: np.allclose(_ground(frame, trail[:, :2]), trail[:, 2], rtol=0, atol=0.02, equal_nan=True),
    )


def _key_chassis(car: Object, frame: Frame, numbers: Array, path: list[Matrix]) -> None:
    to_parent = frame.parent_matrix(car).inverted_safe()
    local = [to_parent @ matrix for matrix in path]
    car.rotation_mode = "XYZ"
    undo_start, turns = car.rotation_euler.to_quaternion().inverted(), [Euler()]
    for matrix in local:
        turns.append((matrix.to_quaternion() @ undo_start).to_euler("XYZ", turns[-1]))
    shifts = [matrix.translation - car.location for matrix in local]
    for name, values in zip(_DRIVEN_PATHS, (shifts, turns[1:]), strict=True):
        for index, column in enumerate(np.array(values).T):
            keyframes.replace(car, name, index, numbers, column)


def _key_wheel(car: Object, name: str, numbers: Array, path: list[Matrix]) -> None:
    wheel = helper_objects.ensure(car, name, lambda key: looks.fill(bpy.data.meshes.new(key), buggy.wheel()))
    matrices = np.array(path)
    wheel.location = path[0].translation
    keyframes.replace(wheel, "location", 2, numbers, matrices[:, 2, 3])
    roll = np.unwrap(np.arctan2(matrices[:, 2, 1], matrices[:, 1, 1]))
    keyframes.replace(wheel, "rotation_euler", 0, numbers, roll)
