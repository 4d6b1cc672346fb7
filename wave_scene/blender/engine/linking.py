"""Blender lets nothing write a linked mesh, so a part that deforms must be made local to move."""

import bpy
from bpy.types import Collection, Object

from ...core.errors import WaveSceneError
from ..lib.datablocks import key_of
from . import registry

MESSAGE = "It is linked from another file, so it cannot move. Press Make Local, or bake it in its own file."


def is_frozen(obj: Object) -> bool:
    if not (obj.data and obj.data.library) or obj.wave_scene.is_baked:
        return False
    part = registry.part_of(obj)
    return part is not None and part.deforms(obj)


def check(obj: Object) -> None:
    if is_frozen(obj):
        raise WaveSceneError(MESSAGE)


def _free(collection: Collection) -> None:
    """Outermost first, as a linked collection goes on holding the linked object."""
    for outer in [item for item in bpy.data.collections if item.library and collection in item.children[:]]:
        _free(outer)
    collection.make_local()


def make_local(obj: Object) -> None:
    """The object, its helpers and the collections that hold them. Materials and all else stay linked."""
    helpers = [child for child in obj.children if key_of(child) and child.library]
    for collection in [item for item in obj.users_collection if item.library]:
        _free(collection)
    local = obj.make_local() if obj.library else obj
    local.data = local.data.copy()
    for helper in helpers:
        helper.make_local().parent = local
