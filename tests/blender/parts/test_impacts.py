"""Dropped floaters, and obstacles that go through the surface."""

import math

import bpy
import numpy as np
import pytest
from helpers import add, attribute, evaluated, keyframe, world_points
from hulls import block, calm

from wave_scene.blender.parts.floating.rest_pose import body_of

G = 9.81


def dropped(size=1.0, height=5.5, **settings):
    obj = block((size,) * 3, (0, 0, height))
    bpy.ops.wave_scene.make_float(
        **({"drop": True, "drop_frame": 10, "density": 400, "ballast": 0.9} | settings)
    )
    return obj


def heights(obj, numbers):
    return np.array(
        [bpy.context.scene.frame_set(number) or evaluated(obj).matrix_world[2][3] for number in numbers]
    )


def in_the_air(number):
    bpy.context.scene.frame_set(number)
    spray = bpy.context.scene.objects["Spray"]
    return world_points(spray)[attribute(spray, "radius") > 0]


def test_it_stays_as_placed_and_then_falls_with_g(scene):
    calm(wind_speed=7)
    obj = dropped(height=12)
    obj.rotation_euler = (0.3, 0.2, 1)
    for number in (-5, 10):
        scene.frame_set(number)
        assert np.array(evaluated(obj).matrix_world) == pytest.approx(np.array(obj.matrix_basis), abs=1e-5)
    assert heights(obj, range(10, 44)) == pytest.approx(12 - G * (np.arange(34) / 24) ** 2 / 2, abs=1e-4)


def test_it_plunges_bobs_and_settles(scene):
    calm()
    obj = dropped(damping=0.12)
    path, rest = heights(obj, range(1, 600)), 0.5 - 400 / 1025
    assert path.min() < rest - 0.6 and path[-1] == pytest.approx(rest, abs=0.003)
    assert np.abs(np.diff(path)).max() < math.sqrt(2 * G * 5) / 24 * 1.02
    rising = np.flatnonzero((path[:-1] < rest) & (path[1:] >= rest))
    assert (rising[3] - rising[1]) / 48 == pytest.approx(body_of(obj).heave_period, rel=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_in_waves_it_ends_as_one_that_was_never_dropped(scene, seed):
    calm(wind_speed=9, seed=seed)
    obj = dropped()
    obj.rotation_euler.x = 0.5
    assert np.abs(np.diff(heights(obj, range(1, 120)))).max() < 0.5
    late = heights(obj, (500, 520))
    obj.wave_scene.floater.drop = False
    assert heights(obj, (500, 520)) == pytest.approx(late, abs=1e-3)


def test_what_is_dense_sinks_at_its_terminal_speed_to_the_bed(scene):
    calm(depth=40)
    obj = dropped(density=2500)
    path = heights(obj, (130, 154, 900))
    assert path[0] - path[1] == pytest.approx(math.sqrt(2 * G * (2500 / 1025 - 1) / 0.9), rel=0.05)
    assert path[2] == pytest.approx(-39.5, abs=0.01)


def test_over_land_it_stops_on_the_ground_with_no_splash(scene):
    calm(terrain=block((60, 60, 4)).name)
    obj = dropped(height=7)
    assert heights(obj, (40, 200)) == pytest.approx(2.5, abs=0.02)
    assert not len(in_the_air(42))


@pytest.mark.parametrize("seconds", [4, 7])
def test_the_rings_have_the_wavelength_of_theory(scene, seconds):
    water = calm((40, 40), 400)
    dropped(wash=0)
    number = 10 + 24 * (math.sqrt(2 * 5 / G) + seconds)
    scene.frame_set(int(number), subframe=number % 1)
    radii, profile = np.linspace(0, 20, 201), attribute(water)[:, 2].reshape(401, 401)[200, 200:]
    steps = np.flatnonzero((profile[:-1] * profile[1:] < 0) & (radii[:-1] > 2.5))
    zeros = radii[steps] + 0.1 * profile[steps] / (profile[steps] - profile[steps + 1])
    assert len(zeros) >= 3 and np.abs(profile).max() > 0.01
    assert 2 * np.diff(zeros) == pytest.approx(
        8 * math.pi * zeros[1:] * zeros[:-1] / (G * seconds**2), rel=0.08
    )


@pytest.mark.parametrize("kind", ["OCEAN", "POOL"])
def test_a_splash_comes_with_the_impact_and_is_gone_again(scene, kind):
    water = add("water", kind=kind, wind_speed=0, wave_height=0, viewport_resolution=64, render_resolution=32)
    dropped(0.5, 3.25)
    assert not len(in_the_air(28)) and not attribute(water, "foam").any()
    crown = in_the_air(38)
    assert len(crown) > 300 and 0.8 < crown[:, 2].max() < 4 and crown[:, 2].min() >= 0
    assert crown[:, :2].mean(axis=0) == pytest.approx((0, 0), abs=0.1)
    assert attribute(water, "foam").max() > 0.7
    assert not len(in_the_air(200))


def test_a_drop_is_the_same_in_any_order_and_loops(scene):
    water = calm(wind_speed=6, loop_seconds=8)
    obj = dropped()

    def shown(number):
        scene.frame_set(number)
        return np.concatenate([world_points(item).ravel() for item in (water, obj, scene.objects["Spray"])])

    first = {number: shown(number) for number in (5, 40, 100)}
    for number in (100, 40, 5):
        assert np.array_equal(shown(number), first[number])
        assert shown(number + 192) == pytest.approx(first[number], abs=2e-3)


def test_a_keyed_obstacle_splashes_where_and_when_it_goes_in(scene):
    water, obj = calm(cells=96), block((1, 1, 1), (4, 2, 0))
    keyframe(obj, "location", {2: 5.5, 50: -4.5}, 2)
    bpy.ops.wave_scene.make_obstacle()
    assert not len(in_the_air(25)) and not attribute(water)[:, 2].any()
    assert in_the_air(34)[:, :2].mean(axis=0) == pytest.approx((4, 2), abs=0.15)
    scene.frame_set(100)
    assert np.abs(attribute(water)[:, 2]).max() > 0.01


def test_what_is_thrown_has_no_wake_where_it_flew(scene):
    water = calm(cells=128)
    obj = dropped()
    keyframe(obj, "location", {10: -8, 58: 8}, 0)
    scene.frame_set(56)
    assert attribute(water)[attribute(water, "foam") > 0.1, 0].min() == pytest.approx(-1.5, abs=1)
