"""The ocean as Blender evaluates it."""

import gc
import math

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, evaluated, render, world_points
from mathutils.bvhtree import BVHTree

from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.lib import meshes
from wave_scene.blender.parts.water import quality
from wave_scene.core.water.sea import Sea
from wave_scene.core.water.spectrum import SeaState

SMALL = {"viewport_resolution": 48, "render_resolution": 64}


def ocean(**settings):
    return add("water", kind="OCEAN", **(SMALL | settings))


def record(scene, water, frames, vertices=slice(None), name="position"):
    found = []
    for frame in frames:
        scene.frame_set(frame)
        found.append(attribute(water, name)[vertices])
    return np.array(found)


def near(water, reach):
    return np.flatnonzero(np.abs(attribute(water, "wave_rest")[:, :2]).max(axis=1) < reach)


@pytest.mark.parametrize("wind", [5, 10, 20])
def test_height_and_period_are_the_spectrums(scene, wind):
    water, state = ocean(wind_speed=wind), SeaState(wind)
    scene.render.fps, scene.render.fps_base = 4, state.peak_period
    heights = record(scene, water, range(256), near(water, state.peak_period**2 * 0.6)[::7])[..., 2]
    assert 4 * heights.std() == pytest.approx(state.significant_height, rel=0.1)
    power = (np.abs(np.fft.rfft(heights, axis=0)) ** 2).mean(axis=1)
    # Young's (1995) estimate of the peak.
    peak = np.average(np.fft.rfftfreq(256, state.peak_period / 4), weights=power**4)
    assert 1 / peak == pytest.approx(state.peak_period, rel=0.1)


@pytest.mark.parametrize(("direction", "depth"), [(0, 200), (2.2, 200), (-1.0, 6)])
def test_waves_travel_with_the_wind_at_the_speed_of_dispersion(scene, direction, depth):
    # This patch is one tile of the waves from 16 to 32 m long, so its transform separates them.
    water = ocean(
        bounded=True,
        size=(384, 384),
        viewport_resolution=96,
        wind_speed=5,
        wind_direction=direction,
        depth=depth,
    )
    before, now, after = np.fft.fft2(
        record(scene, water, (88, 100, 112))[..., 2].reshape(3, 97, 97)[:, :96, :96]
    )
    east, north = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(96, 4.0)] * 2)
    travelling = np.abs(now) ** 2 * (np.angle(after / now) < 0)
    mean_direction = math.atan2((north * travelling).sum(), (east * travelling).sum())
    assert mean_direction == pytest.approx(direction, abs=0.05)
    strongest = travelling > 0.5 * travelling.max()
    wavenumber = np.hypot(east, north)[strongest]
    frequency = np.arccos(((before + after) / (2 * now)).real[strongest]) / 0.5
    assert frequency == pytest.approx(np.sqrt(9.81 * wavenumber * np.tanh(wavenumber * depth)), rel=0.03)


@pytest.mark.parametrize("wind", [10, 20])
def test_whitecap_cover_is_monahans(scene, wind):
    water, cover = ocean(wind_speed=wind, viewport_resolution=128), 3.84e-6 * wind**3.41
    for vertices in (near(water, 60), slice(None)):
        foam = record(scene, water, range(0, 6000, 150), vertices, "foam")
        assert foam.min() >= 0
        assert foam.max() <= 1
        assert cover / 2 < foam.mean() < cover * 2
        assert cover / 2 < (foam > 0.5).mean() < cover * 2


def test_a_loop_repeats_in_the_mesh_the_foam_and_the_render(scene):
    water = ocean(wind_speed=16, loop_seconds=5, swell_height=1)
    add("sky")
    add_camera((0, -20, 12))
    for name in ("position", "foam"):
        first, between, looped = record(scene, water, (7, 60, 127), name=name)
        assert np.array_equal(first, looped)
        assert not np.allclose(first, between)
    pictures = []
    for frame in (7, 60, 127):
        scene.frame_set(frame)
        pictures.append(render(samples=2))
    assert np.abs(pictures[0] - pictures[2]).max() <= 1 / 255
    assert np.abs(pictures[0] - pictures[1]).mean() > 0.01


