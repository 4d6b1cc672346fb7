"""The picture of the sidebar in the docs: `tools/window tools/in_blender/screenshot.py [PRESET]`."""

import sys
from pathlib import Path

import bpy

from tools.in_blender import screen

PICTURE = Path(__file__).resolve().parents[2] / "docs/images/sidebar.png"


def steps() -> screen.Waits:
    preset = sys.argv[1] if len(sys.argv) > 1 else "island"
    scene = bpy.context.scene
    # Without a GPU, each sample of the view takes many seconds.
    scene.eevee.taa_samples = 3
    scene.render.filepath = "//render/"
    bpy.context.window_manager.wave_scene_preset = preset
    with screen.in_view():
        bpy.ops.wave_scene.add_water_scene(preset=preset)
    yield 1.0
    print("Compiling the materials", flush=True)
    yield from screen.until(lambda: not bpy.app.is_job_running("SHADER_COMPILATION"), 900)
    print("Drawing", flush=True)
    for _ in range(scene.eevee.taa_samples + 2):
        yield 0.5
    PICTURE.parent.mkdir(exist_ok=True)
    screen.screenshot(PICTURE)
