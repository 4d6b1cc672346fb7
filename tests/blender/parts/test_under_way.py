"""Hulls under way: bow waves, wakes, trails, trim and lean."""

import math

import bpy
import numpy as np
import pytest
from helpers import add, attribute, evaluated, keyframe, world_points
from hulls import calm, circle, sail, trim_and_heel, wedge

G, KNOT = 9.81, 0.5144
LAUNCH, SHIP = (8, 2.6, 0.4, 1.1), (150, 23, 8, 7)


def surface(water):
    return (*world_points(water).T, attribute(water, "foam"))


@pytest.mark.parametrize(
    ("lines", "entrance", "speed"),
    [
        ((3, 1.3, 0.15, 0.45), 25, 2.0),
        ((14, 4, 0.8, 1.9), 20, 7.0),
        (SHIP, 18, 12 * KNOT),
        ((300, 45, 14, 12), 14, 11.0),
    ],
)
def test_the_bow_wave_has_the_height_of_noblesse(scene, lines, entrance, speed):
    length, beam, draft, _ = lines
    water = calm((1.6 * length, 1.6 * length), 300)
    sail(wedge(*lines, entrance), speed)
    x, y, z, _ = surface(water)
    angle = math.radians(entrance)
    expected = (
        speed**2 / G * min(2.2 / (1 + speed / math.sqrt(G * draft)) * math.tan(angle) / math.cos(angle), 0.5)
    )
    is_outside = np.abs(y) >= np.minimum((length / 2 - x) * math.tan(angle), beam / 2)
    assert z[is_outside & (x > 0)].max() == pytest.approx(expected, rel=0.2)
    assert z[np.hypot(x - length / 2, y).argmin()] > 0.3 * expected, "It climbs the stem"


@pytest.mark.parametrize("first_key", [-9000, 1])
def test_a_ship_has_foam_down_its_sides_and_a_trail_of_three_lengths(scene, first_key):
    water = calm(cells=160)
    sail(wedge(*SHIP), 12 * KNOT, first_key)
    x, y, _, foam = surface(water)
    assert foam[(np.abs(x) < 30) & (np.abs(np.abs(y) - 12) < 0.5)].min() > 0.5
    lane = (np.abs(y) < 1) & (x < -75)
    assert foam[lane & (x > -75 - 3 * 150)].min() > 0.2
    assert foam[lane & (x > -90)].min() > 0.8
    assert foam[(x > 90) | (x < -1200) | (np.abs(y) > 60)].max() < 0.02


def test_a_dinghys_trail_is_far_shorter(scene):
    water = calm(cells=160)
    sail(wedge(3, 1.3, 0.15, 0.45), 3)
    x, _, _, foam = surface(water)
    assert -70 < x[foam > 0.1].min() < -15


def test_the_transom_has_a_hollow_and_then_a_boil(scene):
    water = calm((50, 50), 200)
    sail(wedge(*LAUNCH), 9)
    x, y, z, _ = surface(water)
    astern = (np.abs(y) < 0.1) & (x < -4) & (x > -13)
    assert z[astern].min() < -0.2 and z[astern].max() > 0.15
    assert x[astern][z[astern].argmin()] > -5 > x[astern][z[astern].argmax()]


@pytest.mark.parametrize(
    ("froude", "least", "most"), [(0.25, 0, 0.1), (0.55, 1, 4), (1.0, 2, 6), (1.8, 2, 6)]
)
def test_the_bow_rises_with_the_froude_number(scene, froude, least, most):
    calm()
    boat = sail(wedge(*LAUNCH), froude * math.sqrt(G * 8))
    trim, heel = trim_and_heel(boat)
    assert least - 0.05 <= trim <= most and abs(heel) < 0.05
    assert (evaluated(boat).matrix_world.translation.z > 0.1) == (froude >= 1)


