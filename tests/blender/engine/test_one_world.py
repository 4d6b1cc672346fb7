"""A frame depends on its time alone: not on the view layer, what is hidden, or the frame shown before."""

import math

import bpy
import numpy as np
import pytest
from helpers import (
    add,
    add_camera,
    appearance,
    evaluated,
    exclude,
    keyframe,
    put_in_collection,
    read_picture,
    rendered,
    rendered_layers,
    set_up_render,
    world_points,
)
from mathutils import Matrix

from wave_scene.blender.engine import watch
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.lib import meshes
from wave_scene.blender.parts.floating.rest_pose import body_of
from wave_scene.blender.parts.water.quality import render_twin


@pytest.fixture(autouse=True)
def camera(scene):
    set_up_render(size=(16, 9))
    return add_camera((0, -12, 4))


def ocean(cells=48, **settings):
    return add("water", kind="OCEAN", viewport_resolution=cells, render_resolution=cells, **settings)


def box(name="Boat", place=(0, 0, 0), size=(4, 1.6, 1)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=place)
    bpy.context.object.name = name
    bpy.context.object.data.transform(Matrix.Diagonal((*size, 1)))
    return bpy.context.object


def floated(obj):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.ops.wave_scene.make_float()
    return obj


def empty(place=(0, 0, 0)):
    bpy.ops.object.empty_add(location=place)
    return bpy.context.object


def update():
    bpy.context.view_layer.update()


def pose_on(number, obj, after=None):
    for shown in (after or number, number):
        bpy.context.scene.frame_set(shown)
    return np.array(evaluated(obj).matrix_world)


def tilt(pose):
    return math.degrees(math.acos(min(pose[2, 2] / np.linalg.norm(pose[:3, 2]), 1)))


def finest(water):
    """The middle of the finest ring, from what `appearance` gives."""
    rest = water["wave_rest"]
    return rest[rest[:, 2] < 0.01, :2].mean(axis=0)


def assert_same(found, expected, tolerance=1e-4):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, atol=tolerance, err_msg=name)


def by_keys(obj):
    keyframe(obj, "location", {2: -15, 101: 15}, 0)


def by_driver(obj):
    obj.driver_add("location", 0).driver.expression = "max(frame - 2, 0) * 30 / 99 - 15"


def by_constraint(obj):
    by_keys(leader := empty())
    exclude(leader)
    obj.constraints.new("COPY_LOCATION").target = leader


def by_scene_property(obj):
    scene = bpy.context.scene
    for number, value in ((2, -15.0), (101, 15.0)):
        scene["along"] = value
        scene.keyframe_insert('["along"]', frame=number)
    keyframe(scene, "audio_volume", {1: 1})
    driver = obj.driver_add("location", 0).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, '["along"]'


@pytest.mark.parametrize("steer", [by_keys, by_driver, by_constraint, by_scene_property])
def test_a_layer_without_the_boat_has_its_wake(scene, steer):
    ocean(96, wind_speed=2)
    steer(boat := floated(box()))
    exclude(boat, scene.view_layers.new("Sea"))
    layers = rendered_layers(90)
    assert "Boat" not in layers["Sea"]
    assert_same(layers["Sea"]["Water"], layers["ViewLayer"]["Water"])
    water = layers["Sea"]["Water"]
    foamy = water["position"][water["foam"] > 0.2, 0]
    # From where it set off, to its bow at 12 + 2 m.
    assert (foamy.min(), foamy.max()) == pytest.approx((-14, 14), abs=1.5)


@pytest.mark.parametrize("how", ["keys", "driver", "weather"])
def test_a_layer_without_the_sea_has_the_same_boat(scene, how):
    water, _ = ocean(), floated(box())
    if how == "keys":
        keyframe(water.wave_scene.water, "wind_speed", {1: 2, 100: 20})
    elif how == "driver":
        water.driver_add("wave_scene.water.wind_speed").driver.expression = "2 + frame / 5"
    layer = scene.view_layers.new("Boats")
    if how == "weather":
        keyframe(add("sky").wave_scene.sky, "weather", {1: 0, 100: 1})
        exclude(bpy.context.object, layer)
    exclude(water, layer)
    layers = rendered_layers(60)
    assert_same(layers["Boats"]["Boat"], layers["ViewLayer"]["Boat"])
    np.testing.assert_allclose(layers["Boats"]["Boat"]["pose"], pose_on(60, scene.objects["Boat"]), atol=1e-4)


