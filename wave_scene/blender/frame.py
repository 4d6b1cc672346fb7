"""One instant of one scene, as the parts see it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ..core.settings import Settings
from .part import Part

Value = TypeVar("Value")


def scene_objects(scene: Scene) -> Iterator[Object]:
    """The objects that carry settings, with those in instanced collections and background scenes."""
    pending = list(scene.objects)
    if scene.background_set:
        pending += scene.background_set.objects
    seen: set[Any] = set()
    while pending:
        obj = pending.pop()
        instanced = obj.instance_collection
        if instanced and instanced not in seen:
            seen.add(instanced)
            pending += instanced.all_objects
        if obj.is_property_set("wave_scene") and obj not in seen:
            seen.add(obj)
            yield obj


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
    def _by_role(self) -> dict[str, list[Object]]:
        found = defaultdict(list)
        for obj in self.all_objects:
            found[obj.wave_scene.role].append(obj)
        return found

    @cached_property
    def all_objects(self) -> list[Object]:
        """Parts and floaters, by name, so that no result depends on the order of linking."""
        return sorted(scene_objects(self.scene), key=lambda obj: obj.name_full)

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
