"""A hull that a bone moves floats where that bone has it, and not at its object's origin."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix, Vector

from ....core.arrays import Array
from ....core.errors import WaveSceneError
from ...engine import motion_history, revisions
from ...engine.frame import Frame
from ...engine.part import Input
from ...lib.keyframes import is_animated

# The names of the rig and the bone. A reference would keep a deleted rig in the file.
_CARRIER = "_wave_hull_carrier"
_SAMPLES = 64


class Carrier(NamedTuple):
    rig: Object
    bone: str

    def deformation(self, rig_matrix: Matrix, bone_matrix: Matrix) -> Matrix:
        """What the bone does to a mesh, in the space that both matrices are in."""
        return bone_matrix @ (rig_matrix @ self.rig.data.bones[self.bone].matrix_local).inverted_safe()

    def deformation_in(self, frame: Frame) -> Matrix:
        if not frame.is_present:
            return Matrix(self.deformations_at(frame, np.array([frame.number]))[0].tolist())
        rig_matrix = frame.rest_matrix(self.rig)
        return self.deformation(
            rig_matrix, rig_matrix @ frame.evaluated(self.rig).pose.bones[self.bone].matrix
        )

    def deformations_at(self, frame: Frame, numbers: Array) -> Array:
        rig, bone = (
            motion_history.world_matrices(self.rig, frame, numbers, name) for name in ("", self.bone)
        )
        return bone @ np.linalg.pinv(rig @ np.array(self.rig.data.bones[self.bone].matrix_local))

    @property
    def chain(self) -> list[Any]:
        bone = self.rig.pose.bones[self.bone]
        return [bone, *bone.parent_recursive]

    @property
    def is_turned_by_animation(self) -> bool:
        return any(
            bone.constraints or is_animated(self.rig, f"{bone.path_from_id()}.rotation")
            for bone in self.chain
        )

    def rides_on(self, obj: Object) -> bool:
        """Whether the offset of `obj` moves the whole rig."""
        return _is_within(self.rig, obj)

    def check_free(self) -> None:
        """A bone that follows another object stays with that, however its rig is moved."""
        for bone in self.chain:
            targets = (getattr(item, "target", None) for item in bone.constraints if item.enabled)
            if held_by := next(
                (target for target in targets if target and not _is_within(target, self.rig)), None
            ):
                raise WaveSceneError(
                    f"Its bone '{bone.name}' follows '{held_by.name}', and would not rise with the rig. "
                    "Turn Float off here, and float the hull's mesh."
                )


def _is_within(obj: Object | None, ancestor: Object) -> bool:
    return obj is not None and (obj == ancestor or _is_within(obj.parent, ancestor))


class Sample(NamedTuple):
    """A patch of the hull, in the floater's space, and the bone that moves it."""

    centre: Vector
    area: float
    carrier: Carrier | None


class Piece(NamedTuple):
    """One member of a hull, in the floater's space."""

    points: Array
    triangles: Array
    samples: list[Sample]


def _deforming_rigs(member: Object) -> Iterator[Object]:
    return (
        item.object
        for item in member.modifiers
        if item.type == "ARMATURE" and item.object and item.show_render
    )


def _parent_bone(member: Object, group: Collection[Object]) -> Carrier | None:
    while member.parent in group:
        if (
            member.parent_type == "BONE"
            and member.parent.pose
            and member.parent_bone in member.parent.pose.bones
        ):
            return Carrier(member.parent, member.parent_bone)
        member = member.parent
    return None


def bone_samples(
    member: Object, group: Collection[Object], mesh: Mesh, points: Array, triangles: Array
) -> list[Sample]:
    """Patches of equal area, spread over `mesh`. There are none if no rig is anywhere near."""
    if not any(other.type == "ARMATURE" or any(_deforming_rigs(other)) for other in group):
        return []
    corners = points[triangles]
    areas = np.cumsum(np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1))
    chosen = np.searchsorted(areas, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * areas[-1])
    bones = {
        vertex_group.index: Carrier(rig, vertex_group.name)
        for rig in _deforming_rigs(member)
        for vertex_group in member.vertex_groups
        if vertex_group.name in rig.data.bones
    }

    def carrier_of(vertex: int) -> Carrier | None:
        weights = [item for item in mesh.vertices[vertex].groups if item.group in bones and item.weight > 0]
        return (
            bones[max(weights, key=lambda item: item.weight).group]
            if weights
            else _parent_bone(member, group)
        )

    return [
        Sample(Vector(corners[index].mean(axis=0)), float(areas[-1]), carrier_of(triangles[index, 0]))
        for index in chosen.tolist()
    ]


def find_carrier(pieces: list[Piece], pose: Matrix) -> Carrier | None:
    """The last bone that moves most of the lower half of the hull. Oars, sails and a crew do not."""
    samples = [sample for piece in pieces for sample in piece.samples]
    heights = [(pose @ sample.centre).z for sample in samples]
    middle = (min(heights, default=0.0) + max(heights, default=0.0)) / 2
    low = [sample for sample, height in zip(samples, heights, strict=True) if height <= middle]
    areas: Counter[Carrier] = Counter()
    for _, area, carrier in low:
        for bone in carrier.chain if carrier else ():
            areas[Carrier(carrier.rig, bone.name)] += area
    most = [carrier for carrier, area in areas.items() if area > sum(sample.area for sample in low) / 2]
    return max(most, key=lambda carrier: len(carrier.chain), default=None)


def store(obj: Object, carrier: Carrier | None) -> None:
    names = carrier and [carrier.rig.name, carrier.bone]
    if names != obj.get(_CARRIER):
        if names:
            obj[_CARRIER] = names
        else:
            del obj[_CARRIER]
        revisions.next_epoch()


def carrier_of(obj: Object, frame: Frame) -> Carrier | None:
    if _CARRIER not in obj:
        return None
    name, bone = obj[_CARRIER]
    family = [obj]
    for parent in family:
        family += frame.children.get(parent, ())
    rigs = [
        rig
        for member in family
        for rig in (member, *_deforming_rigs(member))
        if rig.pose and bone in rig.pose.bones
    ]
    # A duplicate still has the name of the first one's rig.
    return Carrier(min(rigs, key=lambda rig: rig.name != name), bone) if rigs else None


def inputs_of(obj: Object, frame: Frame) -> tuple[Input, ...]:
    carrier = carrier_of(obj, frame)
    return (Input(carrier.rig), Input(*carrier)) if carrier else ()
