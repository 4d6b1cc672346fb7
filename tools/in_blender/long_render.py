"""Renders an animation from the window, as Ctrl+F12 does, and looks for stale frames.

    tools/window tools/in_blender/long_render.py island 500

Each frame must match the one that a Blender without a window renders. A crash gives a non-zero status.
"""

import argparse
import tempfile
from pathlib import Path

import bpy
import numpy as np

from tests.helpers import ENGINES, read_picture, set_up_render
from tools.in_blender import screen
from wave_scene.blender.engine.part import with_role
from wave_scene.blender.output.render.job import Job
from wave_scene.blender.output.render.outputs import Outputs, numbered_frames

_LEVEL = 1 / 255


def steps() -> screen.Waits:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset")
    parser.add_argument("frames", type=int)
    parser.add_argument("--engine", choices=ENGINES, default="cycles")
    parser.add_argument("--motion-blur", action="store_true")
    parser.add_argument("--cells", type=int, help="a coarser ocean for renders, which is quicker")
    options = parser.parse_args()
    with screen.in_view():
        bpy.ops.wave_scene.add_water_scene(preset=options.preset)
    screen.view().spaces.active.shading.type = "SOLID"
    scene = bpy.context.scene
    for water in with_role(scene, "WATER") if options.cells else ():
        water.wave_scene.water.render_resolution = options.cells
    scene.frame_start, scene.frame_end = 1, options.frames
    scene.render.use_persistent_data = True
    scene.render.use_motion_blur = options.motion_blur
    set_up_render(options.engine, (96, 54), 2)
    with tempfile.TemporaryDirectory() as folder:
        windowed, straight = (numbered_frames(scene, Path(folder, name)) for name in ("window", "straight"))
        scene.render.filepath = f"{folder}/window/"
        job = Job(scene, Outputs(straight))
        with screen.in_view():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        yield from screen.until(lambda: not (job.poll() or bpy.app.is_job_running("RENDER")), 24 * 3600)
        assert not job.progress.error, job.progress.error
        got, expected = (np.stack([*map(read_picture, paths.values())]) for paths in (windowed, straight))
    errors = np.abs(got - expected).mean(axis=(1, 2, 3)) / _LEVEL
    least_motion = np.abs(np.diff(expected, axis=0)).mean(axis=(1, 2, 3)).min() / _LEVEL
    stale = (np.flatnonzero(errors >= least_motion / 10) + 1).tolist()
    print(f"{len(got)} frames; worst error {errors.max():.4f} levels, least motion {least_motion:.4f}")
    assert not stale, f"Stale frames: {stale}"
