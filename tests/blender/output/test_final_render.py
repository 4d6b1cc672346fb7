"""Farms, motion blur and Persistent Data, for each thing that moves."""

import bpy
import numpy as np
import pytest
from farm import assert_same_frames, render_chunks, render_straight
from helpers import add, add_camera, render, set_up_render

from wave_scene.blender.lib import versions


def crests():
    """From above, with all that is below the mean level clipped away."""
    add("water", kind="OCEAN", wind_speed=6)
    bpy.context.scene.camera.data.clip_end = 30


def floater():
    water = add("water", kind="OCEAN", wind_speed=12)
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.ops.wave_scene.make_float(density=400)
    bpy.context.object.data.materials.append(bpy.data.materials.new("Hull"))
    water.visible_camera = False


# What to add, where the camera stands and looks, and a frame rate at which it moves a few pixels.
MOVERS = {
    "classic water": (lambda: add("water", kind="LINEAR", amplitude=2), (0, -42, 0), (0, 0, 0), 4),
    "ocean": (crests, (0, 0, 30), (0, 0, 0), 4),
    "crate": (lambda: add("crate"), (3, -5, 1), (0, 0, 0), 4),
    "fountain": (lambda: add("fountain", count=100, size=0.08), (0, -5, 1.5), (0, 0, 1.5), 12),
    "floater": (floater, (0, -5, 0), (0, 0, 0), 4),
}
SIZE = (96, 54)


def add_silhouette(scene, mover):
    """White on black, stored linearly, so that a pixel is the share of it that is covered."""
    make, location, target, scene.render.fps = MOVERS[mover]
    add_camera(location, target)
    make()
    for material in bpy.data.materials:
        tree = versions.empty_node_tree(material)
        output = tree.nodes.new("ShaderNodeOutputMaterial")
        tree.links.new(tree.nodes.new("ShaderNodeEmission").outputs[0], output.inputs[0])
        material.cycles.emission_sampling = "NONE"
    scene.view_settings.view_transform = "Raw"
    scene.render.dither_intensity = 0
    scene.cycles.use_adaptive_sampling = scene.eevee.use_shadows = False
    scene.cycles.max_bounces = 0


def blur_error(scene, engine, samples):
    """How far a blurred frame is from the mean of sharp ones over its shutter; no blur at all gives 1."""
    moments = []
    for time in 10 + (np.arange(7) - 3) / 7:
        scene.frame_set(int(time), subframe=time % 1)
        moments.append(render("cycles", SIZE, 32))
    scene.frame_set(10)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.0
    exposure = np.mean(moments, axis=0)
    without_blur = np.square(moments[3] - exposure).sum()
    return np.square(render(engine, SIZE, samples) - exposure).sum() / without_blur


@pytest.mark.slow
@pytest.mark.parametrize("mover", MOVERS)
def test_motion_blur_in_cycles(scene, mover):
    add_silhouette(scene, mover)
    assert blur_error(scene, "cycles", 128) < 0.25


@pytest.mark.eevee
@pytest.mark.parametrize("mover", ["classic water", "crate"])
def test_motion_blur_in_eevee(scene, mover):
    """A mesh that deforms and an object that moves. Points differ in size between the engines."""
    add_silhouette(scene, mover)
    scene.eevee.motion_blur_steps = 4
    assert blur_error(scene, "eevee", 8) < 0.25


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


def test_a_keyframed_floater_travels_in_a_render(scene, tmp_path):
    add_silhouette(scene, "floater")
    boat, scene.frame_end, scene.camera.location.y = bpy.context.object, 3, -15
    boat.wave_scene.floater.spray = 0
    for frame, boat.location.x in ((1, -3), (3, 3)):
        boat.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    set_up_render("cycles", (32, 18), 2)
    columns = [np.nonzero(picture[..., 0] > 0.3)[1].mean() for picture in render_straight(tmp_path)]
    assert np.diff(columns) == pytest.approx([3 / 15 * 50 / 36 * 32] * 2, abs=3)
