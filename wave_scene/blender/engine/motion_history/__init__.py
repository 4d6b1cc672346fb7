"""Where an object was, or will be, on other frames."""

import numpy as np
from bpy.types import Object, Scene

from ....core.arrays import Array
from .. import pose_offset
from ..frame import Frame
from . import direct, records


def world_matrices(obj: Object, frame: Frame, numbers: Array) -> Array:
    """(n, 4, 4) world matrices of `obj` at frame `numbers`, without the offsets of floating or rocking.

    Constraints that only turn `obj` itself, such as Track To, may be left out. What needs a record and
    has no current one stays at its present pose.
    """
    obj, numbers = obj.original, np.asarray(numbers, float)
    if not is_moving(obj):
        return np.tile(np.array(direct.resting_matrix(obj)), (len(numbers), 1, 1))
    if direct.can_evaluate(obj):
        return direct.matrices(obj, numbers)
    recorded = frame.memo(("track", obj), lambda: records.load(obj, frame.scene))
    if recorded is None:
        pose = pose_offset.own_pose(obj, frame) if pose_offset.constraint_of(obj) else frame.matrix(obj)
        return np.tile(np.array(pose), (len(numbers), 1, 1))
    return recorded.at(numbers)


def is_moving(obj: Object) -> bool:
    """Whether `world_matrices` can differ between frames."""
    return not direct.is_still(obj.original)


def refresh(obj: Object, scene: Scene) -> None:
    """Record the track of `obj` if it needs a record and that is stale. Never call it in a frame change."""
    if obj.library:
        return
    if direct.can_evaluate(obj):
        records.discard(obj)
    else:
        records.update(obj, scene)
