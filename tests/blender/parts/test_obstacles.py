"""What stands in the water's way."""

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, evaluated, keyframe, rendered, world_points
from hulls import block, calm, sail, select

from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.output.bake import state
from wave_scene.blender.parts.floating.obstacle import OBSTACLE


def swell(**settings):
    return calm(**({"cells": 96, "swell_height": 1.5, "swell_period": 6} | settings))


def obstacle(obj, **settings):
    select(obj)
    bpy.ops.wave_scene.make_obstacle(**settings)
    return obj


def pile(x, y, radius=0.2):
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=8, location=(x, y, -1))
    return bpy.context.object


def test_the_collar_stays_on_the_obstacle_while_the_water_slides_past(scene):
    water = swell()
    obstacle(pile(3, 2, 1.5))
    for number in (1, 40, 80):
        scene.frame_set(number)
        gap, foam = np.hypot(*(world_points(water)[:, :2] - (3, 2)).T) - 1.5, attribute(water, "foam")
        assert foam[np.abs(gap) < 0.2].min() > 0.5 and foam[gap > 7].max() == 0
        is_near = (gap > 0.3) & (gap < 3)
        assert attribute(water, "wave_hull")[is_near] == pytest.approx(gap[is_near], abs=0.15)


def test_calm_water_has_no_collar(scene):
    water = calm()
    obstacle(pile(0, 0, 1))
    assert not attribute(water, "foam").any() and not attribute(water)[:, 2].any()


def test_a_pier_has_a_collar_at_each_pile_and_makes_no_sandbank(scene):
    deck = block((3, 60, 0.3), (0, 0, 3))
    piles = [pile(0, y) for y in range(-30, 31, 10)]
    bpy.context.view_layer.update()
    for item in piles:
        item.parent, item.matrix_parent_inverse = deck, deck.matrix_world.inverted()
    water = swell(terrain=deck.name, cells=256)
    assert attribute(water, "wave_shallows")[:, 0].min() < 1
    obstacle(deck)
    assert attribute(water, "wave_shallows")[:, 0].min() == 200
    points, foam = world_points(water), attribute(water, "foam")
    nearest = [foam[np.hypot(points[:, 0], points[:, 1] - y).argmin()] for y in (-10, -5, 0, 5, 10)]
    assert min(nearest[::2]) > 0.5 and max(nearest[1::2]) < 0.25


def test_ripples_run_outwards(scene):
    water = calm((24, 24), 240, wind_speed=3.5, choppiness=0)
    post = obstacle(pile(0, 0, 1))

    def ripples(number):
        found = []
        for post.wave_scene.obstacle.wake in (1, 0.5):
            scene.frame_set(number)
            found.append(attribute(water)[:, 2].reshape(241, 241)[132:160, 120])
        return found[0] - found[1]

    before, after = np.array(
        [[ripples(number + step) for step in (0, 1)] for number in range(1, 60, 6)]
    ).swapaxes(0, 1)
    assert np.abs(before).max() > 0.004
    assert np.corrcoef((after - before).ravel(), np.gradient(before + after, axis=1).ravel())[0, 1] < -0.7


@pytest.mark.parametrize("is_thin", [False, True])
def test_it_is_calm_behind_a_wall_for_the_mesh_scripts_and_floaters(scene, is_thin):
    water = swell()
    if is_thin:
        bpy.ops.mesh.primitive_plane_add(size=80, rotation=(0, np.pi / 2, 0))
    obstacle(bpy.context.object if is_thin else block((2, 80, 10)))
    crate = add("crate")
    crate.location.x = 14
    places, rows = [(-14, 0), (14, 0), (14, 90), (500, 0)], []
    for number in range(1, 1200, 19):
        scene.frame_set(number)
        heights, points = water.wave_scene.water_surface(places)[0], world_points(water)
        nearest = points[np.hypot(points[:, 0] - 14, points[:, 1] - 8).argmin()]
        assert nearest[2] == pytest.approx(water.wave_scene.water_surface([nearest])[0][0], abs=0.01)
        rows.append([*heights, evaluated(crate).matrix_world[2][3]])
    ahead, behind, beside, far, floating = np.std(rows, axis=0)
    assert max(behind, floating) < 0.25 * ahead and min(beside, far) > 0.6 * ahead


def test_waves_burst_on_the_side_that_they_strike_as_they_rise(scene):
    water = swell(cells=32)
    obstacle(pile(0, 0, 3))
    spray, young, rises = scene.objects["Spray"], [], []
    for number in range(1, 1200, 9):
        scene.frame_set(number)
        points = world_points(spray)[(attribute(spray, "radius") > 0) & (attribute(spray, "age") < 0.15)]
        assert points[:, 0].max(initial=0) < 2 and np.abs(np.hypot(*points[:, :2].T) - 3).max(initial=0) < 2
        young.append(len(points))
        height, _, velocity = water.wave_scene.water_surface([(-3.5, 0)])
        rises.append(height[0] + velocity[0, 2])
    assert np.corrcoef(young, rises)[0, 1] > 0.5 and 0.2 < np.mean(np.array(young) == 0) < 0.85


