"""Floats objects on water."""

from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ..core.arrays import Array
from ..core.cache import Recent
from ..core.errors import WaveSceneError
from ..core.floating import riding, wake
from ..core.floating.body import Body, body, composed, turned
from ..core.floating.hull import Hull
from ..core.floating.settings import FloaterSettings
from . import hulls, offsets, problems, revisions, track, versions
from .frame import Frame
from .part import Part, role_of
from .water import surfaces
from .wetness import set_waterline

_SCALE_STEPS = 2**13
_SPLASH_HEIGHT = 0.1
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
            _prepare(obj, hulls.family_tree(), Frame(scene))
        else:
            offsets.detach(obj)
            hulls.discard(obj)
            set_waterline(obj, None)


FLOATER = Floater()


def make_float(obj: Object, settings: FloaterSettings) -> None:
    """Store the settings and start, or stop, floating."""
    FLOATER.write(obj, settings)
    FLOATER.build(obj, obj.users_scene[0] if obj.users_scene else bpy.context.scene)


def is_floater(obj: Object) -> bool:
    return obj.is_property_set("wave_scene") and obj.wave_scene.floater.enabled


def _is_turned_by_animation(obj: Object) -> bool:
    while obj:
        if len(obj.constraints) > bool(offsets.constraint_of(obj)):
            return True
        animation = obj.animation_data
        if animation and any(
            "rotation" in curve.data_path for curve in (*versions.fcurves(obj), *animation.drivers)
        ):
            return True
        obj = obj.parent
    return False


def measure(obj: Object, children: dict[Object, list[Object]], frame: Frame) -> None:
    """Keep the stored hull in step with the geometry, and with which way up the object stands."""
    known = hulls.stored(obj)
    pose = offsets.own_pose(obj, frame)
    upright = known[1] if known and _is_turned_by_animation(obj) else hulls.upright_of(pose)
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
    offsets.attach(obj)
    track.refresh(obj, frame.scene)


def _live(frame: Frame) -> list[Object]:
    return [obj for obj in frame.all_objects if obj.wave_scene.floater.enabled]


def maintain(frame: Frame) -> None:
    floaters = [
        obj for obj in _live(frame) if not (obj.library or obj.wave_scene.is_baked or obj.mode == "EDIT")
    ]
    children = hulls.family_tree() if floaters else {}
    for obj in floaters:
        with problems.contained(obj):
            _prepare(obj, children, frame)


@dataclass
class Afloat:
    """The floaters on one water, in one frame. `offsets` is (n, 4, 4), for `offsets.apply`."""

    objects: list[Object]
    bodies: riding.Fleet
    course: riding.Course
    poses: riding.Poses
    offsets: Array
    strengths: Array

    def movers(self, frame: Frame) -> list[int]:
        """The indices of those that are animated, and can leave a wake."""

        def find() -> list[int]:
            leave_wakes = np.flatnonzero((self.strengths > 0) & ~self.bodies.sinks).tolist()
            return [index for index in leave_wakes if _is_driven(self.objects[index])]

        return frame.memo(("movers", id(self)), find)

    def paths(self, frame: Frame, loop_seconds: float) -> dict[int, Array]:
        """For each floater under way, by index: its world (x, y) at each of `wake.AGES` seconds ago."""

        def find() -> dict[int, Array]:
            numbers = frame.number - wake.AGES * frame.fps
            return {
                index: path - path[0] + self.course.places[index]
                for index in self.movers(frame)
                if wake.is_under_way(path := _past_places(self.objects[index], frame, numbers, loop_seconds))
            }

        return frame.memo(("paths", id(self)), find)


def _is_driven(obj: Object) -> bool:
    # The first test is the quick one, for a sea full of moored floaters.
    return bool(obj.animation_data or obj.parent or len(obj.constraints) > 1) and track.is_moving(obj)


def _past_places(obj: Object, frame: Frame, numbers: Array, loop_seconds: float) -> Array:
    """A closed course that is keyed for one loop only has also been sailed before that loop."""
    if loop_frames := loop_seconds * frame.fps:
        ends = track.world_matrices(obj, frame, np.array([0, 1, loop_frames, loop_frames + 1]))[:, :2, 3]
        for start in (1, 0):
            if (
                np.allclose(ends[start], ends[start + 2], atol=1e-3)
                and start <= frame.number <= start + loop_frames
            ):
                numbers = start + (numbers - start) % loop_frames
                break
    return track.world_matrices(obj, frame, numbers)[:, :2, 3]


def _rounded(scales: Array) -> Array:
    """Turning an object changes the last digits of its scale, which must not make a new body."""
    mantissa, exponent = np.frexp(scales)
    return np.ldexp(np.round(mantissa * _SCALE_STEPS) / _SCALE_STEPS, exponent)


