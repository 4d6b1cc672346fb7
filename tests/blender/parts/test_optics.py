"""Light in water, rendered and compared with what physics gives."""

import math

import bpy
import numpy as np
import pytest
from helpers import (
    add,
    add_camera,
    keyframe,
    probed,
    put_in_collection,
    radiance,
    set_up_render,
    world_points,
)

from wave_scene.blender.lib import versions
from wave_scene.blender.lib.nodes import Graph, new_material
from wave_scene.blender.parts.water import submerged

IOR = 1.333
POPE_AND_FRY = np.array([0.34, 0.057, 0.009])
SMALL = {"viewport_resolution": 32, "render_resolution": 32}
FLAT = {"OCEAN": {"wind_speed": 0}, "POOL": {"wave_height": 0, "size": (60, 60), "depth": 20}}
KINDS = pytest.mark.parametrize("kind", FLAT)


def water(kind="OCEAN", **settings):
    return add("water", kind=kind, **SMALL | settings)


def flat_water(kind, **settings):
    return water(kind, **FLAT[kind] | settings)


def plane(location, size, shader="Emission", color=1.0):
    bpy.ops.mesh.primitive_plane_add(size=size, location=location)
    obj = bpy.context.object
    obj.data.materials.append(new_material("Plain", lambda graph: graph.node(shader, {"Color": color}).out))
    return obj


def even_world(scene, brightness=1.0):
    scene.world = bpy.data.worlds.new("Even")
    graph = Graph(versions.empty_node_tree(scene.world))
    graph.node("OutputWorld", {"Surface": graph.node("Background", {"Color": brightness}).out})


def sun(tilt=0.0):
    bpy.ops.object.light_add(type="SUN", rotation=(0, tilt, 0))
    bpy.context.object.data.energy, bpy.context.object.data.angle = math.pi, 0.0
    return bpy.context.object


def inputs(obj):
    return next(node for node in obj.active_material.node_tree.nodes if node.type == "GROUP").inputs


def look_down(height, lens=50):
    camera = add_camera((0, 0, height), lens=lens)
    camera.rotation_euler = (0, 0, 0)
    return camera


@KINDS
@pytest.mark.parametrize("degrees", [25, 60])
def test_a_lamp_appears_where_snells_law_puts_it(scene, kind, degrees):
    flat_water(kind)
    incidence, height, depth = math.radians(degrees), 2.0, 1.5
    entry = height * math.tan(incidence)
    plane((0, entry + depth * math.tan(math.asin(math.sin(incidence) / IOR)), -depth), 0.1)
    add_camera((0, 0, height), (0, entry, 0), lens=150)
    light = radiance(size=(65, 65), samples=8)[..., 2]
    centre = [(light * steps).sum() / light.sum() for steps in np.indices(light.shape)]
    # A pixel is 0.2°, and an unbent ray would be 3° and 7° off.
    assert centre == pytest.approx([32, 32], abs=0.5)


@pytest.mark.parametrize(
    ("kind", "engine"),
    [("OCEAN", "cycles"), ("POOL", "cycles"), pytest.param("OCEAN", "eevee", marks=pytest.mark.eevee)],
)
def test_the_sky_fills_a_window_of_48_6_degrees(scene, kind, engine):
    inputs(flat_water(kind, color=(0, 0, 0)))["Bed Color"].default_value = (0, 0, 0, 1)
    even_world(scene)
    plane((0, 0, -3), 50, color=0.0)
    add_camera((0, 0, -1), lens=12).rotation_euler = (math.pi, 0, 0)
    is_bright = radiance(engine, (160, 160), 4)[..., 2] > 0.25
    radius = math.sqrt(is_bright.mean() / math.pi) * 36
    assert math.degrees(math.atan(radius / 12)) == pytest.approx(48.6, abs=0.4)


@KINDS
@pytest.mark.parametrize("height", [1.0, -1.0])
def test_each_colour_fades_at_the_rate_of_pure_water(scene, kind, height):
    # Seen from within, the water's colour is a haze on top of that.
    flat_water(kind, **({"color": (0, 0, 0)} if height < 0 else {}))
    lamp = plane((0, 0, -2), 0.3)
    look_down(height, lens=2000)
    near = radiance(size=(16, 16), samples=64).mean(axis=(0, 1))
    lamp.location.z = -10
    far = radiance(size=(16, 16), samples=64).mean(axis=(0, 1))
    assert np.log(near / far) / 8 == pytest.approx(POPE_AND_FRY, rel=0.04, abs=3e-4)


