import dataclasses
import json

import bpy
import numpy as np
import pytest
from helpers import add, evaluated, world_points
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from wave_scene.blender.engine.part import with_role
from wave_scene.blender.engine.quiet import quietly
from wave_scene.blender.lib import meshes
from wave_scene.blender.lib.datablocks import _KINDS
from wave_scene.blender.scenes import preset_library
from wave_scene.blender.scenes.presets import capture_preset
from wave_scene.blender.scenes.registry import PARTS
from wave_scene.core.errors import WaveSceneError
from wave_scene.core.settings import declarations
from wave_scene.files import presets
from wave_scene.files.bundled import PRESETS

SMALL = {
    "format": 1,
    "description": "A crate under a sky",
    "frame_end": 96,
    "fps": 30,
    "camera": {"location": [0, -10, 2], "target": [0, 0, 2], "lens": 28, "focus_distance": 10},
    "parts": [
        {"part": "water", "name": "Sea", "settings": {"kind": "RADIAL", "seed": 3}},
        {"part": "crate", "name": "Box", "location": [1, 2, 0], "rotation": [0, 0, 0.5], "scale": [1, 2, 1]},
        {"part": "crate", "name": "Raft", "floater": {"density": 300}},
        {"part": "sky", "settings": {"weather": 0.25}},
    ],
}


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(preset_library, "user_folder", lambda: tmp_path / "mine")
    return tmp_path / "mine"


@pytest.fixture
def startup(scene):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def build(tmp_path):
    def run(document=SMALL):
        path = tmp_path / "small.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding="utf-8")
        bpy.ops.wave_scene.add_water_scene(filepath=str(path))

    return run


def parse(content):
    return presets.parse_preset("test", content, preset_library.SETTINGS_TYPES)


def state():
    scene = bpy.context.scene
    blocks = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in _KINDS}
    shown = sorted((obj.name, obj.hide_render) for obj in scene.objects)
    return blocks, shown, scene.world, scene.camera, scene.frame_end, scene.render.fps


def test_a_preset_builds_its_parts_camera_and_timing(scene, build):
    build()
    box = bpy.data.collections["Small"].objects["Box"]
    assert (box.location[:], box.rotation_euler.z, box.scale[:]) == ((1, 2, 0), 0.5, (1, 2, 1))
    assert scene.objects["Sea"].wave_scene.water.seed == 3
    floater = scene.objects["Raft"].wave_scene.floater
    assert (floater.enabled, floater.density) == (True, 300)
    assert (scene.frame_end, scene.render.fps, scene.render.fps_base) == (96, 30, 1)
    camera = scene.camera
    assert (camera.matrix_world.to_3x3() @ Vector((0, 0, -1)))[:] == pytest.approx((0, 1, 0), abs=1e-6)
    assert (camera.data.lens, camera.data.dof.use_dof, camera.data.dof.focus_distance) == (28, True, 10)
    assert camera.data.clip_end >= 200_000


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*.json")), ids=lambda path: path.stem)
def test_bundled_presets_are_valid_and_described(path):
    assert preset_library.load_preset(path.stem).shot.description


def test_an_untouched_file_is_made_ready_to_render(startup, build):
    build()
    assert startup.objects["Cube"].hide_render and startup.objects["Light"].hide_render
    assert startup.eevee.use_raytracing and startup.cycles.transparent_max_bounces == 64
    assert "Contrast" in startup.view_settings.look
    (view,) = [area.spaces.active for area in bpy.context.screen.areas if area.type == "VIEW_3D"]
    assert (view.region_3d.view_perspective, view.shading.type) == ("CAMERA", "MATERIAL")
    assert view.shading.use_scene_world and view.shading.use_scene_lights and view.clip_end >= 200_000


@pytest.mark.parametrize(
    "touch",
    [
        lambda cube: setattr(cube.location, "x", 0.01),
        lambda cube: setattr(cube.data.vertices[0].co, "z", 2),
        lambda cube: cube.modifiers.new("Bevel", "BEVEL"),
        lambda cube: cube.keyframe_insert("location"),
        lambda cube: cube.data.shade_smooth(),
        lambda cube: setattr(cube, "name", "Mine"),
        lambda cube: setattr(
            cube.active_material.node_tree.nodes["Principled BSDF"].inputs[0], "default_value", (1, 0, 0, 1)
        ),
    ],
)
def test_a_touched_cube_stays(startup, build, touch):
    cube = startup.objects["Cube"]
    touch(cube)
    build({"format": 1, "parts": [{"part": "sky"}]})
    assert not cube.hide_render and not cube.hide_viewport


