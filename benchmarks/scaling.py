"""What a file with no part pays, and how cost grows with the parts: python -m benchmarks.scaling"""

import itertools
from collections.abc import Callable

import bpy
from bpy.types import Object, Scene

from .timing import Work, frame_stepper, fresh_scene, interleaved, print_table, run

_EVENTS = ("frame_change_pre", "frame_change_post", "depsgraph_update_post")


def _mover(obj: Object, scene: Scene) -> Work:
    steps = itertools.cycle((0.1, -0.1))

    def move() -> None:
        obj.location.x += next(steps)
        scene.view_layers[0].update()

    return move


def _without_add_on(work: Work) -> Work:
    """Its handlers are all of it that runs. Turning it off would cost an update of its own."""
    lists = [getattr(bpy.app.handlers, event) for event in _EVENTS]

    def bare() -> None:
        held = [items[:] for items in lists]
        for items in lists:
            items.clear()
        work()
        for items, before in zip(lists, held, strict=True):
            items.extend(before)

    return bare


def _no_part(count: int, keyed: int) -> list[list[object]]:
    scene, mesh = fresh_scene(), bpy.data.meshes.new("Prop")
    props = bpy.data.collections.new("Props")
    for index in range(count):
        props.objects.link(obj := bpy.data.objects.new(f"Prop {index:06}", mesh))
        for number in (1, 250) if index < keyed else ():
            obj.location.z = number
            obj.keyframe_insert("location", frame=number)
    scene.collection.children.link(props)
    rows = []
    for name, work in (("Play", frame_stepper(scene)), ("Move one", _mover(obj, scene))):
        ours, bare = interleaved(work, _without_add_on(work), repeats=200)
        rows.append([name, count, ours, bare, f"{ours / bare:.3f}×"])
    return rows


def _crate() -> None:
    bpy.ops.wave_scene.add_crate()


def _floater() -> None:
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.ops.wave_scene.make_float()


def _terrain() -> None:
    bpy.ops.wave_scene.add_terrain(resolution=64, size=100, height=10)


def _crowd(add: Callable[[], None], count: int, spacing: float) -> list[float]:
    """The time to play a frame and to move one, on a coarse ocean that does not hide their cost."""
    scene = fresh_scene()
    bpy.ops.wave_scene.add_water(viewport_resolution=48)
    add()
    first = bpy.context.object
    for index in range(1, count):
        scene.collection.objects.link(copy := first.copy())
        copy.location.xy = index % 32 * spacing, index // 32 * spacing
    scene.view_layers[0].update()
    return [interleaved(work, repeats=15)[0] for work in (frame_stepper(scene), _mover(first, scene))]


def _growth(name: str, add: Callable[[], None], count: int, spacing: float) -> list[object]:
    few, many = (_crowd(add, number, spacing) for number in (count, 10 * count))
    times = [[before, after, f"{after / before:.1f}×"] for before, after in zip(few, many, strict=True)]
    return [f"{count:,} and {10 * count:,} {name}", *times[0], *times[1]]


def main() -> None:
    print_table(["No part", "Objects", "On (ms)", "Off (ms)", "On over off"], _no_part(20_000, 100))
    cases = (("crates", _crate, 100, 3), ("floaters", _floater, 100, 3), ("terrains", _terrain, 10, 110))
    print_table(
        [
            "Parts",
            "Play few (ms)",
            "Play many (ms)",
            "Growth",
            "Move among few (ms)",
            "Among many (ms)",
            "Growth",
        ],
        (_growth(*case) for case in cases),
    )


if __name__ == "__main__":
    run(main)
