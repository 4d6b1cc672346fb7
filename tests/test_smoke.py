"""The main job from end to end. It is all that runs on the oldest supported Blender."""

import bpy
import numpy as np
import pytest
from helpers import add, render, set_up_render

import wave_scene
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.lib import versions
from wave_scene.blender.scenes.registry import PARTS


def test_a_saved_scene_moves_and_renders_to_video(scene, tmp_path):
    wave_scene.unregister()
    wave_scene.register()
    bpy.ops.wave_scene.add_water_scene(preset="classic")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    scene = bpy.context.scene
    first = render()
    scene.frame_set(20)
    assert first.std() > 0.03
    assert np.abs(render() - first).mean() > 0.001

    set_up_render("cycles", (32, 18), 1)
    versions.set_movie_output(scene.render.image_settings, True)
    scene.render.ffmpeg.format = "MPEG4"
    scene.frame_start, scene.frame_end, scene.render.filepath = 1, 2, "//shot.mp4"
    bpy.ops.wave_scene.render_in_background()
    assert bpy.data.movieclips.load(str(tmp_path / "shot.mp4")).frame_duration == 2


@pytest.mark.parametrize("part", ["water", "terrain", "crate", "lit_cube", "fountain", "sky", "rain"])
def test_a_part_builds_with_its_defaults(scene, part):
    obj = add(part)
    scene.frame_set(7)
    assert obj.wave_scene.role in [each.role for each in PARTS if each.name == part]
    assert not problem_of(obj)
