"""Finds the animated objects that Blender leaves on another frame until the next frame change."""

import bpy
from bpy.types import Object, Scene

from . import caches, pose_offset
from .frame import Frame
from .sources import Sources

# By scene: the animated objects that its inputs followed when it was last settled.
_followed: dict[int, set[int]] = caches.table()
# The scene that was settled, or changed its frame, last.
_latest: dict[int, bool] = caches.table()


def is_newly_shown(scene: Scene) -> bool:
    return scene.session_uid not in _latest


def note_shown(scene: Scene) -> None:
    _latest.clear()
    _latest[scene.session_uid] = True


def find(frame: Frame) -> list[Object]:
    """Each is found once, as playing its keyframes again drops any change that is not keyed yet."""
    scene = frame.scene
    sources = Sources(scene, has_key=False)
    for obj, bone, _ in frame.inputs:
        if obj.parent or pose_offset.may_follow_others(obj):
            sources.add_pose(obj, bone)
    followed = [obj for obj in sources.objects if obj.animation_data]
    known = _followed.get(scene.session_uid, ())
    _followed[scene.session_uid] = {obj.session_uid for obj in followed}
    layer = frame.depsgraph.view_layer
    # These stopped on the frame when they were hidden.
    found = [
        obj for obj in followed if obj.session_uid not in known and not obj.visible_get(view_layer=layer)
    ]
    if is_newly_shown(scene) and len(bpy.data.scenes) > 1:
        # And these have the frame of another scene, after a switch or an undo.
        shared = {obj for other in bpy.data.scenes if other != scene for obj in other.objects}
        found += [
            obj
            for obj in (*followed, *(item.obj for item in frame.inputs))
            if obj in shared and obj.animation_data
        ]
    note_shown(scene)
    return found
