"""Boats as artists bring them: in pieces, rigged, instanced and overridden."""

import math

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, evaluated, keyframe, put_in_collection, rendered, world_points
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mathutils import Matrix

from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.parts.floating.part import FLOATER
from wave_scene.blender.parts.floating.rest_pose import body_of

FRAMES = (1, 30, 70)


def ocean(**settings):
    return add("water", **({"viewport_resolution": 48, "render_resolution": 48, "wind_speed": 12} | settings))


def box(name, place=(0, 0, 0), size=(6, 2, 1)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=place)
    bpy.context.object.name = name
    bpy.context.object.data.transform(Matrix.Diagonal((*size, 1)))
    return bpy.context.object


def empty(name):
    bpy.ops.object.empty_add()
    bpy.context.object.name = name
    return bpy.context.object


def make_float(*objects, **settings):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.ops.wave_scene.make_float(**settings)
    return objects[0]


def poses(obj):
    found = []
    for number in FRAMES:
        bpy.context.scene.frame_set(number)
        found.append(np.array(evaluated(obj).matrix_world))
    return np.array(found)


def relative(obj, other):
    return np.linalg.inv(poses(other)) @ poses(obj)


def floaters():
    return {obj.name for obj in bpy.context.scene.objects if FLOATER.applies_to(obj)}


def mast():
    return box("Mast", (1, 0, 3.5), (0.1, 0.1, 6))


def test_what_touches_is_one_boat_and_the_rest_floats_apart(scene):
    ocean()
    hull, pole, lamp = box("Hull"), mast(), box("Lamp", (1, 0, 6.6), (0.2, 0.2, 0.2))
    # Its bounding box overlaps the hull's.
    other = box("Other", (4, 2.5, 0))
    other.rotation_euler.z = -math.pi / 4
    camera = add_camera((0, -30, 5))
    before = relative(lamp, hull)
    make_float(hull, pole, lamp, other, camera)
    assert floaters() == {"Hull", "Other"} and camera.parent is None
    np.testing.assert_allclose(relative(lamp, hull), before, atol=1e-5)
    assert np.ptp(poses(hull)[:, 2, 3]) > 0.1


def under_one_parent(pieces):
    root = empty("Root")
    for piece in pieces:
        piece.parent = root
    keyframe(root, "location", {1: 0, 101: 20}, index=0)


def each_keyed(pieces):
    for piece in pieces:
        keyframe(piece, "location", {1: piece.location.x, 101: piece.location.x + 20}, index=0)


@pytest.mark.parametrize("arrange", [under_one_parent, each_keyed])
def test_pieces_keep_their_parents_and_keys_and_all_are_hull(scene, arrange, tmp_path):
    scene.frame_end = FRAMES[-1]
    ocean(viewport_resolution=32, render_resolution=32)
    pieces = [box("Port", (0, 1, 0), (6, 2, 1)), box("Starboard", (0, -0.5, 0), (6, 1, 1))]
    whole = box("Whole", (0, 0.5, 0), (6, 3, 1))
    arrange([*pieces, whole])
    parents, before = [piece.parent for piece in pieces], relative(*pieces)
    make_float(*pieces)
    make_float(whole)
    assert [piece.parent for piece in pieces] == parents
    assert body_of(pieces[0]).volume == pytest.approx(18, rel=1e-3)
    np.testing.assert_allclose(relative(*pieces), before, atol=1e-4)
    np.testing.assert_allclose(poses(pieces[0])[:, :3, :3], poses(whole)[:, :3, :3], atol=2e-3)
    live = poses(pieces[1])
    pieces[0].wave_scene.floater.enabled = False
    np.testing.assert_allclose(relative(*pieces), before, atol=1e-4)
    pieces[0].wave_scene.floater.enabled = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wave_scene.bake()
    np.testing.assert_allclose(poses(pieces[1]), live, atol=1e-4)


def test_a_keyed_propeller_still_turns_and_follows_a_course_keyed_later(scene):
    ocean()
    hull, propeller = box("Hull"), box("Propeller", (-3, 0, -0.3), (0.2, 0.1, 0.6))
    keyframe(propeller, "rotation_euler", {1: 0, 101: 20}, index=0)
    before = relative(propeller, hull)
    make_float(hull, propeller)
    keyframe(hull, "location", {1: 0, 101: 20}, index=0)
    np.testing.assert_allclose(relative(propeller, hull), before, atol=1e-4)


