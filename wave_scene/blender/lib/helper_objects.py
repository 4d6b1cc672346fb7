"""Helper objects that a part keeps as its children. A stamp finds them, as names can change."""

from collections.abc import Callable, Collection

import bpy
from bpy.types import ID, Object, Scene

from .datablocks import key_of, stamp


def by_key(obj: Object) -> dict[str, Object]:
    return {key_of(child): child for child in reversed(obj.children)}


def ensure(obj: Object, key: str, new_data: Callable[[str], ID]) -> Object:
    """The child made for `key`, with data of its own; made now if it was deleted or not duplicated."""
    child = by_key(obj).get(key)
    if child is None:
        child = stamp(bpy.data.objects.new(key, new_data(key)), key)
        child.parent = obj
    elif child.data.users > 1:
        child.data = child.data.copy()
    if not child.users_collection:
        link_beside(obj, child)
    return child


def link_beside(obj: Object, child: Object) -> None:
    """In the collections of `obj`, but for a rigid-body world's, which would make the child a body too."""
    physics = {scene.rigidbody_world.collection for scene in bpy.data.scenes if scene.rigidbody_world}
    for collection in obj.users_collection:
        if collection not in physics:
            collection.objects.link(child)


def remove(obj: Object, key: str) -> None:
    if child := by_key(obj).get(key):
        bpy.data.batch_remove([child, child.data] if child.data.users == 1 else [child])


def family_tree() -> dict[Object, list[Object]]:
    """The children of every parent in the file. `Object.children` searches the whole file each time."""
    children: dict[Object, list[Object]] = {}
    for obj in bpy.data.objects:
        if obj.parent:
            children.setdefault(obj.parent, []).append(obj)
    return children


def keep_out_of_scene(scene: Scene, keys: Collection[str]) -> None:
    """Append puts every object that comes along into the scene, those that belong in none too."""
    for obj in scene.objects.values():
        if key_of(obj) in keys and not obj.library:
            for collection in obj.users_collection:
                collection.objects.unlink(obj)
            # A constraint is no user of its target, which would otherwise not be saved.
            obj.use_fake_user = not obj.users
