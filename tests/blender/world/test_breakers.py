"""Breakers on plane beds, against the known answers for where and how waves break."""

import math

import bpy
import hypothesis
import numpy as np
import pytest
from helpers import add, add_camera, appearance, attribute, evaluated, keyframe, world_points
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.blender.lib import meshes
from wave_scene.core.terrain.rasters import noise
from wave_scene.core.water import waveform
from wave_scene.core.water.bed import Bed
from wave_scene.core.water.rings import Rings
from wave_scene.core.water.sea import Sea
from wave_scene.core.water.shore import Shore
from wave_scene.core.water.spectrum import SeaState
from wave_scene.core.whitewater import breakers, jets

PERIOD, HEIGHT, GRAVITY = 11.0, 2.4, 9.81
# About where the waves of that swell break.
BREAKING_DEPTH = 3.2
REEFS = Shore(Bed((-60, -60), (60, 60), noise((1,), 64, 1, 9) * 5 - 4), 0.0, 200.0, False)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def beach(slope, size=600, **settings):
    """A swell runs along +X onto a shoreline on the Y axis. The mesh is finest where it breaks."""
    bpy.ops.mesh.primitive_plane_add(
        size=size, location=(-0.4 * size, 0, -0.4 * size * slope), rotation=(0, -math.atan(slope), 0)
    )
    bed = bpy.context.object
    add_camera((-BREAKING_DEPTH / slope, 0, 5))
    swell = {"wind_speed": 0, "swell_height": HEIGHT, "swell_period": PERIOD, "terrain": bed.name}
    return add("water", **({"viewport_resolution": 128, "render_resolution": 32} | swell | settings))


def sections(water, frames):
    """For each frame, the x, z and foam of the mesh's row along the X axis, from the sea to the land."""
    rest = attribute(water, "wave_rest")
    row = np.flatnonzero((rest[:, 1] == 0) & (rest[:, 0] < 0) & (rest[:, 2] < 3))
    row = row[np.argsort(rest[row, 0])]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        yield *attribute(water)[row].T[::2], attribute(water, "foam")[row]


def overhang(x):
    return (np.maximum.accumulate(x) - x).max()


THREE_WAVES = range(0, round(3 * PERIOD * 24), 8)


@pytest.mark.parametrize(
    ("slope", "kind", "overturns"),
    [(1 / 12, 0, True), (1 / 90, 0, False), (1 / 12, -0.6, False), (1 / 90, 1, True), (0.7, 0, False)],
)
def test_the_slope_and_the_setting_decide_whether_a_wave_overturns(scene, slope, kind, overturns):
    water = beach(slope, 900 if slope < 0.02 else 300, breaker_type=kind, viewport_resolution=96)
    found = [(overhang(x), foam.max()) for x, _, foam in sections(water, THREE_WAVES)]
    lip, foam = np.max(found, axis=0)
    assert 0.8 < lip / HEIGHT < 3 if overturns else lip == pytest.approx(0, abs=0.05 * HEIGHT)
    assert foam > 0.9


@pytest.mark.parametrize(("slope", "seed"), [(1 / 12, 1), (1 / 25, 2), (1 / 90, 3)])
def test_waves_break_at_about_their_depth_in_sets_and_run_at_the_shallow_water_speed(slope, seed):
    state, shore = SeaState(wind_speed=0, swell_height=HEIGHT, swell_period=PERIOD, seed=seed), plane(slope)
    rest, times = np.arange(-6.5 / slope, -0.6 / slope, 0.3), np.arange(0, 10 * PERIOD, 0.125)
    surf = Sea(state, 0, 0, shore).surf(rest, 0 * rest)
    x, z, foam = np.zeros((3, len(times), len(rest)))
    for index, time in enumerate(times):
        surge = surf.at(time)
        x[index, surf.active], _, z[index, surf.active] = surge.displacement.T
        foam[index, surf.shallow] = surge.foam
    x += rest
    ratios, heights, speeds = [], [], []
    for start in np.flatnonzero((z[1:-1, 0] > z[:-2, 0]) & (z[1:-1, 0] >= z[2:, 0]) & (z[1:-1, 0] > 0)) + 1:
        path, crest = [], 0
        for index in range(start, len(times)):
            ahead = np.flatnonzero(np.abs(x[index] - x[index, crest] - 1) < 4)
            crest = ahead[z[index, ahead].argmax()]
            path.append((x[index, crest], z[index, crest] - z[:, crest].min(), foam[index, ahead].max()))
            if path[-1][2] > 0.7:
                break
        else:
            continue
        places, tall, _ = np.transpose(path)
        ratios.append(tall[-1] / (-places[-1] * slope))
        heights.append(tall[-1])
        before = places[-26:-6]
        speeds.append(
            np.polyfit(times[: len(before)], before, 1)[0] / math.sqrt(-GRAVITY * slope * before.mean())
        )
    assert len(ratios) >= 6
    assert min(ratios) > 0.6 and max(ratios) < 1.1
    assert max(heights) > 1.4 * min(heights)
    assert speeds == pytest.approx([1] * len(speeds), abs=0.12)