def only_in_an_unused_layer(obj):
    exclude(obj)
    bpy.context.scene.view_layers.new("Spare").use = False


LEFT_OUT = {
    "excluded": exclude,
    "disabled in renders": lambda obj: setattr(obj, "hide_render", True),
    "in a disabled collection": lambda obj: setattr(put_in_collection(obj), "hide_render", True),
    "only in an unused layer": only_in_an_unused_layer,
}


@pytest.mark.parametrize("how", LEFT_OUT)
@pytest.mark.parametrize("what", ["island", "storm sea", "stormy sky", "boat under way"])
def test_what_no_layer_renders_has_no_effect(scene, what, how):
    ocean(wind_speed=2)
    floated(box())
    expected = rendered(60)
    if what == "island":
        other = add("terrain", resolution=32, size=200, height=20)
    elif what == "storm sea":
        other = ocean(wind_speed=20, loop_seconds=3)
        other.name, other.location.z = "An old sea", 1
    elif what == "stormy sky":
        other = add("sky", weather=1)
    else:
        by_keys(other := floated(box("Other", (0, 5, 0))))
    assert not np.allclose(
        *(np.append(item["Boat"]["pose"], item["Water"]["foam"]) for item in (expected, rendered(60)))
    )
    LEFT_OUT[how](other)
    found = rendered(60)
    for name in ("Boat", "Water"):
        assert_same(found[name], expected[name])
    np.testing.assert_allclose(pose_on(60, scene.objects["Boat"]), expected["Boat"]["pose"], atol=1e-4)


def test_a_boat_leaves_a_wake_only_on_the_frames_that_show_it(scene):
    ocean(wind_speed=2)
    by_keys(boat := floated(box()))
    keyframe(boat, "hide_render", {1: False, 50: True})
    assert rendered(49)["Water"]["foam"].max() > 0.3
    assert rendered(50)["Water"]["foam"].max() == 0


def test_a_hidden_hull_acts_through_the_boat_that_it_carries(scene):
    ocean(wind_speed=2)
    hull, boat = box("Hull"), box()
    boat.parent, hull.hide_render = hull, True
    by_keys(floated(hull))
    assert rendered(60)["Water"]["foam"].max() > 0.3
    boat.hide_render = True
    assert rendered(60)["Water"]["foam"].max() == 0


def test_what_only_the_viewport_hides_acts_as_if_shown(scene):
    water = ocean(wind_speed=2)
    by_keys(boat := floated(box()))
    island = add("terrain", resolution=32, size=200, height=20)
    keyframe(island, "location", {1: 200, 100: 60}, 1)
    island.modifiers.new("Rise", "DISPLACE").strength = 8
    scene.frame_set(90)
    expected = appearance(water)
    scene.frame_set(1)
    boat.hide_viewport = island.hide_viewport = True
    island.modifiers["Rise"].show_viewport = False
    scene.frame_set(90)
    assert_same(appearance(water), expected)
    assert_same(rendered(90)["Water"], expected)


def test_a_named_bed_acts_though_hidden_and_not_once_deleted(scene):
    water, boat = ocean(wind_speed=0), floated(box())
    afloat = pose_on(1, boat)[2, 3]
    bed = water.wave_scene.water.terrain = box("Bed", size=(40, 40, 4))
    bed.hide_render = True
    exclude(bed)
    # The bed's top, and half the boat.
    assert rendered(10)["Boat"]["pose"][2, 3] == pytest.approx(2.5, abs=0.01)
    bed.users_collection[0].objects.unlink(bed)
    assert rendered(10)["Boat"]["pose"][2, 3] == pytest.approx(afloat, abs=1e-3)


def test_the_ground_dries_when_its_sea_goes(scene):
    water, island = ocean(), add("terrain", resolution=16)
    assert island["wave_waterline"][2] == 1
    bpy.data.objects.remove(water)
    update()
    assert island["wave_waterline"][2] == 0


def test_names_decide_nothing(scene):
    first, second = ocean(loop_seconds=4), ocean(loop_seconds=0, wind_speed=20)
    day, night, fountain = add("sky", weather=0.3), add("sky", weather=1), add("fountain", count=50)
    second.location.z, night.hide_viewport = -50, True
    scene.frame_set(30)
    expected = [appearance(obj) for obj in (first, fountain, day)]
    second.name, night.name = "A", "B"
    scene.frame_set(30)
    for obj, before in zip((first, fountain, day), expected, strict=True):
        assert_same(appearance(obj), before)


