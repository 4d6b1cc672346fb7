"""Drives every part: on a frame change, and when the user edits what a part depends on."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...core.settings import declarations
from ..engine import pose_offset, problems, revisions
from ..engine.frame import NEWER, Frame, scene_objects
from ..engine.part import Part, check_format, is_quiet, quietly, role_of
from ..lib.datablocks import key_of
from ..lib.write_access import despite_drawing
from ..parts.floating import floaters
from ..parts.water import quality
from .registry import PARTS

_scene_states: dict[int, tuple[Any, ...]] = {}


def animate(frame: Frame) -> None:
    """Give every live part its values for `frame`."""
    with quietly():
        for obj in frame.objects(NEWER):
            with problems.contained(obj):
                check_format(obj)
        for part in PARTS:
            for obj in frame.objects(part.role):
                if obj.mode != "EDIT" and not obj.wave_scene.is_baked:
                    with problems.contained(obj):
                        part.animate(obj, frame)
        floaters.animate(frame)
    frame.release()


def refresh(scene: Scene) -> None:
    """Show a change at once.

    It reads the originals: a depsgraph update here would reset a keyframed setting before it is keyed.
    """
    animate(Frame(scene))


def setting_changed(part: Part[Any], obj: Object, name: str) -> None:
    revisions.next_epoch()
    if is_quiet() or obj.wave_scene.is_baked or (part in PARTS and role_of(obj) != part.role):
        return
    scenes = obj.users_scene
    step: problems.Step = "upkeep" if part in PARTS else "hull"
    try:
        with quietly():
            check_format(obj)
            _own_mesh(part, obj)
            home = scenes[0] if scenes else bpy.context.scene
            part.changed(obj, home, name)
            part.maintain(obj, home)
    except Exception as error:
        problems.report(obj, error, step)
        return
    problems.clear(obj, step)
    for scene in scenes:
        refresh(scene)


def rebuild(obj: Object, scene: Scene) -> None:
    """Make a part again from its settings. `refresh` then gives it the current frame."""
    check_format(obj)
    with quietly():
        next(part for part in PARTS if part.role == role_of(obj)).build(obj, scene)
    problems.clear(obj, "upkeep")


def _own_mesh(part: Part[Any], obj: Object) -> None:
    if part.writes_mesh and obj.data.users - obj.data.use_fake_user > 1 and not obj.library:
        obj.data = obj.data.copy()


def _hide_helpers(scene: Scene) -> None:
    """Append puts every object that comes along into the scene, those that belong in none too."""
    for obj in scene.objects.values():
        if key_of(obj) in (pose_offset.ORIGIN_KEY, quality.KEY) and not obj.library:
            obj.use_fake_user = key_of(obj) == pose_offset.ORIGIN_KEY
            for collection in obj.users_collection:
                collection.objects.unlink(obj)


def maintain(frame: Frame) -> None:
    with quietly():
        _hide_helpers(frame.scene)
        for part in PARTS:
            for obj in frame.objects(part.role):
                if obj.mode != "EDIT" and not obj.library and not obj.wave_scene.is_baked:
                    with problems.contained(obj, "upkeep"):
                        _own_mesh(part, obj)
                        part.maintain(obj, frame.scene)
        floaters.maintain(frame)


def _affects_parts(frame: Frame, depsgraph: Depsgraph) -> bool:
    """Selecting, or modelling something else, must not cost a frame or restart a viewport render."""
    scene = frame.scene
    # Their order counts, so that renaming can change which sky or water is the first.
    members = [obj.session_uid for obj in frame.all_objects]
    state = (scene.camera and scene.camera.session_uid, frame.fps, frame.number, members)
    if _scene_states.get(scene.session_uid) != state:
        _scene_states[scene.session_uid] = state
        return True
    watched = {scene.camera, *frame.all_objects}
    for part in PARTS:
        names = [name for name, item in declarations(part.settings_type).items() if item.refers == "object"]
        watched.update(getattr(part.group(obj), name) for obj in frame.objects(part.role) for name in names)
    for update in depsgraph.updates:
        changed = update.id.original
        if isinstance(changed, bpy.types.Action | bpy.types.Camera):
            return True
        is_edited = update.is_updated_transform or update.is_updated_geometry or update.is_updated_shading
        if isinstance(changed, Object) and is_edited:
            while changed and changed not in watched:
                changed = changed.parent
            if changed:
                return True
    return False


@persistent
def _before_frame(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    if not is_quiet():
        despite_drawing(lambda: pose_offset.expose_own_poses(scene_objects(scene)))


@persistent
def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    revisions.note_updates(depsgraph)
    if is_quiet():
        return
    frame = Frame(scene, depsgraph)
    despite_drawing(lambda: animate(frame))
    if depsgraph != depsgraph.view_layer.depsgraph:
        # A render or an export copies a written object afresh from its stale original, losing its keyframes.
        for obj in frame.all_objects:
            if obj.animation_data:
                obj.update_tag(refresh={"TIME"})


@persistent
def _on_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    revisions.note_updates(depsgraph)
    # A render owns the meshes while it runs.
    if is_quiet() or bpy.app.is_job_running("RENDER"):
        return
    frame = Frame(scene, depsgraph)
    if frame.all_objects and _affects_parts(frame, depsgraph):
        maintain(frame)
        # Upkeep can start or stop a floater, which `frame` has already listed.
        animate(Frame(scene, depsgraph))


@persistent
def _on_replaced_data(*_arguments: Any) -> None:
    revisions.forget()
    problems.forget()
    _scene_states.clear()


HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _on_frame),
    ("depsgraph_update_post", _on_edit),
    ("load_post", _on_replaced_data),
    ("undo_post", _on_replaced_data),
    ("redo_post", _on_replaced_data),
)
