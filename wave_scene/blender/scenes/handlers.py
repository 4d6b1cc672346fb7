"""Drives every part: on a frame change, and when the user edits what a part depends on."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...core.cache import clear_all
from ..engine import caches, editing, migrations, motion_history, phases, revisions, roster, stragglers, watch
from ..engine.frame import Frame, OtherFrame
from ..engine.part import NO_ROLE, Input, role_of
from ..engine.quiet import is_quiet, quietly
from ..lib import keyframes, versions
from ..lib.datablocks import key_of
from ..lib.write_access import despite_drawing

_PAUSE_BEFORE_RECORDING = 0.25

# By scene: what its frames read when it was last watched, and how it stood when it was last settled.
_inputs: dict[int, list[Any]] = caches.table()
_states: dict[int, tuple[Any, ...]] = caches.table()
# The frame whose picture a render is making.
_rendered_number: float | None = None


def before_frame(scene: Scene) -> None:
    frame = Frame(scene)
    if not frame.listed:
        return
    inputs: list[Any] = [(entry, obj.animation_data is None) for obj, entry in frame.listed]
    inputs += [frame.metres, len(frame.instancers)]
    inputs += [(obj.session_uid, bone, has_mesh) for obj, bone, has_mesh in frame.other_inputs]
    # A script can add objects and change the frame with no update in between.
    if _inputs.get(scene.session_uid) != inputs:
        with quietly():
            versions.allow_new_relations(scene)
        frame = editing.admit(frame)
        if not bpy.app.is_job_running("RENDER"):
            editing.maintain(frame)
            frame = Frame(scene)
        editing.watch_inputs(frame)
        _inputs[scene.session_uid] = inputs
    ahead = OtherFrame(frame, frame.number)
    phases.prepare(ahead)
    ahead.release()


def _is_idle(scene: Scene) -> bool:
    """Whether there is nothing to drive or to tidy. What Blender has updated is then not even read."""
    if roster.file_has_parts() or watch.PROPERTY in scene:
        return False
    revisions.touch_all()
    return True


@persistent
def _before_frame(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    if not is_quiet() and roster.file_has_parts():
        despite_drawing(lambda: before_frame(scene))


@persistent
def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if _is_idle(scene):
        return
    revisions.note_updates(depsgraph)
    if is_quiet():
        return
    frame = Frame(scene, depsgraph, _rendered_number if depsgraph.mode == "RENDER" else None)
    despite_drawing(lambda: phases.animate(frame))
    despite_drawing(lambda: _replay_keyframes(frame))
    caches.prune()


def _replay_keyframes(frame: Frame) -> None:
    """Blender copies what a handler wrote afresh from its original, losing the frame's keyframed values.

    Only the viewport keeps the originals up to date: a render, an export, other view layers and the
    switch to a scene do not.
    """
    depsgraph, world = frame.depsgraph, frame.scene.world
    is_viewport = depsgraph == depsgraph.view_layer.depsgraph
    is_switched = stragglers.is_newly_shown(frame.scene)
    stragglers.note_shown(frame.scene)
    if is_viewport and depsgraph.view_layer == bpy.context.view_layer and not is_switched:
        return
    lights = [
        obj.data
        for obj in frame.scene.objects
        if obj.type == "LIGHT" and (key_of(obj) or role_of(obj) != NO_ROLE)
    ]
    keys = [getattr(obj.data, "shape_keys", None) for obj in frame.all_objects]
    for block in filter(None, (*frame.all_objects, *keys, *lights, world, world and world.node_tree)):
        if block.animation_data and (
            not is_viewport or keyframes.is_behind(block, block.evaluated_get(depsgraph))
        ):
            keyframes.replay(block)


def _state(frame: Frame) -> tuple[Any, ...]:
    """What can change with no update to any one object."""
    acting = [
        (obj.session_uid, [part.acts(obj, frame) for part in entry.parts]) for obj, entry in frame.listed
    ]
    inputs = [item.obj.session_uid for item in frame.inputs]
    return frame.camera and frame.camera.session_uid, frame.fps, frame.metres, frame.number, acting, inputs


def _affects_parts(frame: Frame, depsgraph: Depsgraph) -> bool:
    """Selecting, or modelling something else, must not cost a frame or restart a viewport render."""
    watched = watch.watched(frame.scene)
    if _states.get(frame.scene.session_uid) != _state(frame) or None in watched:
        return True
    if stragglers.is_newly_shown(frame.scene):
        return True
    for update in depsgraph.updates:
        changed = update.id.original
        if isinstance(changed, bpy.types.Action | bpy.types.Camera):
            return True
        is_edited = update.is_updated_transform or update.is_updated_geometry or update.is_updated_shading
        if isinstance(changed, Object) and is_edited:
            if (shown := changed.instance_collection) and set(shown.all_objects).intersection(
                frame.all_objects
            ):
                return True
            while changed and changed not in watched:
                changed = changed.parent
            if changed:
                return True
    return False


@persistent
def _on_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if _is_idle(scene):
        return
    revisions.note_updates(depsgraph)
    # A render owns the meshes while it runs.
    if is_quiet() or bpy.app.is_job_running("RENDER"):
        return
    frame = Frame(scene, depsgraph)
    if (frame.listed or watch.PROPERTY in scene) and _affects_parts(frame, depsgraph):
        editing.settle(scene, depsgraph)
        _states[scene.session_uid] = _state(Frame(scene, depsgraph))
    if frame.listed:
        _record_soon()
    frame.release()


def _record_soon() -> None:
    """Once the edits pause, as a long scene would slow each step of a drag."""
    if not bpy.app.background:
        _cancel_recording()
        bpy.app.timers.register(_record, first_interval=_PAUSE_BEFORE_RECORDING)


def _cancel_recording() -> None:
    if bpy.app.timers.is_registered(_record):
        bpy.app.timers.unregister(_record)


def _record() -> float | None:
    if is_quiet() or bpy.app.is_job_running("RENDER"):
        return _PAUSE_BEFORE_RECORDING
    for window in bpy.context.window_manager.windows:
        frame = Frame(window.scene)
        motion_history.record_ahead(frame.inputs, frame)
        for obj, entry in frame.listed:
            for part in entry.parts:
                if seconds := part.seconds_back(obj):
                    motion_history.record_ahead([Input(obj), *part.inputs(obj, frame)], frame, seconds)
        frame.release()
    return None


@persistent
def _on_render_start(scene: Scene, *_arguments: Any) -> None:
    despite_drawing(lambda: editing.before_render(Frame(scene)))


@persistent
def _on_render_frame(scene: Scene, *_arguments: Any) -> None:
    global _rendered_number
    _rendered_number = scene.frame_current_final


@persistent
def _on_render_end(*_arguments: Any) -> None:
    global _rendered_number
    _rendered_number = None


@persistent
def _on_render_over(scene: Scene, *_arguments: Any) -> None:
    despite_drawing(lambda: editing.after_render(Frame(scene)))


def _subscribe() -> None:
    """Blender reports no update for Use for Rendering, or a layer's first showing. A load unsubscribes."""
    bpy.msgbus.clear_by_owner(_subscribe)
    for key in ((bpy.types.ViewLayer, "use"), (bpy.types.Window, "view_layer"), (bpy.types.Window, "scene")):
        bpy.msgbus.subscribe_rna(
            key=key,
            owner=_subscribe,
            args=(),
            notify=lambda: bpy.context.scene.update_tag(),
        )


