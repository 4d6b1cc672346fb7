"""Each export, imported again, moves as the original does."""

import json
import os
import struct
import subprocess

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, render, world_points
from mathutils.kdtree import KDTree

from wave_scene.blender.lib import versions
from wave_scene.blender.output.export import loop

VALIDATE = """
const data = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(data).then(report => console.log(JSON.stringify(report.issues)));
"""


def add_patch(**settings):
    sizes = {"size": (20, 20), "viewport_resolution": 32, "render_resolution": 32, "loop_seconds": 2}
    return add("water", **({"kind": "OCEAN", "bounded": True, "wind_speed": 9} | sizes | settings))


def add_boat():
    bpy.ops.mesh.primitive_cone_add(vertices=5, radius2=0.8, depth=0.8)
    boat = bpy.context.object
    boat.name = "Boat"
    for frame, boat.location.x in ((1, 2), (7, 4), (13, 2)):
        boat.keyframe_insert("location", frame=frame)
    bpy.ops.wave_scene.make_float(density=400)
    return boat


def shapes(frames, objects=None):
    """For each frame, the world points of each mesh."""
    scene, found = bpy.context.scene, []
    for frame in frames:
        scene.frame_set(frame)
        found.append([world_points(obj) for obj in objects or scene.objects if obj.type == "MESH"])
    return found


def distance(points, others):
    """From the point that is farthest from any of `others`: exporters split and reorder vertices."""
    tree = KDTree(len(others))
    for index, point in enumerate(others.tolist()):
        tree.insert(point, index)
    tree.balance()
    return max(tree.find(point)[2] for point in points.tolist())


def assert_moves_alike(imported, original, tolerance=1e-3):
    for before, after in zip(original[0], original[1], strict=True):
        assert distance(before, after) > 10 * tolerance, "It must move for the test to tell"
    for candidates, expected in zip(imported, original, strict=True):
        for points in expected:
            errors = [max(distance(points, item), distance(item, points)) for item in candidates if len(item)]
            assert min(errors) < tolerance


def start_afresh():
    fps = bpy.context.scene.render.fps
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = fps


def document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def inventory():
    kinds = ("objects", "meshes", "materials", "images", "actions", "scenes", "shape_keys", "node_groups")
    context = bpy.context
    return (
        {kind: getattr(bpy.data, kind).keys() for kind in kinds},
        (context.scene, context.scene.frame_current, context.object, context.selected_objects),
    )


@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize(("kind", "suffix"), [("alembic", "abc"), ("usd", "usdc")])
def test_blenders_own_exporters_carry_the_motion(scene, tmp_path, kind, suffix, is_baked):
    if not getattr(bpy.app.build_options, kind):
        pytest.skip(f"This Blender was built without {kind}")
    scene.frame_end, scene.render.fps = 4, 6
    movers = [add_patch(), add_boat(), add("crate"), add("fountain", count=40)]
    movers.append(add("water", kind="RADIAL", half_width=4, spacing=1))
    movers[-1].location.y = 30
    original = shapes((2, 4, 3), movers)
    if is_baked:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wave_scene.bake()
    options = {"export_animation": True} if kind == "usd" else {"as_background_job": False}
    getattr(bpy.ops.wm, f"{kind}_export")(filepath=str(tmp_path / f"shot.{suffix}"), **options)
    start_afresh()
    getattr(bpy.ops.wm, f"{kind}_import")(filepath=str(tmp_path / f"shot.{suffix}"))
    assert_moves_alike(shapes((2, 4, 3)), original)


@pytest.fixture
def pool(scene):
    """A looping patch, active, with a steered boat, its mast and a crate."""
    scene.render.fps = 6
    water, boat, crate = add_patch(), add_boat(), add("crate")
    bpy.ops.mesh.primitive_cylinder_add(vertices=3, radius=0.05, location=(0, 0, 1))
    mast = bpy.context.object
    mast.name, mast.parent = "Mast", boat
    bpy.context.view_layer.objects.active = water
    bpy.context.view_layer.update()
    scene.frame_set(5)
    return water, boat, crate, mast


