"""A bake plays as the live scene does, anywhere, and never costs the user anything."""

import shutil
import signal
from pathlib import Path

import bpy
import numpy as np
import pytest
from farm import assert_same_frames, render_chunks, render_straight
from helpers import add, add_camera, attribute, evaluated, set_up_render, world_points
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.blender.lib import meshes, versions
from wave_scene.blender.lib.uniforms import uniform_names
from wave_scene.blender.output.bake import channels, state
from wave_scene.blender.output.render import checks
from wave_scene.files.point_cache import PointCache


def add_ocean(**settings):
    return add("water", kind="OCEAN", viewport_resolution=32, render_resolution=48, wind_speed=14, **settings)


def key(owner, name, values):
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def save(path, **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def caches(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.pc2")}


@pytest.fixture
def shot(scene, tmp_path):
    """A saved sea with a steered buoy and a moving camera."""
    scene.frame_start, scene.frame_end, scene.render.fps = 1, 4, 6
    key(add_camera((0, -9, 3)), "location", {1: (0, -9, 3), 4: (2, -8, 3)})
    add_ocean()
    bpy.ops.mesh.primitive_cube_add(size=1.5)
    bpy.context.object.name = "Buoy"
    key(bpy.context.object, "location", {1: (0, 0, 0), 4: (1, 0, 0)})
    bpy.ops.wave_scene.make_float(density=400)
    set_up_render("cycles", (64, 36), 1)
    (tmp_path / "home").mkdir()
    save(tmp_path / "home" / "shot.blend")
    return tmp_path / "home"


def played():
    """Every number that the viewport shows of the sea and the buoy, on each frame."""
    scene, rows = bpy.context.scene, []
    for number in (3, 1, 4, 2):
        scene.frame_set(number)
        water = scene.objects["Water"]
        row = [attribute(water, name) for name in ("position", "foam", "wave_rest", "wave_shallows")]
        row += [evaluated(water)[name][:] for name in ("wave_clock", "wave_sea")]
        rows.append(np.concatenate([*map(np.ravel, row), world_points(scene.objects["Buoy"]).ravel()]))
    return np.array(rows)


def assert_plays(expected):
    np.testing.assert_allclose(played(), expected, atol=1e-5)


def inventory():
    blocks = (*bpy.data.objects, *bpy.data.worlds, *bpy.data.lights, *bpy.data.scenes, *bpy.data.node_groups)
    return [
        (
            block.name,
            sorted(block.keys()),
            [item.name for name in ("modifiers", "constraints") for item in getattr(block, name, ())],
            block.animation_data and (block.animation_data.action, len(block.animation_data.drivers)),
            block.animation_data and block.animation_data.nla_tracks.keys(),
            [[point.co[:] for point in curve.keyframe_points] for curve in versions.fcurves(block)],
        )
        for block in blocks
    ]


def everything_shown():
    """Every attribute, pose, uniform and light value that Blender evaluates, by frame, owner and name."""
    scene, found = bpy.context.scene, {}
    for number in (3, 1):
        scene.frame_set(number)
        for block in map(evaluated, (*scene.objects, scene.world)):
            values = {name: block[name][:] for name in uniform_names(block)}
            kind = getattr(block, "type", "")
            if kind:
                values["pose"] = np.array(block.matrix_world)
            if kind == "LIGHT":
                values["light"] = (block.data.energy, block.data.cutoff_distance, *block.data.color)
            for item in block.data.attributes if kind == "MESH" else ():
                if item.data_type.startswith("FLOAT") and not item.name.startswith("."):
                    values[item.name] = meshes.read(block.data, item.name)
            found |= {(number, block.name, name): value for name, value in values.items()}
    return found


def assert_shows(expected):
    shown = everything_shown()
    assert shown.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(shown[name], values, rtol=1e-6, atol=1e-5, err_msg=str(name))


def add_the_rest(scene, shore=False):
    scene.objects["Water"].wave_scene.water.shore = shore
    sky = add("sky")
    key(sky.wave_scene.sky, "weather", {1: 0.5, 4: 0.9})
    key(sky.wave_scene.sky, "sun_direction", {1: 0.0, 4: 1.0})
    add("rain", count=300)
    add("fountain", count=200, size=0.06).location = (-2, -1, 1)
    add("water", kind="RADIAL", half_width=2, spacing=0.5).location = (4, 2, 2)
    add("crate").location = (3, -1, 0)
    cube = add("lit_cube")
    cube.location = (-3, 3, 3)
    key(cube.wave_scene.lit_cube, "point_position", {1: (0, -3, 0), 4: (2, -2, 1)})
    key(cube.wave_scene.lit_cube, "point_range", {1: 2.0, 4: 9.0})
    terrain = add("terrain", resolution=33, size=60, height=10, erosion=0, trees=0)
    terrain.location.y = 45
    key(terrain.wave_scene.terrain, "height", {1: 8.0, 4: 16.0})
    add("spray")
    scene.frame_set(1)


@pytest.mark.parametrize("motion_blur", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_chunks_of_a_moved_bake_match_live_without_the_add_on(scene, shot, tmp_path, motion_blur):
    add_the_rest(scene)
    scene.camera.data.lens = 16
    scene.render.use_motion_blur, scene.render.use_persistent_data = motion_blur, not motion_blur
    live = render_straight(tmp_path / "live")
    bpy.ops.wave_scene.bake()
    bpy.ops.wm.save_mainfile()
    moved = shot.rename(tmp_path / "moved")
    chunks = render_chunks(moved / "shot.blend", [(3, 4), (1, 2)], tmp_path / "chunks", with_add_on=False)
    assert_same_frames(chunks, live)


def test_the_viewport_plays_the_same_within_the_stated_size(scene, shot):
    live, promised = played(), channels.most_bytes(scene)
    bpy.ops.wave_scene.bake()
    assert scene.frame_current == 2
    assert scene.objects["Water"].wave_scene.is_baked
    assert_plays(live)
    assert promised / 2 < sum(map(len, caches(shot).values())) <= promised


@pytest.mark.parametrize("position", ["START", "CENTER", "END"])
def test_nothing_jumps_while_the_shutter_is_open(scene, shot, position):
    render = scene.render
    render.use_motion_blur, render.motion_blur_position, render.motion_blur_shutter = True, position, 0.3
    scene.frame_end, render.fps = 3, 24
    scene.objects["Water"].modifiers[0].show_viewport = True
    scene.objects["Buoy"].wave_scene.floater.wake = 0
    fountain = add("fountain", count=300)
    bpy.ops.wave_scene.bake()
    opening, _, closing = channels.moments(scene)
    for obj in (scene.objects["Water"], fountain):
        ends = []
        for time in (2 + opening - 1e-3, 2 + closing + 1e-3, 3 + opening):
            scene.frame_set(int(time), subframe=time % 1)
            ends.append(attribute(obj))
        assert 1e-3 < np.abs(ends[1] - ends[0]).max() < 0.2
        assert np.abs(ends[2] - ends[1]).max() > 0.5, "The lattice must shift, and particles relaunch"


def test_what_only_the_render_shows_is_baked_with_its_keyframes(scene, shot):
    water = scene.objects["Water"]
    key(water.wave_scene.water, "wind_speed", {1: 5.0, 4: 18.0})
    live = played()
    hidden = bpy.data.collections.new("Hidden")
    scene.collection.children.link(hidden)
    hidden.objects.link(water)
    scene.collection.objects.unlink(water)
    hidden.hide_viewport = scene.objects["Buoy"].hide_viewport = scene.camera.hide_viewport = True
    bpy.ops.wave_scene.bake()
    assert scene.camera.hide_viewport and water.users_collection == (hidden,)
    hidden.hide_viewport = scene.objects["Buoy"].hide_viewport = False
    assert_plays(live)


def test_every_part_bakes_twice_and_comes_back_with_its_shared_action(scene, shot):
    add_the_rest(scene, shore=True)
    scene.frame_end = 3
    buoy = scene.objects["Buoy"]
    twin = buoy.copy()
    scene.collection.objects.link(twin)
    twin.delta_location.y = 4
    buoy.driver_add("color", 0).driver.expression = "frame"
    live, before = everything_shown(), inventory()
    bpy.ops.wave_scene.bake()
    assert twin.animation_data.action == buoy.animation_data.action
    bpy.ops.wave_scene.bake()
    assert_shows(live)
    assert len(list(shot.glob("shot_bake/*"))) == 1
    bpy.ops.wave_scene.free_bake()
    assert inventory() == before
    assert_shows(live)
    assert not (shot / "shot_bake").exists()


def test_freeing_deletes_only_the_bakes_own_files(shot):
    bpy.ops.wave_scene.bake()
    mine = next(shot.glob("shot_bake/*")) / "mine.pc2"
    mine.write_text("mine")
    bpy.ops.wave_scene.free_bake()
    assert list(mine.parent.iterdir()) == [mine]


@pytest.mark.parametrize("copy", ["by hand", "saved elsewhere"])
def test_files_stay_until_no_saved_file_needs_them(shot, tmp_path, copy):
    bpy.ops.wave_scene.bake()
    bpy.ops.wm.save_mainfile()
    other, files = shot / "other.blend", caches(shot)
    if copy == "by hand":
        shutil.copy(shot / "shot.blend", other)
    else:
        save(other := tmp_path / "other.blend", copy=True)
    bpy.ops.wave_scene.free_bake()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(other))
    assert not state.staleness(bpy.context.scene)
    bpy.ops.wave_scene.free_bake()
    assert caches(shot) == files
    bpy.ops.wm.save_mainfile()
    assert not caches(shot)


def test_undo_brings_a_freed_bake_back_until_the_file_is_saved(shot):
    live = played()
    for operator in (bpy.ops.wave_scene.bake, bpy.ops.wave_scene.free_bake):
        bpy.ops.ed.undo_push()
        operator()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert state.is_baked(bpy.context.scene) and not state.staleness(bpy.context.scene)
    assert_plays(live)
    bpy.ops.ed.redo()
    bpy.ops.wm.save_mainfile()
    assert not caches(shot)
    bpy.ops.ed.undo()
    assert "missing" in state.staleness(bpy.context.scene)
    bpy.ops.wave_scene.free_bake()
    assert_plays(live)


def cancel(scene):
    work = state.baking(scene, bpy.context.view_layer)
    next(work), next(work)
    work.close()


def fill_the_disk(_scene):
    resource = pytest.importorskip("resource")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    try:
        with pytest.raises(RuntimeError, match=r"Cannot write the bake .* Make room"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
            bpy.ops.wave_scene.bake()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("fail", [cancel, fill_the_disk])
@pytest.mark.parametrize("is_baked", [False, True])
def test_a_failed_bake_leaves_everything_whole(scene, shot, fail, is_baked):
    expected, settings = played(), scene.objects["Water"].wave_scene.water
    if is_baked:
        bpy.ops.wave_scene.bake()
        settings.wind_speed, settings.depth = 4, 9
    before, files = inventory(), caches(shot)
    fail(scene)
    assert (inventory(), caches(shot), scene.frame_current) == (before, files, 2)
    assert_plays(expected)
    if is_baked:
        settings.wind_speed = 14
        bpy.ops.wave_scene.free_bake()
        assert attribute(scene.objects["Water"], "wave_shallows")[0, 0] == 9


def test_refusals_name_the_remedy(scene, tmp_path):
    with pytest.raises(RuntimeError, match="nothing to bake"):
        bpy.ops.wave_scene.bake()
    with pytest.raises(RuntimeError, match="not baked"):
        bpy.ops.wave_scene.free_bake()
    add("water", kind="OCEAN", viewport_resolution=32, render_resolution=256)
    with pytest.raises(RuntimeError, match="Save the file first"):
        bpy.ops.wave_scene.bake()
    save(tmp_path / "long.blend")
    scene.frame_end, scene.render.use_motion_blur = 1_000_000, True
    with pytest.raises(RuntimeError, match=r"needs up to \d+.\d GB.* Make room"):
        bpy.ops.wave_scene.bake()
    assert [path.name for path in tmp_path.iterdir()] == ["long.blend"]


def reshape(obj):
    meshes.write(obj.data, "position", meshes.read(obj.data) * 2)
    obj.data.update()


EDITS = {
    "covers only": lambda scene: setattr(scene, "frame_end", 5),
    "motion blur": lambda scene: setattr(scene.render, "use_motion_blur", True),
    "camera": lambda scene: setattr(scene.camera.data, "lens", 200),
    "'Water' has": lambda scene: setattr(scene.objects["Water"].wave_scene.water, "wind_speed", 3),
    "'Buoy' has": lambda scene: key(scene.objects["Buoy"], "location", {3: (0, 2, 0)}),
    "'Buoy' has changed": lambda scene: reshape(scene.objects["Buoy"]),
    "'Crate' is not": lambda _scene: add("crate"),
    "come or gone": lambda scene: bpy.data.objects.remove(scene.objects["Crate"]),
    "missing": lambda _scene: next(iter(caches(Path(bpy.data.filepath).parent))).unlink(),
    "another version": lambda scene: state.marker_of(scene).__setitem__("format", state.FORMAT + 1),
}


@pytest.mark.slow
def test_a_stale_bake_is_reported_and_the_fix_bakes_again(scene, shot):
    bpy.ops.wave_scene.bake()
    for words, edit in EDITS.items():
        edit(scene)
        bpy.context.view_layer.update()
        assert words in checks.problems(scene)["BAKE"]
        bpy.ops.wave_scene.fix_render(check="BAKE")
        assert "BAKE" not in checks.problems(scene)
    baked = played()
    bpy.ops.wave_scene.free_bake()
    assert_plays(baked)


def test_playing_renaming_and_reopening_do_not_make_it_stale(scene, shot):
    add_the_rest(scene)
    bpy.ops.wave_scene.bake()
    scene.frame_set(3)
    scene.objects["Buoy"].name, scene.frame_start = "Zeppelin", 2
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert not state.staleness(bpy.context.scene)


def test_a_change_of_quality_takes_effect_on_freeing(scene, shot):
    water = scene.objects["Water"]
    count = len(water.data.vertices)
    bpy.ops.wave_scene.bake()
    water.wave_scene.water.viewport_resolution = 48
    with pytest.raises(RuntimeError, match="Free the bake, then bake"):
        bpy.ops.wave_scene.bake()
    bpy.ops.wave_scene.free_bake()
    assert len(attribute(water)) > count


@given(st.lists(st.integers(0, 2), min_size=1, max_size=8))
def test_a_point_cache_stores_each_run_of_samples_once(tmp_path_factory, values):
    cache = PointCache(tmp_path_factory.mktemp("cache") / "points.pc2")
    numbers = [cache.add(np.full((2, 3), value)) for value in values]
    stored = np.fromfile(cache.path, "<f4", offset=32).reshape(-1, 6)[:, 0]
    assert stored[numbers].tolist() == values
    assert np.diff(stored).all()
    assert np.fromfile(cache.path, "<i4", 8)[[4, 7]].tolist() == [2, len(stored)]


def test_a_cancelled_second_bake_leaves_no_false_sculpting(shot):
    scene, terrain = bpy.context.scene, add("terrain", resolution=16, size=60, erosion=0)
    key(terrain.wave_scene.terrain, "height", {1: 8.0, 4: 16.0})
    scene.frame_set(2)
    live = attribute(terrain)
    bpy.ops.wave_scene.bake()
    work = state.baking(scene, bpy.context.view_layer)
    next(work)
    work.close()
    bpy.ops.wave_scene.free_bake()
    np.testing.assert_allclose(attribute(terrain), live, atol=1e-4)


def reshape_by_nodes(scene):
    tree = scene.objects["Bed"].modifiers["Nodes"].node_group
    tree.nodes["Transform"].inputs["Translation"].default_value.z = 1


READ_BY_THE_BAKE = {
    "a bed's vertex": lambda scene: setattr(scene.objects["Bed"].data.vertices[0].co, "z", -9),
    "a bed's nodes": reshape_by_nodes,
    "a bed's parent": lambda scene: setattr(scene.objects["Anchor"].location, "z", -1),
    "a child's place": lambda scene: setattr(scene.objects["Cabin"].location, "x", 0.4),
    "a child's modifier": lambda scene: scene.objects["Cabin"].modifiers.new("Array", "ARRAY"),
    "a hull's shape key": lambda scene: setattr(
        scene.objects["Buoy"].data.shape_keys.key_blocks[0].data[0].co, "z", -2
    ),
    "a hull left out": lambda scene: setattr(scene.objects["Buoy"], "hide_render", True),
}


def test_a_bake_is_stale_when_anything_that_it_read_has_changed(shot):
    scene = bpy.context.scene
    for name, z in (("Cabin", 1), ("Anchor", 0), ("Bed", -5)):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, z))
        bpy.context.object.name = name
    bed, buoy, water = (scene.objects[name] for name in ("Bed", "Buoy", "Water"))
    scene.objects["Cabin"].parent, bed.parent = buoy, scene.objects["Anchor"]
    buoy.shape_key_add()
    bpy.ops.node.new_geometry_nodes_modifier()
    bed.modifiers[0].name = "Nodes"
    bed.modifiers[0].node_group.nodes.new("GeometryNodeTransform").name = "Transform"
    water.wave_scene.water.shore, water.wave_scene.water.terrain = False, bed
    bpy.ops.wave_scene.bake()
    save(shot / "shot.blend")
    for name, change in READ_BY_THE_BAKE.items():
        bpy.ops.wm.open_mainfile(filepath=str(shot / "shot.blend"))
        bpy.context.scene.frame_set(3)
        assert not state.staleness(bpy.context.scene)
        change(bpy.context.scene)
        bpy.context.view_layer.update()
        assert "has changed since the bake" in state.staleness(bpy.context.scene), name


def test_a_bake_stays_while_another_file_has_appended_its_objects(shot, tmp_path):
    bpy.ops.wave_scene.bake()
    save(shot / "shot.blend")
    files = caches(shot)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.append(directory=f"{shot}/shot.blend/Object/", filename="Water")
    bpy.context.view_layer.update()
    assert not [obj for obj in bpy.context.scene.objects if obj.name.startswith(".")]
    save(tmp_path / "elsewhere.blend")
    bpy.ops.wm.open_mainfile(filepath=str(shot / "shot.blend"))
    bpy.ops.wave_scene.free_bake()
    save(shot / "shot.blend")
    assert files and caches(shot) == files
