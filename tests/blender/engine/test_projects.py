"""Projects as artists set them up: other units, linked parts, and no part at all."""

import bpy
import numpy as np
import pytest
from helpers import (
    SMALL,
    add,
    add_camera,
    appearance,
    attribute,
    keyframe,
    put_in_collection,
    render,
    rendered,
    world_points,
)

from wave_scene.blender.engine import roster
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.lib import units
from wave_scene.blender.output.render import checks
from wave_scene.blender.parts.floating.rest_pose import body_of
from wave_scene.blender.scenes.presets import capture_preset


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def harbour(unit):
    """The same shot in any unit, by name."""
    scene = new_file()
    scene.unit_settings.scale_length, scene.frame_end = unit, 20

    def place(part, location, **settings):
        scene.cursor.location = np.divide(location, unit)
        return add(part, **SMALL.get(part, {}) | settings)

    add_camera(np.divide((0, -16, 5), unit), lens=28).data.clip_end /= unit
    place("sky", (0, 0, 0))
    place("terrain", (0, 60, 0), size=80, height=12)
    place("water", (0, 0, 0.5), wind_speed=11, viewport_resolution=48, render_resolution=48)
    place("crate", (-3, -6, 0))
    place("fountain", (5, 0, 3), basin=1)
    place("lit_cube", (-6, 2, 4))
    place("spray", (0, 0, 0))
    place("rain", (0, 0, 0))
    place("car", (0, 60, 20))
    boats = []
    for name, x in (("Tug", 0), ("Dinghy", -6)):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(x / unit, 0, 0), scale=np.divide((4, 1.6, 1), unit))
        bpy.context.object.name = name
        bpy.ops.wave_scene.make_float()
        boats.append(bpy.context.object)
    keyframe(boats[0], "location", {-300: -40 / unit, 60: 8 / unit}, index=0)
    rope = boats[1].constraints.new("LIMIT_DISTANCE")
    rope.target, rope.distance = boats[0], 5 / unit
    scene.frame_set(12)
    return scene


def facts(scene, unit):
    objects, points = scene.objects, np.array([(3.0, 4.0), (0.0, 55.0)]) / unit
    found = {
        obj.name: world_points(obj) * unit for obj in objects if obj.type == "MESH" and obj.name != "Woods"
    }
    heights, _, velocities = objects["Water"].wave_scene.water_surface(points[:1])
    preset, _ = capture_preset(scene, "Harbour")
    return found | {
        "foam": attribute(objects["Water"], "foam"),
        "mass": body_of(objects["Tug"]).mass / 1000,
        "surface": np.append(heights, velocities) * unit,
        "ground": objects["Terrain"].wave_scene.ground_height(points[1:]) * unit,
        "preset": [
            (*part.placement.location, *part.placement.scale) for part in preset.parts if part.part != "sky"
        ],
    }


def test_everything_has_its_true_size_in_centimetres(scene):
    expected, expected_picture = facts(harbour(1), 1), render(size=(96, 54), samples=16)
    found, picture = facts(harbour(0.01), 0.01), render(size=(96, 54), samples=16)
    assert found["mass"] == pytest.approx(4 * 1.6 * 0.4, rel=1e-3)
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, 1e-4, 2e-2, err_msg=name)
    assert np.abs(picture - expected_picture).mean() < 0.01


def test_a_preset_has_its_true_size_in_centimetres(scene):
    shots = []
    for unit in (1, 0.01):
        scene = new_file()
        scene.unit_settings.scale_length = unit
        bpy.ops.wave_scene.add_water_scene(preset="classic")
        camera = scene.camera.data
        shots.append(
            [
                *(v * unit for obj in scene.objects for v in obj.matrix_world.translation),
                camera.clip_end * unit,
            ]
        )
    np.testing.assert_allclose(*shots, 1e-4, 1e-4)


def test_the_sidebar_has_plain_numbers_for_a_scaled_scene(scene):
    water = add("water", **SMALL["water"]).wave_scene.water
    water.wind_speed_in_si = 14
    assert water.wind_speed == water.wind_speed_in_si == 14
    assert water.bl_rna.properties["wind_speed_in_si"].unit == "NONE"


def test_a_file_from_before_units_counted_stays_as_it_was(scene, tmp_path):
    water = add("water", **SMALL["water"])
    expected = world_points(water)
    scene.unit_settings.scale_length, water.wave_scene.format_version = 0.01, 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.context.scene.frame_set(1)
    assert bpy.context.scene[units.PINNED] == 1
    np.testing.assert_allclose(world_points(bpy.data.objects["Water"]), expected, atol=1e-5)


def as_object(path):
    bpy.ops.wm.link(directory=f"{path}/Object/", filename="Part")


def as_collection(path):
    bpy.ops.wm.link(directory=f"{path}/Collection/", filename="Set", instance_collections=False)


def as_override(path):
    as_object(path)
    context, linked = bpy.context, bpy.data.objects["Part"]
    linked.override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
    linked.users_collection[0].objects.unlink(linked)


@pytest.mark.parametrize("link", [as_object, as_collection, as_override])
@pytest.mark.parametrize("part", ["water", "fountain"])
def test_a_linked_part_moves_or_says_so_and_has_a_button(scene, tmp_path, part, link):
    obj = add(part, **SMALL[part])
    obj.name = "Part"
    put_in_collection(obj, "Set")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    add_camera((0, -30, 5))
    scene.frame_set(30)
    expected, expected_render = appearance(obj)["position"], rendered(30)["Part"]["position"]
    scene = new_file()
    link(tmp_path / "set.blend")
    add_camera((0, -30, 5))
    if link != as_override:
        assert "Make Local" in problem_of(scene.objects["Part"]) and "LINKED" in checks.problems(scene)
        bpy.ops.wave_scene.fix_render(check="LINKED")
    for _ in range(2):
        scene = bpy.context.scene
        scene.frame_set(30)
        (obj,) = [obj for obj in scene.objects if obj.type == "MESH"]
        assert not problem_of(obj)
        np.testing.assert_array_equal(appearance(obj)["position"], expected)
        np.testing.assert_array_equal(rendered(30)[obj.name]["position"], expected_render)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))


def test_a_file_with_no_part_is_not_read_until_one_is_appended(scene, tmp_path):
    add("fountain", count=10)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    scene.frame_set(30)
    expected = attribute(scene.objects["Fountain"])
    scene = new_file()
    bpy.ops.mesh.primitive_plane_add()
    plane = bpy.context.object
    assert roster.members(scene) == ([], [])
    assert plane.wave_scene.ground_height([(0, 0)]) == 0
    for vertex in plane.data.vertices:
        vertex.co.z = 2
    assert plane.wave_scene.ground_height([(0, 0)]) == 2
    with bpy.data.libraries.load(str(tmp_path / "set.blend")) as (_, wanted):
        wanted.objects = ["Fountain"]
    scene.collection.objects.link(wanted.objects[0])
    scene.frame_set(30)
    np.testing.assert_array_equal(attribute(wanted.objects[0]), expected)


def test_the_default_scene_plays_with_cycles_turned_off(scene):
    import addon_utils

    addon_utils.disable("cycles", default_set=True)
    try:
        assert not hasattr(scene, "cycles")
        bpy.ops.wave_scene.add_water_scene()
        water = next(obj for obj in scene.objects if obj.wave_scene.role == "WATER")
        before = attribute(water)
        scene.frame_set(20)
        assert np.abs(attribute(water) - before).max() > 0.1
        assert checks.problems(scene).keys() == {"OUTPUT"}
    finally:
        addon_utils.enable("cycles", default_set=True)
