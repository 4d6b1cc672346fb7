"""A stored track, for motion that only Blender can evaluate: drivers, NLA strips and most constraints."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, FCurve, Object, Scene
from mathutils import Matrix

from ....core.arrays import Array
from ....core.transforms import interpolated
from ...lib import versions
from ...lib.keyframes import layered_curves, playing_strips
from .. import pose_offset
from ..part import quietly
from .curves import shape_key
from .direct import is_simulated

_PROPERTY = "wave_scene_track"
_FORMAT = 1
# Wakes and particles look back from the first frame, and motion blur past the last.
_FRAMES_BEFORE, _FRAMES_AFTER = 360, 24
_MOST_FRAMES = 20_000
_OBJECT_INPUTS = (
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "rotation_mode", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
    *("parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse"),
)
_CURVE_INPUTS = ("eval_time", "path_duration", "use_path", "use_path_follow", "use_path_clamp")
_INTERFACE = {"name", "active", "select", "show_expanded", "is_valid", "error_location", "error_rotation"}


@dataclass(frozen=True)
class Record:
    first: int
    matrices: Array

    def at(self, numbers: Array) -> Array:
        """Beyond the record's ends the object rests."""
        return interpolated(self.matrices, np.clip(numbers - self.first, 0, len(self.matrices) - 1))


def load(obj: Object, scene: Scene) -> Record | None:
    """The record of `obj`, unless it is missing or stale."""
    stored = obj.get(_PROPERTY)
    if not stored or stored.get("format") != _FORMAT or stored["key"] != Sources(obj, scene).key:
        return None
    return Record(stored["first"], np.array(stored["matrices"]).reshape(-1, 4, 4))


def discard(obj: Object) -> None:
    if _PROPERTY in obj:
        del obj[_PROPERTY]


def update(obj: Object, scene: Scene) -> None:
    first = scene.frame_start - _FRAMES_BEFORE
    last = min(scene.frame_end + _FRAMES_AFTER, first + _MOST_FRAMES)
    record = load(obj, scene)
    # A farm narrows the frame range, which must leave the record as it is.
    if record and record.first <= first and last < record.first + len(record.matrices):
        return
    sources = Sources(obj, scene)
    if sources.is_simulated and not _is_baked(scene):
        discard(obj)
        return
    matrices = np.empty((last - first + 1, 4, 4))
    with (
        quietly(),
        _without_offsets(sources.objects),
        _stage(obj, scene, sources.is_simulated) as stage,
        contextlib.ExitStack() as undo,
    ):
        for target in sources.clocks:
            undo.callback(setattr, target, "id", target.id)
            target.id = stage
        for index in range(len(matrices)):
            stage.frame_set(first + index)
            matrices[index] = np.array(obj.evaluated_get(stage.view_layers[0].depsgraph).matrix_world)
    obj[_PROPERTY] = {"format": _FORMAT, "key": sources.key, "first": first, "matrices": matrices.ravel()}


def _is_baked(scene: Scene) -> bool:
    return bool(scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked)


@contextlib.contextmanager
def _stage(obj: Object, scene: Scene, has_bodies: bool) -> Iterator[Scene]:
    """A scene of one object: stepping it evaluates only what that needs, and leaves the user's frame."""
    # Only a copy has the baked rigid bodies.
    stage = scene.copy() if has_bodies else bpy.data.scenes.new("Wave Scene Track")
    probe = bpy.data.objects.new(stage.name, None)
    try:
        for members in (stage.collection.objects, stage.collection.children):
            for member in members[:]:
                members.unlink(member)
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        # As a constraint's target, even a hidden object is evaluated.
        probe.constraints.new("COPY_TRANSFORMS").target = obj
        stage.collection.objects.link(probe)
        yield stage
    finally:
        bpy.data.batch_remove([stage, probe])


@contextlib.contextmanager
def _without_offsets(objects: list[Object]) -> Iterator[None]:
    held = [(obj, item.inverse_matrix.copy()) for obj in objects if (item := pose_offset.constraint_of(obj))]
    for obj, _ in held:
        pose_offset.apply(obj, Matrix.Identity(4))
    try:
        yield
    finally:
        for obj, offset in held:
            pose_offset.apply(obj, offset)