@dataclass
class _Entry:
    obj: Object
    settings: FloaterSettings
    hull: Hull
    upright: int
    pose: Matrix


def _entries(frame: Frame) -> list[_Entry]:
    entries = []
    for obj in _live(frame):
        if known := hulls.stored(obj):
            entries.append(
                _Entry(obj, FLOATER.read(frame.evaluated(obj)), *known, offsets.own_pose(obj, frame))
            )
    return entries


def _stance(entries: list[_Entry]) -> tuple[Array, Array, Array]:
    """Each object's origin, the rotation of its upright axes, and its scale along them."""
    matrices = np.array([entry.pose.col[axis][:3] for entry in entries for axis in range(4)]).reshape(
        -1, 4, 3
    )
    axes = composed(hulls.UPRIGHTS[[entry.upright for entry in entries]], matrices[:, :3])
    scales = np.sqrt((axes**2).sum(axis=2))
    scales[:, 0] *= np.where([entry.pose.is_negative for entry in entries], -1, 1)
    turns = (axes / np.where(scales == 0, 1, scales)[:, :, None]).swapaxes(1, 2)
    return matrices[:, 3], turns, _rounded(scales)


def _body(entry: _Entry, scale: list[float]) -> Body | None:
    try:
        return body(
            entry.hull, tuple(scale), entry.settings.density, entry.settings.mass, entry.settings.ballast
        )
    except WaveSceneError as error:
        problems.report(entry.obj, error)
        return None


def body_of(obj: Object, frame: Frame) -> Body | None:
    known = hulls.stored(obj)
    if not known:
        return None
    entry = _Entry(obj, frame.settings(FLOATER, obj), *known, offsets.own_pose(obj, frame))
    return _body(entry, _stance([entry])[2][0].tolist())


def _float(frame: Frame) -> dict[Object, Afloat]:
    entries = _entries(frame)
    if not entries:
        return {}
    origins, turns, scales = _stance(entries)
    bodies = [_body(entry, scale) for entry, scale in zip(entries, scales.tolist(), strict=True)]
    waiting = np.array([item is not None for item in bodies])
    found = {}
    for water, surface in surfaces.of_scene(frame):
        chosen = np.flatnonzero(waiting & surface.covers(*origins[:, :2].T))
        if not len(chosen):
            continue
        waiting[chosen] = False
        riders = [entries[index] for index in chosen]
        fleet = riding.fleet(
            tuple(bodies[index] for index in chosen), tuple(item.settings.damping for item in riders)
        )
        keeps_tilt = np.array([_is_turned_by_animation(item.obj) for item in riders])
        course, own_turns = riding.placed(fleet, origins[chosen], turns[chosen], keeps_tilt)
        poses = riding.settle(
            fleet, course, surface.motion(fleet, course), surface.level, surface.floor, surface.bed
        )
        poses.turns = composed(poses.turns, own_turns)

        matrices = np.zeros((len(chosen), 4, 4))
        matrices[:, :3, :3] = composed(poses.turns, turns[chosen].swapaxes(1, 2))
        own_pivots = origins[chosen] + turned(turns[chosen], fleet.pivot)
        matrices[:, :3, 3], matrices[:, 3, 3] = poses.pivots - turned(matrices[:, :3, :3], own_pivots), 1
        strengths = np.array([item.settings.wake for item in riders])
        found[water] = Afloat([item.obj for item in riders], fleet, course, poses, matrices, strengths)
    return found


def afloat(frame: Frame) -> dict[Object, Afloat]:
    """The floaters on each water that has some."""
    return frame.memo("afloat", lambda: _float(frame))


def animate(frame: Frame) -> None:
    ashore = {obj for obj in _live(frame) if not obj.wave_scene.is_baked}
    try:
        groups = afloat(frame)
    except Exception as error:
        for obj in ashore:
            problems.report(obj, error)
        return
    for water, group in groups.items():
        level = surfaces.of_water(water, frame).level
        waterlines = np.where(
            group.bodies.sinks, level, np.minimum(group.poses.pivots[:, 2], level + 30)
        ).tolist()
        # Blender takes a nested list as columns.
        for obj, columns, waterline in zip(
            group.objects, group.offsets.swapaxes(1, 2).tolist(), waterlines, strict=True
        ):
            if obj in ashore:
                ashore.remove(obj)
                offsets.apply(obj, columns)
                if role_of(obj) != "NONE":
                    set_waterline(obj, waterline, _SPLASH_HEIGHT)
    for obj in ashore:
        offsets.apply(obj, Matrix.Identity(4))
        set_waterline(obj, None)
