"""Builds a preset in a scene, and captures a scene as a preset."""

import contextlib
import dataclasses
import itertools
import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.arrays import Vector3
from ...core.errors import WaveSceneError
from ...files.presets import MAX_NAME_BYTES, CameraSettings, Placement, Preset, PresetPart, Shot, references
from ..engine import editing, registry
from ..engine.frame import Frame
from ..engine.part import NO_ROLE, role_of, with_role
from ..engine.quiet import quietly
from ..lib import startup_file, units, versions
from ..lib.datablocks import key_of, stamp, transaction
from ..parts.floating.part import FLOATER
from ..parts.sky.part import SKY
from ..parts.sky.world import is_sky_world
from ..world import ground
from . import cameras
from .registry import PARTS

_BY_NAME = {part.name: part for part in PARTS}
_PRESET = "preset"
_TIMING = "wave_scene_timing"
_FACTORY_TIMING = (1, 250, 24, 1.0)


def add_preset(scene: Scene, preset: Preset) -> tuple[Collection, list[str]]:
    """The new collection, and what the user should be told. A failure leaves the scene as it was."""
    notes: list[str] = []
    with transaction(), contextlib.ExitStack() as rollback, quietly():
        rollback.callback(setattr, scene, "world", scene.world)
        rollback.callback(setattr, scene, "camera", scene.camera)
        rollback.callback(setattr, scene.render, "use_lock_interface", scene.render.use_lock_interface)
        rollback.callback(_set_timing, scene, _timing(scene))
        replaceable = [_FACTORY_TIMING]
        for earlier in [child for child in scene.collection.children if key_of(child) == _PRESET]:
            replaceable.append(tuple(earlier.get(_TIMING, _FACTORY_TIMING)))
            notes.append(
                f"'{earlier.name}' is now in the scene '{_set_aside(scene, earlier, rollback).name}'."
            )
        collection = stamp(bpy.data.collections.new(preset.name.replace("_", " ").title()), _PRESET)
        scene.collection.children.link(collection)
        collection[_TIMING] = [float(value) for value in _offer_timing(scene, preset.shot, replaceable)]
        kept_sky = next(iter(with_role(scene, SKY.role)), None)
        _add_contents(scene, collection, preset, kept_sky)
        rollback.pop_all()
    if any(part.part == SKY.name for part in preset.parts):
        if kept_sky:
            notes.append(f"Kept your sky, '{kept_sky.name}'.")
        elif not is_sky_world(scene.world):
            notes.append("Kept your world. To see the preset's sky, press Use the Sky's World.")
    startup_file.hide_startup_objects(scene)
    startup_file.improve_render_settings(scene)
    # The sea is laid out around the camera, which may ride on a part: so parts move before and after.
    for _ in range(2 if preset.camera.follow else 1):
        _update(scene)
        editing.refresh(scene)
    return collection, notes


def _update(scene: Scene) -> None:
    with quietly():
        scene.view_layers[0].update()


def _timing(scene: Scene) -> tuple[float, ...]:
    return (scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base)


def _set_timing(scene: Scene, timing: tuple[float, ...]) -> None:
    scene.frame_start, scene.frame_end, scene.render.fps = map(int, timing[:3])
    scene.render.fps_base = timing[3]


def _offer_timing(scene: Scene, shot: Shot, replaceable: list[Any]) -> tuple[float, ...]:
    """Set the range, and the rate, unless the user has. Returns what a later preset may replace."""
    fps = math.ceil(shot.fps)
    offered, current = (shot.frame_start, shot.frame_end, fps, fps / shot.fps), _timing(scene)
    timing, ours = list(current), list(_FACTORY_TIMING)
    for pair in (slice(0, 2), slice(2, 4)):
        if any(np.allclose(current[pair], values[pair], rtol=1e-7) for values in replaceable):
            timing[pair] = ours[pair] = list(offered)[pair]
    _set_timing(scene, tuple(timing))
    return tuple(ours)


def _set_aside(scene: Scene, collection: Collection, rollback: contextlib.ExitStack) -> Scene:
    """Two seas in one place are of no use, so an earlier preset moves to a scene of its own."""
    aside = bpy.data.scenes.new(collection.name)
    aside.collection.children.link(collection)
    aside.world, aside.camera = scene.world, scene.camera
    aside.render.use_lock_interface = True
    _set_timing(aside, _timing(scene))
    startup_file.improve_render_settings(aside)
    scene.collection.children.unlink(collection)
    rollback.callback(scene.collection.children.link, collection)
    for obj in list(collection.all_objects):
        if not _is_ours(obj) and obj.name not in scene.objects:
            scene.collection.objects.link(obj)
            rollback.callback(scene.collection.objects.unlink, obj)
    if is_sky_world(scene.world) and not with_role(scene, SKY.role):
        scene.world = None
    return aside


def _is_ours(obj: Object | None) -> bool:
    return obj is not None and (role_of(obj) != NO_ROLE or bool(key_of(obj)) or _is_ours(obj.parent))


