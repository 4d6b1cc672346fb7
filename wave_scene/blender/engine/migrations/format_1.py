"""From format 1, that of release 1.0.0, to format 2."""

import bpy
from bpy.types import Object

from ...lib import meshes, stock, units
from ...lib.datablocks import key_of
from ...lib.tree_digest import digest
from .. import registry, roster

# Of every tree as 1.0.0 wrote it, in any Blender from 4.2 to 5.2. It stored none with the trees.
_STOCK_DIGESTS = """
05cb7e6eceb7 0a1c94f2965e 0ce6d445b9db 146f149949a1 18e810fdffcd 29db99861180 2b456f31b4e8 2f3b19be2fc2
2fe2dfdfaa3a 34480c5f3300 36b9a1fe2d91 3c761f912d64 3ce18e9ec431 41632d40d85c 43e96f4c7e75 519b51518c2a
5270cf2afa4d 5467867bd5a2 5c4183874e6e 5fa38ca5bf32 61d397665171 66b2e30b063b 67d08228685c 69d1f1d52e78
69f6c677e8bc 6d83fa531885 6e2c075b2b65 6e34917af158 7996d1e6027e 7e3fd8ce9e6f 8595a8aba37f 878d732ff6f5
89e491d1433d 95f2f7a8d422 99aba9297b47 9d29ac4ae2e4 a267ac2d89ff a44fbad3e235 a6d32a5516e8 ab24688d7b85
afe99eed0a20 b4e42b6f5799 b5a276004551 b6f624cb80f9 b82d176a6cd1 bae036b59957 bb3965bccdb1 ca8cb38fbfbc
cbfe04c924f8 d7090771129a dc32cd490a39 dc44f98b52f5 e32c0c8372a8 ef8e7a12ccad fa1d5825a07b
"""


def migrate_objects(objects: list[Object]) -> None:
    # Names decided which sky or water came first.
    roster.number(sorted(objects, key=lambda obj: obj.name_full))
    for obj in objects:
        if part := registry.part_of(obj):
            part.note_built(obj)
            if part.writes_mesh:
                meshes.note_made(obj.data)
    # An instance of a floater did not float by itself.
    collections = {collection for obj in objects for collection in obj.users_collection}
    for obj in bpy.data.objects:
        if (shown := obj.instance_collection) and collections & {shown, *shown.children_recursive}:
            obj["_wave_float_decided"] = True
    # Motion was recorded on the object, which could be a camera too.
    for obj in bpy.data.objects:
        obj.pop("wave_scene_track", None)


def pin_units(objects: list[Object]) -> None:
    """A unit was a metre, whatever the scene said. A scene that has only such parts stays that way."""
    for scene in bpy.data.scenes:
        if units.metres(scene) != 1 and not scene.library:
            own = {obj for obj in objects if not obj.library}.intersection(scene.objects)
            if own and all(obj.wave_scene.format_version <= 1 for obj in own):
                scene[units.PINNED] = 1.0


def sign_trees() -> None:
    """A tree with no version is from format 1, whether or not it came with an object."""
    for block in stock.in_file():
        if stock.VERSION not in block:
            block[stock.NAME] = key_of(block)
            found = digest(stock.tree_of(block)) if stock.tree_of(block) else ""
            block[stock.VERSION], block[stock.DIGEST] = 1, found if found in _STOCK_DIGESTS.split() else ""