def test_a_planing_hull_leans_in_and_a_ship_heels_a_little_out(scene):
    calm()
    boat, ship = circle(wedge(*LAUNCH), 12, 50), circle(wedge(*SHIP), 12 * KNOT, 450)
    balance = math.degrees(math.atan(12**2 / (G * 50)))
    assert 0.4 * balance < trim_and_heel(boat)[1] < balance
    assert -3 < trim_and_heel(ship)[1] < -0.2
    boat.wave_scene.floater.lean = 0
    assert trim_and_heel(boat) == pytest.approx((0, 0), abs=0.05)


def test_a_corner_in_the_keyframes_does_not_jerk_the_hull(scene):
    calm()
    boat = wedge(*LAUNCH)
    keyframe(boat, "location", {5: (0, 0, 0), 53: (20, 0, 0), 101: (38, 9, 0)})
    angles = [scene.frame_set(number) or trim_and_heel(boat) for number in range(1, 130)]
    assert np.abs(angles).max() > 3 and np.abs(np.diff(angles, axis=0)).max() < 2.5


@pytest.mark.parametrize("speed", [-6, 5])
def test_a_hull_meets_a_swell_at_the_frequency_of_its_speed(scene, speed):
    calm(cells=32, swell_height=1, swell_period=8)
    boat = sail(wedge(*LAUNCH, wake=0), speed)
    heights = np.array(
        [scene.frame_set(number) or evaluated(boat).matrix_world[2][3] for number in range(0, 4800, 16)]
    )
    power = np.abs(np.fft.rfft((heights - heights.mean()) * np.hanning(len(heights)))) ** 2
    frequency = math.tau / 8
    met = np.average(np.fft.rfftfreq(len(heights), 16 / 24), weights=power) * math.tau
    assert met == pytest.approx(frequency - frequency**2 / G * speed, rel=0.06)


def test_a_small_boat_under_way_stays_on_the_water(scene):
    water = calm(cells=32, wind_speed=8)
    boat = sail(wedge(4, 1.6, 0.2, 0.6, wake=0), 3)
    gaps, heights = [], []
    for number in range(1, 900, 30):
        scene.frame_set(number)
        place = evaluated(boat).matrix_world.translation
        heights.append(place.z)
        gaps.append(place.z - water.wave_scene.water_surface([place])[0][0])
    assert np.std(gaps) < 0.35 * np.std(heights)


@pytest.mark.parametrize("wind", [0, 9])
def test_no_setting_swamps_the_deck(scene, wind):
    water = calm((40, 40), 160, wind_speed=wind)
    boat = sail(wedge(8, 2.6, 0.4, 0.6, wake=3, wash=3, spray=3, lean=2), 8)
    for number in (80, 90, 100, 110, 120):
        scene.frame_set(number)
        to_own = np.array(evaluated(boat).matrix_world.inverted())
        x, y, z = to_own[:3, :3] @ world_points(water).T + to_own[:3, 3:]
        assert z[(np.abs(x) < 4) & (np.abs(y) < np.minimum((4 - x) * 0.36, 1.3))].max() < 0.6


def test_waves_wash_and_spray_each_have_their_own_control(scene):
    water = calm((60, 60), 120)
    boat = sail(wedge(*LAUNCH), 5)
    spray, settings = scene.objects["Spray"], boat.wave_scene.floater

    def effects():
        scene.frame_set(100)
        return np.array(
            [np.ptp(attribute(water)[:, 2]), attribute(water, "foam").sum(), attribute(spray, "drops").sum()]
        )

    usual = effects()
    for index, name in enumerate(("wake", "wash", "spray")):
        setattr(settings, name, 0.3)
        assert (effects() / usual < 0.7).tolist() == [other == index for other in range(3)]
        setattr(settings, name, 1)
    settings.wake = 0
    assert not effects().any()


