"""A four-wheel-drive car on Blender's rigid bodies: a chassis, sprung wheels and a motor for each."""

import contextlib
import zlib
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...core.arrays import GRAVITY
from ...core.errors import WaveSceneError
from ...core.settings import setting
from ...core.terrain import buggy
from .. import meshes
from ..datablocks import key_of, owned, stamp
from ..frame import Frame
from ..nodes import new_material
from ..part import Part, with_role
from ..sky.haze import with_haze
from . import physics
from .heights import height_grid
from .part import TERRAIN

_OWNER, _PLACE, _SIMULATED, _PIECE = "wave_scene_car", "_car_place", "_car_simulated", "car piece"
_CHASSIS_MASS, _WHEEL_MASS = 900.0, 90.0
_TRAVEL = 0.3
_GROUND_SETTINGS = (
    "shape",
    "seed",
    "size",
    "height",
    "erosion",
    "beaches",
    "resolution",
    "triangles",
    "holes",
)
_SUBSTEPS, _ITERATIONS = 20, 30
# Colour, roughness and metalness, in the order of `buggy.FINISHES`.
_FINISHES = (
    ((0.62, 0.035, 0.012), 0.3, 0.0),
    ((0.01, 0.014, 0.018), 0.06, 0.0),
    ((0.018, 0.017, 0.016), 0.8, 0.0),
    ((0.8, 0.8, 0.76), 0.35, 0.3),
)


@dataclass(frozen=True)
class CarSettings:
    speed: float = setting(
        9.0, "How fast the motors drive it along its +Y axis", unit="m/s", min=-30.0, max=30.0, rebuilds=True
    )
    softness: float = setting(0.5, "How far the springs give under its weight", unit="factor", rebuilds=True)


