"""Simulates a car's drive on Blender's rigid bodies, springs and motors.

It runs on copies, in a scene that lasts for one call. That spares the user's own simulation and its bake, and
no undo ever meets a moving body or a joint, which can crash Blender.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ....core.arrays import GRAVITY
from ....core.terrain import buggy
from ...lib import meshes, rigid_bodies
from ...lib.datablocks import scratch

POSES_PER_SECOND = 24
_CHASSIS_MASS, _WHEEL_MASS = 900.0, 90.0
_TRAVEL = 0.3
_SUBSTEPS, _ITERATIONS = 20, 30


def simulate(
    start: Matrix, grounds: list[tuple[Mesh, Matrix]], speed: float, softness: float, count: int
) -> list[list[Matrix]]:
    """`count` poses, each the matrices of the chassis and then of the wheels."""
    with scratch(), _stage(count) as stage:
        for mesh, matrix in grounds:
            rigid_bodies.set_collider(_add(stage, mesh, matrix), stage, True)
        chassis = _add(stage, _mesh(buggy.body()), start)
        shell = {"collision_shape": "CONVEX_HULL", "friction": 0.1, "angular_damping": 0.6}
        rigid_bodies.add_body(chassis, stage, mass=_CHASSIS_MASS, **shell)
        bodies = [chassis, *(_add_wheel(stage, chassis, hub, speed, softness) for hub in buggy.HUBS)]
        layer = stage.view_layers[0]
        # Only an active depsgraph simulates.
        layer.update()
        poses = []
        for number in range(1, count + 1):
            stage.frame_set(number)
            poses.append([body.evaluated_get(layer.depsgraph).matrix_world.copy() for body in bodies])
    return poses


@contextlib.contextmanager
def _stage(count: int) -> Iterator[Scene]:
    stage = bpy.data.scenes.new("Wave Scene Drive")
    stage.render.fps, stage.frame_end = POSES_PER_SECOND, count
    world = rigid_bodies.world_of(stage)
    world.substeps_per_frame, world.solver_iterations = _SUBSTEPS, _ITERATIONS
    world.constraints = bpy.data.collections.new("Joints")
    try:
        yield stage
    finally:
        # Any other order reads freed memory: a joint's end touches its bodies, and a body that is deleted
        # while in a world is taken out of every scene's world.
        layer = stage.view_layers[0]
        for joint in world.constraints.objects[:]:
            layer.objects.active = joint
            with bpy.context.temp_override(scene=stage, view_layer=layer, object=joint, active_object=joint):
                bpy.ops.rigidbody.constraint_remove()
        with bpy.context.temp_override(scene=stage, view_layer=layer):
            bpy.ops.rigidbody.world_remove()


def _mesh(model: buggy.Model) -> Mesh:
    mesh = bpy.data.meshes.new("Body")
    meshes.fill(mesh, *model[:2])
    return mesh


def _add(stage: Scene, mesh: Mesh | None, matrix: Matrix) -> Object:
    obj = bpy.data.objects.new(stage.name, mesh)
    obj.matrix_world = matrix
    stage.collection.objects.link(obj)
    return obj


def _add_wheel(
    stage: Scene, chassis: Object, hub: tuple[float, float, float], speed: float, softness: float
) -> Object:
    wheel = _add(stage, _mesh(buggy.wheel()), chassis.matrix_world @ Matrix.Translation(hub))
    # A ball rolls over the edges between triangles without catching.
    tyre = {"collision_shape": "SPHERE", "friction": 1.3, "angular_damping": 0.0}
    rigid_bodies.add_body(wheel, stage, mass=_WHEEL_MASS, **tyre)
    spring = _join(stage, "GENERIC_SPRING", chassis, wheel)
    for axis, reach in (("lin_x", 0.0), ("lin_y", 0.0), ("lin_z", _TRAVEL), ("ang_y", 0.0), ("ang_z", 0.0)):
        setattr(spring, f"use_limit_{axis}", True)
        setattr(spring, f"limit_{axis}_lower", -reach)
        setattr(spring, f"limit_{axis}_upper", reach)
    stiffness = _CHASSIS_MASS * GRAVITY / 4 / (0.03 + 0.16 * softness)
    spring.spring_type, spring.use_spring_z = "SPRING2", True
    spring.spring_stiffness_z, spring.spring_damping_z = stiffness, (stiffness * _CHASSIS_MASS / 4) ** 0.5
    motor = _join(stage, "MOTOR", chassis, wheel)
    motor.use_motor_ang, motor.motor_ang_target_velocity = True, speed / buggy.WHEEL_RADIUS
    # Despite its name this is a torque: enough for a slope of 45°, and too little to rear up.
    motor.motor_ang_max_impulse = 0.8 * (_CHASSIS_MASS / 4 + _WHEEL_MASS) * GRAVITY * buggy.WHEEL_RADIUS
    return wheel


def _join(stage: Scene, kind: str, chassis: Object, wheel: Object) -> Any:
    obj = _add(stage, None, wheel.matrix_world)
    stage.rigidbody_world.constraints.objects.link(obj)
    joint = obj.rigid_body_constraint
    joint.type, joint.object1, joint.object2 = kind, chassis, wheel
    return joint