def test_a_loop_in_gltf_moves_as_the_original(pool, tmp_path):
    original, before, path = shapes((1, 3, 8, 13), pool), inventory(), tmp_path / "pool.glb"
    bpy.ops.wave_scene.export_water_loop(filepath=str(path), poses_per_second=6)
    assert inventory() == before
    assert list(tmp_path.iterdir()) == [path]
    stored = document(path)
    assert sorted(node["name"] for node in stored["nodes"]) == ["Boat", "Crate", "Mast", "Water"]
    (animation,) = stored["animations"]
    times = [stored["accessors"][sampler["input"]] for sampler in animation["samplers"]]
    assert {(item["min"][0], item["max"][0]) for item in times} == {(0, 2)}
    water, wood = (
        next(item for item in stored["materials"] if item["name"] == name) for name in ("Water", "Crate")
    )
    assert water["pbrMetallicRoughness"]["metallicFactor"] == 0
    assert water["pbrMetallicRoughness"]["roughnessFactor"] < 0.2
    assert "baseColorTexture" in wood["pbrMetallicRoughness"]
    start_afresh()
    bpy.ops.import_scene.gltf(filepath=str(path))
    assert_moves_alike(shapes((0, 2, 7, 12)), original)


def test_a_loop_need_not_be_a_whole_number_of_frames(scene, tmp_path):
    scene.render.fps = 5
    water = add("water", kind="RADIAL", half_width=4, spacing=1, loop_seconds=1.5)
    original = shapes((1, 4, 7), [water])
    bpy.ops.wave_scene.export_water_loop(filepath=str(tmp_path / "rings.glb"), poses_per_second=10)
    stored = document(tmp_path / "rings.glb")
    times = stored["accessors"][stored["animations"][0]["samplers"][0]["input"]]
    assert (times["count"], times["max"]) == (16, [1.5])
    start_afresh()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "rings.glb"))
    assert_moves_alike(shapes((0, 3, 6)), original)


def test_a_cancelled_export_leaves_the_scene_and_the_old_file(scene, pool, tmp_path):
    before, path = inventory(), tmp_path / "pool.glb"
    path.write_text("earlier")
    work = loop.exporting(pool[0], scene, bpy.context.view_layer, path, 6)
    next(work), next(work)
    work.close()
    assert (inventory(), path.read_text()) == (before, "earlier")


@pytest.mark.parametrize(
    ("settings", "name", "remedy"),
    [
        ({"bounded": False}, "a.glb", "Turn on Bounded"),
        ({"loop_seconds": 0}, "a.glb", "Give it a loop length"),
        ({"loop_seconds": 300}, "a.glb", "Shorten the loop"),
        ({}, "a.blend", "must end in .glb"),
        ({}, "nowhere/a.glb", "no folder"),
    ],
)
def test_refusals_name_the_remedy(scene, tmp_path, settings, name, remedy):
    add_patch(**settings)
    with pytest.raises(RuntimeError, match=remedy):
        bpy.ops.wave_scene.export_water_loop(filepath=str(tmp_path / name))
    assert not list(tmp_path.iterdir())


def add_land():
    return add("terrain", resolution=64, size=200, height=40, erosion=0, trees=0)


def color_from_above():
    """The diffuse colour, as an even white sky shows it."""
    scene, camera = bpy.context.scene, add_camera((30, 0, 200), (30, 0, 0))
    camera.rotation_euler, camera.data.type, camera.data.ortho_scale = (0, 0, 0), "ORTHO", 190
    scene.world = bpy.data.worlds.new("White")
    tree = versions.empty_node_tree(scene.world)
    white = tree.nodes.new("ShaderNodeRGB").outputs[0]
    white.default_value = (1, 1, 1, 1)
    tree.links.new(white, tree.nodes.new("ShaderNodeOutputWorld").inputs[0])
    scene.view_settings.view_transform = "Standard"
    return render("cycles", (32, 32), 8).reshape(8, 4, 8, 4, 3).mean(axis=(1, 3))


def test_terrain_keeps_its_shape_and_its_colour(scene, tmp_path):
    land = add_land()
    land.location.x = 30
    expected, points = color_from_above(), world_points(land)
    before = inventory()
    bpy.ops.wave_scene.export_terrain(filepath=str(tmp_path / "land.glb"), texture_size=64)
    assert inventory() == before
    start_afresh()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "land.glb"))
    assert distance(points, world_points(bpy.context.scene.objects["Terrain"])) < 1e-3
    assert np.abs(color_from_above() - expected).mean() < 0.25 * expected.std(axis=(0, 1)).mean()


@pytest.mark.skipif("GLTF_VALIDATOR" not in os.environ, reason="tools/test installs the validator")
def test_the_khronos_validator_finds_no_fault(pool, tmp_path):
    bpy.ops.wave_scene.export_water_loop(filepath=str(tmp_path / "pool.glb"))
    add_land()
    bpy.ops.wave_scene.export_terrain(filepath=str(tmp_path / "land.glb"), texture_size=16)
    for name in ("pool.glb", "land.glb"):
        command = ["node", "-e", VALIDATE, tmp_path / name]
        issues = json.loads(subprocess.check_output(command, cwd=os.environ["GLTF_VALIDATOR"], timeout=60))
        assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"]
