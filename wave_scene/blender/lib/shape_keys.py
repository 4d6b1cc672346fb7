"""Shape keys on a mesh that a part writes. Each is an offset that rides on whatever the part makes."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Key, Mesh, Object

from ...core.arrays import Array
from ...core.errors import WaveSceneError

_SETTINGS = ("slider_min", "slider_max", "mute", "vertex_group", "interpolation")


def _points(block: Any) -> Array:
    points = np.empty((len(block.data), 3), np.float32)
    block.points.foreach_get("co", points.ravel())
    return points


def offsets(keys: Key) -> dict[str, Array]:
    basis = _points(keys.reference_key)
    return {block.name: _points(block) - basis for block in keys.key_blocks}


def write(keys: Key, basis: Array, by_name: dict[str, Array]) -> None:
    for name, offset in by_name.items():
        keys.key_blocks[name].points.foreach_set("co", (basis + offset).astype(np.float32).ravel())
    keys.update_tag()


def move_basis(keys: Key, basis: Array) -> None:
    """Blender shows the keys, and no longer the mesh's own positions."""
    if len(keys.reference_key.data) != len(basis):
        # Release 1.0.0 changed the number of vertices under them.
        raise WaveSceneError("Its shape keys no longer fit its mesh. Delete them.")
    write(keys, basis, offsets(keys))


def resize(mesh: Mesh, count: int) -> None:
    """Give each key `count` points, at the cost of the geometry. New keys would lose their animation."""
    # The bpy module brings it.
    import bmesh

    loose, edited = bpy.data.meshes.new("Points"), bmesh.new()
    loose.vertices.add(count)
    # This brings the keys' layers, without which Blender warns.
    edited.from_mesh(mesh)
    bmesh.ops.delete(edited, geom=edited.verts[:])
    edited.from_mesh(loose)
    bpy.data.meshes.remove(loose)
    edited.to_mesh(mesh)
    edited.free()


def settings(keys: Key) -> list[Any]:
    """All that `mirror` copies."""
    return [
        (
            block.name,
            block.relative_key.name,
            keys.use_relative,
            *(getattr(block, name) for name in _SETTINGS),
        )
        for block in keys.key_blocks
    ]


def follows(keys: Key | None, source: Key | None) -> bool:
    """Whether `mirror` tied `keys` to `source`. A copy of a mesh has other keys."""
    if not (keys and source):
        return keys == source
    drivers = keys.animation_data.drivers if keys.animation_data else ()
    return bool(drivers) and drivers[0].driver.variables[0].targets[0].id == source


def mirror(source: Key, obj: Object) -> None:
    """Make the keys of `obj`, which have the same names, do whatever those of `source` do."""
    keys = obj.data.shape_keys
    keys.use_relative = source.use_relative
    followed = [] if source.use_relative else ["eval_time"]
    for original, block in zip(source.key_blocks, keys.key_blocks, strict=True):
        for name in _SETTINGS:
            setattr(block, name, getattr(original, name))
        block.relative_key = keys.key_blocks[original.relative_key.name]
        followed.append(block.path_from_id("value"))
    for path in followed:
        driver: Any = keys.driver_add(path).driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id_type = "KEY"
        target.id, target.data_path = source, path
