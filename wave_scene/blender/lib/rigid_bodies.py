"""Adds and removes rigid bodies, in ways that do not crash Blender."""

from typing import Any

import bpy
from bpy.types import Object, Scene


def world_of(scene: Scene) -> Any:
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
        scene.rigidbody_world.point_cache.frame_end = max(scene.frame_end, 250)
    world = scene.rigidbody_world
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    return world


def _scene_of_body(obj: Object) -> Scene | None:
    """A body lives in one world. Adding it to a second, or removing it from another, corrupts memory."""
    worlds = ((scene, scene.rigidbody_world) for scene in bpy.data.scenes if obj.rigid_body)
    return next(
        (scene for scene, world in worlds if world and world.collection in obj.users_collection), None
    )


def add_body(obj: Object, scene: Scene, **properties: object) -> None:
    if not _scene_of_body(obj):
        # Joining the collection gives an object its rigid body.
        members = world_of(scene).collection.objects
        if obj.name in members:
            members.unlink(obj)
        members.link(obj)
    for name, value in properties.items():
        setattr(obj.rigid_body, name, value)


def set_collider(obj: Object, scene: Scene, is_collider: bool) -> None:
    if is_collider:
        shape = {"collision_shape": "MESH", "mesh_source": "FINAL", "collision_margin": 0.0}
        add_body(obj, scene, type="PASSIVE", friction=1.0, **shape)
    elif obj.rigid_body:
        with bpy.context.temp_override(scene=_scene_of_body(obj) or scene, object=obj, active_object=obj):
            bpy.ops.rigidbody.object_remove()
