"""Floaters, wakes and spray."""

import math
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, evaluated, world_points
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.blender.lib import versions
from wave_scene.blender.parts.floating.part import FLOATER
from wave_scene.blender.parts.floating.rest_pose import body_of
from wave_scene.core.floating import wave_response
from wave_scene.core.floating.body import Body
from wave_scene.core.floating.hull import CELLS, Hull


def ocean(**settings):
    return add("water", **({"viewport_resolution": 48, "render_resolution": 32} | settings))


def box(size=(1, 1, 1)):
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.context.object.scale = size
    return bpy.context.object


def sphere():
    bpy.ops.mesh.primitive_uv_sphere_add(location=(3, 1, 7))
    return bpy.context.object


def boat(length=6.0, beam=2.0, height=1.0, deck=False):
    """A single skin with a pointed bow and a transom."""
    along, around = np.meshgrid(np.linspace(0, 1, 13), np.linspace(0, np.pi, 9), indexing="ij")
    width = np.maximum(1 - along**3, 0.01)
    points = np.stack(
        [(along - 0.5) * length, -np.cos(around) * width * beam / 2, -(np.sin(around) ** 0.6) * height], -1
    )
    index = np.arange(13 * 9).reshape(13, 9)
    faces = (
        np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4).tolist()
    )
    faces += [index[0, ::-1].tolist(), index[-1].tolist()]
    if deck:
        faces.append([*index[:, 0].tolist(), *index[::-1, -1].tolist()])
    mesh = bpy.data.meshes.new("Boat")
    mesh.from_pydata(points.reshape(-1, 3).tolist(), [], faces)
    obj = bpy.data.objects.new("Boat", mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def make_float(obj, **settings):
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.ops.wave_scene.make_float(**settings)
    return obj


def volume(obj, below=math.inf):
    """By cutting the mesh and closing it, which shares nothing with the add-on's columns."""
    import bmesh  # The wheels have it only once bpy is imported.

    solid = bmesh.new()
    solid.from_mesh(obj.data)
    solid.transform(evaluated(obj).matrix_world)
    if below < math.inf:
        everything = [*solid.verts, *solid.edges, *solid.faces]
        bmesh.ops.bisect_plane(
            solid, geom=everything, plane_co=(0, 0, below), plane_no=(0, 0, 1), clear_outer=True
        )
    bmesh.ops.holes_fill(solid, edges=solid.edges)
    bmesh.ops.recalc_face_normals(solid, faces=solid.faces)
    return solid.calc_volume()


def tilt(obj):
    return evaluated(obj).matrix_world.col[2].xyz.angle((0, 0, 1))


def sail(obj, speed, frames=2000):
    for frame in (-frames, frames):
        obj.location.x = speed * frame / 24
        obj.keyframe_insert("location", frame=frame)
    for curve in versions.fcurves(obj):
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"


SHAPES = {
    "cube": box,
    "slab": lambda: box((4, -2, 0.5)),
    "sphere": sphere,
    "open": boat,
    "decked": lambda: boat(deck=True),
}


@pytest.mark.parametrize("density", [100, 500, 900])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_hull_displaces_its_weight(scene, shape, density):
    ocean(wind_speed=0)
    obj = make_float(SHAPES[shape](), density=density)
    assert 1025 * volume(obj, below=0) == pytest.approx(density * volume(obj), rel=0.02)


def test_a_mass_sets_the_draft_and_a_scale_changes_it_at_once(scene):
    ocean(wind_speed=0).location.z = 5
    obj = make_float(box((2, 2, 1)), mass=1025)
    assert world_points(obj)[:, 2].min() == pytest.approx(4.75, abs=0.002)
    obj.scale.x = 4
    scene.frame_set(2)
    assert world_points(obj)[:, 2].min() == pytest.approx(4.875, abs=0.002)


@pytest.mark.parametrize(
    ("share", "is_flat"), [(0.17, True), (0.26, False), (0.5, False), (0.74, False), (0.83, True)]
)
def test_a_uniform_cube_floats_flat_only_when_light_or_heavy(scene, share, is_flat):
    ocean(wind_speed=0)
    obj = make_float(box(), density=share * 1025, ballast=0)
    assert (tilt(obj) < 0.01) == is_flat
    assert volume(obj, below=0) == pytest.approx(share, rel=0.02)


def test_a_tilted_y_up_model_with_flipped_faces_floats_level(scene):
    ocean(wind_speed=0)
    obj = box((3, 0.5, 2))
    obj.rotation_euler = (math.radians(100), 0.1, 0.7)
    obj.data.flip_normals()
    make_float(obj, density=512.5)
    assert sorted(world_points(obj)[:, 2]) == pytest.approx([-0.25] * 4 + [0.25] * 4, abs=0.003)


def test_a_parent_floats_on_its_children_and_follows_their_edits(scene):
    ocean(wind_speed=0)
    parent = bpy.data.objects.new("Catamaran", None)
    scene.collection.objects.link(parent)
    hulls = [box((6, 1, 1)) for _ in range(2)]
    for hull, y in zip(hulls, (-2, 2), strict=True):
        hull.parent, hull.location.y = parent, y
    make_float(parent, mass=0.4 * 12 * 1025)
    assert world_points(hulls[0])[:, 2].min() == pytest.approx(-0.4, abs=0.008)
    for hull in hulls:
        hull.scale.x = 12
    assert world_points(hulls[0])[:, 2].min() == pytest.approx(-0.2, abs=0.004)


def test_a_box_heaves_with_the_period_of_theory(scene):
    body = body_of(make_float(box(), density=512.5))
    # A disc of the same area, wetted on one side, carries 4/3 ρ r³.
    added = 4 / 3 * 1025 * math.pi**-1.5
    assert body.added_mass == pytest.approx(added, rel=0.02)
    period = 1.419 * math.sqrt(1 + added / 512.5)
    assert body.heave_period == pytest.approx(period, rel=0.01)
    frequencies = np.linspace(1, 8, 500)
    heave = wave_response.Fleet((body,), (0.05,)).response(frequencies, frequencies**2 / 9.81)[0, 0]
    assert 2 * math.pi / frequencies[np.abs(heave).argmax()] == pytest.approx(period, rel=0.03)


@given(st.tuples(*[st.floats(0.5, 30)] * 3), st.floats(20, 1000))
def test_an_upright_box_has_the_draft_of_archimedes(size, density):
    spans = np.array([(cell, 0, 1) for cell in range(CELLS**2)], float)
    body = Body(Hull(np.zeros(3), np.ones(3), spans, False), size, density, 0, 1.0)
    assert body.draft == pytest.approx(size[2] * density / 1025, rel=1e-3)


@pytest.mark.parametrize("heading", [0, math.pi / 2])
def test_a_crate_rides_each_wave_and_a_ship_does_not(scene, heading):
    water, crate = ocean(wind_speed=10), add("crate", half_size=0.5)
    ship = boat(40, 9, 5, deck=True)
    ship.location.y, ship.rotation_euler.z = 200, heading
    make_float(ship)
    tilts, freeboards = [], []
    for frame in range(1, 1001, 4):
        scene.frame_set(frame)
        centre = evaluated(crate).matrix_world.translation
        surface = attribute(water)
        nearest = np.hypot(surface[:, 0] - centre.x, surface[:, 1] - centre.y).argmin()
        freeboards.append(centre.z - surface[nearest, 2])
        tilts.append((tilt(crate), tilt(ship)))
    assert np.abs(freeboards).max() < 0.45
    crate_tilt, ship_tilt = np.sqrt(np.mean(np.square(tilts), axis=0))
    assert crate_tilt > math.radians(3)
    assert 0 < ship_tilt < crate_tilt / 3


@pytest.mark.parametrize("kind", ["LINEAR", "RADIAL", "BOBBING"])
def test_floating_on_classic_water(scene, kind):
    water = add("water", kind=kind, spacing=4, speed=1, amplitude=0.5)
    obj = box((0.5, 0.5, 0.2))
    obj.location = (6, 3, 9)
    make_float(obj, density=512.5)
    gaps, heights = [], []
    for frame in range(1, 150, 10):
        scene.frame_set(frame)
        heights.append(evaluated(obj).matrix_world.translation.z)
        gaps.append(heights[-1] - water.wave_scene.water_surface([(6, 3)])[0][0])
    assert np.ptp(heights) > 0.1
    assert np.abs(gaps).max() < 0.04


def test_floating_adds_to_a_path_and_turning_it_off_gives_the_object_back(scene):
    ocean(wind_speed=9)
    bpy.ops.curve.primitive_bezier_circle_add(radius=40)
    path, obj = bpy.context.object, boat()
    follow = obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.forward_axis = path, True, "FORWARD_X"
    for frame in (1, 1000):
        follow.offset = -frame / 10
        follow.keyframe_insert("offset", frame=frame)

    def poses():
        return np.array(
            [scene.frame_set(frame) or evaluated(obj).matrix_world.copy() for frame in range(100, 900, 40)]
        )

    own = poses()
    make_float(obj)
    afloat = poses()
    assert np.abs(afloat[:, :2, 3] - own[:, :2, 3]).max() < 2
    assert (afloat[:, :3, 0] * own[:, :3, 0]).sum(axis=1).min() > 0.95
    assert np.ptp(afloat[:, 2, 3]) > 0.7
    obj.wave_scene.floater.enabled = False
    assert np.array_equal(poses(), own)
    assert obj.constraints[:] == [follow]


@pytest.mark.parametrize(("density", "depth"), [(2500, 6), (700, 0.3)])
def test_what_is_dense_sinks_and_what_is_in_the_shallows_grounds(scene, density, depth):
    bpy.ops.mesh.primitive_plane_add(size=200, location=(0, 0, -depth), rotation=(0, 0.1, 0))
    ocean(wind_speed=2, terrain=bpy.context.object.name)
    x, _, z = world_points(make_float(box(), density=density)).T
    assert np.sort(z + depth + x * math.tan(0.1))[:4] == pytest.approx(0, abs=0.02)


def test_water_stays_out_of_an_open_hull_but_meets_its_sides(scene):
    water = ocean(wind_speed=4)
    make_float(boat())
    x, y, z = attribute(water).T
    distance = attribute(water, "wave_hull")
    inside = (np.abs(x + 0.5) < 1.5) & (np.abs(y) < 0.2)
    assert distance[inside].max() < 0
    assert z[inside].max() < -0.45
    assert distance[(np.abs(y) > 1.05) | (np.abs(x) > 3.2)].min() > 0
    assert attribute(water, "foam")[(distance > 0) & (distance < 0.2)].min() > 0.1


def test_what_has_no_volume_is_refused_and_left_alone(scene):
    bpy.ops.mesh.primitive_plane_add(location=(5, 0, 0))
    plane, cube = bpy.context.object, box()
    plane.select_set(True)
    with pytest.raises(RuntimeError, match=r"Plane.*no volume.*Solidify"):
        bpy.ops.wave_scene.make_float()
    assert not cube.constraints
    assert not FLOATER.applies_to(cube)


@pytest.mark.parametrize("speed", [4, 7])
def test_a_wake_has_kelvins_angle_and_wavelength(scene, speed):
    water = ocean(wind_speed=0, bounded=True, size=(160, 160), viewport_resolution=400)
    obj = make_float(boat())
    sail(obj, speed)
    scene.frame_set(0)
    heights = attribute(water)[:, 2].reshape(401, 401)
    axis = np.linspace(-80, 80, 401)
    behind = np.flatnonzero((axis < -12) & (axis > -10 * speed))
    size = np.abs(heights[200:, behind])
    wavelength = 2 * math.pi * speed**2 / 9.81
    # The outermost water that still moves half as much as the highest wave nearby.
    envelope = np.array([size[:, max(i - 25, 0) : i + 25].max() for i in range(len(behind))])
    rows, columns = np.nonzero(size > 0.5 * envelope)
    angles = np.degrees(np.arctan2(axis[200:][rows], 2.4 - axis[behind][columns]))
    assert np.percentile(angles, 99) == pytest.approx(19.47, abs=2)
    centre_line = heights[200, np.flatnonzero((axis < -2.5 * speed) & (axis > -14 * speed))]
    crossings = np.flatnonzero(np.diff(np.sign(centre_line)))
    assert np.diff(crossings).mean() * 0.8 == pytest.approx(wavelength, rel=0.05)
    foam = attribute(water, "foam").reshape(401, 401)
    assert foam[200, 170] > 0.4
    assert foam[:, 215:].max() == 0


def busy_sea():
    water = ocean(wind_speed=20, loop_seconds=10)
    spray, crate, obj = add("spray", count=4000), add("crate"), boat()
    pivot = bpy.data.objects.new("Pivot", None)
    bpy.context.scene.collection.objects.link(pivot)
    obj.parent, obj.location.y = pivot, -12
    for frame in (1, 241):
        pivot.rotation_euler.z = 2 * math.pi * (frame - 1) / 240
        pivot.keyframe_insert("rotation_euler", index=2, frame=frame)
    for curve in versions.fcurves(pivot):
        curve.keyframe_points[0].interpolation = "LINEAR"
        curve.modifiers.new("CYCLES").mode_after = curve.modifiers[0].mode_before = "REPEAT"
    make_float(obj)
    add_camera((0, -30, 6))
    return [water.name, spray.name, crate.name, obj.name]


def snapshot(names, frame):
    bpy.context.scene.frame_set(frame)
    return np.concatenate([world_points(bpy.data.objects[name]).ravel() for name in names])


def test_floaters_wakes_and_spray_are_the_same_in_any_order_and_loop(scene):
    names = busy_sea()
    first = {frame: snapshot(names, frame) for frame in (5, 6, 90, 200)}
    for frame in (200, 6, 90, 5):
        assert np.array_equal(snapshot(names, frame), first[frame])
    assert not np.allclose(first[5], first[6])
    assert np.allclose(snapshot(names, 330), first[90], atol=1e-3)


@pytest.mark.slow
def test_a_fresh_process_gives_the_same_frame(scene, tmp_path):
    names = busy_sea()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sea.blend"))
    expected = [snapshot(names, frame) for frame in (3, 150)][1]
    code = (
        "import sys, os, bpy, numpy, wave_scene, test_floating; wave_scene.register();"
        "bpy.ops.wm.open_mainfile(filepath=sys.argv[1] + '/sea.blend');"
        "numpy.save(sys.argv[1] + '/frame', test_floating.snapshot(sys.argv[2:], 150)); os._exit(0)"
    )
    here, _, tests, repository = map(str, Path(__file__).parents[:4])
    command = [sys.executable, "-c", f"import sys; sys.path += {[here, tests]!r}; {code}", tmp_path, *names]
    subprocess.run(command, cwd=repository, check=True, timeout=120)
    assert np.array_equal(np.load(tmp_path / "frame.npy"), expected)


def test_spray_comes_from_breaking_crests_and_only_in_a_wind(scene):
    water = ocean(wind_speed=20, viewport_resolution=128)
    spray = add("spray")
    scene.frame_set(50)
    is_young = (attribute(spray, "radius") > 0) & (attribute(spray, "age") < 0.1)
    drops, surface, foam = world_points(spray)[is_young], attribute(water), attribute(water, "foam")
    assert len(drops) > 20
    nearest = [np.hypot(*(surface[:, :2] - drop[:2]).T).argmin() for drop in drops]
    assert foam[nearest].mean() > 0.6
    assert np.abs(drops[:, 2] - surface[nearest, 2]).mean() < 0.6
    water.wave_scene.water.wind_speed = 5
    assert attribute(spray, "radius").max() == 0


def test_a_fast_bow_throws_spray(scene):
    ocean(wind_speed=0)
    spray, obj = add("spray"), make_float(boat())
    sail(obj, 8)
    scene.frame_set(48)
    is_young = (attribute(spray, "radius") > 0) & (attribute(spray, "age") < 0.1)
    along, aside, _ = (world_points(spray)[is_young] - evaluated(obj).matrix_world.translation).T
    # The rest is the boil astern.
    is_beside = along > -3
    assert is_beside.mean() > 0.6 and 0 < along[is_beside].mean() < 3
    assert aside.mean() == pytest.approx(0, abs=0.2) and np.abs(aside).max() < 2
