import os
import time
import unittest.mock
import wave
from pathlib import Path

import bpy
import numpy as np
import pytest
from farm import assert_same_frames, read_frames, render_straight
from helpers import add, add_camera, exclude, keyframe, rendered, set_up_render

from wave_scene.blender.lib import versions
from wave_scene.blender.output.render.job import Job
from wave_scene.blender.output.render.outputs import is_finished, publish, scene_outputs
from wave_scene.blender.output.render.scene_key import scene_key

AWKWARD = "50% of it's #1 é"


@pytest.fixture
def shot(scene, tmp_path):
    add("crate")
    add_camera((4, -6, 3))
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0.8, 0.3, 0.1)
    scene.world.cycles.sampling_method = "NONE"
    set_up_render("cycles", (48, 32), 1)
    scene.render.fps = 4
    scene.frame_start, scene.frame_end = 1, 4
    scene.render.filepath = f"{tmp_path}/out/"
    return scene


def stamps(folder):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.iterdir()}


def wait(job, until=lambda: False):
    deadline = time.monotonic() + 120
    while job.poll() and not until():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def video_frames(path, folder):
    scene = bpy.data.scenes.new("Player")
    strip = versions.strips(scene.sequence_editor_create()).new_movie("Video", str(path), 1, 1)
    clip = bpy.data.movieclips.load(str(path))
    scene.render.resolution_x, scene.render.resolution_y = clip.size
    scene.frame_end = clip.frame_duration
    scene.view_settings.view_transform = "Standard"
    scene.render.filepath = f"{folder}/"
    strip.blend_type = "REPLACE"
    bpy.ops.render.render(animation=True, scene=scene.name)
    return read_frames(folder)


def test_unsaved_work_and_relative_paths_count_and_only_unfinished_frames_are_rendered(shot, tmp_path):
    home = tmp_path / AWKWARD
    home.mkdir()
    image = bpy.data.images.new("Green", 4, 4)
    image.generated_color = (0, 1, 0, 1)
    image.save_render(str(home / "green.png"))
    bpy.ops.wm.save_as_mainfile(filepath=str(home / "shot.blend"))
    saved = (home / "shot.blend").read_bytes()
    tree = versions.empty_node_tree(shot.world)
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(str(home / "green.png"))
    sky.image.filepath = "//green.png"
    tree.links.new(sky.outputs[0], tree.nodes.new("ShaderNodeOutputWorld").inputs[0])
    expected = render_straight(tmp_path / "straight")
    shot.render.filepath, out = "//out/", home / "out"
    shot.frame_start, shot.frame_end = 2, 3
    bpy.ops.wave_scene.render_in_background()
    (out / "0001.png").touch()
    os.truncate(out / "0003.png", 99)
    before = stamps(out)

    shot.frame_start, shot.frame_end = 1, 4
    shot.frame_set(3)
    bpy.context.object.select_set(False)
    assert bpy.ops.wave_scene.render_in_background() == {"FINISHED"}

    assert_same_frames(read_frames(out), expected)
    assert expected[0, 0, 0].argmax() == 1
    assert stamps(out)["0002.png"] == before["0002.png"]
    assert sorted(os.listdir(out)) == ["0001.png", "0002.png", "0003.png", "0004.png"]
    assert sorted(os.listdir(home)) == ["green.png", "out", "shot.blend"]
    assert (bpy.data.filepath, (home / "shot.blend").read_bytes()) == (str(home / "shot.blend"), saved)


def test_frames_of_an_earlier_scene_are_not_kept(shot, tmp_path):
    shot.frame_end = 2
    bpy.ops.wave_scene.render_in_background()
    shot.render.resolution_x, shot.frame_end, shot.render.use_overwrite = 64, 3, False
    before = stamps(tmp_path / "out")
    with pytest.raises(RuntimeError, match=r"0001\.png is not a frame of the scene"):
        bpy.ops.wave_scene.render_in_background()
    assert stamps(tmp_path / "out") == before
    shot.render.use_overwrite = True
    bpy.ops.wave_scene.render_in_background()
    assert read_frames(tmp_path / "out").shape == (3, 32, 64, 3)


