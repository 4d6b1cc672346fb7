"""An ocean's two meshes: its own for the viewport, and a finer one that a modifier swaps in for renders."""

import bpy
import numpy as np
from bpy.types import Mesh, Modifier, Object

from ....core.water import patch, rings
from ....core.water.settings import WaterSettings
from ...engine.frame import Frame
from ...engine.part import role_of
from ...lib import meshes, versions
from ...lib.datablocks import key_of, stamp
from ...lib.nodes import Graph
from ...lib.stock import node_group
from .attributes import add_attributes

KEY = "Wave Scene Render Quality"
_INPUT = "Render Mesh"


@node_group(KEY, "Geometry")
def _swap(graph: Graph) -> None:
    graph.tree.is_modifier = True
    graph.input("Geometry", "Geometry")
    source = graph.node("GeometryNodeObjectInfo", {"Object": graph.input(_INPUT, "Object")})
    graph.output("Geometry", source["Geometry"], "Geometry")


def _modifier(obj: Object) -> Modifier | None:
    return next(
        (item for item in obj.modifiers if item.type == "NODES" and key_of(item.node_group) == KEY), None
    )


def render_twin(obj: Object) -> Object | None:
    """The object, in no scene, that holds the render mesh."""
    modifier = _modifier(obj)
    return versions.modifier_input(modifier, _INPUT) if modifier else None


def renders_twin(obj: Object) -> bool:
    return render_twin(obj) is not None and _modifier(obj).show_render


def _fill(mesh: Mesh, cells: int, bounded: bool) -> None:
    shape = f"{'patch' if bounded else 'rings'} {cells}"
    count, *faces = (patch if bounded else rings).topology(cells)
    if mesh.get("_wave_shape") != shape or (len(mesh.vertices), len(mesh.polygons)) != (
        count,
        sum(map(len, faces)),
    ):
        meshes.fill(mesh, np.zeros((count, 3), np.float32), *faces)
        mesh["_wave_shape"] = shape
    add_attributes(mesh)


def build(obj: Object, settings: WaterSettings) -> None:
    _fill(obj.data, settings.viewport_resolution, settings.bounded)
    modifier = _modifier(obj)
    if modifier is None:
        modifier = obj.modifiers.new(KEY, "NODES")
        modifier.node_group = _swap()
        modifier.show_viewport = modifier.show_expanded = modifier.show_in_editmode = False
        obj.modifiers.move(len(obj.modifiers) - 1, 0)
    if render_twin(obj) is None or _is_shared(obj):
        name = f".{obj.name} Render"
        versions.set_modifier_input(
            modifier, _INPUT, stamp(bpy.data.objects.new(name, bpy.data.meshes.new(name)), KEY)
        )
    _fill(render_twin(obj).data, settings.render_resolution, settings.bounded)


def _is_shared(obj: Object) -> bool:
    twin = render_twin(obj)
    others = (other for other in bpy.data.objects if other != obj and role_of(other) == role_of(obj))
    return any(render_twin(other) == twin for other in others)


def maintain(obj: Object, settings: WaterSettings) -> None:
    if _modifier(obj) is None:
        return
    if render_twin(obj) is None or _is_shared(obj):
        build(obj, settings)
    slots, wanted = render_twin(obj).data.materials, list(obj.data.materials)
    if list(slots) != wanted:
        slots.clear()
        for material in wanted:
            slots.append(material)


def remove(obj: Object) -> None:
    obj.data.pop("_wave_shape", None)
    if modifier := _modifier(obj):
        twin = render_twin(obj)
        is_ours = twin and not _is_shared(obj)
        obj.modifiers.remove(modifier)
        if is_ours:
            bpy.data.batch_remove([twin.data, twin])


def mesh_for(obj: Object, settings: WaterSettings, frame: Frame) -> tuple[Mesh, int]:
    """The mesh that this evaluation shows, and its cells."""
    modifier = _modifier(obj)
    is_swapped = modifier and (modifier.show_render if frame.is_render else modifier.show_viewport)
    if is_swapped and (twin := versions.modifier_input(modifier, _INPUT)):
        return twin.data, settings.render_resolution
    mesh: Mesh = obj.data
    return mesh, settings.viewport_resolution
