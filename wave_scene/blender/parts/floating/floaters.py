"""Floats objects on water."""

from dataclasses import dataclass
from functools import partial
from itertools import compress

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ....core.arrays import Array
from ....core.cache import Recent
from ....core.errors import WaveSceneError
from ....core.floating import wake, wave_response
from ....core.floating.body import Body
from ....core.floating.settings import FloaterSettings
from ...engine import motion_history, pose_offset, problems, revisions
from ...engine.frame import Frame
from ...engine.part import Part
from ...world.wetness import set_waterline
from ..water import surfaces
from . import hulls, rest_pose

_SPLASH_HEIGHT = 0.2
_hull_states: Recent[None] = Recent(4096)


class Floater(Part[FloaterSettings]):
    """Not a role: any object can have these settings, a part too."""

    name = "floater"
    label = "Floating"
    description = "Float the selected objects on the water, by the volume that they displace"
    icon = "MOD_FLUIDSIM"
    settings_type = FloaterSettings

    def build(self, obj: Object, scene: Scene) -> None:
        if self.group(obj).enabled:
            if not obj.wave_scene.format_version:
                # Ticked by hand. A value that was never stored would follow a later release's default.
                self.write(obj, self.read(obj))
            _prepare(obj, hulls.family_tree(), Frame(scene))
        else:
            problems.clear(obj, "hull", "floating")
            pose_offset.detach(obj)
            hulls.discard(obj)
            set_waterline(obj, None)


FLOATER = Floater()


def make_float(obj: Object, settings: FloaterSettings) -> None:
    """Store the settings and start, or stop, floating."""
    FLOATER.write(obj, settings)
    FLOATER.build(obj, obj.users_scene[0] if obj.users_scene else bpy.context.scene)


def is_floater(obj: Object) -> bool:
    return obj.is_property_set("wave_scene") and obj.wave_scene.floater.enabled


def measure(obj: Object, children: dict[Object, list[Object]], frame: Frame) -> None:
    """Keep the stored hull in step with the geometry, and with which way up the object stands."""
    known = hulls.stored(obj)
    pose = pose_offset.own_pose(obj, frame)
    upright = known[1] if known and rest_pose.is_turned_by_animation(obj) else hulls.upright_of(pose)
    parts = hulls.members(obj, children)
    # A keyframed oar must not change the draft each time that the user edits something else.
    state = tuple(
        (revisions.revision(part), part.animation_data or matrix.copy().freeze()) for part, matrix in parts
    )
    record = partial(hulls.record, obj, parts, upright, frame.depsgraph)
    if known:
        _hull_states.get((upright, hash(state)), record)
    else:
        record()


def _prepare(obj: Object, children: dict[Object, list[Object]], frame: Frame) -> None:
    if frame.depsgraph or not hulls.stored(obj):
        measure(obj, children, frame)
    pose_offset.attach(obj)
    motion_history.refresh(obj, frame.scene)


def maintain(frame: Frame) -> None:
    floaters = [
        obj for obj in frame.floaters if not (obj.library or obj.wave_scene.is_baked or obj.mode == "EDIT")
    ]
    children = hulls.family_tree() if floaters else {}
    for obj in floaters:
        with problems.contained(obj, "hull"):
            _prepare(obj, children, frame)


@dataclass
class Afloat:
    """The floaters on one water, in one frame. `offsets` is (n, 4, 4), for `offsets.apply`."""

    objects: list[Object]
    batch: wave_response.FloaterBatch
    poses: wave_response.Poses
    offsets: Array

    def movers(self, frame: Frame) -> list[int]:
        """The indices of those that are animated, and can leave a wake."""

        def find() -> list[int]:
            batch = self.batch
            may_move = np.flatnonzero(batch.is_driven & (batch.wakes > 0) & ~batch.bodies.sinks)
            return [index for index in may_move.tolist() if motion_history.is_moving(self.objects[index])]

        return frame.memo(("movers", id(self)), find)

    def paths(self, frame: Frame, loop_seconds: float) -> dict[int, Array]:
        """For each floater under way, by index: its world (x, y) at each of `wake.AGES` seconds ago."""

        def find() -> dict[int, Array]:
            numbers = frame.number - wake.AGES * frame.fps
            return {
                index: path - path[0] + self.batch.places[index]
                for index in self.movers(frame)
                if wake.is_under_way(path := _past_places(self.objects[index], frame, numbers, loop_seconds))
            }

        return frame.memo(("paths", id(self)), find)


def _past_places(obj: Object, frame: Frame, numbers: Array, loop_seconds: float) -> Array:
    """A closed course that is keyed for one loop only has also been sailed before that loop."""
    if loop_frames := loop_seconds * frame.fps:
        ends = motion_history.world_matrices(obj, frame, np.array([0, 1, loop_frames, loop_frames + 1]))[
            :, :2, 3
        ]
        for start in (1, 0):
            if (
                np.allclose(ends[start], ends[start + 2], atol=1e-3)
                and start <= frame.number <= start + loop_frames
            ):
                numbers = start + (numbers - start) % loop_frames
                break
    return motion_history.world_matrices(obj, frame, numbers)[:, :2, 3]


def body_of(obj: Object, frame: Frame) -> Body | None:
    resting = rest_pose.rest_pose_of(obj, frame)
    return resting.body if resting else None


def _float(frame: Frame) -> dict[Object, Afloat]:
    waiting = []
    for obj in frame.floaters:
        try:
            if resting := rest_pose.rest_pose_of(obj, frame):
                waiting.append((obj, resting))
        except WaveSceneError as error:
            problems.report(obj, error, "floating")
        else:
            problems.clear(obj, "floating")
    found = {}
    for water, surface in surfaces.of_scene(frame) if waiting else ():
        riders, waiting = waiting, []
        if riders and not surface.is_endless:
            covered = surface.covers(*np.array([resting.origin[:2] for _, resting in riders]).T)
            riders, waiting = list(compress(riders, covered)), list(compress(riders, ~covered))
        if riders:
            batch = wave_response.batch_of(tuple(resting for _, resting in riders))
            poses = wave_response.settle(
                batch, surface.motion(batch), surface.level, surface.floor, surface.bed
            )
            found[water] = Afloat([obj for obj, _ in riders], batch, poses, batch.offsets(poses))
    return found


def afloat(frame: Frame) -> dict[Object, Afloat]:
    """The floaters on each water that has some."""
    return frame.memo("afloat", lambda: _float(frame))


def animate(frame: Frame) -> None:
    try:
        groups = afloat(frame)
    except Exception as error:
        for obj in frame.floaters:
            problems.report(obj, error, "floating")
        return
    ashore = set(frame.floaters)
    for water, group in groups.items():
        ashore.difference_update(group.objects)
        level = surfaces.of_water(water, frame).level
        # What is sunk or stranded has the water's own level, and not that of its waterplane.
        waterlines = np.where(group.poses.is_afloat, group.poses.pivots[:, 2], level).tolist()
        # Blender takes a nested list as columns.
        matrices = group.offsets.swapaxes(1, 2).tolist()
        for obj, columns, waterline in zip(group.objects, matrices, waterlines, strict=True):
            _place(obj, columns, waterline)
    for obj in ashore:
        _place(obj, Matrix.Identity(4), None)


def _place(obj: Object, offset: Matrix, waterline: float | None) -> None:
    settings = obj.wave_scene
    if not settings.is_baked:
        pose_offset.apply(obj, offset)
        if settings.role != "NONE":
            set_waterline(obj, waterline, _SPLASH_HEIGHT)