def nudge(owner, name, value):
    return lambda scene: setattr(owner(scene), name, value)


CHANGES = {
    "setting": nudge(lambda scene: scene.objects["Water"].wave_scene.water, "render_resolution", 40),
    "samples": nudge(lambda scene: scene.cycles, "samples", 9),
    "exposure": nudge(lambda scene: scene.view_settings, "exposure", 1),
    "lens": nudge(lambda scene: scene.camera.data, "lens", 20),
    "vertex": nudge(lambda scene: scene.objects["Crate"].data.vertices[70], "co", (0, 0, 3)),
    "node": nudge(
        lambda scene: bpy.data.materials["Wave Scene Crate"].node_tree.nodes["Bump"].inputs[0],
        "default_value",
        0,
    ),
    "a later keyframe": nudge(
        lambda scene: versions.fcurves(scene.camera)[0].keyframe_points[1], "co", (3, 50)
    ),
    "excluded": lambda scene: exclude(scene.objects["Crate"]),
    "weight": lambda scene: scene.objects["Crate"].vertex_groups[0].add([5], 0.5, "REPLACE"),
    "texture file": lambda scene: Path(bpy.data.images["Mine"].filepath_from_user()).write_bytes(b"other"),
}


def test_a_scenes_key_changes_with_all_that_renders_and_with_nothing_else(shot, tmp_path):
    add("water", viewport_resolution=32, render_resolution=32)
    add("sky")
    shot.objects["Crate"].vertex_groups.new()
    keyframe(shot.camera, "location", {1: 0, 3: 4}, 0)
    bpy.data.images.new("Made", 2, 2).save_render(str(tmp_path / "mine.png"))
    image = bpy.data.images.load(str(tmp_path / "mine.png"))
    image.name, image.use_fake_user = "Mine", True

    def key():
        bpy.context.view_layer.update()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        return scene_key(bpy.context.scene)

    keys = [key()]
    rendered(3)
    bpy.context.scene.frame_set(4)
    bpy.context.scene.frame_end, bpy.context.scene.cursor.location = 9, (1, 2, 3)
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = bpy.data.objects["Crate"]
    assert key() == keys[0]
    for name, change in CHANGES.items():
        change(bpy.context.scene)
        keys.append(key())
        assert keys[-1] != keys[-2], name


def test_the_slurm_script_shares_out_the_frames_of_a_frame_step(shot):
    shot.frame_step = 3
    script = (Path(__file__).parents[3] / "tools/slurm/render_chunk.sbatch").read_text()
    guard = compile(script.partition("guard='")[2].partition("'")[0], "guard", "exec")
    frames = []
    for task in range(3):
        with unittest.mock.patch.dict(os.environ, FIRST="2", LAST="14", TASK=str(task), TASKS="3"):
            exec(guard, {})
        frames += range(shot.frame_start, shot.frame_end + 1, 3)
    assert frames == [2, 5, 8, 11, 14]


