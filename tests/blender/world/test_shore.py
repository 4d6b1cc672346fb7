"""Waves on a plane beach, and around an island."""

import math

import bpy
import numpy as np
import pytest
from helpers import SMALL, add, add_camera, attribute, world_points
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.blender.engine.frame import Frame
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.output.render import checks
from wave_scene.blender.world.ground import height_grid
from wave_scene.core.water import dispersion, eikonal
from wave_scene.core.water.bed import Bed
from wave_scene.core.water.sea import Sea
from wave_scene.core.water.shore import Shore
from wave_scene.core.water.spectrum import SeaState
from wave_scene.core.whitewater import cliffs, jets

SLOPE, PERIOD = 1 / 30, 12.0


@pytest.fixture
def beach(scene):
    """Swell at 45° onto a beach whose shoreline is the Y axis, with the sea to the west."""
    bpy.ops.mesh.primitive_plane_add(
        size=1600, location=(-700, 0, -700 * SLOPE), rotation=(0, -math.atan(SLOPE), 0)
    )
    bed = bpy.context.object
    add_camera((-70, 0, 10))
    return add(
        "water",
        wind_speed=0,
        swell_height=1,
        wind_direction=math.pi / 4,
        terrain=bed.name,
        render_resolution=32,
    )


def complex_amplitudes(water, x, y):
    """The part of the surface that has the swell's period."""
    times = np.arange(0, 8 * PERIOD, PERIOD / 7)
    heights = np.array([water.wave_scene.water_surface(np.stack([x, y], axis=1), time)[0] for time in times])
    return (heights * np.exp(2j * np.pi * times / PERIOD)[:, None]).mean(axis=0)


def test_swell_shortens_and_turns_towards_the_beach(beach):
    # It must not break at any of these depths: a bore is no linear wave.
    beach.wave_scene.water.swell_height = 0.3
    depths = np.array([12.0, 6.0, 3.0, 2.2])
    offsets = np.array([(-2, 0), (2, 0), (0, -2), (0, 2)])
    x, y = np.broadcast_arrays(-depths[:, None] / SLOPE + offsets[:, 0], offsets[:, 1] + 0.0)
    waves = complex_amplitudes(beach, x.ravel(), y.ravel()).reshape(-1, 4)
    east, north = np.angle(waves[:, 1::2] / waves[:, ::2]).T / 4
    assert np.hypot(east, north) == pytest.approx(
        dispersion.wavenumber_at(2 * math.pi / PERIOD, depths), rel=0.1
    )
    assert 5 < math.degrees(math.atan2(north[-1], east[-1])) < 15


@pytest.mark.parametrize("wind", [0, 12])
def test_waves_break_into_foam_and_stay_below_the_depth_limit(scene, beach, wind):
    beach.wave_scene.water.wind_speed = wind
    rest = attribute(beach, "wave_rest")
    chosen = np.flatnonzero((np.abs(rest[:, 1]) < 10) & (rest[:, 0] > -400) & (rest[:, 0] < 5))
    depth, heights, foam = -rest[chosen, 0] * SLOPE, [], []
    for frame in range(0, 2400, 17):
        scene.frame_set(frame)
        heights.append(attribute(beach)[chosen, 2])
        foam.append(attribute(beach, "wave_churn")[chosen])
    heights, foam = np.array(heights), np.array(foam)
    assert (4 * heights.std(axis=0) / np.maximum(depth, 1e-9))[depth > 0.4].max() < 0.6
    breaking = foam[:, (depth > 1) & (depth < 1.8)]
    assert breaking.max(axis=0).min() > 0.7
    assert breaking.min(axis=0).max() < 0.3
    assert foam[:, depth > 11].max() < 0.05
    on_the_sand = (depth < -0.05) & (depth > -0.15)
    is_covered = heights[:, on_the_sand] > -depth[on_the_sand]
    assert 0.1 < is_covered.mean() < 0.9


@pytest.fixture
def island(scene):
    terrain = add("terrain", resolution=96, erosion=0)
    add_camera((-330, 0, 10))
    return terrain, add("water", wind_speed=12, render_resolution=32)


def roughness(water, x):
    points = np.array([(x, y) for y in np.linspace(-50, 50, 20)])
    return np.std([water.wave_scene.water_surface(points, time)[0] for time in range(0, 60, 7)])


def test_the_lee_is_calmer_and_follows_the_terrain(island):
    terrain, water = island
    assert roughness(water, 400) < 0.6 * roughness(water, -400)
    terrain.location.x = 800
    assert roughness(water, 400) > 0.8 * roughness(water, -400)


