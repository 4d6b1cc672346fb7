"""The obstacle part. Like floating it is no role, but settings that any object can have."""

from collections.abc import Iterable

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix

from ....core.errors import WaveSceneError
from ....core.floating.settings import ObstacleSettings
from ....core.floating.vessel import Stir
from ...engine import caches, pose_offset, problems, registry, revisions
from ...engine.frame import Frame
from ...engine.part import Input, Part, Phase
from ...lib import units
from ...world import bodies, water
from . import courses, rigs, solids
from .in_the_way import Placed, stand
from .members import instanced, members
from .rigs import Carrier

# What nothing animates is read only when it changes.
_fixed: dict[int, tuple[int, Matrix, Placed | None]] = caches.table()


def refusal(obj: Object) -> str:
    """Why `obj` cannot be an obstacle."""
    if pose_offset.has_offset(obj):
        return "It floats, and so has its foam and its wake already. Turn Float off first."
    part = registry.part_of(obj)
    if part and not part.is_solid:
        return f"{part.label} cannot be an obstacle. Pick a mesh of your own."
    return ""


class Obstacle(Part[ObstacleSettings], bodies.Obstruction):
    name = "obstacle"
    label = "Obstacle"
    description = (
        "Stand the selected objects in the water's way, for foam, ripples, bursts and calm behind them"
    )
    icon = "MOD_PHYSICS"
    settings_type = ObstacleSettings
    phase = Phase.BODIES

    def applies_to(self, obj: Object) -> bool:
        return obj.is_property_set("wave_scene") and obj.wave_scene.obstacle.enabled

    def build(self, obj: Object, scene: Scene) -> None:
        if self.group(obj).enabled:
            self.write(obj, self.read(obj))
            self.maintain(obj, Frame(scene))
        else:
            problems.clear_part(obj, self.name)
            solids.discard(obj)

    def maintain(self, obj: Object, frame: Frame) -> None:
        if reason := refusal(obj):
            raise WaveSceneError(reason)
        solids.update(obj, frame)

    def inputs(self, obj: Object, frame: Frame) -> Iterable[Input]:
        return rigs.inputs_of(obj, frame)

    def measured(self, obj: Object, frame: Frame) -> Iterable[Object]:
        group = members(obj, frame)
        return [*group, *instanced(group)]

    def seconds_back(self, obj: Object) -> float:
        solid, scale = solids.stored(obj), obj.matrix_world.median_scale * units.metres(bpy.context.scene)
        return courses.seconds_needed(2 * solid.size * scale) if solid else 0.0

    def acts(self, obj: Object, frame: Frame) -> bool:
        """Even if it does not render, as a proxy."""
        return True

    def animate_all(self, frame: Frame) -> None:
        """The water and the spray ask for it."""

    def in_the_way(self, sea: Object, frame: Frame) -> bodies.InTheWay:
        if not frame.objects(self):
            return bodies.InTheWay()
        obstacles = frame.memo("obstacles", lambda: self._obstacles(frame))
        return frame.memo(("in the way", sea), lambda: stand(obstacles, water.surface_of(sea, frame), frame))

    def _obstacles(self, frame: Frame) -> list[tuple[Object, Carrier | None, Placed]]:
        found, epoch = [], revisions.epoch()
        for obj in frame.objects(self):
            carrier = rigs.carrier_of(obj, frame)
            if carrier or obj.animation_data or obj.parent or obj.constraints or obj.rigid_body:
                pose = frame.rest_matrix(obj)
                placed = self._placed(
                    frame.evaluated(obj), carrier.deformation_in(frame) @ pose if carrier else pose, carrier
                )
            else:
                last, pose = _fixed.get(obj.session_uid), frame.in_metres(obj.matrix_basis)
                if not (last and last[0] == epoch and last[1] == pose):
                    last = _fixed[obj.session_uid] = epoch, pose.copy(), self._placed(obj, pose, None)
                placed = last[2]
            if placed:
                found.append((obj, carrier, placed))
        return found

    def _placed(self, obj: Object, pose: Matrix, carrier: Carrier | None) -> Placed | None:
        settings, solid = self.read(obj), solids.stored(obj.original)
        if not (solid and settings.wake) or refusal(obj.original):
            return None
        stir = Stir.of(settings.wake, settings.wash, settings.spray)
        return Placed(
            solid, pose.copy().freeze(), stir, obj.wave_scene.serial, courses.may_move(obj, carrier)
        )


OBSTACLE = Obstacle()
