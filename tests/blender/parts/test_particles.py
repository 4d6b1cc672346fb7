import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, evaluated, render, world_points
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.blender.lib import meshes, versions
from wave_scene.core.particles import engine, fountain, rain
from wave_scene.core.particles.engine import Instant
from wave_scene.core.particles.fountain_settings import FountainSettings
from wave_scene.core.particles.rain import RainSettings

FPS = 24


def spray(settings, number, **instant):
    return fountain.spray(settings, fountain.plan_for(settings, {}), Instant(number / FPS, **instant), FPS)


def stepped(settings, frames=330):
    """The classic rules, a frame at a time and in units of a frame."""
    random = np.random.default_rng(1)
    position, velocity = np.zeros((2, settings.count, 3))
    life = np.zeros(settings.count)
    pull = np.array([*settings.wind, -settings.gravity]) / FPS**2
    for _ in range(frames):
        velocity = (velocity + pull) * math.exp(-settings.drag / FPS)
        position += velocity
        life -= 1
        ended = (life <= 0) | (position[:, 2] < 0) | (np.hypot(*position[:, :2].T) > settings.bounds)
        side, up, span, turn = random.random((4, ended.sum()))
        side, turn = settings.spread * (side - 0.5), turn * 2 * np.pi * (settings.shape == "ROUND")
        velocity[ended] = (
            np.stack([side * np.cos(turn), side * np.sin(turn), settings.lift * up], axis=1) / FPS
        )
        position[ended], life[ended] = 0, 5 + 150 * span
    return position


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"shape": "PLANAR", "wind": (3.0, 0.0), "bounds": 1.5},
        {"gravity": 1.0, "lift": 4.0},
        {"drag": 1.5, "wind": (1.0, -2.0)},
    ],
)
def test_the_steady_spray_matches_a_step_by_step_loop(changes):
    settings = FountainSettings(count=20_000, **changes)
    ours, loop = spray(settings, 1000)[0], stepped(settings)
    assert ours[:, 2].min() >= 0 and np.hypot(*ours[:, :2].T).max() <= settings.bounds
    levels = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98]
    for measure in ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1)):
        found, expected = (np.quantile(points @ measure, levels) for points in (ours, loop))
        np.testing.assert_allclose(found, expected, atol=0.025 * np.ptp(expected))


@given(st.floats(0, 10), st.integers(1, 60))
def test_flight_is_the_sum_of_its_steps(drag, steps):
    position, velocity = 0.0, 7.0
    for _ in range(steps):
        velocity = (velocity - 9.81 / FPS) * math.exp(-drag / FPS)
        position += velocity / FPS
    carried, fallen = engine.flight(np.array(steps / FPS), drag, 1 / FPS)
    assert 7.0 * carried - 9.81 * fallen == pytest.approx(position, abs=0.03 if drag < 1e-3 else 1e-6)


@given(st.integers(0, 2**31 - 1), st.integers(-(10**6), 10**6))
def test_hashed_numbers_are_uniform_and_independent(seed, life):
    index = np.arange(4000)
    draws = np.vstack([engine.uniforms(seed, index, life, 2), engine.uniforms(seed, index, life + 1, 1)])
    assert draws.min() >= 0 and draws.max() < 1
    np.testing.assert_allclose(draws.mean(axis=1), 0.5, atol=0.025)
    np.testing.assert_allclose(np.corrcoef(draws), np.eye(3), atol=0.08)


@given(st.integers(1, 3000), st.sampled_from([0, 1e3]), st.sampled_from([0, 1e3]), st.sampled_from([0, 20]))
def test_any_count_and_extreme_forces_are_finite(count, lift, gravity, drag):
    settings = FountainSettings(count=count, lift=lift, gravity=gravity, drag=drag, extra_life=lift / 1000)
    positions, radii, ages = spray(settings, -77.3)
    assert positions.shape == (count, 3) and np.isfinite(positions).all()
    assert (radii > 0).all() and (ages >= 0).all() and (ages < 1).all()


@pytest.mark.parametrize("number", [10, 100_000])
def test_particles_fall_with_gravity_and_each_life_is_fresh(number):
    settings = FountainSettings(count=5000)
    (first, _, age), (second, _, _), (third, _, _) = (spray(settings, number + step) for step in range(3))
    flying = (age > 0.3) & (age < 0.5) & (second[:, 2] > 0.5)
    np.testing.assert_allclose((first - 2 * second + third)[flying, 2] * FPS**2, -9.81, rtol=0.01)
    headings = {round(math.atan2(*spray(settings, number + 40 * step)[0][-1, :2]), 3) for step in range(8)}
    assert len(headings) >= 7


