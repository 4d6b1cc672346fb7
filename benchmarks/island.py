"""The default scene beside A.N.T. Landscape and the Ocean modifier: python -m benchmarks.island"""

import bpy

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


def _modifier_scene() -> None:
    """A repeated Ocean modifier with a glossy material, under Blender's sky, from the same height."""
    scene = fresh_scene()
    sea = ocean_modifier(256, scene)
    sea.modifiers[0].repeat_x = sea.modifiers[0].repeat_y = 3
    sea.data.materials.append(bpy.data.materials.new("Sea"))
    sea.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.1
    scene.world = bpy.data.worlds.new("Sky")
    tree = scene.world.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexSky").outputs[0], tree.nodes["Background"].inputs[0])
    bpy.ops.object.camera_add(location=(50, -20, 11), rotation=(1.45, 0, 0))
    scene.camera = bpy.context.object


def main() -> None:
    # Only the first build has nothing cached.
    built, ant = time_in_new_file(_add_island, repeats=1), time_in_new_file(add_ant)
    scene = fresh_scene()
    _add_island()
    step, peer_step = interleaved(
        frame_stepper(scene), frame_stepper(ocean_modifier(256).users_scene[0]), repeats=60
    )
    rendered = _render_seconds()
    _modifier_scene()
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
