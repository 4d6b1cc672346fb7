"""Renders the gallery, the picker's thumbnails and the README's loop: python -m tools.gallery"""

import argparse
import os
import tempfile
from pathlib import Path

import bpy
from PIL import Image

import wave_scene
from wave_scene.blender.lib import versions
from wave_scene.files.bundled import PRESETS

IMAGES = Path(__file__).resolve().parents[1] / "docs/images"
ENGINES = {"cycles": "CYCLES", "eevee": versions.EEVEE}
_FRAME = 40
_THUMBNAIL = (256, 144)
_LOOP_SECONDS, _LOOP_FPS = 5, 8


def _open(preset: str) -> bpy.types.Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    wave_scene.register()
    bpy.ops.wave_scene.add_water_scene(preset=preset)
    return bpy.context.scene


def _render(scene: bpy.types.Scene, engine: str, size: tuple[int, int], samples: int) -> Image.Image:
    scene.render.engine = ENGINES[engine]
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture.png"
        bpy.ops.render.render(write_still=True)
        return Image.open(scene.render.filepath).convert("RGB")


def picture(preset: str, engine: str, samples: int) -> None:
    scene = _open(preset)
    scene.frame_set(_FRAME)
    image = _render(scene, engine, (1280, 720), samples)
    image.save(IMAGES / f"{preset}_{engine}.jpg", quality=84, optimize=True)
    if engine == "cycles":
        image.resize(_THUMBNAIL, Image.Resampling.LANCZOS).save(PRESETS / f"{preset}.jpg", quality=88)


def loop(samples: int) -> None:
    scene = _open("sunset")
    scene.objects["Sea"].wave_scene.water.loop_seconds = _LOOP_SECONDS
    scene.render.fps, scene.render.use_persistent_data = _LOOP_FPS, True
    frames = []
    for frame in range(_LOOP_SECONDS * _LOOP_FPS):
        scene.frame_set(frame)
        frames.append(_render(scene, "cycles", (480, 270), samples))
    options = {"save_all": True, "append_images": frames[1:], "duration": 1000 // _LOOP_FPS, "loop": 0}
    frames[0].save(IMAGES / "loop.webp", quality=70, **options)


def main() -> None:
    everything = [*sorted(path.stem for path in PRESETS.glob("*.json")), "loop"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=everything, help="presets, or 'loop' (default: all)")
    parser.add_argument("--engine", choices=ENGINES, help="default: both")
    parser.add_argument("--samples", type=int, default=12)
    options = parser.parse_args()
    for name in options.names:
        if name == "loop":
            loop(options.samples)
        else:
            for engine in [options.engine] if options.engine else ENGINES:
                picture(name, engine, options.samples)


if __name__ == "__main__":
    main()
    # The 4.5 wheel can hang while Python shuts down.
    os._exit(0)