def test_the_users_work_is_kept(startup, build):
    startup.frame_end, startup.render.fps, startup.cycles.samples = 500, 25, 77
    startup.view_settings.view_transform = "Standard"
    world, camera, cube = startup.world, startup.camera, startup.objects["Cube"]
    world.node_tree.nodes["Background"].inputs["Strength"].default_value = 2
    cube.name = "Sea"
    pose = camera.matrix_world.copy()
    build()
    assert (startup.frame_end, startup.render.fps, startup.cycles.samples) == (500, 25, 77)
    assert (startup.view_settings.view_transform, startup.view_settings.look) == ("Standard", "None")
    assert (startup.world, camera.matrix_world, cube.name) == (world, pose, "Sea")
    assert startup.camera != camera


def test_a_second_preset_sets_the_first_aside(scene, build):
    build()
    first, first_camera = scene.objects["Sea"], scene.camera
    boat = bpy.data.objects.new("Boat", None)
    bpy.data.collections["Small"].objects.link(boat)
    build(SMALL | {"frame_end": 48})
    aside = bpy.data.scenes["Small"]
    assert (with_role(aside, "WATER"), aside.camera, aside.frame_end) == ([first], first_camera, 96)
    assert [len(with_role(scene, role)) for role in ("WATER", "SKY")] == [1, 1]
    assert scene.frame_end == 48 and "Boat" in scene.objects and first.name not in scene.objects


def test_references_and_ground_mean_the_presets_own_terrain(scene, build):
    mine = add("terrain", resolution=8, shape="HILLS", height=500)
    mine.name = "Land"
    land = {
        "part": "terrain",
        "name": "Land",
        "location": [5, 0, 7],
        "rotation": [0, 0, 1],
        "scale": [1, 1, 2],
    }
    parts = [
        {"part": "water", "name": "Sea", "settings": {"kind": "LINEAR", "terrain": "Land"}},
        {"part": "fountain", "name": "Jet", "location": [20, 30, 1.5], "on_ground": True},
        land | {"settings": {"resolution": 16}},
    ]
    build({"format": 1, "camera": {"location": [20, 30, 4], "on_ground": True}, "parts": parts})
    terrain = scene.objects["Sea"].wave_scene.water.terrain
    assert (mine.name, terrain.name) == ("Land", "Land.001")
    points, faces = world_points(terrain).tolist(), meshes.triangles(terrain.data).tolist()
    ground = BVHTree.FromPolygons(points, faces).ray_cast((20, 30, 1000), (0, 0, -1))[0].z
    assert scene.objects["Jet"].location.z == pytest.approx(ground + 1.5, abs=1e-3)
    assert scene.camera.location.z == pytest.approx(ground + 4, abs=1e-3)


def test_a_sky_that_the_user_added_is_kept(scene, build):
    mine = add("sky", time_of_day=9)
    build()
    assert with_role(scene, "SKY") == [mine] and mine.wave_scene.sky.time_of_day == 9


def test_adding_a_preset_can_be_undone(startup, build):
    bpy.ops.ed.undo_push()
    build()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    scene = bpy.context.scene
    assert sorted(scene.objects.keys()) == ["Camera", "Cube", "Light"]
    assert (scene.world.name, scene.frame_end, scene.objects["Cube"].hide_render) == ("World", 250, False)


def test_a_failure_while_building_changes_nothing(scene, build):
    build()
    before = state()
    with pytest.raises(RuntimeError, match="no terrain at"):
        build(SMALL | {"frame_end": 10, "camera": {"on_ground": True}})
    assert state() == before


def test_the_camera_follows_a_part_and_stays_level(scene, build):
    camera = {"location": [-5, 0, 2], "target": [0, 0, 2], "follow": "Sea"}
    scene.collection.objects.link(bpy.data.objects.new("Sea", None))
    build({"format": 1, "camera": camera, "parts": SMALL["parts"][:1]})
    (followed,) = with_role(scene, "WATER")
    followed.location, followed.rotation_euler = (10, 20, 1), (0.3, 0.2, np.pi / 2)
    matrix = evaluated(scene.camera).matrix_world
    assert matrix.translation[:] == pytest.approx((10, 15, 3), abs=1e-5)
    assert matrix.col[1][:3] == pytest.approx((0, 0, 1), abs=1e-5)
    captured = capture_preset(scene, "Chase")[0].camera
    assert (captured.follow, captured.location) == (followed.name, pytest.approx((-5, 0, 2), abs=1e-5))


def test_saving_and_loading_gives_the_same_scene(scene, build, user_folder):
    build(SMALL | {"fps": 29.97})
    scene.objects["Sea"].wave_scene.water.seed = 9
    scene.frame_set(17)
    bpy.ops.wave_scene.save_preset(name="Моя бухта")
    saved = capture_preset(scene, "")[0]
    assert (user_folder / "Моя бухта.json").is_file()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wave_scene.add_water_scene(preset="Моя бухта")
    loaded = capture_preset(bpy.context.scene, "")[0]
    assert loaded.shot.fps == pytest.approx(29.97)
    assert loaded.camera.rotation == pytest.approx(saved.camera.rotation, abs=1e-6)
    for old, new in zip(saved.parts, loaded.parts, strict=True):
        assert (old.settings, old.floater, old.placement.name) == (
            new.settings,
            new.floater,
            new.placement.name,
        )
        places = (np.array(dataclasses.astuple(part.placement)[1:4]) for part in (old, new))
        np.testing.assert_allclose(*places, atol=1e-6)