def half_hull():
    mesh = bpy.data.meshes.new("Half")
    points = [(x, y, z) for x in (-3, 3) for y, z in ((0, -0.6), (1.1, 0.6), (0, 0.6))]
    mesh.from_pydata(points, [], [(0, 1, 2), (5, 4, 3), (0, 3, 4, 1), (1, 4, 5, 2)])
    boat = bpy.data.objects.new("Boat", mesh)
    bpy.context.scene.collection.objects.link(boat)
    boat.modifiers.new("Mirror", "MIRROR").use_axis = (False, True, False)
    update()
    return boat


@pytest.mark.parametrize("how", ["object", "modifier", "view layer"])
def test_a_mirrored_hull_is_whole_wherever_it_is_hidden(scene, camera, how):
    ocean(wind_speed=2)
    boat = floated(half_hull())
    if how == "view layer":
        exclude(boat, layer := scene.view_layers.new("Sea"))
        bpy.context.window.view_layer, layer.use = layer, False
    boat.hide_viewport, boat.modifiers["Mirror"].show_viewport = how == "object", how != "modifier"
    rendered(10)
    camera.location.z += 0.1
    update()
    assert tilt(rendered(10)["Boat"]["pose"]) < 0.2
    # A prism 6 m long, 2.2 m wide and 1.2 m deep, at 400 kg/m³.
    assert body_of(boat).mass == pytest.approx(400 * 6 * 2.2 * 1.2 / 2, rel=0.02)


def with_shape_key(boat):
    boat.shape_key_add()
    tall = boat.shape_key_add(name="Tall")
    for point in tall.data:
        point.co.z *= 3
    keyframe(tall, "value", {1: 0, 100: 1})


def with_nla_roll(boat):
    keyframe(boat, "rotation_euler", {1: 0, 100: 1.2}, 0)
    animation = boat.animation_data
    animation.nla_tracks.new().strips.new("Roll", 1, animation.action)
    animation.action = None


def with_keyed_oar(boat):
    oar = box("Oar", (0, 1, 0.3), (0.2, 4, 0.2))
    oar.parent = boat
    keyframe(oar, "rotation_euler", {1: 0, 100: 1.2}, 0)


@pytest.mark.parametrize("rig", [with_shape_key, with_nla_roll, with_keyed_oar])
def test_a_hull_is_the_same_wherever_the_playhead_stood(scene, camera, rig):
    ocean(wind_speed=10)
    rig(box())
    scene.frame_set(1)
    floated(scene.objects["Boat"])
    expected = rendered(40)["Boat"]
    scene.frame_set(95)
    camera.data.update_tag()
    update()
    assert_same(rendered(40)["Boat"], expected)
    for _ in range(2):
        empty()
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    update()
    assert_same(rendered(40)["Boat"], expected)
    boat = bpy.data.objects["Boat"]
    boat.wave_scene.floater.enabled = False
    floated(boat)
    assert_same(rendered(40)["Boat"], expected)


def test_a_floater_turned_on_its_side_and_back_is_upright(scene):
    ocean(wind_speed=0)
    boat = floated(box())
    for boat.rotation_euler.x in (math.pi / 2, 0):
        update()
    pose = pose_on(2, boat)
    assert tilt(pose) < 0.01
    assert pose[2, 3] == pytest.approx(0.5 - 400 / 1025, abs=0.005)


def by_rope(dinghy, tug):
    constraint = dinghy.constraints.new("LIMIT_DISTANCE")
    constraint.target, constraint.distance = tug, 6


def by_a_follower(dinghy, tug):
    dinghy.parent, dinghy.location.x = empty(), -6
    dinghy.parent.constraints.new("COPY_LOCATION").target = tug


def by_drivers(dinghy, tug):
    for axis, expression in enumerate(("along - 6", "along", "along")):
        driver = dinghy.driver_add("location", axis).driver
        variable = driver.variables.new()
        variable.name, variable.type, driver.expression = "along", "TRANSFORMS", expression
        variable.targets[0].id, variable.targets[0].transform_type = tug, f"LOC_{'XYZ'[axis]}"


