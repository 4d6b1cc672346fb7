"""The default scene beside A.N.T. Landscape and the Ocean modifier: python -m benchmarks.island"""

import bpy

from .rendering import modifier_sea
from .terrain import add_ant, time_in_new_file
from .timing import frame_stepper, fresh_scene, interleaved, median_time, ocean_modifier, print_table, run

_SIZE, _SAMPLES = (640, 360), 8


def _add_island() -> None:
    bpy.ops.wave_scene.add_water_scene(preset="island")
    bpy.context.view_layer.update()


def _render_seconds() -> float:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = _SIZE
    scene.cycles.samples, scene.cycles.use_denoising = _SAMPLES, False
    return median_time(bpy.ops.render.render, repeats=1, warm_up=0) / 1000


def main() -> None:
    # Only the first build has nothing cached.
    built, ant = time_in_new_file(_add_island, repeats=1), time_in_new_file(add_ant)
    scene = fresh_scene()
    _add_island()
    step, peer_step = interleaved(
        frame_stepper(scene), frame_stepper(ocean_modifier(256).users_scene[0]), repeats=60
    )
    rendered = _render_seconds()
    fresh_scene()
    modifier_sea()
    peer_rendered = _render_seconds()
    rows = (
        ("Build (ms), beside a bare 512² A.N.T. landscape", built, ant),
        ("Frame step (ms), beside the Ocean modifier at resolution 16", step, peer_step),
        (
            f"Cycles, {_SIZE[0]}×{_SIZE[1]}, {_SAMPLES} samples (s), beside a modifier sea",
            rendered,
            peer_rendered,
        ),
    )
    print_table(
        ["Island", "Ours", "Peer", "Ours over the peer"], [[*row, f"{row[1] / row[2]:.2f}×"] for row in rows]
    )


if __name__ == "__main__":
    run(main)
