"""Farms, motion blur and Persistent Data, for each thing that moves."""

import bpy
import numpy as np
import pytest
from farm import assert_same_frames, render_chunks, render_straight
from helpers import add, add_camera, render, set_up_render

from wave_scene.blender import versions


def floater():
    water = add("water", kind="OCEAN", wind_speed=12)
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.ops.wave_scene.make_float(density=400)
    bpy.context.object.data.materials.append(bpy.data.materials.new("Hull"))
    water.hide_render = True


# What to add, and where the camera stands and looks.
MOVERS = {
    "classic water": (lambda: add("water", kind="LINEAR", amplitude=1), (0, -14, 0), (0, 0, 0)),
    "ocean": (lambda: add("water", kind="OCEAN", wind_speed=12), (0, -6, 1.5), (0, 0, 1.5)),
    "crate": (lambda: add("crate"), (3, -5, 1), (0, 0, 0)),
    "lit cube": (lambda: add("lit_cube"), (3, -6, 1), (0, 0, 0)),
    "fountain": (lambda: add("fountain", count=200), (0, -5, 1.5), (0, 0, 1.5)),
    "floater": (floater, (0, -5, 0), (0, 0, 0)),
}


def silhouette(scene, mover):
    """White on black, stored linearly, so that a pixel is the share of it that is covered."""
    make, location, target = MOVERS[mover]
    add_camera(location, target)
    make()
    for material in bpy.data.materials:
        tree = versions.empty_node_tree(material)
        output = tree.nodes.new("ShaderNodeOutputMaterial")
        tree.links.new(tree.nodes.new("ShaderNodeEmission").outputs[0], output.inputs[0])
    scene.view_settings.view_transform = "Raw"
    scene.render.image_settings.color_depth = "16"
    scene.cycles.use_adaptive_sampling = False


def assert_blur_is_the_mean_over_the_shutter(scene, engine, samples):
    size = (96, 54)
    moments = []
    for time in 10 + (np.arange(7) - 3) / 7:
        scene.frame_set(int(time), subframe=time % 1)
        moments.append(render(engine, size, samples))
    scene.frame_set(10)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.0
    scene.eevee.motion_blur_steps = 4
    exposure, sharp = np.mean(moments, axis=0), moments[3]
    error, without_blur = (
        np.square(got - exposure).sum() for got in (render(engine, size, 4 * samples), sharp)
    )
    assert without_blur > 0.1
    assert error < 0.25 * without_blur


@pytest.mark.slow
@pytest.mark.parametrize("mover", MOVERS)
def test_motion_blur_in_cycles(scene, mover):
    scene.render.fps = 12
    silhouette(scene, mover)
    assert_blur_is_the_mean_over_the_shutter(scene, "cycles", 16)


@pytest.mark.eevee
@pytest.mark.parametrize("mover", ["classic water", "crate", "fountain"])
def test_motion_blur_in_eevee(scene, mover):
    scene.render.fps = 12
    silhouette(scene, mover)
    assert_blur_is_the_mean_over_the_shutter(scene, "eevee", 8)


@pytest.mark.slow
@pytest.mark.parametrize("motion_blur", [False, True])
@pytest.mark.parametrize("preset", ["classic", "island"])
def test_persistent_data_changes_nothing(scene, tmp_path, preset, motion_blur):
    bpy.ops.wave_scene.add_water_scene(preset=preset)
    set_up_render("cycles", (64, 36), 1)
    scene.frame_start, scene.frame_end, scene.render.use_motion_blur = 11, 13, motion_blur
    frames = []
    for scene.render.use_persistent_data in (False, True):
        frames.append(render_straight(tmp_path / str(len(frames))))
    assert_same_frames(*frames)


@pytest.mark.parametrize("preset", ["classic", pytest.param("island", marks=pytest.mark.slow)])
def test_shuffled_chunks_match_one_straight_render(scene, tmp_path, preset):
    bpy.ops.wave_scene.add_water_scene(preset=preset)
    set_up_render("cycles", (64, 36), 1)
    scene.frame_start, scene.frame_end, scene.render.use_motion_blur = 1, 5, True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    straight = render_straight(tmp_path / "straight")
    chunks = render_chunks(tmp_path / "shot.blend", [(4, 5), (1, 2), (3, 3)], tmp_path / "chunks")
    assert_same_frames(chunks, straight)
