"""Poses and settings on other frames: from their keyframes where those tell all, and else from a record."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from bpy.types import ID, Object

from ....core.arrays import Array
from ...lib.keyframes import Keyframes, all_curves
from ..part import Input
from ..sources import Sources
from ..stage import Stage
from . import keyed, records

if TYPE_CHECKING:
    from ..frame import Frame

# Particles look back from the first frame.
_SECONDS_BEFORE = 30
_MOST_FRAMES_AHEAD = 20_000


def is_moving(obj: Object) -> bool:
    """Whether `world_matrices` can differ between frames."""
    return not keyed.is_still(obj.original)


def world_matrices(obj: Object, frame: Frame, numbers: Array, bone: str = "") -> Array:
    """(n, 4, 4): the rest pose of `obj`, or of one of its bones, in metres at frame `numbers`.

    A rigid body has no history until its cache is baked, and stays where it is now.
    """
    matrices = _matrices(obj.original, frame, np.asarray(numbers, float), bone)
    return matrices if frame.metres == 1 else matrices * np.array([frame.metres] * 3 + [1])[:, None]


def _matrices(obj: Object, frame: Frame, numbers: Array, bone: str) -> Array:
    if not bone and keyed.is_keyed(obj):
        return keyed.matrices(obj, numbers)
    sources = frame.memo(("sources", obj, bone), lambda: Sources(frame.scene).add_pose(obj, bone))
    world = frame.scene.rigidbody_world
    if sources.is_simulated and not (world and world.point_cache.is_baked):
        return np.tile(np.array(_pose(frame.evaluated(obj), bone)), (len(numbers), 1, 1))

    def read(stage: Stage) -> Any:
        return _pose(stage.evaluated(obj), bone)

    before, after, shares = records.sample(("pose", bone), sources, Input(obj, bone), read, numbers)
    return before + (after - before) * shares[:, None, None]


def _pose(obj: Object, bone: str) -> Any:
    return obj.matrix_world @ obj.pose.bones[bone].matrix if bone else obj.matrix_world.copy()


def value_at(obj: Object, path: str, frame: Frame, number: float) -> Any:
    """A property of `obj` at frame `number`, as Blender would set it. One of its data starts with "data."."""
    block, path = (obj.data, path.removeprefix("data.")) if path.startswith("data.") else (obj, path)
    keys = frame.memo(("keyframes", block), lambda: Keyframes(block))
    owner_path, _, name = path.rpartition(".")
    declared = (block.path_resolve(owner_path) if owner_path else block).bl_rna.properties[name]
    if not keys.tells_all(path):
        return _converted(_recorded(obj, block, path, declared, frame, number), declared)
    if path in keys.curves:
        if declared.type == "ENUM":
            return _converted(keys.curves[path][0].evaluate(number), declared)
        return _converted(keys.at(path, np.array([number]))[0], declared)
    value = block.path_resolve(path)
    return value[:] if getattr(declared, "is_array", False) else value


def _recorded(obj: Object, block: ID, path: str, declared: Any, frame: Frame, number: float) -> Any:
    def read(stage: Stage) -> Any:
        value = stage.evaluated(block).path_resolve(path)
        return declared.enum_items[value].value if declared.type == "ENUM" else np.array(value)

    sources = Sources(frame.scene).add_value(block, path)
    (before,), (after,), (share,) = records.sample(path, sources, Input(obj), read, np.array([number]))
    return before + (after - before) * share if declared.type == "FLOAT" else before


def _converted(value: Any, declared: Any) -> Any:
    if declared.type == "BOOLEAN":
        return bool(value > 1 - 1e-7)
    if declared.type == "ENUM":
        choices = {item.value: item.identifier for item in declared.enum_items}
        return choices.get(int(value), declared.default)
    numbers = np.clip(value, declared.hard_min, declared.hard_max)
    numbers = numbers.astype(np.float32 if declared.type == "FLOAT" else int).tolist()
    return tuple(numbers) if declared.is_array else numbers


def record_ahead(inputs: Iterable[Input], frame: Frame, seconds_back: float = 0.0) -> None:
    """Record the scene's range now, so that a render from the window need not, on its own thread."""
    scene = frame.scene
    pace = scene.render.frame_map_old / scene.render.frame_map_new
    first = int(scene.frame_start * pace - max(_SECONDS_BEFORE, seconds_back) * frame.fps)
    last = min(int(scene.frame_end * pace), first + _MOST_FRAMES_AHEAD)
    numbers = np.append(np.arange(first, last, records.STRETCH), last)
    for obj, bone, _ in inputs:
        world_matrices(obj, frame, numbers, bone)
        paths = {curve.data_path for curve in all_curves(obj) if curve.data_path.startswith("wave_scene.")}
        for path in paths | ({"data.lens"} if obj.type == "CAMERA" else set()):
            for number in numbers.tolist():
                value_at(obj, path, frame, number)
