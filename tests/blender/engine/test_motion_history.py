import bpy
import numpy as np
import pytest
from helpers import add, evaluated, world_points
from mathutils import Matrix

from wave_scene.blender.engine import motion_history, pose_offset
from wave_scene.blender.engine.frame import Frame
from wave_scene.blender.lib import versions

NUMBERS = np.array([-5, 1, 7.5, 20, 33, 48, 70, 130])


def empty(name="Empty", data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def key(owner, path, first, last):
    for number, value in ((1, first), (60, last)):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=number)


def predicted(obj, numbers=NUMBERS):
    return motion_history.world_matrices(obj, Frame(bpy.context.scene), numbers)


def played(obj, numbers=NUMBERS):
    found = []
    for number in numbers:
        bpy.context.scene.frame_set(int(number // 1), subframe=number % 1)
        found.append(np.array(evaluated(obj).matrix_world))
    return np.array(found)


def assert_matches(obj, tolerance=1e-4):
    assert motion_history.is_moving(obj)
    np.testing.assert_allclose(predicted(obj), played(obj), atol=tolerance)


def assert_recorded(obj):
    """Exact on whole frames, and straight from one to the next."""
    before, after = played(obj, np.floor(NUMBERS)), played(obj, np.ceil(NUMBERS))
    np.testing.assert_allclose(
        predicted(obj), before + (after - before) * (NUMBERS % 1)[:, None, None], atol=1e-5
    )


def curve(kind):
    if kind in ("POLY", "NURBS", "CLOSED_NURBS"):
        obj = empty("Path", bpy.data.curves.new("Path", "CURVE"))
        obj.data.dimensions = "3D"
        spline = obj.data.splines.new(kind.removeprefix("CLOSED_"))
        spline.points.add(4)
        spline.points.foreach_set("co", [0, 0, 0, 1, 3, 1, 0, 1, 5, 4, 1, 2, 4, 8, 1, 1, 0, 9, 0, 1])
        spline.order_u, spline.use_cyclic_u = 4, kind == "CLOSED_NURBS"
    else:
        getattr(bpy.ops.curve, f"primitive_{kind}_add")(radius=5)
        obj = bpy.context.object
    obj.data.use_path = True
    obj.location, obj.rotation_euler, obj.scale = (1, 2, 3), (0, 0, 0.7), (2, 2, 2)
    return obj


def follower(path, **options):
    obj = empty()
    constraint = obj.constraints.new("FOLLOW_PATH")
    for name, value in {"target": path, "use_curve_follow": True, **options}.items():
        setattr(constraint, name, value)
    return obj, constraint


def test_a_still_child_ignores_offsets(scene):
    parent, child = empty(), empty()
    parent.location, parent.rotation_euler, child.location, child.parent = (
        (1, 2, 3),
        (1, 0, 2),
        (4, 0, 0),
        parent,
    )
    expected = played(child)
    for obj in (parent, child):
        pose_offset.attach(obj)
        pose_offset.apply(obj, Matrix.Translation((0, 0, 9)), Frame(scene))
    bpy.context.view_layer.update()
    assert not motion_history.is_moving(child)
    np.testing.assert_allclose(predicted(child), expected, atol=1e-5)


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "YZX", "QUATERNION", "AXIS_ANGLE"])
def test_keyframes_through_a_chain_of_parents(scene, mode):
    root, middle, obj = empty(), empty(), empty()
    middle.parent, obj.parent, obj.rotation_mode = root, middle, mode
    middle.location, middle.scale = (0, 3, 0), (1, 2, 1)
    obj.matrix_parent_inverse = Matrix.Rotation(0.4, 4, "Y")
    key(root, "rotation_euler", (0, 0, 0), (0.2, 0, 3))
    key(obj, "location", (0, 0, 0), (5, 1, 2))
    key(obj, "delta_location", (1, 0, 0), (0, 1, 0))
    key(obj, "scale", (1, 1, 1), (2, 3, -1))
    key(obj, "rotation_euler", (0, 1, 0), (2, -1, 3))
    key(obj, "rotation_quaternion", (1, 0, 0, 0), (0.2, 1, -2, 0.5))
    key(obj, "rotation_axis_angle", (0, 0, 1, 0), (2, 1, 2, 3))
    obj.delta_rotation_euler, obj.delta_scale = (0.3, 0.2, 0.1), (1, 2, 1)
    obj.delta_rotation_quaternion = (1, 1, 0, 0)
    assert_matches(obj)


