import math

import bpy
import numpy as np
import pytest
from helpers import add, evaluated

from wave_scene.blender.engine.frame import Frame
from wave_scene.blender.engine.part import with_role
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.scenes import presets
from wave_scene.blender.world.ground import height_grid
from wave_scene.core.terrain.buggy import WHEEL_RADIUS


def rally_level(shared):
    bpy.ops.wave_scene.import_level(filepath=str(shared / "levels/rally.xml"))
    return bpy.context.object


def add_plain(scene):
    scene.frame_end = 96
    return add("terrain", shape="HILLS", resolution=16, size=400, height=0.1, trees=0)


def place(obj, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(evaluated(obj).matrix_world.translation)


def check_drive(scene, car, terrain):
    """Frames in reverse, as only a recorded drive can give them."""
    poses = []
    for frame in range(scene.frame_end, 0, -5):
        scene.frame_set(frame)
        poses.append(np.array(evaluated(car).matrix_world))
    x, y, z = np.array(poses)[:, :3, 3].T
    assert np.hypot(x[0] - x[-1], y[0] - y[-1]) > 100
    assert (z - height_grid(terrain, Frame(scene), x, y)).min() > -0.2
    assert np.array(poses)[:, 2, 2].min() > 0.5
    assert not problem_of(car)
    return poses[0]


def test_the_rally_preset_drives_and_renders_from_any_frame(scene, tmp_path):
    bpy.ops.wave_scene.add_water_scene(preset="rally")
    (car,), (terrain,) = with_role(scene, "CAR"), with_role(scene, "TERRAIN")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    last = check_drive(scene, car, terrain)
    x, y, z = np.array([place(scene.camera, frame) for frame in range(1, scene.frame_end, 3)]).T
    assert (z - height_grid(terrain, Frame(scene), x, y)).min() > 0.5
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    scene = bpy.context.scene
    scene.frame_start = scene.frame_end
    scene.frame_set(scene.frame_end)
    (car,) = with_role(scene, "CAR")
    np.testing.assert_allclose(evaluated(car).matrix_world, last, atol=1e-4)
    assert (
        evaluated(scene.camera).matrix_world.translation - evaluated(car).matrix_world.translation
    ).length < 20


def test_a_car_crosses_the_rally_level_and_says_when_its_drive_is_stale(scene, shared):
    terrain = rally_level(shared)
    scene.frame_end = 400
    car = add("car")
    check_drive(scene, car, terrain)
    terrain.wave_scene.terrain.height = 5
    bpy.context.view_layer.update()
    assert "Press Rebuild" in problem_of(car)
    bpy.ops.wave_scene.rebuild()
    check_drive(scene, car, terrain)
    car.wave_scene.car.speed = -4
    scene.frame_set(48)
    assert evaluated(car).matrix_world.translation.y < -3
    bpy.data.objects.remove(scene.objects["Rear Left Wheel"])
    scene.frame_set(1)
    assert "lost a wheel" in problem_of(car)
    bpy.ops.wave_scene.rebuild()
    assert len(scene.objects) == 6 and not problem_of(car)


def test_a_wheel_can_be_deleted_after_an_undo(scene):
    scene.frame_end = 12
    bpy.ops.wave_scene.add_car()
    for number in (1, 2, 5):
        scene.frame_set(number)
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    for obj in bpy.context.scene.objects:
        obj.select_set(obj.name == "Rear Left Wheel")
    bpy.ops.object.delete()
    assert "lost a wheel" in problem_of(bpy.data.objects["Car"])


@pytest.mark.parametrize(("scale", "fps", "mode"), [(1, 24, "XYZ"), (0.5, 30, "QUATERNION"), (2, 12, "ZYX")])
def test_a_turned_and_scaled_car_rolls_at_its_speed_without_slipping(scene, scale, fps, mode):
    add_plain(scene)
    scene.render.fps, scene.frame_end = fps, 5 * fps
    car = add("car", speed=5)
    car.rotation_euler.z, car.scale = math.pi / 2, [scale] * 3
    car.rotation_mode = mode
    bpy.ops.wave_scene.rebuild()
    wheel, radius = car.children[0], WHEEL_RADIUS * scale
    before, turn = place(wheel, 4 * fps), wheel.rotation_euler.x
    after = place(wheel, 5 * fps)
    np.testing.assert_allclose(after - before, (-5, 0, 0), atol=0.15)
    assert turn - wheel.rotation_euler.x == pytest.approx(5 / radius, rel=0.03)
    assert after[2] == pytest.approx(radius, abs=0.12)
    assert car.location[:] == (0, 0, 0) and not problem_of(car)


def test_a_car_stops_at_a_wall_and_spares_the_users_simulation(scene):
    add_plain(scene)
    bpy.ops.mesh.primitive_cube_add(location=(0, 15, 0), scale=(20, 1, 20))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.ops.mesh.primitive_cube_add(location=(50, 0, 9))
    bpy.ops.rigidbody.object_add()
    falling, world = bpy.context.object, scene.rigidbody_world
    with bpy.context.temp_override(point_cache=world.point_cache):
        bpy.ops.ptcache.bake(bake=True)
    # Only the bake now says how it fell.
    fallen, scene.gravity = place(falling, 20), (0, 0, 0)
    car = add("car", speed=5)
    assert 10 < place(car, 96)[1] < 14
    assert world.point_cache.is_baked and world.substeps_per_frame == 10
    assert len(world.collection.objects) == 2 and len(bpy.data.scenes) == 1
    np.testing.assert_array_equal(place(falling, 20), fallen)


def test_sculpting_under_the_drive_makes_it_stale(scene):
    terrain, car = add_plain(scene), add("car")
    for row, is_stale in ((0, False), (8, True)):
        terrain.data.vertices[16 * row + 8].co.z += 3
        bpy.context.view_layer.update()
        assert bool(problem_of(car)) == is_stale


def test_a_copy_drives_by_itself(scene):
    add_plain(scene)
    car = add("car")
    end = place(car, 96)
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.object
    copy.wave_scene.car.speed = -9
    assert place(copy, 96)[1] == pytest.approx(-end[1], rel=0.05) and not problem_of(copy)
    np.testing.assert_array_equal(place(car, 96), end)


def test_a_preset_saved_on_the_way_gives_the_same_drive(scene):
    add_plain(scene)
    car = add("car")
    car.rotation_euler.z = 1
    bpy.ops.wave_scene.rebuild()
    end = place(car, 96)
    preset, lost = presets.capture_preset(scene, "drive")
    bpy.data.batch_remove(scene.objects[:])
    presets.add_preset(scene, preset)
    (car,) = with_role(scene, "CAR")
    # Rounding in the saved heading grows over 30 m of driving.
    np.testing.assert_allclose(place(car, 96), end, atol=0.3)
    assert not lost and not problem_of(car)


def test_what_cannot_drive_is_refused(scene):
    scene.frame_end = 12
    car = add("car")
    car.scale.x = 2
    with pytest.raises(RuntimeError, match="Scale it evenly"):
        bpy.ops.wave_scene.rebuild()
    scene.frame_end = 1_000_000
    with pytest.raises(RuntimeError, match="10 minutes at most"):
        add("car")
    assert len(scene.objects) == 5


def test_as_an_animated_body_it_pushes_things_over(scene):
    add_plain(scene).wave_scene.terrain.collider = True
    car = add("car", speed=5)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    car.rigid_body.kinematic, car.rigid_body.collision_shape = True, "CONVEX_HULL"
    bpy.data.objects.remove(car.children[0])
    bpy.ops.wave_scene.rebuild()
    bpy.ops.mesh.primitive_cube_add(location=(0, 8, 1.2))
    bpy.ops.rigidbody.object_add()
    assert [place(bpy.context.object, frame) for frame in range(1, 97)][-1][1] > 12
    assert [wheel.rigid_body for wheel in car.children] == [None] * 4
