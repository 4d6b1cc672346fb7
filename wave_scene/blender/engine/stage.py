"""A scene of its own, in which Blender evaluates a few objects at rest, on any frame.

Stepping it costs only what those objects need, and leaves the user's scene on its frame.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
from bpy.types import Object, Scene

from . import pose_offset, watch
from .part import Input
from .quiet import quietly
from .sources import Sources


class Stage:
    def __init__(self, scene: Scene, stand_ins: dict[Object, Object]) -> None:
        self._scene, self._stand_ins = scene, stand_ins

    def go_to(self, number: float) -> None:
        world = self._scene.rigidbody_world
        if world and world.enabled and number == world.point_cache.frame_start + 1:
            # The step from the first frame to this one would take the bodies out of the user's simulation.
            self._scene.frame_set(int(number) + 1)
        self._scene.frame_set(int(number // 1), subframe=number % 1)

    def evaluated(self, block: Any) -> Any:
        return self._stand_ins.get(block, block).evaluated_get(self._scene.view_layers[0].depsgraph)


def differs_in_renders(obj: Object) -> bool:
    """Whether the user has turned a modifier on for only one of the viewport and renders."""
    return any(item.show_viewport != item.show_render for item in obj.modifiers)


@contextlib.contextmanager
def staged(sources: Sources, inputs: Sequence[Input]) -> Iterator[Stage]:
    """`sources` are those of `inputs`. Meshes have the modifiers that renders use."""
    with contextlib.ExitStack() as undo:
        undo.enter_context(quietly())
        undo.enter_context(_without_frame_handlers())
        undo.enter_context(pose_offset.cleared(sources.objects))
        scene = _new_scene(sources)
        undo.callback(bpy.data.batch_remove, [scene])
        undo.callback(watch.remove, scene)
        for target in sources.scene_targets:
            if target.id == sources.scene:
                undo.callback(setattr, target, "id", target.id)
                target.id = scene
        stand_ins = {}
        for obj in dict.fromkeys(
            item.obj for item in inputs if item.has_mesh and differs_in_renders(item.obj)
        ):
            stand_ins[obj] = copy = obj.copy()
            undo.callback(bpy.data.batch_remove, [copy])
            for modifier in copy.modifiers:
                modifier.show_viewport = modifier.show_render
        watch.update(scene, [item._replace(obj=stand_ins.get(item.obj, item.obj)) for item in inputs])
        yield Stage(scene, stand_ins)


def _new_scene(sources: Sources) -> Scene:
    original = sources.scene
    # Only a copy has the baked rigid bodies, and the properties that drivers read.
    is_copy = sources.is_simulated or sources.scene_targets
    scene = original.copy() if is_copy else bpy.data.scenes.new("Wave Scene Stage")
    for members in (scene.collection.objects, scene.collection.children):
        for member in members[:]:
            members.unlink(member)
    if world := scene.rigidbody_world:
        # A body can be in one simulation only, and Blender crashes later if a second one takes it.
        world.enabled = world.enabled and world.point_cache.is_baked
    render = scene.render
    render.fps, render.fps_base = original.render.fps, original.render.fps_base
    render.frame_map_old = render.frame_map_new
    return scene


@contextlib.contextmanager
def _without_frame_handlers() -> Iterator[None]:
    """Other add-ons and scripts would take the stage's frames for the user's."""
    lists = (bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post)
    held = [handlers[:] for handlers in lists]
    for handlers in lists:
        handlers.clear()
    try:
        yield
    finally:
        for handlers, before in zip(lists, held, strict=True):
            handlers[:] = before
