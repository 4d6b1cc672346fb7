"""Moves an object on top of its own animation, through a last constraint that holds one matrix.

The user's location, rotation, keyframes and constraints stay untouched, and a constraint also makes
Alembic and USD export the object as moving. An object's rest pose is the one that it has with every offset in
the scene cleared.

An object that follows another one's offset, as a towed dinghy does, would take that motion on top of its own.
So it has one more constraint, which drops its pose, and its matrix then holds the whole of the new one.
"""

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import bpy
from bpy.types import Constraint, Object, Scene
from mathutils import Matrix

from ...core.errors import WaveSceneError
from ..lib.datablocks import owned
from .sources import Sources

if TYPE_CHECKING:
    from .frame import Frame

CONSTRAINT = "Wave Scene Motion"
ORIGIN_KEY = "Wave Scene Origin"
_RESET = "Wave Scene Reset"
_IDENTITY = Matrix.Identity(4).freeze()


def constraint_of(obj: Object) -> Constraint | None:
    return obj.constraints.get(CONSTRAINT)


def attach(obj: Object) -> None:
    """Add the constraint, or move it behind any that the user has added since."""
    constraints = obj.constraints
    if CONSTRAINT not in constraints:
        _add(obj, "CHILD_OF", CONSTRAINT).set_inverse_pending = False
    ours = [name for name in (_RESET, CONSTRAINT) if name in constraints]
    for name in ours:
        if constraints[name].target is None:
            constraints[name].target = owned(bpy.data.objects, ORIGIN_KEY, _new_origin)
    if constraints.keys()[-len(ours) :] != ours:
        for name in ours:
            constraints.move(constraints.find(name), len(constraints) - 1)


def _add(obj: Object, kind: str, name: str) -> Constraint:
    constraint = obj.constraints.new(kind)
    constraint.name, constraint.show_expanded = name, False
    return constraint


def detach(obj: Object) -> None:
    for name in (_RESET, CONSTRAINT):
        if constraint := obj.constraints.get(name):
            obj.constraints.remove(constraint)


def _new_origin(name: str) -> Object:
    origin = bpy.data.objects.new(name, None)
    # A constraint is no user of its target, which would otherwise not be saved.
    origin.use_fake_user = True
    return origin


def has_offset(obj: Object | None) -> bool:
    """Whether an offset moves `obj`, or a parent that carries it."""
    return obj is not None and (constraint_of(obj) is not None or has_offset(obj.parent))


def check_steady(obj: Object) -> None:
    """For what is laid out in the world, and must know where its object is."""
    if has_offset(obj.parent):
        raise WaveSceneError(
            f"It cannot ride on '{obj.parent.name}', which Wave Scene moves. Clear its parent."
        )


def is_plain(obj: Object) -> bool:
    """Whether the pose of `obj` within its parent is just its own transform."""
    parent, count = obj.parent, len(obj.constraints)
    if count > 1 or (count and CONSTRAINT not in obj.constraints):
        return False
    return parent is None or (obj.parent_type == "OBJECT" and parent.type != "CURVE")


def may_follow_others(obj: Object | None) -> bool:
    """A quick test of whether anything but keyframes and parents moves `obj`."""
    while obj:
        if not is_plain(obj) or (obj.animation_data and obj.animation_data.drivers):
            return True
        obj = obj.parent
    return False


def upstream(obj: Object, scene: Scene, bone: str = "") -> list[Object]:
    """The other objects whose offsets move `obj`."""
    return [
        other
        for other in Sources(scene, has_key=False).add_pose(obj, bone).objects[1:]
        if constraint_of(other)
    ]


def hides_rest_pose(obj: Object, scene: Scene) -> bool:
    """Whether the rest pose of `obj` can be read only while offsets are cleared."""
    return may_follow_others(obj) and bool(constraint_of(obj) or upstream(obj, scene))


def expose_rest_poses(inputs: Iterable[tuple[Object, str, bool]], scene: Scene) -> None:
    """Clear the offsets that hide a rest pose which only Blender can work out.

    Dividing the last frame's offsets out instead would leave errors that depend on the order of frames.
    """
    in_the_way = []
    for obj, bone, _ in inputs:
        if bone or may_follow_others(obj):
            others = upstream(obj, scene, bone)
            if constraint_of(obj) and not (bone or obj.wave_scene.is_baked or obj.library):
                _set_reset(obj, bool(others) and not has_offset(obj.parent))
            in_the_way += [obj, *others]
    for obj in in_the_way:
        if constraint_of(obj) and not obj.wave_scene.is_baked:
            _clear(obj)


def _set_reset(obj: Object, is_needed: bool) -> None:
    reset = obj.constraints.get(_RESET)
    if is_needed and not reset:
        _add(obj, "COPY_TRANSFORMS", _RESET)
    elif reset and not is_needed:
        obj.constraints.remove(reset)
    attach(obj)


def _state(obj: Object) -> tuple[Matrix, float]:
    reset = obj.constraints.get(_RESET)
    return constraint_of(obj).inverse_matrix.copy(), reset.influence if reset else 0.0


def _set_state(obj: Object, matrix: Matrix, influence: float) -> None:
    if _state(obj) == (matrix, influence):
        return
    constraint_of(obj).inverse_matrix = matrix
    if reset := obj.constraints.get(_RESET):
        reset.influence = influence


def _clear(obj: Object) -> None:
    _set_state(obj, _IDENTITY, 0.0)


@contextlib.contextmanager
def cleared(objects: Iterable[Object]) -> Iterator[None]:
    """Inside, `objects` are in their rest poses."""
    held = {obj: _state(obj) for obj in objects if constraint_of(obj)}
    for obj in held:
        _clear(obj)
    try:
        yield
    finally:
        for obj, state in held.items():
            _set_state(obj, *state)


def apply(obj: Object, offset: Matrix, frame: "Frame") -> None:
    """Set the world-space matrix, in metres, that multiplies the object's rest pose from the left."""
    constraints = obj.constraints
    if len(constraints) > 1 and _RESET in constraints:
        _set_state(obj, Matrix.Scale(1 / frame.metres, 4) @ offset @ frame.rest_matrix(obj), 1.0)
        return
    if frame.metres != 1:
        offset = offset.copy()
        offset.translation /= frame.metres
    if (constraint := constraints.get(CONSTRAINT)) and constraint.inverse_matrix != offset:
        constraint.inverse_matrix = offset
