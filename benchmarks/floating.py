"""What things in the water add to the default ocean's frame: python -m benchmarks.floating"""

import random
from collections.abc import Callable, Iterator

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


def _yacht(turn: float) -> Scene:
    """With the camera alongside, where the mesh is finest."""
    scene = _sea()
    bpy.ops.wave_scene.add_yacht(speed=11, turn=turn)
    scene.camera.location = (-12, 0, 4)
    scene.camera.constraints.new("COPY_LOCATION").target = bpy.context.object
    scene.camera.constraints[0].use_offset = True
    return scene


def _ship() -> Scene:
    scene = _floaters(1)
    bpy.context.object.dimensions = (150, 23, 15)
    key(bpy.context.object, "location", (0, 40, 0), (600, 40, 0))
    return scene


def _obstacles(count: int) -> Scene:
    scene, dice = _sea(), random.Random(2)
    for _ in range(count):
        place = (dice.uniform(-50, 50), dice.uniform(-50, 50), 0)
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=dice.uniform(0.4, 3), location=place)
        bpy.ops.wave_scene.make_obstacle()
    return scene


def _shore() -> Scene:
    scene = _sea()
    bpy.ops.wave_scene.add_terrain()
    scene.camera.location = (-380, 0, 5)
    return scene


def _travelling_sea() -> Scene:
    scene = _sea()
    key(scene.camera, "location", (0, -140, 4), (0, 140, 4))
    return scene


def _rows() -> Iterator[list[object]]:
    cases: dict[str, tuple[Callable[[], Scene], Callable[[], Scene]]] = {
        "100 floaters": (lambda: _floaters(100), _sea),
        "A boat under way, with its spray": (_boat, _sea),
        "A 150 m ship": (_ship, _sea),
        "The yacht, with the camera alongside": (lambda: _yacht(0), _travelling_sea),
        "The same, in a turn": (lambda: _yacht(0.1), _travelling_sea),
        "50 obstacles, with their spray": (lambda: _obstacles(50), _sea),
        "An island's shore": (_shore, _sea),
    }
    for name, makers in cases.items():
        fresh_scene()
        ours, plain = interleaved(*(frame_stepper(make()) for make in makers), repeats=100)
        yield [name, ours, plain, f"{ours / plain:.2f}×"]


def main() -> None:
    print_table(["Scene", "Frame (ms)", "The ocean alone (ms)", "Ratio"], _rows())


if __name__ == "__main__":
    run(main)
