"""Measures an object's hull and stores it on the object, so that a frame never has to."""

import zlib
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ....core.arrays import Array, Vector3
from ....core.cache import Recent
from ....core.floating.hull import Hull, measure
from ...engine import caches, motion_history, pose_offset, revisions
from ...engine.frame import Frame, OtherFrame
from ...engine.part import Input
from ...engine.sources import Sources
from ...engine.stage import staged
from ...lib import meshes
from . import rigs
from .members import SOLID_TYPES, arrangement, instanced, matrices_of, members, pieces_of
from .rigs import Carrier, Piece

# Custom properties; a leading underscore keeps them out of the user's panels.
_SIGNATURE = "_wave_hull_signature"
_HULL = "_wave_hull"
# An animated hull is measured as it is on this frame. A farm changes the scene's range, so that will not do.
MEASURED_FRAME = 1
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


def _is_as_modelled(group: list[Object]) -> bool:
    """Whether the hull is just its meshes and transforms as they stand, which Blender need not evaluate."""
    solids = [member for member in group if member.type in SOLID_TYPES]
    inside = set(group)
    return (
        all(member.type == "MESH" and not (member.modifiers or member.data.shape_keys) for member in solids)
        and all(
            pose_offset.is_plain(child) and not child.animation_data and child.parent in inside
            for child in group[1:]
        )
        and not any(member.instance_collection for member in group)
    )


def _posed(group: list[Object], frame: Frame, pose: Matrix) -> tuple[list[Piece], Carrier | None, Matrix]:
    """The hull on `MEASURED_FRAME`; the bone that carries it, and what that does in the floater's space."""
    if _is_as_modelled(group):
        return pieces_of(matrices_of(group, lambda obj: obj), lambda obj: obj), None, Matrix.Identity(4)
    sources, everything = Sources(frame.scene), [*group, *instanced(group)]
    for member in everything:
        sources.add_pose(member).add_shape(member)
    with staged(
        sources, [Input(member, has_mesh=member.type in SOLID_TYPES) for member in everything]
    ) as stage:
        stage.go_to(MEASURED_FRAME)
        matrices = matrices_of(group, stage.evaluated)
        pieces = pieces_of(matrices, stage.evaluated)
        carrier = rigs.find_carrier(pieces, pose)
        if carrier is None:
            return pieces, None, Matrix.Identity(4)
        rig = stage.evaluated(carrier.rig)
        placed = (
            matrices.get(carrier.rig)
            or stage.evaluated(group[0]).matrix_world.inverted_safe() @ rig.matrix_world
        )
        return pieces, carrier, carrier.deformation(placed, placed @ rig.pose.bones[carrier.bone].matrix)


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
    pose = None if fixed is not None else _measured_pose(obj, frame)
    state = (
        pose and upright_of(pose),
        [revisions.revision(member) for member in (*group, *instanced(group))],
        arrangement(group, frame),
    )
    if known and _measured.get(obj.session_uid) == state:
        return
    pose = pose or _measured_pose(obj, frame)
    pieces, carrier, deformation = _posed(group, frame, pose)
    upright = upright_of(pose @ deformation) if fixed is None else fixed
    starts = np.cumsum([0, *(len(piece.points) for piece in pieces)])
    triangles = np.concatenate(
        [piece.triangles + start for piece, start in zip(pieces, starts.tolist(), strict=False)]
    )
    points = np.concatenate([piece.points for piece in pieces])
    if carrier:
        points = meshes.transformed(deformation.inverted_safe(), points)
    points = meshes.transformed(np.pad(UPRIGHTS[upright], (0, 1)), points)
    signature = f"{upright} {len(points)} {zlib.crc32(points.tobytes(), zlib.crc32(triangles.tobytes()))}"
    if obj.get(_SIGNATURE) != signature:
        obj[_HULL] = _hulls.get(signature, lambda: _measure(points, triangles)).pack()
        obj[_SIGNATURE] = signature
        revisions.next_epoch()
    rigs.store(obj, carrier)
    _measured[obj.session_uid] = state


def _measured_pose(obj: Object, frame: Frame) -> Matrix:
    if not motion_history.is_moving(obj):
        return frame.rest_matrix(obj)
    return OtherFrame(frame, MEASURED_FRAME).rest_matrix(obj)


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