def test_size_changes_over_life():
    _, radii, ages = spray(FountainSettings(size=0.1, end_size=3.0), 5)
    np.testing.assert_allclose(radii, 0.1 + 0.2 * ages, rtol=1e-5)


def test_particles_leave_from_where_the_start_point_was(scene):
    obj = add("fountain", count=2000, spread=0, gravity=0, lift=0, shortest_life=1, extra_life=0)
    obj.rotation_euler.z, obj.scale = 1.0, (2, 2, 2)
    versions.ensure_fcurve(obj, "location").modifiers.new("GENERATOR")
    scene.frame_set(100)
    x, y, _ = world_points(obj).T
    np.testing.assert_allclose(x, 100 - np.maximum(attribute(obj, "age") * FPS - 0.5, 0), atol=1e-3)
    np.testing.assert_allclose(y, 0, atol=1e-3)


def test_keyframed_lift_leaves_particles_in_flight_alone(scene):
    steady, keyed = add("fountain", count=3000), add("fountain", count=3000)
    for number, lift in ((5000, 8.0), (5001, 0.0)):
        keyed.wave_scene.fountain.lift = lift
        keyed.keyframe_insert("wave_scene.fountain.lift", frame=number)
    scene.frame_set(5002)
    is_old = attribute(steady)[:, 2] > 1
    assert is_old.sum() > 100
    np.testing.assert_allclose(attribute(keyed)[is_old], attribute(steady)[is_old], atol=1e-4)
    scene.frame_set(5060)
    assert attribute(keyed)[:, 2].max() == 0


@pytest.mark.parametrize("part", ["fountain", "rain"])
def test_particles_loop_with_the_sea(scene, part):
    add("water", kind="LINEAR", loop_seconds=5)
    add_camera((0, -9, 2))
    obj = add(part, count=900)
    found = {}
    for number in (7, 127, 118, 119, 120):
        scene.frame_set(number)
        found[number] = attribute(obj)
    np.testing.assert_array_equal(found[7], found[127])
    before, across = (np.linalg.norm(found[number + 1] - found[number], axis=1) for number in (118, 119))
    assert np.quantile(across, 0.8) == pytest.approx(np.quantile(before, 0.8), rel=0.15)


@pytest.mark.parametrize("part", ["fountain", "rain"])
def test_nothing_is_relaunched_while_the_shutter_is_open(scene, part):
    scene.render.use_motion_blur = True
    add_camera((0, -9, 2))
    obj = add(part, count=3000, **({"spread": 10} if part == "fountain" else {"amount": 1}))
    scene.frame_set(29, subframe=0.75)
    opening = attribute(obj)
    scene.frame_set(30, subframe=0.25)
    speeds = np.linalg.norm(attribute(obj) - opening, axis=1) * FPS / 0.5
    assert np.median(speeds) > 2 and speeds.max() < 11


def check_a_blurred_fountain(scene, engine):
    obj = add("fountain", count=40, size=0.08, color=(1, 0, 0), spread=15, lift=20, gravity=70)
    add_camera((0, -9, 1.5), (0, 0, 1.5))
    scene.view_settings.view_transform = "Raw"
    sharp = render(engine, (96, 64), 8)
    assert sharp[..., 0].max() > 0.3 and sharp[..., 0].sum() > 3 * sharp[..., 2].sum()
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.9
    blurred = render(engine, (96, 64), 8)
    assert (np.diff(blurred, axis=0) ** 2).sum() < 0.8 * (np.diff(sharp, axis=0) ** 2).sum()
    obj.wave_scene.fountain.visible = False
    assert render(engine, (96, 64), 1).max() < 0.01


def test_the_fountain_shows_blurs_and_hides(scene):
    check_a_blurred_fountain(scene, "cycles")


@pytest.mark.eevee
def test_the_fountain_shows_blurs_and_hides_in_eevee(scene):
    check_a_blurred_fountain(scene, "eevee")


@pytest.mark.skipif(not versions.POINTS_READ_UNIFORMS, reason="This Cycles gives points no uniforms")
def test_colour_fades_over_life(scene):
    colors = {"color": (1, 0, 0), "end_color": (0, 0, 1), "fade": 1}
    add("fountain", count=500, size=0.05, gravity=0, lift=0, spread=0, wind=(8, 0), bounds=4, **colors)
    add_camera((2, -7, 0), (2, 0, 0))
    red, _, blue = render().sum(axis=0).T
    assert red[:10].sum() > blue[:10].sum() and blue[48:].sum() > 1.5 * red[48:].sum()


