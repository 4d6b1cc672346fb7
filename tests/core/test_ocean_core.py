"""The ocean's mathematics against textbook values."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.core.water import dispersion, octaves, rings, ripples
from wave_scene.core.water.patch import Patch
from wave_scene.core.water.sea import Sea
from wave_scene.core.water.spectrum import BEAUFORT, SeaState, beaufort

places = st.floats(-5000, 5000)
seeds = st.integers(0, 2**31 - 1)


@pytest.mark.parametrize(("depth", "length"), [(1000, 156.1), (3, 53.2)])
def test_the_length_of_a_ten_second_wave(depth, length):
    assert 2 * math.pi / dispersion.wavenumber_at(2 * math.pi / 10, depth) == pytest.approx(length, rel=0.008)


@given(st.floats(0.2, 10), st.floats(0.1, 3000))
def test_wavenumber_inverts_frequency(frequency, depth):
    wavenumber = dispersion.wavenumber_at(frequency, depth)
    assert dispersion.angular_frequency(wavenumber, depth) == pytest.approx(frequency, rel=0.008)


def test_shoaling_dips_to_0_913():
    depths = np.linspace(2, 80, 400)
    factors = dispersion.shoaling(2 * math.pi / 10, depths, 1000)
    assert factors.min() == pytest.approx(0.913, abs=0.004)
    assert factors[0] > 1.3


@pytest.mark.parametrize(("fetch", "height", "period"), [(1e6, 2.24, 7.5), (1e5, 2.14, 6.2)])
def test_reference_seas_at_ten_metres_a_second(fetch, height, period):
    state = SeaState(wind_speed=10, fetch=fetch)
    assert state.significant_height == pytest.approx(height, rel=0.01)
    assert state.peak_period == pytest.approx(period, rel=0.01)


@given(st.floats(0, 40), st.floats(1, 1e6), st.floats(0.1, 5000))
def test_no_sea_is_rougher_than_fully_developed_or_than_its_depth_allows(wind, fetch, depth):
    height = SeaState(wind_speed=wind, fetch=fetch, depth=depth).significant_height
    assert 0 <= height <= min(0.02246 * wind**2, 0.5001 * depth) + 1e-12


@pytest.mark.parametrize("force", range(3, 13))
def test_beaufort_gives_the_probable_height(force):
    wind, fetch = beaufort(force)
    assert SeaState(wind, fetch=fetch, depth=2000).significant_height == pytest.approx(
        BEAUFORT[force][1], rel=0.02
    )


@given(st.floats(4, 30), st.floats(-7, 7), st.floats(0, 4), seeds)
def test_the_tiles_hold_the_spectrums_energy(wind, direction, swell, seed):
    state = SeaState(wind, direction, swell_height=swell, seed=seed)
    variance = np.mean([Sea(state, time).tiles[2].var(axis=(1, 2)).sum() for time in (0, 31.7, 77.3)])
    assert 4 * math.sqrt(variance) == pytest.approx(state.significant_height, rel=0.03)


@pytest.mark.parametrize("wind", [5, 10, 20])
def test_mesh_and_shader_share_cox_and_munks_slope(wind):
    layers, finest = ripples.slope_variances(SeaState(wind))
    assert layers.sum() + finest == pytest.approx(0.003 + 0.00512 * wind, rel=0.02)


def test_tiles_equal_a_plain_sum_of_waves():
    state, time, level = SeaState(9, 0.7, seed=3), 12.3, 4
    fixed = octaves.waves(state.seed, state.depth, 0)
    amplitude = np.sqrt(2 * octaves.variances(state)[:, level])
    x, y = np.array([5, 81]) * octaves.SPACINGS[level]
    angle, wavenumber = octaves.ANGLES[:, 0], octaves.WAVENUMBERS[level]
    start = np.angle(fixed.phasors[:, level]) * [[1], [-1]]
    phase = wavenumber * (x * np.cos(angle) + y * np.sin(angle)) - np.sqrt(9.81 * wavenumber) * time + start
    # Gerstner: water moves towards each crest.
    expected = [-np.sin(phase) * np.cos(angle), -np.sin(phase) * np.sin(angle), np.cos(phase)]
    assert Sea(state, time).tiles[:, level, 81, 5] == pytest.approx(
        (amplitude * expected).sum(axis=(1, 2)), abs=1e-4
    )


@given(places, places, st.sampled_from([32, 50, 128]))
def test_rings_are_one_sheet_that_faces_up_and_covers_the_sea_once(x, y, cells):
    count, quads, triangles = rings.topology(cells)
    rest = rings.Rings(cells, x, y).rest.astype(float)
    assert len(rest) == count
    faces = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]], triangles])
    first, second = (rest[faces[:, corner]] - rest[faces[:, 0]] for corner in (1, 2))
    areas = (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx((2 * rings.HORIZON) ** 2, rel=1e-9)


def test_only_the_horizon_is_an_open_edge():
    _, *face_sets = rings.topology(32)
    edges = Counter(
        frozenset(edge)
        for faces in face_sets
        for face in faces.tolist()
        for edge in zip(face, np.roll(face, 1), strict=True)
    )
    assert Counter(edges.values()).keys() == {1, 2}
    assert Counter(edges.values())[1] == 4


@given(places, places, st.floats(-0.3, 0.3), st.floats(-0.3, 0.3))
def test_a_small_move_of_the_camera_moves_no_water(x, y, east, north):
    sea = Sea(SeaState(12), 5.0)
    heights = []
    for layout in (rings.Rings(64, x, y), rings.Rings(64, x + east, y + north)):
        places = map(tuple, layout.rest[:, :2].tolist())
        heights.append(dict(zip(places, sea.sheet(layout).positions[:, 2].tolist(), strict=True)))
    shared = heights[0].keys() & heights[1].keys()
    assert len(shared) > 0.95 * len(heights[0])
    assert max(abs(heights[0][place] - heights[1][place]) for place in shared) < 0.015


@given(places, places, st.floats(0, 6.3), st.floats(2, 15))
def test_a_patch_shows_the_same_waves_and_keeps_its_edges(x, y, angle, size):
    sea = Sea(SeaState(9), 3.0)
    across = (size * math.cos(angle), size * math.sin(angle))
    layout = Patch(48, (x, y), across, (-across[1], across[0]))
    positions = sea.sheet(layout).positions
    error = positions[:, 2] - sea.parcels(*layout.rest[:, :2].T.astype(float))[:, 2]
    assert np.sqrt((error**2).mean()) < 0.01 * sea.state.significant_height
    assert np.array_equal(positions[:49, :2], layout.rest[:49, :2])


@given(st.floats(0.3, 40), st.floats(0, 100), st.integers(1, 500))
def test_any_loop_repeats(loop, time, laps):
    state, layout = SeaState(14, loop_seconds=loop), rings.Rings(32, 0, 0)
    first, later = (Sea(state, time + lap * loop).sheet(layout) for lap in (0, laps))
    assert np.allclose(first.positions, later.positions, atol=1e-3)
    assert np.allclose(first.foam, later.foam, atol=1e-3)


def test_a_loop_has_no_jump_at_its_end():
    state, layout = SeaState(14, loop_seconds=7.3), rings.Rings(32, 0, 0)
    before, after = (Sea(state, 7.3 + shift).sheet(layout) for shift in (-0.001, 0.001))
    assert np.abs(before.positions - after.positions).max() < 0.02
    assert np.abs(before.foam - after.foam).max() < 0.02


def test_foam_forms_on_crests_then_lingers_and_fades():
    state, layout = SeaState(14, fetch=15_000), Patch(100, (0, 0), (200, 0), (0, 200))
    sheets = [Sea(state, time).sheet(layout) for time in (9.0, 9.45, 10.45, 11.45, 15.0)]
    is_new = sheets[1].foam - sheets[0].foam > 0.5
    assert sheets[1].positions[is_new, 2].mean() > 0.15 * state.significant_height
    born, lingering, older, gone = (sheet.foam[is_new].mean() for sheet in sheets[1:])
    assert lingering > 0.7 * born
    assert lingering > older > gone
    assert gone < 0.25 * born


def test_a_veering_wind_never_turns_a_visible_pattern():
    states = [SeaState(wind_direction=angle, veering=True) for angle in np.linspace(-3, 3, 2000)]
    directions, weights = np.array([state.headings(0.2) for state in states]).T
    assert weights[:, 1:][np.diff(directions) != 0].max() < 0.01
    assert (weights**2).sum(axis=0) == pytest.approx(2)
    assert np.abs(directions - np.linspace(-3, 3, 2000)).max() < math.radians(21)
