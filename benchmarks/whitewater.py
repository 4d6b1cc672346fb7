"""What whitewater adds to a Cycles frame: python -m benchmarks.whitewater"""

from collections.abc import Iterator
from functools import partial

import bpy

from .timing import fresh_scene, interleaved, print_table, run

_SIZE, _SAMPLES = (640, 360), 32


def _render(*, has_spray: bool) -> None:
    bpy.context.scene.objects["Spray"].hide_render = not has_spray
    bpy.ops.render.render()


def _rows() -> Iterator[list[object]]:
    for preset in ("yacht", "storm"):
        scene = fresh_scene()
        bpy.ops.wave_scene.add_water_scene(preset=preset)
        scene.frame_set(100)
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", _SAMPLES, False
        scene.render.resolution_x, scene.render.resolution_y = _SIZE
        bare, white = interleaved(
            *(partial(_render, has_spray=has) for has in (False, True)), repeats=1, warm_up=0
        )
        yield [preset, bare / 1000, white / 1000, f"{white / bare - 1:+.0%}"]


def main() -> None:
    print_table(["Preset", "Without (s)", "With whitewater (s)", "Added"], _rows())


if __name__ == "__main__":
    run(main)
