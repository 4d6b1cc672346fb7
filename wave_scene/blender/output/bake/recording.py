"""Steps through the frame range as a render would, and notes what the handler writes."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bpy.types import ID, Object, Scene, ViewLayer

from ....core.errors import WaveSceneError
from ....core.terrain.steps import Working
from ....files.point_cache import SUFFIX, PointCache
from ...engine import phases, pose_offset, problems
from ...engine.frame import Frame
from ...lib import meshes
from . import channels
from .channels import MeshChannel

Samples = list[list[tuple[float, Any]]]
"""For each frame, the (time in frames, value) pairs within its shutter."""


@dataclass
class Recording:
    caches: dict[MeshChannel, PointCache]
    numbers: dict[MeshChannel, Samples] = field(default_factory=lambda: defaultdict(list))
    """Which sample of its cache a channel shows."""
    values: dict[tuple[ID, str], Samples] = field(default_factory=lambda: defaultdict(list))
    poses: dict[Object, Samples] = field(default_factory=lambda: defaultdict(list))


@contextlib.contextmanager
def frame_kept(scene: Scene) -> Iterator[None]:
    number, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(number, subframe=subframe)


@contextlib.contextmanager
def restored_on_failure(objects: list[Object], scene: Scene) -> Iterator[None]:
    """What does not change is in no cache, so an earlier bake needs it back as it was."""
    arrays = {
        (mesh, item.name): meshes.read(mesh, item.name)
        for mesh in {channel.obj.data for channel in channels.mesh_channels(objects)}
        # Hidden ones too, in which a part keeps what it last wrote.
        for item in mesh.attributes
        if item.domain == "POINT" and item.data_type in ("FLOAT", "FLOAT2", "FLOAT_VECTOR")
    }
    # A part notes on its mesh what the attributes were made from, to spare itself writing them again.
    notes = {
        (mesh, key): text for mesh, _ in arrays for key, text in mesh.items() if isinstance(text, str | int)
    }
    values = channels.read_values(channels.value_paths(objects, scene))
    try:
        yield
    except BaseException:
        for (mesh, name), array in arrays.items():
            if name in mesh.attributes and len(mesh.vertices) == len(array):
                meshes.write(mesh, name, array)
                mesh.update()
        for (mesh, key), text in notes.items():
            mesh[key] = text
        channels.write_values(values)
        raise


def _go_to(scene: Scene, layer: ViewLayer, number: float) -> None:
    scene.frame_set(math.floor(number), subframe=number % 1)
    phases.prepare(Frame(scene, layer.depsgraph))
    layer.depsgraph.update()


def _animate(
    objects: list[Object], scene: Scene, layer: ViewLayer, moment: float, *, is_render: bool
) -> float:
    """`moment` is the time from a whole frame. Returns the time in frames, as drivers see it."""
    whole = round(scene.frame_current + scene.frame_subframe - moment)
    frame = Frame(scene, layer.depsgraph, whole * scene.render.frame_map_old / scene.render.frame_map_new)
    frame.is_render = is_render
    phases.animate(frame)
    for obj in objects:
        if problem := problems.problem_of(obj):
            raise WaveSceneError(f"Cannot bake '{obj.name}' on frame {whole}. {problem}")
    return frame.number


def record(objects: list[Object], scene: Scene, layer: ViewLayer, folder: Path) -> Working[Recording]:
    """Call it with the handlers quiet. It writes the point caches into `folder`."""
    found = channels.mesh_channels(objects)
    recording = Recording({item: PointCache(folder / f"{index}{SUFFIX}") for index, item in enumerate(found)})
    previews = [item for item in found if not item.is_rendered]
    posed = [obj for obj in objects if pose_offset.constraint_of(obj)]
    moments, paths = channels.moments(scene), []
    frames = range(scene.frame_start, scene.frame_end + 1)
    for number in frames:
        exposure: dict[tuple[str, Any], list[tuple[float, Any]]] = defaultdict(list)
        for moment in moments:
            _go_to(scene, layer, number + moment)
            due = [
                item
                for item in found
                if item.is_blurred or (item.is_rendered and moment == moments[len(moments) // 2])
            ]
            if previews and moment == 0:
                _animate(objects, scene, layer, moment, is_render=False)
                due += previews
            time = _animate(objects, scene, layer, moment, is_render=True)
            for item in due:
                exposure["numbers", item].append((time, recording.caches[item].add(item.read())))
            paths = paths or channels.value_paths(objects, scene)
            for key, value in channels.read_values(paths).items():
                exposure["values", key].append((time, value))
            layer.depsgraph.update()
            for obj in posed:
                exposure["poses", obj].append((time, obj.evaluated_get(layer.depsgraph).matrix_world.copy()))
        for (kind, owner), samples in exposure.items():
            getattr(recording, kind)[owner].append(samples)
        yield (number - frames.start + 1) / len(frames)
    _drop_still(recording)
    return recording


def _drop_still(recording: Recording) -> None:
    """The mesh itself holds what never changed."""
    moving = {item.obj for item, cache in recording.caches.items() if cache.samples > 1}
    for item, cache in list(recording.caches.items()):
        if cache.samples == 1 and not (item.is_position and item.obj in moving):
            cache.path.unlink()
            del recording.caches[item]
