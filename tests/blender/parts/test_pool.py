"""Pools, their basins, and corals."""

import bpy
import numpy as np
import pytest
from helpers import add, attribute, evaluated, world_points

from wave_scene.blender.engine.frame import Frame
from wave_scene.blender.engine.problems import refusal_of
from wave_scene.blender.world import atmosphere


def pool(**settings):
    return add("water", kind="POOL", **{"viewport_resolution": 64, "render_resolution": 32} | settings)


def heights(scene, read, frames=range(0, 900, 7)):
    found = []
    for number in frames:
        scene.frame_set(number)
        found.append(read())
    return np.array(found)


@pytest.mark.parametrize("settings", [{}, {"wave_height": 0.1, "seed": 4}, {"depth": 0.3, "wind_speed": 25}])
def test_the_ripples_have_the_height_that_is_set(scene, settings):
    water = pool(**settings)
    add("sky", weather=1)
    found = heights(scene, lambda: attribute(water)[:, 2])
    assert 4 * found.std() == pytest.approx(settings.get("wave_height", 0.03), rel=0.1)
    assert not attribute(water, "foam").any()


def test_the_surface_function_and_a_floater_follow_the_ripples(scene):
    water = pool(viewport_resolution=128)
    points = world_points(water)[4000:12000:37]
    points = points[np.abs(points[:, 0]) < 3]
    assert water.wave_scene.water_surface(points)[0] == pytest.approx(points[:, 2], abs=1e-3)
    assert np.isnan(water.wave_scene.water_surface([(4.1, 0)])[0]).all()
    bpy.ops.mesh.primitive_cube_add(scale=(0.06, 0.06, 0.015))
    toy = bpy.context.object
    bpy.ops.wave_scene.make_float(density=300)
    toy_and_water = heights(
        scene,
        lambda: (evaluated(toy).matrix_world[2][3], water.wave_scene.water_surface([(0, 0)])[0][0]),
        range(0, 200, 5),
    )
    assert np.corrcoef(toy_and_water.T)[0, 1] > 0.9
    assert toy_and_water[:, 0].std() == pytest.approx(toy_and_water[:, 1].std(), rel=0.3)


def test_what_was_not_set_takes_the_defaults_of_the_kind(scene):
    def extent(obj):
        return obj.wave_scene.water.size[:], obj.wave_scene.water.depth

    assert extent(pool()) == ((8, 4), 2)
    assert extent(pool(size=(50, 50))) == ((50, 50), 2)
    sea = add("water", viewport_resolution=32, render_resolution=32, depth=7)
    assert extent(sea) == ((50, 50), 7)
    sea.wave_scene.water.kind = "POOL"
    assert extent(sea) == ((8, 4), 7) and np.ptp(attribute(sea), axis=0)[:2] == pytest.approx((8, 4))
    sea.wave_scene.water.kind = "OCEAN"
    assert extent(sea) == ((50, 50), 7) and sea.active_material.name == "Wave Scene Ocean"


def test_a_pool_leaves_the_terrain_and_the_wind_alone(scene):
    land = add("terrain", resolution=16)
    pool().location.z = -5
    add("water", bounded=True, wind_speed=6, viewport_resolution=32, render_resolution=32)
    scene.frame_set(2)
    assert atmosphere.wind(Frame(scene)) == pytest.approx((6, 0))
    assert land["wave_waterline"][0] == 0


def test_the_basin_follows_the_pool_and_keeps_the_users_edits(scene):
    water = pool(basin=True)
    (basin,) = water.children
    assert attribute(basin)[2] == pytest.approx((4, 2, -2))
    assert evaluated(basin).data.polygons[0].normal.z == 1
    basin.data.vertices[2].co.z -= 1
    water.wave_scene.water.size, water.wave_scene.water.depth = (10, 5), 1.5
    assert attribute(basin)[1:3] == pytest.approx(np.array([(5, -2.5, -1.5), (5, 2.5, -2.5)]))
    bevel = basin.modifiers.new("Mine", "BEVEL")
    water.wave_scene.water.basin = False
    assert water.wave_scene.water.basin and "added to the basin" in refusal_of(water)
    basin.modifiers.remove(bevel)
    water.wave_scene.water.basin = False
    assert not water.children


@pytest.mark.parametrize("seed", [0, 7])
def test_corals_stand_on_the_bed_and_stay_under_water(scene, seed):
    land = add("terrain", resolution=96, size=200, height=15, seed=seed, corals=800)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    places = np.array([item.matrix_world.translation[:] for item in instances if item.is_instance])
    assert 600 < len(places) < 900
    assert places[:, 2] == pytest.approx(land.wave_scene.ground_height(places), abs=0.01)
    assert places[:, 2].max() < -1.5
    land.wave_scene.terrain.corals = 0
    assert not land.children
