"""What release 1.0.0 saved opens whole, and then gains the new nodes. That release makes the files."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from farm import SCRIPTS
from helpers import add, add_camera, attribute, evaluated, radiance, world_points

import wave_scene
from tools.releases import unpack
from tools.stored_files import FOLDER
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.engine.roster import scene_objects
from wave_scene.blender.lib import stock
from wave_scene.blender.lib.datablocks import key_of
from wave_scene.blender.lib.nodes import new_material
from wave_scene.blender.lib.tree_digest import digest
from wave_scene.blender.output.bake import state
from wave_scene.blender.output.render.job import blender_command
from wave_scene.core.settings import BLEND_FORMAT

FORMAT_1, FORMAT_3 = "d0eb8f6", "2ce828d"
SUMS = {
    "format_1.blend": "aa2b517da5227c20",
    "format_1.expected": "80392ca5ebc960c7",
    "format_1.json": "844032da8152bd85",
}


def saved_by(commit, script, tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("git is absent")
    source, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("made")
    try:
        unpack(commit, source)
    except subprocess.CalledProcessError:
        pytest.skip("the history is absent")
    subprocess.run([*blender_command(SCRIPTS / script), source, folder], check=True, timeout=300)
    return folder


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return saved_by(FORMAT_1, "save_with_release.py", tmp_path_factory)


@pytest.fixture
def folder(scene, made, tmp_path):
    return Path(shutil.copytree(made, tmp_path / "shot"))


def open_file(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def edited(path, edit, folder):
    """The file as the user left it, with this release nowhere near."""
    wave_scene.unregister()
    try:
        open_file(path)
        edit()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / path.name))
    finally:
        wave_scene.register()
    return open_file(folder / path.name)


def assert_shows(path, *, is_baked=False):
    """Since format 4 a live boat under way has its trim and its bow wave, and waves break."""
    for name, points in np.load(path).items():
        name, number = name.split()
        bpy.context.scene.frame_set(int(number))
        found = world_points(bpy.data.objects[name])
        if name == "Water" and not is_baked:
            depths = attribute(bpy.data.objects[name], "wave_shallows")[:, 0]
            is_in_surf = depths < depths.max()
            assert is_in_surf.mean() < 0.4 and np.abs(found - points).max() < 3
            found[is_in_surf] = points[is_in_surf]
            is_in_wake = np.abs(found - points)[:, 2] > 2e-4
            assert is_in_wake.mean() < 0.06
            found[is_in_wake, 2] = points[is_in_wake, 2]
        tolerance = 2e-4 if is_baked else {"Boat": 1.0, "Crate": 0.3}.get(name, 2e-4)
        np.testing.assert_allclose(found, points, 1e-5, tolerance, err_msg=name)


def group(key):
    return next(tree for tree in bpy.data.node_groups if key_of(tree) == key)


def ocean_node(material=None):
    material = material or bpy.data.objects["Water"].active_material
    return next(node for node in material.node_tree.nodes if node.type == "GROUP")


def is_as_new(block):
    recipe = stock.recipe_of(block)
    fresh = recipe.new("Fresh", *recipe.arguments_of(block))
    is_same = block[stock.VERSION] == recipe.version and digest(stock.tree_of(block)) == fresh[stock.DIGEST]
    bpy.data.batch_remove([fresh])
    return is_same


def test_the_stored_files_of_format_1_are_as_released():
    sums = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in FOLDER.glob("format_1.*")
    }
    assert sums == SUMS


def test_a_file_opens_whole_and_gains_the_new_nodes(folder):
    scene = open_file(folder / "shot.blend")
    assert_shows(folder / "shot.npz")
    assert {obj.wave_scene.format_version for obj in scene_objects(scene)} == {BLEND_FORMAT}
    assert not any(map(problem_of, scene.objects))
    assert not any("wave_scene_track" in obj for obj in scene.objects)
    assert ocean_node().inputs["Foam Color"].default_value[:] == (1, 0, 0, 1)
    paint = scene.objects["Terrain"].active_material.node_tree.nodes["Type Map"].image
    assert paint.pixels[:4] == pytest.approx((0.5, 0.5, 0.5, 1), abs=0.003)
    assert not stock.held_back() and not any(map(stock.is_edited, stock.in_file()))
    # This also fails if a recipe has changed and its version has not.
    assert not [block.name for block in stock.in_file() if not is_as_new(block)]
    names = [tree.name for tree in bpy.data.node_groups]
    bpy.ops.wm.save_mainfile()
    open_file(folder / "shot.blend")
    assert [tree.name for tree in bpy.data.node_groups] == names
    assert_shows(folder / "shot.npz")


def test_a_tree_that_is_written_again_keeps_what_was_set_on_it(folder):
    scene = open_file(folder / "shot.blend")
    terrain = scene.objects["Terrain"].active_material
    paint, blocks = terrain.node_tree.nodes["Type Map"].image, stock.in_file()
    for block in blocks:
        block[stock.VERSION] = 0
    stock.upgrade()
    assert stock.in_file() == blocks and all(map(is_as_new, blocks))
    assert terrain.node_tree.nodes.active.image == paint
    assert ocean_node().inputs["Foam Color"].default_value[:] == (1, 0, 0, 1)


def add_own_nodes():
    material = bpy.data.objects["Water"].active_material
    tint = material.node_tree.nodes.new("ShaderNodeRGB")
    tint.name = "My Tint"
    material.node_tree.links.new(tint.outputs[0], ocean_node().inputs["Bed Color"])
    ocean_node().inputs["Ripples"].default_value = 2.5
    ocean_node().inputs["Ripples"].keyframe_insert("default_value", frame=1)


def test_an_edited_material_keeps_its_edits_around_the_new_group(scene, tmp_path):
    scene = edited(FOLDER / "format_1.blend", add_own_nodes, tmp_path)
    scene.frame_set(2)
    node = ocean_node()
    assert node.inputs["Bed Color"].links[0].from_node.name == "My Tint"
    assert node.inputs["Ripples"].default_value == 2.5 and node.outputs[0].is_linked


def test_an_edited_material_gains_the_new_group(folder):
    edited(folder / "shot.blend", add_own_nodes, folder)
    assert ocean_node().inputs["Bed Color"].links[0].from_node.name == "My Tint"
    assert ocean_node().inputs["Ripples"].default_value == 2.5 and ocean_node().outputs[0].is_linked
    assert is_as_new(ocean_node().node_tree) and not stock.held_back()
    assert ocean_node().outputs["Cycles Volume"].is_linked


def change_the_foam():
    noise = next(node for node in group("Wave Scene Foam").nodes if node.type == "MAP_RANGE")
    noise.name, noise.inputs[2].default_value = "Mine", 0.123


def test_an_edited_group_stays_until_the_user_takes_the_new_one(folder):
    edited(folder / "shot.blend", change_the_foam, folder)
    foam, water = group("Wave Scene Foam"), bpy.data.objects["Water"]
    assert foam.nodes["Mine"].inputs[2].default_value == pytest.approx(0.123)
    # The ocean's other old groups stay with it, and so do the materials that share its haze.
    tied = ("Foam", "Ocean", "Ripples", "Ripple Layer", "Haze", "Stone", "Basin Water", "Crate")
    assert {key_of(block) for block in stock.held_back()} == {
        "Terrain",
        *(f"Wave Scene {name}" for name in tied),
    }
    assert foam in [getattr(node, "node_tree", None) for node in ocean_node().node_tree.nodes]

    assert bpy.ops.wave_scene.use_new_nodes() == {"FINISHED"}
    assert not stock.held_back() and not bpy.ops.wave_scene.use_new_nodes.poll()
    assert is_as_new(foam) and is_as_new(ocean_node(water.active_material).node_tree)
    kept = bpy.data.node_groups["Wave Scene Foam (Edited)"]
    assert kept.use_fake_user and kept.nodes["Mine"].inputs[2].default_value == pytest.approx(0.123)
    assert ocean_node().inputs["Foam Color"].default_value[:] == (1, 0, 0, 1)


@pytest.mark.parametrize("link", [False, True])
def test_what_is_appended_or_linked_is_converted(folder, link):
    add("sky").name = "Zenith"
    with bpy.data.libraries.load(str(folder / "shot.blend"), link=link) as (_, wanted):
        wanted.objects = ["Water", "Sky"]
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.scene.frame_set(2)
    water, sky = wanted.objects
    assert water.wave_scene.format_version == BLEND_FORMAT
    tree = ocean_node().node_tree
    # A linked tree cannot use the groups and textures that its own file lacks.
    assert is_as_new(tree) != link and bool(tree.library) == link
    assert all(bool(node.node_tree.library) == link for node in tree.nodes if node.type == "GROUP")
    assert "'Zenith' is in use" in problem_of(sky)


def test_linked_water_is_clear_once_its_own_file_is_saved_again(folder):
    open_file(folder / "shot.blend")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(folder / "shot.blend"), link=True) as (_, wanted):
        wanted.objects = ["Water"]
    assert is_as_new(ocean_node().node_tree)


def seen_through(height):
    """What is left of a white lamp 4 m down."""
    bpy.ops.mesh.primitive_plane_add(size=8, location=(0, -20, height - 4))
    bpy.context.object.data.materials.append(new_material("Lamp", lambda graph: graph.node("Emission").out))
    add_camera((0, -20, height + 6), (0, -20, 0), lens=400)
    return np.median(radiance(size=(24, 24), samples=16), axis=(0, 1))


@pytest.mark.parametrize("name", ["shot.blend", "baked.blend"])
def test_old_water_is_clear_and_a_bake_needs_no_add_on_for_that(folder, name):
    scene = open_file(folder / name)
    assert scene.eevee.use_raytracing
    scene.frame_set(1)
    height = scene.objects["Water"].wave_scene.water_surface([(0, -20)])[0][0]
    if state.is_baked(scene):
        bpy.ops.wm.save_mainfile()
        wave_scene.unregister()
        scene = open_file(folder / name)
    try:
        for obj in scene.objects:
            obj.hide_render |= obj.name != "Water"
        scene.world = None
        assert seen_through(height) == pytest.approx(
            0.98 * np.exp(-4 * np.array([0.34, 0.057, 0.009])), rel=0.1
        )
    finally:
        wave_scene.register()


def test_an_old_bake_keeps_its_keyframed_clarity_and_colour(folder):
    scene = open_file(folder / "baked.blend")
    for number, color in ((3, (0.002, 0.1, 0.05, 2.0)), (1, (0.002, 0.02, 0.05, 1.0))):
        scene.frame_set(number)
        assert evaluated(scene.objects["Water"]).color[:] == pytest.approx(color, abs=3e-4)


def test_a_bake_plays_as_it_did_and_is_not_stale(folder):
    files = {path: path.read_bytes() for path in folder.rglob("*.pc2")}
    scene = open_file(folder / "baked.blend")
    assert state.is_baked(scene) and not state.staleness(scene)
    assert_shows(folder / "baked.npz", is_baked=True)
    assert files and files == {path: path.read_bytes() for path in folder.rglob("*.pc2")}
    bpy.ops.wave_scene.free_bake()
    assert_shows(folder / "shot.npz")


def test_a_bake_of_format_3_plays_and_its_file_gains_whitewater(scene, tmp_path_factory):
    folder = saved_by(FORMAT_3, "save_with_release.py", tmp_path_factory)
    scene = open_file(folder / "baked.blend")
    assert not state.staleness(scene) and not stock.held_back()
    assert_shows(folder / "baked.npz", is_baked=True)
    assert not [block.name for block in stock.in_file() if not is_as_new(block)]
    bpy.ops.wave_scene.free_bake()
    spray = scene.objects["Spray"]
    assert spray.visible_shadow and key_of(spray.modifiers[0].node_group) == "Wave Scene Whitewater"
    assert [slot.name for slot in spray.material_slots] == ["Wave Scene Whitewater", "Wave Scene Mist"]
    assert not any(map(problem_of, scene.objects))


STALE = {
    "Boat": lambda: setattr(bpy.data.objects["Boat"].location, "x", 3),
    "Crate": lambda: setattr(bpy.data.objects["Crate"], "hide_render", True),
    "camera": lambda: setattr(bpy.context.scene.camera.data, "lens", 80),
    "picture size": lambda: setattr(bpy.context.scene.render, "resolution_x", 64),
}


@pytest.mark.parametrize("what", STALE)
def test_a_bake_that_was_stale_still_is(folder, what):
    assert what in state.staleness(edited(folder / "baked.blend", STALE[what], folder))
