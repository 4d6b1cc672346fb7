"""Works out poses from keyframes, parents and paths, as Blender would, at any frames."""

import numpy as np
from bpy.types import Constraint, Object
from mathutils import Matrix

from ....core import transforms
from ....core.arrays import Array
from ...lib.keyframes import Keyframes
from .. import pose_offset
from .curves import path_of

_POSE = ("location", "rotation_", "scale", "delta_")
_POSE_AND_CONSTRAINTS = (*_POSE, "constraints[")
_TURNING = {"TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "COPY_ROTATION", "LIMIT_ROTATION"}


def _constraints(obj: Object) -> list[Constraint]:
    return [item for item in obj.constraints if item.enabled and item.name != pose_offset.CONSTRAINT]


def _rides_parent_curve(obj: Object) -> bool:
    return obj.parent_type == "OBJECT" and obj.parent.type == "CURVE" and obj.parent.data.use_path


def is_simulated(obj: Object) -> bool:
    return obj.rigid_body is not None and obj.rigid_body.type == "ACTIVE"


def is_still(obj: Object) -> bool:
    if _constraints(obj) or is_simulated(obj):
        return False
    if obj.animation_data:
        keys = Keyframes(obj)
        if any(path.startswith(_POSE) for path in keys.curves) or not keys.tells_all(_POSE):
            return False
    if obj.parent is None:
        return True
    return obj.parent_type == "OBJECT" and not _rides_parent_curve(obj) and is_still(obj.parent)


def resting_matrix(obj: Object) -> Matrix:
    """The world matrix of a still object."""
    if obj.parent is None:
        return obj.matrix_basis
    return resting_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis


def can_evaluate(obj: Object, dependants: tuple[Object, ...] = ()) -> bool:
    """Whether `matrices` is right for `obj`. A turn of an object moves only its `dependants`."""
    keys = Keyframes(obj)
    if obj in dependants or is_simulated(obj) or not keys.tells_all(_POSE_AND_CONSTRAINTS):
        return False
    chain = (*dependants, obj)
    constraints = _constraints(obj)
    while constraints and not dependants and constraints[-1].type in _TURNING:
        constraints.pop()
    if not all(item.type == "FOLLOW_PATH" and _can_follow(item, keys, chain) for item in constraints):
        return False
    if obj.parent is None:
        return True
    if obj.parent_type != "OBJECT" or (_rides_parent_curve(obj) and not _is_rigid_path(obj.parent)):
        return False
    return can_evaluate(obj.parent, chain)


def _can_follow(constraint: Constraint, keys: Keyframes, chain: tuple[Object, ...]) -> bool:
    if constraint.influence < 1 or constraint.path_from_id("influence") in keys.curves:
        return False
    target = constraint.target
    return target is None or (_is_rigid_path(target) and can_evaluate(target, chain))


def _is_rigid_path(obj: Object) -> bool:
    curve = obj.data
    if obj.type != "CURVE" or obj.modifiers or curve.shape_keys or curve.twist_mode == "TANGENT":
        return False
    keys = Keyframes(curve)
    return keys.tells_all(("",)) and not any(path.startswith("splines") for path in keys.curves)


def matrices(obj: Object, numbers: Array) -> Array:
    """(n, 4, 4) world matrices of an object that `can_evaluate`."""
    if is_still(obj):
        return np.tile(np.array(resting_matrix(obj)), (len(numbers), 1, 1))
    keys = Keyframes(obj)
    result = _basis(obj, keys, numbers)
    if obj.parent:
        result = np.array(obj.matrix_parent_inverse) @ result
        if _rides_parent_curve(obj):
            result = _on_parent_curve(obj, numbers) @ result
        result = matrices(obj.parent, numbers) @ result
    for constraint in _constraints(obj):
        if constraint.type == "FOLLOW_PATH" and constraint.target:
            result = _followed(result, constraint, keys, numbers)
    return result


def _basis(obj: Object, keys: Keyframes, numbers: Array) -> Array:
    def rotations(prefix: str) -> Array:
        if obj.rotation_mode == "QUATERNION":
            return transforms.quaternion_rotations(keys.at(f"{prefix}rotation_quaternion", numbers))
        return transforms.euler_rotations(keys.at(f"{prefix}rotation_euler", numbers), obj.rotation_mode)

    if obj.rotation_mode == "AXIS_ANGLE":
        angle_and_axis = keys.at("rotation_axis_angle", numbers)
        rotation = transforms.axis_rotations(angle_and_axis[:, 1:], angle_and_axis[:, 0])
    else:
        rotation = rotations("delta_") @ rotations("")
    scale = keys.at("scale", numbers) * keys.at("delta_scale", numbers)
    location = keys.at("location", numbers) + keys.at("delta_location", numbers)
    return transforms.compose(location, rotation * scale[:, None, :])


def _shares(curve_object: Object, numbers: Array, offset: Array | float = 0.0) -> Array:
    """How far along its path a curve's evaluation time is, from 0 to 1."""
    curve = curve_object.data
    shares = (Keyframes(curve).at("eval_time", numbers) - offset) / curve.path_duration
    is_cyclic = bool(curve.splines) and curve.splines[0].use_cyclic_u
    return np.clip(shares, 0, 1) if curve.use_path_clamp and not is_cyclic else shares


def _on_path(curve_object: Object, shares: Array, axes: tuple[str, str] | None, is_scaled: bool) -> Array:
    """Matrices in the curve's space; `axes` name the forward and up axes that turn with it."""
    path = path_of(curve_object.data)
    if path is None:
        return np.eye(4)[None]
    positions, tangents, ups, radii = path.at(shares)
    linear = np.tile(np.eye(3), (len(shares), 1, 1))
    if axes:
        forward, up = ("XYZ".index(name[-1]) for name in axes)
        if up == forward:
            up = 1 if forward == 2 else 2
        side = 3 - forward - up
        linear[:, :, forward] = -tangents if "NEG" in axes[0] else tangents
        linear[:, :, up] = ups
        linear[:, :, side] = np.cross(linear[:, :, (side + 1) % 3], linear[:, :, (side + 2) % 3])
    return transforms.compose(positions, linear * radii[:, None, None] if is_scaled else linear)


def _on_parent_curve(obj: Object, numbers: Array) -> Array:
    curve = obj.parent.data
    shares = _shares(obj.parent, numbers)
    axes = (obj.track_axis, obj.up_axis) if curve.use_path_follow else None
    return _on_path(
        obj.parent, np.clip(shares, 0, 1) if curve.use_path_clamp else shares, axes, curve.use_radius
    )


def _followed(own: Array, constraint: Constraint, keys: Keyframes, numbers: Array) -> Array:
    target = constraint.target
    if constraint.use_fixed_location:
        shares = keys.at(constraint.path_from_id("offset_factor"), numbers)
    else:
        shares = _shares(target, numbers, keys.at(constraint.path_from_id("offset"), numbers))
    axes = (constraint.forward_axis, constraint.up_axis) if constraint.use_curve_follow else None
    result = matrices(target, numbers) @ _on_path(target, shares, axes, constraint.use_curve_radius) @ own
    if not constraint.use_curve_radius:
        before, after = (np.linalg.norm(item[:, :3, :3], axis=1, keepdims=True) for item in (own, result))
        result[:, :3, :3] *= before / np.maximum(after, 1e-30)
    return result