def plane(slope, size=None):
    size = size or max(300, 8 / slope)
    x = np.linspace(-0.95 * size, 0.05 * size, 200)
    heights = np.tile(x * slope, (200, 1)).astype(np.float32)
    return Shore(Bed((x[0], -size / 2), (x[-1], size / 2), heights), 0.0, 200.0, False)


STEEP_BEACH = plane(1 / 12)


def deepest_barrel(water):
    frame = THREE_WAVES[np.argmax([overhang(x) for x, _, _ in sections(water, THREE_WAVES)])]
    return next(sections(water, [frame]))


def test_water_surface_gives_the_water_under_a_lip(scene):
    water = beach(1 / 12, 300)
    x, z, _ = deepest_barrel(water)
    # From the back of the barrel on, the face is all that lies lowest.
    wall = np.flatnonzero(np.diff(x) < 0)[-1] + 1
    face, back = np.s_[wall + 3 : wall + 40], np.flatnonzero(x < x[wall] - 0.3)[-40:]
    for part in (face, back):
        heights, normals, _ = water.wave_scene.water_surface(np.column_stack([x[part], 0 * x[part]]))
        np.testing.assert_allclose(heights, z[part], atol=0.12)
        assert (normals[:, 2] > 0).all()
    assert x[face][3] < x[:wall].max() - 1, "Those points are under the lip"


def test_a_floater_rides_up_the_face_with_no_jump(scene):
    water = beach(1 / 12, 300, viewport_resolution=32)
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(-BREAKING_DEPTH * 12, 0, 0))
    bpy.ops.wave_scene.make_float(density=400, spray=0)
    buoy, path, gaps = bpy.context.object, [], []
    for frame in range(0, round(2 * PERIOD * 24), 2):
        scene.frame_set(frame)
        pose = evaluated(buoy).matrix_world
        path.append([*pose.translation, pose[0][2]])
        if frame % 12 == 0:
            gaps.append(pose.translation.z - water.wave_scene.water_surface([pose.translation[:2]])[0][0])
    x, _, z, tilt = np.transpose(path)
    assert np.ptp(z) > 0.7 * HEIGHT and tilt.max() > 0.4
    assert np.quantile(np.abs(gaps), 0.9) < 0.2
    # Nothing in the wave moves faster than its crest.
    assert np.hypot(np.diff(x), np.diff(z)).max() * 12 < 1.2 * math.sqrt(GRAVITY * BREAKING_DEPTH)


def test_frames_in_any_order_a_loop_and_a_bake_agree(scene, tmp_path):
    water = beach(1 / 12, 300, viewport_resolution=48, loop_seconds=22, wind_speed=4)
    spray = add("spray", count=3000)
    frame = next(
        number
        for number, (x, _, _) in zip(THREE_WAVES, sections(water, THREE_WAVES), strict=True)
        if overhang(x) > 1
    )

    def looks(number):
        scene.frame_set(number)
        return [appearance(water) | {"curl": attribute(water, "wave_curl")}, appearance(spray)]

    first = looks(frame)
    assert first[0]["curl"].any() and first[1]["radius"].any()
    for number in (frame + 1, frame + 22 * 24, 9000, frame):
        if (found := looks(number)) and (number - frame) % (22 * 24) == 0:
            np.testing.assert_equal(found, first)
    scene.frame_start, scene.frame_end = frame, frame + 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "surf.blend"))
    bpy.ops.wave_scene.bake()
    looks(frame + 1)
    for baked, live in zip(looks(frame), first, strict=True):
        for name in live:
            np.testing.assert_allclose(baked[name], live[name], atol=1e-4, err_msg=name)


def test_no_vertex_jumps_as_a_wave_breaks_or_as_the_swell_grows(scene):
    water = beach(1 / 12, 300, viewport_resolution=64, wind_direction=0.4)
    keyframe(water.wave_scene.water, "swell_height", {0: 1.8, 300: 3.2})
    for frame in range(0, 300, 13):
        places = []
        for share in (0.0, 0.25, 0.5):
            scene.frame_set(frame, subframe=share)
            places.append(attribute(water))
        # Within a shutter each moves in a straight line, so that motion blur has no smear.
        assert np.abs(places[0] + places[2] - 2 * places[1]).max() < 0.06
        assert np.abs(places[2] - places[0]).max() < 0.5


