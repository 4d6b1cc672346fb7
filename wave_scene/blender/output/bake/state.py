"""Bakes a scene, frees it, and tells whether its bake still holds."""

import json
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Object, Scene, ViewLayer

from ....core.errors import WaveSceneError
from ....core.settings import declarations
from ....core.terrain.steps import Working
from ...engine import editing, problems, registry
from ...engine.frame import Frame
from ...engine.part import Part
from ...engine.quiet import quietly
from ...lib.datablocks import key_of, stamp
from ...lib.keyframes import Keyframes
from . import channels, fingerprints, folders, playback, recording

# On the scene: the marker, an object in no scene that describes the bake.
# On each baked object: the marker, its own fingerprint, and its settings as they were.
PROPERTY = "_wave_bake"
# Of what the .blend holds about a bake. Its folder has a format of its own.
FORMAT = 2


def marker_of(scene: Scene) -> Object | None:
    return scene.get(PROPERTY)


def is_baked(scene: Scene) -> bool:
    return bool(marker_of(scene)) or any(obj.wave_scene.is_baked for obj in channels.driven_objects(scene))


def _touched(scene: Scene) -> tuple[list[Object], list[ID]]:
    """The objects and worlds that may carry playback, even if the user has rearranged them since."""
    objects = dict.fromkeys([*channels.with_helpers(Frame(scene).all_objects), *scene.objects])
    marker = marker_of(scene)
    worlds = {scene.world, marker and marker.get("world")} - {None}
    return list(filter(channels.is_local, objects)), list(filter(channels.is_local, worlds))


def _folders(scene: Scene) -> set[Path]:
    return {path.parent for path in playback.cache_files(_touched(scene)[0])}


def _settings(obj: Object) -> dict[str, Any]:
    """As JSON has them."""
    return json.loads(
        json.dumps({part.name: vars(part.read(obj)) for part in fingerprints.parts_with_settings(obj)})
    )


def _changes(objects: list[Object]) -> list[tuple[Object, Part[Any], str]]:
    """The settings that a script changed while the object was baked, and so were not acted on."""
    found = []
    for obj in objects:
        if PROPERTY in obj:
            before, now, keyed = json.loads(obj[PROPERTY]["settings"]), _settings(obj), Keyframes(obj).curves
            found += [
                (obj, part, name)
                for part in fingerprints.parts_with_settings(obj)
                for name, value in now[part.name].items()
                if value != before.get(part.name, {}).get(name, value) and part.path + name not in keyed
            ]
    return found


def _catch_up(changes: list[tuple[Object, Part[Any], str]], scene: Scene, layer: ViewLayer) -> None:
    for obj, part, name in changes:
        with problems.contained(obj, "upkeep", part.name):
            editing.change(part, obj, scene, name)
    layer.update()
    editing.settle(scene, layer.depsgraph)


def _refuse_unbakeable(objects: list[Object]) -> None:
    if not objects:
        raise WaveSceneError("The scene has nothing to bake. Add water, a fountain or another part first.")
    for obj in objects:
        if not channels.is_local(obj):
            raise WaveSceneError(f"'{obj.name}' is linked. Make it local, or bake it in its own file.")
        if obj.mode == "EDIT":
            raise WaveSceneError(f"'{obj.name}' is in Edit Mode. Switch to Object Mode first.")
        if (part := registry.part_of(obj)) and part.deforms(obj) and obj.data.shape_keys:
            raise WaveSceneError(f"A bake would override the shape keys of '{obj.name}'. Render it live.")
    for obj, part, name in _changes(objects):
        if (declared := declarations(part.settings_type)[name]).rebuilds:
            raise WaveSceneError(f"'{declared.label}' of '{obj.name}' has changed. Free the bake, then bake.")


def baking(scene: Scene, layer: ViewLayer) -> Working[None]:
    """Bake the scene's frame range. An earlier bake gives way only when the new one is complete."""
    objects = channels.driven_objects(scene)
    _refuse_unbakeable(objects)
    try:
        with quietly(), recording.frame_kept(scene):
            with (
                folders.new_folder(channels.most_bytes(scene)) as folder,
                recording.restored_on_failure(objects if is_baked(scene) else [], scene),
                playback.suspended(*_touched(scene)),
            ):
                _catch_up(_changes(objects), scene, layer)
                editing.before_render(Frame(scene))
                recorded = yield from recording.record(objects, scene, layer, folder)
            earlier = _strip(scene)
            playback.install(recorded)
            _mark(objects, scene, folder)
    except BaseException:
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
        raise
    folders.release(earlier)