def test_clarity_scales_the_rates_at_any_unit_scale_and_in_a_bake(scene, tmp_path):
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 2
    sea = flat_water("OCEAN")
    keyframe(sea.wave_scene.water, "clarity", {1: 1, 2: 4})
    plane((0, 0, -500), 30)
    look_down(100, lens=2000)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sea.blend"))
    bpy.ops.wave_scene.bake()
    for number, clarity in ((2, 4), (1, 1)):
        scene.frame_set(number)
        found = radiance(size=(8, 8), samples=64).mean(axis=(0, 1))
        assert found == pytest.approx(0.98 * np.exp(-5 * POPE_AND_FRY / clarity), rel=0.02)


@pytest.mark.parametrize("what", ["mesh", "instance", "sunk floater", "keyframed"])
def test_rays_go_down_only_near_what_is_there_and_the_picture_is_the_same(scene, monkeypatch, what):
    sea, lamp = water(wind_speed=5, depth=40), plane((300, 20, -25), 12)
    if what == "instance":
        holder = bpy.data.objects.new("Instance", None)
        holder.instance_type, holder.instance_collection = "COLLECTION", put_in_collection(lamp)
        scene.collection.children.unlink(holder.instance_collection)
        scene.collection.objects.link(holder)
    elif what == "sunk floater":
        lamp.modifiers.new("Thick", "SOLIDIFY").thickness, lamp.location.z = 1, 30
        bpy.ops.wave_scene.make_float(density=3000)
    elif what == "keyframed":
        keyframe(lamp, "location", {1: 300, 2: -900}, index=0)
        scene.frame_set(2)
        scene.frame_current = 1
    add_camera((300, -25, 25), (300, 0, 0), lens=20)
    culled = radiance(size=(24, 24), samples=32)[..., 2]
    assert not any(sea["wave_submerged"])
    assert probed(lambda depsgraph: any(sea.evaluated_get(depsgraph)["wave_submerged"]), 1)["ViewLayer"] == (
        what != "sunk floater"
    )
    monkeypatch.setattr(submerged, "_MOST_OBJECTS", 0)
    whole = radiance(size=(24, 24), samples=32)[..., 2]
    assert 0.005 < culled.mean() == pytest.approx(whole.mean(), rel=0.02)


@pytest.mark.parametrize("height", [6, -4])
def test_a_sea_in_a_collection_instance_looks_the_same(scene, height):
    """Blender gives it the object colour of the instance."""
    sea = water(wind_speed=3, **({"color": (0.03, 0.04, 0.005)} if height > 0 else {}))
    even_world(scene)
    add_camera((0, 0, height), (0, 4, height - 5))
    own = radiance(size=(16, 16), samples=64).mean(axis=(0, 1))
    holder = bpy.data.objects.new("Instance", None)
    holder.instance_type, holder.instance_collection = "COLLECTION", put_in_collection(sea)
    scene.collection.children.unlink(holder.instance_collection)
    scene.collection.objects.link(holder)
    assert radiance(size=(16, 16), samples=64).mean(axis=(0, 1)) == pytest.approx(own, rel=0.06, abs=2e-3)


def test_the_surface_mirrors_2_percent_from_straight_above(scene):
    flat_water("OCEAN", color=(0, 0, 0))
    even_world(scene)
    look_down(5, lens=200)
    assert radiance(size=(16, 16), samples=128).mean() == pytest.approx(0.0204, rel=0.05)


@pytest.mark.parametrize("degrees", [0, 65])
def test_sunlight_reaches_a_bed_by_the_way_of_a_bent_ray(scene, degrees):
    flat_water("OCEAN", color=(0, 0, 0))
    plane((0, 0, -4), 20, "BsdfDiffuse")
    tilt = math.radians(degrees)
    sun(tilt)
    camera = look_down(-3, lens=200)
    bent = math.asin(math.sin(tilt) / IOR)
    mirrored = 0.0204 if not degrees else 0.087
    expected = (
        math.cos(tilt)
        * (1 - mirrored)
        * np.exp(-POPE_AND_FRY * (4 / math.cos(bent) + 1 - camera.data.clip_start))
    )
    assert radiance(size=(8, 8), samples=16).mean(axis=(0, 1)) == pytest.approx(expected, rel=0.03)


def caustics(bed, depth):
    bed.location.z = -depth
    camera = look_down(0.3 - depth)
    camera.data.type, camera.data.ortho_scale = "ORTHO", 4
    return radiance(size=(48, 48), samples=24)[..., 2]


def contrast(light):
    return light.std() / light.mean()


