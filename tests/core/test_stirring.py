"""The mathematics under wakes and obstacles."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wave_scene.core.floating import course
from wave_scene.core.floating.lines import Waterplane
from wave_scene.core.floating.stretches import between, stretches
from wave_scene.core.loops import recent_ticks
from wave_scene.core.water.components import components
from wave_scene.core.water.patch import Patch
from wave_scene.core.water.rings import rings
from wave_scene.core.water.sea import Sea
from wave_scene.core.water.spectrum import SeaState

angles = st.floats(0, math.tau)
LAYOUTS = [rings(40, 3.0, -7.0), Patch(50, (5.0, 1.0), (60.0, 20.0), (-15.0, 45.0))]


@given(
    st.sampled_from(LAYOUTS),
    st.complex_numbers(max_magnitude=60),
    st.floats(1, 300),
    st.floats(0.05, 1),
    angles,
)
def test_a_polygon_holds_the_vertices_that_are_in_it(layout, centre, size, flatness, angle):
    outline, turn = np.array([-1 - 1j, 1 - 0.3j, 1 + 0.3j, -1 + 1j]), np.exp(1j * angle) * size
    corners = (outline.real + 1j * outline.imag * flatness) * turn + centre
    found = layout.inside(np.stack([corners.real, corners.imag], axis=1))
    own = (layout.rest[:, 0] + 1j * layout.rest[:, 1].astype(float) - centre) / turn
    margin = np.minimum(1 - np.abs(own.real), (0.65 - 0.35 * own.real) * flatness - np.abs(own.imag))
    assert len(set(found)) == len(found) and set(np.flatnonzero(margin > 1e-4)) <= set(found)
    assert margin[found].min(initial=0) > -1e-4


@settings(max_examples=8)
@given(st.floats(4, 25), angles, st.integers(0, 1000), st.floats(0, 1e4), st.sampled_from([0, 20]))
def test_the_strongest_waves_give_the_seas_height(wind, direction, seed, time, loop):
    state = SeaState(wind_speed=wind, wind_direction=direction, seed=seed, loop_seconds=loop)
    x, y = np.random.default_rng(seed).uniform(-500, 500, (2, 100))
    error = components(state).heights(x, y, np.full(100, time)) - Sea(state, time).parcels(x, y)[:, 2]
    assert error.std() < 0.25 * state.significant_height / 4


@given(st.floats(10, 35), st.integers(0, 23))
def test_a_wedge_has_its_angle_and_size_on_any_heading(degrees, step):
    cells, tangent = (np.mgrid[:200, :200].reshape(2, -1).T - 99.5) * 0.1, math.tan(math.radians(degrees))
    own = (cells[:, 0] + 1j * cells[:, 1]) * np.exp(-1j * step * math.tau / 24)
    inside = (own.real > -8) & (np.abs(own.imag) < np.minimum((8 - own.real) * tangent, 2.5))
    lines = Waterplane(cells[inside], np.full(2, 0.1), np.ones(inside.sum())).towards(step * math.tau / 24)
    assert lines.entrance == pytest.approx(tangent, rel=0.25)
    assert (lines.length, lines.beam) == pytest.approx((16, 5), abs=0.8) and lines.transom > 0.85


@given(st.floats(3, 300), st.floats(2, 12), st.floats(4, 30), st.floats(0, 1e4))
def test_a_circle_gives_its_speed_its_turn_and_places_beside_it(length, speed, lengths, time):
    radius, ages = max(lengths * length, 3 * speed), course.ages_for(length, time, 0)
    places = radius * np.exp(-1j * ages * speed / radius)
    found = course.Course(length, ages, np.stack([places.real, places.imag], axis=1))
    assert (found.speed, found.turning) == pytest.approx((speed, speed**2 / radius), rel=0.03)
    assert found.direction == pytest.approx((0, 1), abs=0.01)
    stretch, way = next(stretches(found, 0.0)), min(0.5 * radius, 10 * found.beat * speed)
    beside = (radius + 0.3 * way) * np.exp(-1j * way / radius)
    stretch.outline(np.full(len(stretch.track.points), way / 2))
    entry, share, aside, _ = stretch.locate(np.array([beside.real]), np.array([beside.imag]))
    assert (between(stretch.track.behind, entry, share)[0], aside[0]) == pytest.approx(
        (way, 0.3 * way), rel=0.08
    )


@given(st.floats(0, 1000), st.floats(0.02, 1), st.floats(2, 30))
def test_ticks_loop(time, interval, loop):
    (numbers, ages), (later, later_ages) = (
        recent_ticks(time + shift, interval, 9, round(loop)) for shift in (0, round(loop))
    )
    assert 0 <= ages[0] < 1.5 * interval
    if min(ages[0], later_ages[0]) > 1e-4:
        assert np.array_equal(numbers, later) and ages == pytest.approx(later_ages, abs=1e-4)