@pytest.mark.parametrize("tie", [by_rope, by_a_follower, by_drivers])
def test_a_towed_dinghy_has_one_pose_and_lies_on_the_water(scene, camera, tie):
    ocean(wind_speed=10)
    tug, dinghy, free = (
        floated(box(name, (x, 0, 0))) for name, x in (("Tug", 0), ("Dinghy", -10), ("Free", 0))
    )
    keyframe(tug, "location", {1: 0, 100: 20}, 0)
    keyframe(free, "location", {1: -6, 100: 14}, 0)
    tie(dinghy, tug)
    expected = pose_on(40, free)
    poses = [pose_on(40, dinghy, after) for after in (39, 80, 7)]
    camera.location.z += 0.1
    poses += [appearance(dinghy)["pose"], rendered(37, 40)["Dinghy"]["pose"], rendered(40)["Dinghy"]["pose"]]
    np.testing.assert_allclose(poses, [expected] * len(poses), atol=1e-4)


def test_a_camera_on_a_floater_sees_one_sea(scene, camera):
    water, boat = ocean(wind_speed=16), floated(box(place=(0, 300, 0)))
    camera.data.lens = 300
    camera.constraints.new("TRACK_TO").target = boat
    seas = []
    for before in (39, 80):
        pose_on(40, boat, before)
        seas.append(appearance(water))
    assert_same(*seas, 0)


@pytest.mark.parametrize("how", ["keys", "driver"])
def test_a_keyed_bed_with_a_modifier_is_read_on_its_own_frame(scene, how):
    island = add("terrain", resolution=24, size=200, height=20)
    island.modifiers.new("Smooth", "SMOOTH")
    ocean()
    boat = floated(box(place=(30, 10, 0)))
    island.wave_scene.terrain.height = 5 + 39 * 55 / 99
    update()
    expected = pose_on(40, boat)
    assert expected[2, 3] > 2
    if how == "keys":
        keyframe(island.wave_scene.terrain, "height", {1: 5, 100: 60})
    else:
        island.driver_add("wave_scene.terrain.height").driver.expression = "5 + (frame - 1) * 55 / 99"
    poses = [pose_on(40, boat, after) for after in (1, 80, 39)]
    scene.frame_set(100)
    np.testing.assert_allclose([*poses, rendered(40)["Boat"]["pose"]], [expected] * 4, atol=1e-3)


def test_the_rings_find_an_excluded_follow_object_after_reopening(scene, tmp_path):
    exclude(followed := empty((300, 0, 0)))
    ocean().wave_scene.water.follow = followed
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert finest(rendered(10)["Water"]) == pytest.approx((300, 0), abs=0.3)


def rigged(hull, binding):
    bpy.ops.object.armature_add()
    rig = hull.parent = bpy.context.object
    if binding == "bone parent":
        hull.parent_type, hull.parent_bone = "BONE", "Bone"
        hull.matrix_parent_inverse = (
            rig.data.bones[0].matrix_local @ Matrix.Translation((0, 1, 0))
        ).inverted()
    else:
        hull.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
        hull.modifiers.new("Armature", "ARMATURE").object = rig
    return rig


@pytest.mark.parametrize("binding", ["weights", "bone parent"])
@pytest.mark.parametrize("chosen", ["rig", "hull"])
def test_a_boat_that_its_root_bone_moves_floats_as_a_keyed_one(scene, binding, chosen):
    water, boat = ocean(wind_speed=12), floated(box())
    keyframe(boat, "location", {1: 0, 240: 60}, 0)
    keyframe(boat, "rotation_euler", {1: 0, 240: 1}, 2)
    expected = {}
    for number in (30, 200):
        scene.frame_set(number)
        expected[number] = world_points(boat), appearance(water)["foam"]
    bpy.data.objects.remove(boat)
    rig = rigged(hull := box(), binding)
    bone = rig.pose.bones[0]
    bone.rotation_mode = "XYZ"
    keyframe(bone, "location", {1: 0, 240: 60}, 0)
    # The bone points up.
    keyframe(bone, "rotation_euler", {1: 0, 240: 1}, 1)
    floated(rig if chosen == "rig" else hull)
    for number, (points, foam) in expected.items():
        scene.frame_set(number)
        np.testing.assert_allclose(world_points(hull), points, atol=2e-3)
        np.testing.assert_allclose(appearance(water)["foam"], foam, atol=0.02)


def test_a_crew_that_walks_does_not_move_its_boat(scene):
    ocean(wind_speed=12)
    boat, rig = box(), rigged(box("Crew", (0, 0, 1), (0.4, 0.4, 1)), "weights")
    rig.parent = boat
    floated(boat)
    expected = pose_on(50, boat)
    keyframe(rig.pose.bones[0], "location", {1: 0, 50: 1.5}, 0)
    update()
    np.testing.assert_allclose(pose_on(50, boat), expected, atol=1e-4)