class Car(Part[CarSettings]):
    name = "car"
    label = "Car"
    description = "Add a car that drives over the terrain, on rigid bodies and motors"
    icon = "AUTO"
    settings_type = CarSettings

    def build(self, obj: Object, scene: Scene) -> None:
        """Stand the car on the ground and bake its drive, so that any frame can be rendered by itself."""
        if not len(obj.data.polygons):
            _fill(obj.data, buggy.body())
        physics.free_simulation(scene)
        _stand_on_ground(obj, scene)
        physics.add_body(
            obj, scene, mass=_CHASSIS_MASS, collision_shape="CONVEX_HULL", friction=0.1, angular_damping=0.6
        )
        world = physics.world_of(scene)
        world.substeps_per_frame = max(world.substeps_per_frame, _SUBSTEPS)
        world.solver_iterations = max(world.solver_iterations, _ITERATIONS)
        with contextlib.ExitStack() as joints:
            for car in with_role(scene, self.role):
                for hub in buggy.HUBS if car.name in world.collection.objects else ():
                    _add_wheel(car, scene, hub, self.read(car), joints)
            physics.bake_simulation(scene)
        for car in with_role(scene, self.role):
            if car == obj or car.get(_SIMULATED) == _start(car, scene):
                car[_SIMULATED] = _start(car, scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        scene, world = frame.scene, frame.scene.rigidbody_world
        if len(_pieces(obj, scene.objects)) < len(buggy.HUBS):
            raise WaveSceneError("The car has lost a wheel. Press Rebuild.")
        if not world or not world.point_cache.is_baked or obj.get(_SIMULATED) != _start(obj, scene):
            raise WaveSceneError("The car or its terrain has changed since it drove. Press Rebuild.")
        if scene.frame_end > world.point_cache.frame_end:
            raise WaveSceneError("The drive ends before the scene does. Press Rebuild.")


CAR = Car()


def _pieces(car: Object, objects: object) -> list[Object]:
    return [obj for obj in objects if key_of(obj) == _PIECE and obj.get(_OWNER) == car]


def _start(car: Object, scene: Scene) -> str:
    """A digest of what the drive depends on."""
    colliders = [obj for obj in with_role(scene, TERRAIN.role) if obj.rigid_body]
    # Versions of Blender differ in the width of these numbers, and in the sign of zero.
    places = [(np.array(obj.matrix_basis, float).round(3) + 0.0).tolist() for obj in (car, *colliders)]
    shapes = [[getattr(TERRAIN.group(obj), name) for name in _GROUND_SETTINGS] for obj in colliders]
    return f"{zlib.crc32(repr((sorted(places), sorted(shapes), scene.render.fps)).encode()):08x}"


def _stand_on_ground(car: Object, scene: Scene) -> None:
    """The terrain under the wheels becomes a collider, and the car starts just above it."""
    x, y, z = np.array([car.matrix_basis @ Vector(hub) for hub in buggy.HUBS]).T
    lifts = []
    for terrain in with_role(scene, TERRAIN.role):
        gaps = height_grid(terrain, Frame(scene), x, y) + 1.15 * buggy.WHEEL_RADIUS - z
        if not np.isnan(gaps).all():
            lifts.append(np.nanmax(gaps))
            terrain.wave_scene.terrain.collider = True
            physics.set_collider(terrain, scene, True)
    if lifts:
        car.location.z += max(lifts)


def _add_wheel(
    car: Object,
    scene: Scene,
    hub: tuple[float, float, float],
    settings: CarSettings,
    joints: contextlib.ExitStack,
) -> None:
    """The wheel stays; its spring and motor last until `joints` closes."""
    place = f"Wheel {buggy.HUBS.index(hub)}"
    wheel = next((obj for obj in _pieces(car, scene.objects) if obj.get(_PLACE) == place), None)
    if wheel is None:
        mesh = owned(bpy.data.meshes, "Wheel", lambda name: _fill(bpy.data.meshes.new(name), buggy.wheel()))
        wheel = stamp(bpy.data.objects.new("Wheel", mesh), _PIECE)
        wheel[_OWNER], wheel[_PLACE] = car, place
        homes = (item for item in car.users_collection if item != physics.world_of(scene).collection)
        next(homes, scene.collection).objects.link(wheel)
    wheel.matrix_basis = car.matrix_basis.normalized() @ Matrix.Translation(hub)
    # A ball rolls over the edges between triangles without catching.
    physics.add_body(
        wheel, scene, mass=_WHEEL_MASS, collision_shape="SPHERE", friction=1.3, angular_damping=0.0
    )
    stiffness = _CHASSIS_MASS * GRAVITY / 4 / (0.03 + 0.16 * settings.softness)
    spring = joints.enter_context(physics.joint(scene, "GENERIC_SPRING", car, wheel))
    for axis, reach in (("lin_x", 0.0), ("lin_y", 0.0), ("lin_z", _TRAVEL), ("ang_y", 0.0), ("ang_z", 0.0)):
        setattr(spring, f"use_limit_{axis}", True)
        setattr(spring, f"limit_{axis}_lower", -reach)
        setattr(spring, f"limit_{axis}_upper", reach)
    spring.spring_type, spring.use_spring_z = "SPRING2", True
    spring.spring_stiffness_z, spring.spring_damping_z = stiffness, (stiffness * _CHASSIS_MASS / 4) ** 0.5
    motor = joints.enter_context(physics.joint(scene, "MOTOR", car, wheel))
    motor.use_motor_ang = True
    motor.motor_ang_target_velocity = settings.speed / buggy.WHEEL_RADIUS
    # Despite its name this is a torque: enough for a slope of 45°, and too little to rear up.
    motor.motor_ang_max_impulse = 0.8 * (_CHASSIS_MASS / 4 + _WHEEL_MASS) * GRAVITY * buggy.WHEEL_RADIUS


def _fill(mesh: bpy.types.Mesh, model: buggy.Model) -> bpy.types.Mesh:
    points, quads, finishes = model
    meshes.fill(mesh, points, quads)
    mesh.polygons.foreach_set("material_index", finishes.astype(np.int32))
    mesh.set_sharp_from_angle(angle=0.6)
    for name, finish in zip(buggy.FINISHES, _FINISHES, strict=True):
        inputs = dict(zip(("Base Color", "Roughness", "Metallic"), finish, strict=True))
        mesh.materials.append(
            owned(
                bpy.data.materials,
                f"Car {name}",
                lambda key, inputs=inputs: new_material(
                    key, lambda graph: with_haze(graph, graph.node("BsdfPrincipled", inputs).out)
                ),
            )
        )
    return mesh
