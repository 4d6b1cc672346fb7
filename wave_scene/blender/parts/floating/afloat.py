"""Puts each floater on the water that lies under it, for one frame."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array
from ....core.floating import wake, wave_response
from ....core.floating.wave_response import RestPose
from ...engine import motion_history
from ...engine.frame import Frame
from ...world import bodies, water
from .rigs import Carrier


class Rider(NamedTuple):
    obj: Object
    carrier: Carrier | None
    resting: RestPose
    acts: bool


@dataclass
class Afloat(bodies.Afloat):
    carriers: list[Carrier | None]
    levels: Array
    """Of the still water at each."""

    def offsets(self, frame: Frame) -> list[Matrix]:
        """For `pose_offset.apply`."""
        offsets = list(map(Matrix, self.batch.offsets(self.poses).tolist()))
        for index, carrier in enumerate(self.carriers):
            if carrier and not carrier.rides_on(self.objects[index]):
                # The bone moves the mesh after its object does.
                deformation = carrier.deformation_in(frame)
                offsets[index] = deformation.inverted_safe() @ offsets[index] @ deformation
        return offsets

    def movers(self, frame: Frame) -> list[int]:
        def find() -> list[int]:
            batch = self.batch
            may_move = np.flatnonzero(batch.is_driven & (batch.wakes > 0) & ~batch.bodies.sinks).tolist()
            return [
                index
                for index in may_move
                if self.carriers[index] or motion_history.is_moving(self.objects[index])
            ]

        return frame.memo(("movers", id(self)), find)

    def paths(self, frame: Frame, loop_seconds: float) -> dict[int, Array]:
        def find() -> dict[int, Array]:
            numbers = frame.number - wake.AGES * frame.fps
            return {
                index: path - path[0] + self.batch.places[index]
                for index in self.movers(frame)
                if wake.is_under_way(path := self._past_places(index, frame, numbers, loop_seconds))
            }

        return frame.memo(("paths", id(self)), find)

    def _places(self, index: int, frame: Frame, numbers: Array) -> Array:
        matrices = motion_history.world_matrices(self.objects[index], frame, numbers)
        if carrier := self.carriers[index]:
            matrices = carrier.deformations_at(frame, numbers) @ matrices
        return matrices[:, :2, 3]

    def _past_places(self, index: int, frame: Frame, numbers: Array, loop_seconds: float) -> Array:
        """A closed course that is keyed for one loop only has also been sailed before that loop."""
        if loop_frames := loop_seconds * frame.fps:
            ends = self._places(index, frame, np.array([0, 1, loop_frames, loop_frames + 1]))
            for start in (1, 0):
                is_closed = np.allclose(ends[start], ends[start + 2], atol=1e-3)
                if is_closed and start <= frame.number <= start + loop_frames:
                    numbers = start + (numbers - start) % loop_frames
                    break
        return self._places(index, frame, numbers)


def launch(waiting: list[Rider], frame: Frame) -> dict[tuple[Object, bool], Afloat]:
    """By water, and by whether they act on it."""
    found = {}
    for surface in water.surfaces(frame) if waiting else ():
        riders, waiting = waiting, []
        if riders and not surface.is_endless:
            covered = surface.covers(*np.array([rider.resting.origin[:2] for rider in riders]).T)
            riders, waiting = list(compress(riders, covered)), list(compress(riders, ~covered))
        for acts in (True, False):
            if group := [rider for rider in riders if rider.acts == acts]:
                found[surface.obj, acts] = _settled(group, surface)
    return found


def _settled(riders: list[Rider], surface: water.Surface) -> Afloat:
    objects, carriers, rest_poses, _ = zip(*riders, strict=True)
    batch = wave_response.batch_of(rest_poses)
    levels = surface.levels(*batch.places.T)
    poses = wave_response.settle(batch, surface.motion(batch), levels, surface.floor, surface.bed)
    return Afloat(list(objects), batch, poses, list(carriers), levels)