def test_a_bone_on_a_path_floats_by_its_mesh_and_its_rig_says_so(scene):
    ocean(wind_speed=0)
    rig = rigged(hull := box(), "weights")
    rig.pose.bones[0].constraints.new("COPY_LOCATION").target = empty((20, 0, 3))
    floated(rig)
    assert "float the hull's mesh" in problem_of(rig)
    rig.wave_scene.floater.enabled = False
    floated(hull)
    scene.frame_set(2)
    assert world_points(hull).mean(axis=0) == pytest.approx((20, 0, 0.5 - 400 / 1025), abs=0.005)


def lattices_while_rendering(water, number):
    """Where the vertices rest, at each time that Cycles asks for."""
    found = []

    def note(_scene, depsgraph):
        if depsgraph.mode == "RENDER":
            found.append(meshes.read(render_twin(water).data, "wave_rest"))

    set_up_render(size=(16, 9), samples=1)
    bpy.context.scene.frame_set(number)
    bpy.app.handlers.frame_change_post.append(note)
    try:
        bpy.ops.render.render()
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    return np.array(found)


def cut_to(place, number):
    scene, first = bpy.context.scene, bpy.context.scene.camera
    scene.timeline_markers.new("First", frame=1).camera = first
    scene.timeline_markers.new("Second", frame=number).camera = add_camera(place)
    scene.camera = first


@pytest.mark.parametrize("position", ["START", "CENTER", "END"])
@pytest.mark.parametrize(("number", "x"), [(2, 0), (3, 100)])
def test_a_cut_smears_no_vertex(scene, position, number, x):
    water = ocean()
    cut_to((100, -12, 4), 3)
    scene.render.use_motion_blur, scene.render.motion_blur_position = True, position
    scene.render.motion_blur_shutter = 1
    lattices = lattices_while_rendering(water, number)
    assert len(lattices) >= 3 and not np.ptp(lattices, axis=0).any()
    assert finest({"wave_rest": lattices[0]}) == pytest.approx((x, -12), abs=0.3)


def test_a_long_lens_on_track_to_is_as_fine_with_motion_blur(scene, camera):
    water = ocean(256)
    camera.location = (0, -400, 40)
    keyframe(camera.data, "lens", {1: 600, 10: 100})
    camera.constraints.new("TRACK_TO").target = empty()
    for scene.render.use_motion_blur in (False, True):
        lattices = lattices_while_rendering(water, 1)
        assert not np.ptp(lattices, axis=0).any()
        assert (np.hypot(*lattices[0, :, :2].T) < 10).sum() == pytest.approx(1090, rel=0.03)


def test_the_vector_pass_has_the_cameras_motion(scene, camera, tmp_path):
    water = ocean(wind_speed=0)
    camera.rotation_euler, camera.location.z = (0, 0, 0), 10
    keyframe(camera, "location", {1: 0, 49: 24}, 0)
    bpy.context.view_layer.use_pass_vector = True
    assert not np.ptp(lattices_while_rendering(water, 25), axis=0).any()
    set_up_render(size=(64, 36), samples=1)
    show_pass("Vector")
    scene.render.filepath = str(tmp_path / "vector.exr")
    bpy.ops.render.render(write_still=True)
    # Half a metre a frame, from 10 m, through a 50 mm lens on 36 mm.
    pixels = 0.5 / 10 * 50 / 36 * 64
    assert np.median(read_picture(scene.render.filepath)[..., 0]) == pytest.approx(pixels, rel=0.01)


def show_pass(name):
    scene = bpy.context.scene
    if hasattr(scene, "compositing_node_group"):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Pass", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
    else:
        scene.use_nodes = True
        tree, output = scene.node_tree, scene.node_tree.nodes["Composite"]
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[name], output.inputs[0])
    scene.render.image_settings.file_format = "OPEN_EXR"


def test_frame_set_across_a_cut_uses_the_new_camera(scene):
    water = ocean()
    cut_to((200, 50, 5), 40)
    pose_on(40, water, after=39)
    assert finest(appearance(water)) == pytest.approx((200, 50), abs=0.3)