def test_caustics_keep_the_light_fade_with_depth_and_loop(scene):
    water("POOL", size=(40, 40), depth=60, color=(0, 0, 0), loop_seconds=3)
    bed, lamp = plane((0, 0, 0), 30, "BsdfDiffuse"), sun()
    focused = caustics(bed, 2.5)
    assert focused.mean() == pytest.approx(0.98 * math.exp(-0.009 * 2.8), rel=0.06)
    assert contrast(focused) > 0.6 > 2 * contrast(caustics(bed, 0.35))
    assert contrast(caustics(bed, 55)) < 0.5 * contrast(focused)

    def likeness(number):
        scene.frame_set(number)
        return np.corrcoef(caustics(bed, 2.5).ravel(), focused.ravel())[0, 1]

    assert likeness(2) > 0.6 > 0.3 > likeness(7)
    assert likeness(73) > 0.999
    lamp.rotation_euler.y = 0.5
    assert likeness(1) < 0.3


def test_caustics_fade_under_cloud(scene):
    water(wind_speed=4)
    sky, bed = add("sky", time_of_day=12, clouds=0, overcast=0), plane((0, 0, 0), 30, "BsdfDiffuse")
    clear = contrast(caustics(bed, 3))
    sky.wave_scene.sky.overcast = 1
    set_up_render()
    assert clear > 0.5 > 2 * contrast(radiance(size=(32, 32), samples=64)[..., 2])


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.eevee)])
@pytest.mark.parametrize("bounded", [False, True])
def test_the_water_glows_with_the_users_world_in_every_direction(scene, engine, bounded):
    water(wind_speed=2, bounded=bounded, size=(900, 900))
    add_camera((0, 0, -6), (0, 9, -9), lens=12)
    pictures = []
    for brightness in (1.0, 0.1):
        even_world(scene, brightness)
        pictures.append(radiance(engine, (16, 16), 16 if engine == "cycles" else 2))
    for half in (pictures[0][:8], pictures[0][8:]):
        red, green, blue = half.mean(axis=(0, 1))
        assert red < 0.3 * green and green < blue < 0.9
    assert pictures[1].mean() / pictures[0].mean() == pytest.approx(0.1, rel=0.05)


@pytest.mark.eevee
def test_eevee_has_the_glitter_of_a_sun_ahead(scene):
    water(wind_speed=6, depth=10)
    sun(1.1).data.angle = 0.01
    add_camera((0, 0, 10), (20, 0, 0))
    cycles, eevee = (radiance(engine, (32, 32), 8).mean() for engine in ("cycles", "eevee"))
    assert 0.05 < eevee == pytest.approx(cycles, rel=0.4)


def test_a_camera_under_a_pool_is_in_the_air(scene):
    water("POOL").location.z = 10
    plane((0, 0, 0), 8)
    look_down(7)
    assert radiance(size=(8, 8)) == pytest.approx(1, abs=1e-3)


def open_box():
    bpy.ops.mesh.primitive_cube_add(scale=(2, 1, 0.6))
    hull = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    max(hull.data.polygons, key=lambda face: face.normal.z).select = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.delete(type="ONLY_FACE")
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wave_scene.make_float(density=500)
    return hull


def test_the_inside_of_an_open_hull_is_dry(scene):
    sea = water(wind_speed=2, render_resolution=64)
    open_box().data.materials.append(new_material("White", lambda graph: graph.node("BsdfDiffuse").out))
    sun(0.2)
    # It sees the floor, and the walls up past the waterline.
    look_down(2.2, lens=24)
    inside = radiance(size=(32, 14), samples=16)
    assert inside[..., 0] == pytest.approx(inside[..., 2], rel=0.03)
    sea.data.materials[0] = new_material("None", lambda graph: graph.node("BsdfTransparent").out)
    assert inside.mean() == pytest.approx(radiance(size=(32, 14), samples=16).mean(), rel=0.03)


def test_the_horizon_fades_into_the_users_world(scene):
    sea = water(wind_speed=10)
    even_world(scene)
    add_camera((0, 0, 10), (0, 1000, 10), lens=200)
    assert radiance(size=(16, 64), samples=16)[33:35].mean() < 0.6
    inputs(sea)["Horizon Fade"].default_value = 1000
    assert radiance(size=(16, 64), samples=16)[33:35].mean() > 0.97


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.eevee)])
def test_the_passes_hold_the_rendered_foam_and_the_depth(scene, engine):
    sea = water(wind_speed=22, depth=150, color=(0, 0, 0), render_resolution=64)
    inputs(sea)["Glow Color"].default_value = (0, 0, 0, 1)
    for _ in range(2):
        bpy.ops.wave_scene.add_passes()
    assert [aov.name for aov in scene.view_layers[0].aovs] == ["foam", "water_depth"]
    even_world(scene)
    look_down(60)
    pictures = []
    for color in ((1, 0, 0, 1), (0, 0, 0, 1)):
        inputs(sea)["Foam Color"].default_value = color
        pictures.append(
            radiance(engine, (32, 32), 160 if engine == "cycles" else 8, passes=("foam", "water_depth"))
        )
    lit, foam = (pictures[0]["picture"] - pictures[1]["picture"])[..., 0], pictures[0]["foam"]
    assert 0.02 < foam.mean() == pytest.approx(lit.mean(), rel=0.12)
    assert np.corrcoef(foam.ravel(), lit.ravel())[0, 1] > 0.97
    assert pictures[0]["water_depth"].mean() == pytest.approx(150, abs=3)


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.eevee)])
def test_depth_and_mist_beside_a_hull_are_the_surfaces(scene, engine):
    flat_water("OCEAN", render_resolution=64)
    open_box()
    even_world(scene)
    scene.world.mist_settings.start, scene.world.mist_settings.depth = 0, 10
    scene.world.mist_settings.falloff = "LINEAR"
    scene.view_layers[0].use_pass_z = scene.view_layers[0].use_pass_mist = True
    look_down(5, lens=200).location.y = 1.55
    found = radiance(engine, (16, 16), 4, passes=("Depth", "Mist"))
    assert found["Depth"] == pytest.approx(5, abs=0.08)
    assert found["Mist"] == pytest.approx(0.5, abs=0.01)