def test_a_fast_hulls_highest_waves_are_closer_in(scene):
    water, boat = calm((200, 200), 400), wedge(*LAUNCH)
    angles = []
    for froude in (0.5, 1.6):
        sail(boat, froude * math.sqrt(G * 8))
        x, y, z, _ = surface(water)
        is_far = (x < -40) & (x > -70)
        angles.append(
            np.degrees(np.average(np.arctan(np.abs(y) / (4 - x + 1e-6))[is_far], weights=z[is_far] ** 6))
        )
    assert angles[0] == pytest.approx(18, abs=2.5)
    assert angles[1] == pytest.approx(math.degrees(1 / (2 * math.sqrt(math.tau) * 1.6)), abs=3)


def test_where_a_course_crosses_itself_both_wakes_are_there(scene):
    water, boat = calm((240, 240), 400), wedge(*LAUNCH)
    first = {-2000: (-540, 0, 0), 160: (0, 0, 0), 280: (30, 0, 0)}

    def heights(keys, heading=-math.pi / 2):
        boat.animation_data_clear()
        boat.rotation_euler.z = heading
        keyframe(boat, "location", keys)
        scene.frame_set(570)
        x, y, z, _ = surface(water)
        return z[(np.abs(x) < 6) & (np.abs(y) < 6)]

    turn = {280: (30, 0, 0), 340: (30, 15, 0), 460: (0, 15, 0), 640: (0, -30, 0)}
    both, later = heights(first | turn), heights(turn)
    earlier = heights(first | {600: (110, 0, 0)}, 0)
    assert np.std(later) > 0.02 and np.std(both - later - earlier) < 0.3 * np.std(earlier)


def test_the_wake_of_a_circle_changes_smoothly(scene):
    water = calm((120, 120), 160)
    circle(wedge(*LAUNCH), 7, 22)
    frames = [scene.frame_set(number // 2, subframe=number % 2 / 2) or surface(water) for number in range(60)]
    x, y = frames[0][:2]
    is_clear = np.hypot(x - 4, y + 21) > 16
    for field, most in ((2, 0.06), (3, 0.05)):
        assert np.abs(np.diff([frame[field][is_clear] for frame in frames], 2, axis=0)).max() < most


def test_a_wake_outlasts_a_stop_with_no_jump(scene):
    water, boat = calm((90, 90), 120), wedge(*LAUNCH)
    boat.rotation_euler.z = math.pi / 2
    keyframe(boat, "location", {-200: -60, 40: 0, 60: 2, 70: 2.2}, 1)
    _, _, heights, foam = np.swapaxes(
        [scene.frame_set(number) or surface(water) for number in range(60, 110)], 0, 1
    )
    assert foam[-1].max() > 0.5 and np.abs(np.diff(foam, axis=0)).max() < 0.2
    assert heights[-1].max() > 0.1 and 0.005 < np.abs(np.diff(heights, axis=0)).max() < 0.1


def test_level_floats_a_hull_as_it_was_modelled(scene):
    calm()
    boat = wedge(*LAUNCH)
    boat.data.vertices[0].co.x -= 2.5
    boat.data.update()
    assert trim_and_heel(boat)[0] < -0.5
    boat.wave_scene.floater.level = True
    assert trim_and_heel(boat) == pytest.approx((0, 0), abs=0.1)


def test_the_yacht_floats_on_its_lines_and_sails_its_circle(scene):
    calm()
    yacht = add("yacht", speed=0)
    assert not yacht.animation_data
    assert np.array(evaluated(yacht).matrix_world) == pytest.approx(np.eye(4), abs=0.05)
    yacht.rotation_euler.z = -math.pi / 2
    settings = yacht.wave_scene.yacht
    settings.speed, settings.turn = 10, math.pi / 20
    bpy.context.view_layer.update()
    scene.frame_set(241)
    pose = evaluated(yacht).matrix_world
    assert pose.translation.xy[:] == pytest.approx((200 / math.pi,) * 2, abs=0.3)
    assert pose.col[1].y > 0.98
