"""Everything that a pose, a shape or a value comes from, and a key that changes with any of it.

The key changes neither with the frame nor with the names of objects, and leaves out what the add-on writes.
"""

import contextlib
import hashlib
import re
import zlib
from collections import defaultdict
from functools import cache, cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Constraint, FCurve, Modifier, Object, Scene
from mathutils import Matrix

from ...core.cache import Recent
from ..lib import meshes, versions
from ..lib.contents import content_key, weights_checksum
from ..lib.keyframes import all_curves, playing_strips
from . import caches, registry, revisions

# The names of the add-on's own constraints, modifiers and strips start with this.
_OURS = "Wave Scene "
_TRANSFORM = (
    "location",
    "rotation_euler",
    "rotation_quaternion",
    "rotation_axis_angle",
    "rotation_mode",
    "scale",
)
_OBJECT = (
    *_TRANSFORM,
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
    *("parent_type", "parent_vertices", "matrix_parent_inverse", "track_axis", "up_axis"),
)
_BONE = ("matrix_local", "length", "inherit_scale", "use_inherit_rotation", "use_local_location")
_CURVE = (
    *("eval_time", "path_duration", "use_path", "use_path_follow", "use_path_clamp", "use_radius"),
    *("dimensions", "twist_mode", "bevel_depth", "extrude"),
)
_ANIMATION = ("action_influence", "action_blend_type", "action_extrapolation", "use_tweak_mode")
# What only the interface shows, and what Blender works out on each frame.
_IGNORED = {
    *(
        "rna_type",
        "name",
        "active",
        "select",
        "is_active",
        "show_expanded",
        "show_viewport",
        "show_in_editmode",
    ),
    *("show_on_cage", "use_pin_to_last", "is_override_data", "strip_time", "action", "action_slot_handle"),
    *("last_slot_identifier", "lock", "tag", "use_fake_user", "use_extra_user"),
}

_checksums: Recent[int] = caches.recent(4096)


def is_ours(item: Constraint | Modifier) -> bool:
    return item.name.startswith(_OURS)


def is_simulated(obj: Object) -> bool:
    return obj.rigid_body is not None and obj.rigid_body.type == "ACTIVE"


