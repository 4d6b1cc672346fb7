import math

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, evaluated, render
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from wave_scene.blender.engine import pose_offset
from wave_scene.blender.lib import datablocks, helper_objects, meshes, versions
from wave_scene.blender.lib.nodes import Graph
from wave_scene.core.water import classic
from wave_scene.core.water.classic import ClassicWaterSettings

KINDS = ["LINEAR", "RADIAL", "BOBBING"]


def linear_light(scene, engine="cycles", size=(32, 32), samples=8):
    scene.view_settings.view_transform = "Raw"
    scene.render.dither_intensity = 0
    return render(engine, size, samples)


def look_straight(location, scale):
    camera = add_camera(location)
    camera.rotation_euler = (0, 0, 0)
    camera.data.type, camera.data.ortho_scale = "ORTHO", scale


def test_the_strip_follows_its_formula(scene):
    water = add("water", kind="LINEAR", amplitude=0.7, spacing=1.5, speed=2.0, flow=9.0)
    scene.frame_set(37, subframe=0.25)
    move = 2.0 * 37.25 / 24
    expected = [(i * 1.5, y, 0.7 * math.sin(i + move)) for y in (-30, 30) for i in range(-15, 16)]
    np.testing.assert_allclose(attribute(water), expected, atol=1e-5)
    faces = water.data.polygons
    assert len(faces) == 60
    assert all(len(face.vertices) == 3 and face.normal.z > 0 and not face.use_smooth for face in faces)
    x, y, _ = attribute(water)[attribute(water, ".corner_vert")].T
    u, v = attribute(water, "UVMap").T
    np.testing.assert_allclose(u + water["wave_classic"][0], (x / 1.5 + 15) / 30 + move / 9.0, atol=1e-5)
    np.testing.assert_array_equal(v, y > 0)


def test_rings_travel_outwards():
    settings = ClassicWaterSettings(
        kind="RADIAL", spacing=1.0, half_width=15.0, speed=1.0, ring_center=(-3, 0)
    )
    now, later = (classic.positions(settings, time)[:, 2].reshape(31, 31) for time in (4.0, 5.0))
    np.testing.assert_allclose(later[15, 13:], now[15, 12:-1], atol=1e-6)
    np.testing.assert_allclose(later[16:, 12], now[15:-1, 12], atol=1e-6)
    assert np.ptp(now) == pytest.approx(2 * settings.amplitude, rel=0.01)


def test_points_bob_in_place_with_their_own_phases():
    settings = ClassicWaterSettings(kind="BOBBING", speed=1.0, amplitude=2.0)
    now, later = (classic.positions(settings, time) for time in (0.0, math.pi / 2))
    np.testing.assert_array_equal(now[:, :2], later[:, :2])
    np.testing.assert_allclose(np.hypot(now[:, 2], later[:, 2]), 2.0, atol=1e-5)
    assert abs(np.corrcoef(now[1:, 2], now[:-1, 2])[0, 1]) < 0.1


@given(st.sampled_from(KINDS), st.integers(1, 6), st.floats(0.2, 3), st.floats(0, 100))
def test_surface_height_is_the_mesh(kind, half_count, spacing, time):
    settings = ClassicWaterSettings(kind=kind, half_count=half_count, spacing=spacing, half_width=4.0)
    mesh = BVHTree.FromPolygons(
        classic.positions(settings, time).tolist(), classic.triangles(*classic.grid_shape(settings)).tolist()
    )
    x, y = np.random.default_rng(0).uniform(-1.3, 1.3, (2, 40)) * [[half_count * spacing], [4.0]]
    hits = [mesh.ray_cast((*point, 5), (0, 0, -1))[0] for point in zip(x, y, strict=True)]
    expected = [hit.z if hit else np.nan for hit in hits]
    np.testing.assert_allclose(classic.surface_height(settings, x, y, time), expected, atol=1e-4)


@given(st.sampled_from(KINDS), st.floats(0.5, 30), st.floats(-5, 5))
def test_classic_water_runs_into_its_loop_without_a_jump(kind, loop, speed):
    settings = ClassicWaterSettings(kind=kind, loop_seconds=loop, speed=speed)
    before, after = (classic.positions(settings, loop + step) for step in (-1e-4, 1e-4))
    np.testing.assert_allclose(before, after, atol=3e-3)
    gap = classic.scroll(settings, loop - 1e-4) - classic.scroll(settings, loop + 1e-4)
    assert abs(gap - round(gap)) < 1e-3