def test_frame_100000_is_the_same_cold_and_as_smooth_as_frame_10(scene):
    water = ocean(wind_speed=15)
    scene.frame_set(100_000)
    cold = attribute(water), attribute(water, "foam")
    record(scene, water, range(3))
    late = record(scene, water, range(99_980, 100_001))
    assert np.array_equal(late[-1], cold[0])
    assert np.array_equal(attribute(water, "foam"), cold[1])
    early = record(scene, water, range(21))
    late_jerk, early_jerk = (np.diff(frames[..., 2], 3, axis=0).std() for frames in (late, early))
    assert late_jerk == pytest.approx(early_jerk, rel=0.25)


@pytest.mark.parametrize("wind", [5, 10, 20])
def test_the_surface_function_agrees_with_a_ray_cast(scene, wind):
    water = ocean(wind_speed=wind, viewport_resolution=128)
    water.location = (3, 4, 2)
    add_camera((500, -300, 6), (520, -300, 0))
    scene.frame_set(77)
    tree = BVHTree.FromPolygons(
        world_points(water).tolist(), meshes.triangles(evaluated(water).data).tolist()
    )
    points = np.random.default_rng(0).uniform(-12, 12, (300, 2)) + np.array([500, -300])
    hits = [tree.ray_cast((x, y, 50), (0, 0, -1)) for x, y in points]
    heights, normals, _ = water.wave_scene.water_surface(points)
    error = heights - [hit[0].z for hit in hits]
    assert np.sqrt((error**2).mean()) < 0.02 * SeaState(wind).significant_height
    assert (normals * [hit[1] for hit in hits]).sum(axis=1).mean() > 0.997


def test_the_surface_function_moves_with_its_velocity_at_any_time(scene):
    water = ocean(wind_speed=6)
    water.keyframe_insert("wave_scene.water.wind_speed", frame=1)
    water.wave_scene.water.wind_speed = 12
    water.keyframe_insert("wave_scene.water.wind_speed", frame=100)
    points = np.random.default_rng(1).uniform(-900, 900, (50, 3))
    heights, _, velocities = water.wave_scene.water_surface(points, time=10.0)
    # Water at the surface stays at the surface.
    later, _, _ = water.wave_scene.water_surface(points + velocities * 0.02, time=10.02)
    assert (later - heights) / 0.02 == pytest.approx(velocities[:, 2], abs=0.05)
    scene.frame_set(240)
    assert water.wave_scene.water_surface(points)[0] == pytest.approx(heights, abs=1e-5)


def test_the_surface_function_is_nan_off_a_patch_and_refuses_other_objects(scene):
    heights, _, _ = ocean(bounded=True, size=(10, 4)).wave_scene.water_surface([(4, 1), (4, 3)])
    assert np.isnan(heights).tolist() == [False, True]
    with pytest.raises(Exception, match="is not water"):
        add("crate").wave_scene.water_surface([(0, 0)])


def test_keyframed_wind_goes_from_calm_to_storm_with_no_jump(scene):
    water = ocean()
    for frame, speed, direction in ((1, 0, 0), (240, 24, 1.5)):
        water.wave_scene.water.wind_speed, water.wave_scene.water.wind_direction = speed, direction
        for name in ("wind_speed", "wind_direction"):
            water.keyframe_insert(f"wave_scene.water.{name}", frame=frame)
    heights = record(scene, water, range(1, 241), near(water, 200))[..., 2]
    assert heights[0].std() < 1e-6
    assert heights[-1].std() > 1
    # No frame moves the water much further than its neighbours do.
    steps = np.diff(heights, axis=0).std(axis=1)[24:]
    assert (steps[1:-1] < 1.1 * np.maximum(steps[:-2], steps[2:])).all()


