"""Collection instances of a floater. Each floats by itself, and takes off the motion that it inherits."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.errors import WaveSceneError
from ...engine import pose_offset, registry, roster
from ...engine.frame import Frame
from ...world.water import Water
from .members import contents, instance_matrix, leads

# On an instance whose Float was set once, by anyone. It is then the user's to switch.
DECIDED = "_wave_float_decided"


def floaters_in(instancer: Object, frame: Frame) -> list[Object]:
    """Those that move by themselves. A set with its own water is right as it is, wherever it stands."""

    def find() -> list[Object]:
        shown = contents(instancer)
        if any(isinstance(registry.part_of(obj), Water) for obj in shown):
            return []
        return [
            obj
            for obj in shown
            if pose_offset.constraint_of(obj)
            and obj.wave_scene.floater.enabled
            and not pose_offset.has_offset(obj.parent)
            and obj not in leads(frame)
        ]

    return frame.memo(("floaters in", instancer.instance_collection), find)


def _placement(instancer: Object, frame: Frame) -> Matrix:
    """From where its collection's objects are to where it shows them, both in metres."""
    return instance_matrix(instancer, frame.rest_matrix(instancer)) @ Matrix.Scale(1 / frame.metres, 4)


def is_in_place(instancer: Object, frame: Frame) -> bool:
    return not instancer.animation_data and np.allclose(_placement(instancer, frame), np.eye(4), atol=1e-5)


def check_single(instancer: Object, frame: Frame) -> None:
    if len(floaters_in(instancer, frame)) > 1:
        raise WaveSceneError(
            "Its collection has several floaters, which would ride the waves of another place. "
            "Use Object > Apply > Make Instances Real."
        )


def without_inherited(
    instancer: Object, offset: Matrix, offsets: dict[Object, Matrix], frame: Frame
) -> Matrix:
    if not (inner := floaters_in(instancer, frame)):
        return offset
    placed = _placement(instancer, frame)
    return offset @ placed @ offsets.get(inner[0], Matrix()).inverted_safe() @ placed.inverted_safe()


def only_instanced(frame: Frame) -> set[Object]:
    """What renders only through instances that float, and so must leave no wake where it stands itself."""

    def find() -> set[Object]:
        floating = {obj for obj in frame.instancers if pose_offset.has_offset(obj)}
        if not floating:
            return set()
        others = [obj for obj in frame.instancers if obj not in floating]
        shown = roster.in_rendered_layers(frame.scene, others)
        return {obj for item in floating for obj in contents(item)}.difference(
            frame.scene.objects if shown is None else shown
        )

    return frame.memo("only instanced", find)
