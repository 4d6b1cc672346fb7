"""Puts each floater on the water that lies under it, for one frame."""

import cmath
import math
from dataclasses import dataclass
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import GRAVITY, Array
from ....core.floating import contact, falling, wave_response
from ....core.floating.impacts import Impact
from ....core.floating.vessel import Vessel
from ....core.floating.wave_response import FloaterBatch, RestPose
from ...engine.frame import Frame
from ...world import bodies, water
from . import courses
from .rigs import Carrier


class Rider(NamedTuple):
    obj: Object
    carrier: Carrier | None
    resting: RestPose
    acts: bool
    may_move: bool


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


def launch(waiting: list[Rider], frame: Frame) -> dict[tuple[Object, bool], list[Afloat]]:
    """By water, and by whether they act on it. Those that stay put are apart, so that their work is kept."""
    found: dict[tuple[Object, bool], list[Afloat]] = {}
    for surface in water.surfaces(frame) if waiting else ():
        riders, waiting = waiting, []
        if riders and not surface.is_endless:
            covered = surface.covers(*np.array([rider.resting.origin[:2] for rider in riders]).T)
            riders, waiting = list(compress(riders, covered)), list(compress(riders, ~covered))
        for acts, may_move in product((True, False), (False, True)):
            if group := [rider for rider in riders if rider.acts == acts and rider.may_move == may_move]:
                found.setdefault((surface.obj, acts), []).append(_settled(group, surface, frame))
    return found


def _vessel(
    rider: Rider, batch: FloaterBatch, index: int, surface: water.Surface, frame: Frame
) -> Vessel | None:
    body, afloat_for = rider.resting.body, _since_drop(rider.resting, surface, frame)
    if rider.resting.drop_frame is not None:
        afloat_for -= math.sqrt(2 * max(batch.own_pivots[index, 2] - surface.level, 0) / GRAVITY)
    if body.sinks or afloat_for < 0:
        return None
    pivot = np.append(batch.places[index], batch.own_pivots[index, 2])
    course = courses.course_of(
        rider.obj,
        rider.carrier,
        frame,
        pivot,
        2 * body.radius,
        surface.loop_seconds,
        lambda ages, _: ages <= afloat_for,
    )
    if not course.has_moved:
        return None
    lines = body.plan.towards(cmath.phase(complex(*course.direction) / complex(*batch.headings[index])))
    return Vessel(course, lines, body.draft, rider.resting.stir, rider.obj.wave_scene.serial)


def _since_drop(resting: RestPose, surface: water.Surface, frame: Frame) -> float:
    """In seconds. Each loop drops it again, and loops begin on frame 1."""
    if resting.drop_frame is None:
        return math.inf
    since = frame.number - resting.drop_frame
    if loop := surface.loop_seconds * frame.fps:
        since -= loop * ((frame.exposed_number - 1 + 1e-4) // loop - (resting.drop_frame - 1) // loop)
    return since / frame.fps


def _drop(rider: Rider, group: Afloat, index: int, surface: water.Surface, frame: Frame) -> Impact | None:
    pivot, since = group.batch.own_pivots[index], _since_drop(rider.resting, surface, frame)
    number = rider.resting.drop_frame or 0

    def placed(seconds: float) -> Array:
        if not rider.may_move:
            return pivot
        numbers = np.array([frame.number, number + seconds * frame.fps])
        now, then = courses.matrices_at(rider.obj, rider.carrier, frame, numbers)
        return (then * np.linalg.solve(now, np.append(pivot, 1))).sum(axis=1)[:3]

    def wave(place: Array, seconds: float) -> float:
        return surface.wave_height(place[0], place[1], number / frame.fps + seconds)

    level, key = float(group.levels[index]), rider.obj.wave_scene.serial
    return falling.drop(group.batch, index, group.poses, level, since, placed, wave, key)


def _settled(riders: list[Rider], surface: water.Surface, frame: Frame) -> Afloat:
    objects, carriers, rest_poses, _, may_move = zip(*riders, strict=True)
    batch = wave_response.batch_of(rest_poses)
    levels, ways = surface.levels(*batch.places.T), np.zeros(len(riders))
    movers = enumerate(riders if may_move[0] else ())
    vessels = {
        index: vessel for index, rider in movers if (vessel := _vessel(rider, batch, index, surface, frame))
    }
    motion = surface.motion(batch, vessels)
    for index, vessel in vessels.items():
        lift, slopes = vessel.attitude(rest_poses[index].lean)
        own = complex(*slopes) / complex(*batch.headings[index])
        motion.swing[:, index] += lift, own.real, own.imag
    poses = wave_response.settle(batch, motion, levels, surface.floor, surface.bed)
    group = Afloat(list(objects), batch, poses, ways, [], [], list(carriers), levels)
    for index in batch.dropped:
        group.impacts += filter(None, [_drop(riders[index], group, index, surface, frame)])
    for index, vessel in vessels.items():
        if poses.is_afloat[index] and vessel.stir.waves:
            contact.pose(vessel, batch, poses, index)
            ways[index] = vessel.course.way
            group.vessels.append(vessel)
    return group