@pytest.mark.parametrize(
    "kind", ["bezier_curve", "bezier_circle", "nurbs_path", "nurbs_circle", "POLY", "NURBS", "CLOSED_NURBS"]
)
def test_follow_path_needs_no_update_first(scene, kind):
    path = curve(kind)
    key(path.data, "eval_time", 0, 120)
    obj, _ = follower(path, offset=5)
    assert_recorded(obj)


@pytest.mark.parametrize(
    ("forward", "up"),
    [
        ("FORWARD_X", "UP_Z"),
        ("FORWARD_Y", "UP_Z"),
        ("TRACK_NEGATIVE_X", "UP_Z"),
        ("TRACK_NEGATIVE_Y", "UP_Z"),
        ("TRACK_NEGATIVE_Z", "UP_Y"),
        ("FORWARD_Z", "UP_Y"),
    ],
)
def test_fixed_position_on_a_moving_tilted_path(scene, forward, up):
    path = curve("bezier_curve")
    path.data.splines[0].bezier_points[1].tilt = 0.6
    key(path, "location", (0, 0, 0), (9, 0, 0))
    obj, constraint = follower(path, use_fixed_location=True, forward_axis=forward, up_axis=up)
    obj.location = (0.1, 0.2, 0.3)
    key(constraint, "offset_factor", 0, 1)
    assert_matches(obj, 0.02)


def test_a_curve_as_parent_with_an_animated_path(scene):
    path, obj = curve("bezier_circle"), empty()
    obj.parent, obj.location, path.data.use_path_follow = path, (0, 0, 1), True
    versions.ensure_fcurve(path.data, "eval_time").modifiers.new("GENERATOR")
    assert_matches(obj, 0.01)


def test_tracking_turns_the_object_too(scene):
    obj = empty()
    key(obj, "location", (0, 0, 0), (5, 1, 2))
    obj.constraints.new("TRACK_TO").target = empty()
    assert_recorded(obj)


def driven(obj):
    obj.driver_add("location", 0).driver.expression = "frame / 10"


def clocked(obj):
    driver = obj.driver_add("location", 0).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, "frame_current"


def layered(obj):
    key(obj, "location", (0, 0, 0), (5, 1, 2))
    animation = obj.animation_data
    animation.nla_tracks.new().strips.new("Strip", 10, animation.action)
    animation.action = None


def copying(obj):
    target = empty("Target")
    key(target, "location", (0, 0, 0), (5, 1, 2))
    obj.constraints.new("COPY_LOCATION").target = target


@pytest.mark.parametrize("rig", [driven, clocked, layered, copying])
def test_a_record_covers_the_rest(scene, rig):
    obj = empty()
    rig(obj)
    scene.frame_set(12)
    assert (scene.frame_current, len(bpy.data.scenes)) == (12, 1)
    assert len(bpy.data.objects) == len(scene.objects)
    obj.name = "Renamed"
    scene.frame_set(40)
    numbers = NUMBERS.round() if rig is clocked else NUMBERS
    np.testing.assert_allclose(predicted(obj, numbers), played(obj, numbers), atol=2e-3)


def test_a_record_follows_an_edit_with_no_update_between(scene):
    obj = empty()
    copying(obj)
    assert predicted(obj, [60])[0, 0, 3] == pytest.approx(5)
    key(bpy.data.objects["Target"], "location", (0, 0, 0), (-7, 0, 0))
    assert_matches(obj, 2e-3)


# A simulation that lost its bodies crashes Blender only now and then, as the next file opens.
@pytest.mark.parametrize("attempt", range(10))
def test_baked_rigid_bodies_are_recorded(scene, attempt):
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 9))
    bpy.ops.rigidbody.object_add()
    obj = bpy.context.object
    bpy.ops.ptcache.bake_all()
    numbers = np.array([1, 2, 10, 30, 60])
    assert predicted(obj, numbers)[-1, 2, 3] < -10
    np.testing.assert_allclose(predicted(obj, numbers), played(obj, numbers), atol=1e-4)
    bpy.ops.ptcache.free_bake_all()
    assert played(obj, range(1, 11))[-1, 2, 3] < 8.5


def test_a_driven_fountain_is_recorded_by_itself_and_keeps_its_record(scene, tmp_path):
    obj = add("fountain", count=200, spread=0)
    driven(obj)
    bpy.context.view_layer.update()
    scene.frame_set(100)
    trail = world_points(obj)
    assert trail[:, 0].min() < 8 and trail[:, 0].max() == pytest.approx(10, abs=0.1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.context.scene.frame_start = 90
    bpy.context.scene.frame_set(100)
    np.testing.assert_array_equal(world_points(bpy.data.objects["Fountain"]), trail)
