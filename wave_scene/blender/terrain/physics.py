"""Rigid bodies: the terrain as a collider, its holes, joints, and the baked simulation."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...core.terrain.settings import HOLE_SLOT
from ..datablocks import key_of, owned
from ..nodes import Graph, node_group
from ..part import role_of

_HOLES = "Wave Scene Holes"


def world_of(scene: Scene) -> Any:
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
        scene.rigidbody_world.point_cache.frame_end = max(scene.frame_end, 250)
    world = scene.rigidbody_world
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    return world


def add_body(obj: Object, scene: Scene, **properties: object) -> None:
    members = world_of(scene).collection.objects
    if obj.name not in members:
        # Joining the collection gives an object its rigid body.
        members.link(obj)
    for name, value in properties.items():
        setattr(obj.rigid_body, name, value)


def set_collider(obj: Object, scene: Scene, is_collider: bool) -> None:
    if is_collider:
        shape = {"collision_shape": "MESH", "mesh_source": "FINAL", "collision_margin": 0.0}
        add_body(obj, scene, type="PASSIVE", friction=1.0, **shape)
    elif obj.rigid_body:
        with bpy.context.temp_override(scene=scene, object=obj, active_object=obj):
            bpy.ops.rigidbody.object_remove()


@node_group(_HOLES, "Geometry")
def _holes(graph: Graph) -> None:
    slot = graph.node("GeometryNodeInputMaterialIndex").out
    inputs = {
        "Geometry": graph.input("Geometry", "Geometry"),
        "Selection": slot.math("COMPARE", HOLE_SLOT, 0.1),
    }
    graph.output("Geometry", graph.node("GeometryNodeDeleteGeometry", inputs, domain="FACE").out, "Geometry")


def set_holes(obj: Object, has_holes: bool) -> None:
    """A modifier takes the faces out, so the picture and the collider agree, and they can be put back."""
    modifier = obj.modifiers.get(_HOLES)
    if modifier and not has_holes:
        obj.modifiers.remove(modifier)
    elif has_holes and not modifier:
        obj.modifiers.new(_HOLES, "NODES").node_group = _holes()
        slots = obj.data.materials
        while len(slots) < HOLE_SLOT:
            slots.append(slots[0])
        if len(slots) == HOLE_SLOT:
            slots.append(owned(bpy.data.materials, "Hole", bpy.data.materials.new))


@contextlib.contextmanager
def joint(scene: Scene, kind: str, one: Object, other: Object) -> Iterator[Any]:
    """A joint at `other`, for one bake. Deleting a body that a joint holds crashes Blender after an undo."""
    world = world_of(scene)
    if world.constraints is None:
        world.constraints = bpy.data.collections.new("RigidBodyConstraints")
    obj = bpy.data.objects.new(kind, None)
    obj.matrix_basis = other.matrix_basis
    scene.collection.objects.link(obj)
    world.constraints.objects.link(obj)
    made = obj.rigid_body_constraint
    made.type, made.object1, made.object2, made.disable_collisions = kind, one, other, True
    try:
        yield made
    finally:
        # Only the operator also takes it out of the running simulation.
        layer = scene.view_layers[0]
        active, layer.objects.active = layer.objects.active, obj
        with bpy.context.temp_override(scene=scene, view_layer=layer, object=obj, active_object=obj):
            bpy.ops.rigidbody.constraint_remove()
        layer.objects.active = active
        bpy.data.objects.remove(obj)


def free_simulation(scene: Scene) -> None:
    """Drop the bake, and those of the add-on's bodies that have left the scene, which would still collide."""
    world = world_of(scene)
    with bpy.context.temp_override(scene=scene, point_cache=world.point_cache):
        bpy.ops.ptcache.free_bake()
    for collection in filter(None, (world.collection, world.constraints)):
        for obj in collection.objects[:]:
            if obj.name not in scene.objects and (key_of(obj) or role_of(obj) != "NONE"):
                collection.objects.unlink(obj)


def bake_simulation(scene: Scene) -> None:
    """The bake is kept in the .blend, with a range of its own that a farm's start frame does not move."""
    cache = world_of(scene).point_cache
    cache.frame_start = min(cache.frame_start, max(scene.frame_start, 0))
    cache.frame_end = max(cache.frame_end, scene.frame_end + 1)
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0], point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