def test_the_rings_follow_the_camera_or_a_chosen_object(scene):
    water = ocean()

    def centre():
        rest = attribute(water, "wave_rest")
        return rest[rest[:, 2] == 0, :2].mean(axis=0)

    camera = add_camera((100, 40, 5))
    assert centre() == pytest.approx((100, 40), abs=0.3)
    camera.location.x = -70
    assert centre() == pytest.approx((-70, 40), abs=0.3)
    add_camera((0, 0, 10), (0, 500, 0), lens=400)
    assert 150 < centre()[1] < 500
    water.wave_scene.water.follow = add("crate")
    assert centre() == pytest.approx((0, 0), abs=0.3)


def test_renders_get_the_finer_mesh_with_the_same_waves_and_the_users_material(scene):
    water = ocean(wind_speed=12)
    add_camera((0, 0, 5), (0, 1, 0))
    material = bpy.data.materials.new("Mine")
    water.data.materials[0] = material
    scene.frame_set(30)
    render(samples=1)
    fine = quality.render_twin(water).data
    assert fine.materials[:] == [material]
    assert len(fine.vertices) > 1.5 * len(water.data.vertices)
    inner = [
        meshes.read(mesh)[np.abs(meshes.read(mesh, "wave_rest")).max(axis=1) < 3]
        for mesh in (fine, water.data)
    ]
    assert inner[0] == pytest.approx(inner[1], abs=1e-5)


def test_motion_blur_does_not_smear_rings_that_snap(scene):
    water = ocean()
    camera = add_camera((0, 0, 5), (0, 1, 0))
    camera.keyframe_insert("location", frame=1)
    camera.location.x = 200
    camera.keyframe_insert("location", frame=20)
    scene.render.use_motion_blur = True
    scene.frame_set(10)
    seen = []

    def note(*_):
        seen.append((scene.frame_current_final, meshes.read(quality.render_twin(water).data, "wave_rest")))

    bpy.app.handlers.frame_change_post.append(note)
    render(samples=1)
    bpy.app.handlers.frame_change_post.remove(note)
    assert len({number for number, _ in seen}) == 3
    assert all(np.array_equal(rest, seen[0][1]) for _, rest in seen)


def test_a_copy_gets_meshes_of_its_own(scene):
    water = ocean()
    copy = water.copy()
    scene.collection.objects.link(copy)
    copy.wave_scene.water.seed = 5
    scene.frame_set(3)
    assert not np.allclose(attribute(water), attribute(copy))
    assert quality.render_twin(water).data != quality.render_twin(copy).data


def test_an_edited_mesh_is_reported_while_others_move(scene):
    whole, broken = ocean(), ocean()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    first, second = record(scene, whole, (1, 9))
    assert "Rebuild" in problem_of(broken)
    assert not np.allclose(first, second)
    bpy.ops.wave_scene.rebuild()
    assert not problem_of(broken)


def test_the_kind_can_change_back_and_forth(scene):
    water = ocean()
    before = attribute(water)
    water.wave_scene.water.kind = "LINEAR"
    assert len(attribute(water)) == 62
    water.wave_scene.water.kind = "OCEAN"
    assert np.array_equal(attribute(water), before)
    assert len(bpy.data.meshes) == 2


def test_the_beaufort_picker(scene):
    water = ocean()
    bpy.ops.wave_scene.set_beaufort(force=6)
    settings = water.wave_scene.water
    assert SeaState(settings.wind_speed, fetch=settings.fetch).significant_height == pytest.approx(
        3, rel=0.02
    )


def test_a_frame_leaves_no_arrays_for_the_collector(scene):
    add("water", viewport_resolution=32, render_resolution=32)
    add("crate")
    gc.collect()
    gc.disable()
    try:
        for number in range(20):
            scene.frame_set(number)
        assert not [item for item in gc.get_objects() if type(item) is Sea and 0 < item.seconds < 0.7]
    finally:
        gc.enable()


def test_the_material_reads_few_uniforms(scene):
    """Two more took EEVEE's compilation without a GPU from one minute to over seven."""

    def reads(tree):
        own = sum(node.type == "ATTRIBUTE" and node.attribute_type != "GEOMETRY" for node in tree.nodes)
        groups = [node.node_tree for node in tree.nodes if node.type == "GROUP"]
        return own + sum(reads(group) for group in groups if "Cycles" not in group.name)

    assert reads(ocean().active_material.node_tree) <= 13
