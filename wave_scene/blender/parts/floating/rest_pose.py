"""How the user has placed and weighted each floater, before the water moves it."""

import math
from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix

from ....core.floating.body import body
from ....core.floating.settings import FloaterSettings
from ....core.floating.wave_response import RestPose
from ...engine import pose_offset, revisions
from ...engine.frame import Frame
from ...engine.part import read_settings
from ...lib import versions
from . import hulls

_SCALE_STEPS = 2**13
_MOST_MOORED = 20_000
_UPRIGHTS = [Matrix(rows).transposed() for rows in hulls.UPRIGHTS.tolist()]


@dataclass(frozen=True)
class _Moored:
    epoch: int
    pose: Matrix
    resting: RestPose


_moored: dict[int, _Moored] = {}


def is_driven(obj: Object) -> bool:
    return obj.animation_data is not None or obj.parent is not None or len(obj.constraints) > 1


def is_turned_by_animation(obj: Object) -> bool:
    while obj:
        if len(obj.constraints) > bool(pose_offset.constraint_of(obj)):
            return True
        animation = obj.animation_data
        curves = (*versions.fcurves(obj), *animation.drivers) if animation else ()
        if any("rotation" in curve.data_path for curve in curves):
            return True
        obj = obj.parent
    return False


def _rounded(scale: float) -> float:
    """Turning an object changes the last digits of its scale, which must not make a new body."""
    mantissa, exponent = math.frexp(scale)
    return math.ldexp(round(mantissa * _SCALE_STEPS) / _SCALE_STEPS, exponent)


def _read(obj: Object, frame: Frame, driven: bool) -> RestPose | None:
    known = hulls.stored(obj)
    if not known:
        return None
    hull, upright = known
    source = frame.evaluated(obj) if driven else obj
    settings = read_settings(FloaterSettings, source.wave_scene.floater)
    pose = pose_offset.own_pose(obj, frame) if driven else obj.matrix_basis
    axes = pose.to_3x3() @ _UPRIGHTS[upright]
    scale, turn = [column.length for column in axes.col], axes.normalized()
    if pose.is_negative:
        scale[0], turn.col[0] = -scale[0], -turn.col[0]
    weighted = body(hull, tuple(map(_rounded, scale)), settings.density, settings.mass, settings.ballast)
    keeps_tilt = driven and is_turned_by_animation(obj)
    rows = (*turn[0], *turn[1], *turn[2])
    return RestPose(weighted, pose.translation[:], rows, keeps_tilt, driven, settings.damping, settings.wake)


def rest_pose_of(obj: Object, frame: Frame) -> RestPose | None:
    """None until the hull has been measured. One that nothing animates is read only when it changes."""
    if is_driven(obj):
        # Cargo rides on its carrier.
        return None if pose_offset.has_offset(obj.parent) else _read(obj, frame, True)
    last = _moored.get(obj.session_uid)
    if last and last.epoch == revisions.epoch() and last.pose == obj.matrix_basis:
        return last.resting
    resting = _read(obj, frame, False)
    if resting:
        if len(_moored) > _MOST_MOORED:
            _moored.clear()
        _moored[obj.session_uid] = _Moored(revisions.epoch(), obj.matrix_basis.copy(), resting)
    return resting
