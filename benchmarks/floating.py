"""What floaters, a wake and a shore add to the default ocean's frame: python -m benchmarks.floating"""

import random

import bpy
from bpy.types import Scene

from wave_scene.core.water.settings import WaterSettings

from .ocean import key, ocean
from .timing import frame_stepper, fresh_scene, interleaved, print_table, run


def _sea() -> Scene:
    scene = ocean(WaterSettings.viewport_resolution).users_scene[0]
    scene.camera.location = (0, -30, 5)
    return scene


def _floaters(count: int) -> Scene:
    scene, dice = _sea(), random.Random(1)
    for _ in range(count):
        bpy.ops.mesh.primitive_cube_add(
            size=dice.uniform(0.6, 2), location=(dice.uniform(-50, 50), dice.uniform(-50, 50), 0)
        )
        bpy.ops.wave_scene.make_float()
    return scene


def _boat() -> Scene:
    scene = _floaters(1)
    bpy.context.object.scale = (5, 2, 1)
    key(bpy.context.object, "location", (-50, 0, 0), (70, 20, 0))
    return scene


def _shore() -> Scene:
    scene = _sea()
    bpy.ops.wave_scene.add_terrain()
    scene.camera.location = (-380, 0, 5)
    return scene


def main() -> None:
    fresh_scene()
    cases = {
        "The ocean alone": _sea(),
        "100 floaters": _floaters(100),
        "A boat under way": _boat(),
        "An island's shore": _shore(),
    }
    times = interleaved(*map(frame_stepper, cases.values()), repeats=100)
    rows = [[name, time, f"{time / times[0]:.2f}×"] for name, time in zip(cases, times, strict=True)]
    print_table(["Scene", "Frame (ms)", "Over the ocean alone"], rows)


if __name__ == "__main__":
    run(main)
