"""What the handler can write in a scene, found by kind and not by part."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import ID, Object, Scene

from ....core.arrays import Array
from ....files.point_cache import BYTES_PER_POINT
from ...engine import registry
from ...engine.part import NO_ROLE
from ...engine.roster import scene_objects
from ...lib import meshes
from ...lib.datablocks import key_of
from ...lib.helper_objects import family_tree
from ...lib.uniforms import uniform_names

POSITION = "position"
_WIDTHS = {"FLOAT": 1, "FLOAT2": 2, "FLOAT_VECTOR": 3}
# Any longer, and one frame's exposure would touch the next.
_LONGEST_SHUTTER = 0.98
_SHUTTER_MOMENTS = {"START": (0.0, 0.5, 1.0), "CENTER": (-0.5, 0.0, 0.5), "END": (-1.0, -0.5, 0.0)}


def moments(scene: Scene) -> list[float]:
    """When to sample, in frames from a whole one: as the shutter opens, at its middle, and as it closes."""
    render = scene.render
    if not render.use_motion_blur or render.motion_blur_shutter < 0.01:
        return [0.0]
    shutter = min(render.motion_blur_shutter, _LONGEST_SHUTTER)
    return [share * shutter for share in _SHUTTER_MOMENTS[render.motion_blur_position]]


def driven_objects(scene: Scene) -> list[Object]:
    """All that carry a part, but for those that come baked from a library."""
    return [
        obj
        for obj in scene_objects(scene)
        if registry.parts_on(obj) and not (obj.wave_scene.is_baked and not is_local(obj))
    ]


def is_local(block: ID) -> bool:
    return not (block.library or block.override_library)


def with_helpers(objects: list[Object]) -> list[Object]:
    """`objects`, and the children that the add-on made for them."""
    children = family_tree()
    helpers = [child for obj in objects for child in children.get(obj, ()) if key_of(child)]
    return list(dict.fromkeys([*objects, *helpers]))


@dataclass(frozen=True)
class MeshChannel:
    """Point attributes that share the three numbers of one point cache."""

    obj: Object
    attributes: tuple[tuple[str, str], ...]
    """Names and data types."""
    is_rendered: bool
    """False for the mesh that only the viewport shows."""

    @property
    def is_position(self) -> bool:
        return self.attributes[0][0] == POSITION

    @property
    def is_blurred(self) -> bool:
        """Renderers shade at the middle of the shutter, but a particle's radius blurs with its place."""
        return self.is_rendered and (self.is_position or not self.obj.data.polygons)

    def read(self) -> Array:
        columns = [meshes.read(self.obj.data, name) for name, _ in self.attributes]
        if missing := 3 - sum(_WIDTHS[data_type] for _, data_type in self.attributes):
            columns.append(np.zeros((len(columns[0]), missing), np.float32))
        return np.column_stack(columns)


def _may_deform(obj: Object) -> bool:
    if obj.type != "MESH" or not obj.data.vertices:
        return False
    part = registry.part_of(obj)
    return part.deforms(obj) if part else bool(key_of(obj))


def render_twin(obj: Object) -> Object | None:
    part = registry.part_of(obj)
    return part.render_twin(obj) if part else None


def _packed(obj: Object, is_rendered: bool) -> list[MeshChannel]:
    """The position comes last, as playback borrows it to carry the others."""
    found = sorted(
        (item.name, item.data_type)
        for item in obj.data.attributes
        if item.domain == "POINT" and item.data_type in _WIDTHS and not item.name.startswith(".")
    )
    scalars = [item for item in found if item[1] == "FLOAT"]
    groups = [tuple(scalars[start : start + 3]) for start in range(0, len(scalars), 3)]
    groups += [(item,) for item in found if item[1] != "FLOAT" and item[0] != POSITION]
    return [MeshChannel(obj, group, is_rendered) for group in (*groups, ((POSITION, "FLOAT_VECTOR"),))]


def mesh_channels(objects: list[Object]) -> list[MeshChannel]:
    found = []
    for obj in filter(_may_deform, with_helpers(objects)):
        twin = render_twin(obj)
        found += _packed(obj, not (twin and registry.part_of(obj).renders_twin(obj)))
        if twin:
            found += _packed(twin, True)
    return found


def most_bytes(scene: Scene) -> int:
    """The size of a bake in which every attribute changes on every frame."""
    blurred = len(moments(scene))
    points = sum(
        len(channel.obj.data.vertices) * (blurred if channel.is_blurred else 1)
        for channel in mesh_channels(driven_objects(scene))
    )
    return points * BYTES_PER_POINT * (scene.frame_end - scene.frame_start + 1)


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{math.ceil(size / 1e6)} MB"


Values = dict[tuple[ID, str], tuple[float, ...]]
"""The numbers at each data path."""


def _numbers(value: Any) -> tuple[float, ...]:
    return tuple(value) if hasattr(value, "__len__") else (value,)


def value_paths(objects: list[Object], scene: Scene) -> list[tuple[ID, str]]:
    """Uniforms, the parts' colours, the values of lights, and the places of the lights that are helpers."""
    everything = with_helpers(objects)
    worlds = [scene.world] if scene.world and is_local(scene.world) else []
    paths = [(block, f'["{name}"]') for block in (*everything, *worlds) for name in uniform_names(block)]
    paths += [(obj, "color") for obj in objects if obj.wave_scene.role != NO_ROLE]
    for obj in everything:
        if obj.type == "LIGHT":
            paths += [
                (obj.data, item.identifier)
                for item in obj.data.bl_rna.properties
                if item.type == "FLOAT" and item.is_animatable and not item.is_readonly
            ]
            paths += [(obj, name) for name in ("location", "rotation_euler") if key_of(obj)]
    return paths


def read_values(paths: list[tuple[ID, str]]) -> Values:
    return {(block, path): _numbers(block.path_resolve(path)) for block, path in paths}


def write_values(values: Values) -> None:
    for (block, path), numbers in values.items():
        if _numbers(block.path_resolve(path)) == numbers:
            continue
        if path.startswith("["):
            block[path[2:-2]] = numbers
        else:
            setattr(block, path, numbers if len(numbers) > 1 else numbers[0])
        block.update_tag()
