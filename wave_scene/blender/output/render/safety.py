"""Turns Lock Interface on in a scene that gets parts by any route: opened, appended, linked or pasted."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from ...engine import caches, registry
from ...engine.roster import file_has_parts, scene_objects
from ...lib.meshes import lock_interface

# Each scene is locked once, so that the user can still turn it off.
_locked: dict[int, bool] = caches.table()


def has_live_parts(scene: Scene) -> bool:
    return any(registry.parts_on(obj) and not obj.wave_scene.is_baked for obj in scene_objects(scene))


def _protect(scene: Scene) -> None:
    if scene.session_uid not in _locked and has_live_parts(scene):
        _locked[scene.session_uid] = True
        lock_interface(scene)


@persistent
def _on_edit(scene: Scene, _depsgraph: Depsgraph) -> None:
    if file_has_parts() and not bpy.app.is_job_running("RENDER"):
        _protect(scene)


@persistent
def _on_replaced_data(*_arguments: Any) -> None:
    for scene in bpy.data.scenes:
        _protect(scene)


HANDLERS = (
    ("depsgraph_update_post", _on_edit),
    *((event, _on_replaced_data) for event in ("load_post", "undo_post", "redo_post")),
)
