"""The modifiers, constraints and drivers that play a recording, and their removal."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import bpy
from bpy.types import ID, Modifier, Object

from ...engine import caches
from ...lib.datablocks import key_of, stamp
from ...lib.nodes import Graph
from ...lib.stock import node_group
from . import curves
from .channels import MeshChannel, render_twin
from .curves import NAME
from .recording import Recording, Samples

# A constraint is no user of its target, so this property keeps it in the file.
_POSE = "_wave_baked_pose"


def install(recording: Recording) -> None:
    for channel, cache in reversed(recording.caches.items()):
        _play_cache(channel, cache.path, recording.numbers[channel])
    for (block, path), samples in recording.values.items():
        _play_values(block, path, samples)
    for obj, samples in recording.poses.items():
        _play_pose(obj, samples)
    _forget_motion()


def _forget_motion() -> None:
    """Playback changes poses and shapes, yet by design no key that they are remembered under."""
    caches.reset()


def _first_modifier(channel: MeshChannel, kind: str) -> Modifier:
    stack = channel.obj.modifiers
    modifier = stack.new(NAME, kind)
    modifier.show_expanded, modifier.show_render = False, channel.is_rendered
    stack.move(stack.find(modifier.name), 0)
    return modifier


def _play_cache(channel: MeshChannel, path: Path, numbers: Samples) -> None:
    """A point cache can only move vertices, so nodes then copy their positions into the attributes."""
    if not channel.is_position:
        _first_modifier(channel, "NODES").node_group = _unpacking(*map(":".join, channel.attributes))
    modifier = _first_modifier(channel, "MESH_CACHE")
    modifier.cache_format, modifier.play_mode = "PC2", "CUSTOM"
    modifier.filepath = f"//{path.relative_to(Path(bpy.data.filepath).parent).as_posix()}"
    curves.play(channel.obj, modifier.path_from_id("eval_frame"), 0, numbers)


@node_group(f".{NAME}", "Geometry")
def _unpacking(graph: Graph, *attributes: str) -> None:
    """Each attribute is given as name:type."""
    graph.tree.is_modifier = True
    mesh = graph.input("Geometry", "Geometry")
    position = graph.node("GeometryNodeInputPosition").out
    for axis, attribute in zip("xyz", attributes, strict=False):
        name, _, data_type = attribute.rpartition(":")
        value = getattr(position, axis) if data_type == "FLOAT" else position
        inputs = {"Geometry": mesh, "Name": name, "Value": value}
        mesh = graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=data_type).out
    graph.output("Geometry", mesh, "Geometry")


def _play_values(block: ID, path: str, samples: Samples) -> None:
    """The property itself holds what never changed."""
    taken = None
    for index, first in enumerate(samples[0][0][1]):
        exposures = [[(time, values[index]) for time, values in exposure] for exposure in samples]
        if any(value != first for exposure in exposures for _, value in exposure):
            taken = curves.animated_by_user(block) if taken is None else taken
            if (path, index) not in taken:
                curves.play(block, path, index, exposures)


def _play_pose(obj: Object, matrices: Samples) -> None:
    """A constraint's matrix cannot be animated, so the object copies an empty that is in no scene."""
    empty = stamp(bpy.data.objects.new(f".{obj.name} Pose", None), NAME)
    empty.rotation_mode = "QUATERNION"
    pieces = [[(time, matrix.decompose()) for time, matrix in exposure] for exposure in matrices]
    for exposure in pieces:
        for _, (_, turn, _) in exposure[1:]:
            if turn.dot(exposure[0][1][1]) < 0:
                turn.negate()
    for index, path in enumerate(("location", "rotation_quaternion", "scale")):
        setattr(empty, path, pieces[0][0][1][index])
        _play_values(empty, path, [[(time, pose[index]) for time, pose in exposure] for exposure in pieces])
    obj[_POSE] = empty
    _follow_pose(obj)


def _follow_pose(obj: Object) -> None:
    constraint = obj.constraints.new("COPY_TRANSFORMS")
    constraint.name, constraint.target, constraint.show_expanded = NAME, obj[_POSE], False


def _drop_pose(obj: Object) -> bool:
    constraint = obj.constraints.get(NAME)
    if constraint:
        obj.constraints.remove(constraint)
    return constraint is not None


def _with_twins(objects: list[Object]) -> list[Object]:
    return list(dict.fromkeys([*objects, *filter(None, map(render_twin, objects))]))


def _modifiers(objects: list[Object]) -> list[Modifier]:
    return [item for obj in _with_twins(objects) for item in obj.modifiers if item.name.startswith(NAME)]


def _blocks(objects: list[Object], worlds: list[ID]) -> list[ID]:
    lights = [obj.data for obj in objects if isinstance(obj.data, bpy.types.Light)]
    return [*_with_twins(objects), *lights, *worlds]


def cache_files(objects: list[Object]) -> set[Path]:
    """Where the caches are now: Blender adjusts these paths when the file is saved elsewhere."""
    paths = (
        bpy.path.abspath(item.filepath, library=item.id_data.library)
        for item in _modifiers(objects)
        if item.type == "MESH_CACHE"
    )
    return {Path(path).resolve() for path in paths}


@contextlib.contextmanager
def suspended(objects: list[Object], worlds: list[ID]) -> Iterator[None]:
    """The objects are live inside, and as they were afterwards."""
    with contextlib.ExitStack() as undo:

        def switch(owner: object, name: str, value: bool) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        for modifier in _modifiers(objects):
            switch(modifier, "show_viewport", False)
            switch(modifier, "show_render", False)
        for block in _blocks(objects, worlds):
            for curve in curves.ours(block):
                switch(curve, "mute", True)
        for obj in objects:
            # Even a muted constraint would tell a floater that the user steers it.
            if _drop_pose(obj):
                undo.callback(_follow_pose, obj)
            if obj.is_property_set("wave_scene"):
                switch(obj.wave_scene, "is_baked", False)
        _forget_motion()
        undo.callback(_forget_motion)
        yield


def remove(objects: list[Object], worlds: list[ID]) -> None:
    for block in _blocks(objects, worlds):
        curves.remove(block)
    helpers = set()
    for modifier in _modifiers(objects):
        helpers.add(getattr(modifier, "node_group", None))
        modifier.id_data.modifiers.remove(modifier)
    for obj in objects:
        _drop_pose(obj)
        if _POSE in obj:
            helpers.add(obj[_POSE])
            del obj[_POSE]
    bpy.data.batch_remove([block for block in helpers if key_of(block) and not block.users])
    _forget_motion()
