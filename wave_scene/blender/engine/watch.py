"""Makes Blender evaluate what a frame reads, whichever view layer the frame is for.

Blender leaves what is excluded or hidden at a stale time, unless something visible depends on it. So the
scene keeps an empty node group with one driver, which reads all those objects and which nothing else reads.
It costs no geometry that the frame does not need, holds no object in the file, and runs no Python.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import NodeTree, Object, Scene

from ..lib.datablocks import stamp
from .part import Input

PROPERTY = "_wave_watch"
_NAME = ".Wave Scene Inputs"
_TRANSFORM = ""
# Reading one property brings in the keyframes and drivers of all the others.
_ANY_SETTING, _LENS, _MESH = "pass_index", "data.lens", "dimensions[0]"

_Read = tuple[Object, str, str]
"""An object, a data path and a bone."""


def _reads(inputs: Iterable[Input]) -> Iterator[_Read]:
    for obj, bone, has_mesh in inputs:
        yield obj, _TRANSFORM, bone
        if obj.animation_data:
            yield obj, _ANY_SETTING, ""
        if obj.type == "CAMERA":
            yield obj, _LENS, ""
        if has_mesh:
            yield obj, _MESH, ""


def _present(scene: Scene) -> list[_Read]:
    tree = scene.get(PROPERTY)
    drivers = tree.animation_data.drivers if tree and tree.animation_data else ()
    targets = (variable.targets[0] for curve in drivers for variable in curve.driver.variables)
    return [(target.id, target.data_path, target.bone_target) for target in targets]


def watched(scene: Scene) -> set[Object | None]:
    """None stands for any that were deleted."""
    return {obj for obj, _, _ in _present(scene)}


def update(scene: Scene, inputs: Iterable[Input]) -> None:
    """Watch just `inputs`."""
    reads = list(dict.fromkeys(_reads(inputs)))
    if scene.library or (reads == _present(scene) and bool(reads) == (PROPERTY in scene)):
        return
    remove(scene)
    if reads:
        scene[PROPERTY] = _new_tree(reads)
        scene.update_tag()


def remove(scene: Scene) -> None:
    if PROPERTY in scene:
        tree = scene[PROPERTY]
        del scene[PROPERTY]
        # A copy of the scene shares it.
        if tree and not tree.users:
            bpy.data.node_groups.remove(tree)


def _new_tree(reads: list[_Read]) -> NodeTree:
    tree = stamp(bpy.data.node_groups.new(_NAME, "GeometryNodeTree"), _NAME)
    tree["sum"] = 0.0
    driver: Any = tree.driver_add('["sum"]').driver
    driver.type = "SUM"
    for index, (obj, path, bone) in enumerate(reads):
        variable = driver.variables.new()
        # Blender's search for a free name would take cubic time.
        variable.name = f"input_{index}"
        variable.type = "TRANSFORMS" if path == _TRANSFORM else "SINGLE_PROP"
        target = variable.targets[0]
        target.id, target.data_path, target.bone_target = obj, path, bone
    return tree
