"""Measures an object's hull and stores it on the object, so that a frame never has to."""

from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ....core.arrays import Array, Vector3
from ....core.cache import Recent
from ....core.floating.hull import Hull, measure
from ...engine import caches, revisions
from ...engine.frame import Frame
from ...lib import meshes
from . import measuring, rigs
from .members import members

# Custom properties; a leading underscore keeps them out of the user's panels.
_SIGNATURE = "_wave_hull_signature"
_HULL = "_wave_hull"
# For each way that an object can stand, the rotation from its axes to upright ones.
UPRIGHTS = np.array(
    [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
        [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
        [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
        [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
        [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
    ],
    float,
)

_hulls: Recent[Hull] = Recent(1024)
# What each floater's hull was last measured from.
_measured: dict[int, tuple[Any, ...]] = caches.table()


def upright_of(pose: Matrix) -> int:
    """The index in `UPRIGHTS` that is nearest to how the object stands."""
    return int((UPRIGHTS[:, 2] * np.array(pose.to_3x3().normalized()[2])).sum(axis=1).argmax())


def _measure(points: Array, triangles: Array) -> Hull:
    tree = BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True)

    def cast(start: Vector3, direction: Vector3) -> tuple[float, bool] | None:
        _, normal, _, distance = tree.ray_cast(start, direction)
        return None if normal is None else (distance, normal.dot(direction) < 0)

    return measure(points, triangles, cast)


def update(obj: Object, frame: Frame, keeps_upright: bool) -> None:
    """Measure the hull again if anything that shapes it has changed, or which way up the object stands."""
    group, known = members(obj, frame), stored(obj)
    if known and any(member.mode == "EDIT" for member in group):
        return
    fixed = known[1] if known and keeps_upright else None
    pose = None if fixed is not None else measuring.measured_pose(obj, frame)
    state = pose and upright_of(pose), measuring.state_of(group, frame)
    if known and _measured.get(obj.session_uid) == state:
        return
    pose = pose or measuring.measured_pose(obj, frame)
    points, triangles, carrier, deformation = measuring.faces_of(group, frame, pose)
    upright = upright_of(pose @ deformation) if fixed is None else fixed
    points = meshes.transformed(np.pad(UPRIGHTS[upright], (0, 1)), points)
    signature = f"{upright} {measuring.signature_of(points, triangles)}"
    if obj.get(_SIGNATURE) != signature:
        obj[_HULL] = _hulls.get(signature, lambda: _measure(points, triangles)).pack()
        obj[_SIGNATURE] = signature
        revisions.next_epoch()
    rigs.store(obj, carrier)
    _measured[obj.session_uid] = state


def stored(obj: Object) -> tuple[Hull, int] | None:
    """The hull, and the index in `UPRIGHTS` that it was measured in."""
    signature = obj.get(_SIGNATURE)
    if signature is None:
        return None
    return _hulls.get(signature, lambda: Hull.unpack(obj[_HULL].to_list())), int(signature[0])


def discard(obj: Object) -> None:
    rigs.store(obj, None)
    for name in (_SIGNATURE, _HULL):
        obj.pop(name, None)