def test_only_cycles_and_the_stock_water_get_a_shadow(scene):
    sea = water()
    look_down(5)
    for engine, is_cast in (("CYCLES", True), (versions.EEVEE, False), ("CYCLES", True)):
        scene.render.engine = engine
        scene.frame_set(scene.frame_current + 1)
        assert sea.evaluated_get(bpy.context.evaluated_depsgraph_get()).visible_shadow == is_cast
    sea.data.materials[0] = bpy.data.materials.new("Mine")
    radiance(size=(4, 4))
    assert not sea.visible_shadow and not sea.animation_data.drivers


def specks():
    """As a render has them: in the world, with their radii."""

    def read(depsgraph):
        clouds = (item for item in depsgraph.object_instances if item.object.type == "POINTCLOUD")
        rows = [
            (*(item.matrix_world @ point.co), point.radius)
            for item in clouds
            for point in item.object.data.points
        ]
        return np.array(rows)

    return probed(read, bpy.context.scene.frame_current)["ViewLayer"]


def test_specks_drift_around_a_camera_under_water_and_loop(scene):
    sea = water(loop_seconds=10)
    sea.location = (5, 0, 3)
    camera = add_camera((40, 10, 8))
    assert not len(specks())
    camera.location.z = 1
    first = specks()
    is_shown = first[:, 3] > 0
    shown = first[is_shown]
    assert len(shown) > 500 and np.linalg.norm(shown[:, :3] - camera.location, axis=1).max() < 3
    assert (shown[:, 2] < sea.wave_scene.water_surface(shown[:, :3])[0]).all()
    camera.location.x += 0.2
    assert np.median(np.abs(specks() - first)[is_shown, :3].max(axis=1)) < 1e-4
    camera.location.x -= 0.2
    scene.frame_set(25)
    assert 0.02 < np.median(np.linalg.norm(specks() - first, axis=1)) < 0.12
    scene.frame_set(241)
    assert specks()[is_shown] == pytest.approx(shown, abs=1e-3)


@pytest.mark.skipif(not bpy.app.build_options.alembic, reason="this Blender has no Alembic")
@pytest.mark.parametrize("height", [5, -3])
def test_an_export_holds_the_surface_alone(scene, tmp_path, height):
    sea = water(bounded=True, wind_speed=4)
    look_down(height)
    points = world_points(sea)
    bpy.ops.wm.alembic_export(filepath=str(tmp_path / "sea.abc"), start=1, end=1, as_background_job=False)
    bpy.data.objects.remove(sea)
    bpy.ops.wm.alembic_import(filepath=str(tmp_path / "sea.abc"), as_background_job=False)
    (imported,) = (obj for obj in scene.objects if obj.type not in ("CAMERA", "EMPTY"))
    assert world_points(imported) == pytest.approx(points, abs=1e-4)


@pytest.mark.eevee
def test_under_your_own_world_eevee_shows_what_is_in_the_open_sea_and_no_ground(scene):
    flat_water("OCEAN", depth=200, color=(0, 0, 0))
    tree = versions.empty_node_tree(bpy.data.worlds.new("Lawn"))
    scene.world = bpy.data.worlds["Lawn"]
    graph = Graph(tree)
    lawn = graph.node("TexCoord")["Generated"].z.below(0.0) * (0.0, 1.0, 0.0)
    graph.node("OutputWorld", {"Surface": graph.node("Background", {"Color": lawn}).out})
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, -3))
    bpy.context.object.data.materials.append(new_material("Glow", lambda graph: graph.node("Emission").out))
    add_camera((0, -8, 6), (0, 0, -2), 35)
    picture = radiance("eevee", (48, 48), 2)[..., 1]
    assert picture[22:26, 22:26].mean() > 0.3 and picture[:, 4:12].mean() < 0.06
