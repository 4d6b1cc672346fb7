import math

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, evaluated, read_picture, render, set_up_render

from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.lib.nodes import new_material
from wave_scene.blender.parts.sky.part import SKY
from wave_scene.blender.parts.sky.world import is_sky_world
from wave_scene.blender.world.haze import sun_light, with_haze
from wave_scene.core.sky.light import sky_light


@pytest.fixture
def linear(scene):
    """Pictures hold the light itself."""
    scene.view_settings.view_transform = "Raw"
    scene.render.dither_intensity = 0
    return scene


def users_world(scene):
    scene.world = bpy.data.worlds.new("Mine")
    return scene.world


def add_wall(distance, surface):
    bpy.ops.mesh.primitive_plane_add(size=distance, location=(0, distance, 0), rotation=(math.pi / 2, 0, 0))
    material = new_material("Wall", surface)
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def hazy_black(graph):
    return with_haze(graph, graph.node("Emission", {"Color": 0.0}).out)


def look(direction, engine="cycles"):
    """The light that comes from one direction."""
    add_camera((0, 0, 0), direction, lens=5000)
    return render(engine, (8, 8), 1).mean(axis=(0, 1))


def shader_input(scene, name):
    world = scene.world.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return next(node for node in world.node_tree.nodes if node.type == "GROUP").inputs[name].default_value[:]


def test_lamp_and_world_agree_however_the_object_is_turned(scene):
    sky = add("sky", time_of_day=12)
    sky.rotation_euler, sky.scale = (1, 2, 3), (2, 1, 3)
    bpy.context.view_layer.update()
    sky.wave_scene.sky.sun_direction = math.pi / 2
    expected = pytest.approx((0, math.cos(math.radians(65)), math.sin(math.radians(65))), abs=1e-5)
    assert evaluated(sky).matrix_world.col[2][:3] == expected
    assert shader_input(scene, "direction") == expected
    assert scene.view_settings.exposure == 0


def test_clouds_loop_with_the_sea(scene):
    add("sky")
    add("water", kind="LINEAR", loop_seconds=2)
    drifts = []
    for frame in (5, 20, 53):
        scene.frame_set(frame)
        drifts.append(shader_input(scene, "drift"))
    assert drifts[0] == drifts[2] != drifts[1]


def test_the_users_world_is_replaced_only_when_asked_and_comes_back(scene):
    mine = users_world(scene)
    sky = add("sky")
    assert scene.world == mine and sky.data.energy > 1
    bpy.ops.wave_scene.use_sky_world()
    assert is_sky_world(scene.world) and mine.use_fake_user
    bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert scene.world == mine and not [key for key in mine.keys() if key.startswith("wave")]  # noqa: SIM118


def test_the_startup_world_gives_way_unless_it_is_chosen_again(scene):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    scene, startup = bpy.context.scene, bpy.context.scene.world
    sky = add("sky")
    assert is_sky_world(scene.world)
    scene.world = startup
    sky.location.x = 1
    bpy.context.view_layer.update()
    assert scene.world == startup


def test_a_duplicate_is_dark_until_the_first_is_deleted(scene):
    first = add("sky")
    second = first.copy()
    scene.collection.objects.link(second)
    bpy.context.view_layer.update()
    energy = first.data.energy
    assert energy > 1 and second.data.energy == 0 and "one sky" in problem_of(second)
    bpy.data.objects.remove(first)
    bpy.context.view_layer.update()
    assert second.data.energy == energy and not problem_of(second) and is_sky_world(scene.world)


def test_a_copied_scene_has_its_own_sky(scene):
    add("sky", time_of_day=12)
    noon = shader_input(scene, "direction")
    bpy.ops.scene.new(type="FULL_COPY")
    copy = bpy.context.scene
    copy.objects[0].wave_scene.sky.time_of_day = 6
    assert shader_input(copy, "direction")[2] == pytest.approx(0, abs=1e-6)
    bpy.context.window.scene = scene
    assert shader_input(scene, "direction") == noon