def check_additive_water(scene, engine):
    scene.world = bpy.data.worlds.new("Behind")
    graph = Graph(versions.empty_node_tree(scene.world))
    graph.node("OutputWorld", {"Surface": graph.node("Background", {"Color": (0.2, 0.1, 0.05)}).out})
    for x, blend in ((-30, "BRIGHT"), (30, "DARK")):
        add("water", kind="LINEAR", amplitude=0, blend=blend).location.x = x
    image = datablocks.texture("water.png")
    texture = np.array(image.pixels[:]).reshape(-1, 4)[:, :3]
    color = np.where(texture < 0.04045, texture / 12.92, ((texture + 0.055) / 1.055) ** 2.4)
    look_straight((0, 0, 50), 120)
    added = linear_light(scene, engine, (256, 128), 2)[2:-2] - (0.2, 0.1, 0.05)
    np.testing.assert_allclose(added[:, 2:126].mean(axis=(0, 1)), color.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(added[:, 130:-2].mean(axis=(0, 1)), (color**2).mean(axis=0), atol=0.01)


def test_the_water_adds_its_colour_or_its_square(scene):
    check_additive_water(scene, "cycles")


@pytest.mark.eevee
def test_the_water_adds_its_colour_or_its_square_in_eevee(scene):
    check_additive_water(scene, "eevee")


def test_the_texture_scrolls_in_the_render(scene):
    add("water", kind="LINEAR", amplitude=0, speed=1.0, flow=4.0)
    look_straight((0, 0, 50), 60)
    pictures = []
    for number in (0, 24):
        scene.frame_set(number)
        pictures.append(linear_light(scene, size=(96, 96), samples=16)[2:-2, :, 1])
    moved = np.roll(pictures[0], -24, axis=1)
    assert np.corrcoef(moved[:, 2:68].ravel(), pictures[1][:, 2:68].ravel())[0, 1] > 0.8


def test_switching_kind_replaces_only_the_add_ons_material(scene):
    water = add("water", kind="OCEAN")
    water.wave_scene.water.kind = "RADIAL"
    assert datablocks.key_of(water.active_material) == "Wave Scene Classic Water"
    assert len(attribute(water)) == 31 * 31
    mine = water.data.materials[0] = bpy.data.materials.new("Mine")
    for kind in ("LINEAR", "OCEAN", "BOBBING"):
        water.wave_scene.water.kind = kind
        assert water.active_material == mine


@pytest.mark.parametrize("name", ["water.png", "crate.png"])
def test_textures_tile(scene, name):
    image = datablocks.texture(name)
    pixels = np.array(image.pixels[:]).reshape(*image.size, 4)
    for axis in (0, 1):
        steps = np.abs(pixels - np.roll(pixels, 1, axis)).mean(axis=(1 - axis, 2))
        assert steps[0] <= steps[1:].max()


def test_the_crate_bobs_and_rocks_as_a_frame_by_frame_loop_does(scene):
    crate = add("crate", phase=0.4, speed=2.0)
    crate.location = (3, -2, 1)
    tenths, turning = 0, 1
    for number in range(520):
        if number % 13 == 0:
            scene.frame_set(number)
            angle = math.radians(tenths / 10)
            expected = Matrix.Translation((3, -2, 1 + math.sin(0.4 + 2.0 * number / 24)))
            expected @= Matrix.Rotation(angle, 4, "Y") @ Matrix.Rotation(angle, 4, "X")
            np.testing.assert_allclose(evaluated(crate).matrix_world, expected, atol=1e-5)
        tenths += turning
        turning *= -1 if abs(tenths) == 100 else 1
    assert (crate.location[:], crate.rotation_euler[:]) == ((3, -2, 1), (0, 0, 0))


def test_the_crate_is_closed_and_fills_its_cube(scene):
    mesh = add("crate", half_size=0.8).data
    positions = meshes.read(mesh)
    np.testing.assert_allclose(
        [positions.min(axis=0), positions.max(axis=0)], [[-0.8] * 3, [0.8] * 3], atol=1e-6
    )
    assert set(np.bincount(meshes.read(mesh, ".corner_edge"))) == {2}
    volume = np.linalg.det(positions[meshes.triangles(mesh)]).sum() / 6
    assert 0.96 < volume / 1.6**3 < 1


def test_the_crate_floats_when_there_is_an_ocean(scene):
    crate = add("crate")
    floater = crate.wave_scene.floater
    assert not floater.enabled
    ocean = add("water", kind="OCEAN")
    bpy.context.view_layer.update()
    assert floater.enabled
    crate.wave_scene.crate.motion = "CLASSIC"
    assert not floater.enabled and pose_offset.constraint_of(crate)
    crate.wave_scene.crate.motion = "AUTO"
    bpy.data.objects.remove(ocean)
    bpy.context.view_layer.update()
    assert not floater.enabled
    crate.wave_scene.crate.motion = "NONE"
    scene.frame_set(20)
    assert evaluated(crate).matrix_world == Matrix.Identity(4)


def test_floating_switched_off_by_hand_stays_off(scene):
    add("water", kind="OCEAN")
    crate = add("crate")
    crate.wave_scene.floater.enabled = False
    crate.location.x = 1
    bpy.context.view_layer.update()
    assert not crate.wave_scene.floater.enabled


@pytest.mark.parametrize("smooth", [False, True])
def test_the_cubes_normals(scene, smooth):
    mesh = add("lit_cube", smooth=smooth).data
    positions, triangles = meshes.read(mesh), meshes.triangles(mesh)
    assert (len(mesh.polygons), set(positions.ravel())) == (12, {-1, 1})
    a, b, c = positions[triangles].transpose(1, 0, 2)
    normals = np.repeat(np.cross(b - a, c - a) / 4, 3, axis=0)
    assert ((normals * positions[triangles.ravel()]).sum(axis=1) == 1).all()
    if smooth:
        sums = np.zeros((8, 3))
        np.add.at(sums, triangles.ravel(), normals)
        normals = (sums / np.linalg.norm(sums, axis=1, keepdims=True))[triangles.ravel()]
    np.testing.assert_allclose([corner.vector for corner in mesh.corner_normals], normals, atol=1e-5)


def top_of_cube(scene, light, **settings):
    """The red of the top face, lit by one white light."""
    switches = {name: name == light for name in ("point", "spot", "directional", "ambient")}
    cube = add("lit_cube", **switches, **{f"{light}_color": (1, 1, 1)} | settings)
    look_straight((0, 0, 50), 1.9)
    pixels = linear_light(scene)[..., 0]
    bpy.data.batch_remove([*cube.children, cube])
    return pixels


def test_ambient_is_a_floor_and_leaves_the_world_alone(scene):
    np.testing.assert_allclose(top_of_cube(scene, "ambient", ambient_color=(0.2, 0, 0)), 0.2, atol=0.005)
    assert scene.world is None


def test_the_directional_light_follows_lamberts_law(scene):
    pixels = top_of_cube(scene, "directional", directional_strength=2.0, directional_direction=(3, 0, -4))
    assert pixels.mean() == pytest.approx(2.0 * 0.8 / math.pi, rel=0.02)


@pytest.mark.parametrize("terms", [(0, 0, 1), (9, 0, 0), (1, 2, 0.5)])
def test_the_point_light_is_attenuated(scene, terms):
    pixels = top_of_cube(scene, "point", point_position=(0, 0, 4), point_power=200, point_attenuation=terms)
    expected = 200 / (4 * math.pi**2) / (terms[0] + terms[1] * 3 + terms[2] * 9)
    assert pixels[14:18, 14:18].mean() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("light", ["point", "spot"])
def test_range_ends_the_light(scene, light):
    settings = {f"{light}_position": (0, 0, 2), f"{light}_range": 1.2, f"{light}_power": 20}
    pixels = top_of_cube(scene, light, spot_direction=(0, 0, -1), spot_inner=2.5, spot_outer=2.6, **settings)
    assert pixels[16, 7] > 0.2 and pixels[16, 3] == 0


def test_the_spot_fades_between_its_cones(scene):
    spot = {"spot_position": (0, 0, 11), "spot_direction": (0, 0, -1), "spot_power": 2000}
    row = top_of_cube(scene, "spot", spot_inner=2 * math.atan(0.04), spot_outer=2 * math.atan(0.08), **spot)[
        16
    ]
    full = 2000 / (4 * math.pi**2) / 100
    np.testing.assert_allclose(row[10:22], full, rtol=0.03)
    assert 0.2 * full < row[5] < 0.8 * full and row[1] == 0


def test_specular_is_optional(scene):
    light = {"point_position": (0, 0, 4), "point_power": 100}
    matte, shiny = (top_of_cube(scene, "point", specular=value, **light)[16, 16] for value in (0, 1))
    assert shiny > 1.5 * matte


def test_a_copied_cube_gets_its_own_lights_and_deleted_ones_return(scene):
    cube = add("lit_cube")
    copy = cube.copy()
    scene.collection.objects.link(copy)
    bpy.data.objects.remove(helper_objects.by_key(cube)["Spot Light"])
    bpy.context.view_layer.update()
    copy.wave_scene.lit_cube.spot_direction = (1, 0, 0)
    bpy.context.view_layer.update()
    assert len({light.data for obj in (cube, copy) for light in obj.children}) == 6
    aim = helper_objects.by_key(copy)["Spot Light"].matrix_world.to_3x3() @ Vector((0, 0, -1))
    np.testing.assert_allclose(aim, (1, 0, 0), atol=1e-6)