class Sources:
    """Everything that the motion of an object comes from, and a key that changes with any of it."""

    def __init__(self, obj: Object, scene: Scene) -> None:
        self._blocks: list[ID] = [obj]
        self._facts: list[Any] = [scene.render.fps, scene.render.fps_base]
        self._read_paths: list[tuple[ID, str]] = []
        self.clocks: list[Any] = []
        """Driver targets that read the frame of a scene."""
        self._animated: dict[ID, set[tuple[str, int]]] = {}
        for block in self._blocks:
            self._note_block(block)
        for block, path in self._read_paths:
            with contextlib.suppress(ValueError):
                self._note_value(block, path, block.path_resolve(path))
        self.objects = [block for block in self._blocks if isinstance(block, Object)]
        self.is_simulated = any(map(is_simulated, self.objects))
        if self.is_simulated:
            self._facts.append(_is_baked(scene))
        self.key = hashlib.sha256(repr(self._facts).encode()).hexdigest()

    def _note_block(self, block: ID) -> None:
        animation = getattr(block, "animation_data", None)
        curves = [*versions.fcurves(block), *layered_curves(block), *animation.drivers] if animation else []
        self._animated[block] = {(curve.data_path, curve.array_index) for curve in curves}
        for curve in curves:
            self._note_curve(curve)
        for strip in playing_strips(block) if animation else ():
            self._note_struct(strip, skip=("influence", "strip_time", "action"))
        if isinstance(block, bpy.types.Curve):
            self._facts.append(shape_key(block))
            self._read_paths += [(block, name) for name in _CURVE_INPUTS]
        if isinstance(block, Object):
            self._read_paths += [(block, name) for name in _OBJECT_INPUTS]
            self._note_link(block.parent)
            self._note_link(block.data if block.type == "CURVE" else None)
            for constraint in block.constraints:
                if constraint.name != pose_offset.CONSTRAINT:
                    self._note_struct(constraint, f"{constraint.path_from_id()}.")

    def _note_curve(self, curve: FCurve) -> None:
        points = np.empty((3, 2 * len(curve.keyframe_points)), np.float32)
        for row, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
            curve.keyframe_points.foreach_get(name, row)
        modes = [(point.interpolation, point.easing) for point in curve.keyframe_points]
        self._facts += [
            curve.data_path,
            curve.array_index,
            curve.mute,
            curve.extrapolation,
            points.tobytes(),
            modes,
        ]
        for modifier in curve.modifiers:
            self._note_struct(modifier)
        if curve.driver:
            self._facts += [curve.driver.type, curve.driver.expression]
            for variable in curve.driver.variables:
                for target in variable.targets:
                    self._note_struct(target)
                    if isinstance(target.id, Scene) and target.data_path == "frame_current":
                        self.clocks.append(target)
                    elif target.id and target.data_path:
                        self._read_paths.append((target.id, target.data_path))

    def _note_struct(self, struct: Any, prefix: str = "", skip: tuple[str, ...] = ()) -> None:
        for item in struct.bl_rna.properties:
            name = item.identifier
            if item.type != "COLLECTION" and name not in _INTERFACE and name not in skip:
                self._note_value(struct.id_data, prefix + name, getattr(struct, name))

    def _note_value(self, block: ID, path: str, value: Any) -> None:
        """An animated value differs on each frame; its curve stands for it."""
        if isinstance(value, ID):
            self._note_link(value)
        elif isinstance(value, str):
            self._facts.append(value)
        elif value is not None and not isinstance(value, bpy.types.bpy_struct):
            animated = self._animated.get(block, ())
            numbers = np.ravel(sorted(value) if isinstance(value, set) else value).tolist()
            self._facts.append([item for index, item in enumerate(numbers) if (path, index) not in animated])

    def _note_link(self, block: ID | None) -> None:
        if block and block not in self._blocks:
            self._blocks.append(block)
        self._facts.append(block and self._blocks.index(block))