class Sources:
    """Lives for one call. Each `add_` method returns it, so that calls can be chained."""

    def __init__(self, scene: Scene, *, has_key: bool = True) -> None:
        """Without a key it only finds the objects, which is several times quicker."""
        self.scene, self._has_key = scene, has_key
        self.objects: list[Object] = []
        """Those whose pose counts."""
        self.scene_targets: list[Any] = []
        """The driver targets that read a scene."""
        self.is_animated = False
        self._facts: list[Any] = [scene.render.fps, scene.render.fps_base]
        self._curves: list[FCurve] = []
        self._seen: dict[Any, int] = {}
        self._curves_by_path: dict[ID, dict[str, list[FCurve]]] = {}

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(repr([self._facts, *map(_keyframes, self._curves)]).encode()).hexdigest()

    @property
    def is_simulated(self) -> bool:
        return any(map(is_simulated, self.objects))

    def skip_pose(self, obj: Object) -> "Sources":
        """For poses that are relative to `obj`."""
        self._is_new("pose", obj)
        return self

    def add_pose(self, obj: Object, bone: str = "") -> "Sources":
        if self._is_new("pose", obj):
            self.objects.append(obj)
            self._add_members(obj, _OBJECT)
            if obj.parent:
                self.add_pose(obj.parent, obj.parent_bone if obj.parent_type == "BONE" else "")
                if obj.parent.type == "CURVE" or obj.parent_type.startswith("VERTEX"):
                    self.add_shape(obj.parent)
            if is_simulated(obj) and (world := self.scene.rigidbody_world):
                self._facts += [world.point_cache.is_baked, world.point_cache.info]
            self._add_constraints(obj)
        if bone and obj.pose and bone in obj.pose.bones:
            self._add_bone(obj.pose.bones[bone])
        return self

    def add_shape(self, obj: Object) -> "Sources":
        if not self._is_new("shape", obj):
            return self
        part = registry.part_of(obj)
        if self._has_key and obj.type == "MESH" and not (part and part.deforms(obj)):
            self._facts.append(_checksums.get(revisions.revision(obj), lambda: _checksum(obj)))
        elif isinstance(obj.data, bpy.types.Curve):
            self._add_curve(obj.data)
        for key in getattr(getattr(obj.data, "shape_keys", None), "key_blocks", ()):
            self._add_members(key, ("value", "mute"))
        for modifier in obj.modifiers:
            if not is_ours(modifier):
                self._add_modifier(modifier)
        return self

    def add_value(self, block: ID, path: str) -> "Sources":
        # A driver's path may lead nowhere.
        with contextlib.suppress(ValueError):
            # One number of a vector is animated under the vector's path.
            whole = re.sub(r"\[\d+\]$|\.[xyzw]$", "", path)
            self._facts.append(path.removeprefix(whole))
            self._add(block, whole, block.path_resolve(whole))
        return self

    def _is_new(self, *what: Any) -> bool:
        """Numbers stand for datablocks, so that the key tells which is linked to which."""
        is_new = what not in self._seen
        self._facts.append(self._seen.setdefault(what, len(self._seen)))
        return is_new

    def _add_bone(self, bone: Any) -> None:
        if self._is_new("bone", bone):
            self._facts.append(bone.id_data.data.pose_position)
            self._add_members(bone, _TRANSFORM)
            self._add_members(bone.bone, _BONE)
            self._add_constraints(bone)
            if bone.parent:
                self._add_bone(bone.parent)

    def _add_constraints(self, owner: Any) -> None:
        for constraint in owner.constraints:
            if is_ours(constraint):
                continue
            self._add_members(constraint, _settings_of(type(constraint)))
            for item in (constraint, *getattr(constraint, "targets", ())):
                if target := getattr(item, "target", None):
                    subtarget = getattr(item, "subtarget", "")
                    self.add_pose(target, subtarget)
                    if target.type == "CURVE" or subtarget or constraint.type == "SHRINKWRAP":
                        self.add_shape(target)

    def _add_modifier(self, modifier: Any) -> None:
        names = _settings_of(type(modifier))
        self._add_members(modifier, names)
        values = [getattr(modifier, name) for name in names]
        if modifier.type == "NODES" and modifier.node_group:
            for path, value in versions.modifier_inputs(modifier):
                self._add(modifier.id_data, path, value)
                values.append(value)
        for other in values:
            if isinstance(other, bpy.types.Collection):
                for member in other.all_objects:
                    self.add_pose(member).add_shape(member)
            elif isinstance(other, bpy.types.NodeTree | bpy.types.Texture) and self._has_key:
                self._add_recipe(other)
            elif isinstance(other, Object):
                self.add_shape(other)
                for bone in other.pose.bones if other.pose else ():
                    self._add_bone(bone)

    def _add_recipe(self, block: Any) -> None:
        """Nodes or a texture. If animated, its values differ on each frame, and only its curves count."""
        if curves := all_curves(block):
            self._add_animation(block, curves)
        elif isinstance(block, bpy.types.NodeTree):
            self._facts.append(content_key([block]))
            for node in block.nodes:
                if (inner := getattr(node, "node_tree", None)) and self._is_new("tree", inner):
                    self._add_recipe(inner)
                for socket in node.inputs:
                    if socket.type == "OBJECT" and socket.default_value:
                        self.add_pose(socket.default_value).add_shape(socket.default_value)
        else:
            self._facts.append(
                [*_plain_settings(block).items(), getattr(getattr(block, "image", None), "filepath", "")]
            )

    def _add_curve(self, curve: Any) -> None:
        self._add_members(curve, _CURVE)
        for spline in curve.splines:
            self._add_members(spline, _settings_of(type(spline)))
            if spline.type == "BEZIER":
                points, columns = spline.bezier_points, {"handle_left": 3, "co": 3, "handle_right": 3}
            else:
                points, columns = spline.points, {"co": 4}
            is_keyed = any(path.startswith("splines") for path in self._animation_of(curve))
            for name, width in (columns | {"tilt": 1, "radius": 1}).items():
                if is_keyed:
                    for point in points:
                        self._add_members(point, (name,))
                else:
                    self._facts.append(_column(points, name, width))

    def _add_members(self, struct: Any, names: tuple[str, ...]) -> None:
        block = struct.id_data
        if not self._has_key and isinstance(struct, ID) and not self._animation_of(block):
            return
        is_nested = self._animation_of(block) and not isinstance(struct, ID)
        prefix = f"{struct.path_from_id()}." if is_nested else ""
        for name in names:
            self._add(block, prefix + name, getattr(struct, name))

    def _add(self, block: ID, path: str, value: Any) -> None:
        """An animated value differs on each frame, so its curves stand for it."""
        curves = self._animation_of(block).get(path, ())
        if curves and self._is_new("curves", block, path):
            self._add_animation(block, curves)
        if isinstance(value, Object):
            self.add_pose(value)
        elif not self._has_key:
            return
        elif isinstance(value, bpy.types.bpy_struct) or value is None:
            self._facts.append(value is None)
        elif isinstance(value, str | int | float | set):
            self._facts.append(None if curves else sorted(value) if isinstance(value, set) else value)
        else:
            animated = {curve.array_index for curve in curves}
            self._facts.append([item for index, item in enumerate(_numbers(value)) if index not in animated])

    def _animation_of(self, block: ID) -> dict[str, list[FCurve]]:
        if block not in self._curves_by_path:
            found = self._curves_by_path[block] = defaultdict(list)
            for curve in all_curves(block):
                found[curve.data_path].append(curve)
        return self._curves_by_path[block]

    def _add_animation(self, block: ID, curves: list[FCurve]) -> None:
        self.is_animated = True
        self._curves += curves
        if self._is_new("layers", block):
            self._facts += [getattr(block.animation_data, name) for name in _ANIMATION]
            for strip in playing_strips(block):
                if not is_ours(strip):
                    self._facts.append(_strip_settings(strip))
                    self._curves += strip.fcurves
        for curve in curves:
            for variable in curve.driver.variables if curve.driver else ():
                self._add_variable(variable)

    def _add_variable(self, variable: Any) -> None:
        self._facts += [variable.name, variable.type]
        for target in variable.targets:
            self._facts += [target.transform_type, target.transform_space, target.rotation_mode]
            block = self.scene if variable.type == "CONTEXT_PROP" else target.id
            if isinstance(block, Scene):
                self.scene_targets.append(target)
            if block and variable.type not in ("SINGLE_PROP", "CONTEXT_PROP"):
                self.add_pose(block, target.bone_target)
            elif isinstance(block, Object) and target.data_path.startswith("matrix_"):
                self.add_pose(block)
            elif block and not target.data_path.startswith(("frame_current", "frame_float")):
                self.add_value(block, target.data_path)