def _mark(objects: list[Object], scene: Scene, folder: Path) -> None:
    marker = stamp(bpy.data.objects.new(folders.marker_name(folder), None), playback.NAME)
    frame = Frame(scene)
    facts = {
        "format": FORMAT,
        "first": scene.frame_start,
        "last": scene.frame_end,
        "objects": len(objects),
        "bytes": _bytes_on_disk(objects),
        "render": fingerprints.of_render(scene),
        "cameras": fingerprints.of_cameras(frame),
        "world": scene.world,
    }
    for name, value in facts.items():
        marker[name] = value
    scene[PROPERTY] = marker
    for obj in objects:
        obj.wave_scene.is_baked = True
        key = fingerprints.of_object(obj, frame)
        obj[PROPERTY] = {"marker": marker, "key": key, "settings": json.dumps(_settings(obj))}


def _bytes_on_disk(objects: list[Object]) -> float:
    """A float, as a custom property's integer ends at 2 GB."""
    paths = playback.cache_files(channels.with_helpers(objects))
    return float(sum(path.stat().st_size for path in paths if path.is_file()))


def _strip(scene: Scene) -> set[Path]:
    """Take all playback off the scene. Returns the folders that it played from."""
    used, (objects, worlds) = _folders(scene), _touched(scene)
    playback.remove(objects, worlds)
    markers = {marker_of(scene)}
    for block in (scene, *objects):
        if PROPERTY in block:
            if block != scene:
                markers.add(block[PROPERTY].get("marker"))
                block.wave_scene.is_baked = False
            del block[PROPERTY]
    bpy.data.batch_remove([marker for marker in markers if marker and not marker.users])
    return used


def free(scene: Scene, layer: ViewLayer) -> bool:
    """Return to the live scene. Returns whether the bake's files stay for now."""
    changes = _changes([obj for obj in Frame(scene).all_objects if channels.is_local(obj)])
    with quietly():
        used = _strip(scene)
        _catch_up(changes, scene, layer)
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return folders.release(used)


def staleness(scene: Scene) -> str:
    """Why the bake no longer shows what the live scene would; empty if it does, or if there is none."""
    marker, frame = marker_of(scene), Frame(scene)
    if not marker:
        return "Some objects were baked in another scene." if is_baked(scene) else ""
    if marker.get("format") != FORMAT:
        return "The bake was made by another version of Wave Scene."
    if scene.frame_start < marker["first"] or scene.frame_end > marker["last"]:
        return f"The bake covers only frames {marker['first']} to {marker['last']}."
    if marker["render"] != fingerprints.of_render(scene):
        return "The frame rate, unit scale, picture size or motion blur has changed since the bake."
    if marker["cameras"] != fingerprints.of_cameras(frame):
        return "The camera has changed since the bake."
    objects = channels.driven_objects(scene)
    for obj in objects:
        if PROPERTY not in obj or obj[PROPERTY].get("marker") != marker:
            return f"'{obj.name}' is not in the bake."
        if obj[PROPERTY]["key"] != fingerprints.of_object(obj, frame):
            return f"'{obj.name}' has changed since the bake."
    if marker["objects"] != len(objects) or marker.get("world") != scene.world:
        return "Objects or the world have come or gone since the bake."
    if marker["bytes"] != _bytes_on_disk(objects):
        return "The bake's files are missing or incomplete. Its folder must move with the .blend."
    return ""


@persistent
def _on_saved(path: str, *_arguments: Any) -> None:
    # Baked objects may have been appended, and be in no baked scene.
    if any(key_of(obj) == playback.NAME for obj in bpy.data.objects):
        for folder in {cache.parent for cache in playback.cache_files(bpy.data.objects.values())}:
            folders.note_user(folder, Path(path))
    folders.note_stored(Path(path))
    folders.sweep()


@persistent
def _on_load(*_arguments: Any) -> None:
    """A bake that was never saved goes with the file that it was made in."""
    folders.sweep()
    folders.forget()
    folders.note_stored(Path(bpy.data.filepath))


HANDLERS = (("save_post", _on_saved), ("load_post", _on_load))