def _add_contents(scene: Scene, collection: Collection, preset: Preset, kept_sky: Object | None) -> None:
    named: dict[str, Object] = {}
    terrains: list[Object] = []
    made: list[tuple[PresetPart, Object]] = []
    # Each is built on what the phases before its own have made.
    for entry in sorted(preset.parts, key=lambda entry: min(_BY_NAME[entry.part].steps())):
        if entry.part == SKY.name and kept_sky:
            named[entry.placement.name] = kept_sky
            continue
        obj = named[entry.placement.name] = _add_part(scene, collection, entry, named, terrains)
        made.append((entry, obj))
        if ground.provider_of(obj):
            terrains.append(obj)
    _update(scene)
    for entry, obj in made:
        part = _BY_NAME[entry.part]
        for key, name in references(entry.settings).items():
            if getattr(part.group(obj), key) != named[name]:
                setattr(part.group(obj), key, named[name])
                part.changed(obj, scene, key)
        if entry.floater:
            FLOATER.make_float(obj, scene, entry.floater)
    camera = dataclasses.replace(preset.camera, location=_placed(preset.camera, scene, terrains))
    followed = named[camera.follow] if camera.follow else None
    scene.camera = cameras.add_camera(collection, camera, preset.camera_target, followed, units.metres(scene))


def _add_part(
    scene: Scene, collection: Collection, entry: PresetPart, named: dict[str, Object], terrains: list[Object]
) -> Object:
    """A reference to a part that is not made yet is left empty."""
    names = {
        key: named[name].name if name in named else "" for key, name in references(entry.settings).items()
    }
    placement = entry.placement
    location = np.divide(_placed(placement, scene, terrains), units.metres(scene))
    part = _BY_NAME[entry.part]
    obj = editing.add(
        part,
        scene,
        collection,
        dataclasses.replace(entry.settings, **names),
        location,
        placement.rotation,
        placement.scale,
    )
    _rename(obj, placement.name or obj.name)
    return obj


def _rename(obj: Object, name: str) -> None:
    """Asking Blender for a name that is taken could rename the object that has it."""
    stem = name.encode()[: MAX_NAME_BYTES - 6].decode(errors="ignore")
    choices = itertools.chain([name], (f"{stem}.{number:03}" for number in itertools.count(1)))
    obj.name = next(choice for choice in choices if bpy.data.objects.get(choice, obj) == obj)


def _placed(placement: Placement | CameraSettings, scene: Scene, terrains: list[Object]) -> Vector3:
    x, y, z = placement.location
    if not placement.on_ground:
        return x, y, z
    height = ground.top_of(terrains, Frame(scene))(np.array([x]), np.array([y])).item()
    if not math.isfinite(height):
        raise WaveSceneError(
            f"The preset has no terrain at ({x:g}, {y:g}). Move that, or remove 'on_ground'."
        )
    return x, y, z + height


def capture_preset(scene: Scene, name: str, description: str = "") -> tuple[Preset, list[str]]:
    """The scene as it stands on this frame, and the kinds of thing in it that a preset cannot hold."""
    frame = Frame(scene)
    found = {obj: part for part in PARTS for obj in frame.objects(part) if obj.name in scene.objects}
    lost = set(filter(None, (part.unsaveable(obj) for obj, part in found.items())))
    objects = {obj: part for obj, part in found.items() if not part.unsaveable(obj)}
    if not objects:
        raise WaveSceneError("The scene has no parts that a preset can hold. Add some first.")
    names = {obj.name for obj in objects}
    parts = []
    for obj, part in objects.items():
        settings = part.read(obj)
        outside = [key for key, target in references(settings).items() if target not in names]
        images = list(references(settings, "image"))
        lost |= {"images"} if images else set()
        settings = dataclasses.replace(settings, **dict.fromkeys(outside + images, ""))
        location, rotation, scale = part.placement(obj, frame).decompose()
        placement = Placement(obj.name, location[:], rotation.to_euler()[:], scale[:])
        floater = replace(FLOATER.read(obj), floats_with="")
        parts.append(PresetPart(part.name, placement, settings, floater if floater.enabled else None))
        lost |= {"parents"} if obj.parent else set()
    camera = CameraSettings()
    if scene.camera and scene.camera.type == "CAMERA":
        followed = cameras.followed_by(scene.camera)
        camera = cameras.capture_camera(scene.camera, followed if followed in objects else None, frame.metres)
    if any(_has_own_keyframes(obj) for obj in (*objects, scene.camera) if obj):
        lost.add("keyframes")
    if any(not (_is_ours(obj) or obj.hide_render or obj.type == "CAMERA") for obj in scene.objects):
        lost.add("your own objects")
    if scene.world and not is_sky_world(scene.world) and not startup_file.is_startup_world(scene.world):
        lost.add("your own world")
    shot = Shot(description, scene.frame_start, scene.frame_end, frame.fps)
    return Preset(name, shot, camera, tuple(parts)), sorted(lost)


def _has_own_keyframes(obj: Object) -> bool:
    made = [path for part in registry.parts_on(obj) for path in part.own_curves]
    return any(curve.data_path not in made for curve in versions.fcurves(obj))