def test_water_surface_at_another_time_is_as_on_that_frame(scene):
    water, island, sky = ocean(), add("terrain", resolution=32, size=200), add("sky")
    water.driver_add("wave_scene.water.wind_speed").driver.expression = "2 + frame * 0.1"
    sky.driver_add("wave_scene.sky.weather").driver.expression = "frame / 200"
    keyframe(water, "location", {1: 0, 200: 2}, 2)
    keyframe(water.wave_scene.water, "choppiness", {1: 0, 200: 2})
    keyframe(island.wave_scene.terrain, "height", {1: 5, 200: 30})
    island.modifiers.new("Smooth", "SMOOTH")
    points = [(x, 4) for x in range(40, 130, 10)]
    scene.frame_set(120)
    expected = water.wave_scene.water_surface(points)
    scene.frame_set(1)
    now = world_points(island)
    for found, values in zip(water.wave_scene.water_surface(points, time=5), expected, strict=True):
        np.testing.assert_allclose(found, values, atol=1e-3)
    np.testing.assert_array_equal(world_points(island), now)


def test_a_render_keeps_the_keyframes_of_a_world_that_the_sky_writes_to(scene, tmp_path):
    scene.world = bpy.data.worlds.new("Mine")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    keyframe(
        scene.world.node_tree.nodes["Background"].inputs["Strength"], "default_value", {1: 0, 2: 9, 3: 0}
    )
    keyframe(add("sky").wave_scene.sky, "time_of_day", {1: 9, 3: 12})
    set_up_render(size=(8, 8), samples=1)
    scene.frame_end, scene.render.filepath = 3, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    assert [read_picture(path).mean() > 0.1 for path in sorted(tmp_path.iterdir())] == [False, True, False]


def test_keyframes_on_the_sun_lamp_win_in_the_viewport_and_in_renders(scene):
    sky = add("sky")
    keyframe(sky.wave_scene.sky, "time_of_day", {1: 9, 11: 12})
    keyframe(sky.data, "energy", {1: 0, 11: 100})
    assert rendered(6)["Sky"]["light"][0] == pytest.approx(50)
    scene.frame_set(6)
    assert appearance(sky)["light"][0] == pytest.approx(50)


def test_settling_a_tow_beside_keyed_visibility_does_not_crash(scene):
    ocean()
    tug, dinghy = floated(box("Tug")), floated(box("Dinghy", (-10, 0, 0)))
    by_rope(dinghy, tug)
    keyframe(empty(), "hide_viewport", {1: False, 3: True})
    expected = pose_on(4, dinghy)
    update()
    bpy.data.batch_remove([bpy.data.scenes.new("Passing")])
    tug.update_tag()
    update()
    np.testing.assert_array_equal(pose_on(4, dinghy, after=2), expected)


def test_the_watch_holds_nothing_in_the_file_and_goes_with_the_last_part(scene):
    boat = floated(box())
    update()
    assert boat in watch.watched(scene) and boat.users == 1
    bpy.ops.object.delete()
    update()
    assert "Boat" not in bpy.data.objects
    assert watch.PROPERTY not in scene and not bpy.data.node_groups


def test_a_crate_floats_on_a_sea_that_a_script_links_in_just_before_a_frame(scene):
    sea = add("water")
    sea.users_collection[0].objects.unlink(sea)
    crate = add("crate")
    bpy.context.view_layer.update()
    assert not crate.wave_scene.floater.enabled
    scene.collection.objects.link(sea)
    scene.frame_set(5)
    assert crate.wave_scene.floater.enabled


def test_a_new_parent_that_was_hidden_on_another_frame_is_brought_to_this_one(scene):
    fountain, carrier = add("fountain", count=10), empty()
    keyframe(carrier, "location", {1: 0, 11: 10}, index=0)
    scene.frame_set(1)
    carrier.hide_viewport = True
    update()
    scene.frame_set(6)
    fountain.parent = carrier
    update()
    assert fountain.matrix_world.translation.x == pytest.approx(5)


def test_a_boat_in_two_scenes_has_the_frame_of_the_one_that_is_shown(scene):
    boat, other = floated(box()), bpy.data.scenes.new("Other")
    keyframe(boat, "location", {1: 0, 11: 10}, index=0)
    other.collection.objects.link(boat)
    scene.frame_set(6)
    bpy.context.window.scene = other
    other.frame_set(2)
    boat.location.y = 3
    update()
    bpy.context.window.scene = scene
    update()
    assert boat.matrix_world.translation.xy[:] == pytest.approx((5, 3))
