"""What a Cycles sample costs, beside the Ocean modifier and release 1.0.0: python -m benchmarks.rendering

Each scene is measured in a process of its own. The release comes from git.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

from tools.releases import unpack

from .timing import fresh_scene, ocean_modifier, print_table, run

_ROOT, _RELEASE = Path(__file__).resolve().parents[1], "d0eb8f6"
_SIZE, _SAMPLES = (320, 180), 17


def _look_out_to_sea() -> None:
    bpy.ops.object.camera_add(location=(50, -20, 11), rotation=(1.45, 0, 0))
    bpy.context.scene.camera = bpy.context.object
    bpy.context.object.data.clip_end = 300_000


def modifier_sea() -> None:
    """A kilometre of sea, to fill the view as ours does, with one Principled node, under Blender's sky."""
    scene = bpy.context.scene
    sea = ocean_modifier(256, scene)
    ocean, sea.location = sea.modifiers[0], (-350, 150, 0)
    ocean.repeat_x, ocean.repeat_y, ocean.spatial_size, ocean.wave_scale = 3, 3, 400, 2
    sea.data.materials.append(bpy.data.materials.new("Sea"))
    inputs = sea.active_material.node_tree.nodes["Principled BSDF"].inputs
    for name, value in (("Base Color", (0.002, 0.022, 0.05, 1)), ("Roughness", 0.1), ("IOR", 1.333)):
        inputs[name].default_value = value
    scene.world = bpy.data.worlds.new("Sky")
    tree = scene.world.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexSky").outputs[0], tree.nodes["Background"].inputs[0])
    _look_out_to_sea()


def _open_sea() -> None:
    bpy.ops.wave_scene.add_water()
    bpy.ops.wave_scene.add_sky()
    _look_out_to_sea()


_SCENES = {
    "modifier": modifier_sea,
    "open sea": _open_sea,
    "lagoon": lambda: bpy.ops.wave_scene.add_water_scene(preset="lagoon"),
}


def _render(samples: int, seed: int, path: Path) -> tuple[float, np.ndarray]:
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.seed, scene.render.filepath = samples, seed, str(path)
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    seconds = time.perf_counter() - start
    image = bpy.data.images.load(str(path))
    return seconds, np.array(image.pixels[:]).reshape(-1, 4)[:, :3].mean(axis=1)


def _measure(name: str) -> None:
    """Milliseconds a sample, and the noise: the difference of two seeds, over the light in a pixel."""
    scene = fresh_scene()
    _SCENES[name]()
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.resolution_x, scene.render.resolution_y = _SIZE
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            _render(samples, seed, Path(folder) / f"{seed}.exr")
            for seed, samples in enumerate((1, 1, _SAMPLES, _SAMPLES))
        ]
    seconds, pictures = zip(*runs, strict=True)
    first, second = pictures[2:]
    noise = np.sqrt(np.mean(2 * ((first - second) / (first + second + 0.1 * first.mean())) ** 2))
    print("\n" + json.dumps([1000 * (min(seconds[2:]) - min(seconds[:2])) / (_SAMPLES - 1), float(noise)]))


def _measured(name: str, source: Path) -> list[float]:
    code = "import sys; sys.path[:0] = sys.argv[1:3]; import benchmarks.rendering as module; "
    code += "module.run(lambda: module._measure(sys.argv[3]))"
    command = [sys.executable, "-P", "-c", code, str(source), str(_ROOT), name]
    output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=600).stdout
    return json.loads(next(line for line in output.splitlines() if line.startswith("[")))


def main() -> None:
    with tempfile.TemporaryDirectory() as release:
        unpack(_RELEASE, Path(release))
        found = {("Ocean modifier", ""): _measured("modifier", _ROOT)}
        for name in ("open sea", "lagoon"):
            for version, source in (("1.0.0", Path(release)), ("now", _ROOT)):
                found[name.capitalize(), version] = _measured(name, source)
    peer_cost, peer_noise = found["Ocean modifier", ""]
    print_table(
        ["Scene", "Version", "A sample (ms)", "Over the peer", "Noise", "Time to equal noise, over the peer"],
        [
            [
                *names,
                cost,
                f"{cost / peer_cost:.1f}×",
                f"{noise:.1%}",
                f"{cost / peer_cost * (noise / peer_noise) ** 2:.2f}×",
            ]
            for names, (cost, noise) in found.items()
        ],
    )


if __name__ == "__main__":
    run(main)