@pytest.mark.parametrize("kind", ["OCEAN", "POOL"])
def test_a_moving_obstacle_leaves_a_wake_and_stays_where_it_is_keyed(scene, kind):
    water = add(
        "water",
        kind=kind,
        wind_speed=0,
        wave_height=0,
        size=(20, 8),
        viewport_resolution=128,
        render_resolution=32,
    )
    post = sail(obstacle(pile(0, 0, 0.4)), 2.5)
    (x, y, z), foam = world_points(water).T, attribute(water, "foam")
    assert evaluated(post).matrix_world.translation[:] == pytest.approx((0, 0, -1), abs=1e-3)
    assert z[x > 0.3].max() > 0.1 and np.abs(z[x < -4]).max() > 0.01 and np.abs(z[x > 3]).max() == 0
    assert foam[(x < -1) & (x > -3) & (np.abs(y) < 0.2)].min() > 0.2


def test_a_hidden_proxy_acts_and_follows_edits(scene):
    water, rock = swell(render_resolution=96), obstacle(block((2, 2, 4)))
    rock.hide_render = True
    add_camera((0, -9, 2))
    for vertex in rock.data.vertices:
        vertex.co.x += 4
    rock.data.update()
    bpy.context.view_layer.update()
    shown = rendered(5)[water.name]
    assert shown["position"][shown["foam"] > 0.5, 0].mean() == pytest.approx(8, abs=0.4)
    rock.wave_scene.obstacle.enabled = False
    assert not attribute(water, "foam").any() and not [key for key in rock.keys() if "solid" in key]  # noqa: SIM118


def test_a_dense_mesh_is_stored_small_with_its_outline(scene):
    water = swell()
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=7, radius=4)
    rock = obstacle(bpy.context.object)
    assert len(rock["_wave_solid"]["triangles"]) <= 36_000
    gap = np.hypot(*world_points(water)[:, :2].T) - 4
    is_near = (gap > 0.3) & (gap < 3)
    assert attribute(water, "wave_hull")[is_near] == pytest.approx(gap[is_near], abs=0.2)


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("floater", "Float off"),
        ("terrain", "mesh of your own"),
        ("edges", "no faces"),
        ("camera", "Select a mesh"),
    ],
)
def test_what_cannot_be_an_obstacle_is_refused_and_nothing_changes(scene, what, message):
    calm()
    good = block((1, 1, 1), (9, 0, 0))
    makers = {
        "floater": lambda: (block((1, 1, 1)), bpy.ops.wave_scene.make_float())[0],
        "terrain": lambda: add("terrain", resolution=16),
        "edges": lambda: bpy.ops.mesh.primitive_circle_add() and bpy.context.object,
        "camera": lambda: add_camera((0, -9, 2)),
    }
    bad, before = makers[what](), set(scene.objects)
    select(bad, *([good] if what in ("floater", "edges") else []))
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.wave_scene.make_obstacle()
    assert set(scene.objects) == before and not any(map(OBSTACLE.applies_to, before)) and not good.keys()


def test_make_float_turns_an_obstacle_into_a_floater(scene):
    calm()
    obj = obstacle(block((1, 1, 1)))
    bpy.ops.wave_scene.make_float()
    scene.frame_set(3)
    assert not OBSTACLE.applies_to(obj) and not problem_of(obj)


def test_obstacles_loop_and_bake(scene, tmp_path):
    water, rock = swell(cells=48, render_resolution=48, loop_seconds=12), obstacle(block((4, 20, 6)))
    scene.frame_start, scene.frame_end = 40, 42

    def shown(number):
        scene.frame_set(number)
        return np.concatenate(
            [attribute(water).ravel(), attribute(water, "foam"), attribute(scene.objects["Spray"]).ravel()]
        )

    live = shown(41)
    assert shown(41 + 288) == pytest.approx(live, abs=1e-3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rock.blend"))
    bpy.ops.wave_scene.bake()
    assert shown(41) == pytest.approx(live, abs=1e-4) and not state.staleness(scene)
    rock.location.x = 3
    assert rock.name in state.staleness(scene)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "scale", [(1e-6,) * 3, (3000, 0.01, 5), (1e6,) * 3, (0, 4, 4), (0, 0, 0), (-3, 30, 2)]
)
def test_a_fixed_obstacle_of_any_size_gives_a_finite_sea(scene, scale):
    water, rock = swell(cells=32), obstacle(block((1, 1, 1)))
    rock.scale = scale
    scene.frame_set(30)
    for obj in (water, rock, scene.objects["Spray"]):
        assert not problem_of(obj) and np.isfinite(attribute(obj)).all()


def test_a_figure_that_its_root_bone_moves_leaves_a_wake(scene):
    water, figure = calm(cells=96), pile(0, 0, 0.25)
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    figure.modifiers.new("Rig", "ARMATURE").object = rig
    figure.vertex_groups.new(name="Bone").add(range(len(figure.data.vertices)), 1, "REPLACE")
    keyframe(rig.pose.bones[0], "location", {2: 0, 242: 16}, 0)
    obstacle(figure)
    scene.frame_set(122)
    foamy = attribute(water)[attribute(water, "foam") > 0.05, 0]
    assert (foamy.min(), foamy.max()) == pytest.approx((0, 8.25), abs=0.8)