@persistent
def _on_replaced_data(*_arguments: Any) -> None:
    caches.reset()
    if len(bpy.data.scenes) > 1 and Frame(bpy.context.scene).listed:
        # Blender reports no update if what it brought back is of another scene's frame.
        bpy.context.scene.update_tag()


@persistent
def _on_import(*_arguments: Any) -> None:
    migrations.migrate(is_import=True)


@persistent
def _on_load(*_arguments: Any) -> None:
    caches.reset()
    _subscribe()
    if migrations.migrate():
        # A render from the command line may begin with no update to do this.
        for scene in sorted(bpy.data.scenes, key=lambda scene: scene == bpy.context.scene):
            editing.maintain(Frame(scene))


HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _on_frame),
    ("depsgraph_update_post", _on_edit),
    ("render_init", _on_render_start),
    ("render_pre", _on_render_frame),
    *((event, _on_render_end) for event in ("render_post", "render_complete", "render_cancel")),
    *((event, _on_render_over) for event in ("render_complete", "render_cancel")),
    ("load_post", _on_load),
    *((event, _on_import) for event in versions.IMPORT_EVENTS),
    *((event, _on_replaced_data) for event in ("undo_post", "redo_post")),
)


def register() -> None:
    # The file may have changed while the add-on was off.
    caches.reset()
    _subscribe()


def unregister() -> None:
    bpy.msgbus.clear_by_owner(_subscribe)
    _cancel_recording()
    clear_all()
