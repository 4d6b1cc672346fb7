"""Moves an object on top of its own animation, through a last constraint that holds one matrix.

The user's location, rotation, keyframes and constraints stay untouched, and a constraint also makes
Alembic and USD export the object as moving.
"""

from collections.abc import Iterable

import bpy
from bpy.types import Constraint, Object
from mathutils import Matrix

from ...core.errors import WaveSceneError
from ..lib.datablocks import owned
from .frame import Frame

CONSTRAINT = "Wave Scene Motion"
ORIGIN_KEY = "Wave Scene Origin"


def constraint_of(obj: Object) -> Constraint | None:
    return obj.constraints.get(CONSTRAINT)


def attach(obj: Object) -> None:
    """Add the constraint, or move it behind any that the user has added since."""
    constraint = constraint_of(obj)
    if constraint is None:
        constraint = obj.constraints.new("CHILD_OF")
        constraint.name = CONSTRAINT
        constraint.show_expanded = False
        constraint.set_inverse_pending = False
    if constraint.target is None:
        constraint.target = owned(bpy.data.objects, ORIGIN_KEY, _new_origin)
    index = obj.constraints.find(CONSTRAINT)
    if index != len(obj.constraints) - 1:
        obj.constraints.move(index, len(obj.constraints) - 1)


def detach(obj: Object) -> None:
    if constraint := constraint_of(obj):
        obj.constraints.remove(constraint)


def _new_origin(name: str) -> Object:
    origin = bpy.data.objects.new(name, None)
    # A constraint is no user of its target, which would otherwise not be saved.
    origin.use_fake_user = True
    return origin


def has_offset(obj: Object | None) -> bool:
    """Whether an offset moves `obj` or what carries it. A frame then reads its matrix a frame late."""
    return obj is not None and (constraint_of(obj) is not None or has_offset(obj.parent))


def check_steady(obj: Object) -> None:
    """For what is laid out in the world, and must know where its object is."""
    if has_offset(obj.parent):
        raise WaveSceneError(
            f"It cannot ride on '{obj.parent.name}', which Wave Scene moves. Clear its parent."
        )


def _has_plain_parent(obj: Object) -> bool:
    return obj.parent is None or (obj.parent_type == "OBJECT" and obj.parent.type != "CURVE")


def expose_own_poses(objects: Iterable[Object]) -> None:
    """Clear the offset wherever only Blender can work out the pose beneath it.

    Dividing the last frame's offset out instead would leave rounding errors that depend on frame order.
    """
    for obj in objects:
        is_plain = len(obj.constraints) <= 1 and _has_plain_parent(obj)
        if not is_plain and (constraint := constraint_of(obj)) and not obj.wave_scene.is_baked:
            constraint.inverse_matrix = Matrix.Identity(4)


def own_pose(obj: Object, frame: Frame) -> Matrix:
    """The world matrix that `obj` has without its offset."""
    evaluated = frame.evaluated(obj)
    constraint = constraint_of(evaluated)
    if len(obj.constraints) == bool(constraint) and _has_plain_parent(obj):
        return parent_matrix(evaluated) @ evaluated.matrix_basis
    if constraint is None:
        return evaluated.matrix_world
    return constraint.inverse_matrix.inverted_safe() @ evaluated.matrix_world


def parent_matrix(obj: Object) -> Matrix:
    return obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix.Identity(4)


def apply(obj: Object, offset: Matrix) -> None:
    """Set the world-space matrix that multiplies the object's own pose from the left."""
    if constraint := constraint_of(obj):
        constraint.inverse_matrix = offset
