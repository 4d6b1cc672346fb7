"""In a real window: the mouse adds a scene, Space plays it, and a background render starts and stops."""

import sys
from pathlib import Path

import bpy
import numpy as np

from tests.helpers import attribute, set_up_render
from tools.in_blender import screen
from wave_scene.blender.engine.part import with_role


def keep_view_solid(*_arguments):
    # Without a GPU, the materials take a minute to compile.
    screen.view().spaces.active.shading.type = "SOLID"


def steps():
    scene = bpy.context.scene
    bpy.app.handlers.depsgraph_update_post.append(keep_view_solid)
    bpy.context.window_manager.wave_scene_preset = "classic"
    yield from screen.point_at_button("add_water_scene")
    screen.xdotool("click", 1)
    yield from screen.until(lambda: with_role(scene, "WATER"))
    water = with_role(scene, "WATER")[0]
    before = attribute(water)

    screen.point_at(screen.view().x + 300, screen.view().y + 300)
    yield 0.2
    screen.xdotool("key", "space")
    yield from screen.until(lambda: scene.frame_current > 4)
    assert not np.allclose(attribute(water), before)
    screen.xdotool("key", "space")
    yield from screen.until(lambda: not bpy.context.window_manager.windows[0].screen.is_animation_playing)

    folder = Path(sys.argv[1])
    scene.render.filepath = f"{folder}/"
    set_up_render("cycles", (32, 18), 1)
    operators = bpy.ops.wave_scene
    operators.render_in_background()
    assert operators.cancel_render.poll()
    yield from screen.until(lambda: any(folder.glob("*.png")))
    operators.cancel_render()
    kept = {path: path.stat().st_mtime_ns for path in folder.glob("*.png")}
    scene.frame_end = len(kept) + 2
    operators.render_in_background()
    yield from screen.until(operators.render_in_background.poll)
    assert len(list(folder.iterdir())) == scene.frame_end
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
