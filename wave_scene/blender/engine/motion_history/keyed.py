"""Poses that come from keyframes and parents alone.

A record would give these too. Reading the curves is exact between frames, and needs nothing made again while
the user edits the commonest kind of animation.
"""

import numpy as np
from bpy.types import Object

from ....core import transforms
from ....core.arrays import Array
from ...lib.keyframes import Keyframes, is_animated
from .. import pose_offset
from ..sources import is_simulated

_POSE = ("location", "rotation_", "scale", "delta_")


def _chain(obj: Object) -> list[Object]:
    return [obj, *_chain(obj.parent)] if obj.parent else [obj]


def _is_free(obj: Object) -> bool:
    return pose_offset.is_plain(obj) and not is_simulated(obj)


def is_still(obj: Object) -> bool:
    return all(_is_free(link) and not is_animated(link, _POSE) for link in _chain(obj))


def is_keyed(obj: Object) -> bool:
    """Whether `matrices` is right for `obj`."""
    return all(_is_free(link) and Keyframes(link).tells_all(_POSE) for link in _chain(obj))


def matrices(obj: Object, numbers: Array) -> Array:
    if is_animated(obj, _POSE):
        result = _basis(obj, Keyframes(obj), numbers)
    else:
        result = np.tile(np.array(obj.matrix_basis), (len(numbers), 1, 1))
    if obj.parent:
        return matrices(obj.parent, numbers) @ (np.array(obj.matrix_parent_inverse) @ result)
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
