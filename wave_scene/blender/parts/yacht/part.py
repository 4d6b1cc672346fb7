"""The yacht part. Its transform is where it is on frame 1, and its course is in its delta transform."""

import math
from dataclasses import dataclass

from bpy.types import Object, Scene
from mathutils import Matrix

from ....core.floating.settings import FloaterSettings
from ....core.settings import setting
from ....core.yacht import yacht
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import keyframes, models, versions
from ...world.bodies import buoyancy
from . import looks

_FLOATER = FloaterSettings(enabled=True, density=112.0, ballast=0.5, level=True, damping=0.45)
# What its curves were last written for.
_COURSE = "_wave_course"
_CURVES = (("delta_location", 0), ("delta_location", 1), ("delta_rotation_euler", 2))
# Any slower, and the circle would be too large for a curve's precision.
_LEAST_TURN = 1e-3


@dataclass(frozen=True)
class YachtSettings:
    speed: float = setting(
        9.0,
        "How fast it sails along its +Y axis. At 0 the course is yours to animate",
        unit="m/s",
        min=0.0,
        max=25.0,
        static=True,
    )
    turn: float = setting(
        0.0, "How far it turns to port in each second", unit="rad", min=-0.6, max=0.6, static=True
    )


class Yacht(Part[YachtSettings]):
    name = "yacht"
    label = "Yacht"
    description = "Add a motor yacht that floats, and sails straight or in a circle"
    icon = "MOD_WAVE"
    settings_type = YachtSettings
    saved_id = 10
    phase = Phase.BODIES
    is_solid = brings_spray = True
    own_curves = tuple(path for path, _ in _CURVES)

    def build(self, obj: Object, scene: Scene) -> None:
        if not len(obj.data.polygons):
            models.fill(obj.data, yacht(), looks.MATERIALS)
            buoyancy().make_float(obj, scene, _FLOATER)

    def maintain(self, obj: Object, frame: Frame) -> None:
        settings = self.read(obj)
        course = [settings.speed / frame.metres / frame.fps, settings.turn / frame.fps, obj.rotation_euler.z]
        if keyframes.is_animated(obj, "rotation_euler") and _COURSE in obj:
            course[2] = obj[_COURSE][2]
        if list(obj.get(_COURSE, ())) != course:
            obj[_COURSE] = course
            _set_course(
                obj, course[0], course[1] * (abs(settings.turn) >= _LEAST_TURN), course[2] + math.pi / 2
            )

    def placement(self, obj: Object, frame: Frame) -> Matrix:
        return frame.parent_matrix(obj) @ Matrix.LocRotScale(obj.location, obj.rotation_euler, obj.scale)


def _set_course(obj: Object, stride: float, turn: float, heading: float) -> None:
    """As formulas, which hold at any time and without the add-on. `stride` and `turn` are for each frame."""
    keyframes.own_action(obj)
    curves = versions.fcurves(obj)
    for (path, index), phase in zip(_CURVES, (heading, heading - math.pi / 2, None), strict=True):
        curve = curves.find(path, index=index) if curves else None
        if curve and curve.keyframe_points:
            continue
        if curve:
            curves.remove(curve)
            getattr(obj, path)[index] = 0
        if not stride:
            continue
        modifiers = versions.ensure_fcurve(obj, path, index).modifiers
        if turn and phase is not None:
            wave = modifiers.new("FNGENERATOR")
            wave.amplitude, wave.phase_multiplier, wave.phase_offset = stride / turn, turn, phase - turn
            wave.value_offset = -stride / turn * math.sin(phase)
        else:
            rate = turn if phase is None else stride * math.cos(phase)
            modifiers.new("GENERATOR").coefficients = (-rate, rate)
    obj.update_tag(refresh={"TIME"})


YACHT = Yacht()
