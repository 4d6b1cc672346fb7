"""In a real window: the mouse adds a scene, Space plays it, and a background render starts and stops."""

import sys
from pathlib import Path

import bpy
import numpy as np

from tests.helpers import attribute, exclude, set_up_render
from tools.in_blender import screen
from wave_scene.blender.engine.part import with_role
from wave_scene.blender.scenes import handlers


def keep_view_solid(*_arguments):
    # Without a GPU, the materials take a minute to compile.
    screen.view().spaces.active.shading.type = "SOLID"


def acting(scene):
    """As of the last time that the add-on settled the scene."""
    return [uid for uid, acts in handlers._states[scene.session_uid][-2] if all(acts)]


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

    # Only the message bus tells of this change.
    island = with_role(scene, "TERRAIN")[0]
    exclude(island)
    scene.view_layers.new("Land")
    yield 0.5
    yield from screen.until(lambda: island.session_uid in acting(scene))
    scene.view_layers["Land"].use = False
    yield from screen.until(lambda: island.session_uid not in acting(scene))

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
