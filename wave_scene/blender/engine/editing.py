"""Acts on what the user changes, outside any frame change: settings, duplicates, edits and appended data."""

from typing import Any

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import WouldLoseWorkError
from ...core.settings import BLEND_FORMAT, declarations
from ..lib import helper_objects, keyframes, units, user_data
from . import (
    caches,
    linking,
    migrations,
    phases,
    pose_offset,
    problems,
    registry,
    revisions,
    roster,
    stragglers,
    watch,
)
from .frame import Frame
from .part import Input, Part, check_format
from .quiet import is_quiet, quietly

HIDDEN_HELPERS = {pose_offset.ORIGIN_KEY}
"""The keys of helper objects that belong to no part, and in no scene."""


def admit(frame: Frame) -> Frame:
    """Bring what has just come into the scene up to date. Returns the frame as it is then."""
    with quietly():
        if any(entry.parts and entry.format_version < BLEND_FORMAT for _, entry in frame.listed):
            migrations.migrate()
            frame = Frame(frame.scene, frame.depsgraph)
        if roster.number_newcomers(frame.listed):
            frame = Frame(frame.scene, frame.depsgraph)
    return frame


def watch_inputs(frame: Frame) -> None:
    """What is only measured is watched for edits to it."""
    parts = ((part, obj) for part in registry.parts for obj in frame.objects(part))
    measured = [Input(other) for part, obj in parts for other in part.measured(obj, frame)]
    watch.update(frame.scene, [*frame.inputs, *measured])


def refresh(scene: Scene) -> None:
    """Show a change at once.

    It reads the originals: a depsgraph update here would reset a keyframed setting before it is keyed.
    """
    phases.animate(admit(Frame(scene)))


def settle(scene: Scene, depsgraph: Depsgraph) -> None:
    """Make the present frame right after any edit. `depsgraph` is evaluated, and is no render's."""
    with quietly():
        frame = Frame(scene, depsgraph)
        behind = stragglers.find(frame)
        may_evaluate = bool(behind) or _may_need_evaluation(frame)
        if may_evaluate:
            # Within a handler Blender has yet to clear its flags, and evaluating on top of them leaves stale
            # meshes, or crashes. An update with nothing to do clears them.
            depsgraph.update()
        for obj in behind:
            keyframes.replay(obj)
        maintain(admit(Frame(scene, depsgraph)))
        # Upkeep can start or stop a floater.
        frame = Frame(scene, depsgraph)
        for write in (watch_inputs, phases.prepare):
            write(frame)
            if may_evaluate:
                depsgraph.update()
        phases.animate(Frame(scene, depsgraph))


def _may_need_evaluation(frame: Frame) -> bool:
    """Other add-ons' handlers see each evaluation, so a plain scene gets no more than Blender's own."""
    layer = frame.depsgraph.view_layer
    return any(
        bone
        or (has_mesh and obj.animation_data)
        or pose_offset.may_follow_others(obj)
        or not obj.visible_get(view_layer=layer)
        for obj, bone, has_mesh in frame.inputs
    )


def maintain(frame: Frame) -> None:
    with quietly():
        if frame.listed:
            units.tell_shaders(frame.scene)
        hidden = {*HIDDEN_HELPERS, *(key for part in registry.parts for key in part.hidden_helpers)}
        helper_objects.keep_out_of_scene(frame.scene, hidden)
        for part in registry.parts:
            part.maintain_scene(frame)
            for obj in frame.live(part):
                if not obj.library:
                    with problems.contained(obj, "upkeep", part.name):
                        part.mirror_in_reference(obj)
                        _own_mesh(part, obj)
                        part.maintain(obj, frame)


def before_render(frame: Frame) -> None:
    with quietly():
        if frame.listed:
            units.tell_shaders(frame.scene)
        for obj, entry in frame.listed:
            for part in entry.parts:
                with problems.contained(obj, "render", part.name):
                    part.before_render(obj, frame.scene)


def after_render(frame: Frame) -> None:
    with quietly():
        for part in registry.parts:
            for obj in frame.live(part):
                part.after_render(obj)


def add(part: Part[Any], scene: Scene, *arguments: Any) -> Object:
    """`Part.create`, with the other parts that act on the new object."""
    obj = part.create(scene, *arguments)
    units.tell_shaders(scene)
    maintain_object(obj, scene)
    return obj


def maintain_object(obj: Object, scene: Scene) -> None:
    frame = Frame(scene)
    with quietly():
        for part in registry.parts_on(obj):
            part.maintain(obj, frame)


def setting_changed(part: Part[Any], obj: Object, name: str) -> None:
    revisions.next_epoch()
    if is_quiet() or obj.wave_scene.is_baked or (part.saved_id and not part.applies_to(obj)):
        return
    scenes = obj.users_scene
    home = scenes[0] if scenes else bpy.context.scene
    problems.note_refusal(obj, "")
    try:
        with quietly():
            check_format(obj)
            _own_mesh(part, obj)
            change(part, obj, home, name)
            maintain_object(obj, home)
    except Exception as error:
        problems.report(obj, error, "setting", part.name)
        return
    problems.clear(obj, "setting", part.name)
    for scene in scenes:
        refresh(scene)


def change(part: Part[Any], obj: Object, scene: Scene, name: str) -> None:
    """Act on a new value, or put the old one back."""
    try:
        part.changed(obj, scene, name)
    except WouldLoseWorkError as error:
        part.write(obj, part.built(obj))
        problems.note_refusal(
            obj, f"'{declarations(part.settings_type)[name].label}' stays as it was. {error}"
        )
    else:
        # Several can have changed under a bake, and each has its turn.
        if declarations(part.settings_type)[name].rebuilds:
            part.note_built(obj, name)


def make_local(obj: Object, scene: Scene) -> None:
    with quietly():
        linking.make_local(obj)
        caches.reset()
        maintain(admit(Frame(scene)))


def rebuild(obj: Object, scene: Scene) -> None:
    """Make a part again from its settings. `refresh` then gives it the current frame."""
    check_format(obj)
    part = registry.part_of(obj)
    with quietly():
        try:
            part.build(obj, scene)
        except WouldLoseWorkError:
            user_data.discard(obj)
            part.build(obj, scene)
        part.note_built(obj)
        maintain_object(obj, scene)
    problems.note_refusal(obj, "")
    for step in ("setting", "upkeep"):
        problems.clear(obj, step, part.name)


def _own_mesh(part: Part[Any], obj: Object) -> None:
    if not part.writes_mesh or obj.library:
        return
    if linking.is_frozen(obj) if obj.data.library else obj.data.users - obj.data.use_fake_user > 1:
        obj.data = obj.data.copy()