@cache
def _settings_of(struct_type: Any) -> tuple[str, ...]:
    return tuple(
        item.identifier
        for item in struct_type.bl_rna.properties
        if item.type != "COLLECTION" and not item.is_readonly and item.identifier not in _IGNORED
    )


def _numbers(value: Any) -> list[Any]:
    if isinstance(value, Matrix):
        return [number for row in value for number in row]
    return list(value) if hasattr(value, "__len__") else []


def _plain_settings(struct: Any) -> dict[str, Any]:
    values = {name: getattr(struct, name) for name in _settings_of(type(struct))}
    return {
        name: value if isinstance(value, str | int | float) else _numbers(value)
        for name, value in values.items()
        if not isinstance(value, bpy.types.bpy_struct)
    }


def _strip_settings(strip: Any) -> dict[str, Any]:
    """Blender writes a strip's influence on each frame."""
    return _plain_settings(strip) | {"influence": None}


def _column(points: Any, name: str, width: int, dtype: Any = np.float32) -> int:
    values = np.empty(len(points) * width, dtype)
    points.foreach_get(name, values)
    return zlib.crc32(values)


def _keyframes(curve: FCurve) -> list[Any]:
    points = curve.keyframe_points
    return [
        *(curve.array_index, curve.mute, curve.group and curve.group.mute, curve.extrapolation),
        *(_column(points, name, 2) for name in ("co", "handle_left", "handle_right")),
        *(_column(points, name, 1, np.int32) for name in ("interpolation", "easing")),
        *map(_plain_settings, curve.modifiers),
        curve.driver and (curve.driver.type, curve.driver.expression),
    ]


def _checksum(obj: Object) -> int:
    mesh = obj.data
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    facts = [zlib.crc32(meshes.read(mesh)) if mesh.vertices else 0, len(mesh.polygons)]
    facts += [_column(key.data, "co", 3) for key in keys]
    facts += [weights_checksum(mesh)] if obj.vertex_groups and obj.modifiers else []
    return zlib.crc32(np.array(facts, np.int64))