def test_a_sky_survives_reopening_and_appending(scene, tmp_path):
    add("sky", time_of_day=8)
    expected, path = shader_input(scene, "sunward_0"), str(tmp_path / "sky.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert shader_input(bpy.context.scene, "sunward_0") == expected
    assert all(image.packed_file for image in bpy.data.images if image.source == "FILE")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(path) as (_, appended):
        appended.objects = ["Sky"]
    bpy.context.scene.collection.objects.link(appended.objects[0])
    bpy.context.view_layer.update()
    assert shader_input(bpy.context.scene, "sunward_0") == expected


@pytest.mark.parametrize("time_of_day", [12, 17.9])
def test_a_far_surface_vanishes_into_the_horizon(linear, time_of_day):
    add("sky", time_of_day=time_of_day, sun_direction=1.2, exposure=-1.5)
    horizon = look((0, 1, -0.005))
    add_wall(190_000, hazy_black)
    assert 0.03 < horizon.max() < 1
    assert look((0, 1, -0.0001)) == pytest.approx(horizon, abs=2 / 255)


def test_below_the_horizon_lies_deep_water(linear):
    sky = add("sky", exposure=3)
    red, green, blue = color = look((0, 1, -math.tan(math.radians(3.3))))
    assert color == pytest.approx(sky_light(SKY.read(sky)).deep_water, abs=1 / 255)
    assert 4 * red < green < blue


def test_fog_follows_beers_law_and_goes_with_the_sky(linear):
    sky = add("sky", fog=0.5, haze=0, exposure=-1)
    horizon = look((0, 1, -0.005))
    wall = add_wall(100, hazy_black)
    assert wall.active_material.cycles.emission_sampling == "NONE"
    # One sees 400 m, where 2% of the contrast is left.
    assert look((0, 1, 0)) == pytest.approx(horizon * (1 - 0.02 ** (100 / 400)), abs=2 / 255)
    bpy.data.objects.remove(sky)
    assert not look((0, 1, 0)).any()


def test_materials_get_the_sun_under_the_users_world_too(linear):
    users_world(linear)
    add_wall(10, lambda graph: graph.node("Emission", {"Color": math.prod(sun_light(graph))}).out)
    assert not look((0, 1, 0)).any()
    light = sky_light(SKY.read(add("sky", sun_direction=0.7, exposure=-2)))
    assert look((0, 1, 0)) == pytest.approx(light.lamp * light.direction, abs=1 / 255)


def test_the_suns_disc_is_seen_but_not_reflected(linear):
    sky = add("sky", time_of_day=12, sun_direction=math.pi / 2, overcast=0, exposure=-4)
    x, y, z = sky_light(SKY.read(sky)).direction
    sky.hide_render = True
    assert look((x, y, z)).min() == 1
    mirror = add_wall(10, lambda graph: graph.node("BsdfAnisotropic", {"Color": 1.0, "Roughness": 0.0}).out)
    mirror.location, mirror.rotation_euler = (0, 0, -1), (0, 0, 0)
    assert 0 < look((x, y, -z)).max() < 0.3


def keyframed_frames(scene, engine, folder):
    """Noon, then sunset: the sky, and a wall that only the sky lights."""
    set_up_render(engine, (48, 28), 16 if engine == "cycles" else 1)
    scene.frame_end, scene.render.filepath = 2, str(folder / engine)
    bpy.ops.render.render(animation=True)
    return np.array([read_picture(folder / f"{engine}000{frame}.png") for frame in (1, 2)])


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.eevee)])
def test_a_keyframed_sky_reaches_the_render_on_its_frame(linear, tmp_path, engine):
    sky = add("sky", sun_direction=math.pi / 2, exposure=-1)
    bpy.ops.mesh.primitive_plane_add(size=4, location=(0, 10, 0), rotation=(math.pi / 2, 0, 0))
    add_camera((0, 0, 0), (0, 10, 1), lens=30)
    linear.render.use_persistent_data = True
    stills = []
    for time_of_day in (12, 17.9):
        sky.wave_scene.sky.time_of_day = time_of_day
        stills.append(render("cycles", (48, 28), 16))
    for frame, time_of_day in ((1, 12), (2, 17.9)):
        sky.wave_scene.sky.time_of_day = time_of_day
        sky.keyframe_insert("wave_scene.sky.time_of_day", frame=frame)
    for picture, still in zip(keyframed_frames(linear, engine, tmp_path), stills, strict=True):
        # EEVEE keeps only the broadest shape of the light from the world.
        for region, tolerance in ((np.s_[:8], 0.005), (np.s_[14:22, 20:28], 0.015)):
            expected = pytest.approx(still[region].mean(axis=(0, 1)), rel=10 * tolerance, abs=tolerance)
            assert picture[region].mean(axis=(0, 1)) == expected
    assert stills[0][18, 24, 2] > 2 * stills[1][18, 24, 2]
