"""The faces of an object and of all that it carries, in one stated pose."""

import zlib
from typing import Any

from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array
from ...engine import motion_history, pose_offset, revisions
from ...engine.frame import Frame, OtherFrame
from ...engine.part import Input
from ...engine.sources import Sources
from ...engine.stage import staged
from ...lib import meshes
from . import rigs
from .members import SOLID_TYPES, arrangement, instanced, joined, matrices_of, pieces_of
from .rigs import Carrier, Piece

# What is animated is measured as it is on this frame. A farm changes the scene's range, so that will not do.
MEASURED_FRAME = 1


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


def measured_pose(obj: Object, frame: Frame) -> Matrix:
    if not motion_history.is_moving(obj):
        return frame.rest_matrix(obj)
    return OtherFrame(frame, MEASURED_FRAME).rest_matrix(obj)


def state_of(group: list[Object], frame: Frame) -> tuple[Any, ...]:
    """It changes whenever `faces_of` may."""
    return [revisions.revision(member) for member in (*group, *instanced(group))], arrangement(group, frame)


def faces_of(group: list[Object], frame: Frame, pose: Matrix) -> tuple[Array, Array, Carrier | None, Matrix]:
    """Points and triangles in the first one's space, without what the carrier does; it, and what it does."""
    pieces, carrier, deformation = _posed(group, frame, pose)
    points, triangles = joined(pieces)
    if carrier:
        points = meshes.transformed(deformation.inverted_safe(), points)
    return points, triangles, carrier, deformation


def signature_of(points: Array, triangles: Array) -> str:
    return f"{len(points)} {zlib.crc32(points.tobytes(), zlib.crc32(triangles.tobytes()))}"