def test_no_water_pokes_through_the_land(scene, island):
    terrain, water = island
    water.wave_scene.water.wind_speed = 22
    for frame in (1, 50, 333):
        scene.frame_set(frame)
        x, y, z = world_points(water).T
        land = height_grid(terrain, Frame(scene), x, y)
        assert (land > 1).sum() > 500
        assert (z < land)[land > 1].all()


def test_editing_the_terrain_moves_the_shore(scene, island):
    terrain, water = island
    assert attribute(water, "wave_shallows")[:, 0].min() < -10
    for vertex in terrain.data.vertices:
        vertex.co.z = -7
    terrain.data.update()
    scene.frame_set(2)
    assert attribute(water, "wave_shallows")[:, 0].min() == pytest.approx(7)


@given(st.floats(-4, 4))
def test_a_plane_wave_in_open_water_is_not_delayed(direction):
    delays = eikonal.delays(np.ones((1, 24, 24)), np.array([direction]), np.ones(1))
    assert np.abs(delays).max() < 0.05


def test_the_shore_stays_while_its_terrain_is_in_edit_mode(scene):
    water = add("water", **SMALL["water"])
    add("terrain", **SMALL["terrain"])
    scene.frame_set(5)
    before = attribute(water)
    bpy.ops.object.mode_set(mode="EDIT")
    scene.frame_set(6)
    scene.frame_set(5)
    assert not problem_of(water)
    np.testing.assert_allclose(attribute(water), before, atol=1e-2)


def cliff_shore(tilt):
    """A shoreline on the Y axis, with the sea to the west."""
    x = np.linspace(-200, 200, 201)
    heights = np.tile(np.clip(x * tilt, -30, 30), (201, 1)).astype(np.float32)
    return Shore(Bed((-200, -200), (200, 200), heights), 0.0, 30.0, False)


def burst_drops(shore, time, height=3.0):
    sea = Sea(SeaState(wind_speed=0, swell_height=height, depth=30, loop_seconds=60), time, 0.0, shore)
    if not (batches := cliffs.from_cliffs(sea, (-50, 0))):
        return np.empty((0, 3))
    clumps = jets.clumps_of(batches, 0j, 0)
    return clumps.positions[clumps.amounts > 0]


def test_waves_burst_on_a_cliff_once_a_period_and_not_on_a_beach():
    cliff, times = cliff_shore(2.0), np.arange(0, 60, 0.5)
    bursts_seen = [burst_drops(cliff, time) for time in times]
    drops, counts = np.vstack(bursts_seen), np.array([len(found) for found in bursts_seen])
    assert -25 < drops[:, 0].min() < drops[:, 0].max() < 0
    # Spray from a wall rises to between two and ten wave heights.
    assert 6 < drops[:, 2].max() < 30
    assert 60 / np.abs(np.fft.rfft(counts - counts.mean())).argmax() == PERIOD
    busiest = times[counts.argmax()]
    np.testing.assert_array_equal(burst_drops(cliff, busiest + 60), burst_drops(cliff, busiest))
    assert not len(burst_drops(cliff, busiest, height=0.5))
    beach = cliff_shore(SLOPE)
    assert not any(len(burst_drops(beach, time)) for time in times[:24])


def test_the_flat_sea_of_an_elevation_file_gets_a_bed_and_waves(scene, tmp_path):
    heights = np.tile(np.maximum(np.arange(100) - 80, 0) * 3, (20, 1))
    header = "ncols 100\nnrows 20\nxllcorner 0\nyllcorner 0\ncellsize 20"
    np.savetxt(tmp_path / "coast.asc", heights, header=header, comments="")
    bpy.ops.wave_scene.import_heightmap(filepath=str(tmp_path / "coast.asc"))
    terrain = bpy.context.object
    water = add("water", **SMALL["water"])
    assert "SEA_BED" in checks.problems(scene)
    checks.fix(scene, "SEA_BED")
    assert "SEA_BED" not in checks.problems(scene)
    points = world_points(terrain).reshape(20, 100, 3)[10]
    np.testing.assert_allclose(points[81:, 2], heights[0, 81:], atol=1e-3)
    assert points[76, 2] == pytest.approx(-5, abs=0.1) and points[0, 2] == pytest.approx(-30, abs=0.5)
    assert water.wave_scene.water_surface(points[10:60])[0].std() > 0.2


def test_the_bed_falls_away_from_the_terrains_rim_with_no_shallows_beyond():
    heights = np.full((100, 100), -30, np.float32)
    heights[8:-8, 8:-8] = -2
    shore = Shore(Bed((-200, -200), (200, 200), heights), 0.0, 200.0, False)
    middle = len(shore.whole.depth) // 2
    outwards = shore.whole.depth[middle, middle:][round(195 / shore.whole.cell) :]
    assert outwards[0] == pytest.approx(30) and (np.diff(outwards) > -1e-4).all() and outwards[-1] > 60
