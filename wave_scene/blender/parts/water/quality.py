"""An ocean's two meshes: its own for the viewport, and a finer one that a modifier swaps in for renders."""

import math

import bpy
from bpy.types import Mesh, Modifier, Object

from ....core.water.settings import WaterSettings
from ...engine import caches, revisions
from ...engine.frame import Frame
from ...engine.part import role_of
from ...lib import meshes, shape_keys, versions
from ...lib.datablocks import key_of, stamp
from ...lib.nodes import Graph
from ...lib.stock import node_group
from . import backdrop, specks, topology
from .attributes import TYPES

KEY = "Wave Scene Render Quality"
_INPUT = "Render Mesh"
_SHAPE, _SOURCE = "_wave_shape", "_wave_user_data"
# By ocean: how it stood when its twin was last compared with it.
_compared: dict[int, str] = caches.table()


@node_group(KEY, "Geometry", version=3)
def _swap(graph: Graph) -> None:
    graph.tree.is_modifier = True
    graph.input("Geometry", "Geometry")
    source = graph.node("GeometryNodeObjectInfo", {"Object": graph.input(_INPUT, "Object")})
    # There are specks only in a picture, and not in an export.
    count = graph.input(specks.COUNT, "Int")
    joined = graph.node(
        "GeometryNodeJoinGeometry", {0: specks.around_camera(graph, source["Geometry"], count)}
    )
    for geometry in backdrop.under(graph, source["Geometry"], count):
        graph.connect(geometry, joined.node.inputs[0])
    graph.output("Geometry", joined.out, "Geometry")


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


def _copy_materials(obj: Object, mesh: Mesh) -> None:
    if list(mesh.materials) != list(obj.data.materials):
        if "material_index" in mesh.attributes:
            # Clearing the slots clears that too.
            mesh[_SOURCE] = "cleared"
        mesh.materials.clear()
        for material in obj.data.materials:
            mesh.materials.append(material)


def set_specks(obj: Object, settings: WaterSettings, *, is_shown: bool) -> None:
    modifier = _modifier(obj)
    for name, value in specks.inputs(settings, is_shown=is_shown).items() if modifier else ():
        # A group that the user has edited may lack the input.
        is_there = name in modifier.node_group.interface.items_tree
        if is_there and not math.isclose(versions.modifier_input(modifier, name), value, rel_tol=1e-6):
            versions.set_modifier_input(modifier, name, value)


def _has_backdrop(modifier: Modifier | None) -> bool:
    """A group that the user has edited may lack the inputs."""
    return modifier is not None and backdrop.INPUT in modifier.node_group.interface.items_tree


def paint_backdrop(obj: Object) -> None:
    modifier = _modifier(obj)
    if _has_backdrop(modifier) and not versions.modifier_input(modifier, backdrop.INPUT):
        versions.set_modifier_input(modifier, backdrop.INPUT, backdrop.black())


def set_backdrop(obj: Object, *, is_needed: bool) -> None:
    if _has_backdrop(modifier := _modifier(obj)):
        switch = float(is_needed and bool(versions.modifier_input(modifier, backdrop.INPUT)))
        if versions.modifier_input(modifier, backdrop.SWITCH) != switch:
            versions.set_modifier_input(modifier, backdrop.SWITCH, switch)


def update_twin(obj: Object, settings: WaterSettings) -> None:
    """Give the render mesh its resolution, and all that the user has added to the viewport's."""
    twin, shape = render_twin(obj), topology.shape_of(settings, for_render=True)
    if twin is None or obj.mode == "EDIT":
        return
    mesh, keys = twin.data, obj.data.shape_keys
    _copy_materials(obj, mesh)
    added = topology.added_to(obj, topology.shape_of(settings), shape)
    is_cut = topology.has_cuts(obj.data, added)
    source = (
        "" if added.is_empty and not is_cut else repr((added.checksum(), keys and shape_keys.settings(keys)))
    )
    name = f"{shape.name} {shape.rows - 1}"
    has_shape = mesh.get(_SHAPE) == name and len(mesh.vertices) >= shape.count
    if has_shape and mesh.get(_SOURCE, "") == source and shape_keys.follows(mesh.shape_keys, keys):
        return
    # A bake leaves in the mesh whatever does not change.
    held = {key: meshes.read(mesh, key)[: shape.count] for key in ("position", *TYPES) if has_shape}
    twin.shape_key_clear()
    topology.fill(twin, shape, added, keep_cuts=is_cut)
    for key, values in held.items():
        meshes.write(mesh, key, values)
    if keys:
        shape_keys.mirror(keys, twin)
    mesh[_SHAPE], mesh[_SOURCE] = name, source


def build(obj: Object, settings: WaterSettings) -> None:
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
    paint_backdrop(obj)
    update_twin(obj, settings)


def _is_shared(obj: Object) -> bool:
    twin = render_twin(obj)
    if twin.library:
        return True
    others = (other for other in bpy.data.objects if other != obj and role_of(other) == role_of(obj))
    return any(render_twin(other) == twin for other in others)


def maintain(obj: Object, settings: WaterSettings) -> None:
    if _modifier(obj) is None:
        return
    if render_twin(obj) is None or _is_shared(obj):
        build(obj, settings)
    elif obj.mode == "OBJECT":
        # Reading vertex groups is slow: not on each dab of a brush, nor as the camera moves.
        state = revisions.revision(obj), obj.vertex_groups.keys(), obj.data.materials[:]
        if not obj.vertex_groups or _compared.get(obj.session_uid) != repr(state):
            update_twin(obj, settings)
            _compared[obj.session_uid] = repr(state)


def remove(obj: Object) -> None:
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
