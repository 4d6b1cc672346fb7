"""One instant of one scene, as the parts see it. It is the same for every view layer."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...core.settings import Settings, declarations
from ..lib import units
from ..lib.helper_objects import family_tree
from ..lib.keyframes import all_curves, is_enabled_in_renders
from . import motion_history, pose_offset, registry, roster
from .part import Input, Part

Value = TypeVar("Value")

_TIMELESS = ("_members", "listed", "_by_part", "children", "_in_rendered_layers", "other_inputs")


class Frame:
    """Lives for one call, so it may hold Blender data. Without a depsgraph it reads the originals.

    `rendered_number` is the frame whose picture is being made, for which a renderer also visits other times.
    """

    is_present = True

    def __init__(
        self, scene: Scene, depsgraph: Depsgraph | None = None, rendered_number: float | None = None
    ) -> None:
        self.scene = scene
        self.depsgraph = depsgraph
        self.fps: float = scene.render.fps / scene.render.fps_base
        self.number: float = (depsgraph.scene_eval if depsgraph else scene).frame_current_final
        self.metres = units.metres(scene)
        """In one of the scene's units. Every world matrix and point that a frame gives is in metres."""
        self.is_render = depsgraph is not None and depsgraph.mode == "RENDER"
        self.is_prepared = False
        """Whether `depsgraph` was evaluated after `phases.prepare`, and so shows rest poses."""
        self._rendered_number = rendered_number
        self._memos: dict[Hashable, Any] = {}

    @property
    def is_picture(self) -> bool:
        """Whether it is for a render or a bake. An export sees what renders do, yet is neither."""
        return self.is_render and self._rendered_number is not None

    @property
    def time(self) -> float:
        return self.number / self.fps

    def memo(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What several parts need is worked out once, by whichever asks first."""
        if key not in self._memos:
            self._memos[key] = make()
        return self._memos[key]

    def release(self) -> None:
        """Memos point back at the frame, so their arrays would pile up until Python's collector runs."""
        if exposure := self._memos.get("exposure"):
            exposure.release()
        self._memos.clear()

    # Who takes part.

    @cached_property
    def _members(self) -> tuple[list[Object], list[Object]]:
        return roster.members(self.scene)

    @property
    def instancers(self) -> list[Object]:
        """The objects that show a collection."""
        return self._members[1]

    @cached_property
    def listed(self) -> list[tuple[Object, roster.Entry]]:
        return roster.listing(self._members[0])

    @cached_property
    def all_objects(self) -> list[Object]:
        """Those that carry settings, oldest first."""
        return [obj for obj, _ in self.listed]

    @cached_property
    def _by_part(self) -> dict[Part[Any], list[Object]]:
        found = defaultdict(list)
        for obj, entry in self.listed:
            for part in entry.parts:
                found[part].append(obj)
        return found

    @cached_property
    def baked(self) -> set[Object]:
        return {obj for obj, entry in self.listed if entry.is_baked}

    @cached_property
    def _member_set(self) -> set[Object]:
        return set(self._members[0])

    @cached_property
    def children(self) -> dict[Object, list[Object]]:
        return family_tree()

    @cached_property
    def _in_rendered_layers(self) -> set[Object]:
        found = roster.in_rendered_layers(self.scene, self._members[1])
        return self._member_set if found is None else found

    def objects(self, part: Part[Any]) -> list[Object]:
        return self._by_part[part]

    def live(self, part: Part[Any]) -> list[Object]:
        """The objects that a frame writes, which includes those that have no effect on others."""
        return [obj for obj in self.objects(part) if obj.mode != "EDIT" and obj not in self.baked]

    def has(self, obj: Object) -> bool:
        """A setting that names a deleted object keeps it in the file, but not in the scene."""
        return obj in self._member_set

    def is_in_rendered_layer(self, obj: Object) -> bool:
        return obj in self._in_rendered_layers

    def renders(self, obj: Object) -> bool:
        """Whether a view layer that renders shows `obj`. What the viewport hides makes no difference."""
        is_hidden = self.value(obj, "hide_render") if obj.animation_data else obj.hide_render
        return not is_hidden and obj in self._in_rendered_layers

    def may_render(self, obj: Object) -> bool:
        """Whether it renders on some frame, for what must not depend on the frame."""
        return is_enabled_in_renders(obj) and self.is_in_rendered_layer(obj)

    def offering(self, provider: type[Value]) -> list[tuple[Value, Object]]:
        """The objects that act, of the parts that derive from `provider`, oldest first."""
        return self.memo(
            provider,
            lambda: [(part, obj) for part, obj in self.carrying(provider) if part.acts(obj, self)],
        )

    def carrying(self, provider: type[Value]) -> list[tuple[Value, Object]]:
        """As `offering`, with those that do not act."""
        parts = [part for part in self._by_part if isinstance(part, provider)]
        if len(parts) < 2:
            return [(part, obj) for part in parts for obj in self.objects(part)]
        return [(part, obj) for obj, entry in self.listed for part in entry.parts if part in parts]

    @cached_property
    def other_inputs(self) -> list[Input]:
        """What the parts read besides their own objects."""
        found = [
            item for part in registry.parts for obj in self.objects(part) for item in part.inputs(obj, self)
        ]
        return [*map(Input, self.cameras), *found] if any(self._by_part.values()) else []

    @property
    def inputs(self) -> list[Input]:
        """All that the parts read on a frame."""
        return [*(Input(obj) for obj, entry in self.listed if entry.parts), *self.other_inputs]

    # The camera and its shutter.

    @cached_property
    def cuts(self) -> list[tuple[int, Object]]:
        """The frames and cameras of the markers that switch cameras."""
        cuts = [(marker.frame, marker.camera) for marker in self.scene.timeline_markers if marker.camera]
        return [(number, camera) for number, camera in cuts if not camera.hide_render]

    @property
    def cameras(self) -> list[Object]:
        """Of any frame."""
        return [camera for _, camera in self.cuts] or list(filter(None, [self.scene.camera]))

    @cached_property
    def camera(self) -> Object | None:
        """As markers choose it. Blender switches `scene.camera` only after the handlers have run."""
        if not self.cuts:
            return self.scene.camera
        passed = [cut for cut in self.cuts if cut[0] <= int(self.exposed_number)]
        return (max(passed, key=lambda cut: cut[0]) if passed else min(self.cuts, key=lambda cut: cut[0]))[1]

    @cached_property
    def exposed_number(self) -> float:
        """The frame whose shutter is open now. What must not jump within a picture follows this."""
        render = self.scene.render
        if self._rendered_number is not None:
            return self._rendered_number
        if not render.use_motion_blur:
            return self.number
        if render.motion_blur_position == "CENTER":
            return math.floor(self.number + 0.5)
        return math.floor(self.number) if render.motion_blur_position == "START" else math.ceil(self.number)

    @property
    def exposure(self) -> Frame:
        """This scene at `exposed_number`. All the times of one picture agree on it to the last digit."""
        layers = self.scene.view_layers
        has_steps = self.scene.render.use_motion_blur or any(layer.use_pass_vector for layer in layers)
        if self.exposed_number == self.number and not (self.is_render and has_steps):
            return self
        return self.memo("exposure", lambda: OtherFrame(self, self.exposed_number))

    # Values.

    def evaluated(self, obj: Object) -> Object:
        """During a render only this copy has the frame's keyframed values."""
        return obj.evaluated_get(self.depsgraph) if self.depsgraph else obj

    def value(self, obj: Object, path: str) -> Any:
        return self.evaluated(obj).path_resolve(path)

    def settings(self, part: Part[Settings], obj: Object) -> Settings:
        return self.memo((part.name, obj), lambda: part.read(self.evaluated(obj)))

    def matrix(self, obj: Object) -> Matrix:
        """For an object that no offset moves."""
        return self.in_metres(self.evaluated(obj).matrix_world)

    def in_metres(self, matrix: Matrix) -> Matrix:
        """For a world matrix of Blender's."""
        return matrix if self.metres == 1 else Matrix.Scale(self.metres, 4) @ matrix

    def rest_matrix(self, obj: Object) -> Matrix:
        """The world matrix that `obj` has when no offset moves it, or anything that it follows."""
        if not self.is_prepared and pose_offset.hides_rest_pose(obj, self.scene):
            return _recorded_matrix(obj, self)
        if not pose_offset.is_plain(obj):
            return self.matrix(obj)
        basis = self.evaluated(obj).matrix_basis
        return self.parent_matrix(obj) @ basis if obj.parent else self.in_metres(basis)

    def parent_matrix(self, obj: Object) -> Matrix:
        if obj.parent:
            return self.rest_matrix(obj.parent) @ obj.matrix_parent_inverse
        return Matrix.Scale(self.metres, 4)


class OtherFrame(Frame):
    """The scene of `frame` at a time that Blender has not evaluated, from its motion history."""

    is_present = False

    def __init__(self, frame: Frame, number: float) -> None:
        super().__init__(frame.scene, rendered_number=number)
        self.number, self.is_render = number, frame.is_render
        # Who is in the scene does not depend on the time.
        vars(self).update({name: found for name, found in vars(frame).items() if name in _TIMELESS})
        # For a rigid body that has no history.
        self.depsgraph = frame.depsgraph

    @property
    def exposure(self) -> Frame:
        return self

    def value(self, obj: Object, path: str) -> Any:
        return motion_history.value_at(obj, path, self, self.number)

    def settings(self, part: Part[Settings], obj: Object) -> Settings:
        def read() -> Any:
            paths = {curve.data_path for curve in all_curves(obj)}
            animated = [name for name in declarations(part.settings_type) if part.path + name in paths]
            present: Any = part.read(obj)
            return replace(present, **{name: self.value(obj, part.path + name) for name in animated})

        return self.memo((part.name, obj), read)

    def matrix(self, obj: Object) -> Matrix:
        return _recorded_matrix(obj, self)

    rest_matrix = matrix


def _recorded_matrix(obj: Object, frame: Frame) -> Matrix:
    return Matrix(motion_history.world_matrices(obj, frame, np.array([frame.number]))[0].tolist())