def test_a_long_coast_breaks_as_a_short_one_does_wherever_the_camera_is(scene):
    water = beach(1 / 12, 20_000, viewport_resolution=96)
    for north in (0, 4096):
        scene.camera.location.y = north
        bpy.context.view_layer.update()
        lips = []
        for frame in THREE_WAVES[:66]:
            scene.frame_set(frame)
            rest, points = attribute(water, "wave_rest"), world_points(water)
            row = np.flatnonzero((rest[:, 1] == north) & (rest[:, 2] < 3))
            x = points[row[np.argsort(rest[row, 0])], 0]
            lips.append((overhang(x), x[(np.maximum.accumulate(x) - x).argmax()]))
        lip, place = max(lips)
        assert lip > 0.5 * HEIGHT and -place / 12 == pytest.approx(BREAKING_DEPTH, abs=1.3)
    near = np.flatnonzero(rest[:, 2] < 3)
    np.testing.assert_allclose(
        meshes.read(water.data, "wave_shallows")[near, 0], -rest[near, 0] / 12, atol=0.01
    )


def test_the_tiles_of_a_long_coast_meet_with_no_step():
    state = SeaState(wind_speed=0, swell_height=1, swell_period=PERIOD, wind_direction=0.6)
    y = np.arange(-700, 700, 0.5)
    heights = Sea(state, 3.0, 0, plane(1 / 40, 12_000)).parcels(np.full_like(y, -160), y)[:, 2]
    assert heights.std() > 0.15 and np.abs(np.diff(heights)).max() < 0.02


def test_the_wash_has_a_lobed_edge_and_leaves_a_film(scene):
    state, shore = SeaState(wind_speed=0, swell_height=HEIGHT, swell_period=PERIOD), plane(1 / 12)
    x, y = np.meshgrid(np.arange(-1, 12, 0.05), np.arange(0, 30, 0.25))
    edges, films = [], []
    for time in np.arange(0, PERIOD, 0.5):
        points = Sea(state, time, 0, shore).parcels(x.ravel(), y.ravel())
        depth = (points[:, 2] - points[:, 0] / 12).reshape(x.shape)
        edges.append(np.where(depth > 0.02, x, -1).max(axis=1))
        films.append(((depth > 0) & (depth < 0.015)).sum(axis=1).mean() * 0.05)
    reach = np.mean(edges, axis=1)
    assert 2 < reach.max() < 0.9 * 12 and reach.min() < 0.4 * reach.max()
    highest = edges[reach.argmax()]
    assert np.std(highest - np.polyval(np.polyfit(y[:, 0], highest, 1), y[:, 0])) > 0.15
    assert max(films) > 1.5


def veils(wind_direction):
    """The jets that leave the top of a wave, slower than it."""
    state, shore = SeaState(8, wind_direction, 500, HEIGHT, PERIOD, -wind_direction), plane(1 / 12)
    batches = (
        some for time in range(22) for some in breakers.from_breakers(Sea(state, time, 0, shore), (-40, 0))
    )
    slow = (some for some in batches if (np.abs(some.throws) < np.abs(some.carried)).all())
    return [some for some in slow if (np.abs(some.roots + 40) < 35).any()]


def test_only_an_offshore_wind_blows_a_veil_off_the_crest():
    assert not veils(0.0)
    clumps = jets.clumps_of(veils(math.pi), -4.4 + 0j, 0)
    assert clumps.positions[:, 2].max() > 1.3 * HEIGHT
    # By the end of its flight it has fallen far behind a crest that runs at 6 m/s.
    assert clumps.velocities[clumps.ages > 0.7, 0].mean() < 0.5


@given(st.floats(-0.499, 0.499), st.floats(1e-3, 10))
def test_the_quick_arctangent(turns, size):
    phase = np.array([-math.tau * turns])
    assert waveform.turns_since_crest(size * np.cos(phase), size * np.sin(phase)) == pytest.approx(
        turns, abs=1e-4
    )


