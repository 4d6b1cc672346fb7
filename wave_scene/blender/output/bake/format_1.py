"""From a bake of format 1 to format 2, whose fingerprints cover more. Its files and playback are kept.

Each fingerprint that still holds by the rules of format 1 is replaced, so a stale bake stays stale.
"""

import contextlib
import hashlib
import json
import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, FCurve, Object, Scene

from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.sources import is_simulated
from ...lib import meshes
from ...lib.keyframes import all_curves, playing_strips
from . import curves, fingerprints, state

_OBJECT = (
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "rotation_mode", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
    *("parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse"),
)
_CURVE = ("eval_time", "path_duration", "use_path", "use_path_follow", "use_path_clamp")
_RENDER = (
    "use_motion_blur",
    "frame_map_old",
    "frame_map_new",
    "resolution_x",
    "resolution_y",
    "resolution_percentage",
)
_BLUR = ("motion_blur_shutter", "motion_blur_position")
_INTERFACE = ("name", "active", "select", "show_expanded", "is_valid", "error_location", "error_rotation")


def migrate(objects: list[Object]) -> None:
    for scene in bpy.data.scenes:
        marker, frame = state.marker_of(scene), Frame(scene)
        if not marker or marker.get("format") != 1:
            continue
        marker["format"] = 2
        names = (*_RENDER, *(_BLUR if scene.render.use_motion_blur else ()))
        if marker["render"] == _Key(scene, scene, [f"render.{name}" for name in names]).text:
            marker["render"] = fingerprints.of_render(scene)
        if marker["cameras"] == _cameras_key(scene):
            marker["cameras"] = fingerprints.of_cameras(frame)
        for obj in objects:
            baked = obj.get(state.PROPERTY)
            # In format 1 a part acted even if it did not render.
            is_in_bake = baked and baked.get("marker") == marker and frame.may_render(obj)
            if is_in_bake and baked["key"] == _object_key(obj, scene, json.loads(baked["settings"])):
                baked["key"] = fingerprints.of_object(obj, frame)


def _object_key(obj: Object, scene: Scene, settings: dict[str, Any]) -> str:
    paths = [f"wave_scene.{part}.{name}" for part, values in settings.items() for name in values]
    is_measured = obj.type == "MESH" and ("terrain" in settings or obj.wave_scene.floater.enabled)
    return (
        f"{_Key(obj, scene, paths).text} {zlib.crc32(meshes.read(obj.data).tobytes()) if is_measured else 0}"
    )


def _cameras_key(scene: Scene) -> str:
    cuts = sorted((item for item in scene.timeline_markers if item.camera), key=lambda item: item.frame)
    shots = [(item.frame, item.camera) for item in cuts] or [(0, scene.camera)]
    return repr([(number, camera and _Key(camera, scene, []).text) for number, camera in shots])


def _column(points: Any, name: str, width: int = 1) -> Any:
    values = np.empty(len(points) * width, np.float32)
    points.foreach_get(name, values)
    return values.reshape(-1, width)


def _path_facts(curve: Any) -> tuple[Any, ...]:
    if not curve.splines:
        return ()
    spline = curve.splines[0]
    if spline.type == "BEZIER":
        points, columns = spline.bezier_points, (("handle_left", 3), ("co", 3), ("handle_right", 3))
    else:
        points, columns = spline.points, (("co", 4),)
    controls = np.hstack([_column(points, *column) for column in (("tilt", 1), ("radius", 1), *columns)])
    modes = (spline.use_cyclic_u, spline.use_endpoint_u, spline.use_bezier_u, spline.tilt_interpolation)
    sampling = (spline.type, spline.order_u, spline.resolution_u, curve.dimensions, curve.twist_mode)
    return (*modes, *sampling, controls.astype(float).tobytes())


class _Key:
    """Every fact, and their order, is as format 1 had it."""

    def __init__(self, block: ID, scene: Scene, paths: list[str]) -> None:
        self._blocks, self._paths = [block], []
        self._facts: list[Any] = [scene.render.fps, scene.render.fps_base]
        self._animated: dict[ID, set[tuple[str, int]]] = {}
        for other in self._blocks:
            self._add_block(other, paths if other == block else [])
        for owner, path in self._paths:
            with contextlib.suppress(ValueError):
                self._add_value(owner, path, owner.path_resolve(path))
        if any(is_simulated(other) for other in self._blocks if isinstance(other, Object)):
            self._facts.append(bool(scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked))
        self.text = hashlib.sha256(repr(self._facts).encode()).hexdigest()

    def _add_block(self, block: ID, paths: list[str]) -> None:
        self._animated[block] = {(curve.data_path, curve.array_index) for curve in all_curves(block)}
        for curve in all_curves(block):
            if not curves.is_ours(curve):
                self._add_curve(curve)
        for strip in playing_strips(block) if getattr(block, "animation_data", None) else ():
            self._add_struct(strip, skip=("influence", "strip_time", "action"))
        if isinstance(block, bpy.types.Curve):
            self._facts.append(_path_facts(block))
            self._paths += [(block, name) for name in _CURVE]
        if isinstance(block, Object):
            self._paths += [(block, name) for name in _OBJECT]
            self._add_link(block.parent)
            self._add_link(block.data if block.type == "CURVE" else None)
            for constraint in block.constraints:
                if constraint.name != pose_offset.CONSTRAINT:
                    self._add_struct(constraint, f"{constraint.path_from_id()}.")
        self._paths += [(block, path) for path in paths]
        if isinstance(block, Object) and block.type == "CAMERA":
            self._add_link(block.data)
            self._paths += [(block.data, name) for name in ("type", "lens", "sensor_width")]

    def _add_curve(self, curve: FCurve) -> None:
        points = curve.keyframe_points
        numbers = b"".join(
            _column(points, name, 2).tobytes() for name in ("co", "handle_left", "handle_right")
        )
        modes = [(point.interpolation, point.easing) for point in points]
        self._facts += [curve.data_path, curve.array_index, curve.mute, curve.extrapolation, numbers, modes]
        for modifier in curve.modifiers:
            self._add_struct(modifier)
        if curve.driver:
            self._facts += [curve.driver.type, curve.driver.expression]
            for target in (target for variable in curve.driver.variables for target in variable.targets):
                self._add_struct(target)
                is_clock = isinstance(target.id, Scene) and target.data_path == "frame_current"
                if target.id and target.data_path and not is_clock:
                    self._paths.append((target.id, target.data_path))

    def _add_struct(self, struct: Any, prefix: str = "", skip: tuple[str, ...] = ()) -> None:
        for item in struct.bl_rna.properties if getattr(struct, "name", "") != curves.NAME else ():
            if item.type != "COLLECTION" and item.identifier not in (*_INTERFACE, *skip):
                self._add_value(struct.id_data, prefix + item.identifier, getattr(struct, item.identifier))

    def _add_value(self, block: ID, path: str, value: Any) -> None:
        animated = self._animated.get(block, ())
        if isinstance(value, ID):
            self._add_link(value)
        elif isinstance(value, str):
            self._facts += [] if (path, 0) in animated else [value]
        elif value is not None and not isinstance(value, bpy.types.bpy_struct):
            numbers = np.ravel(sorted(value) if isinstance(value, set) else value).tolist()
            self._facts.append([item for index, item in enumerate(numbers) if (path, index) not in animated])

    def _add_link(self, block: ID | None) -> None:
        if block and block not in self._blocks:
            self._blocks.append(block)
        self._facts.append(block and self._blocks.index(block))
