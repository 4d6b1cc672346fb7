"""The ocean beside Blender's Ocean modifier: python -m benchmarks.ocean"""

from collections.abc import Iterator

import bpy
from bpy.types import Object

from .timing import (
    current_memory,
    frame_stepper,
    fresh_scene,
    interleaved,
    ocean_modifier,
    peak_memory,
    print_table,
    run,
    vertex_count,
)


def ocean(cells: int, **settings: object) -> Object:
    """A 10 m/s sea with a camera, in a scene of its own."""
    scene = bpy.context.window.scene = bpy.data.scenes.new("Ours")
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    bpy.ops.wave_scene.add_water(
        viewport_resolution=cells, render_resolution=32, **({"wind_speed": 10} | settings)
    )
    return bpy.context.object


def key(obj: Object, path: str, start: object, end: object) -> None:
    owner_path, _, name = path.rpartition(".")
    owner = obj.path_resolve(owner_path) if owner_path else obj
    for frame, value in ((-200, start), (400, end)):
        setattr(owner, name, value)
        obj.keyframe_insert(path, frame=frame)


def _against_the_modifier() -> Iterator[list[object]]:
    for cells, peer_cells, repeats in ((92, 256, 40), (360, 1024, 5)):
        fresh_scene()
        water, peer = ocean(cells), ocean_modifier(peer_cells)
        # Twelve frames at a time, so that the frames that work out new foam count too.
        step = frame_stepper(water.users_scene[0])
        ours, theirs = interleaved(
            lambda step=step: [step() for _ in range(12)],
            frame_stepper(peer.users_scene[0]),
            repeats=repeats,
            warm_up=1,
        )
        ours /= 12
        count, peer_count = vertex_count(water), vertex_count(peer)
        yield [count, ours, peer_count, theirs, f"{theirs / peer_count / (ours / count):.1f}×"]


def _harder_frames() -> Iterator[list[object]]:
    for cells in (92, 360):
        fresh_scene()
        times = []
        for case in ("plain", "speed", "direction", "camera", "cold"):
            water = ocean(cells)
            scene = water.users_scene[0]
            if case in ("speed", "direction"):
                key(water, "wave_scene.water.wind_speed", 4, 24)
            if case == "direction":
                key(water, "wave_scene.water.wind_direction", 0, 2)
            if case == "camera":
                key(scene.camera, "location", (0, 0, 5), (400, 150, 5))
            frames = range(100_000, 1_000_000, 7919) if case == "cold" else None
            times += interleaved(frame_stepper(scene, frames), repeats=40)
        yield [vertex_count(water), times[0], *(f"{time / times[0]:.1f}×" for time in times[1:])]


def _memory() -> Iterator[list[object]]:
    fresh_scene()
    before = current_memory()
    water = ocean(360, wind_speed=15)
    step, used = frame_stepper(water.users_scene[0]), []
    for frame in range(1, 2001):
        step()
        if frame in (200, 2000):
            used.append(current_memory() - before)
    yield [vertex_count(water), *used, peak_memory() - before]


def main() -> None:
    print_table(["Vertices", "After 200 frames (MB)", "After 2,000 (MB)", "Peak (MB)"], _memory())
    print_table(
        ["Vertices", "Ours (ms)", "Modifier's vertices", "Modifier (ms)", "Faster per vertex"],
        _against_the_modifier(),
    )
    print_table(
        [
            "Vertices",
            "Plain (ms)",
            "Keyed wind speed",
            "Keyed speed and direction",
            "Moving camera",
            "Cold jump",
        ],
        _harder_frames(),
    )


if __name__ == "__main__":
    run(main)
