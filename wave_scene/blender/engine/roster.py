"""Which objects of a scene carry parts, which of them come first, and which objects render."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene

from ...core.settings import BLEND_FORMAT
from ..lib import versions
from . import caches, registry, revisions
from .part import Part, is_newer


class Entry(NamedTuple):
    """What is known of an object that carries settings. One from a newer release has no parts."""

    rank: tuple[float, int]
    parts: tuple[Part[Any], ...]
    format_version: int
    is_baked: bool


# By session_uid; None for an object with no settings.
_entries: dict[int, Entry | None] = caches.table()
_EPOCH = -1
_file: dict[str, Any] = caches.table()


def _entry(obj: Object) -> Entry | None:
    if not obj.is_property_set("wave_scene"):
        return None
    settings = obj.wave_scene
    parts = () if is_newer(obj) else tuple(registry.parts_on(obj))
    return Entry(
        (settings.serial or math.inf, obj.session_uid), parts, settings.format_version, settings.is_baked
    )


def file_has_parts() -> bool:
    """The first part of a file comes with a new setting or an import, so a file with none is read once."""
    state = revisions.epoch(), versions.IMPORT_EVENTS or len(bpy.data.objects)
    if _file.get("state") != state:
        entries = (entry for _, entry in listing(bpy.data.objects.values()))
        _file["has parts"] = any(
            item.parts or item.is_baked or item.format_version > BLEND_FORMAT for item in entries
        )
        _file["state"] = state
    return _file["has parts"]


def members(scene: Scene) -> tuple[list[Object], list[Object]]:
    """The objects of the scene, its background scenes and instanced collections; and the instancers.

    A file with no part has none, so that it pays for nothing.
    """
    if not file_has_parts():
        return [], []
    objects: list[Any] = [obj for shown in _with_backgrounds(scene) for obj in shown.objects.values()]
    instancers, collections = [], set()
    for obj in objects:
        if instanced := obj.instance_collection:
            instancers.append(obj)
            if instanced not in collections:
                collections.add(instanced)
                objects += instanced.all_objects
    return objects, instancers


def listing(objects: list[Object]) -> list[tuple[Object, Entry]]:
    """Those that carry settings, oldest first, so that neither names nor the order of linking count."""
    entries: dict[int, Any] = _entries
    if entries.get(_EPOCH) != revisions.epoch():
        entries.clear()
        entries[_EPOCH] = revisions.epoch()
    found = {}
    for obj in objects:
        uid = obj.session_uid
        if uid not in entries:
            entries[uid] = _entry(obj)
        if entry := entries[uid]:
            found[entry.rank] = (obj, entry)
    return [found[rank] for rank in sorted(found)]


def scene_objects(scene: Scene) -> list[Object]:
    """The objects that carry settings."""
    return [obj for obj, _ in listing(members(scene)[0])]


def number_newcomers(listed: list[tuple[Object, Entry]]) -> bool:
    """Put what is new, and what has the serial of an older object as a duplicate does, after all others."""
    taken, newcomers = {math.inf}, []
    for obj, entry in listed:
        if entry.parts and entry.rank[0] in taken and not obj.library:
            newcomers.append(obj)
        taken.add(entry.rank[0])
    number(sorted(newcomers, key=lambda obj: obj.session_uid))
    return bool(newcomers)


def number(objects: list[Object]) -> None:
    if objects:
        last = max(obj.wave_scene.serial for obj, _ in listing(bpy.data.objects.values()))
        for serial, obj in enumerate(objects, last + 1):
            obj.wave_scene.serial = serial
        revisions.next_epoch()


def _with_backgrounds(scene: Scene | None) -> Iterator[Scene]:
    while scene:
        yield scene
        scene = scene.background_set


def in_rendered_layers(scene: Scene, instancers: list[Object]) -> set[Object] | None:
    """The objects that some view layer that renders includes; None if that is all of them.

    It leaves out an object's own Disable in Renders, which can be keyframed, but for that of `instancers`.
    """
    included, left_out = set(), set()
    for shown in _with_backgrounds(scene):
        for layer in [layer for layer in shown.view_layers if layer.use] or shown.view_layers:
            for collection, is_included in _layer_collections(layer.layer_collection, True):
                (included if is_included else left_out).add(collection)
    if left_out <= included and not instancers:
        return None
    found = {obj for collection in included for obj in collection.objects}
    waiting = set(instancers)
    while reached := [obj for obj in waiting if obj in found]:
        waiting.difference_update(reached)
        for obj in reached:
            found.update(() if obj.hide_render else _rendered_objects(obj.instance_collection))
    return found


def _layer_collections(layer: LayerCollection, is_enabled: bool) -> Iterator[tuple[Collection, bool]]:
    """Disabling passes to a collection's children. Exclusion does not: each has its own."""
    is_enabled = is_enabled and not layer.collection.hide_render
    yield layer.collection, is_enabled and not layer.exclude
    for child in layer.children:
        yield from _layer_collections(child, is_enabled)


def _rendered_objects(collection: Collection) -> Iterator[Object]:
    if not collection.hide_render:
        yield from collection.objects
        for child in collection.children:
            yield from _rendered_objects(child)