def test_a_killed_video_carries_on_and_matches_the_pictures(shot, tmp_path):
    shot.frame_end = 12
    expected = render_straight(tmp_path / "straight")
    versions.set_movie_output(shot.render.image_settings, True)
    shot.render.ffmpeg.format, shot.render.ffmpeg.constant_rate_factor = "MPEG4", "PERC_LOSSLESS"
    shot.render.filepath = f"{tmp_path}/out/shot.mp4"
    shot.frame_end = 2000
    job = Job(shot, scene_outputs(shot))
    wait(job, lambda: job.progress.done >= 1)
    job.process.kill()
    wait(job)
    assert "Blender stopped" in job.progress.error
    assert os.listdir(tmp_path / "out") == ["shot.mp4_frames"]

    shot.frame_end = 12
    job = Job(shot, scene_outputs(shot))
    wait(job)
    assert job.progress.kept >= 1
    assert (job.progress.error, job.progress.device) == ("", "Cycles on the CPU")
    frames = video_frames(tmp_path / "out/shot.mp4", tmp_path / "played")
    errors = np.abs(frames[:, None] - expected[None]).mean(axis=(2, 3, 4))
    assert errors.argmin(axis=1).tolist() == list(range(12))
    assert errors.diagonal().max() < 0.02

    with pytest.raises(RuntimeError, match="exists already"):
        bpy.ops.wave_scene.render_in_background()


@pytest.mark.slow
def test_a_video_keeps_its_sound_and_frame_step(shot, tmp_path):
    with wave.open(str(tmp_path / "tone.wav"), "wb") as tone:
        tone.setparams((1, 2, 8000, 0, "NONE", ""))
        tone.writeframes((9000 * np.sin(np.arange(16000) / 3)).astype("<i2").tobytes())
    versions.strips(shot.sequence_editor_create()).new_sound("Tone", str(tmp_path / "tone.wav"), 1, 1)
    versions.set_movie_output(shot.render.image_settings, True)
    shot.render.ffmpeg.format, shot.render.ffmpeg.audio_codec = "MPEG4", "AAC"
    shot.frame_start, shot.frame_end, shot.frame_step = 2, 6, 2
    bpy.ops.wave_scene.render_in_background()
    video = tmp_path / "out/0002-0006.mp4"
    assert b"mp4a" in video.read_bytes()
    frames = video_frames(video, tmp_path / "played")
    assert len(frames) == 3
    assert np.abs(np.diff(frames, axis=0)).max(axis=(1, 2, 3)).min() > 0.1


def test_a_frame_that_cannot_be_written_stops_the_render(shot, tmp_path):
    (tmp_path / "out/0002.png").mkdir(parents=True)
    with pytest.raises(RuntimeError, match=r"0002\.png"):
        bpy.ops.wave_scene.render_in_background()
    assert sorted(os.listdir(tmp_path / "out")) == ["0001.png", "0002.png"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda scene: setattr(scene, "camera", None), "no camera"),
        (lambda scene: setattr(scene.render, "filepath", "//out/"), "Save the file first"),
        (lambda scene: setattr(scene.render, "use_multiview", True), "Stereo 3D"),
    ],
)
def test_what_cannot_render_is_refused_at_once(shot, spoil, message):
    spoil(shot)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.wave_scene.render_in_background()


def test_a_disk_cache_that_the_copy_would_miss_is_refused(shot, tmp_path):
    bpy.ops.mesh.primitive_plane_add()
    cache = bpy.context.object.modifiers.new("Cloth", "CLOTH").point_cache
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    cache.frame_end, cache.use_disk_cache = 3, True
    bpy.ops.ptcache.bake_all()
    with pytest.raises(RuntimeError, match="'Plane' has a Disk Cache"):
        bpy.ops.wave_scene.render_in_background()


@pytest.mark.parametrize("file_format", ["PNG", "JPEG"])
def test_no_part_of_a_picture_counts_as_finished(shot, tmp_path, file_format):
    shot.render.image_settings.file_format = file_format
    path = tmp_path / f"picture{shot.render.file_extension}"
    bpy.data.images.new("Picture", 8, 8).save_render(str(path))
    assert is_finished(path)
    for length in reversed(range(path.stat().st_size)):
        os.truncate(path, length)
        assert not is_finished(path)


def test_a_failed_hand_over_leaves_the_old_file(tmp_path):
    (tmp_path / AWKWARD).write_text("old")
    with pytest.raises(OSError):
        publish(tmp_path / "absent", tmp_path / AWKWARD)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {AWKWARD: "old"}
