"""An object whose own vertices are particles, and which renders them as spheres."""

from collections.abc import Mapping

import numpy as np
from bpy.types import Modifier, NodeTree, Object, Scene

from ....core.arrays import Array
from ....core.particles.engine import Instant
from ...engine.frame import Frame
from ...lib import meshes, user_data, versions
from ...lib.datablocks import key_of
from ...lib.nodes import Graph
from ...lib.stock import node_group
from ...world import water

KEY = "Wave Scene Particles"
# Overlays draw a mesh with no edge as a mass of black dots. So two particles fly as one, tied by an edge.
_LEAST_TIED = 200


def instant(frame: Frame) -> Instant:
    """The frame's time as particles need it: split for motion blur, with the sea's loop."""
    held = frame.exposed_number / frame.fps
    return Instant(held, frame.time - held, water.loop_seconds(frame))


@node_group(KEY, "Geometry")
def _spheres(graph: Graph) -> None:
    mesh = graph.input("Geometry", "Geometry")
    radius = graph.node("GeometryNodeInputNamedAttribute", {"Name": "radius"}).out
    points = graph.node("GeometryNodeMeshToPoints", {"Mesh": mesh, "Radius": radius}).out
    painted = graph.node(
        "GeometryNodeSetMaterial", {0: points, "Material": graph.input("Material", "Material")}
    )
    # Loose vertices do not render, but they are what every exporter can carry.
    joined = graph.node("GeometryNodeJoinGeometry", {0: painted.out})
    graph.connect(mesh, joined.node.inputs[0])
    graph.output("Geometry", joined.out, "Geometry")


def modifiers_of(obj: Object, key: str) -> list[Modifier]:
    return [item for item in obj.modifiers if item.type == "NODES" and key_of(item.node_group) == key]


def ensure_modifier(obj: Object, tree: NodeTree) -> bool:
    """Returns whether it is new."""
    if is_new := not modifiers_of(obj, key_of(tree)):
        tree.is_modifier = True
        obj.modifiers.new(key_of(tree), "NODES").node_group = tree
    return is_new


def set_count(obj: Object, before: int, count: int, generated: Mapping[str, str], *, has_faces: bool) -> None:
    """Make `count` vertices in place of `before`, with `generated` names and types. A face takes three."""
    mesh = obj.data
    added = user_data.of_made(obj, before, tuple(generated))
    if before != count or not mesh.vertices or added.own_faces != count // 3 * has_faces:
        if mesh.vertices:
            user_data.refuse_if_numbered(obj)
        with added.carried_to(obj, count):
            faces = [np.arange(count).reshape(-1, 3)] if has_faces else []
            meshes.fill(mesh, np.zeros((count, 3), np.float32), *faces)
            if count >= _LEAST_TIED and not has_faces:
                mesh.edges.add(1)
                mesh.edges[0].vertices = (0, 1)
    for name, data_type in generated.items():
        meshes.add_attribute(mesh, name, data_type)


def build(obj: Object, scene: Scene, before: int, count: int) -> None:
    """Make `count` particles in place of `before`. They take the material in the object's first slot."""
    set_count(obj, before, count, {"radius": "FLOAT", "age": "FLOAT"}, has_faces=False)
    meshes.lock_interface(scene)
    ensure_modifier(obj, _spheres())
    # Opaque drops would shade each other grey, where real ones pass the light on.
    obj.visible_shadow = obj.visible_diffuse = False


def maintain(obj: Object, key: str = KEY, inputs: tuple[str, ...] = ("Material",)) -> None:
    """Hand the material in each slot to its input of the modifier, as points do not inherit it."""
    for item in modifiers_of(obj, key):
        for slot, name in enumerate(inputs):
            material = obj.material_slots[slot].material if slot < len(obj.material_slots) else None
            if versions.modifier_input(item, name) != material:
                versions.set_modifier_input(item, name, material)


def write(obj: Object, positions: Array, radii: Array, ages: Array, radii_source: str = "") -> None:
    """One frame: positions in the object's space, radii (0 hides) and ages from 0 to 1."""
    if len(positions) >= _LEAST_TIED:
        for values in (positions, radii, ages):
            values[1] = values[0]
    meshes.write(obj.data, "position", positions)
    meshes.write_changed(obj.data, "radius", radii_source, lambda: radii)
    meshes.write(obj.data, "age", ages)
    obj.data.update()


def hide(obj: Object, count: int) -> None:
    write(obj, np.zeros((count, 3), np.float32), *np.zeros((2, count), np.float32))
