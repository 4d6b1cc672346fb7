"""Where a render has anything to see under deep water. Elsewhere Cycles sends no rays down, for less noise.

It holds for one frame of one render. The viewport, a bake and a saved file look down everywhere.
"""

import numpy as np
from bpy.types import Object

from ....core.arrays import Array
from ...engine import pose_offset, registry
from ...engine.frame import Frame
from ...engine.part import Phase
from ...lib import meshes
from . import uniforms

# Any more, and looking through them would cost more than it saves.
_MOST_OBJECTS = 2000
_UNSEEN_TYPES = ("CAMERA", "EMPTY", "ARMATURE", "LATTICE", "SPEAKER", "LIGHT_PROBE")
# How far sideways a ray in the water goes for each metre down, under a steep wave.
_SLANT = 1.6
# For what drifts with the waves, blurs with its motion, or is displaced by its material.
_MARGIN = 5.0
_NOWHERE = 1e9


def _boxes(water: Object, top: float, frame: Frame) -> list[Array] | None:
    """The corners of all that may reach under `top`, in the world. None if there is too much to tell."""
    found = []
    for count, item in enumerate(frame.depsgraph.object_instances):
        if count == _MOST_OBJECTS:
            return None
        obj, owner = item.object, (item.parent or item.object).original
        if owner == water or obj.type in _UNSEEN_TYPES or (obj.type == "LIGHT" and obj.data.type == "SUN"):
            continue
        if (part := registry.part_of(owner)) and part.phase == Phase.PARTICLES:
            continue
        box = meshes.transformed(frame.in_metres(item.matrix_world), np.array(obj.bound_box))
        if pose_offset.has_offset(owner) or pose_offset.may_follow_others(owner):
            # It has yet to get this frame's pose.
            box[:, 2] = np.minimum(box[:, 2], top - np.ptp(box, axis=0).max())
        if box[:, 2].min() < top + _MARGIN:
            found.append(box)
    return found


def look_everywhere(water: Object) -> None:
    uniforms.SUBMERGED.write(water, centre=(0, 0), reach=(0, 0))


def look_where_needed(water: Object, top: float, frame: Frame) -> None:
    """`top` is the height of the highest crest."""
    boxes = _boxes(water, top, frame)
    if boxes is None:
        look_everywhere(water)
    elif not boxes:
        uniforms.SUBMERGED.write(water, centre=(_NOWHERE, _NOWHERE), reach=(1, 1))
    else:
        corners = np.concatenate(boxes)
        reach = (_MARGIN + _SLANT * np.maximum(top - corners[:, 2:], 0)) * (1, 1)
        low, high = (corners[:, :2] - reach).min(axis=0), (corners[:, :2] + reach).max(axis=0)
        uniforms.SUBMERGED.write(water, centre=(low + high) / 2, reach=(high - low) / 2)