def test_pieces_that_cannot_float_are_left_as_they_were(scene):
    sheets = [box(name, (x, 0, 0), (2, 2, 0)) for name, x in (("Left", 0), ("Right", 1))]
    with pytest.raises(RuntimeError, match="encloses no volume"):
        make_float(*sheets)
    assert not any(obj.parent or obj.constraints or obj.is_property_set("wave_scene") for obj in sheets)


def sheet(name, points):
    """A sail with a belly: three rows of three corners."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [(i, i + 1, i + 4, i + 3) for i in (0, 1, 3, 4)])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def rope(start, end):
    start, end = np.array(start), np.array(end)
    obj = box("Rope", (start + end) / 2, (0.03, 0.03, np.linalg.norm(end - start)))
    obj.rotation_euler = type(obj.location)(end - start).to_track_quat("Z", "Y").to_euler()
    return obj


@pytest.mark.parametrize("is_open", [False, True])
def test_masts_sails_and_rigging_are_not_hull(scene, is_open):
    ocean(wind_speed=0, swell_height=0)
    hull, rig = box("Hull", size=(30, 8, 5)), []
    if is_open:
        import bmesh

        solid = bmesh.new()
        solid.from_mesh(hull.data)
        solid.faces.remove(max(solid.faces, key=lambda face: face.calc_center_median().z))
        solid.to_mesh(hull.data)
    for x in (-9, 0, 9):
        rig.append(box("Mast", (x, 0, 12), (0.4, 0.4, 29)))
        for z in (5, 12, 19):
            belly = [
                (x + 0.2 + 1.5 * (y == 0) + (row == 1), y, z + 3 * row)
                for row in range(3)
                for y in (-7, 0, 7)
            ]
            rig.append(sheet("Sail", belly))
        rig += [rope((x + step, side, 2.4), (x, 0, 25)) for step in (-1.5, -0.75, 0) for side in (-4, 4)]
    rig += [rope((side * 15, 0, 2.4), (side * 9, 0, 26)) for side in (-1, 1)]
    make_float(hull, *rig, density=410)
    assert floaters() == {"Hull"}
    assert -world_points(hull)[:, 2].min() == pytest.approx(2.0, rel=0.02)


@pytest.mark.parametrize("minor", [0.15, 0.25, 0.5])
def test_a_ring_displaces_its_own_volume(scene, minor):
    bpy.ops.mesh.primitive_torus_add(minor_radius=minor, major_segments=96, minor_segments=48)
    ring = make_float(bpy.context.object)
    assert body_of(ring).volume == pytest.approx(2 * math.pi**2 * minor**2, rel=0.02)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lost=st.sets(st.integers(0, 7), max_size=2), raised=st.integers(0, 7), height=st.floats(0.01, 3))
def test_a_broken_box_is_refused_or_has_a_draft_within_its_size(scene, lost, raised, height):
    import bmesh

    bpy.data.batch_remove(bpy.data.objects[:])
    obj, solid = box("Wreck", size=(2, 2, height)), bmesh.new()
    obj.data.vertices[raised].co.z += 0.5
    solid.from_mesh(obj.data)
    bmesh.ops.delete(solid, geom=[vertex for vertex in solid.verts if vertex.index in lost])
    solid.to_mesh(obj.data)
    try:
        assert 0 < body_of(make_float(obj)).draft < math.hypot(2, 2, height + 0.5)
    except RuntimeError as error:
        assert "encloses no volume" in str(error) or "no faces" in str(error)


def test_a_solid_on_a_thin_neck_counts(scene):
    body, neck, head = (
        box("Body", size=(4, 2, 1)),
        box("Neck", (1, 0, 1), (0.2, 0.2, 1)),
        box("Head", (1, 0, 2), (1, 1, 1)),
    )
    assert body_of(make_float(body, neck, head)).volume == pytest.approx(9.04, rel=0.01)


# The draft must cover the keel or the floats' undersides, and leave the deck dry.
@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("fishing_boat.fbx", 1.5, 3.0), ("sailboat_game.fbx", 0.5, 2.0), ("wamv_catamaran.stl", 0.1, 0.4)],
)
def test_a_real_boat_floats_as_it_is_imported(scene, shared, name, least, most):
    ocean(wind_speed=0, swell_height=0).select_set(False)
    importer = bpy.ops.import_scene.fbx if name.endswith(".fbx") else bpy.ops.wm.stl_import
    importer(filepath=str(shared / "boats" / name))
    pieces = bpy.context.selected_objects
    before = np.concatenate([world_points(obj) for obj in pieces])
    bpy.ops.wave_scene.make_float()
    after = np.concatenate([world_points(obj) for obj in pieces])
    assert len(floaters()) == 1
    assert least < -after[:, 2].min() < most
    # It is rigid, and within 4° of upright.
    fit, residuals, *_ = np.linalg.lstsq(
        np.pad(before, ((0, 0), (0, 1)), constant_values=1), after, rcond=None
    )
    assert residuals.sum() < 1e-3 and fit[2, 2] > math.cos(math.radians(4))


def instance_of(boat, place, *, stays=False):
    collection = put_in_collection(boat, "Asset")
    if not stays:
        bpy.context.scene.collection.children.unlink(collection)
    collection.instance_offset = boat.location
    instancer = empty("Instance")
    instancer.instance_type, instancer.instance_collection, instancer.location = (
        "COLLECTION",
        collection,
        place,
    )
    bpy.context.view_layer.update()
    return instancer


def instance_poses():
    found = []
    for number in FRAMES:
        bpy.context.scene.frame_set(number)
        items = bpy.context.evaluated_depsgraph_get().object_instances
        found += [np.array(item.matrix_world) for item in items if item.is_instance]
    return np.array(found)


@pytest.mark.parametrize(("floats", "stays"), [(False, False), (True, False), (True, True)])
def test_an_instance_floats_where_it_is(scene, floats, stays):
    ocean()
    boat = box("Boat", (5, 3, 1))
    if floats:
        make_float(boat)
    instancer = instance_of(boat, (60, 30, 0), stays=stays)
    if not floats:
        make_float(instancer)
    real = make_float(box("Real", (60, 30, 0)))
    np.testing.assert_allclose(instance_poses(), poses(real), atol=1e-3)


def test_an_instance_floats_once_it_is_moved_off_its_source(scene):
    ocean()
    instancer = instance_of(make_float(box("Boat")), (0, 0, 0), stays=True)
    assert floaters() == {"Boat"}
    instancer.location.x = 40
    bpy.context.view_layer.update()
    assert floaters() == {"Boat", "Instance"}


def test_the_source_of_an_instance_leaves_no_foam_where_nothing_shows(scene):
    water = ocean(wind_speed=0, swell_height=0)
    instance_of(make_float(box("Boat")), (30, 0, 0))
    scene.frame_set(2)
    foamy = attribute(water)[attribute(water, "foam") > 0.05]
    assert len(foamy) and foamy[:, 0].min() > 20


def test_an_instance_of_a_fleet_says_what_to_do(scene):
    ocean()
    second = make_float(box("Second", (20, 0, 0)))
    instancer = instance_of(make_float(box("Boat")), (0, 0, 0))
    instancer.instance_collection.objects.link(second)
    instancer.location.x = 50
    bpy.context.view_layer.update()
    assert "Make Instances Real" in problem_of(instancer)


def linked(folder, kind, name):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "asset.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.link(directory=f"{folder}/asset.blend/{kind}/", filename=name, instance_collections=True)


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))


@pytest.mark.parametrize("floats", [False, True])
def test_a_linked_asset_floats_where_it_is_dropped(scene, tmp_path, floats):
    boat = box("Boat")
    put_in_collection(make_float(boat) if floats else boat, "Asset")
    linked(tmp_path, "Collection", "Asset")
    instancer = bpy.context.scene.objects["Asset"]
    instancer.location = (60, 30, 0)
    ocean()
    if not floats:
        make_float(instancer)
    make_float(box("Real", (60, 30, 0)))
    reopen(tmp_path)
    np.testing.assert_allclose(instance_poses(), poses(bpy.data.objects["Real"]), atol=1e-3)


def test_an_override_still_floats_when_its_file_is_opened_again(scene, tmp_path):
    box("Boat")
    linked(tmp_path, "Object", "Boat")
    context = bpy.context
    boat = bpy.data.objects["Boat"].override_hierarchy_create(
        context.scene, context.view_layer, do_fully_editable=True
    )
    ocean()
    add_camera((0, -30, 5))
    expected = poses(make_float(boat, density=200))
    for _ in range(2):
        reopen(tmp_path)
        boat = next(obj for obj in context.scene.objects if obj.override_library)
        np.testing.assert_allclose(rendered(FRAMES[1])["Boat"]["pose"], expected[1], atol=1e-4)
        np.testing.assert_allclose(poses(boat), expected, atol=1e-4)
