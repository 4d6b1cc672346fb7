"""The rules of a frame, for the classic parts and the rain."""

import shutil

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, evaluated, read_picture, set_up_render, world_points

from wave_scene.blender.engine.part import role_of
from wave_scene.blender.engine.problems import problem_of

# The part, its settings, and a setting to keyframe with two values.
CASES = {
    "strip": ("water", {"kind": "LINEAR"}, "amplitude", 0.2, 2.0),
    "rings": ("water", {"kind": "RADIAL"}, "amplitude", 0.2, 2.0),
    "bobbing": ("water", {"kind": "BOBBING"}, "spacing", 1.0, 2.0),
    "crate": ("crate", {}, "bob_height", 0.2, 2.0),
    "lit_cube": ("lit_cube", {}, "point_power", 10.0, 500.0),
    "fountain": ("fountain", {"count": 300}, "lift", 3.0, 9.0),
    "rain": ("rain", {"count": 300}, "amount", 0.0, 1.0),
}
each_part = pytest.mark.parametrize("case", CASES)


def key(obj, name, values):
    group = role_of(obj).lower()
    for number, value in values.items():
        setattr(getattr(obj.wave_scene, group), name, value)
        obj.keyframe_insert(f"wave_scene.{group}.{name}", frame=number)


def animated(case):
    part, settings, name, first, last = CASES[case]
    obj = add(part, **settings)
    key(obj, name, {1: first, 40: last})
    for number in (1, 50):
        obj.location.x = number / 10
        obj.keyframe_insert("location", frame=number)
    return obj


def state(obj, number):
    bpy.context.scene.frame_set(int(number // 1), subframe=number % 1)
    assert not problem_of(obj)
    points = world_points(obj).ravel() if len(evaluated(obj).data.vertices) else []
    uniforms = [obj[name][:] for name in sorted(obj.keys()) if name in ("wave_classic", "wave_response")]
    return np.concatenate([points, sorted(evaluated(child).data.energy for child in obj.children), *uniforms])


def assert_plays(obj, expected):
    for number, values in expected.items():
        np.testing.assert_array_equal(state(obj, number), values)


def play(obj):
    found = {number: state(obj, number) for number in (9, 31)}
    assert not np.array_equal(found[9], found[31])
    return found


@each_part
def test_frames_are_identical_in_any_order(scene, case):
    obj = animated(case)
    numbers = [-3, 1, 2, 3, 19.75, 20, 20.25, 100_000]
    expected = {number: state(obj, number) for number in numbers}
    scene.frame_start = 15
    assert_plays(obj, {number: expected[number] for number in np.random.default_rng(0).permutation(numbers)})


@each_part
def test_motion_survives_rename_save_and_reopen(scene, tmp_path, case):
    obj = animated(case)
    expected = play(obj)
    for block in (*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.node_groups):
        block.name = "Other"
    obj.name = 'A "new" name'
    assert_plays(obj, expected)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert_plays(bpy.data.objects['A "new" name'], expected)


@each_part
def test_motion_survives_undo(scene, case):
    obj = animated(case)
    name, expected = obj.name, play(obj)
    bpy.ops.ed.undo_push(message="Added")
    bpy.data.objects.remove(obj)
    bpy.ops.ed.undo_push(message="Deleted")
    bpy.ops.ed.undo()
    assert_plays(bpy.data.objects[name], expected)


@each_part
@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_moves_by_itself(scene, case, linked):
    obj = animated(case)
    expected = play(obj)
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    bpy.context.view_layer.update()
    assert_plays(copy, expected)
    copy.animation_data_clear()
    part, _, name, first, _ = CASES[case]
    setattr(getattr(copy.wave_scene, part), name, first)
    assert not np.array_equal(state(copy, 31), expected[31])
    assert_plays(obj, expected)


@pytest.mark.parametrize("is_persistent", [False, True])
@pytest.mark.parametrize(
    ("part", "settings", "name", "dark", "bright"),
    [
        ("water", {"kind": "LINEAR"}, "tint", (0, 0, 0), (1, 1, 1)),
        ("fountain", {"count": 500, "size": 0.1}, "visible", False, True),
        ("lit_cube", {"spot": False, "directional": False, "ambient": False}, "point", False, True),
        ("lit_cube", {"spot": False, "directional": False, "ambient": False}, "point_range", 0.1, 40),
        ("crate", {"speed": 0, "phase": 1.5}, "bob_height", 100, 0),
        ("rain", {"count": 9000, "opacity": 1}, "amount", 0, 1),
    ],
)
def test_keyframes_reach_the_render_on_the_right_frame(
    scene, tmp_path, is_persistent, part, settings, name, dark, bright
):
    key(add(part, **settings), name, {1: dark, 2: bright, 3: dark})
    if part in ("crate", "rain"):
        bpy.ops.object.light_add(type="SUN", rotation=(1, 0, 0))
    add_camera((0, -6, 3))
    set_up_render(size=(32, 24), samples=2)
    scene.frame_end, scene.render.filepath = 3, f"{tmp_path}/"
    scene.render.use_persistent_data = is_persistent
    bpy.ops.render.render(animation=True)
    assert [read_picture(path).max() > 0.05 for path in sorted(tmp_path.iterdir())] == [False, True, False]


@pytest.mark.parametrize("case", ["rings", "crate"])
def test_motion_blur_reaches_the_render(scene, tmp_path, case):
    part, settings, *_ = CASES[case]
    add(part, speed=24.0, **settings, **({"flow": 1e6, "amplitude": 2} if part == "water" else {"phase": -1}))
    bpy.ops.object.light_add(type="SUN", rotation=(1, 0, 0))
    add_camera((0, -9, 5))
    set_up_render(size=(64, 48), samples=32)
    contrasts = []
    for scene.render.use_motion_blur in (False, True):
        scene.render.filepath = str(tmp_path / "picture.png")
        bpy.ops.render.render(write_still=True)
        contrasts.append((np.diff(read_picture(scene.render.filepath), axis=0) ** 2).mean())
    assert contrasts[1] < 0.8 * contrasts[0]


def test_a_moved_file_keeps_its_textures(scene, tmp_path):
    add("water", kind="LINEAR")
    add("crate")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    (tmp_path / "elsewhere").mkdir()
    bpy.ops.wm.open_mainfile(filepath=str(shutil.move(tmp_path / "saved.blend", tmp_path / "elsewhere")))
    assert sorted(bpy.data.images.keys()) == ["crate.png", "ripples.png", "water.png"]
    for image in bpy.data.images:
        assert image.packed_file and np.std(image.pixels[:4000][::4]) > 0.01


def test_a_floater_on_a_floater_rides_on_it(scene):
    add("water", kind="RADIAL")
    raft, cargo = add("crate", motion="FLOAT"), add("crate", motion="FLOAT")
    cargo.parent, cargo.location = raft, (0, 0, 1)
    for number in (30, 4):
        scene.frame_set(number)
        carried = evaluated(raft).matrix_world @ cargo.matrix_basis
        np.testing.assert_allclose(evaluated(cargo).matrix_world, carried, atol=1e-5)
