"""One instant of one scene, as the parts see it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...core.settings import Settings
from . import revisions
from .part import Part, is_newer

Value = TypeVar("Value")

# Stands in for the role of whatever a newer release made, so that no part or floater acts on it.
NEWER = "NEWER"

# By session_uid: an object's role and whether it floats, or None if it carries no settings.
_kinds: dict[int, tuple[str, bool] | None] = {}
_kinds_epoch = -1
_MOST_KINDS = 1_000_000


def _kind(obj: Object) -> tuple[str, bool] | None:
    if not obj.is_property_set("wave_scene"):
        return None
    if is_newer(obj):
        return NEWER, False
    return obj.wave_scene.role, obj.wave_scene.floater.enabled


def _listing(scene: Scene) -> list[tuple[Object, str, bool]]:
    """Each object that carries settings, its role, and whether it floats.

    Those in instanced collections and in the background scene count too.
    """
    global _kinds_epoch
    if _kinds_epoch != revisions.epoch() or len(_kinds) > _MOST_KINDS:
        _kinds.clear()
        _kinds_epoch = revisions.epoch()
    objects = scene.objects.values()
    if scene.background_set:
        objects += scene.background_set.objects
    found, collections = {}, set()
    for obj in objects:
        instanced, uid = obj.instance_collection, obj.session_uid
        if instanced and instanced not in collections:
            collections.add(instanced)
            objects += instanced.all_objects
        if uid not in _kinds:
            _kinds[uid] = _kind(obj)
        if kind := _kinds[uid]:
            found[uid] = (obj, *kind)
    return list(found.values())


def scene_objects(scene: Scene) -> list[Object]:
    """The objects that carry settings."""
    return [obj for obj, _, _ in _listing(scene)]


class Frame:
    """Lives for one call, so it may hold Blender data. Without a depsgraph it reads the originals."""

    def __init__(self, scene: Scene, depsgraph: Depsgraph | None = None) -> None:
        self.scene = scene
        self.depsgraph = depsgraph
        self.evaluated_scene: Scene = depsgraph.scene_eval if depsgraph else scene
        self.fps: float = scene.render.fps / scene.render.fps_base
        self.number: float = self.evaluated_scene.frame_current_final
        self.time = self.number / self.fps
        self.is_render = depsgraph is not None and depsgraph.mode == "RENDER"
        self._memos: dict[Hashable, Any] = {}

    @cached_property
    def _listed(self) -> list[tuple[Object, str, bool]]:
        """By name, so that no result depends on the order of linking."""
        return sorted(_listing(self.scene), key=lambda item: item[0].name_full)

    @cached_property
    def _by_role(self) -> dict[str, list[Object]]:
        found = defaultdict(list)
        for obj, role, _ in self._listed:
            found[role].append(obj)
        return found

    @cached_property
    def all_objects(self) -> list[Object]:
        """Parts and floaters."""
        return [obj for obj, _, _ in self._listed]

    @cached_property
    def floaters(self) -> list[Object]:
        return [obj for obj, _, floats in self._listed if floats]

    def objects(self, role: str) -> list[Object]:
        return self._by_role[role]

    @property
    def exposed_number(self) -> int:
        """The whole frame whose shutter is open now: what must hold still under motion blur follows this."""
        position = self.scene.render.motion_blur_position if self.scene.render.use_motion_blur else "CENTER"
        if position == "START":
            return math.floor(self.number)
        return math.ceil(self.number) if position == "END" else math.floor(self.number + 0.5)

    @cached_property
    def weather(self) -> float:
        """From 0, where each part is as it was set, to 1, a full storm."""
        skies = self.objects("SKY")
        return self.evaluated(skies[0]).wave_scene.sky.weather if skies else 0.0

    def evaluated(self, obj: Object) -> Object:
        """During a render only this copy has the frame's keyframed values."""
        return obj.evaluated_get(self.depsgraph) if self.depsgraph else obj

    def settings(self, part: Part[Settings], obj: Object) -> Settings:
        return self.memo((part.name, obj), lambda: part.read(self.evaluated(obj)))

    def matrix(self, obj: Object) -> Matrix:
        return self.evaluated(obj).matrix_world

    def memo(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What several parts need is worked out once, by whichever asks first."""
        if key not in self._memos:
            self._memos[key] = make()
        return self._memos[key]

    def release(self) -> None:
        """Memos point back at the frame, so their arrays would pile up until Python's collector runs."""
        self._memos.clear()