def test_the_users_material_reaches_the_particles(scene):
    obj = add("fountain", count=10)
    mine = obj.data.materials[0] = bpy.data.materials.new("Mine")
    obj.wave_scene.fountain.look = "WATER"
    assert versions.modifier_input(obj.modifiers[0], "Material") == mine


def test_the_basin_comes_and_goes(scene):
    obj = add("fountain", count=10, basin=2.0)
    bpy.context.view_layer.update()
    assert 4 < obj.children[0].dimensions.x < 5.5
    obj.wave_scene.fountain.basin = 0
    assert list(bpy.data.objects) == [obj]


@pytest.mark.parametrize(("kind", "suffix"), [("alembic", "abc"), ("usd", "usdc")])
def test_the_fountain_exports_as_moving(scene, tmp_path, kind, suffix):
    if not getattr(bpy.app.build_options, kind):
        pytest.skip(f"This Blender has no {kind}")
    obj, path = add("fountain", count=50), str(tmp_path / f"fountain.{suffix}")
    scene.frame_end = 6
    expected = {}
    for number in (2, 5):
        scene.frame_set(number)
        expected[number] = world_points(obj)
    options = {"export_animation": True} if kind == "usd" else {"start": 1, "end": 6}
    getattr(bpy.ops.wm, f"{kind}_export")(filepath=path, **options)
    bpy.data.objects.remove(obj)
    getattr(bpy.ops.wm, f"{kind}_import")(filepath=path)
    imported = next(obj for obj in scene.objects if obj.type == "MESH")
    for number, points in expected.items():
        scene.frame_set(number)
        np.testing.assert_allclose(world_points(imported), points, atol=1e-4)


def drops(eye, time=3.0, wind=(0.0, 0.0)):
    corners, opacities = rain.streaks(RainSettings(count=3000), 1.0, Instant(time), rain.View(eye), wind)
    return corners[:, :2].mean(axis=1), corners[:, 2], opacities


def test_rain_is_fixed_in_the_world_and_stays_around_the_camera():
    here, near, far = (drops(eye, wind=(9.0, 2.0)) for eye in ((0, 0, 2), (0.1, 0.1, 2.1), (5000, -300, 300)))
    has_moved = np.abs(here[0] - near[0]).max(axis=1) > 1e-3
    assert has_moved.mean() < 0.05 and here[2][has_moved].max() < 0.06
    assert np.abs(far[0] - (5000, -300, 300)).max() < 23


def test_rain_falls_along_its_streaks_with_the_wind():
    (head, tail, _), (later, _, _) = (drops((0, 0, 2), time, (0.0, 10.0)) for time in (3.0, 3.01))
    np.testing.assert_allclose(np.median(later - head, axis=0) / 0.01, (0, 4, -8), atol=0.1)
    np.testing.assert_allclose((head - tail)[:, 1] / (head - tail)[:, 2], -0.5, atol=1e-3)


def test_a_storm_brings_rain_slanted_by_the_oceans_wind(scene):
    add("water", kind="OCEAN", wind_direction=math.pi / 2, viewport_resolution=32)
    obj, sky = add("rain", count=100, amount=0), add("sky")
    assert len(evaluated(obj).data.vertices) == 0
    sky.wave_scene.sky.weather = 1
    left, right, tail = attribute(obj).reshape(-1, 3, 3).transpose(1, 0, 2)
    x, y, z = ((left + right) / 2 - tail).T
    assert (z < 0).all() and (y > -z).all() and np.abs(x).max() < 1e-4


def test_weather_raises_the_rain():
    dry = RainSettings(amount=0.0)
    assert [rain.amount(dry, weather) for weather in (0.0, 0.45, 1.0)] == [0, 0, 1]
    assert rain.amount(replace(dry, amount=0.3), 0.0) == 0.3 < rain.amount(replace(dry, amount=0.3), 0.6)


def test_no_rain_has_no_geometry_and_writes_nothing(scene, monkeypatch):
    obj = add("rain", count=100)
    assert len(evaluated(obj).data.polygons) == 100
    obj.wave_scene.rain.amount = 0
    monkeypatch.delattr(meshes, "write")
    scene.frame_set(9)
    assert len(evaluated(obj).data.vertices) == 0


def test_rain_shows_without_motion_blur(scene):
    add_camera((100, -9, 30))
    add("rain", amount=1)
    assert (render(size=(160, 90))[..., 1] > 0.03).mean() > 0.05


def test_rain_is_as_bright_as_the_sky(scene):
    add_camera((100, -9, 30))
    add("rain", amount=1, count=3000)
    sky = add("sky")
    scene.render.film_transparent = True
    by_day = render(samples=1).mean()
    sky.wave_scene.sky.time_of_day = 0
    assert 0 < render(samples=1).mean() < 0.6 * by_day