def test_saving_says_what_is_left_out(scene):
    add("sky").keyframe_insert("wave_scene.sky.weather")
    bpy.ops.mesh.primitive_cone_add()
    with quietly():
        add("terrain", resolution=4).wave_scene.terrain.shape = "IMPORTED"
    preset, lost = capture_preset(scene, "Mine")
    assert lost == ["imported terrain", "keyframes", "your own objects"]
    assert [part.part for part in preset.parts] == ["sky"]


def test_saving_overwrites_only_when_asked(scene, user_folder):
    add("sky")
    bpy.ops.wave_scene.save_preset(name="Bay", summary="first")
    with pytest.raises(RuntimeError, match="Overwrite"):
        bpy.ops.wave_scene.save_preset(name="Bay", summary="second")
    assert preset_library.load_preset("Bay").shot.description == "first"
    bpy.ops.wave_scene.save_preset(name="Bay", summary="second", overwrite=True)
    assert preset_library.load_preset("Bay").shot.description == "second"
    for name in ("../out", "a/b", "", "..", "NUL", "x" * 300):
        with pytest.raises(RuntimeError, match="Name the preset"):
            bpy.ops.wave_scene.save_preset(name=name)
    assert [path.name for path in user_folder.parent.rglob("*.*")] == ["Bay.json"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        *(("format", "fromat"), ("frame_end", "frame_ned"), ("camera", "camra"), ("target", "traget")),
        *(("parts", "prats"), ("part", "pat"), ("water", "watr"), ("settings", "setings"), ("seed", "sed")),
        *(("RADIAL", "RADIEL"), ("floater", "flaoter"), ("density", "densty"), ("scale", "scael")),
    ],
)
def test_a_typo_is_named_with_the_nearest_key(scene, build, right, wrong):
    before = state()
    with pytest.raises(RuntimeError, match=f"small.json.*'{wrong}'. Did you mean '{right}'"):
        build(json.dumps(SMALL).replace(f'"{right}"', f'"{wrong}"', 1))
    assert state() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": presets.FORMAT + 1, "new": 1}, "newer Wave Scene"),
        ({"frame_start": 100}, "before 'frame_start'"),
        ({"fps": float("nan")}, "'fps' must be from"),
        ({"camera": {"follow": "Bax"}}, "Did you mean 'Box'"),
        ({"camera": {"target": [0, 0, 0], "rotation": [0, 0, 0]}}, "not both"),
        ({"parts": [{"part": "sky", "name": "A"}] * 2}, "part 2: The name 'A' is taken"),
        ({"parts": [{"part": "sky", "name": "\ud800"}]}, "'name' must be one line"),
        ({"parts": [{"part": "sky"}] * 2001}, "1 to 2000"),
    ],
)
def test_wrong_values_are_refused(change, message):
    with pytest.raises(WaveSceneError, match=message):
        parse(json.dumps(SMALL | change).encode())


@pytest.mark.parametrize(
    "content",
    [b"", b"[" * 500_000, b"9" * 10_000, b"\xff\xfe\xfd", b'{"fps": 1, "fps": 2}', b" " * 4_000_001],
    ids=["empty", "deep", "long number", "binary", "repeated key", "large"],
)
def test_broken_files_are_refused(content):
    with pytest.raises(WaveSceneError):
        parse(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings_are_read(encoding):
    assert parse(json.dumps(SMALL).encode(encoding)) == parse(json.dumps(SMALL).encode())


def test_pasted_text_and_numbers_with_a_point_are_read():
    preset = parse(
        json.dumps(SMALL | {"format": 1.0, "frame_end": 9.0, "description": "a\u00a0b\nc"}).encode()
    )
    assert (preset.shot.description, preset.shot.frame_end) == ("a\u00a0b c", 9)


_KEYS = sorted(
    {*SMALL, *SMALL["camera"], *(key for part in PARTS for key in declarations(part.settings_type))}
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=150)
@given(st.data(), _JSON)
def test_any_value_anywhere_is_refused_or_survives_writing(data, value):
    holder = document = json.loads(json.dumps(SMALL))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or not data.draw(st.integers(0, 3)):
            break
        holder = holder[key]
    holder[key] = value
    try:
        text = presets.preset_text(parse(json.dumps(document).encode()))
    except WaveSceneError:
        return
    assert presets.preset_text(parse(text.encode())) == text