@hypothesis.settings(max_examples=8)
@given(
    st.integers(0, 1000),
    st.floats(0.1, 9),
    st.sampled_from([4, 12, 20]),
    st.sampled_from([0, 2]),
    st.floats(-1, 1),
)
def test_any_bed_gives_finite_waves_that_stay_off_the_land(seed, height, period, direction, kind):
    shore, random = REEFS, np.random.default_rng(seed)
    state = SeaState(0, direction, 1e3, height, period, breaker_type=kind, seed=seed)
    x, y = random.uniform(-60, 60, (2, 2000))
    points, land = Sea(state, seed / 7, 0, shore).parcels(x, y, "drawn"), shore.bed.height_at(x, y)
    assert np.abs(points[land < 0, 2]).max() < 2 * height
    assert np.hypot(points[:, 0] - x, points[:, 1] - y).max() < 7 * height
    assert (points[:, 2] < land)[land > 1].all()


def test_points_far_apart_on_a_long_coast_get_the_answers_that_they_would_alone():
    sea = Sea(SeaState(wind_speed=0, swell_height=1, swell_period=PERIOD), 3.0, 0, plane(1 / 40, 4000))
    x, y = np.array([-60.0, -900, -70, -65]), np.array([1600.0, 0, -1600, 1610])
    alone = [sea.surface(x[[index]], y[[index]]) for index in range(len(x))]
    for together, each in zip(sea.surface(x, y), zip(*alone, strict=True), strict=True):
        np.testing.assert_allclose(together, np.concatenate(each), atol=2e-3)


@given(st.sampled_from([32, 41, 96, 201]), st.floats(-3000, 3000), st.floats(-3000, 3000))
def test_a_mooring_holds_every_vertex(cells, x, y):
    layout = Rings(cells, x, y)
    mooring, points = layout.moored
    np.testing.assert_array_equal(np.column_stack([mooring.x, mooring.y])[points[:-4]], layout.rest[:-4, :2])


def test_the_rendered_surf_does_not_pop_as_the_camera_moves():
    state, shore = SeaState(wind_speed=0, swell_height=HEIGHT, swell_period=PERIOD), plane(1 / 12)
    for time, x in ((1.0, -10.5), (5.0, -70.5), (8.0, 19.5)):
        before, after = (Rings(256, x + shift, 0.1) for shift in (-0.01, 0.01))
        is_same = (before.rest[:, :2] == after.rest[:, :2]).all(axis=1)
        steps = [Sea(state, time, 0, shore).sheet(layout).positions[is_same] for layout in (before, after)]
        distances = np.hypot(steps[0][:, 0] - x, steps[0][:, 1]) + 10
        # A tenth of a pixel of a 35 mm lens at 1920 pixels.
        assert (np.abs(steps[1] - steps[0])[:, 2] / distances).max() < 0.1 / 1920


def test_a_breaker_puts_no_water_in_an_open_boat(scene):
    water = beach(1 / 12, 300)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(-BREAKING_DEPTH * 12 - 10, 0, 0))
    boat = bpy.context.object
    boat.data.transform(np.diag([3.0, 1.6, 1.0, 1.0]).tolist())
    bpy.ops.object.mode_set(mode="EDIT")
    import bmesh

    mesh = bmesh.from_edit_mesh(boat.data)
    mesh.faces.remove(max(mesh.faces, key=lambda face: face.calc_center_median().z))
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wave_scene.make_float(density=400, spray=0)
    drawn_in = 0
    for frame in THREE_WAVES:
        scene.frame_set(frame)
        points = meshes.transformed(evaluated(boat).matrix_world.inverted(), attribute(water))
        is_aboard = (np.abs(points - (0, 0, 0.05)) < (1.2, 0.5, 0.3)).all(axis=1)
        assert (attribute(water, "wave_hull")[is_aboard] < 0).all()
        drawn_in += (np.abs(attribute(water, "wave_curl")[is_aboard, 0]) > 2).sum()
    assert drawn_in > 20


@hypothesis.settings(max_examples=8)
@hypothesis.example(12, 2.0, 0)
@hypothesis.example(12, 1.25, 0)
@given(st.sampled_from([9, 12]), st.floats(0.3, 3), st.integers(0, 99))
def test_a_wind_sea_on_a_swell_makes_no_vertex_jump(wind, swell, seed):
    state = SeaState(wind, 0.3, 60_000, swell, 14, -0.4, seed=seed)
    surf = Sea(state, 0, 0, STEEP_BEACH).surf(*np.mgrid[-90:-3:0.7, -40:40:4.0].reshape(2, -1))
    for time in np.arange(0, 40, 0.7):
        before, now, after = (surf.at(time + shift).displacement for shift in (-1 / 96, 0, 1 / 96))
        assert np.abs(before + after - 2 * now).max() < 0.12
